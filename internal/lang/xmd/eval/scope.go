package eval

import (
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
	index   map[string]int // built once a linear scan would be slow
}

const scanLimit = 32

type binding struct {
	name  string
	value sym.Value
}

func (m *machine) open(s scope) int32 {
	s.start = len(m.bindings)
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
		m.bindings, m.scopes = m.bindings[:m.scopes[height].start], m.scopes[:height]
	}
}

// bind binds a name in the newest scope.
func (m *machine) bind(name string, v sym.Value) {
	newest := len(m.scopes) - 1
	if m.input.Liveness != nil {
		m.input.Liveness.Write(newest, name)
	}
	if b := m.find(newest, name); b != nil {
		b.value = v
		return
	}
	m.bindings = append(m.bindings, binding{name, v})
	if s := &m.scopes[newest]; len(m.bindings)-s.start > scanLimit {
		if s.index == nil {
			s.index = map[string]int{}
		}
		for i := s.start + len(s.index); i < len(m.bindings); i++ {
			s.index[m.bindings[i].name] = i
		}
	}
}

// held returns the bindings of one scope.
func (m *machine) held(s int) []binding {
	if s+1 < len(m.scopes) {
		return m.bindings[m.scopes[s].start:m.scopes[s+1].start]
	}
	return m.bindings[m.scopes[s].start:]
}

func (m *machine) find(s int, name string) *binding {
	if index := m.scopes[s].index; index != nil {
		if i, ok := index[name]; ok {
			return &m.bindings[i]
		}
		return nil
	}
	held := m.held(s)
	for i := range held {
		if held[i].name == name {
			return &held[i]
		}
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
		for _, b := range m.held(0) {
			if known, ok := m.realm.Current(b.value).Known(); ok {
				vars.Set(b.name, known)
			}
		}
	}
	return vars
}
