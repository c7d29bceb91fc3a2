package explore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A RunSet holds runs of one subject, for edited versions to repeat. Runs that begin
// alike are repeated as one until they part, and none goes past its first difference.
// It is safe for concurrent use.
type RunSet struct{ members []member } // those that begin alike side by side

type member struct {
	*Run
	index int // as the caller gave it
	// shared counts the first responses that it has in common with the member before it.
	shared int
}

// apart is what two runs share if not even their props and files are the same.
const apart = -1

// NewRunSet returns the set of some runs.
func NewRunSet(runs ...*Run) *RunSet {
	members := make([]member, len(runs))
	for i, run := range runs {
		members[i] = member{Run: run, index: i, shared: apart}
	}
	slices.SortStableFunc(members, func(a, b member) int {
		return cmp.Or(compareStarts(a.Path, b.Path), slices.CompareFunc(a.Path.Responses, b.Path.Responses, compareResponses))
	})
	for i := 1; i < len(members); i++ {
		before, m := members[i-1].Path, &members[i]
		if compareStarts(before, m.Path) != 0 || before.ChosenFiles != nil {
			continue
		}
		m.shared = 0
		for m.shared < min(len(before.Responses), len(m.Path.Responses)) && before.Responses[m.shared] == m.Path.Responses[m.shared] {
			m.shared++
		}
	}
	return &RunSet{members}
}

func compareStarts(a, b *Path) int {
	return cmp.Or(strings.Compare(value.JSON(a.Props), value.JSON(b.Props)), slices.Compare(a.ChosenFiles, b.ChosenFiles))
}

func compareResponses(a, b sample.Class) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Text, b.Text), cmp.Compare(a.ExitCode, b.ExitCode))
}

// Differing returns the indexes of the runs that an edited version does not repeat
// exactly, among some that are given in order. One that takes more than maxSteps differs.
func (s *RunSet) Differing(ctx context.Context, edited workflow.Workflow, maxSteps int, among []int) []int {
	var group []member
	shared := apart
	for _, m := range s.members {
		shared = min(shared, m.shared)
		if _, wanted := slices.BinarySearch(among, m.index); wanted {
			m.shared, shared = shared, len(m.Path.Responses)
			group = append(group, m)
		}
	}
	r := &repeater{edited: edited, maxSteps: maxSteps}
	r.branch(ctx, group, apart, nil)
	return r.differing
}

// A repeater gives the responses of runs to an edited version.
type repeater struct {
	edited    workflow.Workflow
	maxSteps  int
	differing []int
}

// A repetition is a run of the edited version that has not differed so far.
type repetition struct {
	*surroundings
	machine     workflow.Machine
	files       *providers.MemoryFiles
	given, seen int // responses and entries
}

// The surroundings are what a repetition shares with its forks.
type surroundings struct {
	host     *host
	seam     *providers.Recorder
	expected []trace.Entry // those still to come
	differs  bool
}

var errDiffers = &providers.Halt{Err: errors.New("the run has gone another way")}

func (r *repeater) start(path *Path) *repetition {
	subject := path.subject
	w := &surroundings{host: newHost(subject)}
	w.seam = w.host.seam()
	w.seam.Entries = make([]trace.Entry, 0, 1)
	w.seam.After = func(*trace.Entry) { w.compare() }
	w.seam.Before = func(*trace.Entry) error {
		if w.differs {
			return errDiffers
		}
		return nil
	}
	subject.Workflow = r.edited
	input := workflow.Input{Seam: w.seam, Props: path.Props, Config: subject.config(), MaxSteps: r.maxSteps, FollowSources: true}
	return &repetition{surroundings: w, machine: subject.start(input), files: subject.Files.Clone()}
}

// compare ticks off the entries that have been recorded, and forgets them.
func (w *surroundings) compare() {
	n := min(len(w.seam.Entries), len(w.expected))
	w.differs = w.differs || !trace.Equal(&trace.Trace{Entries: w.seam.Entries}, &trace.Trace{Entries: w.expected[:n]})
	w.expected, w.seam.Entries = w.expected[n:], w.seam.Entries[:0]
}

// fork returns a copy, or nil if there is nothing to copy or it cannot be done.
func (at *repetition) fork() *repetition {
	if at == nil {
		return nil
	}
	fork := *at
	if fork.machine, fork.files = at.machine.Fork(nil), at.files.Clone(); fork.machine == nil {
		return nil
	}
	return &fork
}

// branch splits a group after the responses that all have in common, and follows each part.
func (r *repeater) branch(ctx context.Context, group []member, shared int, at *repetition) {
	for len(group) > 0 {
		size := 1 + slices.IndexFunc(group[1:], func(m member) bool { return m.shared == shared })
		if size == 0 {
			r.follow(ctx, group, at)
			return
		}
		r.follow(ctx, group[:size], at.fork())
		group = group[size:]
	}
}

// follow repeats a group as far as its runs go alike, from the start if at is nil.
func (r *repeater) follow(ctx context.Context, group []member, at *repetition) {
	first := group[0]
	shared := len(first.Path.Responses)
	for _, m := range group[1:] {
		shared = min(shared, m.shared)
	}
	if at == nil {
		at = r.start(first.Path)
	}
	at.host.Files, at.host.responses = at.files, first.Path.Responses[at.given:shared]
	at.seam.Entries, at.expected, at.differs = at.seam.Entries[:0], first.Entries[at.seen:], false
	outcome := at.machine.Run(ctx)
	if len(group) > 1 && !at.differs && outcome.Failure != nil && outcome.Failure.Halt == at.host.pause {
		at.given, at.seen = shared, len(first.Entries)-len(at.expected)
		r.branch(ctx, group, shared, at)
		return
	}
	_ = at.machine.Close() // nothing real was started
	rest := &Run{Entries: at.seam.Entries, Outcome: outcome}
	for _, m := range group {
		seen := min(len(first.Entries)-len(at.expected), len(m.Entries))
		if at.differs || !rest.sameAs(&Run{Entries: m.Entries[seen:], Outcome: m.Outcome}) {
			r.differing = append(r.differing, m.index)
		}
	}
}
