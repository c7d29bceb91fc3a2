package xmd_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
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
		got := interrupted(t.Context(), w, workflow.Input{Seam: world{}.seam(), Testing: true, Tracker: &origin.Tracker{Facts: &facts{}}})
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
		tracked.Tracker, tracked.MaxSteps = &origin.Tracker{Facts: &facts{}}, 0
		if diff := cmp.Diff(want, interrupted(t.Context(), w, tracked)); diff != "" {
			t.Error(diff)
		}
	})
}

// facts writes down what a tracker finds out.
type facts struct{ found []string }

func (f *facts) note(what string, part origin.Ref) {
	if fact := what + " " + part.Path; !slices.Contains(f.found, fact) {
		f.found = append(f.found, fact)
	}
}

func (f *facts) Parsed(uint64, origin.Site, *schema.Schema) { f.note("parsed", origin.Ref{}) }
func (f *facts) Tested(part origin.Ref)                     { f.note("tested", part) }
func (f *facts) Inspected(part origin.Ref)                  { f.note("inspected", part) }
func (f *facts) Steers(part origin.Ref, _ source.Pos)       { f.note("steers", part) }

func (f *facts) Compared(part origin.Ref, _ value.Value, _ bool, _ source.Pos) {
	f.note("compared", part)
}

func (f *facts) Validated(part origin.Ref, _ value.Value, _ source.Pos) { f.note("validated", part) }

func TestTracking(t *testing.T) {
	const (
		reply  = `<Prompt as="r">say {"ok": true, "s": "a", "n": 1, "none": []}</Prompt>`
		answer = `<Elicit schema={{}} as="v">{"ok": true, "s": "a", "n": 1, "none": []}</Elicit>`
	)
	tests := []example{
		{"printing is no use", answer + `{v.s}<Prompt>{v.n}</Prompt>`, ""},
		{"through Parse", reply + `<Let as="t"> {r} </Let><Parse schema={{}} as="v">{t}</Parse><If condition={v.ok}>a</If>`, "parsed ;tested /ok"},
		{"through SafeParse", reply + `<SafeParse schema={{}} as="p">{r}</SafeParse><If condition={p.ok && p.value.n > 0}>a</If>`, "parsed ;compared /n"},
		{"through a file", reply + `<File path="f">{r}</File><Parse schema={{}} as="v"><File path="./f" /></Parse>`, "parsed "},
		{"but not an overwritten one", reply + `<File path="f">{r}</File><File path="f">1</File><Parse schema={{}} as="v"><File path="f" /></Parse>`, ""},
		{"through props and returns", answer + "<C p={v.ok} as=\"c\" /><If condition={c.q}>a</If>\n-- C.md --\n---\nprops: {p: {}}\nreturns: {q: {}}\n---\n<Return value={{q: props.p}} />", "validated /ok;tested /ok"},
		{"through a component's text", answer + `<Wrap as="t"><Agent>{v.s}</Agent></Wrap><Session name={t} />` + wrap, "steers /s"},
		{"through an authored answer", answer + `<Answers><Answer value={v} /><Elicit schema={{}} as="w" /></Answers><Assert expr={w.ok} />`, "validated ;tested /ok"},
		{"free text", reply + `<If condition={r.trim()}>a</If>`, "inspected ;steers "},
		{"select", reply + `<Let as="x" select="code">{r}</Let>`, "inspected "},
		{"a bound", answer + `<Loop max={v.n}>a</Loop>`, "steers /n"},
		{"a path", answer + `<File path={v.s}>a</File>`, "steers /s"},
		{"a list that is printed", answer + `<Each in={v.none} let="i">{i}<Show /></Each>` + show, "inspected /none/length"},
		{"a list with effects, though empty", answer + "<Each in={v.none} let=\"i\"><C /></Each>\n-- C.md --\n<If condition={false}><Prompt /></If>", "steers /none/length"},
		{"a template that might have matched", answer + `<Answers delegate={true}><Answer template="2" value={1} /><Elicit schema={{}} as="w">{v.n}</Elicit></Answers>`, "steers /n"},
		{"a command's result", "´´´sh exec as=\"c\"\nx\n´´´\n<If condition={c.exitCode === 0}>a</If>", "compared /exitCode"},
		{"an assertion", answer + `<AssertEquals actual={v.s} expected="a" /><AssertLess actual={v.n} expected={2} />`, "compared /s;compared /n"},
	}
	for _, test := range tests {
		var f facts
		o := load(t, test.archive).Start(workflow.Input{Seam: world{}.seam(), Tracker: &origin.Tracker{Facts: &f}}).Run(t.Context())
		if got := strings.Join(f.found, ";"); got != test.want || o.Failure != nil {
			t.Errorf("%s: got %q and %v, want %q", test.name, got, o.Failure, test.want)
		}
	}
}

// A textKey spells a key out.
type textKey struct{ strings.Builder }

func (k *textKey) Int(n uint64)          { fmt.Fprint(k, n, " ") }
func (k *textKey) Text(s string)         { fmt.Fprintf(k, "%q ", s) }
func (k *textKey) Value(v value.Value)   { k.Text(value.JSON(v)) }
func (k *textKey) Taint(t *origin.Taint) { k.Int(t.Hash()) }

// haltAt runs a document whose prop p is given, up to the prompt that starts "here".
func haltAt(t *testing.T, w workflow.Forkable, p string, input workflow.Input) workflow.Machine {
	t.Helper()
	input.Seam, input.Props, input.Tracker = world{}.seam(), value.ObjectOf("p", p), &origin.Tracker{Facts: &facts{}}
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
		{"a file's taint", `<Prompt as="r">say x</Prompt><File path="f"><If condition={props.p == 1}>{r}<Else>x</Else></If></File>` + here, false},
		{"a returned value", "<C p={props.p} as=\"c\" />\n-- C.md --\n---\nprops: {p: {}}\nreturns: {type: string}\n---\n<Return value={props.p} />" + here, false},
	}
	for _, test := range tests {
		w := load(t, takesP+test.body)
		var one, two textKey
		haltAt(t, w, "1", workflow.Input{}).Key(&one)
		haltAt(t, w, "2", workflow.Input{}).Key(&two)
		if same := one.String() == two.String(); same != test.same {
			t.Errorf("%s: the keys are equal: %t, want %t", test.name, same, test.same)
		}
	}
}

func TestSitesFollowCalls(t *testing.T) {
	w := load(t, takesP+"<If condition={props.p == 1}><C /><Else><C /></Else></If>\n-- C.md --\n<Prompt>here</Prompt>")
	site := func(p string) origin.Site {
		site, _ := haltAt(t, w, p, workflow.Input{}).Waiting()
		return site
	}
	one, again, two := site("1"), site("1"), site("2")
	if one != again || one.ID == two.ID || one.Pos != two.Pos || one.Pos.File != "C.md" {
		t.Errorf("got the sites %v, %v and %v", one, again, two)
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
	if v, _, ok := m.Binding(1, "i"); !ok || v != "1" {
		t.Errorf("scope 1 holds %v under i", v)
	}
	if _, _, ok := m.Binding(1, "props"); ok {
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
