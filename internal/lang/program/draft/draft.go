// Package draft writes the program file for a command line.
//
// What a run starts from is read off the program's own text. Its agents, commands,
// questions and masks are learned from runs, which go on where the finished file
// would stop them, so that one search shows them all. Every guess here is tried by
// a run before anything is written.
package draft

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Draft implements [workflow.Draft], and is the witness of its own runs.
type Draft struct {
	frontEnd workflow.FrontEnd
	*launch

	mu        sync.Mutex
	agents    agents
	commands  commands
	questions questions
	masks     masks
	// failures holds what the runs since the last Load printed as they failed.
	failures []string
	// outdated says that those runs would go otherwise now.
	outdated bool
}

// New starts a draft. It runs nothing of the program's. frontEnd loads programs.
func New(ctx context.Context, frontEnd workflow.FrontEnd, invocation workflow.Invocation) (*Draft, error) {
	l, err := newLaunch(ctx, invocation)
	if err != nil {
		return nil, err
	}
	d := &Draft{frontEnd: frontEnd, launch: l}
	d.agents.text, d.questions.text, d.masks.text = &l.files.text, &l.files.text, &l.files.text
	d.commands.real = append(l.interpreters(), l.allow...)
	d.commands.read(&l.files.text)
	return d, nil
}

// File implements [workflow.Draft].
func (d *Draft) File() string { return filepath.Join(d.files.dir, d.name+".program.yaml") }

// Top implements [workflow.Draft].
func (d *Draft) Top() string { return d.files.top }

// Text implements [workflow.Draft].
func (d *Draft) Text() string {
	return d.format(learned{d.agents.entries(), d.commands.listed(), d.questions.pattern(), d.questions.answers(), d.masks.patterns})
}

// Load implements [workflow.Draft].
func (d *Draft) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	tree, ok := sources.FS.(*source.Tree)
	if !ok {
		return nil, fmt.Errorf("%s needs a project on disk", name)
	}
	lenient := learned{nil, d.commands.possible(), d.questions.lenientPattern(), d.questions.answers(), d.masks.patterns}
	sources.FS = tree.With(name, d.format(lenient))
	w, err := d.frontEnd.Load(sources, name)
	if err != nil {
		return nil, err
	}
	d.failures, d.outdated, d.masks.traces = nil, false, nil
	return trial{w.(*program.Program).Witnessed(d), d}, nil
}

// A trial is a program whose runs a draft learns from.
type trial struct {
	*program.Program
	draft *Draft
}

// Run implements [workflow.Workflow].
func (t trial) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	outcome := t.Program.Run(ctx, input)
	d, entries := t.draft, slices.Clone(input.Seam.Entries)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range entries {
		if e.Kind == trace.Command {
			d.commands.add(strings.Trim(strings.Fields(e.Request)[0], "'"))
		}
	}
	if f := outcome.Failure; f != nil && f.Halt == nil {
		d.failures = append(d.failures, f.Error())
	}
	d.outdated = d.masks.see(&trace.Trace{Entries: entries, Outcome: outcome.Trace()}, outcome.Failure == nil || outcome.Failure.Cause == workflow.Raised) || d.outdated
	return outcome
}

// Name implements [program.Witness].
func (d *Draft) Name(request *modelapi.Request) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, isNew := d.agents.of(request)
	if isNew {
		a.replies = guessReplies(request, &d.files.text)
		d.outdated = d.outdated || len(a.replies) > 0
	}
	return a.name
}

// Refused implements [program.Witness].
func (d *Draft) Refused(command string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outdated = d.commands.add(filepath.Base(command)) || d.outdated
}

// Waits implements [program.Witness].
func (d *Draft) Waits(printed []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outdated = d.questions.add(printed) || d.outdated
}

// Learn implements [workflow.Draft].
func (d *Draft) Learn() bool {
	for _, failure := range d.failures {
		for _, name := range notFound(failure) {
			d.outdated = d.commands.add(name) || d.outdated
		}
		if d.supply(failure) {
			d.commands.read(&d.files.text)
			d.outdated = true
		}
	}
	return d.outdated
}

// Mask implements [workflow.Draft].
func (d *Draft) Mask(a, b *trace.Trace) bool { return d.masks.compare(a, b, true) }

// Findings implements [workflow.Draft].
func (d *Draft) Findings() workflow.Findings {
	f := workflow.Findings{Replies: map[string][]string{}, Commands: d.commands.listed(), Notes: slices.Clone(d.notes)}
	for _, a := range d.agents.all {
		if f.Agents = append(f.Agents, a.name); len(a.replies) > 0 {
			f.Replies[a.name] = a.replies
		}
	}
	f.Ordinary = ordinaryAmong(f.Commands)
	if withheld := d.files.withheld; len(withheld) > 0 {
		f.Notes = append(f.Notes, "Private files are neither listed nor copied: "+strings.Join(withheld, ", ")+".")
	}
	if kinds := d.masks.kinds; len(kinds) > 0 {
		f.Notes = append(f.Notes, "Goldens have <masked> for "+words.List(kinds, "and")+", which would differ from run to run. See that mask hides nothing else.")
	}
	return f
}
