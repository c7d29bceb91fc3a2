package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

func dataKinds() map[string]*kind {
	props := []prop{{name: "schema", required: true}}
	parser := &builtin{props: props, returns: true, printsErrors: true}
	return map[string]*kind{
		"Parse":     {step: stepParse, builtin: parser},
		"SafeParse": {step: stepParse, builtin: parser},
		"Elicit":    {step: stepElicit, builtin: &builtin{props: props, returns: true}},
		"Json":      {step: stepJSON, pure: true, builtin: &builtin{operands: []string{"value"}, printsErrors: true}},
	}
}

// startContract compiles an element's schema, and then expands its children.
func (m *machine) startContract(f *frame) *failure {
	var err error
	if f.contract, err = m.workflow.Contract(m.require(f.node, m.arg(f, "schema"), "schema")); err != nil {
		return m.fail(f.node.misuse("<%s /> %s", f.node.name, err))
	}
	return f.expandContent()
}

func compileContract(text string) (*schema.Schema, error) {
	declared, err := value.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("schema text is not JSON: %w", err)
	}
	if _, ok := declared.(*value.Object); !ok {
		return nil, errors.New("schema must be a JSON Schema object or JSON text describing one.")
	}
	contract, err := schema.Compile(declared)
	if err != nil {
		return nil, contractError(err)
	}
	return contract, nil
}

// contractOf returns an element's schema, less any constraint that a mutant drops.
func (m *machine) contractOf(f *frame) (*schema.Schema, *failure) {
	loosened := m.workflow.sources.Loosened
	if loosened == nil || loosened.Pos != f.node.pos || loosened.Schema != "" && loosened.Schema != f.contract.JSON() {
		return f.contract, nil
	}
	contract, err := m.workflow.library.schemas.get(schemaKey{text: f.contract.JSON(), without: loosened.Pointer}, func() (*schema.Schema, error) {
		return f.contract.Without(loosened.Pointer)
	})
	if err != nil {
		return nil, f.node.unsupported("cannot loosen the schema of <%s />: %s", f.node.name, err)
	}
	return contract, nil
}

// validate checks a reply or an answer.
func (m *machine) validate(n *node, contract *schema.Schema, v sym.Value) (*misfit, *failure) {
	m.workflow.sources.Contracts.Note(n.pos, m.top().contract)
	wrong := m.check(n, contract, v)
	if wrong != nil && wrong.is(schema.KeywordLimit) {
		return nil, n.invalid("<"+n.name+" /> cannot check this:", wrong)
	}
	return wrong, nil
}

func stepParse(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == starting {
		return m.startContract(f)
	}
	if m.printedInstead(f) {
		return nil
	}
	input := m.take(f)
	contract, e := m.contractOf(f)
	if e != nil {
		return m.fail(e)
	}
	parsed, wrong, e := m.parse(n, contract, input)
	switch safe := n.name == "SafeParse"; {
	case e != nil:
		return m.fail(e)
	case safe && wrong == nil:
		return m.yield(sym.Record([]string{"ok", "value"}, []sym.Value{sym.Of(true), parsed}))
	case safe:
		return m.yield(sym.Record([]string{"ok", "input", "errors"}, []sym.Value{sym.Of(false), input, m.parseErrors(contract, input, wrong)}))
	case wrong == nil:
		return m.yield(parsed)
	case wrong.is("parse"):
		return m.rejectOwn(n.invalid("<Parse /> content is not JSON:", wrong))
	}
	return m.rejectOwn(n.invalid("<Parse /> content failed its schema:", wrong))
}

// parse reads a text as JSON that meets a schema.
func (m *machine) parse(n *node, contract *schema.Schema, text sym.Value) (sym.Value, *misfit, *failure) {
	parsed, err := m.path.Parse(text, n.pos)
	if _, tooDeep := errors.AsType[*value.LimitError](err); tooDeep {
		return parsed, nil, n.overBudget("<%s /> cannot read this: %s", n.name, err)
	}
	if err != nil {
		return parsed, wholeMisfit("parse", messageAbout(err, text)), nil
	}
	wrong, e := m.validate(n, contract, parsed)
	if wrong == nil && e == nil {
		m.observeParsed(text, contract)
	}
	return parsed, wrong, e
}

func (m *machine) observeParsed(text sym.Value, contract *schema.Schema) {
	if m.input.Observer != nil {
		m.input.Observer.Parsed(text, contract)
	}
}

// parseErrors returns what <SafeParse> binds as its errors. They repeat parts of
// the text, so they count as a quote of it.
func (m *machine) parseErrors(contract *schema.Schema, text sym.Value, wrong *misfit) sym.Value {
	if text.IsKnown() {
		return text.With(issueList(wrong.known))
	}
	op := sym.Func("errors against "+contract.JSON(), "the errors of <SafeParse>", sym.Array, func(text value.Value) value.Value {
		parsed, err := value.Parse(value.String(text))
		if err != nil {
			return issueList(wholeIssue("parse", err.Error()))
		}
		return issueList(contract.Validate(parsed))
	})
	op.Quotes, op.Bound = true, func(p *sym.Path, _ []sym.Value) sym.Domain { return p.IssueLists() }
	return m.path.Apply(op, text)
}

var indentedOp = sym.Format("indented JSON", value.Indented)

func stepJSON(m *machine, f *frame) *failure {
	n := f.node
	switch {
	case n.as != "":
		return m.fail(n.misuse("<Json> renders JSON text and binds nothing, so `as` is not accepted."))
	case !n.selfClosing:
		return m.fail(n.misuse("<Json> renders the value it is given, not content: write <Json value={…} />."))
	case n.attr("value") == nil:
		return m.fail(n.misuse("<Json> requires a `value` prop: write <Json value={…} />."))
	}
	v, e := m.evaluateOperand(f, "value")
	if e == nil {
		v, e = m.current(n, v)
	}
	if e != nil {
		return m.fail(e)
	}
	if m.realm.BreaksJSON(v, n.pos) {
		return m.fail(n.errorf("<Json> serialization of this value failed."))
	}
	text := m.path.Apply(indentedOp, v)
	if m.path.Types(v)&(sym.Undefined|sym.Other) != 0 && (m.path.Is(v, sym.Undefined, n.pos) || m.path.Is(v, sym.Other, n.pos) && !m.path.Decide(text, n.pos)) {
		return m.fail(n.errorf("<Json> serialization produced no JSON text for this value."))
	}
	return m.yield(text)
}

func contractError(err error) error {
	if strings.HasPrefix(err.Error(), "can't resolve reference") {
		return fmt.Errorf("could not resolve a schema reference: %w. Only references contained within the supplied schema resolve.", err)
	}
	return fmt.Errorf("schema is not a valid draft-07 JSON Schema: %w", err)
}
