package repair

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/sessionname"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A candidate is an old response that a request could get.
type candidate struct {
	*oldResponse
	distance float64 // between the two requests; a guess if there is no golden
	doubt    float64 // the distance, and whatever else speaks against it
	// copied is set if the request gets only a copy, and the response waits for a later one.
	copied bool
}

// What speaks against a candidate, on the scale of distances.
const (
	doubtUnknown     = 0.4 // no golden tells what it answered
	doubtAnySession  = 0.02
	doubtRenamed     = 0.08
	doubtComputed    = 0.1 // it is renamed, and the old name may yet be computed
	doubtPassed      = 0.3 // the run has gone past it
	doubtOtherFields = 0.4
	// A later response gets ahead of an earlier one only if its doubt is this much less.
	clearlyLess = 0.7
)

// The ways to treat all visits to a step.
const (
	byDoubt = iota
	asOld
	asNew
	treatments
)

// match returns the old response that a request gets, or nil if it needs a new one.
func (a *attempt) match(e *exchange) *candidate {
	candidates := a.candidates(e)
	if len(candidates) == 0 {
		return nil
	}
	best := candidates[0]
	fitting := best.silent || fits(best.Cue, e.expected)
	if best.doubt == 0 && best.index == a.next || best.optional() && !best.silent && fitting && best.serves(&e.request) {
		return best
	}
	options := slices.Concat(candidates, []*candidate{nil})
	treatment := a.choose(choice{about: matching, step: e.step, visit: -1, options: treatments})
	if treatment == asNew || treatment == byDoubt && (best.doubt > alike || a.isFurtherRound(e, best)) {
		options = append([]*candidate{nil}, candidates...)
	}
	if e.visit == 0 && best.asked != nil && fitting && best.serves(&e.request) && !best.silent && !best.Follows {
		options = append(options, &candidate{oldResponse: best.oldResponse, copied: true})
	}
	chosen := options[a.choose(choice{about: matching, step: e.step, visit: e.visit, options: len(options)})]
	if chosen == nil && fitting && best.distance <= alike && best.serves(&e.request) && !best.optional() && !a.isFurtherRound(e, best) {
		a.passedOver[best.oldResponse] = e
	}
	return chosen
}

// isFurtherRound reports whether a request is more like the last one at its step
// than like any that is still to come.
func (a *attempt) isFurtherRound(e *exchange, best *candidate) bool {
	last := a.lastVisit(e)
	if last == nil {
		return false
	}
	old, distance := last.origin(), best.distance // a new name is no sign of a new round
	if best.index < a.next {
		distance = best.doubt
	}
	return old != nil && old.asked != nil && a.known.between(e.wording, old.wording) < clearlyLess*distance
}

// candidates lists the responses that a request could get, the likeliest first.
// Of those that are about as likely, only the first in each conversation is
// listed. So a loop's rounds stay in order, whatever another order would let pass.
func (a *attempt) candidates(e *exchange) []*candidate {
	type group struct {
		conversation string
		passed       bool
	}
	var found []*candidate
	least := map[group]float64{}
	for _, o := range a.past.responses {
		g := group{o.Conversation, o.index < a.next && o.asked != nil}
		doubt, seen := least[g]
		if o.Kind != e.request.Kind || !a.left(o) || seen && doubt == 0 {
			continue
		}
		if c := a.candidate(e, o); c != nil && (!seen || c.doubt < clearlyLess*doubt) {
			found, least[g] = append(found, c), c.doubt
		}
	}
	idle := func(c *candidate) bool { return c.optional() && c.run.golden != nil }
	if needed := lists.Filter(found, func(c *candidate) bool { return !idle(c) }); len(needed) > 0 {
		found = needed
	}
	slices.SortStableFunc(found, func(x, y *candidate) int { return cmp.Compare(x.doubt, y.doubt) })
	// Another agent's response is no match where one of the agent's own is a better one.
	if i := slices.IndexFunc(found, func(c *candidate) bool { return c.serves(&e.request) && c.asked != nil && c.doubt <= alike }); i >= 0 {
		found = append(found[:i], lists.Filter(found[i:], func(c *candidate) bool { return c.serves(&e.request) })...)
	}
	return a.withoutMissed(e, found)
}

// withoutMissed leaves out the responses whose -when the request lacks. One that
// has missed a request at some step does not get a second chance there.
func (a *attempt) withoutMissed(e *exchange, candidates []*candidate) []*candidate {
	misses := func(c *candidate) bool {
		at, missed := a.missed[c.oldResponse]
		return missed && at == e.step || !e.contains(a.cues[c.Line].When)
	}
	if len(candidates) > 0 && misses(candidates[0]) {
		a.missed[candidates[0].oldResponse] = e.step
	}
	return slices.DeleteFunc(candidates, misses)
}

// contains reports whether the request, with a command's input, holds each text of a -when.
func (e *exchange) contains(texts []string) bool {
	if e.stdin != "" {
		return containsAll(e.request.Request+"\n"+e.stdin, texts)
	}
	return containsAll(e.request.Request, texts)
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

// candidate weighs a response for a request, and returns nil if it is out of the question.
func (a *attempt) candidate(e *exchange, o *oldResponse) *candidate {
	c := &candidate{oldResponse: o, distance: doubtUnknown}
	if o.asked != nil {
		c.distance = a.known.between(e.wording, o.wording)
	} else if a.overtaken(o) {
		return nil
	}
	c.doubt = c.distance
	if o.asked != nil && o.index < a.next {
		if c.doubt += doubtPassed; c.distance > alike {
			return nil
		}
	}
	if o.asked == nil && !o.silent && !fits(o.Cue, e.expected) {
		c.doubt += doubtOtherFields
	}
	if o.serves(&e.request) {
		if o.asked == nil && o.Conversation != e.request.Conversation() {
			c.doubt += doubtAnySession
		}
		return c
	}
	c.doubt += doubtRenamed
	switch gone, sure := a.gone(e.run, o.Conversation, &e.request); {
	case o.asked != nil && c.distance <= alike:
	case !gone:
		return nil
	case !sure:
		c.doubt += doubtComputed
	}
	return c
}

// overtaken reports whether a later response of the same conversation has been given.
func (a *attempt) overtaken(o *oldResponse) bool {
	for _, e := range slices.Backward(a.exchanges) {
		if e.old != nil && e.old.Kind == o.Kind && e.old.Conversation == o.Conversation {
			return e.old.Line > o.Line
		}
	}
	return false
}

// gone reports whether the workflow lacks the name in which an old conversation
// differs from a request, and whether it is sure that no run computes it.
func (a *attempt) gone(run *oldRun, conversation string, request *trace.Entry) (gone, sure bool) {
	names := a.names(run.Workflow)
	if session, sameAgent := strings.CutPrefix(conversation, request.Agent+"/"); sameAgent {
		return !slices.Contains(names.Sessions, session) && !slices.Contains(names.Numbered, sessionname.Base(session)), !names.Computed
	}
	agent, _, _ := strings.Cut(conversation, "/")
	return !slices.Contains(names.Agents, agent) && !slices.Contains(names.Agents, conversation), !names.Computed
}

// hasAgent reports whether the workflow names an agent, or has asked it.
func (a *attempt) hasAgent(run *oldRun, agent string) bool {
	return slices.Contains(a.names(run.Workflow).Agents, agent) ||
		slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return e.request.Agent == agent })
}

func (j *job) names(w workflow.Workflow) workflow.Names {
	names, found := j.known.names[w]
	if !found {
		names = workflow.Names{Computed: true}
		if named, ok := w.(workflow.Named); ok {
			names = named.Names()
		}
		j.known.names[w] = names
	}
	return names
}
