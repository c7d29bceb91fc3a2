// Package check is the vocabulary of expectations and invariants: what they can
// ask about a run, and how they are evaluated.
package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/paged"
	"github.com/rehearse/rehearse/internal/base/sessionname"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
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
	speakers   paged.List[speaker]
	components paged.List[component]
	clock      int       // counts the events, so that each has a time
	prompt     sym.Value // of the turn that is going out, or null
	history    history
	// Contracts, if set, is told which schemas the responses have met.
	Contracts *Contracts
}

// A speaker is one conversation, or the person.
type speaker struct {
	agent, session string
	person         bool
	turns          int
	said           *response // nil after a failed turn
	turnAt         int
	repliedAt      int
}

func (sp *speaker) in(conversation string) bool {
	if sp.person {
		return conversation == Person
	}
	return Matches(conversation, sp.agent, sp.session)
}

type component struct {
	name                  string
	value                 sym.Value
	enteredAt, returnedAt int
}

// A response is the text of a reply or an answer.
type response struct {
	text sym.Value
	part *sym.Value // in which its JSON is looked for, if that is not all of it
	read *sym.Value // kept for a known text, since checks read it again and again
}

// reading returns the response parsed if it is JSON, else as text.
func (r *response) reading(path *sym.Path, at source.Pos) sym.Value {
	if r.read != nil {
		return *r.read
	}
	document := cmp.Or(r.part, &r.text)
	read := path.Reading(*document, at)
	if r.part != nil && sym.Identical(read, *r.part) {
		read = r.text
	}
	if _, known := r.text.Known(); known {
		r.read = &read
	}
	return read
}

func readingOf(text string) value.Value {
	v, _ := (&response{text: sym.Of(text)}).reading(nil, source.Pos{}).Known()
	return v
}

// CopyTo makes other an independent copy of s.
func (s *State) CopyTo(other *State) {
	other.speakers, other.components = s.speakers.Clone(), s.components.Clone()
	other.clock, other.prompt, other.history, other.Contracts = s.clock, s.prompt, s.history.shared(), s.Contracts
}

// Clock returns the time of the latest event.
func (s *State) Clock() int { return s.clock }

// Record takes in an effect that has had its response.
func (s *State) Record(e *trace.Entry) {
	switch e.Kind {
	case trace.Turn, trace.Question:
		s.Hear(e, sym.Of(saidIn(e)))
	case trace.Command:
		code, _ := strconv.Atoi(e.Option("exit"))
		s.Exited(e, sym.Of(float64(code)))
	}
}

// saidIn returns a response as it was scripted: its text, or else the arguments of its last call.
func saidIn(e *trace.Entry) string {
	if e.Response == "" && len(e.Calls) > 0 {
		return e.Calls[len(e.Calls)-1].Arguments
	}
	return e.Response
}

// responded reports whether an effect had a whole response.
func responded(e *trace.Entry) bool {
	return !e.Unanswered && e.Failure == "" && e.Option(trace.EndedOption) == ""
}

// Hear is Record for a reply or an answer that may be unknown.
func (s *State) Hear(e *trace.Entry, text sym.Value) {
	who := speaker{agent: e.Agent, session: e.Session, person: e.Kind == trace.Question}
	i := s.speakers.Index(func(sp *speaker) bool {
		return sp.person == who.person && sp.agent == who.agent && sp.session == who.session
	})
	if i < 0 {
		i = s.speakers.Len()
		s.speakers.Append(who)
	}
	s.clock++
	sp := s.speakers.Edit(i)
	sp.turns++
	sp.said, sp.turnAt, s.prompt = nil, s.clock, sym.Value{}
	if responded(e) {
		sp.said, sp.repliedAt = &response{text: text}, s.clock
		if sp.person && e.Option(trace.ReadsOption) != "" {
			sp.said.read = &sp.said.text // a line is never parsed
		}
		s.Contracts.hear(sp)
	}
	s.history.hear(e, sp.said)
}

// Reach implements [workflow.Observer].
func (s *State) Reach(*workflow.Point) {}

// Enter implements [workflow.Observer].
func (s *State) Enter(name string) {
	s.clock++
	s.component(name).enteredAt = s.clock
}

// Return implements [workflow.Observer].
func (s *State) Return(name string, v sym.Value) {
	s.clock++
	c := s.component(name)
	c.value, c.returnedAt = v, s.clock
}

// Prompting implements [workflow.Observer].
func (s *State) Prompting(text sym.Value) { s.prompt = text }

// Extracted implements [workflow.Observer].
func (s *State) Extracted(part sym.Value) {
	for i := range s.speakers.Len() {
		if sp := s.speakers.At(i); sp.repliedAt == s.clock && sp.said != nil {
			sp = s.speakers.Edit(i)
			sp.said = &response{text: sp.said.text, part: &part} // copies of the state share the old one
			s.Contracts.hear(sp)
		}
	}
}

// Parsed implements [workflow.Observer].
func (s *State) Parsed(text sym.Value, contract *schema.Schema) {
	if s.Contracts == nil {
		return
	}
	for i := range s.speakers.Len() {
		if sp := s.speakers.At(i); sp.said != nil && isResponse(text, sp.said.text) {
			s.Contracts.note(sp, contract)
		}
	}
}

// isResponse reports whether a text is a response, give or take the blanks around it.
func isResponse(text, response sym.Value) bool {
	if _, known := response.Known(); known {
		return value.TrimSpace(sym.Sketch(text)) == value.TrimSpace(sym.Sketch(response))
	}
	return slices.Equal(text.Inputs(), response.Inputs()) && slices.ContainsFunc(sym.Pieces(text), sym.Value.IsQuote)
}

// Entered lists the components and steps that have begun.
func (s *State) Entered() (names []string) {
	for i := range s.components.Len() {
		names = append(names, s.components.At(i).name)
	}
	return names
}

func (s *State) component(name string) *component {
	i := s.components.Len() - 1 // a step returns before the next is entered
	if i < 0 || s.components.At(i).name != name {
		i = s.components.Index(func(c *component) bool { return c.name == name })
	}
	if i < 0 {
		i = s.components.Len()
		s.components.Append(component{name: name})
	}
	return s.components.Edit(i)
}

// Matches reports whether a conversation, written AGENT or AGENT/SESSION, covers
// an agent's session. A session covers all of its numbered conversations.
func Matches(conversation, agent, session string) bool {
	rest, ok := strings.CutPrefix(conversation, agent)
	return ok && (rest == "" || rest[0] == '/' && (rest[1:] == session || rest[1:] == sessionname.Base(session)))
}

// A Query is one question about a run's past: a function of the vocabulary with
// its arguments. The person's answer is the query reply(person).
type Query struct{ Function, A, B string }

// A Fact is the answer to a query.
type Fact struct {
	Value sym.Value
	// Since is the time of the latest event that decided the fact, whatever it
	// had been before.
	Since int

	response *response
}

// Extracted returns the part by which a reply is read, or null if it is read whole.
func (f Fact) Extracted() sym.Value {
	if f.response == nil || f.response.part == nil {
		return sym.Value{}
	}
	return *f.response.part
}

// Fact answers a query.
func (s *State) Fact(q Query) Fact {
	switch q.Function {
	case "reply":
		return s.reply(q.A)
	case commandsQuery, questionsQuery, callsQuery:
		return Fact{Value: s.history.fact(q)}
	case "count":
		return Fact{Value: sym.Of(float64(s.sum(q.A).turns))}
	case "after":
		a, b := s.sum(q.A).repliedAt, s.sum(q.B).repliedAt
		return Fact{Value: sym.Of(a > b), Since: max(a, b)}
	}
	var c component
	if i := s.components.Index(func(c *component) bool { return c.name == q.A }); i >= 0 {
		c = *s.components.At(i)
	}
	if q.Function == "entered" {
		return Fact{Value: sym.Of(c.enteredAt > 0), Since: c.enteredAt}
	}
	return Fact{Value: c.value, Since: c.returnedAt}
}

func (s *State) reply(conversation string) Fact {
	latest := s.sum(conversation)
	if latest.said == nil {
		return Fact{Since: latest.turnAt}
	}
	return Fact{Value: latest.said.text, Since: latest.turnAt, response: latest.said}
}

// sum merges the speakers that a conversation covers.
func (s *State) sum(conversation string) (all speaker) {
	for i := range s.speakers.Len() {
		sp := s.speakers.At(i)
		if !sp.in(conversation) {
			continue
		}
		all.turns += sp.turns
		all.repliedAt = max(all.repliedAt, sp.repliedAt)
		if sp.turnAt > all.turnAt {
			all.said, all.turnAt = sp.said, sp.turnAt
		}
	}
	return all
}
