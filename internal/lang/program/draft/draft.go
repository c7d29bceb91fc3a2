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

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program"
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
	turns     turns
	round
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
	return d.format(learned{d.agents.entries(), d.commands.listed(), d.questions.pattern(), d.questions.answers(), d.masks.patterns, d.turns.bound})
}

// Load implements [workflow.Draft].
func (d *Draft) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	tree, ok := sources.FS.(*source.Tree)
	if !ok {
		return nil, fmt.Errorf("%s needs a project on disk", name)
	}
	lenient := learned{nil, d.commands.possible(), d.questions.lenientPattern(), d.questions.answers(), d.masks.patterns, d.turns.bound}
	sources.FS = tree.With(name, d.format(lenient))
	w, err := d.frontEnd.Load(sources, name)
	if err != nil {
		return nil, fmt.Errorf("the program file would not load, so nothing is written\n%w", err)
	}
	d.round, d.masks.traces = round{}, nil
	return trial{w.(*program.Program).Witnessed(d), d}, nil
}

// Learn implements [workflow.Draft].
func (d *Draft) Learn() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, failure := range d.failures {
		for _, name := range notFound(failure) {
			d.outdated = d.commands.add(name) || d.outdated
		}
		if d.supply(failure) {
			d.commands.read(&d.files.text)
			d.outdated = true
		}
	}
	d.failures = nil
	return d.outdated
}

// Mask implements [workflow.Draft].
func (d *Draft) Mask(a, b *trace.Trace) bool { return d.masks.compare(a, b, true) }

// Findings implements [workflow.Draft].
func (d *Draft) Findings() workflow.Findings {
	f := workflow.Findings{Commands: d.commands.listed(), Notes: slices.Clone(d.notes)}
	f.Ordinary = ordinaryAmong(f.Commands)
	if withheld := d.files.withheld; len(withheld) > 0 {
		f.Notes = append(f.Notes, "Private files are neither listed nor copied: "+strings.Join(withheld, ", ")+".")
		if code := lists.Find(withheld, func(name string) bool { return languageOf(name) != unknown }); code != "" {
			f.Notes = append(f.Notes, "If the program needs "+code+", and that holds no secret, add: --source "+code)
		}
	}
	if d.questions.silent {
		f.Notes = append(f.Notes, "The program reads input without asking for it. Have it print a prompt, or give it a file, as in: rehearse init --allow node -- sh -c 'node app.mjs < input.txt'")
	}
	if kinds := d.masks.kinds; len(kinds) > 0 {
		f.Notes = append(f.Notes, "Goldens have <masked> for "+words.List(kinds, "and")+", which would differ from run to run. See that mask hides nothing else.")
	}
	return f
}
