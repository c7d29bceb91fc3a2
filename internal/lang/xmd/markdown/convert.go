package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A converter translates goldmark's nodes to mdast's.
type converter struct{ source []byte }

func newNode(kind string, attributes ...value.Value) *node {
	return &node{kind: kind, attributes: value.ObjectOf(attributes...)}
}

// children joins neighbouring pieces of text, which goldmark leaves apart.
func (c converter) children(parent ast.Node) (children []*node) {
	var run []byte
	flush := func() {
		if len(run) > 0 {
			children = append(children, newNode("text", "value", unescape(run)))
			run = run[:0]
		}
	}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		piece, ok := child.(*ast.Text)
		if !ok {
			flush()
			children = append(children, c.node(child))
			continue
		}
		run = append(run, piece.Segment.Value(c.source)...)
		if piece.HardLineBreak() {
			flush()
			children = append(children, newNode("break"))
		} else if piece.SoftLineBreak() {
			run = append(bytes.TrimRight(run, " \t"), c.lineEnd(piece.Segment.Stop)...)
		}
	}
	flush()
	return children
}

// lineEnd returns the line ending that follows an offset. Replies keep their CRLF.
func (c converter) lineEnd(offset int) string {
	if line, _, _ := bytes.Cut(c.source[offset:], []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

func (c converter) node(from ast.Node) *node {
	if n := c.leaf(from); n != nil {
		return n
	}
	n := c.container(from)
	n.children = c.children(from)
	if _, ok := from.(*ast.Image); ok {
		n.attributes.Set("alt", n.text(true))
		n.children = nil
	}
	return n
}

func (c converter) leaf(from ast.Node) *node {
	switch from := from.(type) {
	case *ast.FencedCodeBlock:
		var lang, meta []byte
		if from.Info != nil {
			lang = from.Info.Segment.Value(c.source)
			if i := bytes.IndexAny(lang, " \t"); i >= 0 {
				lang, meta = lang[:i], bytes.TrimLeft(lang[i:], " \t")
			}
		}
		return newNode("code", "lang", optional(lang), "meta", optional(meta), "value", c.lines(from.Lines()))
	case *ast.CodeBlock:
		return newNode("code", "value", c.lines(from.Lines()))
	case *ast.HTMLBlock:
		if from.HasClosure() {
			from.Lines().Append(from.ClosureLine)
		}
		return newNode("html", "value", c.lines(from.Lines()))
	case *ast.RawHTML:
		return newNode("html", "value", c.lines(from.Segments))
	case *ast.CodeSpan:
		var code []byte
		for piece := from.FirstChild(); piece != nil; piece = piece.NextSibling() {
			code = append(code, piece.(*ast.Text).Segment.Value(c.source)...)
		}
		return newNode("inlineCode", "value", string(code))
	case *ast.AutoLink:
		label := string(from.Label(c.source))
		n := newNode("link", "url", label)
		if from.AutoLinkType == ast.AutoLinkEmail {
			n.attributes.Set("url", "mailto:"+label)
		}
		n.children = []*node{newNode("text", "value", label)}
		return n
	case *ast.LinkReferenceDefinition:
		return newNode("definition", "identifier", util.ToLinkReference(from.Label), "label", unescape(from.Label),
			"url", unescape(from.Destination), "title", optional(from.Title))
	}
	return nil
}

func (c converter) container(from ast.Node) *node {
	switch from := from.(type) {
	case *ast.Heading:
		n := newNode("heading", "depth", float64(from.Level))
		n.offset, n.lastLine = from.Pos(), from.Pos()
		if lines := from.Lines(); lines.Len() > 0 {
			n.lastLine = lines.At(lines.Len() - 1).Start
		}
		return n
	case *ast.List:
		n := newNode("list", "ordered", from.IsOrdered(), "spread", isSpread(from))
		if from.IsOrdered() {
			n.attributes.Set("start", float64(from.Start))
		}
		return n
	case *ast.ListItem:
		return newNode("listItem", "spread", isSpread(from))
	case *ast.Emphasis:
		return newNode([]string{"emphasis", "strong"}[from.Level-1])
	case *ast.Link:
		return link("link", from.Destination, from.Title, from.Reference)
	case *ast.Image:
		return link("image", from.Destination, from.Title, from.Reference)
	case *ast.Blockquote:
		return newNode("blockquote")
	case *ast.ThematicBreak:
		return newNode("thematicBreak")
	}
	return newNode("paragraph")
}

func link(kind string, url, title []byte, ref *ast.ReferenceLink) *node {
	if ref == nil {
		return newNode(kind, "url", unescape(url), "title", optional(title))
	}
	return newNode(kind+"Reference", "identifier", util.ToLinkReference(ref.Value), "label", unescape(ref.Value),
		"referenceType", strings.ToLower(ref.Type.String()))
}

// isSpread reports whether a blank line parts two of n's children.
func isSpread(n ast.Node) bool {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if child.PreviousSibling() != nil && child.HasBlankPreviousLines() {
			return true
		}
	}
	return false
}

// lines joins the lines of a literal, less the last line ending.
func (c converter) lines(lines *text.Segments) string {
	var b strings.Builder
	for _, line := range lines.Sliced(0, lines.Len()) {
		if line.Start > 0 && bytes.HasPrefix(c.source[line.Start-1:], []byte("\r\n")) {
			line.Start-- // goldmark drops this from a blank line in a list item
		}
		b.Write(line.Value(c.source))
	}
	joined := b.String()
	if rest, ok := strings.CutSuffix(joined, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return joined
}

// optional is unescape, with null for nothing.
func optional(raw []byte) value.Value {
	if len(raw) == 0 {
		return nil
	}
	return unescape(raw)
}

// longestReference is the size of the longest character reference.
const longestReference = len("&CounterClockwiseContourIntegral;")

// unescape resolves backslash escapes and character references, in one pass so
// that neither can produce the other.
func unescape(raw []byte) string {
	var b strings.Builder
	for i := 0; i < len(raw); i++ {
		if raw[i] == '\\' && i+1 < len(raw) && util.IsPunct(raw[i+1]) {
			i++
		} else if resolved, size := reference(raw[i:]); size > 0 {
			b.Write(resolved)
			i += size - 1
			continue
		}
		b.WriteByte(raw[i])
	}
	return b.String()
}

// reference resolves the character reference that raw starts with, if any.
func reference(raw []byte) (resolved []byte, size int) {
	if raw[0] != '&' {
		return nil, 0
	}
	size = bytes.IndexByte(raw[:min(len(raw), longestReference)], ';') + 1
	if size == 0 || bytes.ContainsAny(raw[1:size], `&\`) {
		return nil, 0
	}
	if raw[1] == '#' {
		return util.ResolveNumericReferences(raw[:size]), size
	}
	return util.ResolveEntityNames(raw[:size]), size
}
