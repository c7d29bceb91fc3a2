package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/sessionname"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// checkNames makes an error of a check on a name that neither the workflow nor
// the scenario has: it would pass, or reproduce its known fault, whatever a run did.
func (x *execution) checkNames(c *Check, mentions []check.Mention) {
	accepted := c.Status == Passed || c.Status == Failed && x.scenario.Known[c.Name] != ""
	if !x.options.CheckNames || x.last.broke || !accepted || len(mentions) == 0 {
		return
	}
	names := x.names()
	for _, m := range mentions {
		if problem := x.unknownName(m, names); problem != "" {
			c.fail(Errored, "%s", problem)
			return
		}
	}
}

// checkConstants makes an error of a check that compares a field with a value
// which its schema rules out. A run meets only some of the workflow's schemas, so
// a value that the workflow spells anywhere may belong to another.
func (x *execution) checkConstants(c *Check, expression *check.Check) {
	if !x.options.CheckNames || x.last.broke || c.Status != Passed {
		return
	}
	for _, comparison := range expression.Comparisons() {
		if err := x.last.moment.State.Contracts.Mismatch(comparison); err != nil && !hasWord(x.documentTexts(), value.String(comparison.With)) {
			c.fail(Errored, "%v", err)
			return
		}
	}
	x.checkCommandNames(c, expression)
}

// checkCommandNames makes an error of a check that looks only for commands which a
// program's trace can never have, such as a misspelt one or one that runs for real.
func (x *execution) checkCommandNames(c *Check, expression *check.Check) {
	program, ok := x.last.workflow.(workflow.Rerunnable)
	if !ok || expression.Uses("calls") { // other runs may offer other tools
		return
	}
	names, listed := expression.Clues().Names, program.SearchPlan().Commands
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(listed, name) }) {
		c.fail(Errored, "%s has no %q under commands, and checks see no others; %s", x.last.Document, names[0], source.Suggest("%q", names[0], listed, "list it there"))
	}
}

// names returns those of the workflow, the script and the last run.
func (x *execution) names() workflow.Names {
	r, names := x.last, workflow.Names{Computed: true}
	if named, ok := r.workflow.(workflow.Named); ok {
		names = named.Names()
	}
	names.Components = append(names.Components, r.moment.State.Entered()...)
	names.Agents = append(names.Agents, r.DefaultAgent)
	for _, e := range r.moment.Entries {
		names.Agents, names.Sessions = append(names.Agents, e.Agent), append(names.Sessions, e.Session)
	}
	for _, conversation := range x.scenario.conversations {
		agent, session, _ := strings.Cut(conversation, "/")
		names.Agents, names.Sessions = append(names.Agents, agent), append(names.Sessions, session)
	}
	return names
}

// unknownName says what is wrong with a mention, or returns "".
func (x *execution) unknownName(m check.Mention, names workflow.Names) string {
	missing := func(kind, name string, known []string, computed bool, advice string) string {
		if name != "" && slices.Contains(known, name) || computed && x.couldCompute(name, known) {
			return ""
		}
		return fmt.Sprintf("neither %s nor the scenario has %s %q; %s", x.last.Document, kind, name, source.Suggest("%q", name, known, advice))
	}
	const declare = "if the name is computed, or must never come back, script it with \"reply -spare\""
	switch m.Kind {
	case check.Component:
		return missing("a component or step", m.Name, names.Components, false, "to keep a removed one out, forbid it in a claim")
	case check.Session:
		if slices.Contains(names.Numbered, m.Name) {
			return fmt.Sprintf("no turn has the session %q, since freshSession numbers its conversations; compare with %q, or use startsWith", m.Name, sessionname.Numbered(m.Name, 1))
		}
		return missing("a session", m.Name, names.Sessions, names.Computed, declare)
	case check.Agent:
		return missing("an agent", m.Name, names.Agents, names.Computed, declare)
	case check.Conversation:
		if m.Name == check.Person || slices.Contains(names.Agents, m.Name) && m.Name != "" {
			return ""
		}
		agent, session, hasSession := cutConversation(m.Name, names.Agents)
		if problem := missing("an agent", agent, names.Agents, names.Computed, declare); problem != "" || !hasSession {
			return problem
		}
		return missing("a session", session, names.Sessions, names.Computed, declare)
	}
	return ""
}

// cutConversation splits AGENT/SESSION, where either name may hold a slash.
func cutConversation(conversation string, agents []string) (agent, session string, found bool) {
	for _, agent := range slices.Backward(slices.Sorted(slices.Values(agents))) {
		if session, found := strings.CutPrefix(conversation, agent+"/"); found {
			return agent, session, true
		}
	}
	return strings.Cut(conversation, "/")
}

// couldCompute reports whether a workflow that computes names could come to this
// one: it continues a series such as worker-1, or is a word of what the run is given.
func (x *execution) couldCompute(name string, known []string) bool {
	const digits = "0123456789"
	stem := strings.TrimRight(name, digits)
	if stem != name && slices.ContainsFunc(known, func(k string) bool { return k != stem && strings.TrimRight(k, digits) == stem }) {
		return true
	}
	texts := append(slices.Collect(maps.Values(x.scenario.Files)), value.JSON(x.last.Props.Clone()))
	for _, e := range x.last.moment.Entries {
		texts = append(texts, e.Response)
	}
	return hasWord(append(texts, x.documentTexts()...), name)
}

func (x *execution) documentTexts() (texts []string) {
	for _, document := range x.last.workflow.Documents() {
		if file, err := source.Read(x.options.Sources.FS, document); err == nil {
			texts = append(texts, file.Text)
		}
	}
	return texts
}

func hasWord(texts []string, word string) bool {
	pattern, err := regexp.Compile(`(^|[^\w-])` + regexp.QuoteMeta(word) + `($|[^\w-])`)
	return err == nil && slices.ContainsFunc(texts, pattern.MatchString)
}
