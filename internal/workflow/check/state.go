// Package check is the vocabulary of expectations and invariants: what they can
// ask about a run, and how they are evaluated.
package check

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// Person stands for the person where a conversation is expected.
const Person = "person"

// A State is what a run has done so far. The zero value is a run that has not
// begun. Make it the run's [workflow.Observer], and [State.Record] the After
// hook of its recorder.
type State struct {
	speakers   []speaker
	components []component
	clock      int // counts the events, so that each has a time
}

// A speaker is one conversation, or the person.
type speaker struct {
	agent, session string
	person         bool
	turns          int
	said           *Response // nil after a failed turn
	taint          *origin.Taint
	turnAt         int
	repliedAt      int
}

type component struct {
	name                  string
	value                 value.Value
	taint                 *origin.Taint
	enteredAt, returnedAt int
}

// A Response is the text of a reply or an answer.
type Response struct {
	Text   string
	value  value.Value
	parsed bool
}

// Value returns the response parsed if it is JSON, else as text.
func (r *Response) Value() value.Value {
	if !r.parsed {
		v, err := value.Parse(r.Text)
		if err != nil {
			v = r.Text
		}
		r.value, r.parsed = v, true
	}
	return r.value
}

// CopyTo makes other an independent copy of s, reusing its memory.
func (s *State) CopyTo(other *State) {
	other.speakers = append(other.speakers[:0], s.speakers...)
	other.components = append(other.components[:0], s.components...)
	other.clock = s.clock
}

// Clock returns the time of the latest event.
func (s *State) Clock() int { return s.clock }

// Record takes in an effect that has had its response.
func (s *State) Record(e *trace.Entry) {
	if e.Kind == trace.Turn || e.Kind == trace.Question {
		s.Hear(e, &Response{Text: e.Response}, nil)
	}
}

// Hear is Record for a caller that keeps its responses and tracks their origin.
func (s *State) Hear(e *trace.Entry, said *Response, taint *origin.Taint) {
	who := speaker{agent: e.Agent, session: e.Session, person: e.Kind == trace.Question}
	i := slices.IndexFunc(s.speakers, func(sp speaker) bool {
		return sp.person == who.person && sp.agent == who.agent && sp.session == who.session
	})
	if i < 0 {
		i, s.speakers = len(s.speakers), append(s.speakers, who)
	}
	s.clock++
	sp := &s.speakers[i]
	sp.turns++
	sp.said, sp.taint, sp.turnAt = nil, nil, s.clock
	if e.Failure == "" {
		sp.said, sp.taint, sp.repliedAt = said, taint, s.clock
	}
}

// Reach implements [workflow.Observer].
func (s *State) Reach(*workflow.Point) {}

// Enter implements [workflow.Observer].
func (s *State) Enter(name string) {
	s.clock++
	s.component(name).enteredAt = s.clock
}

// Return implements [workflow.Observer].
func (s *State) Return(name string, v value.Value, taint *origin.Taint) {
	s.clock++
	c := s.component(name)
	c.value, c.taint, c.returnedAt = v, taint, s.clock
}

// Entered lists the components and steps that have begun.
func (s *State) Entered() (names []string) {
	for _, c := range s.components {
		names = append(names, c.name)
	}
	return names
}

func (s *State) component(name string) *component {
	i := slices.IndexFunc(s.components, func(c component) bool { return c.name == name })
	if i < 0 {
		i, s.components = len(s.components), append(s.components, component{name: name})
	}
	return &s.components[i]
}

// Matches reports whether a conversation, written AGENT or AGENT/SESSION, covers
// an agent's session.
func Matches(conversation, agent, session string) bool {
	rest, ok := strings.CutPrefix(conversation, agent)
	return ok && (rest == "" || rest[0] == '/' && rest[1:] == session)
}

// A Query is one question about a run's past: a function of the vocabulary with
// its arguments. The person's answer is the query said(person).
type Query struct{ Function, A, B string }

// A Fact is the answer to a query.
type Fact struct {
	Value value.Value
	Taint *origin.Taint
	// Since is the time of the latest event that decided the fact, whatever it
	// had been before.
	Since int
}

// Fact answers a query.
func (s *State) Fact(q Query) Fact {
	switch q.Function {
	case "said":
		return s.said(q.A)
	case "count":
		return Fact{Value: float64(s.sum(q.A).turns)}
	case "after":
		a, b := s.sum(q.A).repliedAt, s.sum(q.B).repliedAt
		return Fact{Value: a > b, Since: max(a, b)}
	}
	var c component
	if i := slices.IndexFunc(s.components, func(c component) bool { return c.name == q.A }); i >= 0 {
		c = s.components[i]
	}
	if q.Function == "entered" {
		return Fact{Value: c.enteredAt > 0, Since: c.enteredAt}
	}
	return Fact{Value: c.value, Taint: c.taint, Since: c.returnedAt}
}

func (s *State) said(conversation string) Fact {
	latest := s.sum(conversation)
	if latest.said == nil {
		return Fact{Since: latest.turnAt}
	}
	return Fact{Value: latest.said.Value(), Taint: latest.taint, Since: latest.turnAt}
}

// sum merges the speakers that a conversation covers.
func (s *State) sum(conversation string) (all speaker) {
	for i := range s.speakers {
		sp := &s.speakers[i]
		if sp.person && conversation != Person || !sp.person && !Matches(conversation, sp.agent, sp.session) {
			continue
		}
		all.turns += sp.turns
		all.repliedAt = max(all.repliedAt, sp.repliedAt)
		if sp.turnAt > all.turnAt {
			all.said, all.taint, all.turnAt = sp.said, sp.taint, sp.turnAt
		}
	}
	return all
}
