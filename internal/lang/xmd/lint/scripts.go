package lint

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A script is an attribute's expression or an eval block that parses.
type script struct {
	place
	*expr.Program
	start int           // of its source
	block *syntax.Block // nil for an expression
}

func (p *pass) listScripts() []script {
	var scripts []script
	for _, e := range p.elements {
		for _, a := range e.node.Attrs {
			if a == e.node.Attr(a.Name) && a.Name != "as" {
				scripts = append(scripts, script{e.place, static.Program(a), a.Value.Start, nil})
			}
		}
	}
	for _, b := range p.blocks {
		scripts = append(scripts, script{b.place, static.Script(b.node), b.node.Code.Start, b.node})
	}
	return slices.DeleteFunc(scripts, func(s script) bool { return s.Program == nil })
}

func badExpressions(p *pass) {
	p.reportFaults(p.doc.ScriptFaults())
	for _, s := range p.scripts() {
		if err := s.Invalid(); err != nil {
			p.report(s.place, s.start, "%v", err)
		}
	}
}

func refusedScripts(p *pass) {
	names := p.namespace()
	for _, s := range p.scripts() {
		for _, pitfall := range s.Pitfalls() {
			at, name := s.start+pitfall.Offset, pitfall.Name
			switch bound := names.mayBeBound(use{place: s.place, offset: s.start, name: name}, false); {
			case pitfall.Kind == expr.EndsInComment:
				p.report(s.place, at, "xmd cannot read an expression that ends in a // comment; remove it, or write /* … */")
			case pitfall.Kind == expr.NoSemicolon:
				p.report(s.place, at, "xmd cannot run a declaration that does not end in a semicolon; add one to the declaration of %s", name)
			case pitfall.Kind == expr.DeclaresEnv:
				p.report(s.place, at, "xmd keeps the name env for itself in an eval block; choose another")
			case !bound:
			case pitfall.Kind == expr.ClashesIfBound:
				p.report(s.place, at, "%s is also a binding, so xmd would declare it twice in this block; rename one of the two", name)
			case pitfall.Kind == expr.OnlyInPattern:
				p.report(s.place, at, "xmd does not give a block the binding %s if only a pattern uses it; put it in a const first", name)
			case pitfall.Kind == expr.AssignsBinding:
				p.report(s.place, at, "%s is a constant in this block, since it was bound before; declare a new name, and rebind it with <Let>", name)
			}
		}
	}
}

// lostValues reports the names that do not hold what the document last gave them.
func lostValues(p *pass) {
	uses := slices.Concat(p.scriptUses(), p.holeUses(), p.commandUses())
	for _, s := range p.scripts() {
		if s.block == nil {
			continue
		}
		for _, pitfall := range s.Pitfalls() {
			if pitfall.Kind != expr.AssignsExport {
				continue
			}
			at := s.place
			at.harmless = at.harmless || !slices.ContainsFunc(uses, func(u use) bool { return u.name == pitfall.Name && p.readsFrom(u, s.block) })
			p.report(at, s.start+pitfall.Offset, "%s is exported where it is declared, so outside this block it keeps its first value; "+
				"work the value out in a function, and give it to a const", pitfall.Name)
		}
	}
	for _, u := range uses {
		if u.name != "output" || !u.scope.sees(u.name, u.offset, false) {
			continue
		}
		if block := p.overwritesOutput(u); block != nil {
			p.report(u.place, u.offset, "the eval block on line %d replaces output with its own function; bind another name", p.syntax.Pos(block.Span).Line)
		}
	}
}

// readsFrom reports whether a use follows a block, with nothing between them that binds its name.
func (p *pass) readsFrom(u use, block *syntax.Block) bool {
	return block.End <= u.offset && !slices.ContainsFunc(p.bindings[u.name], func(binder syntax.Node) bool {
		return block.End <= binder.Bytes().Start && binder.Bytes().End <= u.offset
	})
}

// overwritesOutput returns an eval block that starts after output was last bound, and
// before a use of it that is no call.
func (p *pass) overwritesOutput(u use) *syntax.Block {
	bound := 0
	for _, binder := range p.bindings[u.name] {
		if span := binder.Bytes(); span.Start < u.offset {
			bound = max(bound, min(span.End, u.offset))
		}
	}
	if p.syntax.File.Text[min(u.offset+len(u.name), len(p.syntax.File.Text)-1)] == '(' {
		return nil
	}
	for _, b := range p.blocks {
		if static.IsEval(b.node) && bound <= b.node.Start && b.node.Start < u.offset && u.scope.within(b.scope) {
			return b.node
		}
	}
	return nil
}

// commandUses lists the holes in the code of commands.
func (p *pass) commandUses() []use {
	var uses []use
	for _, b := range p.blocks {
		if !static.IsEval(b.node) {
			for hole := range syntax.BindingHoles(b.node.Source) {
				uses = append(uses, use{b.place, b.node.Code.Start + hole.Start, hole.Name, hole.Path})
			}
		}
	}
	return uses
}
