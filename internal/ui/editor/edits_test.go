package editor

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/dev/browser"
)

const commentedGraph = `version: 1
start: code
maxVisits: 12
props:
  size: {type: string, enum: [small, large], default: small, minLength: 2}
steps:
  # The author.
  code:
    kind: agent
    agent: coder
    prompt: Make a {props.size} change.
    report: {risk: {enum: [low, high]}}
    next: again
  again: {kind: agent, agent: coder, session: code, prompt: "Why {code.risk?}?", next: test}
  test: {kind: check, command: make, args: [1.10, 0755], next: ask}
  ask: {kind: gate, question: Ship?, decisions: {approve: route, reject: route}}
  route:
    kind: decision
    rules:
      # High risk never ships.
      - when: {field: code.risk, op: eq, value: high}
        to: stopped
      # Approval ships.
      - when: {field: ask.decision, op: in, value: [approve]}
        to: done
    otherwise: stopped
  done: {kind: end}
  stopped: {kind: end}
`

// wantSaved saves, and compares the file with commentedGraph after some replacements.
func (u typist) wantSaved(f *fixture, replacements ...string) {
	u.t.Helper()
	u.save()
	if diff := cmp.Diff(strings.NewReplacer(replacements...).Replace(commentedGraph), f.read(graphName)); diff != "" {
		u.t.Error(diff)
	}
}

func (u typist) rename(selector, to string) {
	u.t.Helper()
	u.fill(selector, to+"\n")
	u.Wait(`document.querySelector('[data-key="` + to + `"]')`)
}

func (u typist) wantValue(selector, want string) {
	u.t.Helper()
	if got := browser.Eval[string](u.Page, "document.querySelector(`"+selector+"`).value"); got != want {
		u.t.Errorf("%s holds %q, want %q", selector, got, want)
	}
}

func TestAnEditChangesOnlyWhatWasMeant(t *testing.T) {
	t.Parallel()
	// The servers start first, so that they outlive the browser.
	files := map[string]string{graphName: commentedGraph}
	forRenames, forComments, forForms := newFixture(t, files), newFixture(t, files), newFixture(t, files)
	forNumbers := newFixture(t, map[string]string{graphName: graphWithNumbers})
	u := typist{browser.Start(t), t}
	u.Tolerate("422")
	mentionsFollowARename(u, forRenames)
	commentsStayWithTheirRules(u, forComments)
	formsDropNothingUnasked(u, forForms)
	numbersKeepTheirSpelling(u, forNumbers)
}

const graphWithNumbers = `version: 1
start: route
props:
  ratio: {type: number, default: 1.10}
  mode: {type: integer, default: 0755}
  id: {type: integer, default: 12345678901234567890}
  level: {enum: [1.10, 2.0], default: 2.0}
steps:
  route:
    kind: decision
    rules:
      - {when: {field: props.ratio, op: ge, value: 0.50}, to: test}
      - {when: {field: props.level, op: eq, value: 2.0}, to: test}
      - {when: {field: props.level, op: in, value: [1.10]}, to: test}
    otherwise: 1.5
  test: {kind: check, command: make, args: [1.1, 1.10, 0755, True], next: 1.5}
  1.5: {kind: end}
`

func numbersKeepTheirSpelling(u typist, f *fixture) {
	u.visit(f)
	const when = "steps.route.rules.0.when"
	u.wantValue(at(when+".value"), "0.50")
	u.wantText(at("steps.route.rules.1.when.value")+" option", "1.1\n2.0")
	u.wantText(at("steps.route.rules.2.when.value")+" label:has(:checked)", "1.10")
	u.choose(at(when+".op"), "is")
	u.activate(at(when + ":add"))
	u.term(when+".all.1", "props.mode", "is")
	u.fill(at(when+".all.1.value"), "0x10")

	u.openStep("Workflow")
	u.wantValue(at("props.ratio.default"), "1.10")
	u.wantValue(at("props.mode.default"), "0755")
	u.wantValue(at("props.id.default"), "12345678901234567890")
	u.wantValue(at("props.level"), `{"enum":[1.10,2.0],"default":2.0}`)
	u.fill(at("props.ratio.default"), "1.100")
	u.fill(at("props.mode.default"), "0644")
	u.choose(at("props.mode:type"), "Number")
	u.fill(at("props.id.default"), "98765432109876543210")
	u.fill(at("props.level"), `{"enum":[1.10,2.0,3.0],"default":2.0}`)
	u.save()
	u.wantText("#problems .bad", "")
	want := strings.NewReplacer("default: 1.10", "default: 1.100", "integer, default: 0755", "number, default: 0644",
		"12345678901234567890", "98765432109876543210", "2.0]", "2.0, 3.0]",
		"{field: props.ratio, op: ge, value: 0.50}", "{all: [{field: props.ratio, op: eq, value: 0.50}, {field: props.mode, op: eq, value: 0x10}]}")
	if diff := cmp.Diff(want.Replace(graphWithNumbers), f.read(graphName)); diff != "" {
		u.t.Error(diff)
	}
}

func mentionsFollowARename(u typist, f *fixture) {
	u.visit(f)
	u.fill(at("steps.code.report.risk:name"), "text\n")
	u.WaitText("#form", "no field can be named text")
	u.Wait(`document.activeElement.value === "risk"`)
	u.openStep("ask") // as when a click on it is what completes the name
	u.wantText("#form .note", "“risk” was not renamed: no field can be named text, since code.text is always the whole reply")
	u.openStep("code")
	u.rename(at("steps.code.report.risk.enum.1"), "grave")
	u.wantText("#form .note", "")
	u.save()
	u.fill(at("steps.code:name"), "write")
	u.wantText("#status", "Unsaved changes")
	u.Press("\n")
	u.WaitText("#current-step", "write")
	u.openStep("ask")
	u.rename(at("steps.ask.decisions.approve:name"), "ship")
	u.openStep("Workflow")
	u.rename(at("props.size.enum.0"), "tiny")
	u.wantSaved(f, "high", "grave", "coder", "coder", "code", "write", "approve", "ship", "small", "tiny")
	u.wantText("#problems .bad", "")
}

func commentsStayWithTheirRules(u typist, f *fixture) {
	u.visit(f)
	const (
		never = "      # High risk never ships.\n      - when: {field: code.risk, op: eq, value: high}\n        to: stopped\n"
		ships = "      # Approval ships.\n      - when: {field: ask.decision, op: in, value: [approve]}\n        to: done\n"
	)
	renamed := strings.NewReplacer("code.risk", "code.danger", "ask.", "gate.")
	renames := []string{"code.risk", "code.danger", "{risk:", "{danger:", "ask", "gate"}
	u.rename(at("steps.code.report.risk:name"), "danger")
	u.openStep("ask")
	u.rename(at("steps.ask:name"), "gate")
	u.openStep("route")
	u.activate(at("steps.route.rules.1:up"))
	u.wantSaved(f, append([]string{never + ships, renamed.Replace(ships + never)}, renames...)...)
	u.activate(`[aria-label="Remove rule 1"]`)
	u.wantSaved(f, append([]string{ships, ""}, renames...)...)
	u.undo()
	u.undo()
	u.wantSaved(f, renames...)
}

func formsDropNothingUnasked(u typist, f *fixture) {
	u.visit(f)
	u.openStep("Workflow")
	u.choose(at("props.size:type"), "True or false")
	u.WaitText("#form", `has no place for enum: ["small","large"]; default: small; minLength: 2`)
	u.wantText("#status", "Saved")
	u.readSaved("type")
	u.choose(at("props.size:type"), "Text")
	u.activate(at("props.size:change"))
	u.fill(at("maxVisits"), "12e")
	u.WaitText(at("maxVisits:problems"), "whole number")
	u.undo()

	u.openStep("test")
	u.wantValue(at("steps.test.args.0"), "1.10")
	u.wantValue(at("steps.test.args.1"), "0755")
	u.activate(`[aria-label="Remove argument 1"]`)

	const when = "steps.route.rules.0.when"
	u.openStep("route")
	u.choose(at(when+".field"), "test.passed")
	u.choose(at(when+".field"), "code.risk")
	u.activate(at(when + ":add"))
	u.readSaved("group")
	u.activate(at(when+".all.1") + ` [aria-label="Remove condition"]`)
	u.activate(at(when + ":ungroup"))
	u.wantSaved(f, "enum: [small, large], ", "", "1.10, ", "")
}
