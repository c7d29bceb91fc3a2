package suite

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
)

// load returns the tests of a small project with some files added or replaced.
func load(t *testing.T, changes map[string]string) *Suite {
	t.Helper()
	files := map[string]string{
		"rehearse.yaml":  "version: 1\nworkflows: [flows]\nclaims: [{id: c, says: C., forbid: [working directory]}]",
		"flows/plan.md":  `<Prompt agent="a">Plan.</Prompt>`,
		"flows/Greet.md": "Hello",
		"flows/greet.test.md": `<Test name="greets"><Greet as="text" /><AssertEquals actual={text} expected="Hello" /></Test>
<Test name="writes"><File path="made.txt">x</File></Test>`,
		"testdata/scripts/plans.txtar": "reply a x\nrun plan.md\nturns a",
	}
	maps.Copy(files, changes)
	return reload(t, testkit.WriteTree(t, files))
}

func reload(t *testing.T, dir string) *Suite {
	t.Helper()
	p, err := project.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(p, lang.New())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// run checks each test's status, and returns the failures' messages.
func run(t *testing.T, s *Suite, options Options, want string) (*Report, string) {
	t.Helper()
	report, err := s.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var statuses, messages []string
	for _, r := range report.Results {
		for _, test := range r.Tests {
			statuses = append(statuses, test.Name+":"+string(test.Status))
			for _, c := range test.Failures() {
				messages = append(messages, Describe(&c))
			}
		}
	}
	if got := strings.Join(statuses, " "); got != want {
		t.Errorf("got  %s\nwant %s\n%s", got, want, strings.Join(messages, "\n"))
	}
	return report, strings.Join(messages, "\n")
}

func TestFiltersAndShards(t *testing.T) {
	s := load(t, map[string]string{"testdata/golden/old.golden": ""})
	run(t, s, Options{}, "plans:passed greets:passed writes:passed c/sweep:passed testdata/golden/old.golden:failed")
	run(t, s, Options{Match: regexp.MustCompile("old|plans|writes")}, "plans:passed writes:passed")
	run(t, s, Options{Match: regexp.MustCompile(`greet\.test`)}, "greets:passed writes:passed")
	run(t, s, Options{Only: func(i int, _ *Unit) bool { return i%2 == 0 }}, "plans:passed c/sweep:passed")
	if _, err := os.Stat(s.Project.Tree.Path("made.txt")); err == nil {
		t.Error("a run in memory wrote to the project")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Run(ctx, Options{}); err == nil {
		t.Error("an interrupted run gave a report")
	}
}

func TestATestIsFoundByNameAndCatchesAnEdit(t *testing.T) {
	s := load(t, map[string]string{"more.test.md": `<Test name="writes">x</Test>`})
	for name, want := range map[string]string{
		"plans": "plans:", "greets": "flows/greet.test.md:greets", "greet.test.md": "flows/greet.test.md:", "more.test.md#writes": "more.test.md:writes",
		"writes": "write it as FILE#NAME", "greet": `did you mean "greets"?`,
	} {
		u, err := s.Find(name)
		got := fmt.Sprint(err)
		if err == nil {
			got = u.Name + ":" + u.Test
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	u, _ := s.Find("greets")
	edited := s.RunUnit(t.Context(), u, Options{FS: s.Project.Tree.With("flows/Greet.md", "Bye")})
	if !s.RunUnit(t.Context(), u, Options{}).Passed() || len(edited.Tests) != 1 || edited.Check("greets").Status != "failed" {
		t.Errorf("under the edit: %+v", edited.Tests)
	}
}

func TestUpdateWritesOnlyWhatIsOtherwiseSound(t *testing.T) {
	const ran = "reply a x\nrun plan.md\n"
	s := load(t, map[string]string{
		"testdata/scripts/plans.txtar":   ran + "golden",
		"testdata/scripts/red.txtar":     ran + "golden\nturns b",
		"testdata/scripts/stops.txtar":   ran + "golden\nstop\nturns b",
		"testdata/scripts/twin-1.txtar":  ran + "golden twin",
		"testdata/scripts/twin-2.txtar":  "reply a y\nrun plan.md\ngolden twin",
		"testdata/scripts/z/plans.txtar": ran + "turns a",
	})
	scenarios := Options{Update: true, Only: func(_ int, u *Unit) bool { return u.Kind == Scenario }}
	const want = "plans:passed red:failed stops:failed twin-1:failed twin-2:failed plans:failed"
	report, messages := run(t, s, scenarios, want)
	for _, reason := range []string{"other checks of red fail", "stops skips some", "want different traces", "has the same name"} {
		if !strings.Contains(messages, reason) {
			t.Errorf("no %q in:\n%s", reason, messages)
		}
	}
	s = reload(t, s.Project.Root)
	goldens, _ := s.Project.Goldens()
	again, _ := run(t, s, scenarios, want)
	if got := fmt.Sprint(report.Updated, goldens, again.Updated); got != "[testdata/golden/plans.golden] [testdata/golden/plans.golden] []" {
		t.Errorf("written, there, and written again: %s", got)
	}
}

func TestTheSweepSkipsCommentaryAndNothingElse(t *testing.T) {
	const term = "Working\n  Directory"
	for _, c := range []struct{ plan, greet, graph, want string }{
		{plan: term + `<Agent><If condition={true}>` + term + `</If></Agent>`},
		{plan: `<Greet />`, greet: term},
		{plan: `<Prompt><Greet /></Prompt>`, greet: term + "<Output>x</Output>"},
		{graph: "# working directory\na: b"},
		{plan: `<Prompt><If condition={true}>` + term + `</If></Prompt>`, want: "flows/plan.md:1:30"},
		{plan: `<Let as="x">` + term + `</Let>`, want: "flows/plan.md:1:13"},
		{plan: `<Prompt text="working directory" />`, want: "flows/plan.md:1:15"},
		{plan: "---\nnote: working directory\n---\n", want: "flows/plan.md:2:7"},
		{plan: "```sh exec\n# working directory\n```\n", want: "flows/plan.md:2:3"},
		{plan: `<Prompt><Greet /></Prompt>`, greet: term, want: "flows/Greet.md:1:1"},
		{graph: "a: {prompt: the working directory}", want: "flows/g.flow.yaml:1:17"},
	} {
		s := load(t, map[string]string{"flows/plan.md": c.plan, "flows/Greet.md": c.greet, "flows/g.flow.yaml": c.graph})
		got := ""
		for _, found := range s.RunUnit(t.Context(), s.Sweep("c"), Options{}).Tests[0].Failures() {
			got += found.Pos.String()
		}
		if got != c.want {
			t.Errorf("%+v: found at %q", c, got)
		}
	}
}

func TestASweepOfNothingFails(t *testing.T) {
	s := reload(t, testkit.WriteTree(t, map[string]string{"rehearse.yaml": "version: 1\nclaims: [{id: c, says: C., forbid: [x]}]"}))
	run(t, s, Options{}, "c/sweep:failed")
}
