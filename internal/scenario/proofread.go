package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// proofread looks for a conversation or a component that a passing check names
// and the workflow does not have, since it would be absent from any run. A near
// miss for something that this run did reach is an error. Any other is a warning:
// a name can be computed, or be one that must never come back.
func (x *execution) proofread(c *Check, expectation *check.Check) {
	if !x.options.Proofread || c.Status != Passed {
		return
	}
	for _, m := range expectation.Mentions() {
		for name := range strings.SplitSeq(m.Name, "/") {
			if name != "" && name != check.Person && c.Status == Passed {
				x.proofreadName(c, name, x.last.reached(m.Kind))
			}
		}
	}
}

func (x *execution) proofreadName(c *Check, name string, reached []string) {
	if slices.Contains(reached, name) || x.spelled(name) {
		return
	}
	problem := fmt.Sprintf("nothing in %s is called %q", x.last.Document, name)
	if near := source.Nearest(name, reached); near != "" && !numbered(name, near) {
		c.conclude(Errored, "%s; did you mean %q?", problem, near)
		return
	}
	warning := fmt.Sprintf("%s: %s: %s, so its absence shows nothing", c.Pos, c.Name, problem)
	if !slices.Contains(x.result.Warnings, warning) {
		x.result.Warnings = append(x.result.Warnings, warning)
	}
}

// numbered reports whether two names belong to one series, as worker-1 and worker-2 do.
func numbered(a, b string) bool {
	const digits = "0123456789"
	return strings.TrimRight(a, digits) == strings.TrimRight(b, digits)
}

// reached lists the names of a kind that occurred in the run.
func (r *finishedRun) reached(kind check.MentionKind) (names []string) {
	if kind == check.Component {
		return r.moment.State.Entered()
	}
	for i := range r.moment.Entries {
		names = append(names, r.moment.Entries[i].Agent, r.moment.Entries[i].Session)
	}
	return names
}

// spelled reports whether the documents, the script's replies or the provider's
// options hold a name as a word.
func (x *execution) spelled(name string) bool {
	texts := slices.Concat(x.scenario.conversations, x.last.reached(check.Conversation))
	for i := range x.last.moment.Entries {
		for _, option := range x.last.moment.Entries[i].Options {
			texts = append(texts, option.Value)
		}
	}
	if x.last.workflow != nil {
		for _, document := range x.last.workflow.Documents() {
			if file, err := source.Read(x.options.Sources.FS, document); err == nil {
				texts = append(texts, file.Text)
			}
		}
	}
	word, err := regexp.Compile(`(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`)
	return err != nil || slices.ContainsFunc(texts, word.MatchString)
}
