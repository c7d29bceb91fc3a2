package editor

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow/props"
	"github.com/rehearse/rehearse/trace"
)

type runList struct {
	Runs    []runSummary `json:"runs,omitempty"` // the newest first
	WorkDir string       `json:"workDir"`
	// NoLive is why the saved graph cannot run with live agents, if it cannot.
	NoLive string `json:"noLive,omitempty"`
}

type runSummary struct {
	ID      string       `json:"id"`
	Status  trace.Status `json:"status"`
	Started time.Time    `json:"started"`
}

func (s *Server) listRuns(*http.Request, none) (runList, error) {
	list := runList{WorkDir: s.config.WorkDir}
	if saved, err := s.read(); err != nil {
		list.NoLive = err.Error()
	} else if err := s.agentsFor(saved.Base); err != nil {
		list.NoLive = err.Error()
	}
	states, err := s.config.Store.List()
	for _, state := range states {
		if s.owns(state) {
			list.Runs = append(list.Runs, runSummary{state.ID, state.Status, state.Started})
		}
	}
	return list, err
}

// agentsFor says which of a graph's agents the project cannot start.
func (s *Server) agentsFor(text string) error {
	p, err := project.Open(s.config.Root)
	if err != nil {
		return err
	}
	missing := map[string]bool{}
	for _, step := range s.parse(&source.File{Name: s.config.Document, Text: text}).Steps {
		if step.Agent != "" && len(p.Agents[step.Agent].Command) == 0 {
			missing[step.Agent] = true
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s gives no command for %s under agents", project.FileName, words.List(slices.Sorted(maps.Keys(missing)), "or"))
	}
	return nil
}

func (s *Server) owns(state *live.State) bool {
	return state.Spec != nil && state.Spec.Project == s.config.Root && state.Spec.Document == s.config.Document
}

// runOf returns the run that a request names, if it is one of this graph.
func (s *Server) runOf(r *http.Request) (*live.State, error) {
	state, err := s.config.Store.Show(r.PathValue("id"))
	if errors.Is(err, live.ErrNoRun) || err == nil && !s.owns(state) {
		return nil, refuse(http.StatusNotFound, "%s has no run %q", s.config.Document, r.PathValue("id"))
	}
	return state, err
}

type startRequest struct {
	Revision string `json:"revision"`
	ByHand   bool   `json:"byHand"`
	// Props are name=value words, as on the command line.
	Props []string `json:"props"`
}

// startRun runs the saved file, which must be the one that the page shows. The
// run keeps its own copy, so editing can go on while it waits.
func (s *Server) startRun(_ *http.Request, in startRequest) (*runView, error) {
	saved, err := s.read()
	if err != nil {
		return nil, err
	}
	if saved.Revision != in.Revision || saved.Revision == "" {
		return nil, refuse(http.StatusConflict, "%s on disk is not the graph that this page shows, so it was not run", s.config.Document)
	}
	spec := live.Spec{Project: s.config.Root, Document: s.config.Document, Text: saved.Base, WorkDir: s.config.WorkDir, ByHand: in.ByHand}
	w, err := s.config.Store.Load(spec)
	if err == nil && !in.ByHand {
		err = s.agentsFor(saved.Base)
	}
	if err != nil {
		return nil, err
	}
	given, err := props.Build(w.Props(), props.Given{Words: in.Props})
	if err != nil {
		return nil, err
	}
	spec.Props = []byte(value.JSON(given))
	run, err := s.config.Store.Create(spec)
	if err == nil {
		err = s.executors.execute(run, nil)
	}
	if err != nil {
		return nil, err
	}
	return s.viewOfRun(run.Spec.ID)
}

// act does something to the run that a request names, and returns the run afterwards.
func (s *Server) act(r *http.Request, action func(id string) error) (*runView, error) {
	state, err := s.runOf(r)
	if err == nil {
		err = action(state.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.viewOfRun(state.ID)
}

func (s *Server) showRun(r *http.Request, _ none) (*runView, error) {
	return s.act(r, func(string) error { return nil })
}

func (s *Server) interruptRun(r *http.Request, _ none) (*runView, error) {
	return s.act(r, s.executors.interrupt)
}

// A resumeRequest answers the question numbered Seq. Without one it only resumes.
type resumeRequest struct {
	Seq      int     `json:"seq"`
	Reply    string  `json:"reply"`
	Decision *string `json:"decision"`
	// Anyway sends a reply that breaks its contract. Otherwise a slip of the finger would end the run.
	Anyway bool `json:"anyway"`
}

func (s *Server) resumeRun(r *http.Request, in resumeRequest) (*runView, error) {
	var answer *live.Answer
	if in.Seq != 0 {
		answer = &live.Answer{Seq: in.Seq, Text: in.Reply}
		if in.Decision != nil {
			answer.Text = live.DecisionAnswer(*in.Decision)
		}
	}
	return s.act(r, func(id string) error {
		run, err := s.viewOfRun(id)
		if err != nil {
			return err
		}
		if run.replying != nil && run.Question.Seq == in.Seq && !in.Anyway {
			if err := run.replying.CheckReply(in.Reply); err != nil {
				if run.replying.Corrections > 0 || run.replying.OnFailure != nil {
					return fmt.Errorf("not sent, since %w", err)
				}
				return fmt.Errorf("not sent, since it would fail the run: %w", err)
			}
		}
		return s.executors.resume(id, answer)
	})
}

type automationRequest struct {
	Stop bool `json:"stop"`
}

// setAutomation executes a waiting run again, so that its gate's offer is up to date.
func (s *Server) setAutomation(r *http.Request, in automationRequest) (*runView, error) {
	return s.act(r, func(id string) error {
		if err := s.config.Store.StopAutomation(id, in.Stop); err != nil {
			return err
		}
		if err := s.executors.resume(id, nil); !errors.Is(err, journal.ErrLocked) {
			return err
		}
		return nil
	})
}

type scenarioRequest struct {
	Name string `json:"name"`
}

// saveScenario returns the files that it wrote by their names in the project.
func (s *Server) saveScenario(r *http.Request, in scenarioRequest) (*live.Export, error) {
	state, err := s.runOf(r)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(s.config.Root)
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{p.Scripts, p.Golden} {
		if _, err := s.pathOf(folder); err != nil {
			return nil, err
		}
	}
	export, err := s.config.Store.Export(r.Context(), state.ID, live.ExportOptions{Name: in.Name})
	if errors.Is(err, fs.ErrExist) {
		return nil, errors.New("there is already a scenario or a golden of that name; choose another")
	} else if err != nil {
		return nil, err
	}
	export.Scenario, export.Golden = p.Tree.Name(export.Scenario), p.Tree.Name(export.Golden)
	return export, nil
}
