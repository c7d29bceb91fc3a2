package flow_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// generate returns a graph whose plain routes lead forward, and whose repeats
// lead back to steps that no other repeat does.
func generate(r *rand.Rand) string {
	size := 3 + r.IntN(7)
	returnedTo := map[int]bool{}
	forward := func(i int) string { return fmt.Sprint("s", i+1+r.IntN(min(size-i, 3))) }
	route := func(i int, plain string) string {
		if back := r.IntN(i + 1); r.IntN(2) == 0 && !returnedTo[back] {
			returnedTo[back] = true
			return fmt.Sprintf("{returnTo: s%d, max: %d, atLimit: %s}", back, 1+r.IntN(3), plain)
		}
		return plain
	}
	var b strings.Builder
	fmt.Fprintf(&b, "version: 1\nstart: s0\nmaxVisits: %d\nsteps:\n", 1+r.IntN(25))
	for i := range size {
		next := route(i, fmt.Sprint("s", i+1))
		switch kind := r.IntN(4); {
		case kind == 0 || i == 0:
			fmt.Fprintf(&b, "  s%d: {kind: agent, agent: x, prompt: p, report: {n: {type: integer}}, next: %s}\n", i, next)
		case kind == 1 && r.IntN(3) == 0:
			fmt.Fprintf(&b, "  s%d: {kind: check, command: t, next: %s}\n", i, next)
		case kind == 1:
			fmt.Fprintf(&b, "  s%d: {kind: check, command: t, next: %s, unresolved: %s}\n", i, next, route(i, forward(i)))
		case kind == 2:
			fmt.Fprintf(&b, "  s%d: {kind: decision, rules: [{when: {field: s0.n, op: gt, value: %d}, to: %s}], otherwise: %s}\n", i, r.IntN(3), route(i, forward(i)), next)
		default:
			fmt.Fprintf(&b, "  s%d: {kind: gate, question: q, decisions: {a: %s, b: %s, c: %s}}\n", i, next, route(i, forward(i)), route(i, forward(i)))
		}
	}
	fmt.Fprintf(&b, "  s%d: {kind: end}\n", size)
	return b.String()
}

// A chanceWorld answers at random, and leaves questions to the test.
type chanceWorld struct {
	world
	r        *rand.Rand
	question providers.Question
}

func (w *chanceWorld) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	return providers.Reply{Text: fmt.Sprintf(`{"n":%d}`, w.r.IntN(4))}, nil
}

func (w *chanceWorld) Run(ctx context.Context, c providers.Command) (providers.Result, error) {
	w.responses = []string{[]string{"0", "1", "crash"}[w.r.IntN(3)]}
	return w.world.Run(ctx, c)
}

func (w *chanceWorld) Ask(ctx context.Context, q providers.Question) (providers.Answer, error) {
	w.question = q
	return w.world.Ask(ctx, q)
}

func TestGeneratedGraphs(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		text := generate(r)
		wf, g := load(t, text), parse(text)
		for range 5 {
			w := &chanceWorld{r: r, world: world{stopAfter: r.IntN(2) * r.IntN(15)}}
			playOut(t, wf, w, seen)
			audit(t, g, w, seen)
			if t.Failed() {
				t.Fatalf("seed %d:\n%s\n%s", seed, text, strings.Join(w.routes(), "\n"))
			}
		}
	}
	for _, what := range []string{flow.Admitted, flow.Limit, flow.VisitLimit, flow.AutomationStopped, "withheld", "retry"} {
		if seen[what] < 50 {
			t.Errorf("the graphs came to %s only %d times", what, seen[what])
		}
	}
}

// playOut runs to the end. At each question it first gives every decision to a
// fork, to see that just the offered ones are taken.
func playOut(t *testing.T, wf workflow.Forkable, w *chanceWorld, seen map[string]int) {
	t.Helper()
	w.seam = &providers.Recorder{Host: providers.Host{Agents: w, Person: w, Shell: w, Brake: w}}
	m := wf.Start(workflow.Input{Seam: w.seam})
	for range 200 {
		if outcome := m.Run(t.Context()); outcome.Failure == nil || outcome.Failure.Message != "no response" {
			if outcome.Failure != nil && !strings.Contains(outcome.Failure.Message, "cannot start") {
				t.Errorf("the run ended with %s", summary(outcome))
			}
			return
		}
		q, mark := w.question, len(w.seam.Entries)
		for i, d := range slices.Concat(q.Offered, q.Withheld) {
			fork := m.Fork(nil)
			w.responses = []string{decide(d.Name)}
			fork.Run(t.Context())
			after := w.seam.Entries[mark+1:]
			if i >= len(q.Offered) {
				if seen["withheld"]++; len(after) > 0 || keyOf(fork) != keyOf(m) {
					t.Errorf("the withheld decision %s changed the run", d.Name)
				}
			} else if want := map[bool]string{true: flow.Limit, false: flow.Admitted}[strings.HasPrefix(d.Note, "at its limit")]; after[0].Option("outcome") != want {
				t.Errorf("%s was offered as %q, and came to %v", d.Name, d.Note, after[0].Options)
			}
			w.seam.Entries = w.seam.Entries[:mark]
		}
		if q.Offered == nil { // it waits for automation to be allowed again
			return
		}
		w.responses = []string{decide(q.Offered[w.r.IntN(len(q.Offered))].Name)}
	}
	t.Error("the run does not end")
}

// audit counts visits and repeats afresh from the trace, and holds each
// transition and each offer to the outcome that those counts demand.
func audit(t *testing.T, g *flow.Graph, w *chanceWorld, seen map[string]int) {
	t.Helper()
	routes := map[string]*flow.Route{"start": g.Start}
	for _, s := range g.Steps {
		routes[s.Path+".retry"] = &flow.Route{To: flow.Target{Step: s}}
		for _, r := range s.Routes() {
			routes[r.Path] = r
		}
	}
	visits, repeats := 0, map[*flow.Route]int{}
	expect := func(r *flow.Route) (string, *flow.Step) {
		outcome, to := flow.Admitted, r.To.Step
		if r.Repeat && repeats[r] == r.Max {
			outcome, to = flow.Limit, r.AtLimit.Step
		}
		if to.Kind.Automated() && w.stopAfter > 0 && visits >= w.stopAfter {
			return flow.AutomationStopped, nil
		} else if to.Kind.Automated() && visits == g.MaxVisits {
			return flow.VisitLimit, nil
		}
		return outcome, to
	}
	var at *flow.Step
	crashed := map[*flow.Step]bool{}
	for _, e := range w.seam.Entries {
		switch e.Kind {
		case trace.Command:
			if crashed[at] {
				t.Errorf("%s ran again by itself", at.Name)
			}
			crashed[at] = e.Failure != ""
		case trace.Question:
			if clear(crashed); e.Response == decide("retry") {
				seen["retry"]++
			}
			for _, r := range at.Decisions {
				offered := slices.ContainsFunc(e.Options, func(o trace.Option) bool { return o.Name == "offered" && strings.HasPrefix(o.Value, r.Label+":") })
				if _, to := expect(r); e.Request == "q" && offered != (to != nil) {
					t.Errorf("%s: offered is %v", r.Path, offered)
				}
			}
		case trace.Route:
			r := routes[e.Subject]
			outcome, to := expect(r)
			if seen[outcome]++; outcome == flow.Admitted {
				repeats[r]++
			}
			if e.Option("outcome") != outcome || g.Step(e.Option("to")) != to || r.Repeat && e.Option("repeats") != strconv.Itoa(repeats[r]) {
				t.Errorf("%s: %v, want %s after %d repeats", e.Subject, e.Options, outcome, repeats[r])
			}
			if to != nil {
				if at = to; to.Kind.Automated() {
					visits++
				}
			}
		}
	}
}
