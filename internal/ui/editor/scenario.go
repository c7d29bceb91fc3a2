package editor

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/project"
)

type scenarioRequest struct {
	Name string `json:"name"`
}

// savedScenario says what was written, and how to run it.
type savedScenario struct {
	Words string `json:"words"`
	// Caveats are the ways in which it is not simply the run.
	Caveats []string `json:"caveats,omitempty"`
}

func (s *Server) saveScenario(r *http.Request, in scenarioRequest) (*savedScenario, error) {
	id, err := s.runOf(r)
	if err != nil {
		return nil, err
	}
	spec, _, err := s.config.Store.Beginning(id)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(spec.TestRoot())
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{p.Scripts, p.Golden} {
		if _, err := pathIn(p.Root, folder); err != nil {
			return nil, err
		}
	}
	export, err := s.config.Store.Export(r.Context(), id, live.ExportOptions{Name: in.Name})
	if errors.Is(err, fs.ErrExist) {
		return nil, errors.New("there is already a scenario or a golden of that name; choose another")
	} else if err != nil {
		return nil, errors.New(s.forPage(err.Error()))
	}
	return s.describe(export, p.Root), nil
}

// describe names files from the folder in which the editor was started, where the person stands.
func (s *Server) describe(export *live.Export, root string) *savedScenario {
	here := source.NewTree(s.config.WorkDir)
	saved := &savedScenario{Words: fmt.Sprintf("Wrote %s and %s.", here.Name(export.Scenario), here.Name(export.Golden))}
	if len(export.Redacted) > 0 {
		saved.Words += " Redacted " + words.List(export.Redacted, "and") + "."
	}
	caveat := func(format string, args ...any) { saved.Caveats = append(saved.Caveats, fmt.Sprintf(format, args...)) }
	switch p, err := project.Find(s.config.WorkDir); {
	case export.Leak != "":
		caveat("It fails its authority check: %s", s.forPage(export.Leak))
	case err != nil || p.Root != root:
		caveat("That is another project than the one in which the editor was started. To replay this run, run rehearse test in %s.", root)
	default:
		saved.Words += " rehearse test now replays this run."
	}
	if export.Unpaused {
		caveat("It takes the run’s steps, but does not stop automation as the run did.")
	}
	if len(export.Kept) > 0 {
		caveat("Not redacted, since the graph’s own text holds the value: %s.", words.List(export.Kept, "and"))
	}
	return saved
}
