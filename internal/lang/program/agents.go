package program

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// An Agent names the requests that match all of its keys that are set.
type Agent struct {
	Name string
	// System and Prompt are parts of those texts. The others are whole names.
	System, Prompt           string
	Model, Schema, Tool, CLI string
}

func (p *parser) agents(n *yamltree.Node) {
	for _, f := range p.in.Fields(n) {
		keys := p.in.Map(f.Value, "system", "prompt", "model", "schema", "tool", "cli")
		text := func(key string) string {
			text := p.text(keys.Get(key))
			if n := keys.Get(key); n != nil && n.Kind == yamltree.String && text == "" {
				p.in.Errorf(n, "an empty text would match every request; remove the key")
			}
			return text
		}
		a := Agent{f.Key.Text, text("system"), text("prompt"), text("model"), text("schema"), text("tool"), p.in.OneOf(keys.Get("cli"), agentCommands...)}
		if a.Name == "" || strings.ContainsAny(a.Name, "/\r\n") {
			p.in.Errorf(f.Key, "an agent cannot be named %q; leave out slashes and line ends", a.Name)
		}
		if len(p.Agents) == maxAgents {
			p.in.Errorf(f.Key, "a program can have at most %d agents", maxAgents)
			return
		}
		if i := slices.IndexFunc(p.Agents, a.hiddenBy); i >= 0 {
			p.problem(f.Key.Pos, ruleAgents, workflow.SeverityWarning,
				fmt.Sprintf("no request can be %s's, since %s comes first and matches them all; move it up", a.Name, p.Agents[i].Name))
		}
		p.Agents = append(p.Agents, a)
	}
}

const maxAgents = 1000

func (a Agent) hiddenBy(first Agent) bool {
	return strings.Contains(a.System, first.System) && strings.Contains(a.Prompt, first.Prompt) &&
		unsetOr(first.Model, a.Model) && unsetOr(first.Schema, a.Schema) && unsetOr(first.Tool, a.Tool) && unsetOr(first.CLI, a.CLI)
}

func unsetOr(want, got string) bool { return want == "" || want == got }

// fitsSetup looks at every key but the prompt.
func (a Agent) fitsSetup(r *modelapi.Request) bool {
	return strings.Contains(r.System, a.System) && unsetOr(a.Model, r.Model) && unsetOr(a.CLI, string(r.API)) &&
		(a.Schema == "" || r.Schema != nil && r.Schema.Name == a.Schema) &&
		(a.Tool == "" || slices.ContainsFunc(r.Tools, func(t modelapi.Tool) bool { return t.Name == a.Tool }))
}

// AgentIndex returns the index of a request's agent among some, or -1.
//
// The prompt that counts is the latest that any agent knows. So "try again" stays
// with its conversation, and agents that share one history can take turns.
func AgentIndex(agents []Agent, r *modelapi.Request) int {
	fitting, prompt := lists.Filter(agents, func(a Agent) bool { return a.fitsSetup(r) }), ""
	for _, m := range slices.Backward(r.Messages) {
		known := func(a Agent) bool { return a.Prompt != "" && strings.Contains(m.Text, a.Prompt) }
		if (m.Role == modelapi.User || m.Role == modelapi.System) && slices.ContainsFunc(fitting, known) {
			prompt = m.Text
			break
		}
	}
	return slices.IndexFunc(agents, func(a Agent) bool { return a.fitsSetup(r) && strings.Contains(prompt, a.Prompt) })
}

// An unmatchedError is for a request that belongs to no agent.
type unmatchedError struct {
	file    *File
	request *modelapi.Request
}

func (e unmatchedError) Unwrap() error { return providers.ErrScript }

func (e unmatchedError) Error() string {
	return fmt.Sprintf("a request matches no agent. This entry under agents in %s would fit it:\n  NAME: {%s}%s",
		e.file.Name, fittingKey(e.request), e.file.nearMiss(e.request))
}

// nearMiss names an agent that differs from a request only in blanks, which no reader
// can see: a no-break space from a web page, or the line end that YAML's | adds.
func (f *File) nearMiss(r *modelapi.Request) string {
	loose := *r
	loose.System = words.OneLine(r.System)
	loose.Messages = lists.Map(r.Messages, func(m modelapi.Message) modelapi.Message {
		m.Text = words.OneLine(m.Text)
		return m
	})
	i := AgentIndex(lists.Map(f.Agents, func(a Agent) Agent {
		a.System, a.Prompt = words.OneLine(a.System), words.OneLine(a.Prompt)
		return a
	}), &loose)
	if i < 0 {
		return ""
	}
	a := f.Agents[i]
	texts := lists.Map(lists.Filter([]string{a.System, a.Prompt}, func(text string) bool { return text != "" }), strconv.Quote)
	return fmt.Sprintf("\n%s would match but for the spaces or line ends in %s.", a.Name, words.List(texts, "or"))
}

// fittingKey returns the key that is most likely to tell a request from others.
func fittingKey(r *modelapi.Request) string {
	prompt := lists.Find(r.Messages, func(m modelapi.Message) bool { return m.Role == modelapi.User }).Text
	key := func(name, text string) string {
		line := words.FirstLine(strings.TrimSpace(text))
		if line == "" {
			return ""
		}
		return name + ": " + strconv.Quote(words.Clip(line, 60, ""))
	}
	var schema, tool string
	if r.Schema != nil {
		schema = r.Schema.Name
	}
	if len(r.Tools) > 0 {
		tool = r.Tools[0].Name
	}
	return cmp.Or(key("system", r.System), key("schema", schema), key("tool", tool), key("prompt", prompt), key("model", r.Model))
}
