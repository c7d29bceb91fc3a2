package markdown

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// goldmark takes quadratic time on deep nesting, and on a long paragraph that is
// dense with markup. These limits turn such text away quickly.
const (
	// maxDepth is the most blocks that can be open inside one another.
	maxDepth = 100
	// MaxPieces bounds memory. It counts lines, blocks, and the characters outside
	// code that may start markup.
	MaxPieces = 500_000
	// maxWork bounds the sum, over all paragraphs and headings, of their size in
	// bytes times the number of characters in them that may start markup.
	maxWork = 1 << 30
)

// A grammar holds goldmark's parsers, which are safe for concurrent use.
type grammar struct {
	blocks, full parser.Parser
	usage        parser.ContextKey
}

var commonMark = sync.OnceValue(func() *grammar {
	g := &grammar{usage: parser.NewContextKey()}
	g.blocks = g.newParser()
	g.full = g.newParser(parser.WithInlineParsers(parser.DefaultInlineParsers()...))
	return g
})

func (g *grammar) newParser(more ...parser.Option) parser.Parser {
	blocks, transformers := parser.DefaultBlockParsers(), parser.DefaultParagraphTransformers()
	for i, p := range blocks {
		blocks[i].Value = blockGuard{p.Value.(parser.BlockParser), g.usage}
	}
	for i, t := range transformers {
		transformers[i].Value = definitionGuard{t.Value.(parser.ParagraphTransformer), g.usage}
	}
	return parser.NewParser(append(more, parser.WithBlockParsers(blocks...), parser.WithParagraphTransformers(transformers...))...)
}

// parse reads markdown; without inlines, a paragraph or heading holds only raw text.
func parse(markdown string, inlines bool) (tree, error) {
	g, source := commonMark(), []byte(markdown)
	doc, used := g.run(g.blocks, source)
	if inlines {
		used.chargeInlines(doc, source)
	}
	switch {
	case used.tooDeep:
		return nil, fmt.Errorf("the Markdown is nested deeper than the limit of %d blocks", maxDepth)
	case used.pieces > MaxPieces:
		return nil, fmt.Errorf("the Markdown is past the limit of %d lines, blocks and marks", MaxPieces)
	case used.work > maxWork:
		return nil, fmt.Errorf("the Markdown has too much markup in one paragraph (%d characters of it in the worst); "+
			"split it with blank lines, or fence it as code", used.mostMarks)
	case inlines:
		doc, _ = g.run(g.full, source)
	}
	return newTree(&node{kind: "root", children: converter{source}.children(doc)}), nil
}

func (g *grammar) run(p parser.Parser, source []byte) (ast.Node, *usage) {
	used := &usage{pieces: bytes.Count(source, []byte("\n"))}
	if used.pieces > MaxPieces {
		return ast.NewDocument(), used
	}
	context := parser.NewContext()
	context.Set(g.usage, used)
	return p.Parse(text.NewReader(source), parser.WithContext(context)), used
}

// usage is how near one parse has come to the limits.
type usage struct {
	tooDeep   bool
	pieces    int
	work      int64
	mostMarks int
}

func (u *usage) charge(block ast.Node, source []byte, marks ...string) {
	content, count := block.Lines().Value(source), 0
	for _, mark := range marks {
		count += bytes.Count(content, []byte(mark))
	}
	u.pieces += count
	u.work += int64(count) * int64(len(content))
	u.mostMarks = max(u.mostMarks, count)
}

func (u *usage) chargeInlines(parent ast.Node, source []byte) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Type() == ast.TypeBlock && !block.IsRaw() {
			u.charge(block, source, "[", "*", "_", "`", "<")
			u.chargeInlines(block, source)
		}
	}
}

type blockGuard struct {
	parser.BlockParser
	usage parser.ContextKey
}

func (g blockGuard) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	used := context.Get(g.usage).(*usage)
	used.tooDeep = used.tooDeep || depth > maxDepth
	if used.tooDeep || used.pieces > MaxPieces {
		return nil, parser.NoChildren
	}
	block, state := g.BlockParser.Open(parent, reader, context)
	if block != nil {
		used.pieces++
	}
	return block, state
}

// A definitionGuard covers link definitions, which are read along with the blocks.
type definitionGuard struct {
	parser.ParagraphTransformer
	usage parser.ContextKey
}

func (g definitionGuard) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	used := context.Get(g.usage).(*usage)
	if used.charge(paragraph, reader.Source(), "]:"); used.work <= maxWork {
		g.ParagraphTransformer.Transform(paragraph, reader, context)
	}
}
