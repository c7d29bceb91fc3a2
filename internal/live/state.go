package live

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// The statuses of a run, besides [trace.Done].
const (
	Failed    = trace.Failed
	Suspended = trace.Suspended
	// Running means that an executor has the run.
	Running trace.Status = "running"
)

// A State is what a run's journal says of it.
type State struct {
	ID     string       `json:"run"`
	Status trace.Status `json:"status"`
	// Result is a value root's or a step graph's value, else null.
	Result json.RawMessage `json:"result"`
	// Question is what a suspended run waits for, or nil if it need only be resumed.
	Question *Question `json:"question"`
	// Reason says why the run failed or is suspended.
	Reason string `json:"reason,omitempty"`
	Output string `json:"output"`
	// Document is the root document's path.
	Document          string    `json:"document"`
	Started           time.Time `json:"started"`
	Updated           time.Time `json:"updated"`
	Turns             int       `json:"turns"`
	AutomationStopped bool      `json:"automationStopped"`
	// Journal is the journal's path; empty for a run that left nothing behind.
	Journal string `json:"journal,omitempty"`
	// Refused, after Execute, says why its answer was not taken.
	Refused string `json:"refused,omitempty"`

	// Ended means that the workflow is over, and cannot be resumed.
	Ended bool  `json:"-"`
	Spec  *Spec `json:"-"`
	// Entries lists the turns, questions, commands, file effects and routes so far.
	Entries []trace.Entry `json:"-"`

	lost map[int]int // how often each entry had begun before, and left no result
}

// Attempts is like Entries, but an effect that was retried after it was cut short
// comes once for each time that it began.
func (s *State) Attempts() []trace.Entry {
	var attempts []trace.Entry
	for i, e := range s.Entries {
		lost := trace.Entry{Kind: e.Kind, Agent: e.Agent, Session: e.Session, Subject: e.Subject, Request: e.Request, Unanswered: true}
		attempts = append(append(attempts, slices.Repeat([]trace.Entry{lost}, s.lost[i])...), e)
	}
	return attempts
}

// A Question is what a suspended run waits for.
type Question struct {
	// Seq tells it from the run's other questions, also from an earlier one about
	// the same unresolved effect; see [Answer].
	Seq  int  `json:"seq"`
	Kind Kind `json:"kind"`
	// Message is the question, the prompt, or what is unresolved.
	Message      string          `json:"message"`
	Conversation string          `json:"conversation,omitempty"`
	Schema       json.RawMessage `json:"schema,omitempty"`
	Offered      []Decision      `json:"offered,omitempty"`
	Withheld     []Decision      `json:"withheld,omitempty"`

	followsAnswer bool // a person has answered this run before
}

// Offers reports whether a decision can be taken now.
func (q *Question) Offers(decision string) bool {
	return slices.ContainsFunc(q.Offered, func(d Decision) bool { return d.Name == decision })
}

// A Decision is a [providers.Decision].
type Decision struct {
	Name string `json:"name"`
	Note string `json:"note"`
}

// A Kind says what sort of answer a run waits for.
type Kind string

// The kinds of question.
const (
	Asked      Kind = "question"   // JSON that meets the schema
	Unresolved Kind = "unresolved" // the word retry or, for a check with an unresolved route, move-on
	Reply      Kind = "reply"      // an agent's reply, typed by hand
)

func (s *Store) newState(spec *Spec, h *journal.History, dir string) *State {
	state := &State{
		ID: spec.ID, Spec: spec, Document: filepath.Join(spec.Project, spec.Document), Started: h.Started, Updated: h.Updated,
		Status: Suspended, Reason: "its process ended without warning", lost: map[int]int{},
	}
	if dir != "" {
		state.Journal, state.AutomationStopped = filepath.Join(dir, journal.FileName), braked(dir)
	}
	state.Question = s.pendingQuestion(spec, h, state.AutomationStopped)
	if stop := h.Stop; stop != nil {
		state.Status, state.Ended, state.Reason, state.Output = stop.Status, stop.Final, string(stop.Reason), string(stop.Output)
		if json.Valid([]byte(stop.Result)) {
			state.Result = json.RawMessage(stop.Result)
		}
	}
	for _, e := range h.Effects {
		if e.Kind == trace.Turn && e.Result != nil {
			state.Turns++
		}
		if e.Kind != journal.Brake && e.Kind != journal.MakeTemp && e.Kind != journal.RemoveTemp {
			if e.Lost > 0 {
				state.lost[len(state.Entries)] = e.Lost
			}
			state.Entries = append(state.Entries, e.Entry())
		}
	}
	return state
}

func braked(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, brakeFile))
	return err == nil
}

func (s *Store) pendingQuestion(spec *Spec, h *journal.History, stopped bool) *Question {
	e := h.Pending()
	if e == nil {
		return nil
	}
	entry := e.Entry()
	q := &Question{Seq: e.Seq + h.Retries, Message: entry.Request, Conversation: entry.Conversation()}
	q.followsAnswer = h.Retries > 0 || slices.ContainsFunc(h.Effects, func(e journal.Effect) bool {
		return e.GivenUp() || e.Result != nil && (e.Kind == trace.Question || e.Kind == trace.Turn && spec.ByHand)
	})
	switch {
	case e.Kind == trace.Turn && spec.ByHand:
		q.Kind = Reply
	case e.Unresolved():
		q.Kind, q.Message = Unresolved, "Repeat "+e.Describe()+"? It began, and may or may not have taken effect."
		if stopped {
			q.Withheld = []Decision{{retry, automationStopped}}
		} else {
			q.Offered = []Decision{{retry, "do it again"}}
		}
		if e.Kind == trace.Command && s.stepHasRoute(spec, h, "unresolved") {
			q.Offered = append(q.Offered, Decision{MoveOn, "leave it unresolved, and take the check's route for that"})
		}
	case e.Kind == trace.Question:
		q.Kind, q.Offered, q.Withheld = Asked, decisions(entry, "offered"), decisions(entry, "withheld")
		if schema := []byte(entry.Option("schema")); json.Valid(schema) {
			q.Schema = schema
		}
	default:
		return nil
	}
	return q
}

// stepHasRoute reports whether the step that a graph's run entered last has a route
// under some key. It goes by the graph as it is now, which is what the run would follow.
func (s *Store) stepHasRoute(spec *Spec, h *journal.History, key string) bool {
	for _, e := range slices.Backward(h.Effects) {
		if e.Kind != trace.Route {
			continue
		}
		l, err := s.load(spec)
		if err != nil {
			return false
		}
		step := e.Entry().Option("to")
		return slices.ContainsFunc(l.workflow.Outline().Edges, func(edge workflow.Edge) bool {
			return edge.From == step && edge.ID == "steps."+step+"."+key
		})
	}
	return false
}

// decisions reads options of the form "name: note". A name may hold a colon too, so
// those that can be chosen are taken from the schema, which lists them in order.
func decisions(entry trace.Entry, option string) []Decision {
	const separator = ": "
	contract, _ := value.Parse(entry.Option("schema"))
	names := value.ItemsAt(contract, "properties", "decision", "enum")
	var all []Decision
	for _, o := range entry.Options {
		if o.Name != option {
			continue
		}
		end := max(0, strings.LastIndex(o.Value, separator))
		if i := len(all); option == "offered" && i < len(names) && strings.HasPrefix(o.Value, value.String(names[i])+separator) {
			end = len(value.String(names[i]))
		}
		all = append(all, Decision{o.Value[:end], strings.TrimPrefix(o.Value[end:], separator)})
	}
	return all
}

// QuestionOf returns a question as a suspended run would show it.
func QuestionOf(q providers.Question) *Question {
	shown := func(d providers.Decision) Decision { return Decision(d) }
	return &Question{
		Kind: Asked, Message: q.Message, Schema: json.RawMessage(q.Schema),
		Offered: lists.Map(q.Offered, shown), Withheld: lists.Map(q.Withheld, shown),
	}
}
