package lint

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
)

// maxHolesTried keeps the cost of a block linear. A run checks every hole.
const maxHolesTried = 50

func textsAsCode(p *pass) {
	var outside map[string]bool
	for _, b := range p.blocks {
		if static.IsEval(b.node) {
			continue
		}
		holes := slices.Collect(syntax.BindingHoles(b.node.Source))
		if outside == nil && len(holes) > 0 {
			outside = p.outsideNames()
		}
		holes = slices.DeleteFunc(holes, func(h syntax.Hole) bool {
			return !outside[h.Name] || !b.scope.sees(h.Name, b.node.Start, false)
		})
		at := b.place
		at.harmless = at.inTest // there the text is the test's own
		for _, hole := range holes[:min(len(holes), maxHolesTried)] {
			if err := p.runsAsCode(b.node, hole); err != nil {
				p.report(at, b.node.Code.Start+hole.Start, "%s may hold a reply, an answer or a command's output, which could be read as code %s; "+
					`write it with <File path="text.txt">%[1]s</File>, and let the command read that file`, b.node.Source[hole.Start:hole.End], err.Where)
			}
		}
	}
}

func (p *pass) runsAsCode(b *syntax.Block, hole syntax.Hole) *commandline.Error {
	for _, sample := range p.samples(hole) {
		code := sym.Concat(sym.Of(b.Source[:hole.Start]), sym.Quote(value.String(sample), sym.Reply), sym.Of(b.Source[hole.End:]))
		if err := eval.CommandLine(b.Language, code).Check(); err != nil {
			return err
		}
	}
	return nil
}

// samples returns values that stand for all that a hole can be filled with.
func (p *pass) samples(hole syntax.Hole) []value.Value {
	shape, last := p.bindings.Shape(p.workflow, p.doc, hole.Name), ""
	for _, last = range hole.Path {
		shape = value.At(shape, "properties", last)
	}
	switch kind := value.As[string](shape, "type"); {
	case value.ItemsAt(shape, "enum") != nil:
		return value.ItemsAt(shape, "enum")
	case value.At(shape, "const") != nil:
		return []value.Value{value.At(shape, "const")}
	case kind == "integer", kind == "number", kind == "boolean", kind == "" && (last == "exitCode" || last == "length" || last == "ok"):
		return []value.Value{1.0}
	}
	return []value.Value{commandline.AnyText}
}

// outsideNames returns the names that hold a response, or what is made from one
// in this document.
func (p *pass) outsideNames() map[string]bool {
	var found []string
	feeds := map[string][]string{}
	for name, binders := range p.bindings {
		for node := range syntax.Walk(binders) {
			if p.responds(node) {
				found = append(found, name)
			}
			for _, read := range namesRead(node) {
				feeds[read] = append(feeds[read], name)
			}
		}
	}
	outside := map[string]bool{}
	for ; len(found) > 0; found = found[1:] {
		if !outside[found[0]] {
			outside[found[0]], found = true, append(found, feeds[found[0]]...)
		}
	}
	return outside
}

// responds reports whether a node takes a response itself, or is a component that
// renders one.
func (p *pass) responds(node syntax.Node) bool {
	takes := func(node syntax.Node) bool {
		if b, ok := node.(*syntax.Block); ok {
			return !static.IsEval(b)
		}
		e, ok := node.(*syntax.Element)
		return ok && (e.Name == "Prompt" || e.Name == "Elicit")
	}
	if e, ok := node.(*syntax.Element); ok && p.workflow.Component(e.Name) != nil {
		doc := p.workflow.Component(e.Name)
		for inner := range syntax.Walk(doc.Syntax.Nodes) {
			if takes(inner) && doc.Returns == nil && static.Binds(inner) == nil {
				return true
			}
		}
	}
	return takes(node)
}

// namesRead returns the names whose text may end up in what a node gives.
func namesRead(node syntax.Node) (names []string) {
	switch node := node.(type) {
	case *syntax.Text:
		for _, hole := range node.Holes() {
			names = append(names, hole.Name)
		}
	case *syntax.Element:
		for _, attribute := range []string{"value", "in"} {
			if program := static.Program(node.Attr(attribute)); program != nil {
				names = append(names, static.Quoted(program.Root)...)
			}
		}
	}
	return names
}
