package xmd_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func allExamples() []example {
	return slices.Concat(textExamples(), controlExamples(), componentExamples(), errorExamples(), effectExamples(), testingExamples())
}

// A story is all that can be seen of a run.
type story struct {
	Outcome string
	Tests   int
	Entries []trace.Entry
	Events  []string
}

// straight tells the story of a run that nothing interrupts.
func straight(ctx context.Context, w workflow.Forkable, input workflow.Input) story {
	var d diary
	input.Observer = &d
	o := w.Start(input).Run(ctx)
	return story{describe(o), len(o.Tests), input.Seam.Entries, d.events}
}

// interrupted halts a run before every effect, and goes on with a copy. The
// original first runs to its end, so that anything they share is spoiled.
func interrupted(ctx context.Context, w workflow.Forkable, input workflow.Input) story {
	var d diary
	seam, pause := input.Seam, &providers.Halt{Err: errors.New("paused")}
	allowed := 0
	seam.Before = func(*trace.Entry) error {
		if allowed--; allowed < 0 {
			return pause
		}
		return nil
	}
	input.Observer = &d
	for m := w.Start(input); ; allowed = 1 {
		o := m.Run(ctx)
		if o.Failure == nil || o.Failure.Halt != pause {
			return story{describe(o), len(o.Tests), seam.Entries, d.events}
		}
		seam.Entries = seam.Entries[:len(seam.Entries)-1]
		fork := m.Fork(nil)
		if fork == nil {
			continue
		}
		entries, events, files := len(seam.Entries), len(d.events), seam.Host.Files.(*providers.MemoryFiles).Clone()
		allowed = 8
		m.Run(ctx)
		m, seam.Entries, d.events, seam.Host.Files = fork, seam.Entries[:entries], d.events[:events], files
	}
}

func TestHaltingChangesNothing(t *testing.T) {
	for _, e := range allExamples() {
		w := load(t, e.archive)
		want := straight(t.Context(), w, workflow.Input{Seam: world{}.seam(), Testing: true})
		got := interrupted(t.Context(), w, workflow.Input{Seam: world{}.seam(), Testing: true, FollowSources: true})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", e.name, diff)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, e := range allExamples() {
		f.Add(e.archive)
	}
	f.Fuzz(func(t *testing.T, archive string) {
		// What waits on the clock, or runs JavaScript of its own making, is left out.
		if strings.Contains(archive, "hang") || strings.Contains(archive, "while") || strings.Contains(archive, "for") {
			return
		}
		language, files := xmd.New(), sources(archive)
		language.Lint(files, "main.md")
		loaded, err := language.Load(files, "main.md")
		if err != nil {
			return
		}
		w := loaded.(workflow.Forkable)
		input := func() workflow.Input { return workflow.Input{Seam: world{}.seam(), Testing: true, MaxSteps: 2000} }
		want, plain := straight(t.Context(), w, input()), w.Start(input()).Run(t.Context())
		if plain.Failure != nil && plain.Failure.Pos.Line == 0 {
			t.Errorf("no position: %v", plain.Failure)
		}
		if plain.Steps > 1000 || plain.Failure != nil && plain.Failure.Cause == workflow.OverBudget {
			return
		}
		if got := describe(plain); got != want.Outcome {
			t.Errorf("unobserved %q\nobserved   %q", got, want.Outcome)
		}
		tracked := input()
		tracked.FollowSources, tracked.MaxSteps = true, 0
		if diff := cmp.Diff(want, interrupted(t.Context(), w, tracked)); diff != "" {
			t.Error(diff)
		}
	})
}

// haltAt runs a document whose prop p is given, up to the prompt that starts "here".
func haltAt(t *testing.T, w workflow.Forkable, p string, input workflow.Input) workflow.Machine {
	t.Helper()
	input.Seam, input.Props = world{}.seam(), value.ObjectOf("p", p)
	input.Seam.Before = func(e *trace.Entry) error {
		if strings.HasPrefix(e.Request, "here") {
			return providers.Suspend("here")
		}
		return nil
	}
	m := w.Start(input)
	if o := m.Run(t.Context()); o.Status != trace.Suspended {
		t.Fatalf("the run did not halt: %s", describe(o))
	}
	return m
}

const takesP = "---\nprops: {p: {}}\n---\n"

func TestKey(t *testing.T) {
	const here = "<Prompt>here</Prompt>"
	tests := []struct {
		name, body string
		same       bool
	}{
		{"the pending prompt", `<Prompt>here {props.p}</Prompt>`, true},
		{"the pending prompt as a prop", `<Prompt text={"here" + props.p} />`, true},
		{"the pending question", `<Elicit schema={{}} as="x">here {props.p}</Elicit>`, true},
		{"bindings and steps", `<Loop max={+props.p}><Let as="x">{props.p}</Let></Loop>` + here, true},
		{"commentary", `{props.p}` + here + `<Output />`, true},
		{"rendered text", `{props.p}` + here, false},
		{"text that is being bound", `<Let as="x">{props.p}` + here + `</Let><Output />`, false},
		{"the branch", `<If condition={props.p == 1}>` + here + `<Else>` + here + `</Else></If>`, false},
		{"a loop's bound", `<Loop max={+props.p}>` + here + `</Loop>`, false},
		{"a loop's counter", `<Let as="n" value={0} /><Loop max={3}><Let as="n" value={n + 1} /><If condition={n == props.p}>` + here + `</If></Loop>`, false},
		{"a break under way", `<Loop max={2}><Prompt>here<If condition={props.p == 1}><Break /></If></Prompt></Loop>`, false},
		{"the items to come", `<Each in={[0, props.p]} let="i">` + here + `</Each>`, false},
		{"the agent", `<Agent name={props.p}>` + here + `</Agent>`, false},
		{"the session", `<Session name={props.p}>` + here + `</Session>`, false},
		{"a path to write to", `<File path={props.p}>` + here + `</File>`, false},
		{"a matcher", `<Answers><Answer value={props.p} />` + here + `</Answers>`, false},
		{"a failed turn", `<If condition={props.p == 1}><Prompt as="x">fail</Prompt></If>` + here, false},
		{"a schema", `<Elicit schema={{title: props.p}} as="x">here</Elicit>`, false},
		{"a returned value", "<C p={props.p} as=\"c\" />\n-- C.md --\n---\nprops: {p: {}}\nreturns: {type: string}\n---\n<Return value={props.p} />" + here, false},
	}
	for _, test := range tests {
		w := load(t, takesP+test.body)
		key := func(p string) sym.Hash {
			key := sym.NewKey(sym.NewPath())
			haltAt(t, w, p, workflow.Input{}).Key(key)
			return key.Sum()
		}
		if same := key("1") == key("2"); same != test.same {
			t.Errorf("%s: the keys are equal: %t, want %t", test.name, same, test.same)
		}
	}
}

// uses writes down what liveness is told.
type uses []string

func (u *uses) Open(scope int)               { *u = append(*u, fmt.Sprint("open ", scope)) }
func (u *uses) Write(scope int, name string) { *u = append(*u, fmt.Sprint("write ", scope, " ", name)) }
func (u *uses) Read(scope int, name string, path []string) {
	*u = append(*u, fmt.Sprint("read ", scope, " ", name, path))
}

func TestLiveness(t *testing.T) {
	var got uses
	m := haltAt(t, load(t, takesP+`{unread}<Each in={[props.p]} let="i"><Prompt>here {i}{absent.a.b}</Prompt></Each><Output />`), "1", workflow.Input{Liveness: &got})
	want := uses{"open 0", "write 0 props", "read 0 props[p]", "open 1", "write 1 i", "read 1 i[]", "read 1 absent[a b]", "read 0 absent[a b]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if v, ok := m.Binding(1, "i"); !ok || sym.Sketch(v) != "1" {
		t.Errorf("scope 1 holds %v under i", v)
	}
	if _, ok := m.Binding(1, "props"); ok {
		t.Error("scope 1 holds its parent's binding")
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := load(t, `<PrintErrors><Loop max={5000}></Loop></PrintErrors>done`).Start(workflow.Input{})
	if o := m.Run(ctx); o.Failure == nil || !errors.Is(o.Failure.Halt, context.Canceled) {
		t.Fatalf("a cancelled run gave %q", describe(o))
	}
	if got := describe(m.Run(t.Context())); got != "done" {
		t.Errorf("going on gave %q", got)
	}
}
