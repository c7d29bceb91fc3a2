package explore

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// A memo finds the node of a state that has been searched before.
//
// Liveness is observed and not predicted. Once every path from a state has been
// followed, it is known exactly which values those paths read. Another state at
// the same position that agrees on those values must take the same paths,
// whatever else it holds, and so it is the same node.
type memo struct {
	positions map[uint64][]*view
	variables map[variableName]*variable
	queries   map[check.Query]*variable
	slots     []slot
	hasher    hasher
	stored    int // nodes
}

// A view holds the nodes at one position that read the same slots.
type view struct {
	live  bitset
	nodes map[uint64]*node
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

func newMemo() *memo {
	return &memo{positions: map[uint64][]*view{}, variables: map[variableName]*variable{}, queries: map[check.Query]*variable{}}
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

// key hashes a state's position: all of it but the slots. size is how many
// bytes that took, as a measure of the memory that the state holds.
func (m *memo) key(st *state) (key uint64, size int) {
	m.position(st)
	return m.hasher.sum, max(m.hasher.size, st.shown)
}

func (m *memo) position(st *state) {
	h := &m.hasher
	h.reset()
	h.Text(string(st.pending.Kind))
	h.Text(st.pending.Agent)
	h.Text(st.pending.Session)
	h.Text(st.pending.Option("schema"))
	for i, r := range st.runs {
		if r.machine == nil {
			h.Int(0)
			continue
		}
		h.Int(st.sites[i].ID)
		r.machine.Key(h)
		for file, text := range r.files.Written() {
			h.Text(file.Dir)
			h.Text(file.Path)
			h.Text(text)
		}
	}
}

// find must directly follow key, since markers are numbered across both.
func (m *memo) find(key uint64, st *state) *node {
	numbered := len(m.hasher.steps)
	for _, v := range m.positions[key] {
		if n := v.nodes[m.values(st, v.live, numbered)]; n != nil {
			return n
		}
	}
	return nil
}

func (m *memo) store(key uint64, st *state, n *node) {
	views := m.positions[key]
	i := slices.IndexFunc(views, func(v *view) bool { return slices.Equal(v.live, n.live) })
	if i < 0 {
		i, views = len(views), append(views, &view{n.live, map[uint64]*node{}})
		m.positions[key] = views
	}
	n.live = views[i].live
	m.stored++
	m.position(st)
	views[i].nodes[m.values(st, n.live, len(m.hasher.steps))] = n
}

// values hashes what a state holds in some slots.
func (m *memo) values(st *state, live bitset, numbered int) uint64 {
	h := &m.hasher
	h.sum, h.steps = 0, h.steps[:numbered]
	for id := range live.without(nil) {
		s := &m.slots[id]
		if s.query != nil {
			fact := st.past.Fact(*s.query)
			h.part(fact.Value, fact.Taint, s.path)
		} else if machine := st.runs[s.scope%2].machine; machine != nil {
			if v, taint, bound := machine.Binding(s.scope/2, s.name); bound {
				h.part(v, taint, s.path)
			} else {
				h.Int(0)
			}
		}
	}
	return h.sum
}

// part hashes the part of a value that a path leads to, or where it stops.
func (h *hasher) part(v value.Value, taint *origin.Taint, path []string) {
	depth := 0
	for ; depth < len(path); depth++ {
		o, _ := v.(*value.Object)
		field, ok := o.Get(path[depth])
		if !ok {
			break
		}
		v = field
	}
	h.Int(uint64(depth + 1))
	h.Value(v)
	// Where a value came from counts too, or the search would not learn what is
	// done with the replies of every site. Both booleans are tried in any case.
	if _, isBool := v.(bool); !isBool || taint.Computed() {
		h.Int(taint.HashAt(path[:depth]))
	}
}
