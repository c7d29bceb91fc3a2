package editor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rehearse/rehearse/internal/dev/browser"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
)

const twoGates = `version: 1
start: first
props: {release: {type: string}}
steps:
  first: {kind: gate, question: Merge?, decisions: {approve: second, rework: deploy, reject: rejected}}
  second: {kind: gate, question: Deploy?, decisions: {approve: deploy, reject: broken}}
  deploy: {kind: agent, agent: ops, prompt: "Deploy {props.release}.", next: done}
  done: {kind: end}
  rejected: {kind: end}
  broken: {kind: end, outcome: no-go, fails: true}
`

// These share a browser, which costs more to start than they do to run.
func TestTheRunView(t *testing.T) {
	t.Parallel()
	u := typist{browser.Start(t), t}
	u.Tolerate("ERR_") // a page keeps asking while its server stops
	u.Tolerate("422")
	outcomesComeOnceWithAShortPath(u)
	oneGestureAnswersOneQuestion(u)
	eachRunKeepsItsPlaceAndItsReply(u)
	anInterruptedCheckShowsEachAttemptAndCanMoveOn(u)
	theListFollowsWhatHappensElsewhere(u)
	aRunFromTheCommandLineIsShownAsItBegan(u)
}

// decide takes decisions as another tab would.
func (f *fixture) decide(id string, decisions ...string) {
	f.t.Helper()
	for _, decision := range decisions {
		f.answer(f.until(id, atRest), resumeRequest{Decision: &decision})
	}
}

func (u typist) visitRuns(f *fixture) {
	u.t.Helper()
	u.visit(f)
	u.activate("#tab-run")
}

// clickAgain is the second half of a double click, however late it comes.
func (u typist) clickAgain(selector string) {
	u.t.Helper()
	u.tabTo(selector)
	browser.Eval[bool](u.Page, `document.activeElement.dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))`)
	u.waitIdle()
}

func oneGestureAnswersOneQuestion(u typist) {
	const approve = `[id="decide:approve"]`
	f := newFixture(u.t, map[string]string{graphName: twoGates})
	u.visitRuns(f)
	u.activate("#start-run")
	u.wantText("#start .notice", `the prop "release" is required`)
	u.fill(`[id="prop:release"]`, "v1\n")
	u.tabTo(approve)
	// With its clock held, the page never takes the second question for seen.
	browser.Eval[bool](u.Page, fmt.Sprintf(`(async () => {
		const later = setTimeout, held = [], click = () => document.querySelector(%q).click();
		setTimeout = (then, delay) => delay === 500 ? held.push(then) + 1e6 : later(then, delay);
		click();
		while (!document.querySelector("#now").innerText.includes("Deploy?") || document.activeElement.id !== "now") await new Promise((wake) => later(wake));
		click();
		setTimeout = later;
		held.forEach((then) => then());
		return true;
	})()`, approve))
	for _, selector := range []string{approve, "#automation", "#start-run", "#scenario button"} {
		u.clickAgain(selector)
	}
	u.wantText("#now .question, #now h2, #scenario .notice", "Run suspended\nDeploy?")
	if runs := call[runList](f, "GET", "runs", nil).Runs; len(runs) != 1 {
		u.t.Errorf("the runs are %+v", runs)
	}

	u.activate("#automation")
	u.WaitText("#withheld", "automation is stopped")
	u.fill("#scenario-name", "paused\n")
	u.WaitText("#scenario", "does not stop automation as the run did")
	u.fill("#scenario-name", "paused\n")
	u.waitIdle()
	u.WaitText("#scenario", "Wrote testdata/scripts/paused.txtar")
}

func eachRunKeepsItsPlaceAndItsReply(u typist) {
	f := newFixture(u.t, map[string]string{graphName: twoGates})
	older, newer := f.start(true, "release=v1").ID, f.start(true, "release=v2").ID
	f.decide(older, "rework")
	f.decide(newer, "rework")
	choose := func(id, reply string) {
		u.activate(fmt.Sprintf(`[id="run:%s"]`, id))
		u.WaitText("#now", id)
		u.Wait(fmt.Sprintf(`document.querySelector("#reply").value === %q`, reply))
	}
	u.visitRuns(f)
	choose(older, "")
	u.fill("#reply", "Half a thou")
	choose(newer, "")
	choose(older, "Half a thou")
	u.Do(chromedp.Reload())
	u.WaitText("#now", "release=v1")
	u.Wait(`document.querySelector("#reply").value === "Half a thou"`)
	f.answer(f.until(older, atRest), resumeRequest{Reply: "From another tab."})
	u.WaitText(".unsent", "Half a thou")
}

func anInterruptedCheckShowsEachAttemptAndCanMoveOn(u typist) {
	f := runnable(u.t, "hang\nhang\nleft\n")
	id := f.start(false, "request=Add a queue").ID
	u.visitRuns(f)
	for _, round := range []struct{ left, decision string }{{"hang\nleft\n", "retry"}, {"left\n", live.MoveOn}} {
		f.until(id, func(runView) bool { return f.read("results") == round.left })
		u.activate("#interrupt")
		u.WaitText("#offered", "leave it unresolved, and go to review")
		u.activate(fmt.Sprintf(`[id="decide:%s"]`, round.decision))
	}
	u.WaitText("#now", "Ship this change?")
	u.wantText("#events .effect .warn", "unresolved\nunresolved")
	u.readSaved("interrupted")
	u.activate(`[id="decide:reject"]`)
	u.WaitText("#now", "Ends at stopped")

	// The journal of a run that has ended may be huge, and has no more to say.
	const asked = `performance.getEntriesByType("resource").map((request) => request.name)`
	u.waitIdle()
	u.Wait(`!performance.clearResourceTimings()`)
	u.Wait(asked + `.filter((name) => name.endsWith("/runs")).length > 1`)
	if requests := browser.Eval[string](u.Page, asked+".join()"); strings.Contains(requests, id) {
		u.t.Errorf("the page asks for %s", requests)
	}
}

func theListFollowsWhatHappensElsewhere(u typist) {
	f := newFixture(u.t, map[string]string{graphName: twoGates})
	ids := map[string]string{}
	for _, name := range []string{"torn", "rejected", "failed", "waiting"} {
		ids[name] = f.until(f.start(true, "release="+name).ID, atRest).ID
	}
	u.visitRuns(f)
	u.WaitText(".run-item", "release=rejected")
	f.decide(ids["rejected"], "reject")
	f.decide(ids["failed"], "approve", "reject")
	state, err := f.config.Store.Show(ids["torn"])
	f.must(err)
	journal, err := os.ReadFile(state.Journal)
	f.must(err)
	f.must(os.WriteFile(state.Journal, append(journal, "{oops\n"...), 0o600))
	for name, want := range map[string]string{"torn": "damaged", "rejected": "rejected", "failed": "failed", "waiting": "suspended"} {
		u.WaitText(fmt.Sprintf(`[id="run:%s"] .badge:not(.good)`, ids[name]), want)
	}
	u.readSaved("list")
	u.activate(fmt.Sprintf(`[id="run:%s"]`, ids["torn"]))
	u.WaitText("#now", "the journal is damaged")
}

func aRunFromTheCommandLineIsShownAsItBegan(u typist) {
	f := newFixture(u.t, map[string]string{graphName: twoGates})
	run, err := f.config.Store.Create(live.Spec{Project: f.config.Root, Document: graphName, WorkDir: u.t.TempDir(), Props: []byte(`{"release":"v1"}`), ByHand: true})
	f.must(err)
	_, err = run.Execute(u.t.Context(), live.Options{})
	f.must(err)
	f.must(run.Close())
	f.write(graphName, strings.NewReplacer("rejected", "renamed", "Merge?", "Land?").Replace(twoGates))
	u.visitRuns(f)
	u.WaitText("#now", "The file has changed since this run began")
	u.WaitText("#now .identity", run.Spec.WorkDir)
	u.WaitText(".diagram", "rejected")
	u.activate(`[id="decide:approve"]`)
	u.WaitText("#now .bad", "\nrestore the documents")
}

func outcomesComeOnceWithAShortPath(u typist) {
	f := newFixture(u.t, map[string]string{graphName: `version: 1
start: test
maxVisits: 6
steps:
  test: {kind: check, command: make, next: ask}
  ask: {kind: gate, question: Go?, decisions: {go: done, also: done, again: done}}
  done: {kind: end}
`})
	u.visit(f)
	u.WaitText("#search", "every path searched")
	u.wantText("#ends .finding > span, #ends .path", "Ends at done\ntest → ask → done\nStops at test, with no decision left to offer\ntest × 6")
	u.wantText(".reads-as", "Reads as: Whether it passes or fails, go to ask.")
	u.openStep("ask")
	u.WaitText(".reads-as", `Reads as: If the person decides "also", go to done.`)
	u.activate("#search summary")
	u.wantText("#search details .finding > span", "waits At test, until a person decides\nwaits At ask, until a person decides")
	u.readSaved("outcomes")
	u.rework("steps.ask.decisions.go", "test", "1", "done")
	u.rework("steps.ask.decisions.again", "test", "2", "done")
	for _, decision := range []string{"go", "again"} {
		u.WaitText(at("steps.ask.decisions."+decision+".returnTo:problems"), "also returns to test")
	}
}

func TestOutcomesThatReadAlikeComeOnce(t *testing.T) {
	outcome := func(words string, steps int) outcomeView {
		return outcomeView{Words: words, Trail: &trail{Steps: make([]string, steps)}}
	}
	got := shortestOfEach([]outcomeView{outcome("a", 5), outcome("b", 3), outcome("a", 2)})
	if len(got) != 2 || got[0].Words != "a" || len(got[0].Trail.Steps) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAScenarioOfAGraphInASubfolderRunsWhereThePageSays(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: graphWithPromptFile, "ask.txt": "Go."})
	f.config.WorkDir = filepath.Dir(f.config.Root)
	f.launch()
	run := f.answer(f.answer(f.until(f.start(true).ID, atRest), resumeRequest{Reply: "One."}), resumeRequest{Reply: "Two."})
	saved := call[savedScenario](f, "POST", "runs/"+run.ID+"/scenario", scenarioRequest{"a"})
	if !strings.HasSuffix(saved.Words, "and testdata/golden/a.golden. rehearse test now replays this run.") {
		t.Errorf("with no project file: %+v", saved)
	}
	written := testkit.Must(scenario.Load(testkit.Must(project.Find(f.config.WorkDir))(t), "testdata/scripts/a.txtar"))(t)
	for _, failure := range written.Run(t.Context(), scenario.Options{Language: lang.New()}).Failures() {
		t.Errorf("the saved scenario fails %s: %s", failure.Name, failure.Message())
	}

	f.write("rehearse.yaml", "version: 1\n")
	saved = call[savedScenario](f, "POST", "runs/"+run.ID+"/scenario", scenarioRequest{"b"})
	if strings.Contains(saved.Words, "replays") || !strings.Contains(fmt.Sprint(saved.Caveats), "rehearse test in "+f.config.Root) {
		t.Errorf("with one: %+v", saved)
	}
}

func TestARunThatNoScenarioCanHoldIsRefusedForThat(t *testing.T) {
	for result, why := range map[string]string{"flood": "a scenario cannot hold so much", "brim": "would pass the limit of 16 MiB"} {
		f := runnable(t, result+"\n")
		f.write(graphName, fmt.Sprintf("version: 1\nstart: c\nsteps: {c: {kind: check, command: %q, args: [x], next: e}, e: {kind: end}}", testkit.Must(os.Executable())(t)))
		id := f.start(true).ID
		if run := f.until(id, atRest); result == "flood" && run.Events[len(run.Events)-1].Outcome != "failed" {
			t.Error("the check that failed the run is not shown as failed")
		}
		f.refuses("POST", "runs/"+id+"/scenario", scenarioRequest{"a"}, 422, why)
	}
}
