package isolate

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// loadDocuments reads every document that a test or a claim can reach. One that
// does not load is for the proof to report.
func loadDocuments(s *suite.Suite) {
	p, seen := s.Project, map[string]bool{}
	load := func(search []string, documents ...string) {
		for _, document := range documents {
			key := fmt.Sprintf("%q %q", document, search) // other folders may give it other components
			if !seen[key] {
				seen[key] = true
				loadWithAgents(s.Language, workflow.Sources{FS: p.Tree, Search: search}, document)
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

// loadWithAgents also loads the behaviours of a workflow's scripted agents, which
// otherwise only a run would read.
func loadWithAgents(language workflow.Language, sources workflow.Sources, document string) {
	w, err := language.Load(sources, document)
	if err != nil {
		return
	}
	for _, name := range w.Documents() {
		contents, _ := language.Inspect(sources.FS, name)
		for _, agent := range contents.AgentDocuments {
			_, _ = language.Behavior(sources.FS, agent)
		}
	}
}
