package program

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// Only a program's own exit is [workflow.Raised]. Whatever else ends it early has
// another cause, so that no scenario can take it for the error that it demands.

func statusOf(failure *workflow.Failure) trace.Status {
	if failure == nil {
		return trace.Done
	}
	return failure.Status()
}

func (r *run) exited(state confine.State) *workflow.Failure {
	switch {
	case state.Signal != "":
		return r.failure(workflow.Raised, "the program was ended by a signal: %s", state.Signal)
	case state.ExitCode != 0:
		return r.failure(workflow.Raised, "the program exited with status %d", state.ExitCode)
	}
	return nil
}

// stopped returns the failure of a run that the host has stopped, or that could not be made.
func (r *run) stopped(ctx context.Context, err error) *workflow.Failure {
	halt, halted := errors.AsType[*providers.Halt](err)
	if !halted && ctx.Err() != nil {
		halt, halted = &providers.Halt{Err: context.Cause(ctx)}, true
	}
	if halted {
		failure := r.failure(workflow.Halted, "%v", halt)
		failure.Halt = halt
		return failure
	}
	failure := workflow.Unloaded(err).Failure
	failure.Pos = cmp.Or(failure.Pos, r.Command[0].Pos)
	return failure
}

// fault returns what ends the run whether or not the program has settled, or nil.
func (r *run) fault() *workflow.Failure {
	switch state := r.box.State(); {
	case state.Refused != "":
		return r.refused(state.Refused)
	case state.Broken != "":
		return r.failure(workflow.Broken, "%s", r.portable(state.Broken))
	}
	for _, s := range r.streams {
		if _, flooded := s.Len(); flooded {
			return r.failure(workflow.OverBudget, "the program printed more than the limit of %d MiB", confine.MaxOutput>>20)
		}
	}
	return r.requests.failed()
}

func (r *run) timedOut() *workflow.Failure {
	advice := "if it needs longer, raise timeout"
	if r.box.Reading(0) != confine.NotReading {
		r.tellWaits()
		advice = "it may be waiting for input, but " + r.whyNoQuestion()
	}
	return r.failure(workflow.OverBudget, "the program did not end within %v; %s", r.Timeout, advice)
}

func (r *run) whyNoQuestion() string {
	if r.Asks == nil {
		return "the program file has no asks; give it the pattern with which the program's questions end"
	}
	return "the end of its output does not match asks"
}

// endOf quotes the last lines of some output, to follow a message.
func endOf(what, text string) string {
	const maxLines, maxBytes, maxWidth = 15, 8 << 10, 300
	text = strings.TrimRight(text, "\r\n")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	lines := strings.Split(strings.ToValidUTF8(text[max(0, len(text)-maxBytes):], "\uFFFD"), "\n")
	lines = lines[max(0, len(lines)-maxLines):]
	for i, line := range lines {
		if letters := []rune(line); len(letters) > maxWidth {
			lines[i] = string(letters[:maxWidth/2]) + " [...] " + string(letters[len(letters)-maxWidth/2:])
		}
	}
	return "\nThe end of " + what + ":\n  | " + strings.Join(lines, "\n  | ")
}

func (s *sources) withheldHint() string {
	if len(s.withheld) == 0 {
		return ""
	}
	return "\nThese look private, and are copied only if listed under sources: " + words.Clip(strings.Join(s.withheld, ", "), 300, "...")
}

func guardsOf(held confine.Guards) []workflow.Guard {
	return []workflow.Guard{
		{Name: "clean environment", Held: true},
		{Name: "commands on PATH", Held: true},
		{Name: "network", Held: held.Network, Otherwise: "a connection that ignores the base URLs and the proxy can reach a real service"},
		{Name: "writes", Held: held.Writes, Otherwise: "a program can write outside its copy"},
		{Name: "commands by path", Held: held.Commands, Otherwise: "a command that is started by its path runs for real"},
		{Name: "processes", Held: held.Processes, Otherwise: "a process that leaves its group outlives the run, and the clock decides which requests were made at once"},
	}
}
