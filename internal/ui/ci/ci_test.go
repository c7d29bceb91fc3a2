package ci_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/ci"
)

const nasty = "<script>a</script> ]]> & \x00\x1b[2J\xff\uffff 100%\r\n::error::forged\n```\n# [link](x) | cell"

func nastyItems() []verdict.Item {
	return []verdict.Item{
		{Group: verdict.TestGroup, Name: "fine", State: verdict.Passed, Result: "passed"},
		{Group: verdict.TestGroup, Name: nasty, Pos: source.Pos{File: "a,b: c.md", Line: 3, Column: 2}, State: verdict.Failed, Result: nasty, Detail: nasty, Next: nasty},
		{Group: verdict.InvariantGroup, Name: "unknown", State: verdict.Incomplete, Result: "incomplete"},
		{Group: verdict.MutantGroup, Name: "same", State: verdict.Unscored, Result: "equivalent"},
	}
}

func inSubfolder(file string) string { return "sub/" + file }

func TestJUnitIsWellFormedWhateverWasSaid(t *testing.T) {
	data, err := ci.JUnit(nastyItems(), inSubfolder)
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Tests    int      `xml:"tests,attr"`
		Failures int      `xml:"failures,attr"`
		Errors   int      `xml:"errors,attr"`
		Skipped  int      `xml:"skipped,attr"`
		Failure  []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 4 || got.Failures != 1 || got.Errors != 1 || got.Skipped != 1 || !strings.Contains(got.Failure[0], `</script> ]]> & \x00\x1b[2J\xff`) {
		t.Errorf("got %+v", got)
	}
}

func TestNoTwoJUnitCasesShareAName(t *testing.T) {
	test := func(name string) verdict.Item { return verdict.Item{Group: verdict.TestGroup, Name: name} }
	mutant := func(change string) verdict.Item {
		return verdict.Item{Group: verdict.MutantGroup, Name: "w.md:1:1 op", Variant: change}
	}
	long := strings.Repeat("x", 100)
	data, err := ci.JUnit([]verdict.Item{
		test("a"), test("a (2)"), test("a"), test("a (3)"), test("\x00"), test(`\x00`), {Group: verdict.ClaimGroup, Name: "a"},
		mutant("a  ->  b"), mutant(long + "1"), mutant(long + "2"),
	}, inSubfolder)
	var got struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := errors.Join(err, xml.Unmarshal(data, &got)); err != nil {
		t.Fatal(err)
	}
	want := `[{a} {a (2)} {a (3)} {a (3) (2)} {\x00} {\x00 (2)} {a} {w.md:1:1 op: a -> b} {w.md:1:1 op: X... fe857f5b} {w.md:1:1 op: X... 678c2ee1}]`
	if names := strings.ReplaceAll(fmt.Sprint(got.Cases), long, "X"); names != want {
		t.Errorf("got %s", names)
	}
}

func TestTheFirstTenAnnotationsShowEveryKindOfFailure(t *testing.T) {
	var items []verdict.Item
	add := func(n int, group verdict.Group, state verdict.State, line int) {
		items = append(items, slices.Repeat([]verdict.Item{{Group: group, Name: fmt.Sprint(line), State: state, Pos: source.Pos{Line: line}}}, n)...)
	}
	titles := func() string {
		found := regexp.MustCompile(`title=(.*)::`).FindAllStringSubmatch(ci.Annotations(items, inSubfolder), 5)
		return strings.Join(lists.Map(found, func(f []string) string { return f[1] }), ", ")
	}
	add(12, verdict.LintGroup, verdict.Noted, 1)
	add(12, verdict.MutantGroup, verdict.Failed, 1)
	add(1, verdict.MutantGroup, verdict.Failed, 2)
	add(2, verdict.ControlGroup, verdict.Failed, 1)
	if got := titles(); got != "control 1, control 1, mutant 1, mutant 2, mutant 1" {
		t.Errorf("got %s", got)
	}
	add(12, verdict.LintGroup, verdict.Failed, 2)
	add(1, verdict.InvariantGroup, verdict.Failed, 1)
	if got := titles(); got != "control 1, lint 2, invariant 1, control 1, lint 2" {
		t.Errorf("got %s", got)
	}
}

func TestAnAnnotationIsOneLine(t *testing.T) {
	text := ci.Annotations(nastyItems(), inSubfolder)
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) != 2 || strings.ContainsAny(text, "\r\x1b") || lines[1] != "::warning title=invariant unknown::incomplete" {
		t.Fatalf("got %q", lines)
	}
	properties, message, _ := strings.Cut(strings.TrimPrefix(lines[0], "::error "), "::")
	if !strings.HasPrefix(properties, "file=sub/a%2Cb%3A c.md,line=3,col=2,title=") || !strings.HasSuffix(properties, "| cell") || !strings.Contains(message, "100%25") {
		t.Errorf("got %q and %q", properties, message)
	}
}

func TestASummaryKeepsTextAsText(t *testing.T) {
	r := &proof.Receipt{}
	r.UntestedBoundaries = []string{nasty}
	var page bytes.Buffer
	if err := goldmark.Convert(ci.Page{Headline: nasty, Items: nastyItems(), Receipt: r}.Markdown(), &page); err != nil {
		t.Fatal(err)
	}
	for _, markup := range []string{"<a ", "<h1", "raw HTML", "\x1b"} {
		if strings.Contains(page.String(), markup) {
			t.Errorf("%q in\n%s", markup, &page)
		}
	}
}

func TestASummarySaysWhatToDo(t *testing.T) {
	p := prooftest.New(t)
	p.Remove("testdata/scripts/no-boolean.txtar")
	if text := string(ci.Page{Items: p.Prove(t.Context()).Items()}.Markdown()); !strings.Contains(text, "Next: ") || !strings.Contains(text, "suggest DIR") {
		t.Errorf("a missed mutant has no next step in\n%s", text)
	}
}

func TestASummaryFitsInAComment(t *testing.T) {
	long := strings.Repeat("word ", 10_000)
	r := &proof.Receipt{}
	r.UntestedBoundaries = slices.Repeat([]string{long}, 1000)
	items := slices.Repeat([]verdict.Item{{State: verdict.Failed, Result: long, Detail: long, Next: long}}, 1000)
	if n := len(ci.Page{Items: items, Receipt: r}.Markdown()); n > 65_536 {
		t.Errorf("it has %d bytes", n)
	}
}

func TestStrykerReportMeetsItsSchema(t *testing.T) {
	const file = "node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json"
	if _, err := os.Stat(file); err != nil && os.Getenv("REHEARSE_CI") != "1" {
		t.Skip("the schema is not installed; run: make formats")
	}
	schema, err := jsonschema.NewCompiler().Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	r := prooftest.New(t).Prove(t.Context())
	all := r.Mutation.Mutants
	for i, outcome := range []mutants.Outcome{mutants.Missed, mutants.Missed, mutants.Equivalent, mutants.Unviable, mutants.Timeout, mutants.Ignored} {
		all[i].Outcome, all[i].Reached = outcome, i > 0
	}
	for _, list := range [][]*mutants.Mutant{nil, all} {
		data, err := ci.Stryker(r.Copy.Tree, list)
		var report any
		if err != nil || json.Unmarshal(data, &report) != nil {
			t.Fatal("no report:", err)
		}
		if err := schema.Validate(report); err != nil {
			t.Error(err)
		}
		for _, status := range []string{"Killed", "Survived", "NoCoverage", "CompileError", "Timeout", "Ignored"} {
			if bytes.Contains(data, []byte(`"status":"`+status)) != (list != nil) {
				t.Errorf("the status %s is wrong in %s", status, data)
			}
		}
	}
}
