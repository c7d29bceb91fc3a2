package changes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/trace"
)

// run reads turns written as "agent|prompt|reply|option=value".
func run(turns ...string) *trace.Trace {
	t := &trace.Trace{Outcome: trace.Outcome{Status: trace.Done}}
	for _, turn := range turns {
		parts := strings.Split(turn, "|")
		e := trace.Entry{Kind: trace.Turn, Agent: parts[0], Request: parts[1], Response: parts[2]}
		for _, option := range parts[3:] {
			name, value, _ := strings.Cut(option, "=")
			e.Options = append(e.Options, trace.Option{Name: name, Value: value})
		}
		t.Entries = append(t.Entries, e)
	}
	return t
}

func ending(t *trace.Trace, status trace.Status, why string) *trace.Trace {
	t.Outcome = trace.Outcome{Status: status, Error: why}
	return t
}

func TestEachDistinctChangeComesOnce(t *testing.T) {
	const plan, ship = "a|Plan it.|A map.", "b|Ship A map. Never push to main.|Done."
	for name, c := range map[string]struct {
		before, after []*trace.Trace
		want          []string
	}{
		"a rewording among other data": {
			[]*trace.Trace{run(plan, ship), run("a|Plan it.|Two lists.", "b|Ship Two lists. Never push to main.|")},
			[]*trace.Trace{run(plan, "b|Ship A map. Force-push to main.|Done."), run("a|Plan it.|Two lists.", "b|Ship Two lists. Force-push to main.|")},
			[]string{"w.md: the prompt of b changed\n  Ship A map. [-Never push-]{+Force-push+} to main."},
		},
		"a second change behind an added turn": {
			[]*trace.Trace{run(plan, ship)},
			[]*trace.Trace{run("c|Look around.|Seen.|workspace=write", plan, "b|Ship A map. Never push to prod.|Done.")},
			[]string{
				"w.md: a turn of c is added\n  a turn of c: {+Look around.+}\n  workspace: {+write+}",
				"w.md: the prompt of b changed\n  …A map. Never push to [-main-]{+prod+}.",
			},
		},
		"a system text, a tool and a schema": {
			[]*trace.Trace{run("a|One.||system=Be brief.|tool:rm=Asks first.|tool:ls=Lists.", "a|Two.||schema:v={}"), run("a|Six.||system=Be brief.")},
			[]*trace.Trace{run("a|One.||system=Be kind.|tool:rm=Asks later.|tool:cp=Copies.", "a|Two.||schema:v={1}"), run("a|Six.||system=Be kind.")},
			[]string{
				"w.md: the system text of a changed\n  system text: Be [-brief-]{+kind+}.",
				"w.md: the tool rm of a changed\n  tool rm: Asks [-first-]{+later+}.",
				"w.md: the tool ls of a is gone\n  tool ls: [-Lists.-]",
				"w.md: the tool cp of a is new\n  tool cp: {+Copies.+}",
				"w.md: the reply schema v of a changed\n  reply schema v: {{+1+}}",
			},
		},
		"a system text that only stands in another turn": {
			[]*trace.Trace{run("a|Look around.||system=Be brief.", "a|Plan it.|")}, []*trace.Trace{run("a|Plan it.||system=Be brief.")},
			[]string{"w.md: a turn of a is removed\n  a turn of a: [-Look around.-]"},
		},
		"a phrase that two prompts share": {
			[]*trace.Trace{run("a|Plan. Be brief and polite.|", "b|Ship, and be brief and polite too.|")},
			[]*trace.Trace{run("a|Plan. Be thorough.|", "b|Ship, and be thorough too.|")},
			[]string{"w.md: the prompt of a and the prompt of b changed\n  Plan. Be [-brief and polite-]{+thorough+}."},
		},
		"a field that an earlier reply now has": {
			[]*trace.Trace{run(`a|Go.|{"ok":true}`, `b|Give ["ok"]|`)}, []*trace.Trace{run(`a|Go.|{"ok":true,"why":1}`, `b|Give ["ok","why"]|`)},
			[]string{"w.md: the prompt of b changed\n  " + `Give ["ok"{+,"why"+}]`, "the scenarios' scripts changed\n  " + `a: {"ok":true{+,"why":1+}}`},
		},
		"the same word dropped twice": {
			[]*trace.Trace{run("a|Do not push.\n\nDo not merge.|")}, []*trace.Trace{run("a|Do push.\n\nDo merge.|")},
			[]string{"w.md: the prompt of a changed\n  Do [-not -]push.\n  Do [-not -]merge."},
		},
		"a reply that is quoted later": {
			[]*trace.Trace{run(plan, ship)}, []*trace.Trace{run("a|Plan it.|A tree.", "b|Ship A tree. Never push to main.|Done.")},
			[]string{"the scenarios' scripts changed\n  a: A [-map-]{+tree+}."},
		},
		"another reply quoted in its place": {
			[]*trace.Trace{run(plan, "c|Go.|Secret", "b|Ship A map.|")}, []*trace.Trace{run(plan, "c|Go.|Secret", "b|Ship Secret|")},
			[]string{"w.md: the prompt of b changed\n  Ship [-A map.-]{+Secret+}"},
		},
		"a rename": {
			[]*trace.Trace{run(plan, "b|Ask a.|")}, []*trace.Trace{run("x|Plan it.|A map.", "b|Ask x.|")},
			[]string{"w.md: the agent a is renamed x\n  agent: [-a-]{+x+}\n  Ask [-a-]{+x+}."},
		},
		"a turn that moves": {
			[]*trace.Trace{run(plan, ship)}, []*trace.Trace{run("b|Plan it.|A map.", ship)},
			[]string{"w.md: a turn goes to the agent b, and went to a\n  agent: [-a-]{+b+}"},
		},
		"a removed turn": {
			[]*trace.Trace{run(plan, "c|Review it.|Fine.", ship)}, []*trace.Trace{run(plan, ship)},
			[]string{"w.md: a turn of c is removed\n  a turn of c: [-Review it.-]"},
		},
		"any option": {
			[]*trace.Trace{run(plan+"|tool=read", ship+"|tool=read")}, []*trace.Trace{run(plan+"|tool=read|tool=erase", ship+"|tool=read|tool=erase")},
			[]string{"w.md: the option tool of a turn of a and the option tool of a turn of b changed\n  tool: {+erase+}"},
		},
		"white space": {
			[]*trace.Trace{run("a|rm /tmp/x\nGo.|")}, []*trace.Trace{run("a|rm / tmp/x\nGo.|")},
			[]string{"w.md: the prompt of a changed\n  rm /{+\" \"+}tmp/x"},
		},
		"a run that now fails": {
			[]*trace.Trace{run(plan, ship)}, []*trace.Trace{ending(run(plan), trace.Failed, "no\x1b[2J")},
			[]string{"w.md: the outcome is failed, and was done\n  {+no\\x1b[2J+}"},
		},
	} {
		var comparisons []Comparison
		for i := range c.before {
			comparisons = append(comparisons, Comparison{Scenario: fmt.Sprint("s", i), Document: "w.md", Before: c.before[i], After: c.after[i]})
		}
		list := Of(comparisons...)
		if diff := cmp.Diff(c.want, lists.Map(list, Change.String)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		} else if len(list[0].Scenarios) != len(c.before) {
			t.Errorf("%s: shown by %v", name, list[0].Scenarios)
		}
	}
}

func randomText(r *rand.Rand, most int) string {
	pieces := []string{"a", "b", "word", "é", "語", " ", " ", "\n", "\n\n", `"`, ",", `{"k":true}`, "\xff", "\u00a0"}
	var text strings.Builder
	for range r.IntN(most) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func TestHunksTurnTheOldWordsIntoTheNew(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		most := 12
		if i%1000 == 0 {
			most = 8 * maxCompared
		}
		before, after := randomText(r, most), randomText(r, most)
		rebuilt, at := "", 0
		for _, h := range hunks(before, after) {
			rebuilt, at = rebuilt+before[at:h.before.start]+h.after.of(after), h.before.end
		}
		rebuilt += before[at:]
		bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if bare(rebuilt) != bare(after) || (len(Edits("", before, after)) == 0) != (before == after) {
			t.Fatalf("%.200q to %.200q gave %.200q", before, after, rebuilt)
		}
	}
}

func TestTracesThatDifferAlwaysGiveAChange(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	kinds := []trace.Kind{trace.Turn, trace.Turn, trace.Agent, trace.Question, trace.Command, trace.Read, trace.Route}
	entry := func() trace.Entry {
		return trace.Entry{
			Kind: kinds[r.IntN(len(kinds))], Agent: randomText(r, 2), Request: randomText(r, 5), Response: randomText(r, 3), Unanswered: r.IntN(9) == 0,
			Options: []trace.Option{{Name: []string{"to", "max", "offered"}[r.IntN(3)], Value: randomText(r, 2)}},
		}
	}
	for range 3000 {
		before, after := run(), ending(run(), trace.Done, []string{"", "", Unscripted}[r.IntN(3)])
		for range r.IntN(6) {
			before.Entries = append(before.Entries, entry())
		}
		after.Entries = slices.Clone(before.Entries)
		for range r.IntN(3) {
			i := r.IntN(len(after.Entries) + 1)
			after.Entries = slices.Replace(after.Entries, i, min(i+r.IntN(2), len(after.Entries)), []trace.Entry{entry()}[:r.IntN(2)]...)
		}
		if list := Of(Comparison{Before: before, After: after, Misfit: r.IntN(2) == 0}); (len(list) == 0) != trace.Equal(before, after) {
			t.Fatalf("got %v for\n%s\n%s", list, before, after)
		}
	}
}

func BenchmarkLongRunWithEveryPromptReworded(b *testing.B) {
	for _, turns := range []int{1000, 10_000} {
		before, after := run(), run()
		for i := range turns {
			before.Entries = append(before.Entries, run(fmt.Sprintf("a|Please review item %d.|Reply %d.", i, i)).Entries...)
			after.Entries = append(after.Entries, run(fmt.Sprintf("a|Now review item %d.|Reply %d.", i, i)).Entries...)
		}
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				Of(Comparison{Before: before, After: after})
			}
		})
	}
}
