package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
)

// A use is a name that an expression or a hole reads, with the fields after it.
type use struct {
	place
	offset int
	name   string
	path   []string
}

// scriptUses lists the names that JavaScript reads, less those that it first
// asks the type of.
func (p *pass) scriptUses() []use {
	var uses []use
	for _, s := range p.scripts() {
		probed := map[string]bool{}
		for n := range s.Root.All() {
			if n.Kind == expr.Unary && n.Op == "typeof" && n.Kids[0].Kind == expr.Name {
				probed[n.Kids[0].Op] = expr.Missing(n.Kids[0].Op) == nil
			}
		}
		for _, n := range s.Names() {
			if !probed[n.Op] {
				uses = append(uses, use{s.place, s.start + n.Start, n.Op, n.Path})
			}
		}
	}
	return uses
}

// holeUses lists the holes of the text that is rendered, less those that the
// output only quotes as code.
func (p *pass) holeUses() []use {
	var uses []use
	for _, t := range p.texts {
		if !t.rendered || t.isTemplate() {
			continue
		}
		prose := withoutCode(t.node.Text)
		for _, hole := range t.node.Holes() {
			if t.sink != nil || prose[hole.Start-t.node.Start] == '{' {
				uses = append(uses, use{t.place, hole.Start, hole.Name, hole.Path})
			}
		}
	}
	return uses
}

// isTemplate reports whether text here describes a prompt, where braces capture.
func (at place) isTemplate() bool {
	return at.sink != nil && (at.sink.Name == "WhenPrompt" || at.sink.Name == "Answer")
}

// A namespace tells which names may be bound, and what to say of the others.
type namespace struct {
	*pass
	known []string // every name that the document binds, sorted
	// foreign holds the names that components bind, which their content sees.
	foreign map[string]bool
	opaque  string // the code whose declarations cannot be listed
	// searches counts the searches for a near name, each of which reads them all.
	searches int
}

const maxSearches = 200

func (p *pass) namespace() *namespace {
	n := &namespace{pass: p, known: slices.Sorted(maps.Keys(p.bindings)), foreign: map[string]bool{}}
	seen := map[*eval.Document]bool{nil: true, p.doc: true}
	for queue := slices.Clone(p.doc.Uses()); len(queue) > 0; queue = queue[1:] {
		if doc := p.workflow.Component(queue[0]); !seen[doc] {
			seen[doc], queue = true, append(queue, doc.Uses()...)
			for name := range static.Bind(doc.Syntax) {
				n.foreign[name] = true
			}
		}
	}
	for _, b := range p.blocks {
		if static.IsEval(b.node) && (static.Script(b.node) == nil || strings.Contains(b.node.Source, "globalThis")) {
			n.opaque += b.node.Source
		}
	}
	return n
}

func (n *namespace) mayBeBound(u use, blind bool) bool {
	return u.name == "props" || u.scope.sees(u.name, u.offset, blind) ||
		n.foreign[u.name] && u.scope.inContent() || strings.Contains(n.opaque, u.name)
}

// explain says what was probably meant by a name that is not bound, or returns "".
func (n *namespace) explain(u use) string {
	props := value.SchemaProperties(n.doc.Props.Value()).Keys()
	if slices.Contains(props, u.name) {
		return "it is a prop, so write props." + u.name
	}
	if binders := n.bindings[u.name]; binders != nil {
		last := binders[len(binders)-1].Bytes()
		line := n.syntax.Pos(last).Line
		if last.End > u.offset {
			return fmt.Sprintf("it is bound only later, by line %d", line)
		}
		return fmt.Sprintf("line %d binds it only inside an <Each>, a <Test> or a component's content", line)
	}
	if n.searches++; n.searches > maxSearches {
		return ""
	}
	if prop := source.Suggest("props.%s", u.name, props, ""); prop != "" {
		return source.Suggest("%s", u.name, n.known, prop)
	}
	return source.Suggest("%s", u.name, append(slices.Clip(n.known), "props"), "")
}

const bindAdvice = `bind it first with as="…"`

func unboundNames(p *pass) {
	names, global := p.namespace(), map[string]bool{"output": true}
	for _, u := range p.scriptUses() {
		if names.mayBeBound(u, false) {
			continue
		}
		if _, asked := global[u.name]; !asked {
			global[u.name] = expr.IsGlobal(u.name)
		}
		if global[u.name] {
			continue
		}
		if refusal := expr.Missing(u.name); refusal != nil && p.bindings[u.name] == nil {
			p.report(u.place, u.offset, "%s is not bound here, and %v", u.name, refusal)
			continue
		}
		p.report(u.place, u.offset, "%s is not bound here; %s", u.name, cmp.Or(names.explain(u), bindAdvice))
	}
}

func unknownFields(p *pass) {
	for _, u := range p.scriptUses() {
		p.checkFields(u)
	}
	for _, u := range p.holeUses() {
		if u.name != "meta" || len(u.path) == 0 {
			p.checkFields(u)
		} else if keys := p.doc.MetaKeys(); !slices.Contains(keys, u.path[0]) {
			p.report(u.place, u.offset, "the front matter has no key %q, so this renders nothing; %s", u.path[0], source.Suggest("%s", u.path[0], keys, "add it"))
		}
	}
}

// checkFields follows a use's fields as far as their schemas are known.
func (p *pass) checkFields(u use) {
	schema := p.bindings.Shape(p.workflow, p.doc, u.name)
	if u.name != "props" && u.scope.inContent() && !u.scope.sees(u.name, u.offset, true) {
		return // the component may bind that name too
	}
	for i, field := range u.path {
		declared := value.SchemaProperties(schema).Keys()
		if slices.Contains(declared, field) {
			schema = value.At(schema, "properties", field)
			continue
		}
		advice := source.Suggest("%s", field, declared, "")
		if advice == "" && value.SchemaClosed(schema) {
			if advice = "it has only " + words.List(declared, "and"); len(declared) == 0 {
				advice = "declare it in the front matter"
			}
		}
		if advice != "" {
			p.report(u.place, u.offset, "%s has no field %q; %s", strings.Join(append([]string{u.name}, u.path[:i]...), "."), field, advice)
		}
		return
	}
}
