package matrix

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario"
)

// Markdown renders the matrix as a page. link gives the path of one of the
// project's files from the page's folder; if it is nil, nothing is a link. The
// page holds no times and no line numbers, so it changes only when the evidence does.
func (m *Matrix) Markdown(link func(file string) string) string {
	p := &page{link: link, sharedChecks: m.sharedChecks()}
	p.WriteString(`# Evidence matrix

This page lists the evidence for each claim in rehearse.yaml. ` + "`rehearse mutate --matrix`" + ` generates it, so do not edit it.
A control breaks a workflow on purpose. It holds if its check passes, fails under the edit, and then passes again.

`)
	p.header("Claim", "Evidence", "Controls held", "Status")
	for i, c := range m.Claims {
		claim := "[" + words.MarkdownText(c.ID) + "](#" + anchor(heading(i, c.ID)) + ")"
		p.row(claim, evidence(&c), held(c.Controls), status(c.Status))
	}
	last := heading(len(m.Claims), "The tests discriminate")
	p.row("[The tests discriminate](#"+anchor(last)+")", "every control", held(m.Controls()), status(m.Discriminates.Status))
	if len(p.sharedChecks) > 0 {
		fmt.Fprintf(p, "\nEach scenario file also has these checks: %s.\n", strings.Join(lists.Map(p.sharedChecks, words.MarkdownCode), ", "))
	}
	for i, c := range m.Claims {
		fmt.Fprintf(p, "\n## %s\n\n%s\n", heading(i, words.MarkdownText(c.ID)), words.MarkdownText(c.Says))
		p.reasons(c.Standing)
		p.scenarios(c.Scenarios)
		if c.Sweep != nil {
			fmt.Fprintf(p, "\nSweep for %s: %s.\n", strings.Join(lists.Map(c.Forbid, words.MarkdownCode), ", "), words.MarkdownText(c.Sweep.Result))
		}
		p.invariants(c.Invariants)
		p.controls(c.Controls)
	}
	fmt.Fprintf(p, "\n## %s\n\nControls that failed the named check, then recovered: %s.\n", last, held(m.Controls()))
	p.reasons(m.Discriminates)
	if len(m.Programs) > 0 {
		fmt.Fprintf(p, "\nNot tested: %s.\n", CodeMutants)
	}
	return p.String()
}

// sharedChecks returns the checks that every scenario file has, if there are
// several files. Other tests list no checks.
func (m *Matrix) sharedChecks() []string {
	var files []Test
	for _, c := range m.Claims {
		files = append(files, lists.Filter(c.Scenarios, func(t Test) bool { return len(t.Checks) > 0 })...)
	}
	if len(lists.Unique(lists.Map(files, func(t Test) string { return t.File }))) < 2 {
		return nil
	}
	return lists.Filter(files[0].Checks, func(check string) bool {
		return !slices.ContainsFunc(files, func(t Test) bool { return !slices.Contains(t.Checks, check) })
	})
}

type page struct {
	strings.Builder
	link         func(string) string
	sharedChecks []string
}

func (p *page) header(cells ...string) { p.WriteString(words.MarkdownHeader(cells...)) }

func (p *page) row(cells ...string) { p.WriteString(words.MarkdownRow(cells...)) }

// A finding is a row of a claim's table, with its result.
type finding struct {
	cells  []string
	status Status
	result string
}

// findings writes a table. If all its rows are proven with the same result,
// titles[subject] says so once. Otherwise the table has a Result column.
func (p *page) findings(titles []string, subject int, rows []finding) {
	if len(rows) == 0 {
		return
	}
	alike := !slices.ContainsFunc(rows, func(f finding) bool { return f.status != Proven || f.result != rows[0].result })
	if alike {
		titles[subject] += " that " + words.MarkdownText(rows[0].result)
	} else {
		titles = append(titles, "Result")
	}
	p.WriteString("\n")
	p.header(titles...)
	for _, f := range rows {
		if !alike {
			f.cells = append(f.cells, words.MarkdownText(f.result))
		}
		p.row(f.cells...)
	}
}

func heading(index int, title string) string { return fmt.Sprintf("%d. %s", index+1, title) }

// anchor returns the name that GitHub gives a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func held(controls []Control) string {
	return fmt.Sprintf("%d of %d", lists.Count(controls, func(c Control) bool { return c.Status == Proven }), len(controls))
}

func evidence(c *Claim) string {
	counts := []string{words.Count(len(c.Scenarios), "scenario")}
	if len(c.Invariants) > 0 {
		counts = append(counts, words.Count(len(c.Invariants), "invariant"))
	}
	if c.Sweep != nil {
		counts = append(counts, "a sweep")
	}
	return strings.Join(counts, ", ")
}

func (p *page) scenarios(tests []Test) {
	p.findings([]string{"Scenario", "Shows", "Checks"}, 0, lists.Map(tests, func(t Test) finding {
		return finding{[]string{p.linked(t.Name, t.File), words.MarkdownText(t.Shows), p.checks(t)}, t.Status, t.Result}
	}))
}

// checks lists the checks that not every scenario has. A link to each golden stands for that check.
func (p *page) checks(t Test) string {
	var cell []string
	for _, check := range t.Checks {
		if check != scenario.CheckGolden && !slices.Contains(p.sharedChecks, check) {
			cell = append(cell, words.MarkdownCode(check))
		}
	}
	for _, file := range t.Goldens {
		cell = append(cell, p.linked(scenario.CheckGolden, file))
	}
	return strings.Join(cell, " ")
}

func (p *page) invariants(invariants []Invariant) {
	p.findings([]string{"Invariant", "Document", "Rule"}, 0, lists.Map(invariants, func(i Invariant) finding {
		return finding{[]string{words.MarkdownText(i.Name), p.file(i.Document), words.MarkdownCode(words.OneLine(i.Holds))}, i.Status, i.Result}
	}))
}

// controls names the edited file in the title, if all edits are to the same one.
func (p *page) controls(controls []Control) {
	var files []string
	for _, c := range controls {
		files = append(files, lists.Map(c.Edits, func(e Edit) string { return e.File })...)
	}
	titles := []string{"Control", "Edit", "Check"}
	oneFile := len(lists.Unique(files)) == 1
	if oneFile {
		titles[1] += " to " + p.file(files[0])
	}
	p.findings(titles, 2, lists.Map(controls, func(c Control) finding {
		edits := lines(c.Edits, func(e Edit) string {
			if oneFile {
				return e.change()
			}
			return p.file(e.File) + ": " + e.change()
		})
		check := words.MarkdownCode(c.Check)
		if c.Scenario != "" && c.Scenario != c.Check {
			check += " in " + words.MarkdownText(c.Scenario)
		}
		return finding{[]string{words.MarkdownText(c.Name), edits, check}, c.Status, c.Result}
	}))
}

func (e Edit) change() string {
	old := words.MarkdownCode(e.Replace)
	if e.Occurrence > 0 {
		old += fmt.Sprintf(" (occurrence %d)", e.Occurrence)
	}
	if e.With == "" {
		return "remove " + old
	}
	return old + " becomes " + words.MarkdownCode(e.With)
}

func (p *page) file(name string) string {
	return p.linked(name[strings.LastIndexByte(name, '/')+1:], name)
}

func (p *page) linked(label, file string) string {
	if p.link == nil || file == "" {
		return words.MarkdownText(label)
	}
	target := (&url.URL{Path: p.link(file)}).String()
	return "[" + words.MarkdownText(label) + "](" + strings.NewReplacer("(", "%28", ")", "%29", "&", "%26").Replace(target) + ")"
}

func status(s Status) string {
	if s.Passes() {
		return string(s)
	}
	return "**" + string(s) + "**"
}

func (p *page) reasons(s Standing) {
	if !s.Status.Passes() {
		fmt.Fprintf(p, "\n%s<br>%s\n", status(s.Status), lines(s.Reasons, words.MarkdownText))
	}
}

func lines[T any](items []T, render func(T) string) string {
	return strings.Join(lists.Map(items, render), "<br>")
}
