package eval

import (
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A scope is a run of the machine's bindings. Only the newest scope is ever
// written to, so one that falls through to its parent is as good as a copy.
type scope struct {
	start  int
	parent int32
	// caller, if set, is the scope that supplies "props". If layered, it also
	// supplies whatever the parent lacks.
	caller  int32
	layered bool
	index   *nameIndex // built once a linear scan would be slow
}

const scanLimit = 32

type binding struct {
	name  string
	value sym.Value
}

func (m *machine) open(s scope) int32 {
	s.start = m.bindings.Len()
	m.scopes = append(m.scopes, s)
	if m.input.Liveness != nil {
		m.input.Liveness.Open(len(m.scopes) - 1)
	}
	return int32(len(m.scopes) - 1)
}

// openCopy opens a scope that holds all that expressions can see in a place.
func (m *machine) openCopy(at place) int32 {
	return m.open(scope{parent: at.scope, caller: at.caller, layered: at.caller != none && !m.layers(at)})
}

// layers reports whether a place's scope already falls through to its caller's.
// Consulting that twice would make look-ups exponential.
func (m *machine) layers(at place) bool {
	for s := at.scope; s != none; s = m.scopes[s].parent {
		if m.scopes[s].layered && m.scopes[s].caller == at.caller {
			return true
		}
	}
	return false
}

func (m *machine) closeScopes(height int) {
	if height < len(m.scopes) {
		m.bindings.Truncate(m.scopes[height].start)
		m.scopes = m.scopes[:height]
	}
}

// bind binds a name in the newest scope.
func (m *machine) bind(name string, v sym.Value) {
	newest := len(m.scopes) - 1
	if m.input.Liveness != nil {
		m.input.Liveness.Write(newest, name)
	}
	if i := m.placeOf(newest, name); i >= 0 {
		m.bindings.Set(i, binding{name, v})
		return
	}
	m.bindings.Append(binding{name, v})
	if s := &m.scopes[newest]; m.bindings.Len()-s.start > scanLimit {
		if s.index == nil {
			s.index = new(nameIndex)
		}
		s.index.addLast(&m.bindings, s.start)
	}
}

// scopeEnd returns the place after the last binding of a scope.
func (m *machine) scopeEnd(s int) int {
	if s+1 < len(m.scopes) {
		return m.scopes[s+1].start
	}
	return m.bindings.Len()
}

// placeOf returns where one scope binds a name, or -1.
func (m *machine) placeOf(s int, name string) int {
	if index := m.scopes[s].index; index != nil {
		return index.find(&m.bindings, name)
	}
	for i, end := m.scopes[s].start, m.scopeEnd(s); i < end; i++ {
		if m.bindings.At(i).name == name {
			return i
		}
	}
	return -1
}

// find returns a binding to read, or nil.
func (m *machine) find(s int, name string) *binding {
	if i := m.placeOf(s, name); i >= 0 {
		return m.bindings.At(i)
	}
	return nil
}

// lookup finds a name as text does. path leads to the part that will be used.
func (m *machine) lookup(s int32, name string, path []string) *binding {
	if m.input.Liveness != nil {
		m.input.Liveness.Read(int(s), name, path)
	}
	if b := m.find(int(s), name); b != nil {
		return b
	}
	sc := &m.scopes[s]
	return m.fallThrough(sc.parent, sc.caller, sc.layered, name, path)
}

func (m *machine) fallThrough(first, caller int32, layered bool, name string, path []string) *binding {
	if caller != none && name == "props" {
		return m.lookup(caller, name, path)
	}
	var b *binding
	if first != none {
		b = m.lookup(first, name, path)
	}
	if b == nil && layered {
		b = m.lookup(caller, name, path)
	}
	return b
}

// gather returns those of some names that text can see, and their values as they
// are now.
func (m *machine) gather(s int32, wanted []string) (names []string, values []sym.Value) {
	for _, name := range wanted {
		if b := m.lookup(s, name, nil); b != nil {
			names, values = append(names, name), append(values, m.realm.Current(b.value))
		}
	}
	return names, values
}

// An environment is what the innermost element's expressions can see. Unlike
// text, that includes the bindings of the caller that projected it.
type environment machine

// Lookup implements the environment of package expr.
func (e *environment) Lookup(name string, path []string) (sym.Value, bool) {
	m := (*machine)(e)
	at := m.top().place
	return m.fallThrough(at.scope, at.caller, at.caller != none, name, path).unpack()
}

// outputName is bound by every eval block, to the function with which it renders.
const outputName = "output"

// A blockEnvironment is what an eval block can see. The block has its own output.
type blockEnvironment machine

// Lookup implements the environment of package expr.
func (e *blockEnvironment) Lookup(name string, path []string) (sym.Value, bool) {
	if name == outputName {
		return sym.Value{}, false
	}
	return (*environment)(e).Lookup(name, path)
}

func (b *binding) unpack() (sym.Value, bool) {
	if b == nil {
		return sym.Value{}, false
	}
	return b.value, true
}

// Binding implements [workflow.Machine].
func (m *machine) Binding(scope int, name string) (sym.Value, bool) {
	if scope < 0 || scope >= len(m.scopes) {
		return sym.Value{}, false
	}
	return m.find(scope, name).unpack()
}

// Vars implements [workflow.Machine].
func (m *machine) Vars() *value.Object {
	vars := value.NewObject(0)
	if len(m.scopes) > 0 {
		for i := range m.scopeEnd(0) {
			b := m.bindings.At(i)
			if known, ok := m.realm.Current(b.value).Known(); ok && !expr.IsSpentOutput(known) {
				vars.Set(b.name, known)
			}
		}
	}
	return vars
}
