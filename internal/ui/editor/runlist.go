package editor

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/trace"
)

// damaged is the status of a run whose journal cannot be read.
const damaged trace.Status = "damaged"

type runList struct {
	Runs    []runSummary `json:"runs,omitempty"` // the newest first
	WorkDir string       `json:"workDir"`
	// NoLive is why the saved graph cannot run with live agents, if it cannot.
	NoLive string `json:"noLive,omitempty"`
}

// A runSummary tells a run from the others.
type runSummary struct {
	ID     string       `json:"id"`
	Status trace.Status `json:"status"`
	Ended  bool         `json:"ended"`
	// Outcome names the end that it came to, if any.
	Outcome string    `json:"outcome,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Props   []string  `json:"props,omitempty"` // as name=value
}

// settledRuns spares a page that keeps asking from reading journals again.
type settledRuns struct {
	sync.Mutex
	// byStamp holds the runs that have ended, and nil for each that is not this graph's.
	byStamp map[live.Stamp]*runSummary
}

func (s *Server) listRuns(*http.Request, none) (runList, error) {
	list := runList{WorkDir: s.config.WorkDir}
	if saved, err := s.read(); err != nil {
		list.NoLive = err.Error()
	} else if err := s.agentsFor(saved.Base); err != nil {
		list.NoLive = err.Error()
	}
	stamps, err := s.config.Store.Stamps()
	s.settled.Lock()
	defer s.settled.Unlock()
	settled := map[live.Stamp]*runSummary{}
	for _, stamp := range stamps {
		run, known := s.settled.byStamp[stamp]
		if !known {
			run = s.ownRun(stamp.ID)
		}
		if run == nil || run.Ended && run.Status != damaged {
			settled[stamp] = run
		}
		if run != nil {
			list.Runs = append(list.Runs, *run)
		}
	}
	s.settled.byStamp = settled
	slices.SortFunc(list.Runs, func(a, b runSummary) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(b.ID, a.ID)) })
	return list, err
}

func (s *Server) owns(spec *live.Spec) bool {
	return spec.Project == s.config.Root && spec.Document == s.config.Document
}

// ownRun returns nil for a run of another graph. One whose first line is damaged may be of this one.
func (s *Server) ownRun(id string) *runSummary {
	if spec, _, err := s.config.Store.Beginning(id); errors.Is(err, journal.ErrEmpty) || err == nil && !s.owns(spec) {
		return nil
	}
	summary, _, _ := s.lookAt(id) // the summary says that it is damaged
	return &summary
}

// lookAt returns a summary even with an error, which is why the journal cannot be read.
func (s *Server) lookAt(id string) (runSummary, *live.State, error) {
	busy := s.executors.busy(id) // asked first, so that a run which comes to rest meanwhile is looked at again
	state, err := s.config.Store.Show(id)
	if err != nil {
		summary := runSummary{ID: id, Status: damaged, Ended: true}
		if spec, started, err := s.config.Store.Beginning(id); err == nil {
			summary.Started, summary.Props = started, propsOf(spec)
		}
		return summary, nil, err
	}
	if busy {
		state.Status, state.Ended, state.Reason, state.Question, state.Result = live.Running, false, "", nil, nil
	}
	return runSummary{id, state.Status, state.Ended, outcomeOf(state), state.Started, propsOf(state.Spec)}, state, nil
}

// outcomeOf prefers an end's name to the outcome that every end has by default.
func outcomeOf(state *live.State) string {
	result, _ := value.Parse(string(state.Result)) // there is none before an end
	if outcome := value.As[string](result, "outcome"); outcome != "done" {
		return outcome
	}
	return value.As[string](result, "end")
}

func propsOf(spec *live.Spec) (props []string) {
	given, _ := value.Parse(string(spec.Props)) // a run may have none
	for name, v := range value.ObjectAt(given).All() {
		text, isText := v.(string)
		if !isText {
			text = value.JSON(v)
		}
		props = append(props, name+"="+text)
	}
	return props
}
