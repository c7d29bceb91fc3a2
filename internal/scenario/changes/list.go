package changes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/trace"
)

// A Comparison is two traces of one run of a scenario.
type Comparison struct {
	Scenario, Document string
	Before, After      *trace.Trace
	// Places has the place of each entry of After, and then of its end. It may be empty.
	Places []Place
	// Misfit is set if the run after needed a response that its script lacks, or left some unused.
	Misfit bool
}

// A Place says where in a workflow an effect was asked for.
type Place struct {
	At source.Pos
	// LeftLoop is the first loop that ended since the effect before, if any did.
	LeftLoop source.Pos
}

// A List gathers changes.
type List struct {
	groups []*group
	byKey  map[string]*group
	// renamed holds the old and new names of agents and sessions, and inUse the names of each side.
	renamed    map[[2]string]*group
	inUse      [2]map[string]bool
	unfinished []string
}

// A group is a change while it is gathered.
type group struct {
	Change
	// subjects name what changed, for a summary that is worded last.
	subjects []string
	// links are shared with the groups that are part of the same change.
	links []string
	// cause is the group that this one has only ever followed, if there is one.
	cause *group
	has   map[any]bool
}

// NewList returns an empty list.
func NewList() *List {
	return &List{byKey: map[string]*group{}, renamed: map[[2]string]*group{}, inUse: [2]map[string]bool{{}, {}}}
}

// Of returns the changes in some comparisons.
func Of(comparisons ...Comparison) []Change {
	list := NewList()
	for _, c := range comparisons {
		list.Compare(c)
	}
	return list.Changes()
}

// Unfinished names the scenarios whose runs could not be compared to their ends, since
// their scripts no longer fit.
func (l *List) Unfinished() []string { return l.unfinished }

// group returns the group that has one of the keys, or a new one. It then has them all.
func (l *List) group(kind Kind, keys ...string) *group {
	g := cmp.Or(lists.Map(keys, func(key string) *group { return l.byKey[key] })...)
	if g == nil {
		g = &group{Change: Change{Kind: kind, Places: []source.Pos{}, Scenarios: []string{}, Diff: []Edit{}}, has: map[any]bool{}}
		l.groups = append(l.groups, g)
	}
	for _, key := range keys {
		l.byKey[key] = cmp.Or(l.byKey[key], g)
	}
	return g
}

func key(parts ...any) string { return fmt.Sprintf("%#v", parts) }

// isNew reports whether the group meets a thing for the first time.
func (g *group) isNew(what string, thing any) bool {
	known := g.has[[2]any{what, thing}]
	g.has[[2]any{what, thing}] = true
	return !known
}

// show notes a scenario and a place in which the change shows. Either may be unknown.
func (g *group) show(scenario string, place source.Pos) {
	if scenario != "" && g.isNew("scenario", scenario) {
		g.Scenarios = append(g.Scenarios, scenario)
	}
	if place.File != "" && g.isNew("place", source.Pos{File: place.File, Line: place.Line}) {
		g.Places = append(g.Places, place)
	}
}

// addEdit adds an edit, unless the group has one with that identity.
func (g *group) addEdit(identity string, e Edit) {
	if g.isNew("edit", identity) && g.isNew("line", e.String()) {
		g.Diff = append(g.Diff, e)
	}
}

// changed identifies an edit by what it removes and adds.
func (e Edit) changed() string {
	return key(e.Label, lists.Filter(e.Spans, func(s Span) bool { return s.Op != Keep }))
}

// Add adds a change in the evidence. Those with the same summary and the same words
// removed and added are one. So is one that only follows a rename with that rename.
func (l *List) Add(c Change) {
	g := l.renameBehind(c.Diff)
	if g == nil {
		g = l.group(c.Kind, key(c.Summary, lists.Map(c.Diff, Edit.changed)))
		g.Summary = c.Summary
		for _, e := range c.Diff {
			g.addEdit(e.String(), e)
		}
	}
	g.showAll(c)
}

// AddScript notes edits to the responses that a scenario scripts, or to the turns that it lists.
func (l *List) AddScript(scenario string, edits []Edit) {
	if len(edits) == 0 || l.renameBehind(edits) != nil {
		return
	}
	g := l.group(Script, "script")
	g.Summary = "the scenarios' scripts changed"
	g.show(scenario, source.Pos{})
	for _, e := range edits {
		g.addEdit(e.changed(), e)
	}
}

func (g *group) showAll(c Change) {
	for _, place := range c.Places {
		g.show("", place)
	}
	for _, scenario := range c.Scenarios {
		g.show(scenario, source.Pos{})
	}
}

// Changes returns the list, in the order in which the changes first showed. It ends the gathering.
func (l *List) Changes() []Change {
	l.wordRenames()
	owners := map[string]*group{}
	for _, g := range l.groups {
		for _, link := range g.links {
			if g.Summary != "" { // it names a cause, where the others only show a text
				owners[link] = cmp.Or(owners[link], g.cause, g)
			}
		}
	}
	var kept []*group
	for _, g := range l.groups {
		owner := cmp.Or(g.cause, g)
		if g.Summary == "" && g.cause == nil {
			slices.SortFunc(g.Places, source.Pos.Compare)
			g.links = append(g.links, key(g.Kind, g.Places, slices.Min(g.subjects))) // the edits to one text are one change
			owner = cmp.Or(cmp.Or(lists.Map(g.links, func(link string) *group { return owners[link] })...), g)
			for _, link := range g.links {
				owners[link] = cmp.Or(owners[link], owner)
			}
		}
		if owner == g {
			kept = append(kept, g)
			continue
		}
		if g.cause != nil {
			g.Places = nil // the edit is not there
		}
		owner.showAll(g.Change)
		owner.subjects = append(owner.subjects, g.subjects...)
		for _, e := range g.Diff {
			owner.addEdit(e.String(), e)
		}
	}
	// The evidence comes last, since it mostly follows from the behaviour.
	slices.SortStableFunc(kept, func(a, b *group) int { return cmp.Compare(a.Kind.rank(), b.Kind.rank()) })
	list := []Change{}
	for _, g := range kept {
		if exact := lists.Filter(g.Places, func(p source.Pos) bool { return p.Line > 0 }); len(exact) > 0 {
			g.Places = exact
		}
		g.Summary = cmp.Or(g.Summary, Some(g.subjects, 3)+" changed")
		list = append(list, g.Change)
	}
	return list
}

func (k Kind) rank() int {
	return slices.Index([]Kind{Outcome, Claim, Invariant, Control, Ignore, Setting, Scenario, Script}, k)
}

// InBehaviour reports whether a change is in what a workflow does, and not in the evidence.
func (c Change) InBehaviour() bool { return c.Kind.rank() <= Outcome.rank() }
