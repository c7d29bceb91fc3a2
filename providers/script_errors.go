package providers

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// ErrScript is wrapped by every error which says that a [Script] and a run do
// not fit together.
var ErrScript = errors.New("the script does not fit the run")

// A scriptError is worded only when it is read, since most belong to mutants
// that nobody looks at.
type scriptError func() string

func (e scriptError) Error() string { return e() }
func (e scriptError) Unwrap() error { return ErrScript }

// A requestKind holds the words for one sort of request.
type requestKind struct{ request, cue string }

var (
	promptKind   = requestKind{"prompt", "reply"}
	questionKind = requestKind{"question", "answer"}
	commandKind  = requestKind{"command", "result"}
)

// A request is something that needs a cue.
type request struct {
	kind           *requestKind
	agent, session string
	text           string
}

// name says which request it is, given how many came before.
func (r request) name(before int) string {
	name := fmt.Sprintf("%s %d", r.kind.request, before+1)
	if r.kind == &promptKind {
		name += " to " + strings.TrimSuffix(r.agent+"/"+r.session, "/")
	}
	return name
}

func (r request) missed(cue *Cue, text string, given int) error {
	return &Halt{Err: scriptError(func() string {
		return fmt.Sprintf("%s does not contain %q, which its %s%s requires. The %s was:\n%s",
			r.name(given), text, r.kind.cue, cue.place(), r.kind.request, excerpt(r.text))
	})}
}

func (r request) usedUp(given int, conversations []*queue) error {
	return &Halt{Err: scriptError(func() string {
		counts := fmt.Sprintf("%d scripted, %d used", given, given)
		if given == 0 && len(conversations) > 0 {
			counts += "; the script has " + strings.Join(lists.Map(conversations, func(q *queue) string { return q.name }), ", ")
		}
		return fmt.Sprintf("no %s for %s (%s). The %s was:\n%s", r.kind.cue, r.name(given), counts, r.kind.request, excerpt(r.text))
	})}
}

func (c *Cue) place() string {
	if c.Source == "" {
		return ""
	}
	return " (" + c.Source + ")"
}

// excerpt sets text behind a margin, leaving out the middle of a long one.
func excerpt(text string) string {
	const keep = 1000
	if len(text) > 3*keep {
		text = strings.ToValidUTF8(text[:keep]+"\n[...]\n"+text[len(text)-keep:], "")
	}
	return "  | " + strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n  | ")
}

// Unused returns an error that wraps [ErrScript] if a cue that is not spare is left.
func (s *Script) Unused() error {
	var errs []error
	for _, q := range s.conversations {
		errs = q.appendUnused(errs, &promptKind)
	}
	return errors.Join(s.results.appendUnused(s.answers.appendUnused(errs, &questionKind), &commandKind)...)
}

func (q *queue) appendUnused(errs []error, kind *requestKind) []error {
	var first *Cue
	left, name, given := 0, q.name, q.given
	for i := q.next; i < len(q.cues); i++ {
		cue := &q.cues[i]
		if cue.Spare || cue.Always {
			continue
		}
		if left += max(cue.Times, 1); i == q.next {
			left -= q.uses
		}
		if first == nil {
			first = cue
		}
	}
	if first == nil {
		return errs
	}
	return append(errs, scriptError(func() string {
		what := kind.cue
		if kind == &promptKind {
			what += " for " + name
		}
		return fmt.Sprintf("unused %s%s: %d scripted, %d used", what, first.place(), given+left, given)
	}))
}
