package draft

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

// agents sorts requests into conversations, and finds the keys that tell those apart.
type agents struct {
	text *text
	all  []*agent // in the order in which they were met
}

type agent struct {
	name string
	traits
	requests []*modelapi.Request // the first few that differ
}

// traits are what stays the same from one of an agent's requests to the next.
type traits struct {
	system, fillers, tools   []string
	task, schema, cli, model string
}

// of returns the agent of a request.
func (all *agents) of(r *modelapi.Request) *agent {
	const mostRequests = 50
	same := func(other *modelapi.Request) bool { return reflect.DeepEqual(other, r) }
	if a := lists.Find(all.all, func(a *agent) bool { return slices.ContainsFunc(a.requests, same) }); a != nil {
		return a // most runs repeat most requests
	}
	traits := all.traitsOf(r)
	a := lists.Find(all.all, func(a *agent) bool { return reflect.DeepEqual(a.traits, traits) })
	if a == nil {
		a = &agent{name: all.unusedName(namesFor(traits, r)), traits: traits}
		all.all = append(all.all, a)
	}
	if len(a.requests) < mostRequests {
		a.requests = append(a.requests, r)
	}
	return a
}

func firstPrompt(r *modelapi.Request) string {
	return lists.Find(r.Messages, func(m modelapi.Message) bool { return m.Role == modelapi.User }).Text
}

func (all *agents) traitsOf(r *modelapi.Request) traits {
	t := traits{system: all.text.phrases(r.System), fillers: all.text.fillers(r.System), tools: lists.Map(r.Tools, func(t modelapi.Tool) string { return t.Name })}
	slices.Sort(t.tools)
	if start := opening(r.System); len(t.system) == 0 && start != "" { // a package wrote it
		t.system = []string{start}
	}
	if r.Schema != nil {
		t.schema = r.Schema.Name
	}
	if r.API == modelapi.Claude || r.API == modelapi.Codex {
		t.cli = string(r.API)
	}
	// A prompt is often only what the agent works on. It tells one from another if it
	// gives an order, or if nothing else does.
	prompt := all.text.phrases(firstPrompt(r))
	t.task = lists.Find(prompt, func(phrase string) bool { return roleOfOrder(phrase) != "" })
	if t.task == "" && len(t.system)+len(t.tools)+len(t.schema) == 0 {
		if len(prompt) > 0 {
			t.task = prompt[0]
		} else {
			t.model = r.Model
		}
	}
	return t
}

// opening returns the first words of a text, as far as they are unlikely to vary.
func opening(text string) string {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, func(r rune) bool { return r == '\n' || unicode.IsDigit(r) }); end >= 0 {
		text = text[:end]
	}
	return strings.TrimSpace(words.Clip(text, 40, ""))
}

func (all *agents) unusedName(names []string) string {
	unused := func(name string) bool {
		return !slices.ContainsFunc(all.all, func(a *agent) bool { return a.name == name })
	}
	name := lists.Find(names, unused)
	for n := 2; name == "" || !unused(name); n++ {
		name = fmt.Sprintf("%s-%d", names[0], n)
	}
	return name
}

// entries returns the agents as a program file lists them. The first match wins, so
// one that nothing sets apart from another comes after that one.
func (all *agents) entries() (entries []program.Agent) {
	for left := slices.Clone(all.all); len(left) > 0; {
		next, entry := 0, program.Agent{}
		for i, a := range left {
			var found bool
			if entry, found = a.entryAmong(all.all); !found {
				entry, found = a.entryAmong(left)
			}
			if next = i; found {
				break
			}
		}
		entry.Name = left[next].name
		entries, left = append(entries, entry), slices.Delete(left, next, next+1)
	}
	return entries
}

// entryAmong returns the fewest keys that match all of an agent's requests and none
// of its rivals'. If there are no such keys, it returns the best one.
func (a *agent) entryAmong(rivals []*agent) (program.Agent, bool) {
	matches := func(entry program.Agent, of *agent) int {
		return lists.Count(of.requests, func(r *modelapi.Request) bool { return program.AgentIndex([]program.Agent{entry}, r) == 0 })
	}
	keys := lists.Filter(a.keys(), func(key program.Agent) bool { return matches(key, a) == len(a.requests) })
	candidates := slices.Clone(keys)
	for i, first := range keys {
		for _, second := range keys[i+1:] {
			candidates = append(candidates, join(first, second))
		}
	}
	candidates = append(candidates, program.Agent{})
	for _, entry := range lists.Unique(candidates) {
		if !slices.ContainsFunc(rivals, func(rival *agent) bool { return rival != a && matches(entry, rival) > 0 }) {
			return entry, true
		}
	}
	return candidates[0], false
}

// keys lists entries of one key that may fit an agent, the most telling first.
func (a *agent) keys() (keys []program.Agent) {
	for _, phrase := range slices.Concat(a.system, a.fillers) {
		keys = append(keys, program.Agent{System: phrase})
	}
	keys = append(keys, program.Agent{Schema: a.schema})
	for _, tool := range a.tools {
		keys = append(keys, program.Agent{Tool: tool})
	}
	keys = append(keys, program.Agent{Prompt: a.task}, program.Agent{CLI: a.cli}, program.Agent{Model: a.requests[0].Model})
	return lists.Filter(lists.Unique(keys), func(key program.Agent) bool { return key != program.Agent{} })
}

func join(a, b program.Agent) program.Agent {
	return program.Agent{
		System: cmp.Or(a.System, b.System), Prompt: cmp.Or(a.Prompt, b.Prompt), Model: cmp.Or(a.Model, b.Model),
		Schema: cmp.Or(a.Schema, b.Schema), Tool: cmp.Or(a.Tool, b.Tool), CLI: cmp.Or(a.CLI, b.CLI),
	}
}
