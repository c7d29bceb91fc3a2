// Package lint gathers the problems of documents of any format, and writes
// them for people and for scripts.
package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Report is what lint found. It marshals to the object that --json prints.
type Report struct {
	Problems []Problem `json:"problems"`
	Files    int       `json:"files"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
}

// A Problem is one finding. Line and Column count from 1.
type Problem struct {
	File     string            `json:"file"`
	Line     int               `json:"line"`
	Column   int               `json:"column"`
	Path     string            `json:"path"`
	Rule     string            `json:"rule"`
	Severity workflow.Severity `json:"severity"`
	Message  string            `json:"message"`
}

// Pos returns the problem's place.
func (p Problem) Pos() source.Pos { return source.Pos{File: p.File, Line: p.Line, Column: p.Column} }

// String returns the problem as compilers print theirs.
func (p Problem) String() string {
	return source.Printable(fmt.Sprintf("%s: %s: %s [%s]", p.Pos(), p.Severity, p.Text(), p.Rule))
}

// Text returns the message, after the path within a graph if there is one.
func (p Problem) Text() string {
	if p.Path == "" {
		return p.Message
	}
	return p.Path + ": " + p.Message
}

// Options says where components resolve, and how files are named in a report.
type Options struct {
	Finder project.Finder
	// Show turns an absolute path into the name to report.
	Show func(path string) string
}

// Paths lints files, and the documents in folders, each within its own project.
// Paths are absolute. The error is a path that does not exist or a project file
// that is wrong.
func Paths(ctx context.Context, language workflow.Language, paths []string, options Options) (*Report, error) {
	report := &Report{Problems: []Problem{}}
	seen := map[string]bool{}
	for _, path := range paths {
		p, err := options.Finder.Project(path)
		if err != nil {
			return nil, err
		}
		names, err := documents(p, language, path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if seen[p.Tree.Path(name)] {
				continue
			}
			seen[p.Tree.Path(name)] = true
			for _, found := range language.Lint(sources(p, name), name) {
				report.add(found, filepath.ToSlash(options.Show(p.Tree.Path(cmp.Or(found.Pos.File, name)))))
			}
		}
	}
	report.Files = len(seen)
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return a.Pos().Compare(b.Pos()) })
	return report, nil
}

// Documents lints some of a project's documents, and names files from its root.
func Documents(p *project.Project, language workflow.Language, names []string) []Problem {
	report := &Report{Problems: []Problem{}}
	for _, name := range names {
		for _, found := range language.Lint(sources(p, name), name) {
			report.add(found, cmp.Or(found.Pos.File, name))
		}
	}
	return report.Problems
}

// Errors returns the problems of one document that fail a run, or nil.
func Errors(p *project.Project, language workflow.Language, name string) error {
	var all []error
	for _, found := range language.Lint(p.SourcesOf(name), name) {
		if found.Severity == workflow.SeverityError {
			all = append(all, source.Errorf(found.Pos, "%s", found.Message))
		}
	}
	return errors.Join(all...)
}

// sources lets a document with no project file find the components beside it, as
// it would if it were named by itself.
func sources(p *project.Project, name string) workflow.Sources {
	if !p.Configured && strings.Contains(name, "/") {
		return p.TestSources(name, ".")
	}
	return p.SourcesOf(name)
}

func (r *Report) add(p workflow.Problem, file string) {
	// A problem of the whole file goes on its first line, where editors can show it.
	r.Problems = append(r.Problems, Problem{file, max(p.Pos.Line, 1), max(p.Pos.Column, 1), p.Path, p.Rule, p.Severity, p.Message})
	if p.Severity == workflow.SeverityError {
		r.Errors++
	} else {
		r.Warnings++
	}
}

// documents lists what a path stands for. A folder stands for every graph, program file and
// suite in it, and for the Markdown that its project runs, since the rest is prose.
// If the project runs none there, the user must mean all of it.
func documents(p *project.Project, language workflow.Language, path string) ([]string, error) {
	dir := p.Tree.Name(path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{dir}, err
	}
	run, err := p.Documents(language)
	if err != nil {
		return nil, err
	}
	all, err := p.Files(project.IsDocument, p.Workflows...)
	if err != nil {
		return nil, err
	}
	prompts := p.PromptFiles(language, all)
	run = slices.DeleteFunc(run, func(name string) bool { return !project.Within(name, dir) })
	return p.Files(func(name string) bool {
		if format := workflow.FormatOf(name); format == workflow.StepGraph || format == workflow.Program || project.HasSuffix(project.SuiteSuffix)(name) {
			return true
		}
		_, listed := slices.BinarySearch(run, name)
		return listed || len(run) == 0 && !prompts[name] && project.HasSuffix(".md")(name) && !strings.EqualFold(filepath.Base(name), "README.md")
	}, dir)
}
