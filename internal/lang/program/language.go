package program

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Language loads programs, and remembers what their builds have left.
type Language struct{ builds builds }

// New returns the front end for programs.
func New() *Language { return new(Language) }

// A Program is a program file with one version of its sources.
type Program struct {
	*File
	sources *sources
	builds  *builds
	witness Witness  // may be nil
	secrets []string // the variables that the project declares as such
}

func (l *Language) read(fsys fs.FS, name string) (*Program, error) {
	file, err := source.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	f := Parse(file)
	return &Program{File: f, sources: gather(fsys, f), builds: &l.builds}, nil
}

// Load implements [workflow.FrontEnd].
func (l *Language) Load(sources workflow.Sources, name string) (workflow.Workflow, error) {
	p, err := l.read(sources.FS, name)
	if err == nil {
		err = p.Err()
	}
	if err != nil {
		return nil, err
	}
	p.secrets = sources.Secrets
	return p, nil
}

// Lint implements [workflow.Linter].
func (l *Language) Lint(sources workflow.Sources, name string) []workflow.Problem {
	p, err := l.read(sources.FS, name)
	if err != nil {
		return []workflow.Problem{workflow.Unreadable(name, ruleSyntax, err)}
	}
	return p.sortedProblems()
}

// Inspect implements [workflow.Inspector]. It tells the sources even of a program
// that does not load.
func (l *Language) Inspect(fsys fs.FS, name string) (workflow.Contents, error) {
	p, err := l.read(fsys, name)
	if err != nil {
		return workflow.Contents{}, err
	}
	nameOf := func(e entry) string { return e.name }
	return workflow.Contents{Sources: lists.Map(p.sources.files, nameOf), SourceFolders: lists.Map(p.sources.folders, nameOf)}, p.Err()
}

// Passages implements [workflow.Sweeper]. Nothing in a program is taken for commentary,
// and a source that is not UTF-8 is swept for what text it has.
func (l *Language) Passages(fsys fs.FS, names []string) (passages []workflow.Passage, _ error) {
	swept := map[string]bool{}
	add := func(name, data string) {
		if text := strings.ToValidUTF8(source.Text(data), "\uFFFD"); !swept[name] {
			file := &source.File{Name: name, Text: strings.ReplaceAll(text, "\r\n", "\n")}
			passages, swept[name] = append(passages, workflow.Passage{File: file, End: len(file.Text)}), true
		}
	}
	for _, name := range names {
		p, err := l.read(fsys, name)
		if err == nil {
			err = p.Err() // or else some of its sources may go unseen
		}
		if err != nil {
			return nil, err
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, err
		}
		add(name, string(data))
		for _, e := range p.sources.files {
			add(e.name, string(e.data))
		}
	}
	return passages, nil
}

var _ workflow.Named = (*Program)(nil)

// Props implements [workflow.Workflow].
func (p *Program) Props() *schema.Schema { return p.File.Props }

// Documents implements [workflow.Workflow].
func (p *Program) Documents() []string { return []string{p.Name} }

// Needs implements [workflow.Workflow]. A program can delete a file, which only a
// real folder can show. It keeps its own time, since its build is not part of that.
func (p *Program) Needs() workflow.Needs { return workflow.Needs{Folder: true} }

// Names implements [workflow.Named].
func (p *Program) Names() workflow.Names {
	return workflow.Names{Agents: lists.Map(p.Agents, func(a Agent) string { return a.Name })}
}

// SearchPlan implements [workflow.Rerunnable].
func (p *Program) SearchPlan() workflow.SearchPlan {
	commands := lists.Filter(p.Commands, func(w Word) bool { return !slices.Contains(agentCommands, w.Text) })
	return workflow.SearchPlan{Bound: p.Bound, Answers: p.Answers, Commands: textsOf(commands)}
}

// Run implements [workflow.Workflow].
func (p *Program) Run(ctx context.Context, input workflow.Input) workflow.Outcome {
	r := &run{Program: p, input: &input}
	r.outcome.Failure = r.perform(ctx)
	return r.finish()
}
