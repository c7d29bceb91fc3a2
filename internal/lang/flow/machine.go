package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/paged"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A phase is what a run does next. None makes more than one call to the seam
// that a host answers, and none changes the run before that call is answered, so
// a halted phase can simply be run again.
type phase uint8

const (
	opening phase = iota
	routing
	selectingAgent
	selectingSession
	prompting
	checking
	asking
	finished
)

// failedOutcome makes an end fail the run, unless it says otherwise.
const failedOutcome = "failed"

// doneOutcome is that of an end which gives none.
const doneOutcome = "done"

// A machine is one run of a graph.
type machine struct {
	*loaded
	in    *workflow.Input
	world workflow.World

	phase phase
	step  *Step  // the step entered last
	route *Route // the route being followed
	// retry is the route that a person may take to run an unresolved check again.
	retry *Route
	// held lists the checks that were unresolved since a person last decided.
	// No route runs one of them without asking.
	held  []*Step
	tally tally
	// conversations counts those of each session that some step begins afresh.
	conversations []int
	corrected     int // how often the current step has asked again

	given    sym.Value             // the props
	bindings paged.List[sym.Value] // by step

	// The pending request.
	agent   string
	session providers.Session
	text    sym.Value
	line    commandline.Line

	toRelative *sym.Op // made when it is first needed

	steps   int
	outcome workflow.Outcome // once finished
}

func (w *loaded) Start(input workflow.Input) workflow.Machine {
	return &machine{
		loaded: w, in: &input, world: input.Outside(), bindings: paged.Make[sym.Value](len(w.Steps)),
		tally: tally{repeats: make([]int, w.counters)}, conversations: make([]int, w.renewals),
	}
}

func (m *machine) Run(ctx context.Context) workflow.Outcome {
	for m.phase != finished {
		err := ctx.Err()
		if err == nil {
			err = m.advance(ctx)
		}
		if err == nil {
			continue
		}
		outcome := m.stoppedBy(ctx, err)
		if outcome.Failure.Cause == workflow.Halted {
			return outcome
		}
		m.phase, m.outcome = finished, outcome
	}
	return m.outcome
}

func (m *machine) advance(ctx context.Context) error {
	switch m.phase {
	case opening:
		return m.open(ctx)
	case routing:
		return m.follow(ctx)
	case selectingAgent:
		return m.selectAgent(ctx)
	case selectingSession:
		return m.selectSession(ctx)
	case prompting:
		return m.prompt(ctx)
	case checking:
		return m.check(ctx)
	}
	return m.ask(ctx)
}

// halted reports whether an error stops the run from outside, as opposed to
// being an effect's own failure.
func halted(ctx context.Context, err error) bool {
	_, isHalt := errors.AsType[*providers.Halt](err)
	return isHalt || ctx.Err() != nil
}

func (m *machine) stoppedBy(ctx context.Context, err error) workflow.Outcome {
	outcome := workflow.Outcome{Status: trace.Failed, Steps: m.steps}
	if failure, ok := errors.AsType[*workflow.Failure](err); ok && !halted(ctx, err) {
		outcome.Failure = failure
		return outcome
	}
	outcome.Failure = &workflow.Failure{Pos: m.pos(), Message: err.Error()}
	if m.in.Path != nil {
		outcome.Symbolic = &workflow.Ending{Output: sym.Of(""), Error: sym.Message(err)}
	}
	if halted(ctx, err) {
		halt, ok := errors.AsType[*providers.Halt](err)
		if !ok {
			halt = &providers.Halt{Err: err}
		}
		outcome.Failure.Cause, outcome.Failure.Halt = workflow.Halted, halt
		outcome.Status = outcome.Failure.Status()
	}
	return outcome
}

func (m *machine) pos() source.Pos {
	switch {
	case m.phase == routing:
		return m.route.Pos
	case m.step != nil:
		return m.step.Pos
	}
	return m.file().get(propsName).Pos
}

// file returns the place of the whole graph.
func (g *Graph) file() Place { return Place{Pos: g.File.Pos(g.root.Start), node: g.root} }

func (m *machine) open(ctx context.Context) error {
	props, issues := m.world.Props(m.props)
	if len(issues) > 0 {
		return fmt.Errorf("the props do not suit the graph: %s", schema.Summary(issues))
	}
	config := m.in.Config
	config.PermissionMode = cmp.Or(config.PermissionMode, "deny-all")
	if err := m.in.Seam.Open(ctx, config); err != nil {
		return err
	}
	if m.in.Liveness != nil {
		m.in.Liveness.Open(0)
	}
	m.given = props
	m.wrote(propsName)
	m.choose(m.Graph.Start)
	return nil
}

// choose sets the route that the run follows next.
func (m *machine) choose(r *Route) { m.phase, m.route = routing, r }

// planRoute asks the graph what would come of a route, at this point of the run.
func (m *machine) planRoute(ctx context.Context, r *Route) (routePlan, error) {
	return m.Graph.planRoute(r, m.tally, func() (bool, error) {
		if brake := m.in.Seam.Host.Brake; brake != nil {
			return brake.Stopped(ctx, providers.Progress{Visits: m.tally.visits})
		}
		return false, nil
	})
}

// follow plans the chosen route, writes it down and takes it if it can.
func (m *machine) follow(ctx context.Context) error {
	s, err := m.planRoute(ctx, m.route)
	if err != nil {
		return err
	}
	if !s.blocked() && slices.Contains(m.held, s.to) {
		m.askForRetry(s.to, m.route)
		return nil
	}
	return m.take(s)
}

func (m *machine) take(s routePlan) error {
	if err := m.in.Seam.Route(s.transition(m.step)); err != nil {
		return err
	}
	if r := s.route; r.Repeat && s.to != m.current(r.To.Step) {
		m.in.Reach(r.limitPoint)
	} else {
		m.in.Reach(r.point)
	}
	switch s.outcome {
	case AutomationStopped:
		return providers.Suspend(m.note(s))
	case VisitLimit:
		return errors.New(m.note(s) + "; raise maxVisits if the run needs more")
	}
	if m.steps++; m.steps > cmp.Or(m.in.MaxSteps, workflow.DefaultMaxSteps) {
		return &workflow.Failure{Pos: s.to.Pos, Cause: workflow.OverBudget, Message: "the run passed its budget of " + words.Count(m.steps-1, "step")}
	}
	m.tally.count(s)
	m.enter(s.to)
	return nil
}

func (m *machine) enter(s *Step) {
	m.step, m.route = s, nil
	if s.Kind != Gate || s.decision(retryDecision) != nil {
		m.retry = nil
	}
	m.bind(sym.Value{})
	if m.in.Observer != nil {
		m.in.Observer.Reach(s.point)
		m.in.Observer.Enter(s.Name)
	}
	switch s.Kind {
	case Agent:
		m.beginConversation()
		m.phase, m.text = selectingAgent, m.promptText()
	case Check:
		m.phase, m.line = checking, s.commandLine(m.fieldText)
	case Decision:
		m.leave(sym.Value{}, m.decide())
	case Gate:
		m.phase, m.text = asking, m.fill(&s.Question)
	case End:
		m.finish(s.Outcome)
	}
}

// leave ends the current step with its fields, if it has any.
func (m *machine) leave(fields sym.Value, next *Route) {
	if m.in.Path.Types(fields) == sym.Null {
		m.returned(sym.Of(value.NewObject(0)))
	} else {
		m.bind(fields)
		m.returned(fields)
	}
	m.agent, m.session, m.text, m.line = "", providers.Session{}, sym.Value{}, commandline.Line{}
	m.corrected = 0
	m.choose(next)
}

func (m *machine) returned(v sym.Value) {
	if m.in.Observer != nil {
		m.in.Observer.Return(m.step.Name, v)
	}
}

func (m *machine) finish(outcome string) {
	result := value.ObjectOf("end", m.step.Name, "outcome", outcome)
	if m.step.Kind == End {
		m.returned(sym.Of(result))
	}
	m.phase = finished
	m.outcome = workflow.Outcome{Status: trace.Done, Result: result, HasResult: true, Steps: m.steps}
	if m.step.Fails {
		m.outcome.Status = trace.Failed
		m.outcome.Failure = &workflow.Failure{Pos: m.step.Pos, Message: fmt.Sprintf("the run fails at the end %s, with the outcome %s", m.step.Name, outcome)}
	}
}

func (m *machine) Close() error { return nil }

func (m *machine) Fork(workflow.Machine) workflow.Machine {
	fork := *m
	fork.held, fork.bindings, fork.tally.repeats = slices.Clone(m.held), m.bindings.Clone(), slices.Clone(m.tally.repeats)
	fork.conversations = slices.Clone(m.conversations)
	return &fork
}

func (m *machine) Key(key *sym.Key) {
	number := func(n int) { key.Int(uint64(n)) }
	number(int(m.phase))
	if m.step != nil {
		number(m.step.index + 1)
	} else {
		number(0)
	}
	for _, r := range [...]*Route{m.route, m.retry} {
		if r != nil {
			number(r.index)
		} else {
			number(0)
		}
	}
	number(m.tally.visits)
	for _, n := range m.tally.repeats {
		number(n)
	}
	for _, n := range m.conversations {
		number(n)
	}
	number(m.corrected)
	number(len(m.held))
	for _, s := range m.held {
		number(s.index)
	}
	key.Text(m.agent)
	key.Text(m.session.Name)
}
