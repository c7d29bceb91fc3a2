package flow

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
)

// The rules whose problems block a run.
const (
	ruleSyntax           = "syntax"
	ruleVersion          = "version"
	ruleUnknownKey       = "unknown-key"
	ruleUnsupported      = "unsupported-option"
	ruleMissingKey       = "missing-key"
	ruleMissingOtherwise = "missing-otherwise"
	ruleMissingAtLimit   = "missing-at-limit"
	ruleBadValue         = "bad-value"
	ruleBadSchema        = "bad-schema"
	ruleTooLarge         = "too-large"
	ruleDanglingTarget   = "dangling-target"
	ruleUnboundedCycle   = "unbounded-cycle"
	ruleDuplicateRepeat  = "duplicate-repeat"
	ruleUnknownField     = "unknown-field"
	ruleNotUpstream      = "field-not-upstream"
	rulePromptFile       = "prompt-file"
	ruleWrongType        = "wrong-type"
	ruleNoReport         = "no-report"
	ruleSessionTaken     = "session-taken"
)

// ruleFieldInSession is an error with which a graph still loads. The only cure
// renames the session, which a run that is under way could not follow.
const ruleFieldInSession = "field-in-session"

// ruleTextAsCode is an error with which a graph still loads: a scenario may script
// the command, and a run refuses to start it with a text that would do harm.
const ruleTextAsCode = "text-as-code"

// The rules that warn.
const (
	ruleMayNotHaveRun   = "field-may-not-have-run"
	ruleShadowed        = "shadowed-rule"
	ruleImpossible      = "impossible-rule"
	ruleUnreachable     = "unreachable-step"
	ruleNotARepeat      = "not-a-repeat"
	ruleQuietLimit      = "limit-ends-well"
	ruleNeverRestarted  = "never-restarted"
	ruleNotInterpolated = "not-interpolated"
	ruleNoShell         = "no-shell"
)

// maxSuggestions keeps a file that is full of wrong names from costing the
// square of its size.
const maxSuggestions = 50

// A parser builds one graph, and notes its problems.
type parser struct {
	*Graph
	files        fs.FS
	prompts      strings.Builder // becomes promptsRead
	suggested    int
	afterFailure map[*Step]bitset // see mayHaveFailed
}

func (p *parser) errorf(at Place, rule, format string, args ...any) {
	p.note(at, rule, workflow.SeverityError, fmt.Sprintf(format, args...))
}

func (p *parser) warnf(at Place, rule, format string, args ...any) {
	p.note(at, rule, workflow.SeverityWarning, fmt.Sprintf(format, args...))
}

func (p *parser) note(at Place, rule string, severity workflow.Severity, message string) {
	p.Problems = append(p.Problems, workflow.Problem{Pos: at.Pos, Path: at.Path, Rule: rule, Severity: severity, Message: message})
}

// suggest returns the advice for a wrong name: the nearest right one, else fallback.
func (p *parser) suggest(name string, candidates func() []string, fallback string) string {
	if p.suggested++; p.suggested <= maxSuggestions {
		return source.Suggest("%q", name, candidates(), fallback)
	}
	return fallback
}
