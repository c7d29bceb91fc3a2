package explore_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/explore"
	"github.com/rehearse/rehearse/internal/explore/classes"
	"github.com/rehearse/rehearse/internal/origin"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// An author writes random workflows: nested loops, components, counters, state
// carried between rounds, spreads and ternaries.
type author struct {
	*rand.Rand
	effects int // how many more responses the longest path may take
}

const replySchema = `{{type: "object", additionalProperties: false, required: ["ok", "n", "s"],
	properties: {ok: {type: "boolean"}, n: {type: "integer"}, s: {type: "string"}}}}`

const prelude = `<Let as="k" value={0} /><Let as="v" value={{ok: false, n: 0, s: ""}} />
<Let as="w" value={v} /><Let as="flag" value={false} /><Let as="note" value="" />`

func (a *author) pick(options ...string) string { return options[a.IntN(len(options))] }

func (a *author) condition() string {
	one := func() string {
		return a.pick("v.ok", "!v.ok", "w.ok", "flag", "k > 0", "k % 2 === 0", "v.n > 2", "w.n === 2", "!w.s", "w.ok === v.ok")
	}
	return a.pick(one(), one()+" && "+one(), one()+" || "+one(), "("+one()+" ? "+one()+" : flag)")
}

func (a *author) block(depth, times int, inLoop, mayCall bool) string {
	var b strings.Builder
	for range 2 + a.IntN(3) {
		b.WriteString(a.statement(depth, times, inLoop, mayCall))
	}
	return b.String()
}

func (a *author) statement(depth, times int, inLoop, mayCall bool) string {
	spend := func(n int) bool {
		if a.effects < n*times {
			return false
		}
		a.effects -= n * times
		return true
	}
	switch n := a.IntN(14); {
	case n < 3 && spend(1):
		return `<Prompt agent="a" as="r" throwOnError>About {note}</Prompt><Parse as="v" schema=` + replySchema + `>{r}</Parse>`
	case n == 3 && spend(1):
		return `<Elicit as="w" schema=` + replySchema + `>Really {v.s}?</Elicit>`
	case n == 4 && spend(1):
		return `<Prompt agent="b" as="note">Note {w.s} {k}</Prompt>`
	case n == 5 && mayCall && spend(1):
		return `<Part given={{...w, ok: ` + a.pick("flag", "v.ok") + `}} as="part" /><Let as="w" value={part.got} /><Let as="flag" value={part.flag} />`
	case n < 8 && depth > 0:
		return `<If condition={` + a.condition() + `}>` + a.block(depth-1, times, inLoop, mayCall) +
			a.pick("", `<Else>`+a.block(0, times, inLoop, mayCall)+`</Else>`) + `</If>`
	case n < 10 && depth > 0:
		return `<Loop max={2}>` + a.block(depth-1, 2*times, true, mayCall) + `</Loop>`
	case n == 10 && inLoop:
		return `<If condition={` + a.condition() + `}><Break /></If>`
	case n == 11 && depth > 0:
		return `<Each in={[1]} let="i">` + a.block(depth-1, times, inLoop, mayCall) + `</Each>`
	}
	return a.pick(`<Let as="k" value={k + 1} />`, `<Let as="w" value={v} />`, `<Let as="w" value={{...w, ok: v.ok}} />`,
		`<Let as="flag" value={!!(`+a.condition()+`)} />`, `<Let as="v" value={flag ? w : v} />`, `<Let as="note">{note}{v.s}</Let>`,
		`<File path="f">{k}</File><File path="f" as="note" />`)
}

func generated(t *testing.T, seed uint64, effects int) (explore.Subject, string) {
	a := &author{rand.New(rand.NewPCG(seed, 1)), 1}
	part := "---\nprops:\n  given: {type: object}\nreturns:\n  got: {type: object}\n  flag: {type: boolean}\n---\n" + prelude +
		`<Let as="w" value={props.given} />` + a.block(1, 1, false, false) + `<Return value={{got: v.ok ? v : w, flag}} />`
	a.effects = effects
	body := prelude + a.block(3, 1, false, true) + a.block(2, 1, false, true)
	root := a.pick("---\nreturns: {type: object}\n---\n"+body+`<Return value={{k, flag, ok: w.ok, note}} />`, body+"{k} {flag} {w.ok} {note}")
	return document(t, root, "Part", part), root + "\n\n" + part
}

func digest(r *explore.Result) (lines []string) {
	lines = append(lines, fmt.Sprint(r.Paths, r.FewestTurns, r.MostTurns, r.Gaps, r.Untaken))
	for _, o := range r.Outcomes {
		lines = append(lines, fmt.Sprint(o.Paths, o.Status, o.Summary, len(o.Example.Responses)))
	}
	for _, v := range r.Verdicts {
		line := fmt.Sprint(v.Check, v.Status)
		if v.Counterexample != nil {
			line += fmt.Sprint(len(v.Counterexample.Path.Responses))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func TestMergingChangesNothing(t *testing.T) {
	t.Parallel()
	invariants := []string{
		"count('a') < 3 || said('a')?.ok", "!entered('Part') || !after('person', 'a') || answer.ok", "!done || returned('Part')?.flag !== true",
	}
	merged, unmerged, violated := 0, 0, 0
	for seed := range uint64(300) {
		level, effects := classes.Repair, 3
		if seed%10 == 0 {
			level, effects = classes.All, 2
		}
		subject, text := generated(t, seed, effects)
		with := search(t, subject, explore.Options{Classes: level}, invariants...)
		without := search(t, subject, explore.Options{Classes: level, NoMerge: true}, invariants...)
		if diff := cmp.Diff(digest(without), digest(with)); diff != "" || !with.Complete() || with.Broken() != nil {
			t.Fatalf("seed %d: gaps %v, broken %v (-unmerged +merged)\n%s\n%s", seed, with.Gaps, with.Broken(), diff, text)
		}
		merged, unmerged = merged+with.States, unmerged+without.States
		if slices.ContainsFunc(with.Verdicts, func(v explore.Verdict) bool { return v.Status == explore.Violated }) {
			violated++
		}
	}
	if merged*3 > unmerged*2 || violated < 10 {
		t.Errorf("the workflows test too little: %d states merged to %d, and %d had a violation", unmerged, merged, violated)
	}
}

// Every run on concrete replies must take, point for point, the route of some path.
func TestConcreteRunsFollowSearchedRoutes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		subject, text := generated(t, seed, 3)
		routes := map[string]bool{}
		for _, path := range explore.EveryPath(t.Context(), subject, classes.Repair) {
			routes[fmt.Sprint(run(t, subject, scripted(path.Responses)).points)] = true
		}
		r := rand.New(rand.NewPCG(seed, 2))
		for range 20 {
			got := run(t, subject, func(question bool) (string, error) {
				if !question && r.IntN(8) == 0 {
					return "no JSON here", nil
				}
				return fmt.Sprintf(`{"ok":%v,"n":%d,"s":%q}`, r.IntN(2) == 0, r.IntN(9)-2, []string{"", "some", "more"}[r.IntN(3)]), nil
			})
			if !routes[fmt.Sprint(got.points)] {
				t.Fatalf("seed %d: none of the %d routes is %v\n%s", seed, len(routes), got.points, text)
			}
		}
	}
}

// A concrete is the host and the observer of an ordinary run.
type concrete struct {
	*providers.Script
	respond func(question bool) (string, error)
	points  []workflow.Point
}

func scripted(responses []classes.Class) func(bool) (string, error) {
	return func(bool) (string, error) {
		if len(responses) == 0 {
			return "", providers.Suspend("the path is too short")
		}
		response := responses[0]
		if responses = responses[1:]; response.Kind == classes.Failure {
			return "", errors.New("failed")
		}
		return response.Text, nil
	}
}

func run(t *testing.T, subject explore.Subject, respond func(bool) (string, error)) *concrete {
	c := &concrete{Script: &providers.Script{}, respond: respond}
	seam := &providers.Recorder{Host: providers.Host{Agents: c, Person: c, Files: subject.Files.Clone()}}
	subject.Workflow.Start(workflow.Input{Seam: seam, Props: subject.Props, Observer: c}).Run(t.Context())
	return c
}

func (c *concrete) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	text, err := c.respond(false)
	return providers.Reply{Text: text}, err
}

func (c *concrete) Ask(context.Context, providers.Question) (providers.Answer, error) {
	text, err := c.respond(true)
	return providers.Answer{JSON: text}, err
}

func (c *concrete) Reach(point *workflow.Point)               { c.points = append(c.points, *point) }
func (c *concrete) Enter(string)                              {}
func (c *concrete) Return(string, value.Value, *origin.Taint) {}
