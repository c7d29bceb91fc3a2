package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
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
	declared := m.arg(f, "schema")
	m.steer(f.node, declared.taint)
	var err error
	if f.contract, err = m.workflow.Contract(declared.value); err != nil {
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

// validate checks a reply or an answer, less any constraint that a mutant drops.
func (m *machine) validate(f *frame, v value.Value) ([]schema.Issue, *failure) {
	contract := f.contract
	m.workflow.sources.Contracts.Note(f.node.pos, contract)
	if loosened := m.workflow.sources.Loosened; loosened != nil && loosened.Pos == f.node.pos && (loosened.Schema == "" || loosened.Schema == contract.JSON()) {
		var err error
		contract, err = m.workflow.library.schemas.get(schemaKey{text: contract.JSON(), without: loosened.Pointer}, func() (*schema.Schema, error) {
			return f.contract.Without(loosened.Pointer)
		})
		if err != nil {
			return nil, f.node.unsupported("cannot loosen the schema of <%s />: %s", f.node.name, err)
		}
	}
	issues := contract.Validate(v)
	if len(issues) > 0 && issues[0].Keyword == schema.KeywordLimit {
		return nil, f.node.invalid("<"+f.node.name+" /> cannot check this:", issues, nil)
	}
	return issues, nil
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
	taint := m.input.Tracker.Parse(m.trackedSite(), input.text, input.taint, f.contract)
	parsed, issues, e := m.parse(f, input.text)
	switch safe := n.name == "SafeParse"; {
	case e != nil:
		return m.fail(e)
	case safe && len(issues) == 0:
		return m.yield(operand{value.ObjectOf("ok", true, "value", parsed), withField("value", taint)})
	case safe:
		taint = withField("input", input.taint)
		if taint != nil {
			taint = taint.With("errors", m.input.Tracker.Unknown(origin.Issues))
		}
		return m.yield(operand{value.ObjectOf("ok", false, "input", input.text, "errors", issueList(issues)), taint})
	case len(issues) == 0:
		return m.yield(operand{parsed, taint})
	case issues[0].Keyword == "parse":
		return m.rejectOwn(n.invalid("<Parse /> content is not JSON:", issues, input.taint))
	}
	return m.rejectOwn(n.invalid("<Parse /> content failed its schema:", issues, nil))
}

func withField(name string, taint *origin.Taint) *origin.Taint {
	return (*origin.Taint)(nil).With(name, taint)
}

func (m *machine) parse(f *frame, text string) (value.Value, []schema.Issue, *failure) {
	parsed, err := value.Parse(text)
	if _, tooDeep := errors.AsType[*value.LimitError](err); tooDeep {
		return nil, nil, f.node.overBudget("<%s /> cannot read this: %s", f.node.name, err)
	}
	if err != nil {
		return nil, wholeIssue("parse", err.Error()), nil
	}
	issues, e := m.validate(f, parsed)
	return parsed, issues, e
}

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
		v.value, e = m.current(n, v.value)
	}
	if e != nil {
		return m.fail(e)
	}
	text := value.Indented(v.value)
	if text == "" {
		return m.fail(n.errorf("<Json> serialization produced no JSON text for this value."))
	}
	return m.yield(operand{text, v.taint})
}

func contractError(err error) error {
	if strings.HasPrefix(err.Error(), "can't resolve reference") {
		return fmt.Errorf("could not resolve a schema reference: %w. Only references contained within the supplied schema resolve.", err)
	}
	return fmt.Errorf("schema is not a valid draft-07 JSON Schema: %w", err)
}
