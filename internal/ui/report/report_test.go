package report_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/dev/browser"
	"github.com/rehearse/rehearse/internal/dev/prooftest"
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/report"
)

func write(t testing.TB, p *proof.Proof) (path, text string) {
	t.Helper()
	if err := report.Write(p); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(p.Path(proof.ReportFile))
	if err != nil {
		t.Fatal(err)
	}
	return p.Path(proof.ReportFile), string(data)
}

const hostile = `</dd></style><script>alert(1)</script><img src=x onerror=alert(2)>"><!--`

// troubled returns a proof with a changed golden, a failing one, a counterexample,
// and markup wherever a user can put text.
func troubled(t *testing.T) *proof.Proof {
	p := prooftest.New(t)
	p.Commit()
	p.Replace(prooftest.Rejected, "Another draft.", hostile+"\u202e")
	p.Replace(prooftest.Rejected, "A rejected draft", hostile)
	p.Update()
	p.Replace(prooftest.Document, "Ship it.", "Ship it now.")
	p.Replace(project.FileName, "Nothing ships without a review.", "'"+hostile+"'")
	p.Replace(project.FileName, `said('codex/review').ok`, `count('codex') > 1`)
	p.Configure("untested: ['" + hostile + "']")
	base, err := since.Read(t.Context(), p.Open(), "HEAD", os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	return p.Prove(t.Context(), func(o *proof.Options) { o.Base = base })
}

const openAll = `(document.querySelectorAll("details").forEach(d => d.open = true), true)`

func TestInChromium(t *testing.T) {
	page := browser.Start(t)
	failing, _ := write(t, troubled(t))
	p := prooftest.New(t)
	p.Remove("testdata/scripts/no-boolean.txtar")
	missed, _ := write(t, p.Prove(t.Context()))
	demand, shows := reader{page, t}.demand, reader{page, t}.shows

	page.OpenFile(failing)
	shows("h1", "The proof failed")
	shows("#untested", hostile, "live agents")
	demand("what was not tested is on the first screen", `document.querySelector("#untested li").getBoundingClientRect().bottom < innerHeight`)
	shows("#problems", "ships-if-ok", "The shortest run that breaks it", "Expected", "Actual", "turn 3: the prompt of claude/ship changed")
	shows("#problems .message .added", "Ship it now.")
	shows("#changes ins", "now")
	shows("#changes", "the prompt of claude/ship changed", "flows/review.md:5", "the invariant ships-if-ok changed")
	shows("#goldens", "turn 1: the reply of claude/author changed", "turn 2: the prompt of codex/review changed")
	shows("#claims", hostile)
	demand("no problem opens on nothing", `[...document.querySelectorAll(".problem > div")].every(d => d.children.length)`)
	page.Screenshot("report-failing")

	// By keyboard: from a claim to its scenario, and into a turn.
	page.Wait(`([...document.querySelectorAll(".chip")].find(a => a.textContent == "rejected").focus(), true)`)
	page.Press(kb.Enter)
	page.WaitText("#tests details[open] .lanes", "codex/review")
	page.Press(kb.Tab + kb.Tab + kb.Enter)
	page.WaitText("#tests .step[open] dd", hostile+`\u202e`)

	page.Wait(openAll)
	demand("text stays text", `document.querySelectorAll("script, img").length == 1`)
	light := browser.Eval[string](page, `getComputedStyle(document.body).backgroundColor`)
	page.Scheme("dark")
	demand("there is a dark scheme", fmt.Sprintf(`getComputedStyle(document.body).backgroundColor != %q`, light))
	page.Resize(360, 740)
	demand("it fits a narrow screen", `document.documentElement.scrollWidth <= 360`)
	page.Screenshot("report-narrow")

	page.Scheme("light")
	page.Resize(1280, 800)
	page.OpenFile(missed)
	page.Wait(`(document.querySelector("#problems .aside a").click(), true)`)
	page.WaitText("#documents .bad[open]", "missed")
	shows("#documents .bad[open] > summary", "<Parse")
	demand("the workflow is drawn", `document.querySelectorAll("#workflows svg .node.agent").length == 3`)
	page.Screenshot("report-missed")
}

func TestAFailedCheckShowsItsValuesUnasked(t *testing.T) {
	p := prooftest.New(t)
	p.Replace(prooftest.Document, "{draft}", "")
	if _, text := write(t, p.Prove(t.Context())); !strings.Contains(text, `<details class="failure" open><summary><span class="badge bad">sees-draft`) {
		t.Error("the first failure is folded away")
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	p := troubled(t)
	_, text := write(t, p)
	for _, link := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(text, -1) {
		if id, inPage := strings.CutPrefix(link[1], "#"); inPage {
			if n := strings.Count(text, ` id="`+id+`"`); n != 1 {
				t.Errorf("%d elements have the id %s", n, id)
			}
		} else if _, err := os.Stat(p.Path(link[1])); err != nil && link[1] != "data:," {
			t.Error(err)
		}
	}
}

// large returns a proof that has n scenarios of twenty long turns, ahead of those that
// its claim cites, and after them one whose command crashes.
func large(t testing.TB, n int) *proof.Proof {
	p := prooftest.New(t)
	p.Write("flows/long.md", "<Loop max={20}><Prompt agent=\"claude\">"+strings.Repeat("Go on. ", 100)+"</Prompt></Loop>\n")
	p.Write("testdata/scripts/long.txtar", "reply -always claude 'Yes.'\nrun long.md\nturns -times 20 claude\n")
	p.Write("flows/crash.md", "<Loop max={20}><Prompt agent=\"claude\">Go.</Prompt></Loop>\n\n```sh exec\ndeploy\n```\n")
	p.Write("testdata/scripts/zz-crash.txtar", "reply -always claude 'Yes.'\nresult -exit 139 'Segmentation fault'\n! run crash.md\nturns -times 20 claude\n")
	r := p.Prove(t.Context())
	copies := slices.Repeat([]verdict.Test{lists.Find(r.Tests, func(t verdict.Test) bool { return t.Name == "long" })}, n)
	for i := range copies {
		copies[i].Name, copies[i].File = fmt.Sprint("a-", i), fmt.Sprint("a-", i)
	}
	r.Tests = append(copies, r.Tests...)
	return r
}

func TestAThousandScenariosStaySmall(t *testing.T) {
	path, text := write(t, large(t, 1000))
	if diagrams := strings.Count(text, `class="sequence"`); diagrams < 1000 || len(text) > 5<<20 {
		t.Errorf("%d diagrams in %d bytes", diagrams, len(text))
	}
	r := reader{browser.Start(t), t}
	r.OpenFile(path)
	r.demand("the list is short", `document.querySelector("#tests").offsetHeight < 1500`)
	follow(r, "rejected", "Another draft.")
	r.Wait(`(location.hash = document.querySelector(".bare.bad").closest("[id]").id)`)
	r.Wait(arrivedAt("exit 139"))
	r.Screenshot("report-large")
}

func BenchmarkWrite(b *testing.B) {
	for _, n := range []int{100, 1000} {
		p := large(b, n)
		b.Run(fmt.Sprint(n, "-scenarios"), func(b *testing.B) {
			var text string
			for b.Loop() {
				_, text = write(b, p)
			}
			b.ReportMetric(float64(len(text)), "page-bytes")
		})
	}
}
