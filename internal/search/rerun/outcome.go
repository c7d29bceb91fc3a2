package rerun

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// stopped is the status of a run that the search ended.
const stopped trace.Status = "stopped"

var (
	// incidental matches the words that the search made up, and times and ids.
	incidental = lazy.Regexp(`Reply \d+ of \S+|\b[\da-f]{8}-[\da-f-]{27}\b|\b[a-z][a-z\d-]*-\d+\b|(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[.,\d]*Z?`)
	// complaints find the line of standard error that says what went wrong, the surest first.
	complaints = []func() *regexp.Regexp{
		lazy.Regexp(`(?m)^[\w.]*(?:Error|Exception)\b.*|^panic: .*`),
		lazy.Regexp(`(?im)^.*\b(?:error|fail|fatal|warning).*`),
		lazy.Regexp(`(?m)^.*\pL{3}.*`),
	}
)

// outcomeOf sums a run up by its status, its last words and its commands.
func outcomeOf(r *run) explore.Outcome {
	o := explore.Outcome{Status: r.outcome.Status, Failure: r.outcome.Failure, Paths: new(big.Int)}
	switch {
	case r.endedBy(errBound):
		o.Status, o.Failure, o.Summary = stopped, nil, "at the bound"
	case r.endedBy(errBroken):
		o.Status, o.Failure, o.Summary = stopped, nil, "at the violation"
	case o.Failure == nil:
		o.Summary = strings.TrimSpace(general(r.lastWords()) + " (" + r.commandsRun() + ")")
	case o.Failure.Cause == workflow.Raised:
		o.Summary = strings.TrimSuffix(o.Failure.Message+": "+general(cmp.Or(r.complaint(), r.lastWords())), ": ")
	default:
		o.Summary, _, _ = strings.Cut(o.Failure.Message, "\n")
	}
	return o
}

func general(text string) string { return incidental().ReplaceAllLiteralString(text, "…") }

// lastWords returns the last line that a run printed after its last question.
func (r *run) lastWords() string {
	output := r.outcome.Output
	for _, step := range slices.Backward(r.steps) {
		if step.request.Kind == trace.Question { // the answer is not echoed, so the next words share its line
			question := lastLine(step.request.Request)
			if at := strings.LastIndex(output, question); at >= 0 && question != "" {
				output = output[at+len(question):]
			}
			break
		}
	}
	return lastLine(output)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

func (r *run) complaint() string {
	for _, pattern := range complaints {
		if lines := pattern().FindAllString(r.stderr.String(), -1); lines != nil {
			return strings.TrimSpace(lines[len(lines)-1])
		}
	}
	return ""
}

func (r *run) commandsRun() string {
	commands := lists.Filter(r.entries, func(e trace.Entry) bool { return e.Kind == trace.Command })
	if len(commands) == 0 {
		return "no command"
	}
	return "ran " + strings.Join(lists.Unique(lists.Map(commands, func(e trace.Entry) string { return commandName(&e) })), ", ")
}
