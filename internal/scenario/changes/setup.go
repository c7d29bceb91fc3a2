package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/trace"
)

// setupsOf returns the setup in force at each turn that has one. An entry holds only
// what is new, which moves to another turn when one is added or dropped.
func setupsOf(t *trace.Trace) map[*trace.Entry]trace.Setup {
	var setups trace.Setups
	found := map[*trace.Entry]trace.Setup{}
	for i := range t.Entries {
		if e := &t.Entries[i]; e.Kind == trace.Turn {
			if setup := setups.Follow(e); len(setup) > 0 {
				found[e] = setup
			}
		}
	}
	return found
}

// compareSetups notes each part of a program's setup that differs at a turn, by its name.
func (c *comparer) compareSetups(before, after *trace.Entry, at source.Pos) {
	old, now := c.setups[0][before], c.setups[1][after]
	for _, name := range slices.Concat(old, now).Names() {
		was, is := old.Values(name), now.Values(name)
		part, from, to := trace.SetupPart(name), strings.Join(was, "\n"), strings.Join(is, "\n")
		subject := fmt.Sprintf("the %s of %s", part, after.Conversation())
		edit := [3]string{subject, from, to}
		if slices.Equal(was, is) || c.setupEdits[edit] {
			continue
		}
		if c.setupEdits[edit] = true; was != nil && is != nil {
			c.compareTexts(text{Option, subject, part, at}, from, to)
			continue
		}
		g, verdict := c.group(Option, key("setup", subject, was == nil)), " is gone"
		if was == nil {
			verdict = " is new"
		}
		if g.Summary = subject + verdict; from+to != "" {
			g.addEdit(from+to, Replacement(part, from, to))
		}
		c.show(g, at)
	}
}

// callsOf returns a turn's tool calls, one a line.
func callsOf(e *trace.Entry) string {
	return strings.Join(lists.Map(e.Calls, func(call trace.Call) string { return call.Name + " " + call.Arguments }), "\n")
}
