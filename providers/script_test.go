package providers_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/providers"
)

func prompt(t *testing.T, s *providers.Script, session, text string) (string, error) {
	reply, err := s.Prompt(t.Context(), providers.Prompt{Agent: "a", Session: providers.Session{Name: session}, Text: text})
	return reply.Text, err
}

func wantScriptHalt(t *testing.T, err error, message string) {
	t.Helper()
	halt, ok := errors.AsType[*providers.Halt](err)
	if !ok || halt.Suspended || !errors.Is(err, providers.ErrScript) || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want a halt of the script with %q", err, message)
	}
}

func TestATurnTakesFromItsSessionThenFromItsAgent(t *testing.T) {
	var s providers.Script
	s.Reply("a", providers.Cue{Text: "any"})
	s.Reply("a/x", providers.Cue{Text: "own", Times: 2})
	s.Follow("a", func(_ context.Context, p providers.Prompt) (providers.Reply, error) {
		return providers.Reply{Text: "echo " + p.Text}, nil
	})
	for _, want := range []string{"own", "own", "any", "echo hi"} {
		if got, err := prompt(t, &s, "x", "hi"); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestAMissedWhenNeverSearchesLaterReplies(t *testing.T) {
	var s providers.Script
	s.Reply("a", providers.Cue{When: []string{"plan", "cache"}, Spare: true, Source: "s.txtar:3"}, providers.Cue{Text: "later"})
	_, err := prompt(t, &s, "x", "plan a queue")
	wantScriptHalt(t, err, `prompt 1 to a/x does not contain "cache", which its reply (s.txtar:3) requires. The prompt was:`+"\n  | plan a queue")
}

func TestAnUnscriptedConversationNamesTheScriptedOnes(t *testing.T) {
	var s providers.Script
	s.Reply("a/y", providers.Cue{})
	_, err := prompt(t, &s, "x", strings.Repeat("long ", 10_000))
	wantScriptHalt(t, err, "no reply for prompt 1 to a/x (0 scripted, 0 used; the script has a/y)")
	if size := len(err.Error()); size > 3000 {
		t.Errorf("the message has %d bytes", size)
	}
}

func TestUnusedCountsWhatIsNotSpare(t *testing.T) {
	var s providers.Script
	s.Reply("a", providers.Cue{Times: 3}, providers.Cue{Spare: true}, providers.Cue{Always: true})
	s.Answer(providers.Cue{Source: "line 4"})
	_, _ = prompt(t, &s, "", "")
	if err, want := s.Unused(), "unused reply for a: 3 scripted, 1 used\nunused answer (line 4): 1 scripted, 0 used"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	for range 10 {
		if _, err := prompt(t, &s, "", ""); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.Ask(t.Context(), providers.Question{}); err != nil || s.Unused() != nil {
		t.Errorf("got %v and %v", err, s.Unused())
	}
}

func TestSilenceSuspendsAndAFailedCueDoesNotHalt(t *testing.T) {
	var s providers.Script
	_, err := s.Ask(t.Context(), providers.Question{})
	if halt, ok := errors.AsType[*providers.Halt](err); !ok || !halt.Suspended {
		t.Errorf("got %v, want a suspension", err)
	}
	s.Reply("a", providers.Cue{Text: "half", Failure: "cut off"})
	text, err := prompt(t, &s, "", "")
	if _, halted := errors.AsType[*providers.Halt](err); halted || err == nil || text != "half" {
		t.Errorf("got %q, %v; want a failed turn with its text", text, err)
	}
}

func TestCommandsTakeResults(t *testing.T) {
	var s providers.Script
	var echoed strings.Builder
	s.Result(providers.Cue{Text: "out", Stderr: "err", ExitCode: 3, When: []string{"go test"}})
	command := providers.Command{Args: []string{"go", "test"}, Stdout: &echoed}
	if got, err := s.Run(t.Context(), command); got != (providers.Result{ExitCode: 3, Stdout: "out", Stderr: "err"}) || err != nil || echoed.String() != "out" {
		t.Errorf("got %+v, %v, and the copy %q", got, err, echoed.String())
	}
	_, err := s.Start(t.Context(), command)
	wantScriptHalt(t, err, "no result for command 2 (1 scripted, 1 used)")
}

func TestADaemonsExitCodeIsReportedWhenItIsStopped(t *testing.T) {
	var s providers.Script
	s.Result(providers.Cue{})
	s.Result(providers.Cue{ExitCode: 3})
	for _, want := range []string{"<nil>", "exit status 3"} {
		stop, err := s.Start(t.Context(), providers.Command{Args: []string{"serve"}})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(stop()); got != want {
			t.Errorf("stopping it gives %s, want %s", got, want)
		}
	}
}
