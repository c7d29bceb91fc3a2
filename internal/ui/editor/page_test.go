package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/dev/browser"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
)

const (
	markup     = `<img src=x onerror=alert(1)></script><b>"&amp;`
	repeatText = "return to implement at most once (1 repeat, 2 visits); at the limit, go to review"
)

func dataOf(t *testing.T, text string) any {
	t.Helper()
	root, err := yamltree.Parse(&source.File{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return value.ToGo(root.Value())
}

func TestAuthorAndRunShipChangeByKeyboard(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{"results": "fail\nfail\ncrash\npass\n"})
	u := newTypist(t, f)
	u.readSaved("empty")
	authorShipChange(u)
	u.save()
	if diff := cmp.Diff(dataOf(t, shipChange(t)), dataOf(t, f.read(graphName))); diff != "" {
		t.Fatalf("the saved graph is not ship-change:\n%s", diff)
	}
	if want := "    rules:\n      - when: {field: test.exitCode, op: ne, value: 0}\n        to: {returnTo: implement, max: 1, atLimit: review}\n"; !strings.Contains(f.read(graphName), want) {
		t.Errorf("the first rule is not canonical:\n%s", f.read(graphName))
	}
	u.WaitText("#ends", "Ends at stopped")
	u.wantText(`[data-edge="steps.route.rules.0"] text`, "rule 1\n(1 repeat, 2 visits)")
	u.activate("#routes summary")
	u.WaitText("#routes", repeatText)

	program, err := os.Executable()
	f.must(err)
	u.openStep("test")
	u.fill(at("steps.test.command"), program)
	runShipChange(f, u)

	u.fill("#scenario-name", "by-hand\n")
	u.WaitText("#scenario", "Wrote testdata/scripts/by-hand.txtar")
	p, err := project.Open(f.config.Root)
	f.must(err)
	saved, err := scenario.Load(p, "testdata/scripts/by-hand.txtar")
	f.must(err)
	for _, failure := range saved.Run(t.Context(), scenario.Options{Language: lang.New()}).Failures() {
		t.Errorf("the saved scenario fails %s: %s", failure.Name, failure.Message())
	}
}

func authorShipChange(u typist) {
	u.fill(at("title"), "Ship a change")
	u.fill(at("description"), "One agent plans a change and another makes it. A tested, low-risk change ships by itself; any other waits for a person.\n")
	u.fill(at("maxVisits"), "12")
	u.addKey("props", "request")
	u.fill(at("props.request.default"), "Add a cache")
	for _, step := range [][2]string{{"Agent", "plan"}, {"Agent", "implement"}, {"Check", "test"}, {"Decision", "route"}, {"Gate", "review"}, {"End", "done"}, {"End", "stopped"}} {
		u.addStep(step[0], step[1])
	}
	u.fill(at("steps.stopped.outcome"), "stopped")

	u.openStep("plan")
	u.fill(at("steps.plan.agent"), "planner")
	u.fill(at("steps.plan.prompt"), "Write a short plan for this change: ")
	u.activate(".insert summary")
	u.activate(".insert button")
	u.enter("\nNotes on the last attempt, if there was one: {implement.notes?}\n")
	u.choose(at("steps.plan.next"), "implement")

	u.openStep("implement")
	u.fill(at("steps.implement.agent"), "coder")
	u.choose(at("steps.implement.workspace"), "Read and edit")
	u.fill(at("steps.implement.prompt"), "Carry out this plan: {plan.text}\nOutput of the last test run, if there was one: {test.output?}\n")
	u.addKey("steps.implement.report", "risk")
	u.choose(at("steps.implement.report.risk:type"), "One of")
	u.activate(at("steps.implement.report.risk:required"))
	u.fill(at("steps.implement.report.risk.enum.0"), "low")
	u.activate(at("steps.implement.report.risk.enum:add"))
	u.Press("high")
	u.addKey("steps.implement.report", "notes")
	u.choose(at("steps.implement.next"), "test")
	u.readSaved("agent")

	u.openStep("test")
	u.fill(at("steps.test.command"), "go")
	for _, arg := range []string{"test", "./..."} {
		u.activate(at("steps.test.args:add"))
		u.enter(arg)
	}
	u.fill(at("steps.test.timeout"), "5m")
	u.choose(at("steps.test.next"), "route")
	u.choose(at("steps.test.unresolved"), "review")
	u.WaitText(".lacking:disabled", "shell: a check runs one program")

	u.openStep("route")
	u.activate(at("steps.route.rules:add"))
	u.wantText(at("steps.route.rules.0.when.field")+" option:enabled",
		"props.request\nplan.text\nimplement.text\nimplement.risk\nimplement.notes\ntest.exitCode\ntest.passed\ntest.output")
	u.term("steps.route.rules.0.when", "test.exitCode", "is not")
	u.rework("steps.route.rules.0.to", "implement", "1", "review")
	u.WaitText(".rework", "1 repeat, 2 visits in all")
	u.WaitText(".reads-as", "Reads as: If test.exitCode is not 0, "+repeatText)
	u.activate(at("steps.route.rules:add"))
	u.term("steps.route.rules.1.when", "implement.risk", "is")
	u.wantText(at("steps.route.rules.1.when.value")+" option", "low\nhigh")
	u.choose(at("steps.route.rules.1.to"), "done")
	u.WaitText(at("steps.route.otherwise:problems"), `needs "otherwise"`)
	u.choose(at("steps.route.otherwise"), "review")

	u.openStep("review")
	u.fill(at("steps.review.question"), "Ship this change? Its author rates the risk {implement.risk}.\nTest output: {test.output?}\n")
	u.addKey("steps.review.decisions", "approve")
	u.choose(at("steps.review.decisions.approve"), "done")
	u.addKey("steps.review.decisions", "request-changes")
	u.rework("steps.review.decisions.request-changes", "plan", "2", "stopped")
	u.addKey("steps.review.decisions", "reject")
	u.choose(at("steps.review.decisions.reject"), "stopped")
	u.WaitText("#search", "every path searched")
	u.readSaved("gate")
}

func runShipChange(f *fixture, u typist) {
	const report = `{"risk":"high"}`
	u.activate("#tab-run")
	u.WaitText("#start", "rehearse.yaml gives no command for coder or planner")
	u.activate("#start-run")
	u.reply("planner/plan", markup)
	u.WaitText("#now pre", "Carry out this plan: "+markup)
	u.readSaved("reply")
	u.Tolerate("422")
	u.reply("coder/implement", "high")
	u.WaitText("#now", "not sent, since it would fail the run")
	u.Wait(`document.querySelector("#send-anyway") && document.querySelector("#reply").value === "high"`)
	u.activate("#use-example")
	u.Wait(`document.activeElement.value.includes("notes")`)
	u.activate("#send-reply")
	u.WaitText("#events", "route: rule 1 → implement admitted 1 of 1 used "+repeatText)
	u.reply("coder/implement", report)
	u.WaitText("#events", "route: rule 1 → review limit 1 of 1 used "+repeatText)

	u.restart(f)
	u.activate("#tab-run")
	u.Do(chromedp.Reload()) // which stays in the run view
	u.activate("#automation")
	u.WaitText("#withheld", "request-changes: automation is stopped, so plan cannot start")
	u.activate("#automation")
	u.activate(`[id="decide:request-changes"]`)
	u.reply("planner/plan", "Again.")
	u.reply("coder/implement", report)
	u.WaitText("#now", "test is unresolved")
	u.wantText("#offered button", "Approve\nRequest-changes\nReject\nRetry")
	u.readSaved("unresolved")
	u.activate(`[id="decide:retry"]`)

	u.WaitText("#events", "route: otherwise → review")
	u.WaitText("#withheld", "request-changes: the run has used its 12 visits, so plan cannot start")
	u.readSaved("withheld")
	u.wantText("#offered button", "Approve\nReject")
	u.activate(`[id="decide:approve"]`)
	u.WaitText("#now", "Ends at done")
	u.wantText("main img, main b", "")
	if got := u.marked("lit"); !strings.Contains(got, "steps.route.rules.0.to.atLimit") || !strings.Contains(got, "steps.test.retry") || strings.Contains(got, "reject") {
		u.t.Errorf("the lit edges are %s", got)
	}
}

func TestEditAnExistingGraphByKeyboard(t *testing.T) {
	t.Parallel()
	original := strings.Replace(shipChange(t), "      - when: {field: implement.risk", "      # The quick way out.\n      - when: {field: implement.risk", 1)
	f := newFixture(t, map[string]string{graphName: original, project.FileName: shipProject})
	u := newTypist(t, f)
	u.openStep("route")
	u.WaitText("#invariants", "holds tested-or-approved")
	u.readSaved("decision")

	t.Log("an edit that breaks an invariant lights its path")
	u.activate(at("steps.route.rules.1:up"))
	u.WaitText("#invariants", "broken tested-or-approved")
	if got, want := u.marked("broken"), "steps.plan.next steps.implement.next steps.test.next steps.route.rules.0"; got != want {
		t.Errorf("the broken path is %q, want %q", got, want)
	}
	u.readSaved("broken")
	u.undo()
	u.WaitText("#invariants", "holds tested-or-approved")
	u.WaitText("#status", "Saved")
	u.undo(kb.ModifierShift)
	u.WaitText("#invariants", "broken tested-or-approved")

	t.Log("a problem shows at its nested condition, and blocks running")
	const when = "steps.route.rules.0.when"
	u.activate(at(when + ":add"))
	u.term(when+".all.1", "test.passed", "is")
	u.activate(at(when + ".all:nest"))
	u.term(when+".all.2.any.0", "test.exitCode", "is")
	u.fill(at(when+".all.2.any.0.value"), "0.5")
	u.WaitText(at(when+".all.2.any.0:problems"), "is a whole number, so it cannot be compared with 0.5")
	u.readSaved("nested")
	u.activate("#tab-run")
	u.Wait(`document.querySelector("#start-run:disabled")`)
	u.activate("#problems button")
	u.Wait(`document.activeElement.id === "at:` + when + `.all.2.any.0.field"`)
	u.activate(at(when+".all.2") + ` [aria-label="Remove group"]`)
	u.WaitText("#invariants", "holds tested-or-approved")

	t.Log("a name full of markup stays text, and its mentions follow it")
	u.openStep("review")
	u.fill(at("steps.review:name"), markup+"\n")
	u.WaitText(".diagram .gate title", markup)
	u.addStep("End", "__proto__")
	u.WaitText("#unreachable", "Unreachable steps: __proto__")
	u.wantText("#status", "Unsaved changes")
	u.wantText("main img, main b", "")
	u.undo()
	u.undo()

	t.Log("a file that changed on disk is not overwritten, and the edits outlive the server")
	u.Tolerate("409 (Conflict)")
	u.Tolerate("422")
	f.write(graphName, "<<<<<<< theirs\nsteps: [\n")
	u.Press("s", kb.ModifierCtrl)
	u.WaitText("#banners", "invalid YAML")
	u.wantText("#save-copy", "Save mine as a copy")
	f.write(graphName, original+"# theirs\n")
	u.Press("s", kb.ModifierCtrl)
	u.WaitText("#banners", "has changed on disk")
	u.Wait(`dispatchEvent(new Event("beforeunload", {cancelable: true}))`)
	u.restart(f)
	u.WaitText("#banners", "unsaved edits from last time")
	for range 2 {
		u.activate("#save-copy")
		u.WaitText("#banners", "Your version is in ship-copy-1.flow.yaml")
	}
	const (
		first  = "      - when: {field: test.exitCode, op: ne, value: 0}\n        to: {returnTo: implement, max: 1, atLimit: review}\n"
		second = "      # The quick way out.\n      - when: {field: implement.risk, op: eq, value: low}\n        to: done\n"
	)
	grouped := strings.Replace(second, "{field: implement.risk, op: eq, value: low}", "{all: [{field: implement.risk, op: eq, value: low}, {field: test.passed, op: eq, value: true}]}", 1)
	if diff := cmp.Diff(strings.Replace(original, first+second, grouped+first, 1), f.read("ship-copy-1.flow.yaml")); diff != "" {
		t.Error(diff)
	}
	u.activate("#load-disk")
	u.WaitText("#status", "Saved")
	if f.read(graphName) != original+"# theirs\n" {
		t.Error("the other version was overwritten")
	}

	t.Log("a name that is still being typed is saved, and its mentions follow it")
	u.openStep("implement")
	u.fill(at("steps.implement.report.risk:name"), "danger")
	u.Press("s", kb.ModifierCtrl)
	u.Wait(`document.querySelector('[data-key="danger"]')`)
	u.WaitText("#status", "Saved")
	renamed := strings.NewReplacer("implement.risk", "implement.danger", "risk:", "danger:", "[risk]", "[danger]").Replace(original)
	if diff := cmp.Diff(renamed+"# theirs\n", f.read(graphName)); diff != "" {
		t.Error(diff)
	}
}

// These share a browser, which costs more to start than they do to run.
func TestAwkwardGraphsOnThePage(t *testing.T) {
	t.Parallel()
	u := typist{browser.Start(t), t}
	nothingCanBeAddedBeforeTheServerHasAnswered(u)
	everyProblemOfAMisshapenGraphShowsInItsForm(u)
	aLongGraphIsEditedThoughItsSearchRunsOut(u)
	aPromptFileIsCheckedAsItIsTyped(u)
}

func aPromptFileIsCheckedAsItIsTyped(u typist) {
	u.visit(newFixture(u.t, map[string]string{graphName: graphWithPromptFile, "ask.txt": "Go."}))
	u.fill(at("steps.ask.promptFile"), "aks.txt")
	u.WaitText(at("steps.ask.promptFile:problems"), "aks.txt: no such file")
	u.Screenshot("prompt-file")
}

func nothingCanBeAddedBeforeTheServerHasAnswered(u typist) {
	f := newFixture(u.t, nil)
	f.must(os.Mkdir(filepath.Join(f.config.Root, graphName), 0o700))
	u.Tolerate("422")
	u.Open(f.address)
	u.WaitText("#banners", graphName)
	if !browser.Eval[bool](u.Page, `["#add-step", "#new-name", "#save"].every((id) => document.querySelector(id).matches(":disabled"))`) {
		u.t.Error("a step can be added")
	}
}

func aLongGraphIsEditedThoughItsSearchRunsOut(u typist) {
	u.visit(newFixture(u.t, map[string]string{graphName: longGraph(200)}))
	u.WaitText("#incomplete", "Not every path could be tried")
	u.WaitText("#ends", "Ends at")
	u.fill(at("steps.work0.timeout"), "soon")
	u.WaitText(at("steps.work0.timeout:problems"), "soon")
}

func everyProblemOfAMisshapenGraphShowsInItsForm(u typist) {
	u.visit(newFixture(u.t, map[string]string{graphName: `
version: 2
start: [a]
colour: red
props: {p: text, q: {type: nope}}
steps:
  a:
  b: {kind: agent, agent: [x], report: {r: 1, s: {enum: 2}}, required: [t], workspace: w, next: {returnTo: x, max: 0, why: 1}}
  c: {kind: check, command: {}, args: [~, "{x.y}"], timeout: soon, next: [d], unresolved: c}
  d:
    kind: decision
    rules:
      - text
      - {when: text, to: {}, also: 1}
      - {when: {all: text, field: x}, to: nowhere}
      - {when: {any: [~, {field: 1, op: is, not: 1}, {field: props.p, op: present, value: 1}]}, to: e}
  e: {kind: gate, question: 1, decisions: {f: ~, g: [x]}}
  f: {kind: decision, rules: text}
  g: {kind: toString}
  props: {kind: gate, decisions: [x]}`}))
	u.Press("l", kb.ModifierAlt)
	u.Press(kb.Home)
	for range 9 {
		u.waitIdle()
		missing := browser.Eval[[]string](u.Page, `import("./store.js").then(({state}) => state.checked.problems
			.filter((p) => p.step === (state.step ?? "") && !document.getElementById("form").innerText.includes(p.message))
			.map((p) => p.path + ": " + p.message))`)
		if len(missing) > 0 {
			u.t.Errorf("not shown: %q", missing)
		}
		u.Press(kb.ArrowDown)
	}
}

// BenchmarkKeystroke times, in the browser, how long one key holds up the page
// (blocked-ms) and how long until the server's verdict is drawn (verdict-ms).
func BenchmarkKeystroke(b *testing.B) {
	for name, graph := range map[string]string{"7-steps": shipChange(b), "200-steps": longGraph(200)} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, map[string]string{graphName: graph})
			p := browser.Start(b)
			p.Open(f.address)
			p.Wait(`document.querySelector('main[aria-busy="false"]')`)
			var blocked, verdict float64
			for b.Loop() {
				times := browser.Eval[[2]float64](p, `(async () => {
					const prompt = document.querySelector('[id$=".prompt"]'), start = performance.now();
					prompt.value += "x";
					prompt.dispatchEvent(new Event("input"));
					document.body.offsetHeight;
					const blocked = performance.now() - start;
					while (document.querySelector("main").ariaBusy === "true") await new Promise((wake) => setTimeout(wake));
					return [blocked, performance.now() - start];
				})()`)
				blocked, verdict = blocked+times[0], verdict+times[1]
			}
			b.ReportMetric(blocked/float64(b.N), "blocked-ms")
			b.ReportMetric(verdict/float64(b.N), "verdict-ms")
			p.Screenshot(name)
		})
	}
}

func TestEditSetbacksAndChooseADecisionWithAColon(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{graphName: `version: 1
start: ask
steps:
  ask: {kind: gate, question: Go?, decisions: {"yes: do it": code, "no: drop it": broken}}
  code: {kind: agent, agent: coder, prompt: Code., report: {ok: {type: boolean}}, next: again}
  again: {kind: decision, otherwise: {returnTo: ask, max: 1, atLimit: done}}
  done: {kind: end}
  broken: {kind: end, outcome: stopped}
`})
	u := newTypist(t, f)
	u.openStep("code")
	u.activate(at("steps.code.freshSession"))
	u.activate(at("steps.code.extract"))
	u.fill(at("steps.code.corrections"), "2")
	u.rework("steps.code.onFailure", "code", "1", "broken")
	u.choose(at("steps.code.onFailure.per"), "ask")
	u.WaitText(".rework", "1 repeat, 2 visits each time")
	u.readSaved("setbacks")
	u.openStep("broken")
	u.activate(at("steps.broken.fails"))
	u.WaitText("#ends", "Fails at broken")
	u.openStep("ask")
	u.fill(at("steps.ask:name"), "gate\n")
	u.WaitText(".diagram .gate title", "gate")
	u.save()
	for _, want := range []string{"freshSession: true", "extract: true", "corrections: 2", "atLimit: broken, per: gate}", "fails: true"} {
		if !strings.Contains(f.read(graphName), want) {
			t.Errorf("no %q in\n%s", want, f.read(graphName))
		}
	}

	u.activate("#tab-run")
	u.activate("#start-run")
	u.activate(`[id="decide:no:%20drop%20it"]`)
	u.WaitText("#now", "Fails at broken, with the outcome stopped")
	u.readSaved("failed")
}
