package explore

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// A memo finds the node of a state that has been searched before.
//
// Liveness is observed and not predicted. Once every path from a state has been
// followed, it is known exactly which values those paths read. Another state at
// the same position that agrees on those values must take the same paths,
// whatever else it holds, and so it is the same node. The same goes for facts:
// only those that some path from the state has asked about tell it from another.
type memo struct {
	positions map[sym.Hash][]*view
	variables map[variableName]*variable
	queries   map[check.Query]*variable
	slots     []slot
	key       *sym.Key
	stored    int // nodes
}

// A view holds the nodes at one position that read the same slots.
type view struct {
	live   bitset
	groups map[sym.Hash][]*group // by the values in those slots
}

// A group holds the nodes with the same values that ask about the same unknowns.
type group struct {
	asked sym.Asked
	nodes map[sym.Hash]*node // by the facts about those
}

// A variableName is a name in a scope, or else what an invariant asks about the past.
type variableName struct {
	scope int // as numbered by runner.scope
	name  string
	query *check.Query
}

type variable struct {
	variableName
	id    int
	slots []int
}

// A slot is the part of a variable that a path of fields leads to.
type slot struct {
	*variable
	path []string
}

func newMemo(path *sym.Path) *memo {
	return &memo{key: sym.NewKey(path), positions: map[sym.Hash][]*view{}, variables: map[variableName]*variable{}, queries: map[check.Query]*variable{}}
}

func (m *memo) variable(name variableName) *variable {
	v := m.variables[name]
	if v == nil {
		v = &variable{variableName: name, id: len(m.variables)}
		m.variables[name] = v
	}
	return v
}

func (m *memo) query(q check.Query) *variable {
	v := m.queries[q]
	if v == nil {
		v = m.variable(variableName{query: new(q)})
		m.queries[q] = v
	}
	return v
}

func (m *memo) slot(v *variable, path []string) int {
	for _, id := range v.slots {
		if slices.Equal(m.slots[id].path, path) {
			return id
		}
	}
	v.slots = append(v.slots, len(m.slots))
	m.slots = append(m.slots, slot{variable: v, path: path})
	return len(m.slots) - 1
}

// survivors adds to live the slots of later that a step, which led to the state
// st, left as they were.
func (m *memo) survivors(live, later bitset, st *state, step *step) bitset {
	for id := range later.without(live) {
		switch s := &m.slots[id]; {
		case s.query != nil && st.past.Fact(*s.query).Since > step.clock:
		case s.query == nil && (step.opened.has(s.scope) || step.written.has(s.id)):
		default:
			live = live.with(id)
		}
	}
	return live
}

// position hashes all of a state but its slots and its facts.
func (m *memo) position(st *state, salt int) sym.Hash {
	k := m.key
	k.Reset()
	k.Int(uint64(salt))
	k.Text(string(st.pending.Kind))
	k.Text(st.pending.Agent)
	k.Text(st.pending.Session)
	for _, option := range st.pending.Options {
		k.Text(option.Name)
		k.Text(option.Value)
	}
	for _, r := range st.runs {
		if r.machine == nil {
			k.Int(0)
			continue
		}
		k.Int(1)
		r.machine.Key(k)
		r.disk.key(k)
	}
	return k.Sum()
}

// find returns the node of a state, or nil, and a measure of the memory that the
// state holds. States with different salts are different.
func (m *memo) find(st *state, salt int) (n *node, size int) {
	position := m.position(st, salt)
	numbered, size := m.key.Numbered(), max(m.key.Size(), st.shown)
	for _, v := range m.positions[position] {
		for _, g := range v.groups[m.values(st, v.live, numbered)] {
			if n := g.nodes[m.key.Facts(g.asked)]; n != nil {
				m.key.Ask(g.asked) // on behalf of the paths that are not taken again
				return n, size
			}
		}
	}
	return nil, size
}

// store keeps the node of a state, whose paths have been followed since a time.
func (m *memo) store(st *state, salt, since int, n *node) {
	position := m.position(st, salt)
	v := lists.Find(m.positions[position], func(v *view) bool { return slices.Equal(v.live, n.live) })
	if v == nil {
		v = &view{n.live, map[sym.Hash][]*group{}}
		m.positions[position] = append(m.positions[position], v)
	}
	n.live = v.live
	values := m.values(st, n.live, m.key.Numbered())
	asked := m.key.Asked(since)
	g := lists.Find(v.groups[values], func(g *group) bool { return g.asked.Equal(asked) })
	if g == nil {
		g = &group{asked, map[sym.Hash]*node{}}
		v.groups[values] = append(v.groups[values], g)
	}
	g.nodes[m.key.Facts(asked)] = n
	m.stored++
}

// values hashes what a state holds in some slots. The first inputs keep the
// numbers that they got in its position.
func (m *memo) values(st *state, live bitset, numbered int) sym.Hash {
	k := m.key
	k.Rewind(numbered)
	for id := range live.without(nil) {
		s := &m.slots[id]
		var v sym.Value
		bound := s.query != nil
		if bound {
			fact := st.past.Fact(*s.query)
			v = fact.Value
			k.Value(fact.Extracted())
		} else if machine := st.runs[s.scope%2].machine; machine != nil {
			v, bound = machine.Binding(s.scope/2, s.name)
		}
		if !bound {
			k.Int(0)
			continue
		}
		k.Int(1)
		k.Part(v, s.path)
	}
	return k.Sum()
}
