package editor

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/trace"
)

// A runView is a run as the page shows it, with the graph that it began with.
type runView struct {
	ID     string       `json:"id"`
	Status trace.Status `json:"status"`
	Ended  bool         `json:"ended"`
	// Words says how it ended, or why it is suspended.
	Words string `json:"words"`
	// Fault is why it did not get on when it was last executed.
	Fault             string         `json:"fault,omitempty"`
	AutomationStopped bool           `json:"automationStopped"`
	Question          *live.Question `json:"question"`
	// Example is a reply that keeps the contract of the step that waits for one.
	Example string  `json:"example,omitempty"`
	Events  []event `json:"events,omitempty"`
	Diagram string  `json:"diagram"`
	Trail   *trail  `json:"trail"`

	replying *flow.Step // the step that waits for a typed reply to its report contract, if any
}

// An event is a route that fired, or what a step did.
type event struct {
	Kind    trace.Kind `json:"kind"`
	Title   string     `json:"title"`
	Outcome string     `json:"outcome,omitempty"`
	// Words are a route's, as everywhere else, or why an effect failed.
	Words    string `json:"words,omitempty"`
	Bound    string `json:"bound,omitempty"`
	Request  string `json:"request,omitempty"`
	Response string `json:"response,omitempty"`
	// Withheld gives each decision that a gate did not offer, with the reason.
	Withheld []string `json:"withheld,omitempty"`
}

func (s *Server) viewOfRun(id string) (*runView, error) {
	// Asked first, so that a run which comes to rest meanwhile is looked at again.
	busy, fault := s.executors.status(id)
	state, err := s.config.Store.Show(id)
	if err != nil {
		return nil, err
	}
	g, err := s.graphOf(state)
	if err != nil {
		return nil, err
	}
	routes := indexRoutes(g)
	v := &runView{
		ID: id, Status: state.Status, Ended: state.Ended, Words: state.Reason, AutomationStopped: state.AutomationStopped,
		Question: state.Question, Diagram: picture(g), Trail: routes.trail(state.Entries),
	}
	if busy {
		v.Status, v.Ended, v.Words, v.Question = live.Running, false, "", nil
	} else if result, err := value.Parse(string(state.Result)); err == nil && result != nil && state.Ended {
		v.Words = ending(g, result)
	}
	if fault != nil {
		v.Fault = fault.Error()
	}
	at := v.addEvents(routes, state.Entries)
	if step := g.Step(at); step != nil && step.Report != nil && v.Question != nil && v.Question.Kind == live.Reply {
		v.replying, v.Example = step, exampleOf(step.Report)
	}
	return v, nil
}

// exampleOf returns a report that shows each field, the optional ones too.
func exampleOf(contract *schema.Schema) string {
	report := value.NewObject(0)
	for name, field := range value.SchemaProperties(contract.Value()).All() {
		if example, ok := contract.Example(field, "text"); ok {
			report.Set(name, example)
		}
	}
	if len(contract.Validate(report)) > 0 {
		return ""
	}
	return value.JSON(report)
}

// graphOf falls back on the file for a run that rehearse run started.
func (s *Server) graphOf(state *live.State) (*flow.Graph, error) {
	text := state.Spec.Text
	if text == "" {
		saved, err := s.read()
		if err != nil {
			return nil, err
		}
		text = saved.Base
	}
	return s.parse(&source.File{Name: s.config.Document, Text: text}), nil
}

// addEvents returns the step at which the run stands.
func (v *runView) addEvents(routes routeIndex, entries []trace.Entry) (step string) {
	for _, e := range entries {
		switch {
		case e.Kind == trace.Route:
			v.Events = append(v.Events, routes.routeEvent(e))
			if to := e.Option("to"); to != "" {
				step = to
			}
		case e.Unanswered && v.Question != nil && v.Question.Kind != live.Unresolved: // shown as the question
		case e.Kind == trace.Turn || e.Kind == trace.Command || e.Kind == trace.Question:
			v.Events = append(v.Events, effect(step, e, v.Status == live.Running))
		}
	}
	return step
}

func (index routeIndex) routeEvent(e trace.Entry) event {
	route := routeView{Label: "retry"} // the one route that the file does not write
	if r := index[e.Subject]; r != nil {
		route = viewOfRoute(r)
	}
	ev := event{Kind: e.Kind, Title: route.Label, Outcome: e.Option("outcome")}
	if ev.Outcome != flow.Admitted || route.Count != "" { // else the title says it all
		ev.Words = route.Words
	}
	if from := e.Option("from"); from != "" {
		ev.Title = from + ": " + route.Label
	}
	if to := e.Option("to"); to != "" {
		ev.Title += " → " + to
	}
	if bound := e.Option("max"); bound != "" {
		ev.Bound = fmt.Sprintf("%s of %s used", e.Option("repeats"), bound)
	}
	return ev
}

func effect(step string, e trace.Entry, running bool) event {
	ev := event{Kind: e.Kind, Title: step, Words: e.Failure, Request: e.Request, Response: e.Response + e.Option("stderr")}
	switch {
	case e.Unanswered && running:
		ev.Outcome = "running"
	case e.Unanswered || e.Kind == trace.Command && e.Failure != "":
		ev.Outcome = "unresolved"
	case e.Failure != "":
		ev.Outcome = "failed"
	case e.Kind == trace.Turn:
		ev.Words = e.Agent + " replied"
	case e.Kind == trace.Question:
		ev.Words = "a person decided"
	case e.Option("exit") == "0":
		ev.Outcome = "passed"
	default:
		ev.Outcome, ev.Words = "failed", "exit code "+e.Option("exit")
	}
	for _, o := range e.Options {
		if o.Name == "withheld" {
			ev.Withheld = append(ev.Withheld, o.Value)
		}
	}
	return ev
}
