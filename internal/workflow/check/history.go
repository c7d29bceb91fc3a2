package check

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/trace"
)

// The queries that read a whole list, or only its length if their argument is lengthOnly.
const (
	commandsQuery  = "commands"
	questionsQuery = "questions"
	callsQuery     = "calls"
	lengthOnly     = "length"
)

func commandFields() []string  { return []string{"name", "args", "exitCode"} }
func questionFields() []string { return []string{"message", "schema", "answer"} }
func callFields() []string     { return []string{"agent", "name", "args"} }

// A history holds the lists that a check can read. They only ever grow.
type history struct {
	commands  []command
	questions []question
	calls     []call
	// The request that waits for its response. The search must tell of it, since
	// its entries have no text; so must a run that ends with a question open.
	running *command
	asking  *question
}

type command struct {
	words    []sym.Value // nil if line has them
	line     string
	exitCode sym.Value // null if it crashed
}

type question struct {
	message sym.Value
	schema  string
	answer  *response // nil if there is none
}

type call struct {
	agent string
	trace.Call
}

// shared returns a copy to which either side can add.
func (h history) shared() history {
	h.commands, h.questions, h.calls = slices.Clip(h.commands), slices.Clip(h.questions), slices.Clip(h.calls)
	return h
}

// Running tells of the command that is about to run, whose words may be unknown.
func (s *State) Running(words []sym.Value) { s.history.running = &command{words: slices.Clone(words)} }

// Asking tells of the question that is about to be put, whose message may be unknown.
func (s *State) Asking(message sym.Value, schema string) {
	s.history.asking = &question{message: message, schema: schema}
}

// Finish takes in the question at which a run stopped, if it did, from the run's entries.
func (s *State) Finish(entries []trace.Entry) {
	if last := len(entries) - 1; last >= 0 && entries[last].Kind == trace.Question && entries[last].Unanswered {
		s.Asking(sym.Of(entries[last].Request), entries[last].Option("schema"))
	}
}

// Exited is Record for a command whose exit code may be unknown.
func (s *State) Exited(e *trace.Entry, code sym.Value) {
	h := &s.history
	c := h.next(e)
	if s.clock++; e.Failure == "" {
		c.exitCode = code
	}
	if h.running = nil; e.Option("daemon") == "" { // that one has only begun
		h.commands = append(h.commands, c)
	}
}

// next returns the command that an entry is about to run.
func (h *history) next(e *trace.Entry) command {
	if h.running != nil {
		return *h.running
	}
	return command{line: e.Request}
}

func (h *history) hear(e *trace.Entry, said *response) {
	for _, c := range e.Calls {
		h.calls = append(h.calls, call{e.Agent, c})
	}
	if e.Kind != trace.Question {
		return
	}
	q := question{sym.Of(e.Request), e.Option("schema"), said}
	if h.asking != nil {
		q.message = h.asking.message
	}
	h.questions, h.asking = append(h.questions, q), nil
}

// fact returns all that decides what a query of a list gives, now or later. So it
// holds the request that waits, which a machine's key leaves out.
func (h *history) fact(q Query) sym.Value {
	var items []sym.Value
	switch q.Function {
	case commandsQuery:
		items = lists.Map(withLast(h.commands, h.running), command.value)
	case questionsQuery:
		items = lists.Map(withLast(h.questions, h.asking), func(q question) sym.Value {
			return q.value(func(r *response) sym.Value { return r.text })
		})
	default:
		items = lists.Map(h.calls, call.value)
	}
	if q.A == lengthOnly {
		return sym.Of(float64(len(items)))
	}
	return sym.List(items...)
}

func withLast[T any](items []T, last *T) []T {
	if last == nil {
		return items
	}
	return append(slices.Clip(items), *last)
}

// history returns one of the lists. path is the part of it that the check uses.
func (m *Moment) history(name string, path []string) sym.Value {
	h, q := &m.State.history, Query{Function: name}
	if len(path) > 0 && path[0] == lengthOnly {
		q.A = lengthOnly
	}
	if m.Asked != nil {
		m.Asked(q, nil, 0) // no event makes the earlier items cease to matter
	}
	switch name {
	case commandsQuery:
		return sym.List(lists.Map(h.commands, command.value)...)
	case callsQuery:
		return sym.List(lists.Map(h.calls, call.value)...)
	}
	questions := h.questions
	if m.End != nil {
		questions = withLast(questions, h.asking)
	}
	return sym.List(lists.Map(questions, func(asked question) sym.Value {
		return asked.value(func(r *response) sym.Value {
			if !m.check.readsQuestions { // to parse an unknown answer is to split the path
				return sym.Value{}
			}
			return r.reading(m.Path, m.check.Pos)
		})
	})...)
}

// command returns the command that is about to run, or null.
func (m *Moment) command() sym.Value {
	if m.Next == nil || m.Next.Kind != trace.Command {
		return sym.Value{}
	}
	return sym.Record(commandFields()[:2], m.State.history.next(m.Next).fields()[:2])
}

func (c command) fields() []sym.Value {
	words := c.words
	if words == nil {
		words = lists.Map(splitCommand(c.line), func(word string) sym.Value { return sym.Of(word) })
	}
	return []sym.Value{words[0], sym.List(slices.Clone(words[1:])...), c.exitCode}
}

func (c command) value() sym.Value { return sym.Record(commandFields(), c.fields()) }

func (q question) value(read func(*response) sym.Value) sym.Value {
	var schema, answer sym.Value
	if q.schema != "" {
		schema = sym.Of(readingOf(q.schema))
	}
	if q.answer != nil {
		answer = read(q.answer)
	}
	return sym.Record(questionFields(), []sym.Value{q.message, schema, answer})
}

func (c call) value() sym.Value {
	return sym.Of(value.ObjectOf("agent", c.agent, "name", c.Name, "args", readingOf(c.Arguments)))
}

// splitCommand undoes [providers.Command.String]. It returns at least one word.
func splitCommand(line string) (words []string) {
	var word strings.Builder
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\'':
			quoted = !quoted
		case !quoted && c == ' ':
			words = append(words, word.String())
			word.Reset()
		case !quoted && strings.HasPrefix(line[i:], `\'`):
			word.WriteByte('\'')
			i++
		default:
			word.WriteByte(c)
		}
	}
	return append(words, word.String())
}
