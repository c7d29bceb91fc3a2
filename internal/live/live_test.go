package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// roles are what the test binary can be started as, by its first argument.
func roles() map[string]func(args []string) error {
	return map[string]func([]string) error{"agent": beAgent, "check": beCheck, "executor": beExecutor}
}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles()[os.Args[1]] != nil {
		if err := roles()[os.Args[1]](os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// perform notes in a file that an effect really took place.
func perform(effect string) error {
	log, err := os.OpenFile(os.Getenv("EFFECTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(log, strings.TrimSpace(effect))
	return errors.Join(err, log.Close())
}

// beAgent numbers its replies, which shows whether it has its conversation's history.
func beAgent([]string) error {
	server := acp.Server{Root: live().Root, Begin: func(string) (acp.Script, error) {
		turns := 0
		return func(context.Context, acp.Request) (string, error) {
			if failure, err := os.ReadFile(os.Getenv("EFFECTS") + ".failure"); err == nil {
				return "", errors.New(string(failure))
			}
			turns++
			return fmt.Sprintf("reply %d", turns), nil
		}, nil
	}}
	return server.Serve(context.Background(), tap{os.Stdin}, os.Stdout)
}

// A tap notes each prompt that really reaches an agent.
type tap struct{ *os.File }

func (t tap) Read(p []byte) (int, error) {
	n, err := t.File.Read(p)
	if strings.Contains(string(p[:n]), `"session/prompt"`) {
		err = errors.Join(err, perform("turn"))
	}
	return n, err
}

func beCheck([]string) error { return perform("command") }

func live() *Store {
	return &Store{Root: DefaultRoot(os.Getenv), Language: lang.New(), Environ: os.Environ()}
}

const graph = `version: 1
start: draft
maxVisits: 20
steps:
  draft: {kind: agent, agent: writer, prompt: Write it., next: test}
  test: {kind: check, command: 'SELF', args: [check], next: review, unresolved: review}
  review:
    kind: gate
    question: "Ship {draft.text}?"
    decisions:
      approve: done
      again: {returnTo: draft, max: 1, atLimit: stopped}
  done: {kind: end}
  stopped: {kind: end, outcome: stopped}
`

// A fixture is a project with one document, and a store.
type fixture struct {
	*testing.T
	*Store
	spec    Spec
	effects string
}

func newFixture(t *testing.T, name, text string) *fixture {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "a project é")
	f := &fixture{T: t, effects: filepath.Join(t.TempDir(), "effects")}
	f.spec = Spec{ID: "r", Project: dir, WorkDir: dir, Document: name, Commands: map[string][]string{"writer": {self, "agent"}}}
	root := t.TempDir()
	f.Store = &Store{Root: acp.StateRoot(root), Language: lang.New()}
	f.Environ = append(os.Environ(), "EFFECTS="+f.effects, RootVariable+"="+root, "GORACE=atexit_sleep_ms=0")
	f.write(name, strings.ReplaceAll(text, "SELF", self))
	return f
}

func (f *fixture) write(name, text string) {
	f.Helper()
	path := filepath.Join(f.spec.Project, name)
	f.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func (f *fixture) edit(old, with string) {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.spec.Project, f.spec.Document))
	f.must(err)
	f.write(f.spec.Document, strings.Replace(string(data), old, with, 1))
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) performed() []string {
	data, _ := os.ReadFile(f.effects)
	return strings.Fields(string(data))
}

func (f *fixture) start() *State {
	f.Helper()
	run, err := f.Create(f.spec)
	f.must(err)
	f.must(run.Close())
	return f.resume(nil)
}

func (f *fixture) try(options Options) (*State, error) {
	f.Helper()
	run, err := f.Acquire(f.spec.ID)
	f.must(err)
	defer func() { f.must(run.Close()) }()
	options.Warn = func(err error) { f.Error("warning:", err) }
	return run.Execute(f.Context(), options)
}

func (f *fixture) resume(answer *Answer) *State {
	f.Helper()
	state, err := f.try(Options{Answer: answer})
	f.must(err)
	return state
}

func (f *fixture) decide(name string) *State {
	f.Helper()
	return f.answer(DecisionAnswer(name))
}

// answer names the question that is waiting.
func (f *fixture) answer(text string) *State {
	f.Helper()
	state, err := f.Show(f.spec.ID)
	f.must(err)
	return f.resume(&Answer{Text: text, Seq: state.Question.Seq})
}

func (f *fixture) waitsFor(state *State, message string) {
	f.Helper()
	if state.Status != Suspended || state.Question == nil || !strings.Contains(state.Question.Message, message) {
		f.Fatalf("want a run that waits for %q, got %+v with %+v", message, state, state.Question)
	}
}

func TestOneAnswerIsSpentOnOneQuestion(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	first := f.start()
	f.waitsFor(first, "Ship reply 1?")
	again := &Answer{Text: DecisionAnswer("again"), Seq: first.Question.Seq}
	f.waitsFor(f.resume(again), "Ship reply 2?")
	if twice := f.resume(again); twice.Ended || !strings.Contains(twice.Refused, "another question") {
		t.Fatalf("an answer that came twice: %+v", twice)
	}
	if unnamed := f.resume(&Answer{Text: DecisionAnswer("approve")}); unnamed.Ended || !strings.Contains(unnamed.Refused, "--seq") {
		t.Fatalf("an answer that names no question: %+v", unnamed)
	}
	// The counter has lasted through three executors, so the repeat is at its limit.
	if end := f.decide("again"); end.Status != trace.Done || string(end.Result) != `{"end":"stopped","outcome":"stopped"}` {
		t.Errorf("got %+v", end)
	}
	if got, want := f.performed(), []string{"turn", "command", "turn", "command"}; !slices.Equal(got, want) {
		t.Errorf("performed %q, want %q", got, want)
	}
}

func TestOnlyAValidAnswerMovesARun(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.start()
	f.waitsFor(f.resume(nil), "Ship reply 1?")
	for _, text := range []string{"", " \n", "{}", "null", `""`, "approve", "retry", `{"decision":"Approve"}`, `{"decision":true}`} {
		state := f.resume(&Answer{Text: text})
		if f.waitsFor(state, "Ship reply 1?"); state.Refused == "" {
			t.Errorf("%q was refused without a reason", text)
		}
	}
}

func TestALaxSchemaDoesNotTakeSilence(t *testing.T) {
	for schema, takes := range map[string][]string{
		`{}`: {"{}", "false"},
		`{"type":"object","properties":{"note":{"type":"string"}}}`: nil,
	} {
		for _, text := range []string{"", "null", `""`, `" \n"`, "{}", "false"} {
			if _, err := CheckAnswer(providers.Question{Schema: schema}, text); (err == nil) != slices.Contains(takes, text) {
				t.Errorf("%s with %q: %v", schema, text, err)
			}
		}
	}
}

func TestStoppingAutomationAtAGate(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.start()
	f.must(f.StopAutomation("r", true))
	state := f.decide("again")
	if f.waitsFor(state, "Ship reply 1?"); !strings.Contains(state.Refused, "again is withheld") || len(state.Question.Withheld) != 1 {
		t.Fatalf("got %+v", state)
	}
	f.must(f.StopAutomation("r", false))
	f.waitsFor(f.decide("again"), "Ship reply 2?")
}

func TestStoppingAutomationWhileItRuns(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	run, err := f.Create(f.spec)
	f.must(err)
	_, err = run.Execute(t.Context(), Options{Watch: func(e trace.Entry) {
		if e.Kind != trace.Turn || !e.Unanswered {
			return
		}
		shown, _ := f.Show("r")
		if _, err := f.Acquire("r"); !errors.Is(err, journal.ErrLocked) || shown.Status != Running {
			t.Errorf("during a turn, a second executor got %v and the status is %s", err, shown.Status)
		}
		f.must(f.StopAutomation("r", true))
	}})
	f.must(errors.Join(err, run.Close()))
	state := f.resume(nil)
	if last := state.Entries[len(state.Entries)-1]; state.Status != Suspended || last.Option("outcome") != "automation-stopped" || len(f.performed()) != 1 {
		t.Fatalf("got %+v after %q", state, f.performed())
	}
	f.must(f.StopAutomation("r", false))
	f.waitsFor(f.resume(nil), "Ship reply 1?")
}

func TestChangedDocuments(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.start()
	for _, change := range [][2]string{{"Write it.", "Write more."}, {"Ship ", "Delete "}, {"next: test", "next: done"}, {"max: 1", "max: 9"}} {
		f.edit(change[0], change[1])
		state, err := f.try(Options{Answer: &Answer{Text: DecisionAnswer("approve")}})
		if f.waitsFor(state, "Ship reply 1?"); err == nil {
			t.Errorf("%q was not refused", change[1])
		}
		f.edit(change[1], change[0])
	}
	f.edit("steps:", "# Commentary changes no effect.\nsteps:")
	if state := f.decide("approve"); state.Status != trace.Done {
		t.Errorf("got %+v", state)
	}
}

func TestAResumedRunSeesTheSameTimeAndChance(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "d.md", `<Let as="luck" value={Math.random() + " " + new Date().toISOString()} />
<Elicit as="verdict" schema={{type: "object"}}>{luck}</Elicit>{luck}`)
	first := f.start()
	if end := f.decide("approve"); end.Status != trace.Done || !strings.Contains(end.Output, first.Question.Message) || !strings.Contains(end.Output, first.Started.Format(" 2006-")) {
		t.Errorf("asked %q, and ended with %+v", first.Question.Message, end)
	}
	if f.spec.ID = "other"; f.start().Question.Message[:10] == first.Question.Message[:10] {
		t.Error("two runs drew the same number")
	}
}

func TestRepliesByHand(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	f.spec.ByHand = true
	state := f.start()
	if f.waitsFor(state, "Write it."); state.Question.Kind != Reply || state.Question.Conversation != "writer/draft" {
		t.Fatalf("got %+v", state.Question)
	}
	f.waitsFor(f.resume(&Answer{Text: " "}), "Write it.")
	f.waitsFor(f.resume(&Answer{Text: "my own"}), "Ship my own?")
	if got := f.performed(); !slices.Equal(got, []string{"command"}) {
		t.Errorf("performed %q", got)
	}
}

func TestAMissingAgentLosesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	command := f.spec.Commands["writer"]
	f.spec.Commands = nil
	run, err := f.Create(f.spec)
	f.must(errors.Join(err, run.Close()))
	if _, err := f.try(Options{}); !strings.Contains(fmt.Sprint(err), `g.flow.yaml:5:3: no command is configured for the agent "writer"`) {
		t.Fatalf("got %v", err)
	}
	f.write("rehearse.yaml", fmt.Sprintf("version: 1\nagents: {writer: {command: ['%s', agent]}}\n", command[0]))
	f.waitsFor(f.resume(nil), "Ship reply 1?")
}

func TestAnAgentThatNoLongerStartsLosesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	configure := func(program string) {
		f.write("rehearse.yaml", fmt.Sprintf("version: 1\nagents: {writer: {command: ['%s', agent]}}\n", program))
	}
	program := f.spec.Commands["writer"][0]
	f.spec.Commands = nil
	configure(program)
	f.start()
	configure("no-such-agent")
	if state, err := f.try(Options{Answer: &Answer{Text: DecisionAnswer("again")}}); state.Ended || !errors.Is(err, acp.ErrNotStarted) {
		t.Fatalf("got %+v, %v", state, err)
	}
	configure(program)
	f.waitsFor(f.resume(nil), "Ship reply 2?")
}

func TestThePlanNamesTheFoldersThatTheRunUses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", graph)
	plan, err := f.Plan(t.Context(), f.spec)
	f.must(err)
	if stored, _ := os.ReadDir(string(f.Root)); len(stored)+len(f.performed()) > 0 || len(plan.Launches) != 1 {
		t.Fatalf("planning stored %v, performed %q and gave %+v", stored, f.performed(), plan)
	}
	f.start()
	f.decide("again")
	if folders, _ := filepath.Glob(filepath.Join(string(f.Root), "cli-runtimes", "v1", "*")); !slices.Equal(folders, []string{plan.Launches[0].Folder}) {
		t.Errorf("the run used %q, and the plan said %s", folders, plan.Launches[0].Folder)
	}
}

func TestThePlanHasAFolderForEachTemporaryDirectory(t *testing.T) {
	t.Parallel()
	const prompt = `<Prompt agent="writer" throwOnError>Write it.</Prompt>`
	f := newFixture(t, "w.md", "<TempDir>"+prompt+"</TempDir><TempDir>"+prompt+"</TempDir>")
	plan, err := f.Plan(t.Context(), f.spec)
	f.must(err)
	f.start()
	var planned []string
	for _, launch := range plan.Launches {
		planned = append(planned, launch.Folder)
	}
	slices.Sort(planned)
	if used, _ := filepath.Glob(filepath.Join(string(f.Root), "cli-runtimes", "v1", "*")); len(used) != 2 || !slices.Equal(used, planned) {
		t.Errorf("the run used %q, and the plan said %q", used, planned)
	}
}

func TestOnFailureDoesNotHideAnAgentThatNeverStarted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", strings.Replace(graph, "next: test}", "next: test, onFailure: done}", 1))
	program := f.spec.Commands["writer"][0]
	f.spec.Commands = nil
	f.write("rehearse.yaml", "version: 1\nagents: {writer: {command: [no-such-agent]}}\n")
	f.create()
	if state, err := f.try(Options{}); state.Ended || !errors.Is(err, acp.ErrNotStarted) {
		t.Fatalf("got %+v, %v", state, err)
	}
	f.write("rehearse.yaml", fmt.Sprintf("version: 1\nagents: {writer: {command: ['%s', agent]}}\n", program))
	f.waitsFor(f.resume(nil), "Ship reply 1?")
}

func TestDenyAllLowersAGrantToRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "g.flow.yaml", strings.Replace(graph, "agent: writer,", "agent: writer, workspace: edit,", 1))
	for mode, want := range map[string]providers.Access{"": providers.EditAccess, "approve-all": providers.EditAccess, DenyAll: providers.ReadAccess} {
		f.spec.PermissionMode = mode
		plan, err := f.Plan(t.Context(), f.spec)
		if f.must(err); plan.Launches[0].Workspace != want {
			t.Errorf("%q: the plan has %q", mode, plan.Launches[0].Workspace)
		}
	}
}

// Before graphs wrote the working directory as ".", a journal could hold it from
// a field and from the prompt's own words alike.
func TestAStoredPromptThatNamesTheWorkingDirectoryResumes(t *testing.T) {
	t.Parallel()
	for _, own := range []string{"", "DIR"} {
		f := newFixture(t, "g.flow.yaml", graph)
		dir := f.spec.WorkDir
		f.write("rehearse.yaml", "version: 1\nauthority: false\n")
		own = strings.Replace(own, "DIR", dir, 1)
		f.edit("prompt: Write it.", fmt.Sprintf("prompt: 'Write %s in %s/docs'", own, dir))
		f.edit("steps:", fmt.Sprintf("props: {dir: {type: string, default: '%s'}}\nsteps:", dir))
		f.start()
		f.edit("in "+dir+"/docs", "in {props.dir}/notes")
		if _, err := f.try(Options{}); !strings.Contains(fmt.Sprint(err), "no longer match") {
			t.Errorf("another prompt gave %v", err)
		}
		f.edit("/notes", "/docs")
		if state := f.decide("approve"); state.Status != trace.Done {
			t.Errorf("got %+v", state)
		}
	}
}
