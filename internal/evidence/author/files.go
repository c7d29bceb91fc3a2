package author

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
)

// Module is what a Go module must require for the test file to build.
const Module = "github.com/rehearse/rehearse"

const claimsAdvice = `
# Say what must be true of the workflow, and name the evidence. For example:
#
# claims:
#   - id: gated
#     says: Nothing goes ahead once a person has said no.
#     scenarios: [NAME]
#     controls:
#       - name: skip-the-gate
#         file: %s
#         replace: TEXT THAT KEEPS THE PROMISE
#         with: TEXT THAT BREAKS IT
#         fails: {scenario: NAME, check: turns}
`

func projectFile(p *project.Project, document string) []byte {
	text := fmt.Appendf(nil, "version: %d\nworkflows: %s\n", project.Version, flowList(p.Workflows))
	if len(p.Exclude) > 0 {
		text = fmt.Appendf(text, "\n# The workflow never reaches these. Take one off the list to put it under test.\nexclude: %s\n", flowList(p.Exclude))
	}
	return fmt.Appendf(text, claimsAdvice, strings.ReplaceAll(source.Printable(document), "\n", " "))
}

// flowList writes names as JSON, which YAML reads alike whatever is in them.
func flowList(names []string) string {
	return "[" + strings.Join(lists.Map(names, func(name string) string { return value.JSON(name) }), ", ") + "]"
}

const goTestName = "rehearse_test.go"

const goTestFile = `package %s_test

import (
	"testing"

	"` + Module + `/harness"
)

// TestRehearse runs the scenarios of rehearse.yaml, each as a subtest.
func TestRehearse(t *testing.T) { harness.Run(t, ".") }
`

// goTest returns a Go test for a project that lies in a module and has none.
func goTest(p *project.Project) (File, bool) {
	if !inModule(p.Root) {
		return File{}, false
	}
	entries, _ := p.Tree.ReadDir(".") // the workflow has been read from there
	pkg := "workflows"
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		text, _ := p.Tree.ReadFile(entry.Name())
		if entry.Name() == goTestName || strings.Contains(string(text), Module+"/harness") {
			return File{}, false
		}
		file, err := parser.ParseFile(token.NewFileSet(), entry.Name(), text, parser.PackageClauseOnly)
		if err == nil && !strings.Contains(string(text), "//go:build ignore") {
			pkg = strings.TrimSuffix(file.Name.Name, "_test")
		}
	}
	return File{goTestName, fmt.Appendf(nil, goTestFile, pkg)}, true
}

func inModule(dir string) bool {
	for ; !holds(dir, "go.mod"); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

func holds(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// Rooted returns the project in which to start a document, and its name there.
// That is p, unless p is a bare folder below the top of a repository or a module
// in which the user stands: tests belong at the top then.
func Rooted(p *project.Project, document, standing string) (*project.Project, string, error) {
	below, err := filepath.Rel(standing, p.Root)
	if p.Configured || err != nil || below == "." || !filepath.IsLocal(below) || !holds(standing, "go.mod") && !holds(standing, ".git") {
		return p, document, nil //nolint:nilerr // a folder on another drive is not below
	}
	top, err := project.Open(standing)
	if err != nil {
		return nil, "", err
	}
	top.Workflows = []string{filepath.ToSlash(below)}
	return top, top.Workflows[0] + "/" + document, nil
}
