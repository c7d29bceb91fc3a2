package rerun

import (
	"slices"

	"github.com/rehearse/rehearse/trace"
)

// A past is what the menus of a run depend on, of all that has happened in it.
type past struct {
	turns, calls int
	agents       map[string]*agentPast
	// sinceInputEnded counts the questions from the one at which it did.
	sinceInputEnded int
	invented        []string // in whole replies, the latest first
}

type agentPast struct {
	turns    int
	prompts  []string
	lastCall string // a made-up word in it
}

func (p *past) agent(name string) *agentPast {
	if p.agents[name] == nil {
		if p.agents == nil {
			p.agents = map[string]*agentPast{}
		}
		p.agents[name] = new(agentPast)
	}
	return p.agents[name]
}

func (p *past) add(request *trace.Entry, given *response) {
	switch {
	case request.Kind == trace.Question && given.err != nil:
		p.sinceInputEnded++
	case request.Kind == trace.Turn:
		a := p.agent(request.Agent)
		p.turns, p.calls = p.turns+1, p.calls+len(given.reply.Calls)
		a.turns, a.prompts = a.turns+1, append(a.prompts, request.Request)
		if len(given.reply.Calls) == 0 {
			p.invented = slices.Concat(given.invented, p.invented)
		} else if len(given.invented) > 0 {
			a.lastCall = given.invented[0]
		}
	}
}
