package changes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/trace"
)

// Unscripted is the error in the trace of a run that its script could not take further.
const Unscripted = "the script has no fitting response"

// A comparer walks the two sides of one comparison.
type comparer struct {
	*List
	Comparison
	told [2]values // what the runs before and after have been told so far
	// cutShort is set if the script stopped the run after, and not the one before.
	cutShort bool
	// astray is set once a script that no longer fits has given a response to the wrong turn.
	// Where the run goes from there says nothing about the workflow.
	astray bool
	// parted is the first change of path, once there has been one.
	parted *group
	// bounds holds the group of each route whose bound changed.
	bounds map[string]*group
	// oldOptions holds the options of the run before, once they are needed.
	oldOptions map[trace.Option]bool
	// setups holds what is in force at each turn of the two runs, and setupEdits the changes to it so far.
	setups     [2]map[*trace.Entry]trace.Setup
	setupEdits map[[3]string]bool
	found      bool
}

// Compare adds the changes between two traces. Traces that differ give at least one.
func (l *List) Compare(comparison Comparison) {
	l.noteNames(comparison)
	if trace.Equal(comparison.Before, comparison.After) {
		return
	}
	c := &comparer{List: l, Comparison: comparison, bounds: map[string]*group{}}
	c.cutShort = c.After.Outcome.Error == Unscripted && c.Before.Outcome.Error != Unscripted
	c.Misfit = c.Misfit || c.cutShort
	c.setups, c.setupEdits = [2]map[*trace.Entry]trace.Setup{setupsOf(c.Before), setupsOf(c.After)}, map[[3]string]bool{}
	pairs := c.align()
	for _, p := range pairs {
		if before, after := c.entries(p); before != nil && after != nil {
			c.compareParties(before, after, p.Actual)
			c.compareBounds(before, after, p.Actual)
		}
	}
	for last := -1; len(pairs) > 0; { // last is the latest entry that both sides have
		n := slices.IndexFunc(pairs, c.onSamePath)
		switch {
		case n == 0:
			c.compareEntries(pairs[0])
			last, n = pairs[0].Actual, 1
		case n < 0:
			n = len(pairs)
			c.comparePaths(pairs, last, len(c.After.Entries))
		default:
			c.comparePaths(pairs[:n], last, pairs[n].Actual)
		}
		pairs = pairs[n:]
	}
	if c.cutShort || c.astray {
		l.unfinished = append(l.unfinished, c.Scenario)
	} else {
		c.compareOutcomes()
	}
	if !c.found {
		headline := words.FirstLine(trace.Diff(c.Before, c.After))
		g := c.group(Path, headline)
		g.Summary = headline
		c.show(g, source.Pos{File: c.Document})
	}
}

// align pairs the entries. A script that no longer fits hands its responses to other
// prompts of the same conversation, which are then no rewording of the old ones.
func (c *comparer) align() (pairs []trace.Pair) {
	for _, p := range trace.Align(c.Before, c.After) {
		if before, after := c.entries(p); c.Misfit && before != nil && after != nil && isAnotherText(before.Request, after.Request) {
			pairs = append(pairs, trace.Pair{Expected: -1, Actual: p.Actual})
			p.Actual = -1
		}
		pairs = append(pairs, p)
	}
	return pairs
}

// isAnotherText reports whether two texts start differently, and differ in a good part of their many words.
func isAnotherText(before, after string) bool {
	const short = 100
	if len(before)+len(after) < short || words.Excerpt(before, 12) == words.Excerpt(after, 12) {
		return false
	}
	removed, added := 0, 0
	for _, h := range hunks(before, after) {
		removed, added = removed+len(h.before.of(before)), added+len(h.after.of(after))
	}
	return min(removed, added)*8 > min(len(before), len(after))
}

// entries returns the entries of a pair, with nil for a side that has none.
func (c *comparer) entries(p trace.Pair) (before, after *trace.Entry) {
	if p.Expected >= 0 {
		before = &c.Before.Entries[p.Expected]
	}
	if p.Actual >= 0 {
		after = &c.After.Entries[p.Actual]
	}
	return before, after
}

func (c *comparer) place(index int) Place {
	if index < 0 || index >= len(c.Places) {
		return Place{At: source.Pos{File: c.Document}}
	}
	place := c.Places[index]
	place.At = cmp.Or(place.At, source.Pos{File: c.Document})
	return place
}

func (c *comparer) show(g *group, place source.Pos) {
	g.show(c.Scenario, place)
	c.found = true
}

// name says what an entry is, as in "a turn of claude/plan".
func name(e *trace.Entry) string {
	switch e.Kind {
	case trace.Turn:
		return "a turn of " + e.Conversation()
	case trace.Provider:
		return "the provider"
	case trace.Route:
		return "the route " + e.Subject
	case trace.Agent, trace.Session:
		return strings.TrimSpace(fmt.Sprintf("the selection of %s %s", e.Kind, e.Subject))
	case trace.Read, trace.Write:
		return fmt.Sprintf("a %s of %s", e.Kind, e.Subject)
	}
	return strings.TrimSpace(fmt.Sprintf("a %s %s", e.Kind, e.Subject))
}

// isResponse reports whether an option is scripted, and not asked for by the workflow.
func isResponse(e *trace.Entry, option string) bool {
	return e.Kind == trace.Command && (option == "exit" || option == "stderr") ||
		e.Kind == trace.Turn && (option == trace.EndedOption || option == trace.StatusOption || strings.HasPrefix(option, trace.WrotePrefix))
}

// isDecisionNote reports whether an option says where a gate's decisions lead, each on a line such as "approve: go to ship".
func isDecisionNote(option string) bool { return option == "offered" || option == "withheld" }

// option returns all the values of an option, one a line.
func option(e *trace.Entry, name string) string {
	named := lists.Filter(e.Options, func(o trace.Option) bool { return o.Name == name })
	return strings.Join(lists.Map(named, func(o trace.Option) string { return o.Value }), "\n")
}

func (c *comparer) compareEntries(p trace.Pair) {
	before, after := c.entries(p)
	at, subject := c.place(p.Actual).At, name(after)
	if after.Kind == trace.Turn {
		subject = "the prompt of " + after.Conversation()
		c.compareSetups(before, after, at)
	}
	c.compareTexts(text{Text, subject, "", at}, before.Request, after.Request)
	names := lists.Unique(lists.Map(slices.Concat(before.Options, after.Options), func(o trace.Option) string { return o.Name }))
	for _, o := range names {
		switch {
		case after.Kind == trace.Turn && (trace.Option{Name: o}).InSetup(): // compared above
		case isResponse(after, o):
			c.compareResponses(after, o, option(before, o), option(after, o))
		case after.Kind == trace.Route && (c.parted != nil || c.bounds[after.Subject] != nil): // its counts follow
		case c.astray && isDecisionNote(o): // likewise
		default:
			c.compareTexts(text{Option, "the option " + o + " of " + name(after), o, at}, option(before, o), option(after, o))
		}
	}
	if after.Kind == trace.Read || after.Kind == trace.Glob { // they may be the project's own files
		c.compareTexts(text{Text, "the text of " + cmp.Or(after.Subject, "a glob"), "", at}, before.Response, after.Response)
		c.compareTexts(text{Text, "the failure of " + subject, "", at}, before.Failure, after.Failure)
		return
	}
	c.compareResponses(after, "", before.Response, after.Response)
	c.compareResponses(after, "calls", callsOf(before), callsOf(after))
	c.compareResponses(after, "failure", before.Failure, after.Failure)
	if after.Unanswered && !before.Unanswered && c.parted == nil && !c.found {
		g := c.group(Path, key("unanswered", at, name(after)))
		g.Summary = name(after) + " gets no response"
		c.show(g, at)
	}
}

// compareResponses notes what the runs were told. Once their paths have parted, the
// script hands its responses to other turns, which is no change of its own.
func (c *comparer) compareResponses(e *trace.Entry, part, before, after string) {
	c.told[0].add(before, after)
	c.told[1].add(after, before)
	if before == after || e.Unanswered {
		return
	}
	if c.astray = c.astray || c.Misfit && c.parted != nil; c.parted == nil {
		c.AddScript(c.Scenario, Edits(strings.TrimSpace(cmp.Or(e.Conversation(), string(e.Kind))+" "+part), before, after))
		c.found = true
	}
}

// A text is one of those that a trace holds.
type text struct {
	kind           Kind
	subject, label string
	at             source.Pos
}

// phrase is the fewest changed words that mean the same wherever they stand, as a lone "not" does not.
const phrase = 4

// compareTexts gives each edit to a text a group. Two edits are the same if they change the
// same words, and do so at one place in the workflow, among the same words, or in a phrase.
func (c *comparer) compareTexts(t text, before, after string) {
	if before == after {
		return
	}
	old, now := c.told[0].mark(before, t.kind != Outcome), c.told[1].mark(after, t.kind != Outcome)
	own := slices.DeleteFunc(hunks(before, after), func(h hunk) bool {
		spacing := strings.TrimSpace(h.before.of(before)+h.after.of(after)) == ""
		return echoes(old, now, h) ||
			spacing && t.kind == Outcome && c.parted != nil ||
			c.astray && (h.before.start == h.before.end || h.after.start == h.after.end) && quotesAny(old, now, h)
	})
	repeats := map[string]int{}
	for _, near := range clusters(before, own) {
		e, first, last := edit(t.label, before, after, near), near[0].after.start, near[len(near)-1].after.end
		changed := key(t.label, lists.Map(near, func(h hunk) [2]string { return [2]string{old.own(h.before), now.own(h.after)} }))
		repeats[changed]++
		if g := c.renameBehind([]Edit{e}); g != nil { // it still shows, since the word may mean something else here
			g.addEdit(key(t.at, changed, repeats[changed]), e)
			c.show(g, t.at)
			continue
		}
		scope := t.label
		if t.kind == Outcome {
			scope = "" // an output may repeat a prompt
		}
		anywhere := Edit{scope, e.Spans}.changed()
		keys := []string{key(t.at, t.kind, changed, repeats[changed]), key(anywhere, wordsBefore(after[:first], 2), wordsAfter(after[last:], 2))}
		if len(strings.Fields(before[near[0].before.start:near[len(near)-1].before.end]+" "+after[first:last])) >= phrase {
			keys = append(keys, key(anywhere, repeats[changed]))
		}
		g := c.group(t.kind, keys...)
		if len(g.Diff) == 0 {
			g.addEdit(changed, e)
			g.links = append(newNames(e, before, after), anywhere)
			if isDecisionNote(t.label) {
				decision, _, _ := strings.Cut(after[strings.LastIndex(after[:first], "\n")+1:], ":")
				g.links = append(g.links, key("decision", decision))
			}
			if t.kind == Outcome && c.parted != nil {
				g.links = append(g.links, afterAnotherPath)
			}
		}
		c.noteCause(g, t.kind == Text && slices.ContainsFunc(near, func(h hunk) bool { return quotesAny(old, now, h) }))
		if g.isNew("subject", t.subject) {
			g.subjects = append(g.subjects, t.subject)
		}
		c.show(g, t.at)
	}
}

// afterAnotherPath links the changes of outcome that follow a change of path.
const afterAnotherPath = "outcome after another path"

var quotedName = regexp.MustCompile(`["'](\w+)\\?["']`)

// newNames lists the quoted names that only one side of an edit has. A new field is in a
// schema, in the list of those that are required, and in the error of a reply that lacks it.
func newNames(e Edit, before, after string) (names []string) {
	for _, match := range quotedName.FindAllStringSubmatch(strings.Join(lists.Map(e.Spans, func(s Span) string { return s.Text }), ""), -1) {
		has := func(text string) bool {
			return strings.Contains(text, `"`+match[1]+`"`) || strings.Contains(text, "'"+match[1]+"'")
		}
		if has(before) != has(after) {
			names = append(names, match[1])
		}
	}
	return names
}

func (c *comparer) compareOutcomes() {
	before, after, at := c.Before.Outcome, c.After.Outcome, source.Pos{File: c.Document}
	if before.Status == after.Status {
		c.compareTexts(text{Outcome, "the outcome", "result", at}, before.Result, after.Result)
		c.compareTexts(text{Outcome, "the outcome", "error", at}, before.Error, after.Error)
		c.compareTexts(text{Outcome, "the outcome", "output", at}, before.Output, after.Output)
		return
	}
	g := c.group(Outcome, key(after.Status))
	if g.isNew("subject", before.Status) {
		g.subjects = append(g.subjects, string(before.Status))
	}
	g.Summary, g.links = fmt.Sprintf("the outcome is %s, and was %s", after.Status, words.List(g.subjects, "or")), []string{afterAnotherPath}
	old, now := cmp.Or(before.Error, before.Result), cmp.Or(after.Error, after.Result)
	if e := Replacement("", old, now); len(e.Spans) > 0 {
		g.addEdit(c.told[1].mark(now, false).whole(), e)
	}
	c.show(g, at)
}
