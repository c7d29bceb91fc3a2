package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/lint"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A fixture's line ends in one mark for each problem that it has:
//
//	// want SEVERITY RULE @TEXT-AT-THE-COLUMN PART OF THE MESSAGE
const mark = " // want "

func problems(fsys fstest.MapFS, name string) []workflow.Problem {
	return lint.Document(eval.NewLibrary(), workflow.Sources{FS: fsys}, name)
}

func document(text string) fstest.MapFS { return fstest.MapFS{"main.md": {Data: []byte(text)}} }

func fixtures(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archives[filepath.Base(path)] = archive
	}
	return archives
}

func TestFixtures(t *testing.T) {
	marks, seen := regexp.MustCompile(mark+".*"), map[string]bool{}
	for name, archive := range fixtures(t) {
		fsys := fstest.MapFS{}
		for _, f := range archive.Files {
			fsys[f.Name] = &fstest.MapFile{Data: marks.ReplaceAll(f.Data, nil)}
		}
		for _, f := range archive.Files {
			found := problems(fsys, f.Name)
			for _, p := range found {
				seen[p.Rule] = true
			}
			t.Run(name+"/"+f.Name, func(t *testing.T) { compare(t, string(f.Data), found) })
		}
	}
	for _, a := range lint.Analyzers() {
		if !seen[a.Name] && a.Name != "line-endings" {
			t.Errorf("no fixture has the problem %s", a.Name)
		}
	}
}

func compare(t *testing.T, marked string, found []workflow.Problem) {
	t.Helper()
	file := &source.File{Text: marked}
	for i, line := range strings.Split(marked, "\n") {
		for _, want := range strings.Split(line, mark)[1:] {
			part := strings.SplitN(want, " ", 4)
			at := slices.IndexFunc(found, func(p workflow.Problem) bool {
				return p.Pos.Line == i+1 && string(p.Severity) == part[0] && p.Rule == part[1] &&
					strings.HasPrefix(marked[file.Offset(p.Pos.Line, p.Pos.Column):], part[2][1:]) && strings.Contains(p.Message, part[3])
			})
			if at < 0 {
				t.Errorf("line %d lacks: %s", i+1, want)
				continue
			}
			found = slices.Delete(found, at, at+1)
		}
	}
	for _, p := range found {
		t.Errorf("unexpected: %v", p)
	}
}

func TestWindowsFilesGainOnlyAWarningEach(t *testing.T) {
	const text = "Intro\n<Prompt>\n{nothing}\n</Prompt>\n"
	clean := problems(document(text), "main.md")
	saved := problems(document("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), "main.md")
	if len(clean) != 1 || len(saved) != 3 || saved[2] != clean[0] ||
		!strings.Contains(saved[0].Message, "byte order mark") || !strings.Contains(saved[1].Message, "CRLF") {
		t.Errorf("clean: %v\nas saved: %v", clean, saved)
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/lint.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range lint.Analyzers() {
		if row := fmt.Sprintf("| `%s` | %s | %s |\n", a.Name, a.Severity, a.Doc); !strings.Contains(string(manual), row) {
			t.Errorf("docs/lint.md lacks: %s", row)
		}
	}
}

// The search refutes the same edit, so this holds lint to a known fault.
func TestThePlanningGateNeedsItsVerdict(t *testing.T) {
	tree := source.NewTree("../../../../workflows/adversarial-planning")
	start, err := source.Read(tree, "start.md")
	if err != nil {
		t.Fatal(err)
	}
	for gate, want := range map[string]int{"planning.decision.proceed && planning.verdictPassed": 0, "planning.decision.proceed": 1, "true": 1} {
		edited := tree.With("start.md", strings.Replace(start.Text, "planning.decision.proceed && planning.verdictPassed", gate, 1))
		found := lint.Document(eval.NewLibrary(), workflow.Sources{FS: edited}, "start.md")
		if len(found) != want || want > 0 && found[0].Rule != "ungated-exhaustion" {
			t.Errorf("with the gate %s: %v", gate, found)
		}
	}
}

func manyLoops(n int) fstest.MapFS {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "<Loop max={2}><Elicit schema={{}} as=\"a%d\">{typo%[1]d}?</Elicit><If condition={a%[1]d.ok}><Break /></If></Loop>\n", i)
	}
	return document(b.String())
}

// Lint is linear if ns/loop stays level as the document grows.
func BenchmarkLint(b *testing.B) {
	for _, n := range []int{100, 1000, 4000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			fsys := manyLoops(n)
			for b.Loop() {
				problems(fsys, "main.md")
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/loop")
		})
	}
}

func FuzzDocument(f *testing.F) {
	for _, archive := range fixtures(f) {
		for _, file := range archive.Files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range problems(document(text), "main.md") {
			if p.Pos.File != "main.md" || p.Message == "" || p.Pos.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%v", p)
			}
		}
	})
}
