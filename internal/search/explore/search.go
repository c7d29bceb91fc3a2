package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// Limits that no budget lifts, since they keep the search within its memory.
const (
	maxDepth     = 20_000   // responses on one path
	maxHeldBytes = 64 << 20 // in the states along one path
	// stepsPerTransition turns the budget into one for the engine's steps, which
	// a loop with no effect in it can use up.
	stepsPerTransition = 200
	// A state that is kept for merging takes the memory of so many transitions,
	// and so does an outcome with its example.
	stateWeight, outcomeWeight = 6, 48
)

// Reasons to abandon a pass.
var (
	errRestart   = errors.New("a prop has been given a value")
	errStop      = errors.New("the search has gone far enough")
	errOutOfTime = errors.New("the time is up")
)

// A search is a depth-first walk. Every loop is bounded and its counter is part
// of the state, so the states form a graph with no cycles.
type search struct {
	options          Options
	runners          []*runner // the workflow's, then its edited version's
	watcher          *watcher
	props            props
	stopAtDifference bool
	marksAllPoints   bool // and not just those of a tour
	// script, if set, holds real responses with which every run begins.
	script []sample.Class

	transitions int
	steps       int

	pass
}

// A pass is what one walk has found. The search starts another only when it has
// to give a prop a value.
type pass struct {
	path  *sym.Path
	base  sym.Mark  // what is assumed before any run starts ends here
	files sym.Value // the working directory, while two versions are compared

	root    *node   // from which every run starts
	nodes   []*node // each after all that it leads to
	endings map[ending]*node
	memo    *memo
	reached map[*workflow.Point]int // numbered in order of discovery
	read    map[string]bool
	globs   []providers.Glob // made among unknown files
	listed  bool
	relies  reliance
	gaps    []sym.Gap
	differs bool // some path may tell the two versions apart
	guessed bool // some path may be one that no run takes
	stopped bool

	taken    []*sym.Tape // the way to the state that is being expanded
	held     int         // bytes in the states along that way
	spare    []*state    // done with, so that their memory can serve again
	markings []marking
}

// A node is a state at which a run waits for a response, or the start, or an ending.
type node struct {
	edges []edge
	turn  bool
	live  bitset // the slots that some path from here reads before it writes them
	end   *end
	index int // in pass.nodes
}

// An edge is the stretch of a run from one response to the next state, with one
// way of taking the decisions in it.
type edge struct {
	to   *node // nil where a gap or a limit cut the path
	tape sym.Tape
	// share is the factor by which it changes the number of runs; nil for 1.
	share *fraction
	// marking is 1 + the index of what else is known of the edge, or 0.
	marking int32
	kind    uint8 // a [sample.Kind]
	guessed bool
	// otherProps says that no run with the usual props takes it.
	otherProps bool
	lacksFile  bool // as in step
}

type fraction struct{ times, within *big.Int }

// A marking holds the rarer facts about an edge.
type marking struct {
	broken   bitset // the invariants that may fail on it
	points   bitset // reached on it; kept only for a tour or a survey
	diverges bool   // the two versions may part on it
}

func newSearch(options Options, subjects ...Subject) *search {
	options.Classes = cmp.Or(options.Classes, sample.All)
	options.Budget.Transitions = cmp.Or(options.Budget.Transitions, DefaultTransitions)
	s := &search{options: options, watcher: newWatcher(options), props: newProps(subjects[0], len(subjects) > 1)}
	for i, subject := range subjects {
		s.runners = append(s.runners, newRunner(s, i, subject))
	}
	return s
}

func (s *search) comparing() bool { return len(s.runners) > 1 }

// walk is run within the budget's time. It returns a context for the hunt for
// witnesses, which may take a fifth as long again.
func (s *search) walk(ctx context.Context) (hunting context.Context, cancel context.CancelFunc, err error) {
	limit := s.options.Budget.Time
	hunting, cancel = within(ctx, limit+limit/5)
	if s.options.ProofOnly {
		cancel()
		hunting, cancel = context.WithDeadlineCause(ctx, time.Time{}, errOutOfTime)
	}
	walking, stop := within(ctx, limit)
	defer stop()
	return hunting, cancel, s.run(walking)
}

// run walks every path. It ends early, with a gap, if the context's cause is
// errOutOfTime.
func (s *search) run(ctx context.Context) error {
	for {
		s.begin()
		err := s.expand(ctx, s.root, nil, nil)
		s.add(s.root)
		switch {
		case errors.Is(err, errRestart):
		case errors.Is(err, errStop):
			return nil
		default:
			return err
		}
	}
}

func (s *search) begin() {
	path := sym.NewPath()
	path.Tamper, path.Comparing = s.options.Tamper, s.comparing()
	s.pass = pass{
		path: path, root: &node{}, endings: map[ending]*node{}, memo: newMemo(path),
		reached: map[*workflow.Point]int{}, read: map[string]bool{}, gaps: slices.Clone(s.props.gaps),
	}
	s.props.begin(path)
	if s.comparing() {
		s.files = path.Global(sym.Input{Name: filesInput, What: "a file in the working directory", Source: sym.File, Types: sym.Object})
	}
	s.base = path.Mark()
	s.watcher.reset(path, s.memo)
}

// expand takes each way on from a node. st is its state, or nil at the start, and
// next a fork of st, if it has one.
func (s *search) expand(ctx context.Context, n *node, st, next *state) error {
	mark, tape := s.path.Mark(), new(sym.Tape)
	for more := true; more; more = tape.Next() {
		if err := s.spend(ctx, st); err != nil {
			return err
		}
		if next == nil {
			next = s.copy(ctx, st)
		}
		s.taken = append(s.taken, tape)
		err := s.try(ctx, n, next, tape)
		s.taken, s.spare, next = s.taken[:len(s.taken)-1], append(s.spare, next), nil
		if err != nil {
			return err // an interruption may have left fewer facts than at the mark
		}
		s.path.Undo(mark)
	}
	return nil
}

// try runs st as the tape says, and follows where that leads.
func (s *search) try(ctx context.Context, n *node, st *state, tape *sym.Tape) error {
	mark := s.path.Mark()
	step := s.advance(ctx, st, len(s.taken)-1, tape)
	if ctx.Err() != nil {
		return s.spend(ctx, st) // what the step did may be the interruption's doing
	}
	n.live = n.live.union(step.reads)
	if errors.Is(step.stopped, sym.ErrImpossible) {
		return nil
	}
	if step.lacksFile && s.options.Budget.Horizon > 0 { // short, but only by losing a file
		s.noteGap(sym.Gap{Pos: st.at, Reason: "a path on which a file is missing lies beyond the horizon"})
		return nil
	}
	e := s.newEdge(step, tape, s.path.Since(mark))
	e.otherProps = s.props.ruleOutUsual(s.path, mark)
	var err error
	switch gap, isGap := errors.AsType[*sym.Gap](step.stopped); {
	case isGap && s.props.pin(gap):
		return errRestart
	case isGap:
		s.noteGap(*gap)
	case step.diverges && s.stopAtDifference:
		// After a guess it may be that no run leads here, so a few more are worth having.
		if !s.guessed || len(s.markings) >= routesPerRun {
			err = errStop
		}
	case step.outcome != nil:
		e.to = s.ending(st, step.outcome)
	default:
		e.to, err = s.visit(ctx, st)
	}
	if n.edges = append(n.edges, e); e.to != nil {
		n.live = s.memo.survivors(n.live, e.to.live, st, step)
	}
	return err
}

func (s *search) newEdge(step *step, tape *sym.Tape, stretch sym.Stretch) edge {
	e, kind := edge{tape: tape.Copy(), guessed: stretch.Guessed, lacksFile: step.lacksFile}, step.response.kind
	if stretch.Unusable {
		kind = max(kind, sample.Unusable)
	} else if stretch.Sparse {
		kind = max(kind, sample.Sparse)
	}
	if e.kind = uint8(kind); stretch.Times != nil {
		e.share = &fraction{stretch.Times, stretch.Within}
	}
	if step.broken != nil || step.points != nil || step.diverges {
		s.markings = append(s.markings, marking{step.broken, step.points, step.diverges})
		e.marking = int32(len(s.markings))
	}
	s.differs, s.guessed = s.differs || step.diverges, s.guessed || e.guessed
	return e
}

// visit returns the node for a halted state, expanding it unless it is known.
func (s *search) visit(ctx context.Context, st *state) (*node, error) {
	responses, salt := len(s.taken)-1, 0
	if horizon := s.options.Budget.Horizon; horizon > 0 {
		if salt = responses; responses == horizon { // what lies ahead depends on how far that is
			s.noteGap(sym.Gap{Pos: st.at, Reason: "a path goes on here, beyond the horizon"})
			return nil, nil
		}
	}
	if responses < len(s.script) { // few paths come here, so merging would gain nothing
		n := &node{turn: st.pending.Kind == trace.Turn}
		defer s.add(n)
		return n, s.expand(ctx, n, st, nil)
	}
	known, size := s.memo.find(st, salt)
	if known != nil {
		return known, nil
	}
	if responses >= maxDepth || s.held+size > maxHeldBytes {
		return nil, s.stop(st.at, "a path is still going here after %d responses, which is too long to search", responses)
	}
	n, fork, since := &node{turn: st.pending.Kind == trace.Turn}, s.fork(st), s.path.Tick()
	s.held += size
	err := s.expand(ctx, n, st, fork)
	s.held -= size
	s.add(n)
	if fork != nil && !s.options.NoMerge && !s.path.UsedIdentity(since) && err == nil {
		s.memo.store(st, salt, since, n)
	}
	return n, err
}

func (s *search) add(n *node) {
	n.index, s.nodes = len(s.nodes), append(s.nodes, n)
}

// copy returns a run in the same state as st. Where JavaScript holds state that
// cannot be forked, it takes the way there again from the start.
func (s *search) copy(ctx context.Context, st *state) *state {
	if st != nil {
		if fork := s.fork(st); fork != nil {
			return fork
		}
	}
	s.path.Undo(s.base)
	again := s.start()
	for i, tape := range s.taken {
		s.advance(ctx, again, i, new(tape.Copy()))
	}
	return again
}

// spend charges the budget for one more transition from a state.
func (s *search) spend(ctx context.Context, st *state) error {
	var pos source.Pos
	if st != nil {
		pos = st.at
	}
	budget := s.options.Budget
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errOutOfTime):
		return s.stop(pos, "the budget of %v ran out here", budget.Time)
	case cause != nil:
		return cause
	case s.transitions >= budget.Transitions:
		return s.stop(pos, "the budget of %d transitions ran out here", budget.Transitions)
	case s.steps/stepsPerTransition >= budget.Transitions:
		return s.stop(pos, "the budget of %d steps ran out here", budget.Transitions*stepsPerTransition)
	case s.memo.stored*stateWeight+len(s.endings)*outcomeWeight >= max(budget.Transitions, DefaultTransitions):
		return s.stop(pos, "the budget ran out here, at %d states and %d different outcomes", s.memo.stored, len(s.endings))
	}
	if s.options.Progress != nil && s.transitions%1024 == 0 {
		s.options.Progress(len(s.nodes)+len(s.taken), 0)
	}
	return nil
}

func (s *search) stop(pos source.Pos, format string, args ...any) error {
	s.gaps, s.stopped = append(s.gaps, sym.Gap{Pos: pos, Reason: fmt.Sprintf(format, args...)}), true
	return errStop
}

// noteGap keeps the first reason for each place.
func (s *search) noteGap(gap sym.Gap) {
	if !slices.ContainsFunc(s.gaps, func(known sym.Gap) bool { return known.Pos == gap.Pos }) {
		s.gaps = append(s.gaps, gap)
	}
}
