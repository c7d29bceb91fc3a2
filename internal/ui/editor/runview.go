package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A runView is a run as the page shows it, with the graph that it began with.
type runView struct {
	runSummary
	// Words says how it ended, or why it is suspended.
	Words string `json:"words"`
	// WorkDir is where its checks run.
	WorkDir string `json:"workDir,omitempty"`
	// Caveat says how the graph that is shown may differ from the one that runs.
	Caveat string `json:"caveat,omitempty"`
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

func (s *Server) viewOfRun(id string) *runView {
	summary, state, err := s.lookAt(id)
	if err != nil {
		return &runView{runSummary: summary, Words: err.Error(), Trail: &trail{}}
	}
	g, caveat := s.graphOf(state)
	routes := indexRoutes(g)
	v := &runView{
		runSummary: summary, Words: s.forPage(state.Reason), WorkDir: state.Spec.WorkDir, Caveat: caveat,
		AutomationStopped: state.AutomationStopped, Question: state.Question, Diagram: picture(g), Trail: routes.trail(state.Entries),
	}
	if result, err := value.Parse(string(state.Result)); err == nil && result != nil && state.Ended {
		v.Words = ending(g, result)
	}
	if fault := s.executors.fault(state); fault != nil {
		v.Fault = s.forPage(fault.Error())
	}
	switch step := g.Step(v.addEvents(routes, state.Attempts())); {
	case step == nil || v.Question == nil:
	case v.Question.Kind == live.Reply && step.Report != nil:
		v.replying, v.Example = step, exampleOf(step.Report)
	case v.Question.Kind == live.Unresolved:
		v.Question.Offered = sayWhereMovingOnLeads(v.Question.Offered, step)
	}
	return v
}

func sayWhereMovingOnLeads(offered []live.Decision, step *flow.Step) []live.Decision {
	if i := slices.IndexFunc(offered, func(d live.Decision) bool { return d.Name == live.MoveOn }); i >= 0 && step.Unresolved != nil {
		offered[i].Note = "leave it unresolved, and " + step.Unresolved.Words()
	}
	return offered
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

// graphOf returns the graph that a run began with. One that rehearse run started
// goes on with the file as it is now, and an old journal holds no copy.
func (s *Server) graphOf(state *live.State) (g *flow.Graph, caveat string) {
	text := state.Spec.Text
	if text == "" {
		saved, _ := s.read() // a file that cannot be read has changed
		switch text = cmp.Or(state.Spec.Original, saved.Base); {
		case state.Spec.Original == "":
			caveat = "This run kept no copy of its graph, so the diagram is of the file as it is now."
		case text != saved.Base && !state.Ended:
			caveat = "The file has changed since this run began. The run is shown as it began, but goes on with the file as it is now."
		}
	}
	return s.parse(&source.File{Name: s.config.Document, Text: text}), caveat
}

// addEvents returns the step at which the run stands.
func (v *runView) addEvents(routes routeIndex, entries []trace.Entry) (step string) {
	for i, e := range entries {
		switch last := i == len(entries)-1; {
		case e.Kind == trace.Route:
			v.Events = append(v.Events, routes.routeEvent(e))
			if to := e.Option("to"); to != "" {
				step = to
			}
		case last && e.Unanswered && v.Question != nil && v.Question.Kind != live.Unresolved: // shown as the question
		case workflow.IsRequest(e.Kind):
			v.Events = append(v.Events, effect(step, e, last, v.Status))
		}
	}
	return step
}

func (index routeIndex) routeEvent(e trace.Entry) event {
	// The file has no route for a retry, and may have been edited under the run.
	route := routeView{Label: e.Subject[strings.LastIndexByte(e.Subject, '.')+1:]}
	if r := index[e.Subject]; r != nil {
		if route = viewOfRoute(r); !explains(r, e) {
			route.Words = ""
		}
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

// explains reports whether a route, as it is written, could have made a transition.
func explains(r *flow.Route, e trace.Entry) bool {
	return slices.Contains([]string{"", r.To.Name, r.AtLimit.Name}, e.Option("to")) && cmp.Or(e.Option("max"), "0") == strconv.Itoa(r.Max)
}

// clipped keeps both ends of a long text, since the page asks for a run again and again.
func clipped(text string) string {
	const kept = 32 << 10
	if len(text) <= 3*kept {
		return text
	}
	return fmt.Sprintf("%s\n… the journal has %d more bytes here …\n%s", text[:kept], len(text)-2*kept, text[len(text)-kept:])
}

// effect describes what a step did. The last one of a run shares its status.
func effect(step string, e trace.Entry, last bool, status trace.Status) event {
	ev := event{Kind: e.Kind, Title: step, Words: e.Failure, Request: clipped(e.Request), Response: clipped(e.Response + e.Option("stderr"))}
	switch {
	case last && status == live.Running && e.Unanswered:
		ev.Outcome = "running"
	case last && status == live.Failed && e.Failure != "":
		ev.Outcome = "failed"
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
