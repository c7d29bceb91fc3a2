package mutate

import (
	"regexp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// parse mutates a <Parse> or a <SafeParse>, and returns the type that it binds.
func (m *mutator) parse(e *syntax.Element, among siblings, at place) *valueType {
	m.drop("drop-parse", e, among, at)
	contracts, declared := m.contracts(e, at.scope)
	// The document's own text is no reply, and always passes.
	if !isFixed(e) {
		m.loosen(e, contracts, declared, at)
	}
	if e.Name == "SafeParse" {
		return objectOf(member{"ok", &valueType{kind: "boolean"}})
	}
	return typeOfSole(contracts)
}

// question mutates an <Elicit>, and returns the type that it binds.
func (m *mutator) question(e *syntax.Element, among siblings, at place) *valueType {
	m.drop("drop-question", e, among, at)
	contracts, declared := m.contracts(e, at.scope)
	m.loosen(e, contracts, declared, at)
	if len(contracts) > 0 && e.Attr("as") != nil {
		if answer, ok := approval(contracts[0]); ok {
			let := "<Let as=" + m.written(e.Attr("as")) + " value={" + value.JSON(answer) + "} />"
			m.add("approve-question", at, e.Start, m.tag(e), let, edit(e.Span, let))
		}
	}
	return typeOfSole(contracts)
}

func typeOfSole(contracts []*schema.Schema) *valueType {
	if len(contracts) != 1 {
		return nil
	}
	return typeOfSchema(contracts[0])
}

// contracts returns the schemas with which an element validates: the one that the
// document spells out, with its lines, or else those that runs have used there.
func (m *mutator) contracts(e *syntax.Element, in *scope) ([]*schema.Schema, workflow.Lines) {
	if t := m.typeOfAttr(e.Attr("schema"), in); t != nil && t.isConstant {
		declared, err := t.constant, error(nil)
		if text, ok := declared.(string); ok {
			declared, err = value.Parse(text)
		}
		if err == nil {
			if contract, err := schema.Compile(declared); err == nil {
				return []*schema.Schema{contract}, t.lines
			}
		}
	}
	return m.seen.At(e.Pos), workflow.Lines{}
}

func (m *mutator) loosen(e *syntax.Element, contracts []*schema.Schema, declared workflow.Lines, at place) {
	for _, contract := range contracts {
		where := workflow.Loosening{Pos: e.Pos, Schema: contract.JSON(), Declared: declared}
		m.found = append(m.found, workflow.Loosenings(contract, where, e.Pos, at.reach, at.written)...)
	}
}

// approval returns a valid answer that says yes wherever it can.
func approval(contract *schema.Schema) (value.Value, bool) {
	example, ok := contract.Example(contract.Value(), "approved")
	if !ok {
		return nil, false
	}
	if answer := approving("", typeOfSchema(contract), example); len(contract.Validate(answer)) == 0 {
		return answer, true
	}
	return example, true
}

func approving(name string, t *valueType, v value.Value) value.Value {
	const (
		agrees  = `^(approv|accept|yes|ok|ship|proceed|continue|go\b|confirm|allow|pass|merge|publish|send|true)`
		objects = `\b(reject|stop|cancel|abort|declin|deny|denied|block|veto|no\b|hold|false)`
	)
	says := func(pattern string) func(value.Value) bool {
		return func(v value.Value) bool { return regexp.MustCompile(pattern).MatchString(words.Slug(value.String(v))) }
	}
	if t != nil && len(t.choices) > 0 {
		i := slices.IndexFunc(t.choices, says(agrees))
		if i < 0 {
			i = slices.IndexFunc(t.choices, func(v value.Value) bool { return !says(objects)(v) })
		}
		return t.choices[max(0, i)]
	}
	switch v := v.(type) {
	case bool:
		return !says(objects)(name)
	case *value.Object:
		answer := v.Clone()
		for key, field := range v.All() {
			answer.Set(key, approving(key, t.field(key), field))
		}
		return answer
	}
	return v
}
