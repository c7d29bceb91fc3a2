// Package diagram draws a workflow's outline as SVG, for the report and the editor.
//
// Nodes stand in rows, in the order in which a run meets them. An edge to the
// next row goes straight down. One that skips rows takes a lane on the right,
// and one that leads back takes a lane on the left, so an edge costs the same
// however far it goes. Every label has room of its own beside or below its node.
//
// The picture has no colours, styles or ids: package web's stylesheet paints it.
// A node is a g.node[data-node=ID] and an edge a g.edge[data-edge=ID].
package diagram

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/workflow"
)

// SVG draws the outline. The result is well-formed XML that is safe to put in
// an HTML page. Edges to or from a node that is not listed are left out.
// faded holds the IDs of the nodes to draw faintly.
func SVG(outline workflow.Outline, faded map[string]bool) string {
	l := arrange(outline)
	var b strings.Builder
	title := fmt.Sprintf("Diagram of %s: %s and %s", cmp.Or(outline.Title, "the workflow"),
		words.Count(len(l.nodes), "step"), words.Count(len(l.edges), "route"))
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" class="diagram" role="img" aria-label="%s" viewBox="%d 0 %d %d" width="%[3]d" height="%[4]d">`,
		escape(title), l.left, l.right-l.left, l.height)
	fmt.Fprintf(&b, "<title>%s</title>\n", escape(title))
	for _, e := range l.edges {
		e.draw(&b)
	}
	for _, n := range l.nodes {
		n.draw(&b, faded[n.ID])
	}
	b.WriteString("</svg>")
	return b.String()
}

func (n *node) draw(b *strings.Builder, faded bool) {
	class := "node " + string(n.Kind)
	if faded {
		class += " faded"
	}
	fmt.Fprintf(b, `<g class="%s" data-node="%s"><title>%s`, escape(class), escape(n.ID), escape(n.Label))
	for _, sentence := range n.Says {
		b.WriteString("\n" + escape(sentence))
	}
	b.WriteString("</title>")
	n.drawShape(b)
	top := n.y - (n.text.height+captionHeight)/2
	fmt.Fprintf(b, `<text class="kind" x="%d" y="%d">%s</text>`, n.x, top+9, escape(string(n.Kind)))
	n.text.draw(b, n.x, top+captionHeight)
	b.WriteString("</g>\n")
}

func (e *edge) draw(b *strings.Builder) {
	class := "edge"
	if e.Repeat {
		class += " repeat"
	}
	title := e.from.Label + " to " + e.to.Label
	if e.Label != "" {
		title += ": " + e.Label
	}
	fmt.Fprintf(b, `<g class="%s" data-edge="%s"><title>%s</title><path class="line" d="%s"/><path class="head" d="%s"/>`,
		class, escape(e.ID), escape(title), e.line, e.head)
	if e.Label != "" {
		r := e.labelBox()
		fmt.Fprintf(b, `<rect x="%d" y="%d" width="%d" height="%d" rx="5"/>`, r.x, r.y, r.w, r.h)
		e.text.draw(b, e.at.x, e.at.y-e.text.height/2)
	}
	b.WriteString("</g>\n")
}

func (t text) draw(b *strings.Builder, x, top int) {
	for i, line := range t.lines {
		fmt.Fprintf(b, `<text x="%d" y="%d">%s</text>`, x, top+(i+1)*lineHeight-4, escape(line))
	}
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(source.Printable(s))) // a Builder never fails
	return b.String()
}
