package scenario

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func TestAProgramsRepliesAreWrittenAndReadBack(t *testing.T) {
	p, r := testProject(t), rand.New(rand.NewPCG(1, 8))
	record := func(script *providers.Script, turns int) *trace.Trace {
		seam := &providers.Recorder{Host: script.Host(nil)}
		for range turns {
			_, _ = seam.Prompt(t.Context(), providers.Prompt{Agent: "a"})
		}
		return &trace.Trace{Entries: seam.Entries}
	}
	for range 200 {
		call := func() providers.Call {
			return providers.Call{Name: []string{"t", "-t", "a b"}[r.IntN(3)], Arguments: hostile(r)}
		}
		same := call()
		cues := []providers.Cue{
			{Text: hostile(r), Refused: true}, {Text: hostile(r), Cut: true}, {Failure: turnFailure, Status: 429},
			{Calls: []providers.Call{same}}, {Calls: []providers.Call{same, call()}, Times: 2},
			{Text: hostile(r), Calls: []providers.Call{call(), call()}, Cut: r.IntN(2) == 0},
		}
		written, read := new(providers.Script), new(providers.Script)
		written.Reply("a", cues...)
		want := record(written, len(cues)+1)
		text := string((&Recording{Document: "plan.md", Trace: want}).Format())
		s, err := parse(p, text)
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		for _, step := range s.steps {
			if step.cues != nil {
				step.cues(read, nil)
			}
		}
		if diff := trace.Diff(want, record(read, len(cues)+1)); diff != "" || read.Unused() != nil {
			t.Fatalf("%s\n%s", diff, text)
		}
	}
}

func TestFlagsOfAReplyThatMakeNoSense(t *testing.T) {
	p := testProject(t)
	for script, want := range map[string]string{
		"reply -also -call t a {}":                          "must follow a reply of a",
		"reply b x\nreply -also -call t a {}":               "must follow a reply of a",
		"reply a x\nresult\nreply -also -call t a {}":       "must follow a reply of a",
		"reply a x\n[unix] reply -also -call t a {}":        "the same conditions",
		"reply a x\nreply -also a y":                        "already has its text",
		"reply -refuse a\nreply -also -call t a {}":         "fails or refuses",
		"reply -cut a x\nreply -also -call t a {}":          "nothing follows a cut",
		"reply a x\nreply -also -times 2 -call t a {}":      "cannot be used together",
		"reply -refuse -call t a {}":                        "cannot be used together",
		"reply -times 2 -times 3 -when x -when y a x":       "-times is given twice",
		"reply -status 500 a x":                             "-status goes with -fail",
		"reply -fail -status 200 a":                         "from 400 to 599",
		"reply -call '' a {}":                               "needs the name of a tool",
		"reply -call t a":                                   "needs its text",
		"reply -call t a {}\nreply -also -call t a \"x y\"": "too many arguments",
	} {
		if _, err := parse(p, script+"\nrun plan.md\nturns"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", script, err, want)
		}
	}
}

func TestAVariableExpandsInALineThatAddsToAReply(t *testing.T) {
	s := testkit.Must(parse(testProject(t), "reply -call t a 1\nreply -also -call t a $WORK\nrun plan.md"))(t)
	step := testkit.Must(s.reread(s.steps[0], func(string) string { return "/here" }))(t)
	want := []providers.Call{{Name: "t", Arguments: "1"}, {Name: "t", Arguments: "/here"}}
	if diff := cmp.Diff(want, step.response.Cue.Calls); diff != "" || !s.steps[0].variable {
		t.Errorf("it is not read again: %s", diff)
	}
}
