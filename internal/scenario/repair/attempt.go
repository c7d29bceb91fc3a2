package repair

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// An attempt is one run of a scenario in which each request gets an old response
// or a new one, as its decisions say.
type attempt struct {
	workflow.PointsOnly
	*job
	decisions decisions
	choices   []choice // those that came up

	providers.Agents                // the script's, which select agents and sessions
	script           providers.Host // for agent lines and real commands
	current          *oldRun        // nil between runs
	contracts        workflow.Contracts
	points           map[trace.Kind]*workflow.Point // where the next request of each kind comes from

	cues      map[int]providers.Cue // of the lines that can be used, with their variables filled in
	exchanges []*exchange
	said      quotable
	visits    map[step][]*exchange
	taken     map[*oldResponse]*exchange
	next      int // the index in the past after the latest response that was taken
	// passedOver holds each response that fitted a request which got a new one, and
	// missed those whose -when kept them from one.
	passedOver map[*oldResponse]*exchange
	missed     map[*oldResponse]step

	result *scenario.Result
	judgement
}

// A step is a place in the workflow that asks for responses. Where a front end
// reports no points, all of a conversation is one step.
type step struct {
	pos          source.Pos
	kind         trace.Kind
	conversation string
}

// An exchange is a request and the response that it got.
type exchange struct {
	request trace.Entry
	stdin   string // of a command
	wording wording
	step    step
	visit   int // how many came before it at that step
	run     *oldRun

	// old is the response that it took, and repeats the one that it copied. Both
	// are nil if it was invented.
	old, repeats *oldResponse
	distance     float64 // from the request that old answered
	jumpedBack   bool
	cue          providers.Cue
	fields       []fieldChange
	// expected is the contract that it was made for, and met the one that the run applied.
	expected, met *schema.Schema
	probe         bool
	// tools are those that a program's turn offers, and line is set if its question takes a line of text.
	tools []providers.Tool
	line  bool
}

func (e *exchange) invented() bool { return e.old == nil && e.repeats == nil }

// origin returns the old response that it took or copied, or nil.
func (e *exchange) origin() *oldResponse { return cmp.Or(e.old, e.repeats) }

func (e *exchange) renamed() bool { return e.old != nil && !e.old.serves(&e.request) }

func (j *job) attempt(ctx context.Context, d decisions) *attempt {
	a := &attempt{
		job: j, decisions: d, points: map[trace.Kind]*workflow.Point{}, cues: map[int]providers.Cue{}, visits: map[step][]*exchange{},
		taken: map[*oldResponse]*exchange{}, passedOver: map[*oldResponse]*exchange{}, missed: map[*oldResponse]step{},
	}
	a.contracts.Noted = a.validating
	options := j.options()
	options.Responder, options.Observer, options.Sources.Contracts = a, a, &a.contracts
	a.result = j.scenario.Run(ctx, options)
	return a
}

func (a *attempt) Add(r scenario.Response) { a.cues[r.Line] = r.Cue }

func (a *attempt) Begin(start scenario.RunStart, script providers.Host) providers.Host {
	a.Agents, a.script, a.current = script.Agents, script, a.past.runBefore(start.Line)
	a.cues[start.Line] = providers.Cue{} // for the silence that ends it
	return providers.Host{Agents: a, Person: a, Shell: a, Files: script.Files}
}

func (a *attempt) End() {
	if delete(a.cues, a.current.Line); a.current.Open {
		clear(a.cues) // an open run takes what is left of the script with it
	}
	a.current = nil
	clear(a.points)
}

func (a *attempt) Reach(point *workflow.Point) {
	switch point.Kind {
	case workflow.PromptPoint:
		a.points[trace.Turn] = point
	case workflow.QuestionPoint:
		a.points[trace.Question] = point
	default:
		a.points[trace.Command] = point
	}
}

func (a *attempt) Prompt(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
	request := trace.Entry{Kind: trace.Turn, Agent: prompt.Agent, Session: prompt.Session.Name, Request: prompt.Text}
	e, err := a.respond(&exchange{request: request, tools: prompt.Tools}, a.known.compile(prompt.Schema))
	switch {
	case err != nil:
		return providers.Reply{}, err
	case e.old != nil && e.old.Follows:
		prompt.Agent, prompt.Session.Name = e.old.Conversation, ""
		return a.script.Agents.Prompt(ctx, prompt)
	}
	return e.script(prompt.Agent).Prompt(ctx, prompt)
}

func (a *attempt) Ask(ctx context.Context, question providers.Question) (providers.Answer, error) {
	e, err := a.respond(&exchange{request: trace.Entry{Kind: trace.Question, Request: question.Message}, line: question.Line}, a.known.compile(question.Schema))
	if errors.Is(err, errOpenEnd) || err == nil && e.old != nil && e.old.silent {
		return a.script.Person.Ask(ctx, question)
	}
	if err != nil {
		return providers.Answer{}, err
	}
	return e.script("").Ask(ctx, question)
}

func (a *attempt) Run(ctx context.Context, command providers.Command) (providers.Result, error) {
	shell, err := a.shell(command)
	if err != nil {
		return providers.Result{}, err
	}
	return shell.Run(ctx, command)
}

func (a *attempt) Start(ctx context.Context, command providers.Command) (stop func() error, err error) {
	shell, err := a.shell(command)
	if err != nil {
		return nil, err
	}
	return shell.Start(ctx, command)
}

// shell returns what answers a command. Made-up responses may lead anywhere, so
// after one, no command runs for real unless the golden has that very command.
func (a *attempt) shell(command providers.Command) (providers.Shell, error) {
	request := trace.Entry{Kind: trace.Command, Request: command.String()}
	scripted := slices.ContainsFunc(a.past.responses, func(o *oldResponse) bool { return o.Kind == trace.Command && a.left(o) })
	if scripted || !a.current.RealCommands {
		e, err := a.respond(&exchange{request: request, stdin: command.Stdin}, nil)
		if err != nil {
			return nil, err
		}
		return e.script(""), nil
	}
	madeUp := len(a.decisions) > 0 || slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return e.old == nil || len(e.fields) > 0 })
	ranBefore := a.current.golden != nil && slices.ContainsFunc(a.current.golden.Entries, func(e trace.Entry) bool {
		return e.Kind == trace.Command && e.Request == request.Request
	})
	if madeUp && !ranBefore {
		a.object(a.current.Line, "a made-up response would lead to a real command that no golden shows: %s", request.Request)
		return nil, halt(errors.New("the command is not run"))
	}
	return a.script.Shell, nil
}

var errOpenEnd = errors.New("the open run has used all its responses")

// halt stops a run as the script does when it has nothing to say.
func halt(reason error) error { return &providers.Halt{Err: scriptError{reason}} }

type scriptError struct{ error }

func (e scriptError) Unwrap() []error { return []error{e.error, providers.ErrScript} }

// respond fills in an exchange that has only its request.
func (a *attempt) respond(e *exchange, contract *schema.Schema) (*exchange, error) {
	if len(a.exchanges) == maxResponses {
		return nil, halt(errTooLong)
	}
	if a.current.Open && !slices.ContainsFunc(a.past.responses, a.left) {
		return nil, halt(errOpenEnd)
	}
	request := &e.request
	e.wording, e.run, e.step = a.said.wording(request.Request), a.current, step{kind: request.Kind, conversation: request.Conversation()}
	if point := a.points[request.Kind]; point != nil {
		e.step.pos, a.points[request.Kind] = point.Pos, nil
	}
	if noted := a.contracts.At(e.step.pos); contract == nil && len(noted) == 1 {
		contract = noted[0]
	}
	if e.visit, e.met, e.expected = len(a.visits[e.step]), contract, contract; contract == nil {
		e.expected = a.known.contract(e)
	}
	if old := a.match(e); old != nil {
		a.take(e, old)
	} else if last := a.lastVisit(e); last != nil && (last.old == nil || !last.old.Follows) {
		e.cue, e.repeats = last.cue, last.origin()
	} else {
		e.cue = a.invent(e)
	}
	a.said.add(e.cue.Text)
	a.exchanges, a.visits[e.step] = append(a.exchanges, e), append(a.visits[e.step], e)
	return e, nil
}

// lastVisit returns the exchange whose response a further round repeats. That
// keeps a loop going the way it went; a value chosen to end it could hide that
// the loop no longer ends where it should.
func (a *attempt) lastVisit(e *exchange) *exchange {
	if e.visit == 0 {
		return nil
	}
	last := a.visits[e.step][e.visit-1]
	// A model that always calls a tool is never done.
	if last.old != nil && last.old.silent || len(last.cue.Calls) > 0 || last.expected != e.expected && !fits(last.cue, e.expected) {
		return nil
	}
	return last
}

func (a *attempt) take(e *exchange, c *candidate) {
	e.cue, e.fields = a.mend(a.cues[c.Line], e)
	if c.copied {
		e.repeats, a.passedOver[c.oldResponse] = c.oldResponse, e
		return
	}
	e.old, e.distance, a.taken[c.oldResponse] = c.oldResponse, c.distance, e
	if !e.old.optional() {
		e.jumpedBack, a.next = c.index < a.next, c.index+1
	}
}

// left reports whether a response can still be given.
func (a *attempt) left(o *oldResponse) bool {
	_, given := a.cues[o.Line]
	return given && (a.taken[o] == nil || o.Cue.Always && o.asked == nil)
}

// script returns one that has just this exchange's response, for an agent if it is a reply.
func (e *exchange) script(agent string) *providers.Script {
	script, cue := new(providers.Script), e.cue
	cue.When = nil
	script.Reply(agent, cue)
	script.Answer(cue)
	script.Result(cue)
	return script
}
