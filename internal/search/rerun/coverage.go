package rerun

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// coverage keeps what it takes to tell a rule that no run broke from one that never
// had the chance to fail. It is safe for concurrent use.
type coverage struct {
	mu        sync.Mutex
	rules     map[*check.Check]*unseen
	contracts check.Contracts
	tools     map[string]bool // each that was on offer, and whether it was called
	commands  map[string]bool // the sites of those that were started
}

// unseen is what a check is about, and no run has had.
type unseen struct {
	mentions   []check.Mention
	cases      []string // "" once it has been evaluated
	selections []*check.Check
}

func newCoverage(invariants []explore.Invariant) *coverage {
	c := &coverage{rules: map[*check.Check]*unseen{}, tools: map[string]bool{}, commands: map[string]bool{}}
	for _, i := range invariants {
		c.rules[i.Check] = &unseen{i.Check.Mentions(), i.Check.Cases(), i.Check.Selections()}
	}
	return c
}

func (c *coverage) reached(rule *check.Check, operand int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if u := c.rules[rule]; u != nil {
		u.cases[operand] = ""
	}
}

func (c *coverage) offered(prompt *providers.Prompt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, tool := range prompt.Tools {
		// A structured reply is sent as a call of the tool that bears its name.
		c.tools[tool.Name] = c.tools[tool.Name] || tool.Name == prompt.SchemaName
	}
}

// note takes in a run that is over.
func (c *coverage) note(ctx context.Context, r *run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, step := range r.steps {
		if t := step.menu.turn; step.menu.schema != nil && !isShapeless(t.schema) {
			c.contracts.Note(t.agent, step.menu.schema)
		}
	}
	for i := range r.entries {
		e := &r.entries[i]
		for _, call := range e.Calls {
			c.tools[call.Name] = true
		}
		if e.Kind == trace.Command {
			c.commands[siteOf(e)] = true
		}
		for _, u := range c.rules {
			u.mentions = slices.DeleteFunc(u.mentions, func(m check.Mention) bool { return occurs(m, e) })
		}
	}
	end := &check.Moment{State: r.moment.State}
	for _, u := range c.rules {
		u.selections = slices.DeleteFunc(u.selections, func(selection *check.Check) bool {
			found, err := selection.Holds(ctx, end)
			return found || err != nil && ctx.Err() == nil
		})
	}
}

// occurs reports whether an effect is one that a mention names.
func occurs(m check.Mention, e *trace.Entry) bool {
	switch isTurn := e.Kind == trace.Turn; m.Kind {
	case check.Conversation:
		if m.Name == check.Person {
			return e.Kind == trace.Question && hasField(e.Response, m.Fields)
		}
		said := append(lists.Map(e.Calls, func(call trace.Call) string { return call.Arguments }), e.Response)
		return isTurn && m.Name == e.Agent && slices.ContainsFunc(said, func(text string) bool { return hasField(text, m.Fields) })
	case check.Agent:
		return isTurn && m.Name == e.Agent
	case check.Turn:
		return isTurn
	case check.Command:
		return e.Kind == trace.Command
	case check.Question:
		return e.Kind == trace.Question
	}
	return m.Kind == check.Call && len(e.Calls) > 0
}

func hasField(text string, fields []string) bool {
	if len(fields) > 0 && fields[len(fields)-1] == "length" {
		fields = fields[:len(fields)-1]
	}
	if len(fields) == 0 {
		return true
	}
	v, _ := value.Parse(text) // free text has no field
	_, has := value.ObjectAt(v, fields[:len(fields)-1]...).Get(fields[len(fields)-1])
	return has
}

// vacuity says why a rule that no run broke shows nothing, or returns "".
func (c *coverage) vacuity(rule *check.Check, plan workflow.SearchPlan) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.Concat(plan.Commands, slices.Sorted(maps.Keys(c.tools)))
	if names := lists.Unique(rule.Clues().Names); len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(known, name) }) {
		return fmt.Sprintf("no tool is named %s, and no entry under commands; only those are seen", words.List(names, "or"))
	}
	u := c.rules[rule]
	switch unreached := lists.Find(u.cases, func(text string) bool { return text != "" }); {
	case len(u.mentions) > 0:
		return check.Missing(u.mentions)
	case unreached != "":
		return "no run reaches the case that it guards: " + unreached + " is never evaluated"
	case len(u.selections) > 0:
		return "no run reaches the case that it guards: " + u.selections[0].String() + " is never true"
	}
	return ""
}

// mistake returns an error if a rule compares a field with a value that no schema lets it have.
func (c *coverage) mistake(rule *check.Check) error {
	for _, comparison := range rule.Comparisons() {
		if err := c.contracts.Mismatch(comparison); err != nil {
			return err
		}
	}
	return nil
}

func (c *coverage) uncalledTools() []string {
	return lists.Filter(slices.Sorted(maps.Keys(c.tools)), func(name string) bool { return !c.tools[name] })
}

func (c *coverage) unrun(commands []string) []string {
	return lists.Filter(commands, func(name string) bool { return !c.commands[commandSite(name)] })
}
