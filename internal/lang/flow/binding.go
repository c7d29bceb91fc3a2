package flow

import (
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A binding holds the fields of a step, or the props. Its value is nil until
// the step has finished.
type binding struct {
	value *value.Object
	taint *origin.Taint
}

// set adds a field to a binding that is still being built.
func (b *binding) set(name string, v value.Value, taint *origin.Taint) {
	b.value.Set(name, v)
	b.taint = b.taint.With(name, taint)
}

// bind replaces the current step's fields.
func (m *machine) bind(b binding) {
	m.bindings[m.step.index] = b
	m.wrote(m.step.Name)
}

func (m *machine) wrote(name string) {
	if m.in.Liveness != nil {
		m.in.Liveness.Write(0, name)
	}
}

func (m *machine) bindingOf(s *Step) binding {
	if s == nil {
		return m.given
	}
	return m.bindings[s.index]
}

// read returns a field's value, which is nil if it is absent or null.
func (m *machine) read(f *Field) (v value.Value, taint *origin.Taint) {
	if m.in.Liveness != nil {
		m.in.Liveness.Read(0, f.binding(), f.Path)
	}
	b := m.bindingOf(f.Step)
	v, taint = b.value, b.taint
	for _, key := range f.Path {
		v, taint = value.At(v, key), taint.Field(key)
	}
	return v, taint
}

// fill returns a template's text. A field that is absent leaves nothing, and one
// that is not text is written as JSON.
func (m *machine) fill(t *Template) string {
	m.quoted = nil
	return t.fill(func(f *Field) string {
		v, taint := m.read(f)
		m.quoted = origin.Join(m.quoted, taint)
		switch v := v.(type) {
		case nil:
			return ""
		case string:
			return v
		default:
			return value.JSON(v)
		}
	})
}

func (m *machine) Binding(scope int, name string) (value.Value, *origin.Taint, bool) {
	s := m.byName[name]
	if scope != 0 || s == nil && name != propsName {
		return nil, nil, false
	}
	if b := m.bindingOf(s); b.value != nil {
		return b.value, b.taint, true
	}
	return nil, nil, false
}

func (m *machine) Vars() *value.Object {
	vars := value.NewObject(len(m.Steps) + 1)
	if m.given.value != nil {
		vars.Set(propsName, m.given.value)
	}
	for i, b := range m.bindings {
		if b.value != nil {
			vars.Set(m.Steps[i].Name, b.value)
		}
	}
	return vars
}
