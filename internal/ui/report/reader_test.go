package report_test

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rehearse/rehearse/internal/dev/browser"
	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof"
)

// A reader has a report open in Chromium.
type reader struct {
	*browser.Page
	t *testing.T
}

func (r reader) demand(what, expression string) {
	r.t.Helper()
	if !browser.Eval[bool](r.Page, expression) {
		r.t.Errorf("%s: %s", what, expression)
	}
}

func (r reader) shows(selector string, texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if got := r.Text(selector); !strings.Contains(got, text) {
			r.t.Errorf("%s does not show %q, but:\n%s", selector, text, got)
		}
	}
}

func (r reader) open(p *proof.Proof) {
	r.t.Helper()
	path, _ := write(r.t, p)
	r.OpenFile(path)
}

// follow clicks a claim's chip, and waits until it has led to some text.
func follow(page interface{ Wait(string) }, chip, text string) {
	page.Wait(fmt.Sprintf(`([...document.querySelectorAll(".chip")].find(a => a.textContent == %q).click(), true)`, chip))
	page.Wait(arrivedAt(text))
}

func arrivedAt(text string) string {
	return fmt.Sprintf(`(t => t && !t.closest("details:not([open])") && t.innerText.includes(%q) &&
		t.getBoundingClientRect().top >= 0 && t.getBoundingClientRect().top < innerHeight)(document.getElementById(location.hash.slice(1)))`, text)
}

const (
	longName = "flows/a-document-with-a-rather-long-name.md"
	longFlow = `<Prompt agent="architect" session="requirements" as="a">One.</Prompt>
<Prompt agent="implementor" session="implementation">Two.</Prompt>
<Prompt agent="reviewer" session="verification">Three.</Prompt>
<Prompt agent="maintainer" session="documentation">Four.</Prompt>
<If condition={a === "never"}>
<Prompt agent="architect">A sentence that runs
over three
lines.</Prompt>
</If>
`
	wideGraph = `version: 1
start: pick
steps:
  pick: {kind: gate, question: "Which?", decisions: {a: a, b: b, c: c, d: d, e: e, f: f}}
  a: {kind: end}
  b: {kind: end}
  c: {kind: end}
  d: {kind: end}
  e: {kind: end}
  f: {kind: end}
`
)

// varied returns a proof of uncommitted edits, with every kind of evidence and of gap in it.
func varied(t *testing.T) *proof.Proof {
	p := prooftest.New(t)
	p.Commit()
	p.Write(longName, longFlow)
	p.Replace(prooftest.Document, "Ship it.", "Ship it, and say at some length what has been shipped, and why.")
	p.Write("flows/wide.flow.yaml", wideGraph)
	p.Write("flows/prose.md", "Only prose.\n")
	p.Write("sums.test.md", "<Test name=\"adds\"><Assert expr={1 + 1 === 2} /></Test>\n<Test name=\"doubles\"><Assert expr={2 * 2 === 4} /></Test>\n")
	p.Write("testdata/scripts/four.txtar", "reply architect 'a'\nreply implementor 'b'\nreply reviewer 'c'\nreply maintainer 'd'\nrun "+filepath.Base(longName)+"\ngolden\n")
	p.Replace(project.FileName, "[approved, rejected]", "[approved, rejected, sums.test.md]")
	p.Replace(project.FileName, "    controls:\n", `      - {name: only-refusals, doc: review.md, holds: "turn === null || turn.session !== 'ship' || !said('codex/review').ok"}
      - {name: doubtful, doc: review.md, holds: "!reply('claude/author')?.includes('xyz') || reply('claude/author').includes('xy')"}
      - {name: lost-1, doc: prose.md, holds: "count('a') < 1"}
      - {name: lost-2, doc: prose.md, holds: "count('a') < 2"}
    controls:
      - name: two-lines
        file: review.md
        replace: "<If condition={verdict.ok}>\n<Prompt"
        with: "<If condition={true}>\n<Prompt"
        fails: {scenario: rejected, check: turns}
`)
	p.Update()
	return p.Prove(t.Context())
}

func TestAReaderLearnsWhatWasShownAndWhatToDo(t *testing.T) {
	r := reader{browser.Start(t), t}
	r.open(varied(t))
	r.Screenshot("report-varied")

	r.shows(".facts", "uncommitted edits to 9 files, on top of commit")
	r.shows(".tiles", "1 of 5 hold", "2 not searched", "1 unknown")
	r.shows("#untested", "what no test reaches", longName+":6")
	r.shows("#invariants", "lost-1 not searched", "lost-2 not searched", "Assumed for each", "the search cannot follow")
	r.shows("#attention", `violated where turn.session = "ship"; said('codex/review').ok = true`)
	r.shows("#problems .step[open]", `"ok":true`)

	follow(r, "sums.test.md", "doubles")
	follow(r, "forbids Agent.AddDir", "what the claim forbids: Agent.AddDir")
	follow(r, "only-refusals", "The shortest run that breaks it")
	follow(r, "lost-2", "nothing is known of lost-1 and lost-2")
	follow(r, "two-lines", "- <If condition={verdict.ok}>\n- <Prompt")
	follow(r, "approved", "An approved draft ships.")
	r.Do(chromedp.Reload())
	r.Wait(arrivedAt("An approved draft ships."))

	r.Wait(openAll)
	r.demand("every problem has a next step", `[...document.querySelectorAll(".problem")].every(p => p.querySelector(".next"))`)
	r.shows("#problems .next", "rehearse mutate --suggest")
	r.shows("#documents .in-missed", "over three", "lines.")

	r.Resize(390, 800)
	r.Wait(`[...document.querySelectorAll(".outline")].every(frame => {
		const step = frame.querySelector(".node").getBoundingClientRect();
		return step.left >= 0 && step.right <= innerWidth })`)
	r.demand("some diagram is wider than a phone", `[...document.querySelectorAll(".outline")].some(frame => frame.scrollLeft > 0)`)
	r.demand("the page fits a phone", `document.documentElement.scrollWidth <= 390`)
	r.demand("names keep to two lines", `[...document.querySelectorAll(".name")].every(name => name.offsetHeight < 50)`)
	r.demand("no run is cut off", `[...document.querySelectorAll("figure > .scroll")].every(frame => frame.scrollWidth <= frame.clientWidth)`)
	r.demand("each step names who speaks, unbroken", `[...document.querySelectorAll(".who")].every(who => who.offsetWidth > 20 && who.offsetHeight < 25)`)
	r.Scheme("dark")
	r.Screenshot("report-phone")
}

func TestLinksOpenClosedSectionsInFirefox(t *testing.T) {
	page := browser.StartFirefox(t)
	path, _ := write(t, prooftest.New(t).Prove(t.Context()))
	page.Open((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
	follow(page, "hide-the-draft", "Must fail sees-draft")
	follow(page, "rejected", "A rejected draft stays.")
	page.Reload()
	page.Wait(arrivedAt("A rejected draft stays."))
	page.Wait(`(document.querySelectorAll("details").forEach(d => d.open = false), true)`)
	follow(page, "rejected", "A rejected draft stays.")
}

func TestACommittedProofNamesItsCommitAlone(t *testing.T) {
	p := prooftest.New(t)
	p.Commit()
	p.Write("notes.txt", "No input.")
	if _, text := write(t, p.Prove(t.Context())); !strings.Contains(text, "<span>commit <code>") {
		t.Error("the commit is not named, or not alone")
	}
}

func TestAnUpperBoundSaysAtMost(t *testing.T) {
	p := prooftest.New(t).Prove(t.Context())
	p.Searches[0].UpperBound = true
	if _, text := write(t, p); !strings.Contains(text, "<small>at most ") || !strings.Contains(text, "The search has at most ") {
		t.Error("a bound reads as a count")
	}
}
