package syntax

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
)

// The limits of a document.
const (
	MaxSize    = 8 << 20
	maxNesting = 500
	// MaxParts bounds the tags, attributes, blocks and holes, which cost memory.
	MaxParts = 200_000
	// maxRereads bounds how often the scanner may pass over the text. It reads
	// on again from just after each tag that turns out not to close.
	maxRereads = 64
)

// Parse scans a file. Malformed markup is text, so only a limit makes it fail.
func Parse(file *source.File) (*Document, error) {
	if len(file.Text) > MaxSize {
		return nil, source.Errorf(source.Pos{File: file.Name}, "the document is larger than %d MiB; split it into components, or read the data with <File>", MaxSize>>20)
	}
	// Any text is Markdown, so nothing later would notice that this is none.
	if i := strings.IndexByte(file.Text, 0); i >= 0 {
		return nil, source.Errorf(file.Pos(i), "this is not text, since it holds a NUL character; if it is a document, save it as UTF-8")
	}
	whole := &Document{File: file}
	whole.FrontMatter, whole.Body = splitFrontMatter(file.Text)
	return whole.Only([]Span{whole.Body})
}

// Only returns the document with a body made of some of its parts, each scanned
// by itself.
func (d *Document) Only(parts []Span) (*Document, error) {
	only := &Document{File: d.File, FrontMatter: d.FrontMatter, Body: d.Body}
	for _, part := range parts {
		s := newScanner(d.File, part)
		s.countHoles()
		nodes, _ := s.nodes(part.Start, "")
		if s.err != nil {
			return nil, s.err
		}
		only.Nodes = append(only.Nodes, nodes...)
	}
	return only, nil
}

func splitFrontMatter(text string) (matter, body Span) {
	if !strings.HasPrefix(text, "---") || strings.HasPrefix(text, "----") {
		return Span{}, Span{0, len(text)}
	}
	start := lineEnd(text, 0)
	size := strings.Index(text[start:], "\n---")
	if size < 0 {
		return Span{start, len(text)}, Span{len(text), len(text)}
	}
	rest := strings.TrimPrefix(text[start+size+len("\n---"):], "\n")
	return Span{start + min(size, 1), start + size}, Span{len(text) - len(rest), len(text)}
}

// lineEnd returns the offset of the next newline, or the end of the text.
func lineEnd(text string, at int) int {
	if size := strings.IndexByte(text[at:], '\n'); size >= 0 {
		return at + size
	}
	return len(text)
}

type scanner struct {
	file  *source.File
	text  string // the file's text, up to the end of the part being scanned
	start int
	// tags remembers what each "<" turned out to be, which does not depend on
	// what encloses it.
	tags      map[int]tag
	lastClose map[string]int // the offset of each name's last closing tag
	ticks     map[int][]int  // the offsets of the backtick runs of each length
	depth     int
	fuel      int // how many more bytes may be read
	parts     int
	err       error
}

// A tag is an element, or else the reason why it is not one.
type tag struct {
	element *Element
	prose   Prose
}

func newScanner(file *source.File, part Span) *scanner {
	s := &scanner{
		file: file, text: file.Text[:part.End], start: part.Start,
		tags: map[int]tag{}, lastClose: map[string]int{}, ticks: map[int][]int{},
		fuel: 1<<24 + maxRereads*(part.End-part.Start),
	}
	for at := part.Start; at < part.End; at++ {
		switch {
		case s.text[at] == '`':
			end := skipRun(s.text, at, '`')
			s.ticks[end-at] = append(s.ticks[end-at], at)
			at = end - 1
		case s.text[at] == '<' && strings.HasPrefix(s.text[at:], "</"):
			s.lastClose[s.text[at+2:s.nameEnd(at+2)]] = at
		}
	}
	return s
}

func (s *scanner) nameEnd(at int) int {
	return skip(s.text, at, func(c byte) bool { return isWord(c) || c == '.' })
}

func (s *scanner) opensTag(at int) bool {
	return s.text[at] == '<' && at+1 < len(s.text) && isCapital(s.text[at+1])
}

// A siblings gathers the nodes of one level, and the text since the last one.
type siblings struct {
	nodes     []Node
	textStart int
	prose     []Prose
}

func (l *siblings) endText(text string, end int) {
	if end > l.textStart {
		l.nodes = append(l.nodes, &Text{Span: Span{l.textStart, end}, Text: text[l.textStart:end], Prose: l.prose})
	}
	l.prose = nil
}

func (l *siblings) add(text string, node Node) {
	l.endText(text, node.Bytes().Start)
	l.nodes, l.textStart = append(l.nodes, node), node.Bytes().End
}

// nodes scans from an offset up to a closing tag, and returns where that
// starts, or -1 if the text ends first.
func (s *scanner) nodes(at int, closing string) ([]Node, int) {
	level := siblings{textStart: at}
	for at < len(s.text) && s.err == nil {
		if closing != "" && s.text[at] == '<' && strings.HasPrefix(s.text[at:], closing) {
			level.endText(s.text, at)
			return level.nodes, at
		}
		next := s.advance(at, &level)
		s.spend(at, 1)
		at = next
	}
	level.endText(s.text, len(s.text))
	return level.nodes, -1
}

// advance reads whatever starts at an offset, and returns where it ends.
func (s *scanner) advance(at int, level *siblings) int {
	if at == s.start || s.text[at-1] == '\n' {
		if f, ok := s.fence(at); ok {
			s.spend(at, f.End-at)
			if block := s.block(f); block != nil {
				s.count(at)
				level.add(s.text, block)
			} else if !f.closed {
				s.swallowed(level, f.code, UnclosedFence, at)
			}
			return f.End
		}
	}
	switch {
	case s.text[at] == '`':
		return s.inlineCode(at, level)
	case s.opensTag(at):
		t := s.tag(at)
		if t.element != nil {
			level.add(s.text, t.element)
			return t.element.End
		}
		s.spend(at, maxRereads) // the record costs memory on every pass
		level.prose = append(level.prose, t.prose)
	}
	return at + 1
}

func (s *scanner) spend(at, bytes int) {
	if s.fuel -= bytes; s.fuel < 0 && s.err == nil {
		s.err = source.Errorf(s.file.Pos(at), "too much of the markup up to here is never closed; close the tags, or put them in backticks")
	}
}

// count notes one more part, and reports whether the scan can go on.
func (s *scanner) count(at int) bool {
	if s.parts++; s.parts > MaxParts && s.err == nil {
		s.err = source.Errorf(s.file.Pos(at), "the document has more than %d tags, attributes and interpolations; use <Each> or <Loop> for what repeats", MaxParts)
	}
	return s.err == nil
}

func (s *scanner) countHoles() {
	for hole := range Holes(s.text[s.start:]) {
		if !s.count(s.start + hole.Start) {
			return
		}
	}
}

// inlineCode skips a run of backticks and, if the run or any tail of it has a
// partner of the same length, everything up to that.
func (s *scanner) inlineCode(at int, level *siblings) int {
	opened := skipRun(s.text, at, '`')
	for size := opened - at; size > 0; size-- {
		runs := s.ticks[size]
		if i, _ := slices.BinarySearch(runs, opened); i < len(runs) {
			s.spend(at, runs[i]+size-at)
			if gap := strings.Index(s.text[opened:runs[i]], "\n\n"); gap >= 0 {
				s.swallowed(level, Span{opened + gap, runs[i]}, StrayBacktick, at)
			}
			return runs[i] + size
		}
	}
	s.spend(at, opened-at)
	return opened
}

// swallowed records the tags in code that was probably not meant to hold them.
func (s *scanner) swallowed(level *siblings, code Span, reason Reason, culprit int) {
	for at := code.Start; at < code.End; at++ {
		if s.opensTag(at) && s.count(at) {
			level.prose = append(level.prose, s.prose(at, reason, culprit))
		}
	}
}

func (s *scanner) prose(at int, reason Reason, culprit int) Prose {
	end := s.nameEnd(at + 1)
	return Prose{Span: Span{at, end}, Name: s.text[at+1 : end], Reason: reason, Culprit: culprit}
}

func (s *scanner) tag(at int) tag {
	t, known := s.tags[at]
	if !known {
		s.count(at)
		t = s.scanTag(at)
		s.tags[at] = t
	}
	return t
}

func (s *scanner) scanTag(start int) tag {
	nameEnd := s.nameEnd(start + 1)
	name := s.text[start+1 : nameEnd]
	attrs, at, reason := s.attributes(nameEnd)
	s.spend(start, at-start)
	if reason != "" {
		return tag{prose: s.prose(start, reason, at)}
	}
	selfClosing := strings.HasPrefix(s.text[at:], "/>")
	inner, end := Span{at + 2, at + 2}, at+2
	var children []Node
	switch {
	case selfClosing:
	case s.text[at] != '>':
		return tag{prose: s.prose(start, BadAttribute, at)}
	default:
		inner.Start = at + 1
		if children, inner.End = s.children(start, name, inner.Start); inner.End < 0 {
			return tag{prose: s.prose(start, NoClosingTag, start)}
		}
		end = inner.End + len("</>") + len(name)
	}
	for _, a := range attrs {
		a.readLiteral(name)
	}
	return tag{element: &Element{
		Span: Span{start, end}, Pos: s.file.Pos(start), Name: name, Attrs: attrs,
		Inner: inner, Children: children, SelfClosing: selfClosing,
	}}
}

func (s *scanner) children(start int, name string, at int) ([]Node, int) {
	if s.lastClose[name] < at {
		return nil, -1
	}
	if s.depth == maxNesting {
		s.err = source.Errorf(s.file.Pos(start), "elements nest more than %d deep here; close the tags above, or move the inner ones into a component", maxNesting)
		return nil, -1
	}
	s.depth++
	defer func() { s.depth-- }()
	return s.nodes(at, "</"+name+">")
}
