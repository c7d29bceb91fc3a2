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
	"time"

	"github.com/rehearse/rehearse/internal/expr"
	"github.com/rehearse/rehearse/internal/origin"
	"github.com/rehearse/rehearse/internal/schema"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/xmd/template"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A machine is one run. Whatever is added to it must be added to Fork and Key.
type machine struct {
	workflow *Workflow
	input    workflow.Input
	ctx      context.Context // of the current call to Run
	realm    expr.Realm

	frames   []frame
	args     []operand // the attribute values of the open elements
	scopes   []scope
	bindings []binding
	output

	// request is the text of the effect in progress, and waiting its site.
	request operandText
	waiting origin.Site

	resources  []resource
	fileTaints []fileTaint
	// commanded is the taint of every other file, once a command may have written it.
	commanded *origin.Taint
	deferred  deferred
	printed   []*failure // errors that were rendered outside <PrintErrors>
	tests     []workflow.Test
	stage     *stage // set when the run is a behaviour document

	steps, effects int
	result         operand
	failure        *failure // why the run ended, if it failed
}

// An operand is a value, and what it owes to replies.
type operand struct {
	value value.Value
	taint *origin.Taint
}

type operandText struct {
	text  string
	taint *origin.Taint
}

// A frame is an element that has begun and not ended.
type frame struct {
	node  *node
	kind  *kind
	phase phase
	roles role // its own and those of the frames below
	// body is what the element is expanding, up to next, and place is where.
	body  []*node
	next  int
	place place

	// The heights of the machine's stacks when the element began.
	args, scopes int
	mark         mark

	// The rest is the element's own state. A kind uses few of the fields:
	//   - count and limit: rounds of a <Loop>, items of an <Each>, matchers of
	//     <Answers>; for a component, whether its slots' faults have been raised,
	//     and the scope that its children see
	//   - flag: a <Loop> has met its <Break>, <Answers> delegates, a component's
	//     <Output> is discarded, a <Testing> has skipped a test
	//   - text: the agent, directory, permission mode or test name that it sets
	//   - held: the list of an <Each>, a component's result, the text to write
	count, limit    int
	flag            bool
	text            string
	held            operand
	contract        *schema.Schema
	doc             *Document
	template        *template.Template
	session         providers.Session
	answers         []answer
	scripted        *testAgent
	timeout, waited time.Duration
}

// A phase says how far an element has come. Zero is its start.
type phase uint8

const (
	starting  phase = iota
	expanded        // its children have been expanded
	elsewhere       // other nodes have: an <Else>, or the matchers of <Answers>
	selecting       // it is about to choose its agent
	ready           // it is about to call the seam, or has been halted there
)

// A place is the context in which nodes expand. The current agent, session,
// directory and test are not in it, since the frames below say what they are.
type place struct {
	scope int32
	// caller is the scope of the document that wrote projected content.
	caller int32
	// owner is the frame of the component in whose document the nodes stand, and
	// loop that of the loop which a <Break> among them would end.
	owner, loop int32
	mode        mode
	discard     bool // the text is thrown away, so it is not rendered at all
	capture     bool // commands print into the text
}

const none = -1

// A kind is the behaviour of an element.
type kind struct {
	// step is called when the element starts, and each time its body is done. It
	// sets a new body or phase, or else ends the element. Any failure that it
	// returns, but for a halt, has already ended the element.
	step func(*machine, *frame) *failure
	// catch, if set, ends the element when a failure unwinds out of its body, and
	// returns what goes on unwinding.
	catch func(*machine, *frame, *failure) *failure
	// check finds the misuses of a structural element that need no run.
	check func(*compiler, *node)
	role  role
	// pure marks an element that has no effect of its own.
	pure bool
	*builtin
}

// A role marks the frames that elements further in look for. Each is a bit, so
// that a role can also be a set of them.
type role uint16

const (
	componentRole role = 1 << iota
	contentRole
	printErrorsRole
	answersRole
	agentRole
	sessionRole
	providerRole
	permissionRole
	tempDirRole
	testRole
	testingRole
	assertThrowsRole
	testAgentRole
)

// Start implements [workflow.Workflow].
func (w *Workflow) Start(input workflow.Input) workflow.Machine { return w.start(input) }

func (w *Workflow) start(input workflow.Input) *machine {
	input.MaxSteps = cmp.Or(input.MaxSteps, workflow.DefaultMaxSteps)
	input.Config.DefaultAgent = cmp.Or(input.Config.DefaultAgent, defaultAgent)
	input.Config.PermissionMode = cmp.Or(input.Config.PermissionMode, defaultPermissionMode)
	if input.Seam == nil {
		input.Seam = &providers.Recorder{}
	}
	m := &machine{
		workflow: w, input: input, realm: expr.Realm{Tracker: input.Tracker, RealTime: input.RealTime, Now: input.Now, Random: input.Random},
		bindings: make([]binding, 0, 24), scopes: make([]scope, 0, 4),
	}
	m.takeStacks()
	m.push(w.root.self, w.library.root, w.root, place{caller: none, loop: none})
	return m
}

// Run implements [workflow.Machine].
func (m *machine) Run(ctx context.Context) workflow.Outcome { return m.outcome(m.proceed(ctx)) }

// proceed runs up to a halt or the end, and returns the failure, if any.
func (m *machine) proceed(ctx context.Context) *failure {
	m.ctx = ctx
	for len(m.frames) > 0 {
		e := m.advance()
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

// push begins an element. A frame is large, so it is filled in where it stands.
func (m *machine) push(n *node, k *kind, doc *Document, at place) *frame {
	depth := len(m.frames)
	m.frames = slices.Grow(m.frames, 1)[:depth+1]
	f := &m.frames[depth]
	*f = frame{}
	f.node, f.kind, f.doc, f.place, f.roles = n, k, doc, at, k.role
	f.args, f.scopes, f.mark.text, f.mark.errors = len(m.args), len(m.scopes), len(m.out), len(m.errors)
	if depth > 0 {
		f.roles |= m.frames[depth-1].roles
	}
	return f
}

func (m *machine) top() *frame { return &m.frames[len(m.frames)-1] }

// index returns the number of the innermost frame.
func (m *machine) index() int32 { return int32(len(m.frames) - 1) }

// site returns the place in which the innermost element stands.
func (m *machine) site() place { return m.frames[len(m.frames)-2].place }

// enclosing returns the nearest frame that has one of some roles, or nil.
func (m *machine) enclosing(roles role) *frame {
	for i := len(m.frames) - 1; i >= 0 && m.frames[i].roles&roles != 0; i-- {
		if f := &m.frames[i]; f.kind.role&roles != 0 && f.phase != starting {
			return f
		}
	}
	return nil
}

// expand has the element expand some nodes, and then step again in a phase.
func (f *frame) expand(nodes []*node, then phase) *failure {
	f.body, f.phase = nodes, then
	return nil
}

// end is pop as the last thing that a step does.
func (m *machine) end() *failure {
	m.pop()
	return nil
}

// pop ends the innermost element, and keeps what it has rendered.
func (m *machine) pop() {
	f := m.top()
	m.release(len(m.frames) - 1)
	m.closeScopes(f.scopes)
	if f.mark.captures {
		m.taint = origin.Join(f.mark.taint, m.taint)
	}
	m.args, m.frames = m.args[:f.args], m.frames[:len(m.frames)-1]
}

// yield ends the innermost element with a result in place of what it has
// rendered. The result is bound if the element has "as", or else is its text.
func (m *machine) yield(result operand) *failure {
	as := m.top().node.as
	m.abandon()
	if as != "" {
		m.bind(as, result)
	} else if text, ok := result.value.(string); ok && !m.top().place.discard {
		m.write(text, result.taint)
	}
	return nil
}

// abandon ends the innermost element, and drops what it has rendered.
func (m *machine) abandon() {
	m.drop(m.top())
	m.pop()
}

// trackedSite identifies the innermost element by the calls that lead to it.
func (m *machine) trackedSite() origin.Site {
	if m.input.Tracker == nil {
		return origin.Site{}
	}
	var id uint64
	for i := range m.frames {
		if f := &m.frames[i]; f.kind.role&(componentRole|contentRole) != 0 {
			id = origin.Mix(id, f.node.id)
		}
	}
	n := m.top().node
	return origin.Site{ID: origin.Mix(id, n.id), Pos: n.pos}
}

// seam returns the recorder, for one effect of the innermost element.
func (m *machine) seam() *providers.Recorder {
	m.effects++
	m.waiting = m.trackedSite()
	return m.input.Seam
}

// Waiting implements [workflow.Machine].
func (m *machine) Waiting() (origin.Site, *origin.Taint) { return m.waiting, m.request.taint }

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
	o := workflow.Outcome{Status: trace.Done, Tests: slices.Clip(m.tests), Steps: m.steps}
	o.Output, o.OutputTaint = m.shown()
	for _, printed := range m.printed {
		o.Printed = append(o.Printed, printed.public())
	}
	if e == nil {
		o.Result, o.ResultTaint, o.HasResult = m.result.value, m.result.taint, m.workflow.root.Returns != nil
		return o
	}
	o.Status, o.Failure, o.OutputTaint = e.Status(), e.public(), origin.Join(o.OutputTaint, e.taint)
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
		return d.prompt.saying(fmt.Sprintf("%d agent prompt(s) failed", d.prompts))
	case d.tests > 0:
		return d.test.saying(fmt.Sprintf("%d test(s) failed in <Testing>", d.tests))
	}
	return cmp.Or(d.untested, d.teardown)
}
