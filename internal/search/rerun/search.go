package rerun

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// maxTimeInGaps ends a search whose runs keep hanging. Its verdict is unknown already.
const maxTimeInGaps = 2 * time.Minute

// A search makes runs on all cores, but takes their results in the order of their
// paths, so that what it finds does not depend on how many cores there are.
type search struct {
	workflow workflow.Rerunnable
	plan     workflow.SearchPlan
	options  explore.Options
	props    *value.Object
	invented []string
	files    *providers.MemoryFiles

	// Runs share these.
	menus    *menus
	coverage *coverage
	starts   atomic.Int64

	rules  []*rule
	tree   tree
	tally  tally
	gaps   []sym.Gap
	inGaps time.Duration
	// over is set once no further run is to be made, and finished if none is left.
	over, finished bool
}

func newSearch(w workflow.Rerunnable, subject explore.Subject, options explore.Options) *search {
	s := &search{workflow: w, plan: w.SearchPlan(), options: options, files: subject.Files, tree: tree{texts: map[string]string{}}}
	if s.files == nil {
		s.files = providers.NewMemoryFiles(workflow.WorkDir, nil)
	}
	s.options.Budget.Runs = cmp.Or(options.Budget.Runs, explore.DefaultRuns)
	s.props, s.invented = explore.InventProps(w.Props(), subject.Props)
	s.rules = lists.Map(options.Invariants, func(i explore.Invariant) *rule { return &rule{Invariant: i} })
	if options.Authority != nil {
		s.rules = append(s.rules, &rule{Invariant: explore.Invariant{Name: explore.Authority}})
	}
	s.menus, s.coverage = newMenus(s.plan, options, s.allProps()), newCoverage(options.Invariants)
	return s
}

// allProps returns the props with their defaults.
func (s *search) allProps() *value.Object {
	return value.ObjectAt(s.workflow.Props().FillDefaults(s.props))
}

// walk goes through the levels of paths, by their number of changes.
func (s *search) walk(ctx context.Context) {
	// The first run is made twice, since no later one need repeat all of it.
	first := s.run(ctx, path{baseline: low}, s.open())
	if s.menus.notePassedOn(first) {
		first = s.run(ctx, path{baseline: low}, s.open()) // for its wider menus
	}
	s.take(ctx, first)
	if !s.over {
		s.compare(ctx, s.run(ctx, path{baseline: low}, s.open()))
	}
	paths, size := slices.Values([]path{{baseline: low}, {baseline: high}}), 2
	for changes := 0; !s.over && size > 0; changes++ {
		if changes == s.plan.Bound.Changes {
			s.lastLevel(ctx, paths, size)
			break
		}
		next, followed := new(level), 0
		s.follow(ctx, paths, func(r *route) bool {
			next.add(r, s.menus)
			followed++
			s.progress(max(0, size-followed), next.size*size/followed, s.plan.Bound.Changes-changes, size)
			return true
		})
		paths, size = next.paths(), next.size
	}
	s.finished = !s.over
}

// lastLevel is the one that shards divide. Each makes the others, which are far smaller,
// since their runs tell which paths there are.
func (s *search) lastLevel(ctx context.Context, paths iter.Seq[path], size int) {
	share := func(own bool) iter.Seq[path] {
		return func(yield func(path) bool) {
			for p := range paths {
				if s.options.Shard.Has(p.lot()) == own && !yield(p) {
					return
				}
			}
		}
	}
	left := size / max(1, s.options.Shard.Count)
	s.follow(ctx, share(true), func(*route) bool {
		left--
		s.progress(max(0, left), 0, 0, size)
		return true
	})
	// A shard must not pass on a rule that is vacuous, nor fail on one that is not.
	if !s.over && s.someVacuous() {
		s.follow(ctx, share(false), func(*route) bool { return s.someVacuous() })
	}
}

func (s *search) someVacuous() bool {
	return slices.ContainsFunc(s.open(), func(r *rule) bool { return r.Check != nil && s.coverage.vacuity(r.Check, s.plan) != "" })
}

// A job is a path whose run may be under way.
type job struct {
	path
	rules []*rule
	edge  edge
	done  chan *run // nil unless it was started
}

// follow hands the route of each path to each, in order, until that returns false or
// the search is over. It runs the paths that are not in the tree.
func (s *search) follow(ctx context.Context, paths iter.Seq[path], each func(*route) bool) {
	const ahead = 4 // jobs for each core, so that one slow run keeps no core idle
	cores := runtime.GOMAXPROCS(0)
	runs, cancel := context.WithCancel(ctx)
	work := make(chan *job, cores*ahead+1)
	var workers sync.WaitGroup
	for range cores {
		workers.Go(func() {
			for j := range work {
				if runs.Err() == nil {
					j.done <- s.run(runs, j.path, j.rules)
				}
				close(j.done)
			}
		})
	}
	defer func() {
		cancel()
		close(work)
		workers.Wait()
	}()

	var queue []*job
	underWay, started := map[edge]bool{}, 0
	start := func(j *job) {
		j.rules, j.done, underWay[j.edge] = s.open(), make(chan *run, 1), true
		started++
		work <- j
	}
	next := func() bool {
		j := queue[0]
		queue = queue[1:]
		r, leaves := s.tree.follow(j.path)
		if r == nil && s.withinBudget() {
			if j.done == nil {
				j.edge = leaves
				start(j)
			}
			s.take(ctx, <-j.done)
			r, _ = s.tree.follow(j.path)
		}
		if j.done != nil {
			delete(underWay, j.edge)
			started--
		}
		if s.over {
			return false
		}
		queue = slices.Insert(queue, 0, lists.Map(append(r.declines(), r.outage()...), func(p path) *job { return &job{path: p} })...)
		return each(s.tally.route(r))
	}
	for p := range paths {
		known, leaves := s.tree.follow(p)
		j := &job{path: p, edge: leaves}
		// Two paths that leave the tree together often stay together, so the second waits.
		if known == nil && !underWay[leaves] && s.tally.runs+started < s.options.Budget.Runs {
			start(j)
		}
		for queue = append(queue, j); started >= cores*ahead || len(queue) > cores*ahead*ahead; {
			if !next() {
				return
			}
		}
	}
	for len(queue) > 0 {
		if !next() {
			return
		}
	}
}

func (s *search) withinBudget() bool {
	if s.tally.runs >= s.options.Budget.Runs {
		s.stop("the budget of %s ran out; raise --budget, divide the search with --shard, or lower bound", words.Count(s.options.Budget.Runs, "run"))
	}
	return !s.over
}

// open returns the rules that no run has broken.
func (s *search) open() []*rule {
	return lists.Filter(s.rules, func(r *rule) bool { return r.witness == nil })
}

// take learns from a run, which is nil if the time was up before it began.
func (s *search) take(ctx context.Context, r *run) {
	if ctx.Err() == nil {
		s.tally.add(r, s.options.Tour)
		for rule := range r.breaks {
			rule.witness = cmp.Or(rule.witness, r)
		}
	}
	if s.compare(ctx, r); s.over {
		return
	}
	s.over = allBroken(s.rules, func(r *rule) bool { return r.witness != nil })
	for _, step := range r.steps {
		if step.menu.shortfall != "" {
			s.gap(s.file(), step.menu.shortfall)
		}
	}
	switch failure := r.outcome.Failure; {
	case failure == nil || failure.Cause == workflow.Raised || r.endedBy(errBound) || r.endedBy(errBroken):
	case failure.Cause == workflow.Broken:
		s.over = true // the result has the failure
	default:
		if !slices.ContainsFunc(s.gaps, func(g sym.Gap) bool { return strings.HasPrefix(g.Reason, failure.Message) }) {
			s.gap(failure.Pos, failure.Message+r.path.describe())
		}
		if s.inGaps += r.took; s.inGaps > maxTimeInGaps {
			s.stop("the search was given up, since too many runs ended so")
		}
	}
}

// compare adds a run to the tree, and ends the search if it does not fit there.
func (s *search) compare(ctx context.Context, r *run) {
	if ctx.Err() != nil {
		s.stop("%v after %s; raise --timeout", errOutOfTime, words.Count(s.tally.runs, "run"))
	} else if err := s.tree.add(r); err != nil {
		s.stop("%v", err)
	}
}

func (s *search) stop(format string, args ...any) {
	s.over = true
	s.gap(s.file(), fmt.Sprintf(format, args...))
}

func (s *search) gap(at source.Pos, reason string) {
	if !slices.ContainsFunc(s.gaps, func(g sym.Gap) bool { return g.Reason == reason }) {
		s.gaps = append(s.gaps, sym.Gap{Pos: at, Reason: reason})
	}
}

func (s *search) file() source.Pos { return source.Pos{File: s.workflow.Documents()[0]} }

// progress estimates the runs to come from the paths that are left of this level, the
// likely size of the next, and the number of levels after this one.
func (s *search) progress(left, next, levels, size int) {
	if s.options.Progress == nil {
		return
	}
	paths, level := float64(left), float64(next)
	for growth := level / float64(size); levels > 0 && level >= 1 && paths < 1e9; levels-- {
		if levels == 1 {
			level /= float64(max(1, s.options.Shard.Count))
		}
		growth /= 2 // a further change has only the rest of a run to choose from
		paths, level = paths+level, level*growth
	}
	runs := s.tally.runs + int(paths*float64(s.tally.runs)/float64(max(s.tally.runs, s.tally.routes)))
	s.options.Progress(s.tally.runs, runs)
}
