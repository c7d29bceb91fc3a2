package syntax

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
)

// Splice returns the tree of a file that differs from d's only where the bytes of
// changed were. It scans the nodes there, copies the elements around them, and shares
// all others with d. Those keep d's spans and positions.
//
// It returns nil if the change might alter how the rest is read. d must have no
// [Prose], since what keeps that from being a tag can lie anywhere after it.
func (d *Document) Splice(file *source.File, changed Span) *Document {
	if matter, body := splitFrontMatter(file.Text); matter != d.FrontMatter || body.Start != d.Body.Start || changed.Start < body.Start {
		return nil
	}
	s := splicer{old: d, file: file, changed: changed, grown: len(file.Text) - len(d.File.Text)}
	nodes, ok := s.level(d.Nodes, d.Body, "", 0)
	if !ok {
		return nil
	}
	return &Document{File: file, FrontMatter: d.FrontMatter, Body: Span{d.Body.Start, len(file.Text)}, Nodes: nodes}
}

type splicer struct {
	old     *Document
	file    *source.File
	changed Span
	grown   int
}

// level splices the nodes that fill a span, which ends at a closing tag or with the text.
func (s *splicer) level(nodes []Node, span Span, closing string, depth int) ([]Node, bool) {
	first, end := 0, len(nodes)
	for i, node := range nodes {
		e, isElement := node.(*Element)
		if !isElement {
			continue
		}
		if e.Start >= s.changed.End {
			end, span.End = i, e.Start
			break
		}
		if e.End <= s.changed.Start {
			first, span.Start = i+1, e.End
		} else if !e.SelfClosing && e.Inner.Start <= s.changed.Start && s.changed.End <= e.Inner.End {
			children, ok := s.level(e.Children, e.Inner, "</"+e.Name+">", depth+1)
			around := *e
			around.Children, around.Inner.End, around.End = children, e.Inner.End+s.grown, e.End+s.grown
			return slices.Concat(nodes[:i], []Node{&around}, nodes[i+1:]), ok
		}
	}
	scanned, ok := s.rescan(span, closing, depth)
	return slices.Concat(nodes[:first], scanned, nodes[end:]), ok
}

// rescan reads what has become of the text between two tags. It fails unless it
// arrives at the second, from where a scan of the whole would go on as it did.
func (s *splicer) rescan(was Span, closing string, depth int) ([]Node, bool) {
	text, end := s.file.Text, was.End+s.grown
	// Backticks further up look for a partner, and for one that keeps them from being a fence.
	line := fenceRun(text, strings.LastIndexByte(text[:was.Start], '\n')+1)
	if line.Start < was.Start && line.End > line.Start || gainsTicks(s.old.Source(was), text[was.Start:end]) {
		return nil, false
	}
	scan := newScanner(s.file, Span{was.Start, len(text)})
	scan.start, scan.depth = s.old.Body.Start, depth
	level, at := siblings{textStart: was.Start}, was.Start
	for at < end && scan.err == nil && (closing == "" || !strings.HasPrefix(text[at:], closing)) {
		at = scan.advance(at, &level)
	}
	level.endText(text, end)
	return level.nodes, at == end && scan.err == nil
}

// gainsTicks reports whether a text has got a run of backticks of a new length.
func gainsTicks(before, after string) bool {
	had := tickRuns(before)
	return slices.ContainsFunc(tickRuns(after), func(length int) bool { return !slices.Contains(had, length) })
}

// tickRuns lists the lengths that a text's runs of backticks have.
func tickRuns(text string) (lengths []int) {
	for start := strings.IndexByte(text, '`'); start >= 0; start = strings.IndexByte(text, '`') {
		end := skipRun(text, start, '`')
		if text = text[end:]; !slices.Contains(lengths, end-start) {
			lengths = append(lengths, end-start)
		}
	}
	return lengths
}
