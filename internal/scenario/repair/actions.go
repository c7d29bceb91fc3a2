package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/trace"
)

// excerptLength bounds the texts that an action quotes.
const excerptLength = 100

// actions says what an attempt does to the responses, in words that are the same
// for each scenario to which it is done.
func (a *attempt) actions() (actions []string) {
	say := func(format string, args ...any) { actions = append(actions, fmt.Sprintf(format, args...)) }
	for _, e := range a.kept() {
		what := noun(e.step.kind, e.step.conversation)
		switch {
		case e.invented() && e.cue.ExitCode != 0:
			say("added a new %s%s: exit status %d", what, place(e), e.cue.ExitCode)
		case e.invented():
			say("added a new %s%s: %s", what, place(e), cmp.Or(words.Excerpt(e.cue.Text, excerptLength), "success"))
		case e.old == nil:
			say("repeated a %s for a further visit to its step%s", what, place(e))
		case e.renamed():
			say("%s", a.renaming(e))
		case e.jumpedBack && e.old.asked != nil:
			say("followed the %s to another place in the run", what)
		}
		for _, change := range e.fields {
			switch {
			case change.from == "":
				say("added the field %s to the %s: %s", change.to, what, words.Excerpt(value.JSON(change.value), excerptLength))
			case change.to == "":
				say("took the field %s out of the %s", change.from, what)
			default:
				say("renamed the field %s to %s in the %s", change.from, change.to, what)
			}
		}
	}
	for _, o := range a.unused() {
		overtaken := func(e *exchange) bool {
			return e.old != nil && e.old.Conversation == o.Conversation && e.old.Line > o.Line
		}
		if !o.silent && (!o.run.Open || slices.ContainsFunc(a.exchanges, overtaken)) {
			say("dropped the %s where nothing asks for it any more", noun(o.Kind, o.Conversation))
		}
	}
	return actions
}

// endings says of each run whose result is no longer that of its golden what it now is.
func (a *attempt) endings() (notes []string) {
	for i, run := range a.past.runs {
		now := a.result.Runs[i].Trace.Outcome.Result
		if run.golden == nil || run.golden.Outcome.Result == now {
			continue
		}
		was, _ := value.Parse(run.golden.Outcome.Result) // nil if there was none
		is, _ := value.Parse(now)
		for name, old := range value.ObjectAt(was).All() {
			// A longer text has mostly just taken in another reply.
			if text := value.JSON(old); !strings.Contains(text, " ") && !value.Equal(old, value.At(is, name)) {
				notes = append(notes, fmt.Sprintf("accepted that result.%s is now %s, and not %s", name,
					words.Excerpt(value.JSON(value.At(is, name)), excerptLength), words.Excerpt(text, excerptLength)))
			}
		}
	}
	return notes
}

// renaming tells an agent with a new name from a step that now asks somebody else.
func (a *attempt) renaming(e *exchange) string {
	from, to := e.old.Conversation, e.request.Conversation()
	agent, session, hasSession := strings.Cut(from, "/")
	if (!hasSession || session == e.request.Session) && !a.hasAgent(e.run, agent) {
		return fmt.Sprintf("renamed the agent %s to %s", agent, e.request.Agent)
	}
	return fmt.Sprintf("gave the reply of %s to %s, whom its step now asks%s", from, to, place(e))
}

func place(e *exchange) string {
	if e.step.pos.File == "" {
		return ""
	}
	return fmt.Sprintf(" (%s:%d)", e.step.pos.File, e.step.pos.Line)
}

func noun(kind trace.Kind, conversation string) string {
	switch {
	case kind == trace.Question:
		return "answer"
	case kind == trace.Command:
		return "command result"
	case conversation == "":
		return "reply"
	}
	return "reply of " + conversation
}
