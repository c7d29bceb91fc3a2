package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/trace"
)

// onSamePath reports whether both runs have an entry, and go on from it alike.
func (c *comparer) onSamePath(p trace.Pair) bool {
	before, after := c.entries(p)
	return before != nil && after != nil && (before.Kind != trace.Route || destination(before) == destination(after))
}

func destination(route *trace.Entry) string {
	if outcome := route.Option("outcome"); outcome != "admitted" {
		return strings.TrimSpace(route.Option("to") + " (" + outcome + ")")
	}
	return route.Option("to")
}

// compareBounds notes a route that may be taken more often, or less.
func (c *comparer) compareBounds(before, after *trace.Entry, at int) {
	if old, now := before.Option("max"), after.Option("max"); before.Kind == trace.Route && old != now {
		g := c.group(Path, key("bound", c.Document, after.Subject, old, now))
		g.Summary = "the bound of " + name(after) + " changed"
		g.addEdit("max", Replacement("max", old, now))
		g.links = []string{key("decision", after.Subject[strings.LastIndex(after.Subject, ".")+1:])}
		c.bounds[after.Subject] = g
		c.show(g, c.place(at).At)
	}
}

// comparePaths notes a stretch in which the runs do different things. It lies between
// the entries last and next of the run after.
func (c *comparer) comparePaths(pairs []trace.Pair, last, next int) {
	for _, p := range pairs {
		if before, after := c.entries(p); after == nil {
			c.told[0].add(before.Response, "")
		} else {
			c.told[1].add(after.Response, "")
		}
	}
	if c.astray {
		return
	}
	stopped := next == len(c.After.Entries) && (c.cutShort || c.After.Outcome.Status != trace.Done && c.Before.Outcome.Error != c.After.Outcome.Error)
	taker := slices.IndexFunc(pairs, func(p trace.Pair) bool {
		_, after := c.entries(p)
		return c.Misfit && p.Expected < 0 && !after.Unanswered && (after.Kind == trace.Turn || after.Kind == trace.Question)
	})
	if c.astray = taker >= 0; c.astray { // it took a response that was meant for another
		pairs = pairs[:taker+1]
	}
	loop := c.loopLeftEarly(pairs, next)
	if (stopped || c.astray) && loop.File == "" { // what did not happen after that is no change of its own
		pairs = lists.Filter(pairs, func(p trace.Pair) bool { return p.Actual >= 0 || c.bounds[c.Before.Entries[p.Expected].Subject] != nil })
	}
	if len(pairs) == 0 {
		return
	}
	effects := lists.Filter(pairs, func(p trace.Pair) bool { return cmp.Or(c.entries(p)).Kind != trace.Route })
	if len(effects) == 0 {
		effects = pairs
	}
	g := c.pathGroup(pairs, effects, c.place(last).At, loop)
	for _, p := range effects {
		c.addStep(g, p)
	}
	c.parted = cmp.Or(c.parted, g)
}

// loopLeftEarly returns the loop that the run after left, at the start of a stretch,
// where the run before went round again.
func (c *comparer) loopLeftEarly(pairs []trace.Pair, next int) (loop source.Pos) {
	if i := slices.IndexFunc(pairs, func(p trace.Pair) bool { return p.Actual >= 0 }); i >= 0 {
		next = pairs[i].Actual
	}
	gone := slices.IndexFunc(pairs, func(p trace.Pair) bool { return p.Expected >= 0 })
	switch loop = c.place(next).LeftLoop; {
	case loop.File == "":
	case gone >= 0 && hasLike(c.Before.Entries[:pairs[gone].Expected], &c.Before.Entries[pairs[gone].Expected]) &&
		hasLike(c.After.Entries, &c.Before.Entries[pairs[gone].Expected]):
		return loop
	case gone < 0 && !hasLike(c.After.Entries[:next], &c.After.Entries[next]) && hasLike(c.Before.Entries, &c.After.Entries[next]):
		return loop // what follows the loop came early, and the script's spare rounds made up for the others
	}
	return source.Pos{}
}

// hasLike reports whether some entry seems to come from the same place in a workflow as e.
func hasLike(entries []trace.Entry, e *trace.Entry) bool {
	start := words.Excerpt(e.Request, 12)
	return slices.ContainsFunc(entries, func(other trace.Entry) bool {
		return other.Kind == e.Kind && other.Subject == e.Subject && other.Conversation() == e.Conversation() && words.Excerpt(other.Request, 12) == start
	})
}

// pathGroup returns the group of a stretch, which is known by what seems to cause it.
func (c *comparer) pathGroup(pairs, effects []trace.Pair, at, loop source.Pos) *group {
	for _, p := range pairs {
		if e := cmp.Or(c.entries(p)); e.Kind == trace.Route && c.bounds[e.Subject] != nil {
			return c.bounds[e.Subject]
		}
	}
	firstAdded := slices.IndexFunc(effects, func(p trace.Pair) bool { return p.Actual >= 0 })
	first := effects[max(firstAdded, 0)]
	before, after := c.entries(first)
	var summary string
	kind := Removed
	switch {
	case loop.File != "":
		kind, at, summary = Path, loop, "the loop ends sooner"
	case before != nil && after != nil:
		kind, at, summary = Path, c.place(first.Actual).At, name(after)+" leads elsewhere"
	case after != nil && slices.ContainsFunc(effects, func(p trace.Pair) bool { return p.Actual < 0 }):
		kind, at, summary = Path, c.place(first.Actual).At, "the run takes another path, with "+name(after)
	case after != nil:
		kind, at, summary = Added, c.place(first.Actual).At, name(after)+" is added"
	default:
		if route := slices.IndexFunc(pairs, func(p trace.Pair) bool { return p.Actual >= 0 }); route >= 0 {
			at = c.place(pairs[route].Actual).At
		}
		summary = name(before) + " is removed"
	}
	identity := key(summary, at)
	if kind == Removed { // it may have followed several places
		identity = key(summary, c.told[0].mark(before.Request, true).opening())
	}
	g := c.group(kind, identity)
	c.noteCause(g, true)
	g.Summary = summary
	c.show(g, at)
	return g
}

// noteCause keeps track of whether a group has only ever shown after another path was
// taken, and so is part of that change. It is called before the group is shown.
func (c *comparer) noteCause(g *group, mayFollow bool) {
	switch {
	case c.parted == g:
	case !mayFollow || c.parted == nil || c.parted.Kind != Path:
		g.cause = nil
	case len(g.Places) == 0:
		g.cause = cmp.Or(c.parted.cause, c.parted)
	}
}

// addStep lists an entry that one run has and the other lacks, once for all its repeats.
func (c *comparer) addStep(g *group, p trace.Pair) {
	switch before, after := c.entries(p); {
	case before != nil && after != nil:
		e := Replacement(name(after), destination(before), destination(after))
		g.addEdit(e.String(), e)
	case after != nil:
		g.addEdit(key(name(after), c.place(p.Actual).At), Replacement(name(after), "", asked(after)))
		for _, o := range after.Options {
			if after.Kind != trace.Route && !isResponse(after, o.Name) && !c.hadOption(o) {
				g.addEdit(key(o), Replacement(o.Name, "", o.Value))
			}
		}
	default:
		opening := c.told[0].mark(before.Request, true).opening()
		g.addEdit(key(name(before), opening), Replacement(name(before), words.Excerpt(asked(before), 80), ""))
	}
}

// hadOption reports whether the run before used an option anywhere.
func (c *comparer) hadOption(o trace.Option) bool {
	if c.oldOptions == nil {
		c.oldOptions = map[trace.Option]bool{}
		for i := range c.Before.Entries {
			for _, old := range c.Before.Entries[i].Options {
				c.oldOptions[old] = true
			}
		}
	}
	return c.oldOptions[o]
}

// asked returns what an entry asks for.
func asked(e *trace.Entry) string {
	if e.Kind == trace.Route {
		return fmt.Sprint("to ", destination(e))
	}
	return cmp.Or(strings.TrimSpace(e.Request), e.Subject, string(e.Kind))
}

// opening returns the first words of a text that are the workflow's own.
func (m marked) opening() string { return words.Excerpt(m.whole(), 24) }
