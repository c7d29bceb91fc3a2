package providers_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func TestASetupIsWrittenOnceAndThenOnlyWhatChanges(t *testing.T) {
	script := new(providers.Script)
	script.Reply("a",
		providers.Cue{Text: "Looking.", Calls: []providers.Call{{Name: "find", Arguments: `{"id":7}`}, {Name: "close"}}},
		providers.Cue{Text: "No.", Refused: true}, providers.Cue{Failure: "slow down", Status: 429})
	script.Reply("b", providers.Cue{Text: "Ha", Cut: true})
	script.Answer(providers.Cue{Text: "yes"})
	seam := &providers.Recorder{Host: script.Host(nil)}
	tools := []providers.Tool{{Name: "find", Description: "Finds.", Schema: "{}"}, {Name: "close"}}
	prompt := providers.Prompt{Agent: "a", Text: "Go.", Model: "m", System: "Be brief.", Tools: tools}
	_, _ = seam.Prompt(t.Context(), prompt)
	slices.Reverse(tools)
	_, _ = seam.Prompt(t.Context(), prompt)
	_, _ = seam.Prompt(t.Context(), providers.Prompt{Agent: "b", Model: "m", Schema: "true", SchemaName: "any"})
	prompt.System, prompt.Tools, prompt.History = "Be kind.", tools[1:], "dropped"
	_, _ = seam.Prompt(t.Context(), prompt)
	if answer, _ := seam.Ask(t.Context(), providers.Question{Message: "Sure?", Line: true}); answer != (providers.Answer{Line: "yes"}) {
		t.Errorf("the answer is %+v", answer)
	}

	recorded := &trace.Trace{Entries: seam.Entries, Outcome: trace.Outcome{Status: trace.Done}}
	if diff := cmp.Diff(setupGolden, recorded.String()); diff != "" {
		t.Error(diff)
	}
	if read, err := trace.Parse(setupGolden); err != nil || !trace.Equal(read, recorded) {
		t.Errorf("it does not read back: %v", err)
	}
	var setups trace.Setups
	var last trace.Setup
	for _, turn := range recorded.Turns() {
		last = setups.Follow(&turn)
	}
	want := trace.Setup{{Name: "model", Value: "m"}, {Name: "tool:find", Value: "Finds.\n{}"}, {Name: "system", Value: "Be kind."}}
	if diff := cmp.Diff(want, last); diff != "" {
		t.Error(diff)
	}
}

const setupGolden = `rehearse trace 2

   1  a: find(id=7) close()
   2  a (refused): No.
   3  b (cut): Ha
   4  a (failed): slow down
   ?  person: yes
   =  done

turn 1 a model=m
  system=
  | Be brief.
  tool:close=
  |
  tool:find=
  | Finds.
  | {}
  prompt
  | Go.
  reply
  | Looking.
  call find
  | {"id":7}
  call close
  |

turn 2 a ended=refused
  prompt
  | Go.
  reply
  | No.

turn 3 b ended=cut model=m schema:any=true
  reply
  | Ha

turn 4 a status=429 dropped=tool:close
  system=
  | Be kind.
  history=
  | dropped
  prompt
  | Go.
  failure
  | slow down

question reads=line
  message
  | Sure?
  answer
  | yes

outcome done
`

func TestACommandGetsItsInput(t *testing.T) {
	shell := providers.LocalShell{Dir: t.TempDir(), Env: []string{"PATH=/usr/bin:/bin"}}
	if shell.LookPath("cat") == "" {
		t.Skip("there is no cat here")
	}
	seam := &providers.Recorder{Host: providers.Host{Shell: shell}}
	result, err := seam.Run(t.Context(), providers.Command{Args: []string{"cat"}, Stdin: "in"})
	if err != nil || result.Stdout != "in" || seam.Entries[0].Option("stdin") != "in" {
		t.Errorf("got %+v, %v and %+v", result, err, seam.Entries)
	}
}
