package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// see crosses off the mentions that have just occurred.
func (w *watcher) see(occurs func(check.Mention) bool) {
	for i := range w.unseen {
		w.unseen[i] = slices.DeleteFunc(w.unseen[i], occurs)
	}
}

// mayHave reports whether a value may have a path of fields.
func (w *watcher) mayHave(v sym.Value, fields []string) bool {
	for _, name := range fields {
		v = sym.Field(v, name)
	}
	return w.path.Types(v) != sym.Undefined
}

// vacuity says why an invariant that never failed proves nothing, or "".
func (w *watcher) vacuity(i int) string {
	c := w.invariants[i].Check
	unseen := slices.Clone(w.unseen[i])
	for j := range unseen {
		if unseen[j].Kind == check.Conversation {
			unseen[j].Fields = nil // since it never speaks
		}
	}
	for _, m := range c.Mentions() {
		// Any reply may have any field, so only its schemas can show a misspelling.
		if m.Kind == check.Conversation && len(m.Fields) > 0 && w.contracts.RuleOut(m) {
			unseen = append(unseen, m)
		}
	}
	if len(unseen) > 0 {
		// A name that never occurs explains more than a field of it.
		return describe(slices.MinFunc(unseen, func(a, b check.Mention) int { return len(a.Fields) - len(b.Fields) }))
	}
	for operand, text := range c.Operands() {
		if text != "" && !w.operands[c].has(operand) {
			return "no path reaches the case that it guards: " + text + " is never evaluated"
		}
	}
	return ""
}

// mistake returns an error if an invariant compares a field with a value that no
// schema lets it have.
func (w *watcher) mistake(i int) error {
	for _, comparison := range w.invariants[i].Check.Comparisons() {
		if err := w.contracts.Mismatch(comparison); err != nil {
			return err
		}
	}
	return nil
}

func describe(m check.Mention) string {
	field := strings.Join(m.Fields, ".")
	switch {
	case m.Kind == check.Conversation && m.Name == check.Person && field == "":
		return "no path has an answer from the person"
	case m.Kind == check.Conversation && m.Name == check.Person:
		return "no answer on any path has the field " + field
	case m.Kind == check.Conversation && field != "":
		return fmt.Sprintf("no reply of %s on any path has the field %s", m.Name, field)
	case m.Kind == check.Conversation, m.Kind == check.Agent:
		return "no path has a turn of " + m.Name
	case m.Kind == check.Command:
		return "no path runs a command"
	case m.Kind == check.Question:
		return "no path asks a question"
	case m.Kind == check.Call:
		return "no path has a tool call; only a program's turns can have one"
	case m.Kind == check.Session:
		return "no path has a turn in the session " + m.Name
	case m.Kind == check.Component && field == "":
		return "no path enters " + m.Name
	case m.Kind == check.Component:
		return fmt.Sprintf("on no path does %s return the field %s", m.Name, field)
	case m.Kind == check.Result && field == "":
		return "no path has a result"
	case m.Kind == check.Result:
		return "no result has the field " + field
	case field == "":
		return "no path has a turn"
	}
	return "no turn has the field " + field + "; a turn has " + words.List(check.TurnFields(), "and")
}
