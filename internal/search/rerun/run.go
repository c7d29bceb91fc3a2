package rerun

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// The bound counts turns. These end a run that goes round without one.
const (
	responsesPerTurn = 20
	// questionsAfterEnd is how often a program may ask on once its input has ended.
	questionsAfterEnd = 2
)

// The reasons for which the search itself ends a run.
var (
	errBound     = errors.New("the run was ended at the bound")
	errBroken    = errors.New("an invariant fails here")
	errNoneLeft  = errors.New("no response is left")
	errTurn      = errors.New("the turn failed")
	errInputEnds = errors.New("end of input")
)

// A run is one start of the workflow, and its host.
type run struct {
	search *search
	path   path
	rules  []*rule
	queues map[string][]*response // what is left of the path's responses, by whom they are for
	past   past

	steps   []step
	request trace.Entry // the latest, as it was before its response
	moment  check.Moment
	breaks  map[*rule]explore.Verdict

	entries []trace.Entry
	outcome workflow.Outcome
	stderr  strings.Builder
	took    time.Duration
}

// A step is a request and its response.
type step struct {
	request  trace.Entry
	menu     *menu
	response *response
}

// run takes a path until the workflow ends, the bound is reached, or the rules are broken.
func (s *search) run(ctx context.Context, p path, rules []*rule) *run {
	r := &run{search: s, path: p, rules: rules, queues: map[string][]*response{}, breaks: map[*rule]explore.Verdict{}}
	for _, response := range p.responses {
		r.queues[response.to] = append(r.queues[response.to], response)
	}
	r.moment = check.Moment{State: new(check.State), Reached: s.coverage.reached}
	seam := &providers.Recorder{
		Host:   providers.Host{Agents: r, Person: r, Shell: r, Files: s.files.Clone()},
		Before: func(e *trace.Entry) error { return r.before(ctx, e) }, After: r.moment.State.Record,
	}
	s.starts.Add(1)
	began := time.Now()
	r.outcome = s.workflow.Run(ctx, workflow.Input{Seam: seam, Props: s.props, Observer: r.moment.State, Stderr: &r.stderr})
	r.entries, r.took = seam.Entries, time.Since(began)
	if r.moment.Next = nil; r.outcome.Failure == nil || r.outcome.Failure.Cause == workflow.Raised {
		r.moment.State.Finish(r.entries)
		r.moment.End = &r.outcome
		r.check(ctx)
	}
	s.coverage.note(ctx, r)
	return r
}

// before checks the rules ahead of an effect, even of one that lies past the bound.
func (r *run) before(ctx context.Context, e *trace.Entry) error {
	r.moment.Next, r.request = e, *e
	r.request.Options = slices.Clone(e.Options)
	r.check(ctx)
	switch bound := r.search.plan.Bound; {
	case allBroken(r.rules, func(rule *rule) bool { return r.breaks[rule].Status != "" }):
		return &providers.Halt{Err: errBroken}
	case e.Kind == trace.Turn && r.past.turns >= bound.Turns,
		len(r.steps) >= bound.Turns*responsesPerTurn,
		e.Kind == trace.Question && r.past.sinceInputEnded > questionsAfterEnd:
		return &providers.Halt{Err: errBound}
	}
	return nil
}

func (r *run) check(ctx context.Context) {
	for _, rule := range r.rules {
		if _, broken := r.breaks[rule]; !broken {
			if v := rule.at(ctx, &r.moment, r.search.options.Authority); v.Status != "" {
				r.breaks[rule] = v
			}
		}
	}
}

// endedBy reports whether the search ended the run for a reason.
func (r *run) endedBy(reason error) bool {
	return r.outcome.Failure != nil && errors.Is(r.outcome.Failure, reason)
}

// event returns what the workflow did after so many responses.
func (r *run) event(responses int) event {
	switch {
	case responses < len(r.steps):
		return event{request: r.steps[responses].request}
	case r.endedBy(errBound) || r.endedBy(errBroken) || r.endedBy(errNoneLeft):
		return event{request: r.request}
	case r.outcome.Failure != nil:
		return event{ending: r.outcome.Failure.Message}
	}
	return event{ending: "the program finished"}
}

func (r *run) responses() (all []*response) {
	for _, s := range r.steps {
		all = append(all, s.response)
	}
	return all
}

// respond returns the path's response to the latest request, or else the baseline's.
func (r *run) respond(m *menu) (*response, error) {
	var given *response
	switch queue := r.queues[m.to]; {
	case len(queue) > 0:
		given, r.queues[m.to] = queue[0], queue[1:]
	case r.path.baseline == scripted:
		return nil, &providers.Halt{Err: errNoneLeft}
	default:
		given = m.baselines[r.path.baseline]
	}
	r.steps = append(r.steps, step{r.request, m, given})
	r.past.add(&r.request, given)
	return given, nil
}

func (*run) Open(context.Context, providers.Config) error { return nil }

func (*run) SelectAgent(_ context.Context, selection providers.Selection) (string, error) {
	return selection.Name, nil
}

func (*run) SelectSession(_ context.Context, selection providers.Selection) (providers.Session, error) {
	return providers.Session{Name: selection.Name}, nil
}

func (r *run) Prompt(_ context.Context, prompt providers.Prompt) (providers.Reply, error) {
	r.search.coverage.offered(&prompt)
	given, err := r.respond(r.search.menus.forTurn(&prompt, &r.past))
	if err != nil {
		return providers.Reply{}, err
	}
	return given.reply, given.err
}

func (r *run) Ask(_ context.Context, question providers.Question) (providers.Answer, error) {
	given, err := r.respond(r.search.menus.forQuestion(question.Message, &r.past))
	if err != nil {
		return providers.Answer{}, err
	}
	return providers.Answer{Line: given.line}, given.err
}

func (r *run) Run(_ context.Context, command providers.Command) (providers.Result, error) {
	given, err := r.respond(r.search.menus.forCommand(command.Args[0]))
	if err != nil {
		return providers.Result{}, err
	}
	return given.result, nil
}

func (*run) Start(context.Context, providers.Command) (func() error, error) {
	return nil, &providers.Halt{Err: errors.New("a command in the background cannot be searched")}
}
