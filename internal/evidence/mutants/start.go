package mutants

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A start is a root document, and all that a run of it begins with.
type start struct {
	document     string
	search       []string
	props        *value.Object
	stopAfter    *int
	defaultAgent string
	// files is the working directory, or nil for the project's root. If invents is
	// set, a run that looks for a file there always finds one.
	files   map[string]string
	invents bool

	workflow workflow.Workflow
}

// key is the same for starts from which a comparison goes alike. It takes the props
// and the files as unknown, and a start's own only make its witnesses read well.
func (s *start) key() string {
	stopAfter := -1
	if s.stopAfter != nil {
		stopAfter = *s.stopAfter
	}
	return fmt.Sprintf("%q %q %d %q", s.document, s.search, stopAfter, s.defaultAgent)
}

// distinct removes the starts that repeat an earlier one.
func distinct(starts []*start) []*start {
	seen := map[string]bool{}
	return slices.DeleteFunc(starts, func(s *start) bool {
		key := s.key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// scenarioStarts returns what the scenarios' runs start from, the roots with the
// fewest documents first, since their paths are the shortest.
func (l *Lab) scenarioStarts() (starts []*start) {
	for _, t := range l.tests {
		if t.Scenario == nil {
			continue
		}
		for _, run := range t.Scenario.Runs {
			s := &start{
				document: run.Document, search: t.Unit.Search, props: run.Props, stopAfter: run.StopAfter,
				defaultAgent: run.DefaultAgent, files: map[string]string{},
			}
			if maps.Copy(s.files, t.Unit.Scenario.Files); s.load(l) == nil {
				starts = append(starts, s)
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b *start) int { return len(b.files) - len(a.files) })
	starts = distinct(starts)
	slices.SortStableFunc(starts, func(a, b *start) int { return len(a.workflow.Documents()) - len(b.workflow.Documents()) })
	return starts
}

// ownStart makes a document a root, and names the props that it had to invent.
func (l *Lab) ownStart(document string, given *value.Object) (s *start, invented []string, err error) {
	s = &start{document: document, search: l.Suite.Project.Sources().Search, invents: true}
	if err := s.load(l); err != nil {
		return nil, nil, err
	}
	s.props, invented = explore.InventProps(s.workflow.Props(), given)
	return s, invented, nil
}

func (s *start) load(l *Lab) (err error) {
	s.workflow, err = l.Suite.Language.Load(workflow.Sources{FS: l.Suite.Project.Tree, Search: s.search}, s.document)
	return err
}

// search follows every path of the original from a start.
func (l *Lab) search(ctx context.Context, st *start, options explore.Options) (*explore.Result, error) {
	subject, err := st.subject(ctx, l.Suite.Project.Root)
	if err != nil {
		return nil, err
	}
	options.Replies = invariants.Replies(l.Suite.Project)
	return explore.Search(ctx, subject, options)
}

// subject returns the start as the search takes it.
func (s *start) subject(ctx context.Context, root string) (subject explore.Subject, err error) {
	subject = explore.Subject{Workflow: s.workflow, Props: s.props, StopAfter: s.stopAfter, DefaultAgent: s.defaultAgent}
	var base providers.Files = providers.DiskFiles{Dir: root}
	if s.files != nil {
		if base, err = invariants.Files(ctx, s.files); err != nil {
			return subject, err
		}
	}
	if s.invents {
		base = inventedFiles{base}
	}
	subject.Files = providers.NewMemoryFiles(scenario.WorkDir, base)
	return subject, nil
}
