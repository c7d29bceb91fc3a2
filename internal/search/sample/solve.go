package sample

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Problem asks for values of inputs under which some facts are true.
type Problem struct {
	Facts []*sym.Fact
	// Slots lists the inputs that can be set. A fact about any other is left to luck.
	Slots []Slot
	// Hints are more constants from which to guess.
	Hints []value.Value
	// Vary lists values of which later solutions should give other examples.
	Vary []sym.Value
	// Effort bounds the guesses for each group of inputs that facts tie together.
	Effort int
}

// A Slot is an input that needs a value.
type Slot struct {
	// Step and Name are those of its [sym.Input].
	Step int
	Name string
	// Alias, if set, names inputs of any step that have the same value.
	Alias string
	// Title is what to call its text: "planner reply" gives "Planner reply 1.".
	Title string
	// Usual, unless it is nil, is kept as far as the facts allow. Without it the
	// input is a text.
	Usual value.Value
	// Schema, if set, must accept the value.
	Schema *schema.Schema
	// Parsed says that the workflow wants JSON of it, so that other text is odd.
	Parsed bool
	// Suggested are texts to try before any that is made up.
	Suggested []string
}

// A Solution has a value for each slot of a problem.
type Solution struct {
	values []value.Value
	// Unmet lists the facts that it fails. A run on it may still be of use.
	Unmet []*sym.Fact

	solver *solver
}

// Value returns that of a slot, or nil if there is no such slot.
func (s Solution) Value(step int, name string) value.Value {
	if i, ok := s.solver.slots[inputName{step, name}]; ok {
		return s.values[i]
	}
	return nil
}

// maxBytes bounds each value that is made.
const maxBytes = 256 << 10

// Solutions yields the plainest solution, or else the best attempt. Where a fact
// cannot be checked or a value is to vary, it goes on to others that are as good.
// It yields nothing if a value would be huge. The order is always the same.
func (p Problem) Solutions(ctx context.Context) iter.Seq[Solution] {
	return func(yield func(Solution) bool) {
		s := newSolver(ctx, p)
		if !s.construct() {
			return
		}
		var unmet []*sym.Fact
		climbers := s.groups()
		effort := p.Effort
		for _, c := range slices.Backward(climbers) { // the last facts tend to matter most
			c.left = effort
			if failed := c.climb(); failed != nil {
				unmet, effort = append(unmet, failed...), effort/4
			}
		}
		if ctx.Err() != nil || !yield(Solution{slices.Clone(s.values), unmet, s}) {
			return
		}
		for _, c := range slices.Backward(climbers) {
			for m := range c.variations() {
				values := slices.Clone(s.values)
				if values[m.slot] = m.value; !yield(Solution{values, unmet, s}) {
					return
				}
			}
		}
	}
}

const anyStep = -1

type inputName struct {
	step int
	name string
}

// A solver is the state of one problem.
type solver struct {
	Problem
	builder
	slots  map[inputName]int
	values []value.Value // by slot
	roots  []*wish       // by slot
	wishes map[sym.Hash]*wish
}

func newSolver(ctx context.Context, p Problem) *solver {
	s := &solver{Problem: p, builder: newBuilder(ctx), slots: map[inputName]int{}, wishes: map[sym.Hash]*wish{}}
	for i, slot := range p.Slots {
		s.slots[inputName{slot.Step, slot.Name}], s.slots[inputName{anyStep, slot.Alias}] = i, i
		s.roots = append(s.roots, rootWish(slot, i))
	}
	s.Facts = combined(p.Facts)
	for _, f := range s.Facts {
		s.wishFor(f.Of).narrow(f.Domain)
	}
	return s
}

// combined returns one fact for each term. Of two that contradict each other the
// later counts.
func combined(facts []*sym.Fact) (kept []*sym.Fact) {
	places := map[sym.Hash]int{}
	for _, f := range facts {
		if i, ok := places[f.Of.ID()]; ok {
			both := new(*f)
			if d := kept[i].Domain.Meet(f.Domain); !d.Empty() {
				both.Domain = d
			}
			kept[i] = both
		} else {
			places[f.Of.ID()], kept = len(kept), append(kept, f)
		}
	}
	return kept
}

func (s *solver) slotOf(input *sym.Input) (int, bool) {
	i, ok := s.slots[inputName{input.Step, input.Name}]
	if !ok {
		i, ok = s.slots[inputName{anyStep, input.Name}]
	}
	return i, ok
}

// slotsOf lists the slots on which a value depends.
func (s *solver) slotsOf(v sym.Value) (slots []int) {
	for _, input := range v.Inputs() {
		if i, ok := s.slotOf(input); ok {
			slots = append(slots, i)
		}
	}
	return slots
}

// construct gives each slot the plainest value that the facts about it alone allow.
func (s *solver) construct() bool {
	for i, w := range s.roots {
		v, ok := s.fresh(w, s.Slots[i].Usual)
		if s.values = append(s.values, v); !ok {
			return false
		}
	}
	return true
}

// assignment returns the present values, with one of them changed unless change is nil.
func (s *solver) assignment(change *move) *sym.Assignment {
	return sym.Assign(func(input *sym.Input) (value.Value, bool) {
		i, ok := s.slotOf(input)
		if ok && change != nil && change.slot == i {
			return change.value, true
		}
		return s.values[i], ok
	})
}

// groups returns a climber for each set of slots that the facts tie together.
func (s *solver) groups() (climbers []*climber) {
	if len(s.Slots) == 0 {
		return nil
	}
	leaders := make([]int, len(s.Slots))
	for i := range leaders {
		leaders[i] = i
	}
	leader := func(i int) int {
		for ; leaders[i] != i; i = leaders[i] {
			leaders[i] = leaders[leaders[i]]
		}
		return i
	}
	for _, f := range s.Facts {
		slots := s.slotsOf(f.Of)
		for _, slot := range slots {
			leaders[leader(slot)] = leader(slots[0])
		}
	}
	byLeader := map[int]*climber{}
	of := func(slot int) *climber {
		c := byLeader[leader(slot)]
		if c == nil {
			c = &climber{solver: s, random: rand.New(rand.NewPCG(1, 1))} //nolint:gosec // guesses must repeat
			byLeader[leader(slot)], climbers = c, append(climbers, c)
		}
		return c
	}
	for _, f := range s.Facts {
		if slots := s.slotsOf(f.Of); slots != nil {
			c := of(slots[0])
			c.goals = append(c.goals, &goal{Fact: f, slots: slots, weight: 1})
		}
	}
	for _, v := range s.Vary {
		for _, slot := range s.slotsOf(v) {
			of(slot).vary = append(of(slot).vary, v)
		}
	}
	return climbers
}
