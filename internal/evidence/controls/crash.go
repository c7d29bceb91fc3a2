package controls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// An edit that breaks a program fails nearly any check, and so shows nothing of one.
// Nothing marks such a run: a bad import or an undefined name is an exit status like
// any other, or is caught and passed on as a tool's result. So a run is held against
// the untouched one in two ways. It may not fail in a new way, whatever its language.
// And it may not print or send an interpreter's complaint that is new.

// firstCrash says why one of a scenario's runs under an edit shows nothing of a check,
// or returns nil. Either result is nil for a test of another kind.
func firstCrash(before, after *scenario.Result, check string) error {
	if before == nil || after == nil {
		return nil
	}
	for i := range after.Runs {
		untouched := new(scenario.Run)
		if i < len(before.Runs) {
			untouched = &before.Runs[i]
		}
		if err := crash(untouched, &after.Runs[i], check); err != nil {
			return err
		}
	}
	return nil
}

func crash(before, after *scenario.Run, check string) error {
	if workflow.FormatOf(after.Document) != workflow.Program {
		return nil
	}
	if err := newComplaint(before, after); err != nil {
		return err
	}
	switch f := after.Outcome.Failure; {
	case f == nil:
	case f.Cause == workflow.Raised:
		if !failsAlike(before, after) {
			return fmt.Errorf("a new failure cannot be told from a crash: %w", f)
		}
	case endsInRequest(after.Trace), check == scenario.CheckRun, check == scenario.CheckScript:
	default:
		return fmt.Errorf("the check saw only a part of the run: %w", f)
	}
	return nil
}

// endsInRequest reports whether a run was stopped in asking for more than its script had.
func endsInRequest(t *trace.Trace) bool {
	return len(t.Entries) > 0 && t.Entries[len(t.Entries)-1].Unanswered
}

var numbers = regexp.MustCompile(`\d+`)

// failsAlike reports whether a run fails with the same status as before, and either
// later, or at the same point and in the same words. An edit moves line numbers.
func failsAlike(before, after *scenario.Run) bool {
	if was := before.Outcome.Failure; was == nil || was.Message != after.Outcome.Failure.Message {
		return false
	}
	further := len(after.Trace.Entries) - len(before.Trace.Entries)
	return further > 0 || further == 0 && numbers.ReplaceAllString(before.Stderr, "") == numbers.ReplaceAllString(after.Stderr, "")
}

// complaint matches what interpreters say of code that makes no sense. Programs often
// pass on an error's message without its class, so it has both.
var complaint = regexp.MustCompile(strings.Join([]string{
	`\b(Syntax|Indentation|Tab|Reference|Name|UnboundLocal|Import|ModuleNotFound|Load|Attribute|NoMethod|Type)Error\b.{0,40}`,
	// Node
	`[\w$.]+'? is not (defined|a function|a constructor|iterable)`, `Cannot find (module|package)`, `does not provide an export named`,
	`Cannot (read|set) properties of (undefined|null)`, `Cannot access '.+?' before initialization`, `Assignment to constant variable`,
	// Python
	`No module named`, `cannot import name`, `has no attribute '\w+'`, `cannot access (local|free) variable`, `object is not callable`,
	`required (positional|keyword-only) argument`, `unexpected keyword argument`, `positional arguments? but`,
	// Shells
	`\d: \S+: not found`, `\S+: command not found`, `: (?i:syntax error|bad substitution)`, `\w+: (unbound variable|parameter not set)`,
	`\d: (\[|test): .+`, `: (line )?\d+: .*(No such file|cannot open|Illegal option|invalid option)`,
	// Go
	`runtime error: [a-z ]+`,
}, "|"))

// complaints lists those in some texts. Node also has a SyntaxError for a reply that is
// not JSON, which is no fault of the code.
func complaints(texts ...string) (found []string) {
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "SyntaxError") || !strings.Contains(line, "JSON") {
				found = append(found, complaint.FindAllString(line, -1)...)
			}
		}
	}
	return found
}

// newComplaint returns one that the program has neither made before, nor been told by its script.
func newComplaint(before, after *scenario.Run) error {
	known := sayings(before)
	for _, e := range after.Trace.Entries {
		known = append(append(known, e.Response, e.Failure), lists.Map(e.Calls, func(c trace.Call) string { return c.Arguments })...)
		if e.Kind == trace.Command {
			known = append(known, e.Option("stderr"))
		}
	}
	return firstNew(complaints(known...), complaints(sayings(after)...))
}

func firstNew(known, complaints []string) error {
	general := func(text string) string { return numbers.ReplaceAllString(text, "") }
	known = lists.Unique(lists.Map(known, general))
	for _, text := range complaints {
		// A program that quotes a line may go on after it.
		if !slices.ContainsFunc(known, func(old string) bool { return strings.HasPrefix(general(text), old) }) {
			return fmt.Errorf("the program says %q", words.OneLine(text))
		}
	}
	return nil
}

// sayings returns all that a program has printed or sent.
func sayings(r *scenario.Run) []string {
	texts := []string{r.Stderr, r.Outcome.Output}
	if r.Trace != nil {
		for _, e := range r.Trace.Entries {
			texts = append(append(texts, e.Request), lists.Map(e.Options, func(o trace.Option) string { return o.Value })...)
		}
	}
	return texts
}
