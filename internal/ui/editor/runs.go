package editor

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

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

// runOf returns the id that a request names, unless that is a run of another graph.
func (s *Server) runOf(r *http.Request) (string, error) {
	id := r.PathValue("id")
	if spec, _, err := s.config.Store.Beginning(id); errors.Is(err, live.ErrNoRun) || err == nil && !s.owns(spec) {
		return "", refuse(http.StatusNotFound, "%s has no run %q", s.config.Document, id)
	}
	return id, nil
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
		return nil, errors.New(s.forPage(err.Error()))
	}
	spec.Props = []byte(value.JSON(given))
	run, err := s.config.Store.Create(spec)
	if err == nil {
		err = s.executors.execute(run, nil)
	}
	if err != nil {
		return nil, err
	}
	return s.viewOfRun(run.Spec.ID), nil
}

// act does something to the run that a request names, and returns the run afterwards.
func (s *Server) act(r *http.Request, action func(id string) error) (*runView, error) {
	id, err := s.runOf(r)
	if err == nil {
		err = action(id)
	}
	if err != nil {
		return nil, err
	}
	return s.viewOfRun(id), nil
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

// misfit says why a request is no answer to the waiting question. It goes only to the tab that asked.
func (in resumeRequest) misfit(q *live.Question) error {
	switch {
	case in.Seq == 0:
	case q == nil || q.Seq != in.Seq:
		return refuse(http.StatusConflict, "not sent, since that question has already been answered, perhaps in another tab")
	case in.Decision != nil && !q.Offers(*in.Decision):
		return refuse(http.StatusConflict, "not sent, since %s is no longer on offer", *in.Decision)
	case in.Decision == nil && strings.TrimSpace(in.Reply) == "":
		return errors.New("not sent, since the reply is empty")
	}
	return nil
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
		run := s.viewOfRun(id)
		if err := in.misfit(run.Question); err != nil {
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
