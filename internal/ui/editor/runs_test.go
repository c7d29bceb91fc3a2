package editor

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/live"
)

// runnable returns a project whose agents and check are this program.
func runnable(t *testing.T, results string) *fixture {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return newFixture(t, map[string]string{
		graphName:       strings.Replace(shipChange(t), "command: go", "command: "+strconv.Quote(program), 1),
		"rehearse.yaml": fmt.Sprintf("version: 1\nworkflows: [.]\nagents:\n  planner: {command: [%[1]q, agent]}\n  coder: {command: [%[1]q, agent]}\n", program),
		"results":       results,
	})
}

func (f *fixture) start(byHand bool, props ...string) runView {
	f.t.Helper()
	return call[runView](f, "POST", "runs", startRequest{f.edited("", "").Revision, byHand, props})
}

// until looks at a run until something is true of it.
func (f *fixture) until(id string, reached func(runView) bool) runView {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if run := call[runView](f, "GET", "runs/"+id, nil); reached(run) {
			return run
		} else if time.Now().After(deadline) {
			f.t.Fatalf("the run stays at %s %q: %+v", run.Status, run.Words, run.Events)
		}
	}
}

func atRest(run runView) bool { return run.Status != live.Running }

func (f *fixture) answer(run runView, in resumeRequest) runView {
	f.t.Helper()
	in.Seq = run.Question.Seq
	call[none](f, "POST", "runs/"+run.ID+"/resume", in)
	return f.until(run.ID, atRest)
}

func TestALiveRunThatIsCutShortWaitsForARetry(t *testing.T) {
	for name, cut := range map[string]func(f *fixture, id string){
		"restart":   func(f *fixture, _ string) { f.launch() },
		"interrupt": func(f *fixture, id string) { call[none](f, "POST", "runs/"+id+"/interrupt", none{}) },
	} {
		f := runnable(t, "hang\npass\n")
		id := f.start(false, "request=Add a queue").ID
		f.until(id, func(runView) bool { return f.read("results") == "pass\n" })
		cut(f, id)
		run := f.until(id, atRest)
		if last := run.Events[len(run.Events)-1]; last.Title != "test" || last.Outcome != "unresolved" || run.Question == nil {
			t.Fatalf("%s: the run stands at %+v, asking %+v", name, last, run.Question)
		}
		run = f.answer(run, resumeRequest{Decision: &run.Question.Offered[0].Name})
		if run.Words != "Ends at done" || !strings.Contains(run.Events[1].Request, "Add a queue") {
			t.Errorf("%s: %s %s after %+v", name, run.Words, run.Fault, run.Events)
		}
	}
}

func TestARunKeepsItsGraphAndRefusesWhatIsNotOffered(t *testing.T) {
	f := runnable(t, "pass\n")
	first := f.until(f.start(true).ID, atRest)
	f.write(graphName, "version: 1\n")
	run := f.answer(first, resumeRequest{Reply: "A plan."})
	f.refuses("POST", "runs/"+run.ID+"/resume", resumeRequest{Seq: first.Question.Seq, Reply: "A plan."}, 409, "already been answered")
	run = f.answer(run, resumeRequest{Reply: strings.Replace(run.Example, "low", "high", 1)})
	call[none](f, "POST", "runs/"+run.ID+"/automation", automationRequest{true})
	f.refuses("POST", "runs/"+run.ID+"/resume", resumeRequest{Seq: f.until(run.ID, atRest).Question.Seq, Decision: new("request-changes")}, 409, "no longer on offer")
	if run = f.until(run.ID, atRest); run.Fault != "" || len(run.Question.Offered) != 2 {
		t.Errorf("after a withheld decision, every tab sees %q and %+v", run.Fault, run.Question)
	}
	f.refuses("POST", "runs/"+run.ID+"/scenario", scenarioRequest{"a"}, 422, "has changed since")

	f.config.Document = "other.flow.yaml"
	f.launch()
	f.refuses("GET", "runs/"+run.ID, nil, 404, "has no run")
	if runs := call[runList](f, "GET", "runs", nil).Runs; runs != nil {
		t.Errorf("another graph lists %v", runs)
	}
}

const graphWithPromptFile = `version: 1
start: ask
steps:
  ask: {kind: agent, agent: coder, promptFile: ask.txt, next: again}
  again: {kind: agent, agent: coder, promptFile: ask.txt, next: done}
  done: {kind: end}
`

func TestARunKeepsItsPromptFiles(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: graphWithPromptFile, "ask.txt": "Old words."})
	run := f.until(f.start(true).ID, atRest)
	f.write("ask.txt", "New words.")
	if run = f.answer(run, resumeRequest{Reply: "Done."}); run.Fault != "" || run.Question == nil || !strings.Contains(run.Question.Message, "Old words.") {
		t.Errorf("after an edit, the run gave %q and %+v", run.Fault, run.Question)
	}
	f.refuses("POST", "runs/"+run.ID+"/scenario", scenarioRequest{"a"}, 422, "ask.txt has changed since")
}

func TestAMistypedReplyFailsTheRunOnlyIfThatIsMeant(t *testing.T) {
	f := runnable(t, "")
	run := f.answer(f.until(f.start(true).ID, atRest), resumeRequest{Reply: "A plan."})
	if want := `{"risk":"low","notes":"text"}`; run.Example != want {
		t.Errorf("the example is %s, want %s", run.Example, want)
	}
	for reply, why := range map[string]string{"low": "not JSON", `{"risk":"lwo"}`: "risk"} {
		f.refuses("POST", "runs/"+run.ID+"/resume", resumeRequest{Seq: run.Question.Seq, Reply: reply}, 422, why)
	}
	if run = f.answer(run, resumeRequest{Reply: "low", Anyway: true}); run.Status != "failed" || !strings.Contains(run.Words, "report contract") {
		t.Errorf("sent anyway, the run is %s: %s", run.Status, run.Words)
	}
}

func TestOnlyTheSoundGraphThatThePageShowsIsRun(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: shipChange(t)})
	shown := f.edited("", "").Revision
	f.refuses("POST", "runs", startRequest{shown, false, nil}, 422, "no command for coder or planner")
	f.refuses("POST", "runs", startRequest{shown, true, []string{"reqest=x"}}, 422, "request")
	f.write(graphName, strings.Replace(shipChange(t), "otherwise: review", "", 1))
	f.refuses("POST", "runs", startRequest{shown, true, nil}, 409, "not the graph that this page shows")
	f.refuses("POST", "runs", startRequest{f.edited("", "").Revision, true, nil}, 422, `needs "otherwise"`)
	if runs := call[runList](f, "GET", "runs", nil).Runs; runs != nil {
		t.Errorf("refused runs were kept: %v", runs)
	}
}
