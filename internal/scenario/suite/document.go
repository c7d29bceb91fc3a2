package suite

import (
	"cmp"
	"context"
	"io/fs"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// NoTests is the failure of a document that holds no <Test>, in xmd's words.
const NoTests = "no tests were discovered"

// A documentOutline is what can be told of a document of tests without running it.
type documentOutline struct {
	tests []string
	// computesNames is set if there may be tests that are not listed.
	computesNames bool
	runsCommands  bool
	// lost describes each test or assertion that is read as text.
	lost []*source.Error
}

func (s *Suite) outline(u *Unit) (outline documentOutline) {
	documents := []string{u.File}
	if w, err := s.Language.Load(workflow.Sources{FS: s.Project.Tree, Search: u.Search}, u.File); err == nil {
		documents = w.Documents()
	}
	for _, name := range documents {
		doc, err := parseDocument(s.Project.Tree, name)
		if err != nil {
			outline.computesNames = true
			continue
		}
		for node := range syntax.Walk(doc.Nodes) {
			outline.note(node)
		}
		for _, prose := range doc.Prose() {
			if prose.Name == "Test" || strings.HasPrefix(prose.Name, "Assert") {
				outline.lost = append(outline.lost, source.Errorf(doc.Pos(prose.Span), "<%s> does not run: it is read as text because %s", prose.Name, prose.Reason))
			}
		}
	}
	return outline
}

func (o *documentOutline) note(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Block:
		for _, modifier := range node.Modifiers {
			o.runsCommands = o.runsCommands || modifier.Name == "exec" || modifier.Name == "daemon"
		}
	case *syntax.Element:
		switch name := node.Attr("name"); {
		case node.Name != "Test" || name == nil:
		case name.Form == syntax.Expression:
			o.computesNames = true
		default:
			o.tests = append(o.tests, value.String(name.Literal))
		}
	}
}

func parseDocument(fsys fs.FS, name string) (*syntax.Document, error) {
	file, err := source.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	return syntax.Parse(file)
}

func (s *Suite) runDocument(ctx context.Context, u *Unit, sources workflow.Sources, observer workflow.Observer, options Options) *Result {
	w, err := s.Language.Load(sources, u.File)
	if err != nil {
		return u.documentResult(workflow.Unloaded(err), false)
	}
	dir := cmp.Or(options.Dir, s.Project.Root)
	host := providers.Host{Files: providers.DiskFiles{Dir: dir, Temp: options.TempDir}, Shell: providers.LocalShell{Dir: dir, Env: options.Environ}}
	if !options.OnDisk && !u.NeedsDisk() {
		host = providers.Host{Files: providers.NewMemoryFiles(dir, host.Files)}
	}
	var stdout, stderr scenario.Capture
	input := workflow.Input{
		Seam: &providers.Recorder{Host: host}, MaxSteps: options.MaxSteps, RealTime: options.OnDisk,
		Testing: true, Observer: observer, Stdout: &stdout, Stderr: &stderr,
	}
	filtered := options.Match != nil && !options.Match.MatchString(u.File)
	switch {
	case u.Test != "":
		input.RunTest = func(name string) bool { return name == u.Test }
	case filtered:
		input.RunTest = options.Match.MatchString
	}
	result := u.documentResult(workflow.Finish(ctx, w.Start(input)), filtered)
	result.Stdout, result.Stderr = stdout.String(), stderr.String()
	return result
}

func (u *Unit) documentResult(outcome workflow.Outcome, filtered bool) *Result {
	result := &Result{Unit: u, Outcome: &outcome}
	for _, t := range outcome.Tests {
		name := cmp.Or(t.Name, "test at "+t.Pos.String())
		result.Tests = append(result.Tests, newTest(name, t.Pos, checkOf(name, t.Pos, t.Failure)))
	}
	whole := source.Pos{File: u.File}
	switch {
	case outcome.Failure != nil:
		result.Tests = append(result.Tests, newTest(u.File, whole, checkOf(scenario.CheckRun, whole, outcome.Failure)))
	case len(outcome.Tests) == 0 && !filtered:
		result.Tests = append(result.Tests, newTest(u.File, whole, failure(scenario.CheckRun, whole, scenario.Errored, NoTests)))
	}
	return result
}

// Untested reports whether the unit is a document that ran well and held no
// test. It fails, though no test did.
func (r *Result) Untested() bool {
	return r.Outcome != nil && r.Outcome.Failure == nil && len(r.Outcome.Tests) == 0
}

func checkOf(name string, pos source.Pos, f *workflow.Failure) scenario.Check {
	if f == nil {
		return scenario.Check{Name: name, Pos: pos, Status: scenario.Passed}
	}
	status := scenario.Failed
	if f.Cause == workflow.Broken {
		status = scenario.Errored
	}
	return failure(name, cmp.Or(f.Pos, pos), status, f.Message)
}
