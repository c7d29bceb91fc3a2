// Package eval runs executable Markdown.
//
// A [Library] compiles documents into immutable trees of nodes, and links a root
// to its components as a [Workflow]. A run is a machine with an explicit stack:
// each open element is a frame, each kind of element has a step function, and no
// Go call is in progress across an effect. That is what lets the search stop a
// run at any effect, compare it with others, and copy it.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/paged"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A machine is one run. Whatever is added to it must be added to Fork and Key.
type machine struct {
	workflow *Workflow
	input    workflow.Input
	ctx      context.Context // of the current call to Run
	realm    expr.Realm
	path     *sym.Path // nil in an ordinary run

	frames   []frame
	args     []sym.Value // the attribute values of the open elements
	scopes   []scope
	bindings paged.List[binding]
	output

	request sym.Value // the text of the effect in progress

	resources []resource
	deferred  deferred
	printed   []*failure // errors that were rendered outside <PrintErrors>
	tests     []workflow.Test
	stage     *stage // set when the run is a behaviour document
	trials    int    // how many trials of an <Each> this run lies within

	steps, effects int
	tempDirs       int // that have had a conversation
	raised         int // errors, of which only the change within one step of the search counts
	result         sym.Value
	failure        *failure // why the run ended, if it failed
}

// Start implements [workflow.Forkable].
func (w *Workflow) Start(input workflow.Input) workflow.Machine { return w.start(input) }

func (w *Workflow) start(input workflow.Input) *machine {
	input.MaxSteps = cmp.Or(input.MaxSteps, workflow.DefaultMaxSteps)
	input.Config.DefaultAgent = cmp.Or(input.Config.DefaultAgent, DefaultAgent)
	input.Config.PermissionMode = cmp.Or(input.Config.PermissionMode, defaultPermissionMode)
	if input.Seam == nil {
		input.Seam = &providers.Recorder{}
	}
	m := &machine{
		workflow: w, input: input, path: input.Path,
		realm:  expr.Realm{Path: input.Path, RealTime: input.RealTime, Now: input.Now, Random: input.Random},
		scopes: make([]scope, 0, 4),
	}
	m.takeStacks()
	m.push(w.root.self, w.library.root, w.root, place{caller: none, loop: none})
	return m
}

// Run implements [workflow.Machine].
func (m *machine) Run(ctx context.Context) workflow.Outcome {
	e := m.proceed(ctx)
	if m.input.SketchOutput {
		m.setOutputAside()
	}
	return m.outcome(e)
}

// proceed runs up to a halt or the end, and returns the failure, if any.
func (m *machine) proceed(ctx context.Context) *failure {
	m.ctx = ctx
	for len(m.frames) > 0 {
		e := m.advance()
		if stop := m.path.Stopped(); stop != nil {
			return &failure{Failure: workflow.Failure{Message: stop.Error(), Cause: workflow.Broken}, message: sym.Of(stop.Error())}
		}
		if e != nil && e.Cause == workflow.Halted && e.fate != final {
			return e
		}
		if e != nil {
			m.unwind(e)
		}
	}
	if m.failure == nil {
		m.failure = m.deferred.failure()
	}
	return m.failure
}

// advance takes one step: it enters the next node of the innermost element, or
// lets that element go on.
func (m *machine) advance() *failure {
	f := m.top()
	if m.steps++; m.steps&1023 == 0 && m.ctx.Err() != nil {
		return halted(f.node, &providers.Halt{Err: context.Cause(m.ctx)})
	}
	if e := m.overLimit(f.node); e != nil {
		return e
	}
	if f.next >= len(f.body) || f.next > 0 && m.breaking(f) {
		f.body, f.next = nil, 0
		return f.kind.step(m, f)
	}
	n := f.body[f.next]
	f.next++
	switch {
	case n.text == nil:
		return m.enter(n, f.place)
	case f.place.discard:
		return nil
	}
	return m.render(n, &f.place)
}

// breaking reports whether the loop in which a frame expands has met its <Break>.
func (m *machine) breaking(f *frame) bool { return f.place.loop != none && m.frames[f.place.loop].flag }

// enter begins an element or a block.
func (m *machine) enter(n *node, at place) *failure {
	m.input.Reach(n.point)
	if n.faults != nil {
		return m.raiseAll(n.faults, at)
	}
	k, doc, e := m.resolve(n, at.owner)
	if e != nil {
		return m.raise(e, at)
	}
	if f := m.push(n, k, doc, at); k.builtin != nil {
		if e := m.prepare(f); e != nil {
			return m.reject(e)
		}
	}
	return nil
}

// seam returns the recorder, for one effect of the innermost element.
func (m *machine) seam() *providers.Recorder {
	m.effects++
	return m.input.Seam
}

// outside returns the world, for one effect that carries text.
func (m *machine) outside() workflow.World {
	m.effects++
	return m.input.Outside()
}

// asHalt returns the failure for an error with which the host stops the run,
// and nil for any other.
func (m *machine) asHalt(err error) *failure {
	if err == nil {
		return nil
	}
	halt, ok := errors.AsType[*providers.Halt](err)
	if !ok && m.ctx.Err() != nil {
		halt, ok = &providers.Halt{Err: context.Cause(m.ctx)}, true
	}
	if !ok {
		return nil
	}
	return halted(m.top().node, halt)
}

func (m *machine) outcome(e *failure) workflow.Outcome {
	end := workflow.Ending{Output: m.shown()}
	if e == nil && m.sketch != nil {
		end.Output = sym.Concat(sym.Of(m.sketch.String()), end.Output)
	}
	o := workflow.Outcome{Status: trace.Done, Output: sym.Sketch(end.Output), Tests: slices.Clip(m.tests), Steps: m.steps}
	for _, printed := range m.printed {
		o.Printed = append(o.Printed, printed.public())
	}
	if e == nil {
		end.Result, o.HasResult = m.result, m.workflow.root.Returns != nil
	} else {
		o.Status, o.Failure = e.Status(), e.public()
	}
	if m.path == nil {
		o.Result, _ = end.Result.Known()
		return o
	}
	if e != nil {
		end.Error = sym.Concat(e.message, sym.Of(e.advice))
	}
	o.Symbolic = new(end)
	return o
}

// deferred holds what fails a run only once it has come to its end.
type deferred struct {
	prompts, tests int
	// The first failure of each sort.
	prompt, test, untested, teardown *failure
}

func (d *deferred) failure() *failure {
	switch {
	case d.prompts > 0:
		return d.prompt.withMessage(sym.Of(fmt.Sprintf("%d agent prompt(s) failed", d.prompts)))
	case d.tests > 0:
		return d.test.withMessage(sym.Of(fmt.Sprintf("%d test(s) failed in <Testing>", d.tests)))
	}
	return cmp.Or(d.untested, d.teardown)
}
