package rerun

import (
	"math/big"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A tally counts the runs of a search, and sorts them by what they did.
type tally struct {
	runs, routes, stopped  int
	fewestTurns, mostTurns int
	// wentRound says that some run was ended at the bound before its last turn.
	wentRound  bool
	guards     []workflow.Guard
	outcomes   []explore.Outcome
	behaviours []*run

	outcomeAt map[string]int
	seen      map[string]bool // the shapes of runs and of routes
}

func (t *tally) add(r *run, keepBehaviours bool) {
	if t.runs++; t.runs == 1 {
		t.fewestTurns, t.guards, t.outcomeAt, t.seen = r.past.turns, r.outcome.Guards, map[string]int{}, map[string]bool{}
	}
	t.fewestTurns, t.mostTurns = min(t.fewestTurns, r.past.turns), max(t.mostTurns, r.past.turns)
	if r.endedBy(errBound) {
		t.stopped++
		t.wentRound = t.wentRound || r.request.Kind != trace.Turn
	}
	o := outcomeOf(r)
	i, known := t.outcomeAt[string(o.Status)+o.Summary]
	if !known {
		i, t.outcomes = len(t.outcomes), append(t.outcomes, o)
		t.outcomeAt[string(o.Status)+o.Summary] = i
	}
	t.outcomes[i].Paths.Add(t.outcomes[i].Paths, big.NewInt(1))
	if keepBehaviours && t.isNew("run", r.responses(), r.choices()+r.event(len(r.steps)).String()+o.Summary) {
		t.behaviours = append(t.behaviours, r)
	}
}

// choices names the tools that a run calls and the answers that it gets, whose
// effects may lie wholly inside the program.
func (r *run) choices() string {
	var all []string
	for _, response := range r.responses() {
		all = append(append(all, response.line), lists.Map(response.reply.Calls, func(c providers.Call) string { return c.Name })...)
	}
	return strings.Join(all, "\n")
}

// route counts a route, and marks it if it is novel.
func (t *tally) route(r *route) *route {
	t.routes++
	r.novel = t.isNew("route", r.taken, "")
	return r
}

// isNew reports whether no earlier run or route had responses for the same sites, and the same ending.
func (t *tally) isNew(sort string, responses []*response, ending string) bool {
	shape := strings.Join(append(lists.Map(responses, func(r *response) string { return r.to }), sort, ending), "\n")
	seen := t.seen[shape]
	t.seen[shape] = true
	return !seen
}
