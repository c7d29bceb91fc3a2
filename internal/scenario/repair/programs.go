package repair

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// spelledChoices matches those of a question such as "Send it? (yes/no) " or "Go on? [y/N]".
var spelledChoices = regexp.MustCompile(`[(\[](\pL+(?:/\pL+)+)[)\]]`)

// choicesOf returns the lines to try as the answer to a program's question.
func choicesOf(question string) []string {
	if found := spelledChoices.FindAllStringSubmatch(question, -1); found != nil {
		return strings.Split(strings.ToLower(found[len(found)-1][1]), "/")
	}
	return []string{"yes", "no"}
}

// definitions returns those that the run's golden has of a tool.
func (r *oldRun) definitions(tool string) (found []string) {
	if r.golden != nil {
		for _, turn := range r.golden.Turns() {
			found = append(found, trace.Setup(turn.Options).Values(trace.ToolPrefix+tool)...)
		}
	}
	return found
}

func (e *exchange) tool(name string) providers.Tool {
	return lists.Find(e.tools, func(t providers.Tool) bool { return t.Name == name })
}

// changedTool returns the schema of a tool's arguments, unless the golden has that
// very schema: arguments that miss it were then wrong on purpose.
func (a *attempt) changedTool(e *exchange, name string) *schema.Schema {
	now := e.tool(name).Schema
	if slices.ContainsFunc(e.run.definitions(name), func(old string) bool { return strings.HasSuffix(old, now) }) {
		return nil
	}
	return a.known.compile(now)
}

// judgeCalls objects to a call that the edit has left behind. Most programs only
// tell the model of such a call, and the golden would take that for the new path.
func (a *attempt) judgeCalls(e *exchange) {
	for _, call := range e.cue.Calls {
		if len(e.run.definitions(call.Name)) == 0 || e.cue.Cut {
			continue
		}
		if e.tool(call.Name).Name == "" && e.old.wasOffered(call.Name) {
			a.object(e.old.Line, "this reply calls %s, which is no longer on offer", call.Name)
		} else if contract := a.changedTool(e, call.Name); contract != nil {
			if found := issues(call.Arguments, contract); len(found) > 0 {
				a.object(e.old.Line, "this call of %s no longer meets its schema: %s", call.Name, schema.Summary(found))
			}
		}
	}
}

// wasOffered reports whether the golden has a tool on offer in the turn that the reply answered.
func (o *oldResponse) wasOffered(tool string) bool {
	var setups trace.Setups
	for i := 0; o.asked != nil && i < len(o.run.golden.Entries); i++ {
		if e := &o.run.golden.Entries[i]; e.Kind == trace.Turn {
			if setup := setups.Follow(e); e == o.asked {
				return setup.Values(trace.ToolPrefix+tool) != nil
			}
		}
	}
	return true
}
