package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

// changesBudget is the share of a comment, in bytes, that the list of changes tries to keep to.
const changesBudget = 30_000

// writeChanges lists every change. Past the budget it leaves out the scenarios that
// repeat each one, and then shortens the longest diffs.
func writeChanges(out *strings.Builder, heading string, list []changes.Change) {
	fmt.Fprintf(out, "### %s\n\n", words.MarkdownText(heading))
	text := spellChanges(list, true, changesBudget)
	for room := changesBudget; len(text) > changesBudget && room > 0; {
		room /= 2
		text = spellChanges(list, false, room)
	}
	out.WriteString(text)
}

// spellChanges gives each change's diff at most room bytes.
func spellChanges(list []changes.Change, withScenarios bool, room int) string {
	var out strings.Builder
	for _, c := range list {
		fmt.Fprintf(&out, "**%s**", words.MarkdownText(c.Heading()))
		if shownBy := c.ShownBy(); withScenarios && shownBy != "" {
			out.WriteString(", " + words.MarkdownText(shownBy))
		}
		out.WriteString("\n\n")
		if len(c.Diff) > 0 && room > 0 {
			diff := strings.Join(lists.Map(c.Diff, changes.Edit.String), "\n")
			out.WriteString(words.MarkdownBlock(words.Clip(diff, room, "… (cut short)")) + "\n")
		}
	}
	return out.String()
}

// withoutRepeats drops each test that fails on its golden alone, and says no more than an earlier one.
func withoutRepeats(items []verdict.Item) []verdict.Item {
	said := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item verdict.Item) bool {
		_, message, _ := strings.Cut(item.Detail, ": "+scenario.CheckGolden+": ")
		last := strings.LastIndex(message, "\n") // that line names the golden's file
		if item.Result != "failed "+scenario.CheckGolden || last < 0 {
			return false
		}
		repeat := said[message[:last]]
		said[message[:last]] = true
		return repeat
	})
}
