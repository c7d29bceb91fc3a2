package lint

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

func unknownComponents(p *pass)     { p.reportUnusable(eval.Missing) }
func unsupportedComponents(p *pass) { p.reportUnusable(eval.Unsupported) }

func (p *pass) reportUnusable(kind eval.ResolutionKind) {
	for _, e := range p.elements {
		if p.workflow.Resolution(e.node.Name).Kind == kind {
			p.report(e.place, e.node.Start, "%v", p.workflow.Unusable(e.node.Name))
		}
	}
}

func brokenComponents(p *pass) {
	cycles, lacks := map[string]bool{}, map[*eval.Document]error{p.doc: nil}
	for _, e := range p.elements {
		name := e.node.Name
		if p.workflow.Resolution(name).Kind != eval.Component {
			continue
		}
		if _, known := cycles[name]; !known {
			cycles[name] = p.leadsBack(p.workflow.Component(name), map[*eval.Document]bool{})
		}
		switch err, lack := p.workflow.Unusable(name), p.lack(p.workflow.Component(name), lacks); {
		case err != nil:
			p.report(e.place, e.node.Start, "%v", err)
		case lack != nil:
			p.report(e.place, e.node.Start, "<%s> cannot run: %v", name, lack)
		case cycles[name]:
			// A document that is only ever the root may call itself once.
			at := e.place
			at.harmless = at.harmless || at.conditional
			p.report(at, e.node.Start, "<%s> leads back to this document, and a component cannot run inside itself; repeat with <Loop> instead", name)
		}
	}
}

// lack returns the first call of an unusable component that would fail a
// document, however deep it lies. known remembers the answers, and ends cycles.
func (p *pass) lack(doc *eval.Document, known map[*eval.Document]error) error {
	if err, seen := known[doc]; seen || doc == nil {
		return err
	}
	known[doc] = nil
	for _, e := range newPass(p.workflow, doc).elements {
		if e.harmless || e.expected {
			continue
		}
		if err := p.workflow.Unusable(e.node.Name); err != nil {
			known[doc] = source.Errorf(e.node.Pos, "%v", err)
		} else {
			known[doc] = p.lack(p.workflow.Component(e.node.Name), known)
		}
		if known[doc] != nil {
			break
		}
	}
	return known[doc]
}

// leadsBack reports whether a document is, or uses, the one being linted.
func (p *pass) leadsBack(doc *eval.Document, seen map[*eval.Document]bool) bool {
	if doc == nil || seen[doc] {
		return false
	}
	seen[doc] = true
	return doc == p.doc || slices.ContainsFunc(doc.Uses(), func(name string) bool { return p.leadsBack(p.workflow.Component(name), seen) })
}

// A call is an element that takes props, with what is wrong with those that are
// known beforehand.
type call struct {
	site[*syntax.Element]
	eval.Signature
	issues []schema.Issue
	// computed holds the props whose values only a run can tell.
	computed map[string]bool
}

func (p *pass) calls() []call {
	var calls []call
	for _, e := range p.elements {
		signature, ok := p.workflow.Signature(e.node.Name)
		if !ok {
			continue
		}
		c, given := call{site: e, Signature: signature, computed: map[string]bool{}}, value.NewObject(len(e.node.Attrs))
		for _, a := range e.node.Attrs {
			if a.Name != "as" && a.Name != "slot" && !slices.Contains(signature.Operands, a.Name) {
				v, known := p.bindings.Constant(e.node.Attr(a.Name))
				c.computed[a.Name] = !known
				given.Set(a.Name, v)
			}
		}
		_, c.issues = signature.Props.Complete(given)
		calls = append(calls, c)
	}
	return calls
}

// ofCall returns the prop that an issue with the call as a whole names, or "".
func ofCall(issue schema.Issue, keyword, param string) string {
	if issue.SchemaPath != "#/"+keyword {
		return ""
	}
	return value.As[string](issue.Params, param)
}

func unknownProps(p *pass) {
	for _, c := range p.calls() {
		accepted := slices.Concat(value.SchemaProperties(c.Props.Value()).Keys(), c.Operands)
		takes := "it takes none"
		if len(accepted) > 0 {
			takes = "it takes " + words.List(accepted, "and")
		}
		for _, issue := range c.issues {
			if name := ofCall(issue, "additionalProperties", "additionalProperty"); name != "" {
				p.report(c.place, c.node.Attr(name).Start, "<%s> has no prop %q; %s", c.node.Name, name, source.Suggest("%s", name, accepted, takes))
			}
		}
	}
}

func missingProps(p *pass) {
	for _, c := range p.calls() {
		var missing []string
		for _, issue := range c.issues {
			if name := ofCall(issue, "required", "missingProperty"); name != "" {
				missing = append(missing, name)
			}
		}
		if len(c.Operands) > 0 && c.node.Attr(c.Operands[0]) == nil {
			missing = append(missing, c.Operands[0])
		}
		for _, name := range missing {
			p.report(c.place, c.node.Start, "<%s> requires the prop %q; add %[2]s={…}", c.node.Name, name)
		}
		if c.Returns && c.node.Attr("as") == nil {
			p.report(c.place, c.node.Start, `<%s> gives a value and renders nothing; bind the value with as="name"`, c.node.Name)
		}
	}
}

func wrongProps(p *pass) {
	for _, c := range p.calls() {
		reported := map[string]bool{}
		for _, issue := range c.issues {
			name, _, _ := strings.Cut(strings.TrimPrefix(issue.InstancePath, "/"), "/")
			// Under anyOf and the like, a computed prop may decide which branch applies.
			if a := c.node.Attr(name); a != nil && !c.computed[name] && !reported[name] && strings.HasPrefix(issue.SchemaPath, "#/properties/") {
				reported[name] = true
				p.report(c.place, a.Start, "the prop %s of <%s> %s%s", issue.InstancePath[1:], c.node.Name, issue.Message, braceAdvice(a))
			}
		}
	}
}

// braceAdvice is for a value that was put in quotes by mistake.
func braceAdvice(a *syntax.Attr) string {
	if _, err := value.Parse(a.Source); err != nil || a.Form != syntax.Quoted {
		return ""
	}
	return "; quotes make text, so write " + a.Name + "={" + words.Excerpt(a.Source, 40) + "}"
}

func misuses(p *pass) {
	p.reportFaults(p.doc.Misuses())
	for _, e := range p.elements {
		if fault := p.constantFault(e.node); fault != "" {
			p.report(e.place, e.node.Start, "%s", fault)
		}
	}
	if fault := p.doc.Malformed(); fault != nil { // it stops the document, wherever it stands
		p.report(place{}, p.offset(fault.Pos), "%s", strings.ReplaceAll(fault.Msg, "\n", " "))
	}
}

// constantFault says what a run would refuse in the constant attributes of a
// structural element or a built-in, which the engine looks at only then.
func (p *pass) constantFault(e *syntax.Element) string {
	switch e.Name {
	case "Each":
		list, known := p.bindings.Constant(e.Attr("in"))
		if _, isList := list.(*value.Array); known && !isList {
			return `the prop "in" of <Each> must be a list; write in={…}`
		}
	case "Let":
		if selector := static.Literal(e, "select"); selector != "" {
			if _, err := markdown.Select("", selector); err != nil {
				return `<Let> cannot use its "select" prop: ` + err.Error()
			}
		}
	}
	if p.workflow.Resolution(e.Name).Kind != eval.Builtin {
		return ""
	}
	for _, a := range e.Attrs {
		v, _ := p.bindings.Constant(e.Attr(a.Name))
		if text, ok := v.(string); ok {
			if fault := eval.SettingFault(e.Name, a.Name, text); fault != "" {
				return fault
			}
		}
	}
	return ""
}

func (p *pass) reportFaults(faults []*source.Error) {
	for _, fault := range faults {
		offset := p.offset(fault.Pos)
		p.report(p.placeOf(offset), offset, "%s", words.OneLine(fault.Msg))
	}
}

func (p *pass) offset(pos source.Pos) int { return p.syntax.File.Offset(pos.Line, pos.Column) }

func badSchemas(p *pass) {
	for _, e := range p.elements {
		a := e.node.Attr("schema")
		if a == nil || p.workflow.Resolution(e.node.Name).Kind != eval.Builtin {
			continue
		}
		if declared, known := p.bindings.Constant(a); known {
			if _, err := p.workflow.Contract(declared); err != nil {
				p.report(e.place, a.Start, "<%s> %s", e.node.Name, err)
			}
		}
	}
}
