package verdict_test

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

const (
	asks    = "reply -always a '{\"ok\":true}'\nrun ask.md\n"
	control = `controls: [{name: twice, file: ask.md, replace: "{1}", with: "{2}", fails: {scenario: once, check: turns}}]`
)

// build returns the matrix of a project with one claim.
func build(t *testing.T, claim string, options controls.Options) *matrix.Matrix {
	t.Helper()
	dir := testkit.WriteTree(t, map[string]string{
		"rehearse.yaml": "version: 1\nscripts: .\nclaims:\n  - {id: c, " + claim + "}\n",
		"ask.md": `<Loop max={1}><Prompt agent="a" as="reply">Well?</Prompt></Loop>` +
			`<SafeParse schema={{type: "object", properties: {ok: {type: "boolean"}}}} as="parsed">{reply}</SafeParse>`,
		"unit.test.md":  `<Test name="good"><Assert expr={true} /></Test><Test name="bad"><Assert expr={false} /></Test>`,
		"once.txtar":    "# It asks\n# once.\n" + asks + "turns a\n",
		"ended.txtar":   asks + "expect -as ends 'turns.length === 1'\n",
		"red.txtar":     asks + "turns a a\n",
		"known.txtar":   asks + "turns a a\nknown turns 'it asks once'\n",
		"skipped.txtar": "skip later\n" + asks + "turns a\n",
	})
	p, err := project.Open(dir)
	testkit.Check(t, err)
	s, err := suite.Load(p, lang.New())
	testkit.Check(t, err)
	runner, runErr := controls.NewRunner(t.Context(), s, options)
	controls, err := runner.Controls(t.Context())
	testkit.Check(t, errors.Join(runErr, err))
	results := verdict.Results{Controls: controls, Searches: verdict.Searches(t.Context(), runner, shard.Shard{})}
	results.BuildMatrix(s, runner.Baseline())
	return results.Matrix
}

func TestAClaimIsProvenOnlyWithAllItsEvidence(t *testing.T) {
	invariant := func(holds string) string {
		return fmt.Sprintf("scenarios: [once], invariants: [{name: i, doc: ask.md, holds: %q}], %s", holds, control)
	}
	for name, test := range map[string]struct {
		evidence     string
		claim, final matrix.Status
		page         string // a regular expression
	}{
		"a scenario and a control": {"scenarios: [once], " + control, matrix.Proven, matrix.Proven, "It asks once(?s).*Edit to ask.md . Check that failed, then recovered.*twice .*`turns` in once"},
		"a Test beside a red one":  {"scenarios: [good], " + control, matrix.Proven, matrix.Proven, `Scenario that passed(?s).*\| good \|`},
		"no control":               {"scenarios: [once]", matrix.Unproven, matrix.Unproven, "it has no control"},
		"no scenario":              {control, matrix.Unproven, matrix.Proven, "it has no scenario"},
		"a skipped scenario":       {"scenarios: [once, skipped], " + control, matrix.Unproven, matrix.Proven, "skipped: .*later"},
		"a known fault":            {"scenarios: [known, skipped], " + control, matrix.KnownFault, matrix.Proven, "reproduced a known fault: it asks once"},
		"a red scenario":           {"scenarios: [red, known], " + control, matrix.Failed, matrix.Proven, "scenario red: failed: turns"},
		"a red Test":               {"scenarios: [unit.test.md], " + control, matrix.Failed, matrix.Proven, "failed: bad"},
		"a missing scenario":       {"scenarios: [onec], " + control, matrix.Failed, matrix.Proven, `did you mean "once"`},
		"a red sweep":              {"scenarios: [once], forbid: [well], " + control, matrix.Failed, matrix.Proven, "sweep: failed"},
		"a control that survives":  {"scenarios: [once], " + strings.Replace(control, "turns", "run", 1), matrix.Failed, matrix.Failed, "then recovered: 0 of 1"},
		"an invariant":             {invariant("count('a') <= 1"), matrix.Proven, matrix.Proven, `that holds on all \d+ paths(?s).*\| i \|`},
		"a violated invariant":     {invariant("count('a') === 0"), matrix.Failed, matrix.Proven, "invariant i: violated"},
		"a vacuous invariant":      {invariant("count('nobody') === 0"), matrix.Failed, matrix.Proven, "invariant i: vacuous"},
		"a broken invariant":       {invariant("count('a') <="), matrix.Failed, matrix.Proven, "invariant i: rehearse.yaml:4:"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := build(t, "says: It asks., "+test.evidence, controls.Options{})
			page := m.Markdown(nil)
			if m.Claims[0].Status != test.claim || m.Discriminates.Status != test.final || !regexp.MustCompile(test.page).MatchString(page) {
				t.Errorf("want the claim %s, the last row %s, and %#q in:\n%s", test.claim, test.final, test.page, page)
			}
		})
	}
}

func TestAControlThatWasNotRunProvesNothing(t *testing.T) {
	m := build(t, "says: It asks., scenarios: [once], "+control, controls.Options{Shard: func(int) bool { return false }})
	if m.Claims[0].Status != matrix.Unproven || m.Discriminates.Status != matrix.Unproven {
		t.Errorf("got:\n%s", m.Markdown(nil))
	}
}

func TestTheMatrixSaysOnceOnlyWhatIsTrueOfEveryRow(t *testing.T) {
	twoFiles := `controls: [{name: both, fails: {scenario: once, check: turns}, edits: ` +
		`[{file: ask.md, replace: "{1}", with: "{2}"}, {file: unit.test.md, replace: good, with: fine}]}]`
	for evidence, wants := range map[string][]string{
		"scenarios: [once, red]":   {"| Scenario | Shows | Checks | Result |", "| passed |", "| failed: turns |"},
		"scenarios: [red]":         {"| Scenario | Shows | Checks | Result |", "`script` `authority` `run` `turns` | failed: turns |"},
		"scenarios: [once, ended]": {"also has these checks: `script`, `authority`, `run`.", "| It asks once. | `turns` |", "| ended |  | `ends` |"},
		twoFiles:                   {"| Control | Edit | Check", "ask.md: `{1}` becomes `{2}`<br>unit.test.md: `good`"},
	} {
		page := build(t, "says: It asks., "+evidence, controls.Options{}).Markdown(nil)
		for _, want := range wants {
			if !strings.Contains(page, want) {
				t.Errorf("%s: no %q in:\n%s", evidence, want, page)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "<script>x</script> | *a* _b_ `c` ``d [e](f) &amp; ~~g~~ \\\n# h"
	quoted := strconv.Quote(hostile)
	m := build(t, fmt.Sprintf(`says: %[1]s, scenarios: [once], forbid: [%[1]s], controls: `+
		`[{name: %[1]s, file: ask.md, replace: "Well?", with: %[1]s, fails: {check: sweep}}]`, quoted), controls.Options{})
	var rendered bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	testkit.Check(t, markdown.Convert([]byte(m.Markdown(func(file string) string { return "my (old) folder/" + file })), &rendered))

	page := rendered.String()
	const escaped = "&lt;script&gt;x&lt;/script&gt; | *a* _b_ `c` ``d [e](f) &amp;amp; ~~g~~ \\"
	for _, want := range []string{
		"<td>" + escaped + " # h</td>", "<p>" + escaped + " # h</p>",
		"becomes <code>" + escaped + `\n# h</code></td>`, "Sweep for <code>" + escaped + `\n# h</code>`,
		`<a href="my%20%28old%29%20folder/once.txtar">once</a>`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}
