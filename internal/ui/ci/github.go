package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

// These keep a summary under the 65,536 characters that GitHub allows a comment.
const (
	maxItems  = 15
	maxDetail = 2000
	maxRows   = 40
)

func detail(item verdict.Item) string { return words.Clip(item.Detail, maxDetail, "\n... (cut short)") }

// A Page is what a summary says.
type Page struct {
	Headline string
	Lines    []verdict.Line
	Items    []verdict.Item
	// Changes are those from the goldens, in a run of tests.
	Changes []changes.Change
	// Receipt is set for a proof.
	Receipt *proof.Receipt
}

// NewPage returns the summary of a command that gives only some kinds of result.
func NewPage(command string, part shard.Shard, items []verdict.Item, lines []verdict.Line) Page {
	if !part.IsZero() {
		command += ", shard " + part.String() + ","
	}
	outcome := map[receipt.Status]string{receipt.Passed: " passed", receipt.Incomplete: " is incomplete", receipt.Failed: " failed"}
	lines = slices.DeleteFunc(lines, func(l verdict.Line) bool { return l.Total == 0 && len(l.Rest) == 0 })
	return Page{Headline: command + outcome[verdict.Of(items)], Items: items, Lines: lines}
}

// Markdown returns the page for a pull request.
func (p Page) Markdown() []byte {
	out := new(strings.Builder)
	fmt.Fprintf(out, "%s%s\n\n", receipt.SummaryHeading, words.MarkdownText(p.Headline))
	if r := p.Receipt; r != nil && r.Base != nil {
		writeChanges(out, r.Base.Summary(), r.Base.Changes)
		for _, unseen := range r.Base.Unseen[:min(len(r.Base.Unseen), maxItems)] {
			fmt.Fprintf(out, "Not compared: %s\n\n", words.MarkdownText(words.Excerpt(unseen, 400)))
		}
	} else if len(p.Changes) > 0 {
		writeChanges(out, words.Count(len(p.Changes), "change")+" from the goldens", p.Changes)
	}
	// The list of changes may have taken half the room.
	shown := maxItems - min(out.Len()/maxDetail, maxItems*2/3)
	out.WriteString(words.MarkdownHeader("Evidence", "Result"))
	for _, line := range p.Lines {
		result := words.MarkdownText(line.String())
		if line.State == verdict.Failed || line.State == verdict.Incomplete {
			result = "**" + result + "**"
		}
		out.WriteString(words.MarkdownRow(line.Label, result))
	}
	writeAttention(out, verdict.Attention(p.Items), shown)
	if r := p.Receipt; r != nil {
		writeList(out, "Not tested", r.UntestedBoundaries)
		writeClaims(out, r)
		fmt.Fprintf(out, "\n%s, %s, rehearse %s.\n", words.Count(len(r.SourceHashes), "input"), words.Count(r.ModelCalls, "model call"), words.MarkdownText(r.ToolVersion))
	}
	return []byte(out.String())
}

func writeAttention(out *strings.Builder, all []verdict.Item, most int) {
	items := withoutRepeats(all)
	items = items[:min(len(items), most)]
	if len(items) > 0 {
		out.WriteString("\n### Needs attention\n")
	}
	for _, item := range items {
		fmt.Fprintf(out, "\n**%s** %s: %s\n", item.Group, words.MarkdownCode(item.Name), words.MarkdownText(words.Excerpt(item.Result, 300)))
		if item.Detail != "" {
			out.WriteString("\n" + words.MarkdownBlock(detail(item)))
		}
		if item.Next != "" {
			fmt.Fprintf(out, "\nNext: %s\n", words.MarkdownText(words.Excerpt(item.Next, 300)))
		}
	}
	writeRest(out, len(all)-len(items))
}

func writeRest(out *strings.Builder, n int) {
	if n > 0 {
		fmt.Fprintf(out, "\nAnd %d more.\n", n)
	}
}

func writeList(out *strings.Builder, heading string, lines []string) {
	fmt.Fprintf(out, "\n### %s\n\n", words.MarkdownText(heading))
	for _, line := range lines[:min(len(lines), maxRows)] {
		fmt.Fprintf(out, "- %s\n", words.MarkdownText(words.Excerpt(line, 400)))
	}
	writeRest(out, len(lines)-maxRows)
}

func writeClaims(out *strings.Builder, r *proof.Receipt) {
	if r.Matrix == nil || len(r.Matrix.Claims) == 0 || !r.Shard.IsZero() {
		return
	}
	claims := r.Matrix.Claims
	out.WriteString("\n### Claims\n\n" + words.MarkdownHeader("Claim", "Status", "Scenarios", "Controls", "Invariants"))
	for _, c := range claims[:min(len(claims), maxRows)] {
		out.WriteString(words.MarkdownRow(words.MarkdownText(words.Excerpt(c.Says, 200)), string(c.Status),
			fmt.Sprint(len(c.Scenarios)), fmt.Sprint(len(c.Controls)), fmt.Sprint(len(c.Invariants))))
	}
	writeRest(out, len(claims)-maxRows)
}
