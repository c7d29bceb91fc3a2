package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/trace"
)

// A judgement says how far an attempt is from the past.
//
// Where a golden tells the path, the scenario's expectations have no say in it, and
// its invariants never have. A search for responses that make the checks pass
// would find them for a broken workflow too.
type judgement struct {
	cost float64
	// strayed is set if it left the old path, and did not merely add to it.
	strayed bool
	// objections are the reasons not to keep it, even if every check passes.
	objections []scenario.Check
}

// What each difference from the past costs.
const (
	costReplacing  = 100 // a response that fits is dropped for a new one
	costWrongEnd   = 8
	costObjection  = 6
	costLostStep   = 4
	costJump       = 3 // back in the golden
	costOtherEnd   = 3 // for each part of the outcome
	costLostEffect = 2 // a write or a route, or a response of which no more is known
	costDistance   = 3
	costCheck      = 1.5
	costDetour     = 1   // a new response before the last old one
	costHandover   = 1.5 // to another agent, while the old one is still there
	costRename     = 0.5
	costOddValue   = 0.3  // a made-up value that is not the plainest
	costRemoval    = 0.05 // of a field
	costSlight     = 0.01
	costLeast      = 0.0001
)

func (a *attempt) judge() {
	if len(a.result.Runs) != len(a.past.runs) { // it was interrupted, or had no folder to run in
		a.stray(costReplacing)
		a.objections = append(a.result.Failures(), a.failure(1, "it did not get to all its runs"))
		return
	}
	for c := range a.decisions {
		if a.cost += costLeast / 10; c.about == inventing {
			a.cost += costOddValue
		}
	}
	a.judgeExchanges()
	a.judgeUnused()
	for i, run := range a.past.runs {
		a.judgeRun(run, a.result.Runs[i].Trace)
	}
	for _, c := range a.result.Failures() {
		switch run := a.past.runBefore(c.Pos.Line); {
		case c.Name == scenario.CheckRun:
			a.stray(costWrongEnd)
		case c.Name == scenario.CheckTurns, c.Name == scenario.CheckGolden, run == nil, run.golden != nil, a.isInvariant(&c):
		case c.Name != scenario.CheckScript && c.Name != scenario.CheckAuthority:
			a.stray(costCheck)
		}
	}
}

func (a *attempt) stray(cost float64) { a.cost, a.strayed = a.cost+cost, true }

func (a *attempt) object(line int, format string, args ...any) {
	a.stray(costObjection)
	a.objections = append(a.objections, a.failure(line, fmt.Sprintf(format, args...)))
}

// tail returns the exchanges of a run that come after its last old response.
func (a *attempt) tail(run *oldRun) []*exchange {
	all := lists.Filter(a.exchanges, func(e *exchange) bool { return e.run == run })
	for i, e := range slices.Backward(all) {
		if e.old != nil && !e.old.silent {
			return all[i+1:]
		}
	}
	return all
}

func (a *attempt) judgeExchanges() {
	tails := map[*exchange]bool{}
	for _, run := range a.past.runs {
		for _, e := range a.tail(run) {
			tails[e] = true
		}
	}
	for i, e := range a.exchanges {
		switch {
		case e.old != nil:
			a.judgeKept(e, a.exchanges[i+1:])
		case e.invented() && e.met != nil && len(issues(e.cue.Text, e.met)) > 0:
			a.object(e.run.Line, "no %s could be made up that meets the schema at %s; write one", noun(e.step.kind, e.step.conversation), e.step.pos)
		}
		if e.old == nil && !tails[e] {
			a.cost += costDetour
		}
	}
}

func (a *attempt) judgeKept(e *exchange, later []*exchange) {
	if e.old.asked != nil {
		a.cost += costDistance * e.distance
	}
	if e.jumpedBack && e.old.asked != nil {
		a.cost += costJump
	} else if e.jumpedBack {
		a.cost += costSlight // a script's order across conversations is only a hint
	}
	// At a step that is not new, a made-up value could steer round a fault and back to the old path.
	if first := a.passedOver[e.old]; first != nil && first.invented() && first.step == e.step && e.step.pos.File != "" {
		a.stray(costReplacing)
	}
	for _, change := range e.fields {
		if a.cost += costLeast; change.from != "" {
			a.cost += costRemoval
		}
	}
	if e.renamed() {
		cost := costRename
		if gone, _ := a.gone(e.run, e.old.Conversation, &e.request); !gone {
			cost = costHandover
		}
		a.cost += cost / float64(len(a.visits[e.step]))
		if a.stillAsked(e.old) && (e.old.asked == nil || e.distance > alike) {
			a.stray(costReplacing)
		}
	}
	a.judgeCalls(e)
	// A made-up correction would put a reply that nobody wrote in this one's place.
	corrected := len(later) > 0 && later[0].invented() && later[0].step.conversation == e.step.conversation
	if corrected && e.met != nil && !fallsShort(e.cue) && len(e.cue.Calls) == 0 && !e.old.silent && (!e.run.Fails || slices.ContainsFunc(later, func(e *exchange) bool { return e.old != nil })) {
		if found := issues(e.cue.Text, e.met); len(found) > 0 {
			a.object(e.old.Line, "this %s no longer meets its schema: %s", noun(e.old.Kind, ""), schema.Summary(found))
		}
	}
}

// stillAsked reports whether some request goes to a response's conversation.
func (a *attempt) stillAsked(o *oldResponse) bool {
	return slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return o.serves(&e.request) })
}

// unused lists the responses that the past gave and the attempt did not.
func (a *attempt) unused() []*oldResponse {
	return lists.Filter(a.past.responses, func(o *oldResponse) bool { return a.taken[o] == nil && !o.optional() })
}

func (a *attempt) judgeUnused() {
	rounds, objected := 0.0, map[int]bool{}
	for _, o := range a.unused() {
		// sibling finds the same step in a round that is still there.
		sibling := func(e *exchange) bool {
			return e.old != nil && e.old.Kind == o.Kind && e.old.Conversation == o.Conversation &&
				(o.asked == nil || e.old.asked != nil && a.known.between(e.old.wording, o.wording) < alike*clearlyLess)
		}
		// displaces finds another conversation's response in a turn that this one could have had.
		displaces := func(e *exchange) bool { return e.renamed() && o.serves(&e.request) }
		switch isRound := slices.ContainsFunc(a.exchanges, sibling); {
		case a.passedOver[o] != nil:
			a.stray(costReplacing)
		case isRound && o.asked != nil:
			rounds++
		case isRound && !slices.ContainsFunc(a.exchanges, displaces):
			a.stray(costLostEffect)
		default:
			a.stray(costLostStep)
		}
		_, missed := a.missed[o]
		lineIsUsed := slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return e.old != nil && e.old.Line == o.Line })
		if len(o.Cue.When) == 0 || objected[o.Line] || o.run.Open || !missed && (lineIsUsed || o.Cue.Spare || o.Cue.Always) {
			continue
		}
		objected[o.Line] = true
		when := words.List(lists.Map(o.Cue.When, func(text string) string { return fmt.Sprintf("%q", text) }), "and")
		if missed {
			a.object(o.Line, "the request for this %s no longer contains %s, which its -when demands", noun(o.Kind, ""), when)
		} else {
			a.object(o.Line, "nothing asks for this %s any more, and its -when demands %s", noun(o.Kind, ""), when)
		}
	}
	if rounds > 0 { // however many, they cost less than one detour
		a.stray(costDetour * rounds / (rounds + 1))
	}
}

func (a *attempt) judgeRun(run *oldRun, now *trace.Trace) {
	tail := lists.Filter(a.tail(run), func(e *exchange) bool { return e.old == nil })
	if run.Fails && now.Outcome.Status == trace.Failed {
		a.judgeFailure(run, tail, now.Outcome.Error)
	}
	before := a.cost
	if run.golden != nil {
		was, is := &run.golden.Outcome, &now.Outcome
		for _, same := range []bool{was.Result == is.Result, was.Error == is.Error, containsAll(is.Output, strings.Split(was.Output, "\n"))} {
			if !same {
				a.stray(costOtherEnd)
			}
		}
		reached := effects(now)
		for effect := range effects(run.golden) {
			if !reached[effect] {
				a.stray(costLostEffect)
			}
		}
	}
	// Past the old path, the shortest way to some other end is no better than the likeliest.
	if a.cost == before {
		a.cost += costSlight * float64(len(tail))
	}
}

// judgeFailure objects if a run that must fail may now fail for another reason,
// since "! run" alone would take any.
func (a *attempt) judgeFailure(run *oldRun, tail []*exchange, now string) {
	if c := a.result.Check(scenario.CheckScript); c != nil && c.Status.Bad() {
		return
	}
	invented := slices.ContainsFunc(tail, (*exchange).invented)
	if run.golden != nil {
		was := run.golden.Outcome.Error
		distance := a.known.distance(was, now)
		if a.cost += distance; was != "" && was != now && (invented || distance > alike && !a.lastIsLast(run)) {
			a.object(run.Line, "the run now fails for another reason: %s\nIt was: %s", now, was)
		}
	} else if invented || !a.lastIsLast(run) {
		a.object(run.Line, "the run may now fail for another reason, and has no golden to tell: %s", now)
	}
}

// lastIsLast reports whether a run's last response is of the same conversation as
// the one that ended it before, and fails if that did.
func (a *attempt) lastIsLast(run *oldRun) bool {
	olds := lists.Filter(a.past.responses, func(o *oldResponse) bool { return o.run == run && !o.optional() })
	news := lists.Filter(a.exchanges, func(e *exchange) bool { return e.run == run && e.old != nil })
	if len(olds) == 0 || len(news) == 0 {
		return len(olds) == len(news)
	}
	was, is := olds[len(olds)-1], news[len(news)-1].old
	if run.golden == nil && !slices.ContainsFunc(a.unused(), func(o *oldResponse) bool { return o.run == run }) {
		return true // the script need not be in the order of the run
	}
	return was.Kind == is.Kind && was.Conversation == is.Conversation && was.Cue.Failure == is.Cue.Failure
}

// effects returns what shows a trace's path, besides its requests.
func effects(t *trace.Trace) map[string]bool {
	found := map[string]bool{}
	for _, e := range t.Entries {
		switch e.Kind {
		case trace.Write:
			found["write "+e.Subject] = true
		case trace.Route:
			found["go to "+e.Option("to")] = true
		}
	}
	return found
}
