package isolate

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// loadDocuments reads every document that a test or a claim can reach. One that
// does not load is for the proof to report.
func loadDocuments(s *suite.Suite) {
	p, seen := s.Project, map[string]bool{}
	load := func(search []string, documents ...string) {
		for pending := slices.Clone(documents); len(pending) > 0; pending = pending[1:] {
			key := fmt.Sprintf("%q %q", pending[0], search) // other folders may give it other components
			if seen[key] {
				continue
			}
			seen[key] = true
			if w, err := s.Language.Load(workflow.Sources{FS: p.Tree, Search: search}, pending[0]); err == nil {
				for _, name := range w.Documents() {
					contents, _ := s.Language.Inspect(p.Tree, name)
					pending = append(pending, contents.AgentDocuments...) // only a run would load these
				}
			}
		}
	}
	for _, u := range s.Units {
		if u.Kind == suite.Document {
			load(u.Search, u.File)
		} else if u.Scenario != nil {
			load(u.Search, u.Scenario.Documents...)
		}
	}
	search := p.Sources().Search
	for _, claim := range p.Claims {
		for _, invariant := range claim.Invariants {
			load(search, invariant.Doc)
		}
		for _, control := range claim.Controls {
			for _, edit := range control.Edits {
				load(search, edit.File)
			}
		}
	}
	for _, ignore := range p.Ignore {
		load(search, ignore.File)
	}
}
