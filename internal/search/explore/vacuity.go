package explore

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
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
		return check.Missing(unseen)
	}
	for operand, text := range c.Cases() {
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

// anyJSON is the contract of a response that JavaScript parses, which may have any field.
var anyJSON, _ = schema.Compile(value.NewObject(0))
