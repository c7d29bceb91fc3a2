// Package syntax scans executable Markdown into an immutable tree.
//
// The scanner is not a Markdown parser. It knows fences, inline code and
// capitalised tags, and whatever fails to be one of those is text. Every part of
// the tree carries the bytes that it covers in the decoded file, so that a tool
// can point at it or edit it.
package syntax

import (
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Span is the bytes of a file's text from Start up to End.
type Span struct{ Start, End int }

// Bytes returns the span itself, so that every node has one.
func (s Span) Bytes() Span { return s }

// A Document is one scanned file.
type Document struct {
	File *source.File
	// FrontMatter is the YAML between the two lines of dashes, if any.
	FrontMatter Span
	Body        Span
	Nodes       []Node
}

// Source returns the text that a span covers.
func (d *Document) Source(s Span) string { return d.File.Text[s.Start:s.End] }

// Pos returns where a span starts.
func (d *Document) Pos(s Span) source.Pos { return d.File.Pos(s.Start) }

// Prose lists every tag in the document that silently became text.
func (d *Document) Prose() []Prose {
	var all []Prose
	for node := range Walk(d.Nodes) {
		if text, ok := node.(*Text); ok {
			all = append(all, text.Prose...)
		}
	}
	return all
}

// A Node is a [*Text], an [*Element] or a [*Block].
type Node interface{ Bytes() Span }

// Walk yields nodes and all their descendants, in source order.
func Walk(nodes []Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { walk(nodes, yield) }
}

func walk(nodes []Node, yield func(Node) bool) bool {
	for _, node := range nodes {
		if !yield(node) {
			return false
		}
		if element, ok := node.(*Element); ok && !walk(element.Children, yield) {
			return false
		}
	}
	return true
}

// OnlyText reports whether none of some nodes is an element or a block that runs.
func OnlyText(nodes []Node) bool {
	return !slices.ContainsFunc(nodes, func(node Node) bool {
		_, isText := node.(*Text)
		return !isText
	})
}

// Text is everything between two other nodes, passive fences included.
type Text struct {
	Span
	Text  string // as authored, before healing
	Prose []Prose
}

// Blank reports whether the text is all white space.
func (t *Text) Blank() bool { return value.TrimSpace(t.Text) == "" }

// Holes lists the text's interpolations, with their spans in the file.
func (t *Text) Holes() []Hole {
	var holes []Hole
	for hole := range Holes(t.Text) {
		hole.Span = Span{t.Start + hole.Start, t.Start + hole.End}
		holes = append(holes, hole)
	}
	return holes
}

// Prose is something that starts like a tag and was read as text.
type Prose struct {
	Span   // "<" and the name
	Name   string
	Reason Reason
	// Culprit is the offset of the character to blame.
	Culprit int
}

// A Reason says why a tag became text.
type Reason string

// The reasons. Each completes the sentence "it is read as text because …".
const (
	NoClosingTag  Reason = "it has no closing tag"
	BadAttribute  Reason = "its attributes are malformed"
	UnquotedValue Reason = "an attribute's value is neither quoted nor in braces"
	UnclosedValue Reason = "an attribute's quote or brace is never closed"
	StrayBacktick Reason = "a backtick in an earlier paragraph opens inline code around it"
	UnclosedFence Reason = "a fence before it is never closed"
)

// An Element is a capitalised tag, with what it encloses.
type Element struct {
	Span
	Pos   source.Pos
	Name  string
	Attrs []*Attr // as written, repeats included
	// Inner is what stands between the tags. It is empty, at the element's end,
	// if the element closes itself.
	Inner       Span
	Children    []Node
	SelfClosing bool
}

// Attr returns the attribute of that name that takes effect, or nil. An
// expression overrides a literal; otherwise the last one wins.
func (e *Element) Attr(name string) *Attr {
	var found *Attr
	for _, a := range e.Attrs {
		if a.Name == name && a.Overrides(found) {
			found = a
		}
	}
	return found
}

// An Attr is one attribute.
type Attr struct {
	Span
	Name string
	Form Form
	// Value covers Source: what stands between the quotes, or between the braces
	// less surrounding white space. For a flag it is empty, at the name's end.
	Value  Span
	Source string
	// Literal is the value, unless the attribute is an Expression.
	Literal value.Value
}

// Overrides reports whether a replaces an earlier attribute of the same name.
func (a *Attr) Overrides(earlier *Attr) bool {
	return earlier == nil || a.Form == Expression || earlier.Form != Expression
}

// A Form is the way in which an attribute's value is written.
type Form uint8

// The forms of attribute.
const (
	Flag       Form = iota // no value, which means true
	Quoted                 // a string in quotes
	JSON                   // JSON in braces
	Expression             // any other JavaScript in braces
)

// A Block is a fence that runs.
type Block struct {
	Span
	Pos       source.Pos
	Language  string
	Modifiers []Modifier
	Code      Span
	Source    string // the text that Code covers
}

// A Modifier is one word after a block's language: name, name=param or
// name[param].
type Modifier struct {
	Name, Param string
	HasParam    bool
}
