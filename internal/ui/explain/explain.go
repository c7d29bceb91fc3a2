// Package explain writes a workflow's outline as plain sentences or as a diagram.
// It knows nothing of any format.
package explain

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Text returns the outline as a heading for each node, with its sentences below.
func Text(o workflow.Outline) string {
	var b strings.Builder
	b.WriteString(oneLine(o.Title) + "\n")
	for _, sentence := range o.Says {
		b.WriteString(oneLine(sentence) + "\n")
	}
	group := ""
	for _, node := range o.Nodes {
		if node.Group != group {
			group = node.Group
			fmt.Fprintf(&b, "\n== The component %s ==\n", oneLine(group))
		}
		margin := strings.Repeat("  ", node.Depth)
		fmt.Fprintf(&b, "\n%s%s (%s)\n", margin, oneLine(node.Label), node.Kind)
		for _, sentence := range node.Says {
			b.WriteString(margin + "  " + oneLine(sentence) + "\n")
		}
	}
	return b.String()
}

// oneLine keeps users' text from passing for a line of the explanation.
func oneLine(text string) string {
	return source.Printable(strings.ReplaceAll(strings.TrimSpace(text), "\n", " "))
}
