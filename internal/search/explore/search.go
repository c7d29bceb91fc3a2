package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// Limits that no budget lifts, since they keep the search within its memory.
const (
	maxDepth     = 20_000   // responses on one path
	maxHeldBytes = 24 << 20 // in the states along one path
	// stepsPerTransition turns the budget into one for the engine's steps, which
	// a loop with no effect in it can use up.
	stepsPerTransition = 200
	// A state that is kept for merging takes the memory of so many transitions,
	// and so does an outcome with its example.
	stateWeight, outcomeWeight = 6, 48
)

// Reasons to abandon a pass.
var (
	errRestart = errors.New("the classes have changed")
	errStop    = errors.New("the search has gone far enough")
)

// A search is a depth-first walk. Every loop is bounded and its counter is part
// of the state, so the states form a graph with no cycles.
type search struct {
	options          Options
	catalog          *sample.Catalog
	runners          []*runner // the workflow's, then its edited version's
	watcher          *watcher
	stopAtDifference bool

	deadline    time.Time
	transitions int
	steps       int
	spare       []*state // done with, so that their memory can serve again

	pass
}

// A pass is what one walk has found.
type pass struct {
	root     edge
	nodes    []*node // each after all that it leads to
	endings  map[ending]*node
	memo     *memo
	reached  map[*workflow.Point]int // numbered in order of discovery
	read     map[string]bool
	gaps     []sample.Gap
	differs  bool
	stopped  bool
	cut      bool           // some path has crossed the horizon
	path     []sample.Class // to the state being expanded
	held     int            // bytes in the states along that path
	markings []marking
}

// A node is a state at which a run waits for a response, or an ending.
type node struct {
	set   *sample.Set
	edges []edge // one for each of the set's classes, unless the search stopped
	turn  bool
	live  bitset // the slots that some path from here reads before it writes them
	end   *end
	index int // in pass.nodes
}

// An edge is the stretch of a run from one response to the next state.
type edge struct {
	to *node // nil where a limit cut the path
	// marking is 1 + the index of what else is known of the edge, or 0.
	marking int32
}

// A marking holds the rarer facts about an edge.
type marking struct {
	broken bitset // the invariants that fail on it
	points bitset // reached on it; kept only for a tour
}

func newSearch(options Options, filling sample.Filling, subjects ...Subject) *search {
	options.Classes = cmp.Or(options.Classes, sample.All)
	options.Budget.Transitions = cmp.Or(options.Budget.Transitions, DefaultTransitions)
	s := &search{options: options, catalog: sample.NewCatalog(options.Classes, options.Replies, filling)}
	s.watcher = newWatcher(options, &origin.Tracker{Facts: s.catalog.Learner(true)})
	for i, subject := range subjects {
		s.runners = append(s.runners, newRunner(s, i, subject, len(subjects) > 1))
	}
	if options.Budget.Time > 0 {
		s.deadline = time.Now().Add(options.Budget.Time)
	}
	return s
}

func (s *search) run(ctx context.Context) error {
	for {
		s.pass = pass{endings: map[ending]*node{}, memo: newMemo(), reached: map[*workflow.Point]int{}, read: map[string]bool{}}
		s.catalog.Restart()
		s.watcher.reset()
		st := s.start()
		step := s.advance(ctx, st, nil)
		var err error
		s.root, err = s.follow(ctx, st, step)
		switch {
		case errors.Is(err, errRestart):
		case errors.Is(err, errStop):
			return nil
		default:
			return err
		}
	}
}

// follow returns the edge for a step that has left the run in state st.
func (s *search) follow(ctx context.Context, st *state, step *step) (e edge, err error) {
	if step.broken != nil || step.points != nil {
		s.markings = append(s.markings, marking{step.broken, step.points})
		e.marking = int32(len(s.markings))
	}
	switch {
	case ctx.Err() != nil:
		return e, context.Cause(ctx)
	case st.diverged && s.stopAtDifference:
		return e, errStop
	case step.outcome != nil:
		e.to = s.ending(st, step.outcome)
		return e, nil
	}
	e.to, err = s.visit(ctx, st)
	return e, err
}

// visit returns the node for a halted state, expanding it unless it is known.
func (s *search) visit(ctx context.Context, st *state) (*node, error) {
	key, size := s.memo.key(st)
	if horizon := s.options.Budget.Horizon; horizon > 0 {
		if len(s.path) == horizon {
			if !s.cut {
				s.gaps, s.cut = append(s.gaps, sample.Gap{Pos: st.sites[0].Pos, Reason: "a path goes on here, beyond the horizon"}), true
			}
			return nil, nil
		}
		key = origin.Mix(key, uint64(len(s.path))) // what lies ahead depends on how far that is
	}
	if n := s.memo.find(key, st); n != nil {
		return n, nil
	}
	fork := s.fork(st)
	if len(s.path) >= maxDepth || s.held+size > maxHeldBytes {
		return nil, s.stop(st.sites[0].Pos, "a path is still going here after %d responses, which is too long to search", len(s.path))
	}
	n := &node{turn: st.pending.Kind == trace.Turn, set: s.catalog.For(&st.pending, st.sites[0], st.sites[1])}
	n.set.Uses++
	s.held += size
	err := s.expand(ctx, n, st, fork)
	s.held -= size
	s.add(n)
	if fork != nil && !s.options.NoMerge && err == nil {
		s.memo.store(key, st, n)
	}
	return n, err
}

func (s *search) add(n *node) {
	n.index, s.nodes = len(s.nodes), append(s.nodes, n)
}

// expand tries each class at a node. next is a fork of st, if it has one.
func (s *search) expand(ctx context.Context, n *node, st, next *state) error {
	n.edges = make([]edge, 0, len(n.set.Classes))
	for len(n.edges) < len(n.set.Classes) {
		if err := s.spend(st.sites[0].Pos); err != nil {
			return err
		}
		class := n.set.Classes[len(n.edges)]
		if next == nil {
			next = s.copy(ctx, st)
		}
		s.path = append(s.path, class)
		redo, err := s.try(ctx, n, next)
		s.path, s.spare, next = s.path[:len(s.path)-1], append(s.spare, next), nil
		if err != nil {
			return err
		}
		if redo {
			n.edges = n.edges[:0]
		}
	}
	return nil
}

// try gives the path's last response to st and follows it. redo says that the
// step changed the node's own classes before anything else relied on them.
func (s *search) try(ctx context.Context, n *node, st *state) (redo bool, err error) {
	step := s.advance(ctx, st, s.path)
	if changed := s.catalog.Revise(); slices.ContainsFunc(changed, func(set *sample.Set) bool { return set.Uses > 0 }) {
		if len(n.edges) == 0 && n.set.Uses == 1 && !slices.ContainsFunc(changed, func(set *sample.Set) bool { return set != n.set && set.Uses > 0 }) {
			return true, nil
		}
		return false, errRestart
	}
	e, err := s.follow(ctx, st, step)
	n.edges = append(n.edges, e)
	n.live = n.live.union(step.reads)
	if e.to != nil {
		n.live = s.memo.survivors(n.live, e.to.live, st, step)
	}
	return false, err
}

// copy returns a run in the same state as st. Where JavaScript holds state that
// cannot be forked, it takes the path again from the start.
func (s *search) copy(ctx context.Context, st *state) *state {
	if fork := s.fork(st); fork != nil {
		return fork
	}
	again := s.start()
	s.advance(ctx, again, nil)
	for i := range s.path {
		s.advance(ctx, again, s.path[:i+1])
	}
	return again
}

// spend charges the budget for one more transition.
func (s *search) spend(pos source.Pos) error {
	budget := s.options.Budget
	switch {
	case s.transitions >= budget.Transitions:
		return s.stop(pos, "the budget of %d transitions ran out here", budget.Transitions)
	case s.steps/stepsPerTransition >= budget.Transitions:
		return s.stop(pos, "the budget of %d steps ran out here", budget.Transitions*stepsPerTransition)
	case s.memo.stored*stateWeight+len(s.endings)*outcomeWeight >= max(budget.Transitions, DefaultTransitions):
		return s.stop(pos, "the budget ran out here, at %d states and %d different outcomes", s.memo.stored, len(s.endings))
	case budget.Time > 0 && time.Now().After(s.deadline):
		return s.stop(pos, "the budget of %v ran out here", budget.Time)
	}
	if s.options.Progress != nil && s.transitions%1024 == 0 {
		s.options.Progress(len(s.nodes) + len(s.path))
	}
	return nil
}

func (s *search) stop(pos source.Pos, format string, args ...any) error {
	s.gaps, s.stopped = append(s.gaps, sample.Gap{Pos: pos, Reason: fmt.Sprintf(format, args...)}), true
	return errStop
}

// allGaps returns the limits that were met, and the plainest reason for each
// place that depends on what cannot be enumerated.
func (s *search) allGaps() []sample.Gap {
	gaps := s.catalog.Gaps()
	slices.SortFunc(gaps, func(a, b sample.Gap) int {
		return cmp.Or(a.Pos.Compare(b.Pos), len(a.Reason)-len(b.Reason), cmp.Compare(a.Reason, b.Reason))
	})
	return append(slices.CompactFunc(gaps, func(a, b sample.Gap) bool { return a.Pos == b.Pos }), s.gaps...)
}
