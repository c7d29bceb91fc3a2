package changes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/trace"
)

// noteNames records the agents and sessions that the two sides use.
func (l *List) noteNames(c Comparison) {
	for side, t := range []*trace.Trace{c.Before, c.After} {
		for i := range t.Entries {
			l.inUse[side][t.Entries[i].Agent], l.inUse[side][t.Entries[i].Session] = true, true
		}
	}
}

// compareParties notes a turn that goes to another agent or session.
func (c *comparer) compareParties(before, after *trace.Entry, at int) {
	for _, party := range [][3]string{{"agent", before.Agent, after.Agent}, {"session", before.Session, after.Session}} {
		if names := [2]string{party[1], party[2]}; names[0] != names[1] {
			g := cmp.Or(c.renamed[names], c.group(Agent, key("rename", names)))
			c.renamed[names], g.Summary = g, cmp.Or(g.Summary, party[0])
			g.addEdit(party[0], Replacement(party[0], names[0], names[1]))
			c.show(g, c.place(at).At)
		}
	}
}

// wordRenames tells a new name from a turn that has moved, which takes all the traces.
func (l *List) wordRenames() {
	for names, g := range l.renamed {
		before, after := cmp.Or(names[0], "(unnamed)"), cmp.Or(names[1], "(unnamed)")
		if l.inUse[1][names[0]] || l.inUse[0][names[1]] {
			g.Summary = fmt.Sprintf("a turn goes to the %s %s, and went to %s", g.Summary, after, before)
		} else {
			g.Summary = fmt.Sprintf("the %s %s is renamed %s", g.Summary, before, after)
		}
	}
}

// renameOf returns the rename that is all the difference between two texts, or nil.
func (l *List) renameOf(before, after string) (found *group) {
	for names, g := range l.renamed {
		// The word diff leaves out what two names such as code-reviewer and plan-reviewer share.
		if before != "" && strings.Replace(names[0], before, after, 1) == names[1] && (found == nil || g.Diff[0].String() < found.Diff[0].String()) {
			found = g
		}
	}
	return found
}

// renameBehind returns the rename that some edits only follow, or nil.
func (l *List) renameBehind(edits []Edit) (found *group) {
	for _, e := range edits {
		for spans := e.Spans; len(spans) > 0; spans = spans[1:] {
			if spans[0].Op == Keep {
				continue
			}
			if len(spans) < 2 || spans[0].Op != Remove || spans[1].Op != Add {
				return nil
			}
			if found = l.renameOf(spans[0].Text, spans[1].Text); found == nil {
				return nil
			}
			spans = spans[1:]
		}
	}
	return found
}
