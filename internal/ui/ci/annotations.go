package ci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
)

// Annotations returns a GitHub workflow command, one a line, for each item that
// needs attention. place gives a file's path from the repository's root.
func Annotations(items []verdict.Item, place func(file string) string) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, item := range byImportance(verdict.Attention(items)) {
		level := map[verdict.State]string{verdict.Failed: "error", verdict.Incomplete: "warning", verdict.Noted: "notice"}[item.State]
		fmt.Fprintf(&out, "::%s ", level)
		if pos := item.Pos; pos.File != "" {
			fmt.Fprintf(&out, "file=%s,", property.Replace(source.Printable(place(pos.File))))
			if pos.Line > 0 {
				fmt.Fprintf(&out, "line=%d,", pos.Line)
			}
			if pos.Column > 0 {
				fmt.Fprintf(&out, "col=%d,", pos.Column)
			}
		}
		title, message := item.Title(), strings.TrimSpace(strings.TrimSpace(item.Result+"\n"+detail(item))+"\n"+item.Next)
		fmt.Fprintf(&out, "title=%s::%s\n", property.Replace(source.Printable(title)), data.Replace(source.Printable(message)))
	}
	return out.String()
}

// byImportance orders items for GitHub, which keeps only the first ten of each
// level. Within a level the groups take turns, so that many failed tests cannot
// hide a broken invariant. Mutants come last, and there the lines take turns.
func byImportance(items []verdict.Item) []verdict.Item {
	type queue struct {
		state verdict.State
		group verdict.Group
		line  source.Pos
	}
	type ranked struct {
		verdict.Item
		rank []int
	}
	turns := map[queue]int{}
	list := lists.Map(items, func(item verdict.Item) ranked {
		q, late := queue{state: item.State, group: item.Group}, 0
		if item.Group == verdict.MutantGroup {
			q.line, late = source.Pos{File: item.Pos.File, Line: item.Pos.Line}, 1
		}
		turns[q]++
		return ranked{item, []int{slices.Index([]verdict.State{verdict.Failed, verdict.Incomplete, verdict.Noted}, item.State), late, turns[q]}}
	})
	slices.SortStableFunc(list, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	return lists.Map(list, func(r ranked) verdict.Item { return r.Item })
}
