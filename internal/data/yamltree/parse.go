package yamltree

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rehearse/rehearse/internal/base/source"
)

// The limits on one document.
const (
	MaxSize    = 4 << 20 // bytes
	MaxEntries = 300_000 // lines, commas, brackets and dashes together, which bound memory
	maxDepth   = 200     // lists and maps inside one another
	maxAliased = 100_000 // nodes that aliases add; each 100 bytes of text count as one more
)

// Parse reads a file that holds one YAML 1.2 document. An empty document gives
// a Null node. The error is a [*source.Error].
func Parse(file *source.File) (*Node, error) {
	return ParsePart(file, 0, len(file.Text))
}

// ParsePart is like [Parse] for file.Text[start:end].
func ParsePart(file *source.File, start, end int) (*Node, error) {
	return parse(file, start, end, coreNumber)
}

// ParseFrontMatter is like [ParsePart], but reads numbers
// as xmd does, by the rules of YAML 1.1: 010 is 8, 1_000 is 1000 and 1:30 is 90.
func ParseFrontMatter(file *source.File, start, end int) (*Node, error) {
	return parse(file, start, end, legacyNumber)
}

func parse(file *source.File, start, end int, number func(string) (float64, bool)) (*Node, error) {
	text := file.Text[start:end]
	if len(text) > MaxSize {
		return nil, source.Errorf(file.Pos(start), "the YAML is larger than the limit of %d MiB; move long text into files", MaxSize>>20)
	}
	if entries(text) > MaxEntries {
		return nil, source.Errorf(file.Pos(start), "the YAML is past the limit of %d lines, commas, brackets and dashes; split it", MaxEntries)
	}
	b := &builder{file: file, base: start, number: number, anchored: map[*yaml.Node]*Node{}}
	text, b.unmask = mask(text)
	b.yaml = &source.File{Text: text}
	root, err := b.load()
	if err != nil {
		return nil, err
	}
	if root == nil {
		return b.place(new(Node), 0, 0), nil
	}
	return b.node(root, 0)
}

// entries counts what can start a node, before the library spends memory on any.
func entries(text string) (n int) {
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- ", "-\t", "? ", "?\t"} {
		n += strings.Count(text, mark)
	}
	return n
}

// load returns the root of the only document, or nil if there is none.
func (b *builder) load() (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(b.yaml.Text))
	var root *yaml.Node
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, b.syntaxError(err)
		case len(doc.Content) == 0 || isEmpty(doc.Content[0]):
			// A stray "---" loses nothing.
		case root != nil:
			return nil, b.errorf(b.offset(&doc), "a second YAML document starts here; remove the \"---\" or move the rest to another file")
		default:
			root = doc.Content[0]
		}
	}
}

func isEmpty(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
}

// syntaxError locates the library's error and adds advice for the usual slips.
func (b *builder) syntaxError(err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return b.errorf(0, "invalid YAML: %v", err)
	}
	at := e.Mark.Index // all that the stage which reads bytes reports
	if e.Mark.Line > 0 {
		at = b.yaml.Offset(e.Mark.Line, e.Mark.Column)
	}
	opening := b.yaml.Offset(e.ContextMark.Line, e.ContextMark.Column)
	line := b.yaml.Line(e.Mark.Line)
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	// The library notices a key that lacks its space only on the next line.
	above := b.yaml.Offset(e.Mark.Line-1, 1)
	noBreak := noBreakSpace(b.yaml.Text[above:indexAny(b.yaml.Text, min(at, len(b.yaml.Text)), "\n")])
	says := func(words string) bool { return strings.Contains(e.Message, words) }
	switch {
	case says("max depth"):
		return b.tooDeep(at)
	case strings.HasPrefix(line, "```"):
		return b.errorf(at, "invalid YAML: this is a Markdown code fence; remove it")
	case noBreak >= 0:
		return b.errorf(above+noBreak, "invalid YAML: this is a no-break space; type an ordinary one")
	case strings.Contains(e.ContextMsg, "quoted scalar") && says("found unexpected"):
		return b.errorf(opening, "invalid YAML: this quote is never closed")
	case strings.Contains(e.ContextMsg, "a flow sequence"), strings.Contains(e.ContextMsg, "a flow mapping"):
		return b.errorf(at, "invalid YAML: %s; close the bracket opened on line %d, or put the text in quotes",
			e.Message, b.file.Pos(b.base+opening).Line)
	case e.Mark.Column <= len(indent)+1 && strings.Contains(indent, "\t"):
		return b.errorf(b.yaml.Offset(e.Mark.Line, strings.Index(indent, "\t")+1), "invalid YAML: a tab cannot indent; use spaces")
	case says("mapping values are not allowed"):
		return b.errorf(at, "invalid YAML: unexpected \":\"; put text that holds \": \" in quotes, or check the indentation")
	case says("could not find expected ':'"):
		return b.errorf(opening, "invalid YAML: expected \"key: value\"; add the colon and a space, or check the indentation")
	case says("did not find expected key"), says("expected '-' indicator"):
		return b.errorf(at, "invalid YAML: %s; check the indentation, and quote text that starts with a quote or bracket", e.Message)
	case says("cannot start any token"):
		return b.errorf(at, "invalid YAML: a value cannot start with this character; put it in quotes")
	case says("unknown escape"):
		return b.errorf(at, "invalid YAML: unknown escape; double the backslash, or use single quotes")
	case says("unknown anchor"):
		return b.errorf(at, "invalid YAML: %s; define it first, or quote text that starts with \"*\"", e.Message)
	}
	return b.errorf(at, "invalid YAML: %s", e.Message)
}

// noBreakSpace finds a no-break space where YAML needs a real one, or returns -1.
func noBreakSpace(text string) int {
	for i, r := range text {
		if r == '\u00A0' && (i == 0 || strings.IndexByte(":-\n", text[i-1]) >= 0) {
			return i
		}
	}
	return -1
}
