package flow

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/authority"
)

// bind replaces the current step's fields. They are null until it has finished.
func (m *machine) bind(fields sym.Value) {
	m.bindings.Set(m.step.index, fields)
	m.wrote(m.step.Name)
}

func (m *machine) wrote(name string) {
	if m.in.Liveness != nil {
		m.in.Liveness.Write(0, name)
	}
}

func (m *machine) bindingOf(s *Step) sym.Value {
	if s == nil {
		return m.given
	}
	return *m.bindings.At(s.index)
}

// read returns a field's value, which is null or undefined if it is absent.
func (m *machine) read(f *Field) sym.Value {
	if m.in.Liveness != nil {
		m.in.Liveness.Read(0, f.binding(), f.Path)
	}
	v := m.bindingOf(f.Step)
	for _, key := range f.Path {
		if !m.in.Path.Is(v, sym.Object, m.step.Pos) {
			return sym.Value{}
		}
		v = sym.Field(v, key)
	}
	return v
}

// fill returns a template's text.
func (m *machine) fill(t *Template) sym.Value { return t.fill(m.fieldText) }

func (m *machine) fieldText(f *Field) sym.Value {
	v, path := m.read(f), m.in.Path
	if types := path.Types(v); types.Within(sym.String|sym.Boolean) || types == sym.Number && path.Domain(v).Numbers.Finite() {
		return path.Text(v) // as an invariant would write it
	}
	return path.Apply(fieldText, v)
}

// relative writes the working directory as "." in a field's text. Of what is
// unknown, the search takes only a command's output to name it, and a reply that is informed
// by the workspace.
func (m *machine) relative(text sym.Value, informed bool) sym.Value {
	mayName := func(piece sym.Value) bool {
		if _, known := piece.Known(); known {
			return strings.ContainsAny(sym.Sketch(piece), `/\`)
		}
		return (informed || piece.Source()&sym.Output != 0) && m.in.Path.Types(sym.Written(piece))&sym.String != 0
	}
	files := m.in.Seam.Host.Files
	if files == nil || !slices.ContainsFunc(sym.Pieces(text), mayName) {
		return text
	}
	if m.toRelative == nil {
		m.toRelative = authority.Relative(files.Root())
	}
	var b sym.Builder
	for _, piece := range sym.Pieces(text) {
		if mayName(piece) {
			piece = m.in.Path.Apply(m.toRelative, piece)
		}
		b.Write(piece)
	}
	return b.Text()
}

// fieldText leaves nothing for a field that is absent, and writes one that is not
// text as JSON.
var fieldText = sym.Format("a graph's field", func(v value.Value) string {
	if text, ok := v.(string); ok || value.Nullish(v) {
		return text
	}
	return value.JSON(v)
})

func (m *machine) Binding(scope int, name string) (sym.Value, bool) {
	s := m.byName[name]
	if scope != 0 || s == nil && name != propsName {
		return sym.Value{}, false
	}
	return m.bindingOf(s), true
}

func (m *machine) Vars() *value.Object {
	vars := value.NewObject(len(m.Steps) + 1)
	add := func(name string, fields sym.Value) {
		if known, _ := fields.Known(); known != nil {
			vars.Set(name, known)
		}
	}
	add(propsName, m.given)
	for i := range m.bindings.Len() {
		fields := *m.bindings.At(i)
		add(m.Steps[i].Name, fields)
	}
	return vars
}
