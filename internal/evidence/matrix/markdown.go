package matrix

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
)

// Markdown renders the matrix as a page. link gives the path of one of the
// project's files from the page's folder; if it is nil, nothing is a link. The
// page holds no times and no line numbers, so it changes only when the evidence does.
func (m *Matrix) Markdown(link func(file string) string) string {
	p := &page{link: link}
	p.WriteString(`# Evidence matrix

Generated from rehearse.yaml and real results by ` + "`rehearse mutate --matrix`" + `; do not edit it.
A control is a deliberate fault. It counts only if the check that it names passes,
fails under the fault, and passes again without it.

`)
	p.header("#", "Claim", "Evidence", "Controls held", "Status")
	for i, c := range m.Claims {
		claim := "[" + words.MarkdownText(c.ID) + "](#" + anchor(heading(i, c.ID)) + ")"
		p.row(strconv.Itoa(i+1), claim, evidence(&c), held(c.Controls), status(c.Status))
	}
	last := heading(len(m.Claims), "The tests discriminate")
	p.row(strconv.Itoa(len(m.Claims)+1), "[The tests discriminate.](#"+anchor(last)+")", "every control", held(m.Controls()), status(m.Discriminates.Status))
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
	return p.String()
}

type page struct {
	strings.Builder
	link func(string) string
}

func (p *page) header(cells ...string) { p.WriteString(words.MarkdownHeader(cells...)) }

func (p *page) row(cells ...string) { p.WriteString(words.MarkdownRow(cells...)) }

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
	if len(tests) == 0 {
		return
	}
	p.WriteString("\n")
	p.header("Scenario", "Shows", "Checks", "Golden", "Result")
	for _, t := range tests {
		goldens := lines(t.Goldens, func(file string) string { return p.linked("trace", file) })
		p.row(p.linked(t.Name, t.File), words.MarkdownText(t.Shows), strings.Join(lists.Map(t.Checks, words.MarkdownCode), " "), goldens, words.MarkdownText(t.Result))
	}
}

func (p *page) invariants(invariants []Invariant) {
	if len(invariants) == 0 {
		return
	}
	p.WriteString("\n")
	p.header("Invariant", "Document", "Holds", "Result")
	for _, i := range invariants {
		p.row(words.MarkdownText(i.Name), p.file(i.Document), words.MarkdownCode(words.OneLine(i.Holds)), words.MarkdownText(i.Result))
	}
}

func (p *page) controls(controls []Control) {
	if len(controls) == 0 {
		return
	}
	p.WriteString("\n")
	p.header("Control", "Edit", "Check that must fail", "Result")
	for _, c := range controls {
		check := words.MarkdownCode(c.Check)
		if c.Scenario != "" && c.Scenario != c.Check {
			check += " in " + words.MarkdownText(c.Scenario)
		}
		p.row(words.MarkdownText(c.Name), lines(c.Edits, p.edit), check, words.MarkdownText(c.Result))
	}
}

func (p *page) edit(e Edit) string {
	old := words.MarkdownCode(e.Replace)
	if e.Occurrence > 0 {
		old += fmt.Sprintf(" (occurrence %d)", e.Occurrence)
	}
	if e.With == "" {
		return p.file(e.File) + ": remove " + old
	}
	return p.file(e.File) + ": " + old + " becomes " + words.MarkdownCode(e.With)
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
	if s == Proven {
		return string(s)
	}
	return "**" + string(s) + "**"
}

func (p *page) reasons(s Standing) {
	if s.Status != Proven {
		fmt.Fprintf(p, "\n%s<br>%s\n", status(s.Status), lines(s.Reasons, words.MarkdownText))
	}
}

func lines[T any](items []T, render func(T) string) string {
	return strings.Join(lists.Map(items, render), "<br>")
}
