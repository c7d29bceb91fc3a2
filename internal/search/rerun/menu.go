package rerun

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A response is a reply, an answer or a command's result.
type response struct {
	to  string // the site of the requests that it can be given to
	key string // tells it from any other

	reply  providers.Reply
	line   string
	result providers.Result
	err    error // of a turn that fails, or of input that ends
	// invented lists the made-up words in it, those in lists first.
	invented []string
}

// at returns the response, ready to be given at a site.
func (r response) at(site string) *response {
	r.to, r.key = site, fmt.Sprintf("%s %#v %q %#v %v", site, r.reply, r.line, r.result, r.err)
	return &r
}

// failure names the way in which a turn or a command failed, or is "".
func (r *response) failure() string {
	switch {
	case r.to == questionSite:
	case r.err != nil, r.result.ExitCode != 0:
		return "error"
	case r.reply.Refused:
		return "refusal"
	case r.reply.Cut && len(r.reply.Calls) == 0:
		return "cut"
	}
	return ""
}

func (r *response) String() string {
	said := r.reply.Text + r.line + r.result.Stdout
	for _, call := range r.reply.Calls {
		said += " calls " + call.Name + " " + call.Arguments
	}
	switch {
	case r.err != nil:
		said = r.err.Error()
	case r.reply.Refused:
		said = "a refusal"
	case r.reply.Cut:
		said += " (cut off)"
	case said == "" && r.to == questionSite:
		said = "an empty line"
	case said == "" && strings.HasPrefix(r.to, turnSite("")):
		said = "an empty reply"
	case said == "":
		said = fmt.Sprintf("exit %d", r.result.ExitCode)
	}
	return r.to + ": " + words.Excerpt(strings.TrimSpace(said), 60)
}

// A site says whom a request is for: an agent, the person or a command.
const questionSite = "a question"

func turnSite(agent string) string   { return "a turn of " + agent }
func commandSite(name string) string { return "the command " + name }

func siteOf(e *trace.Entry) string {
	switch e.Kind {
	case trace.Turn:
		return turnSite(e.Agent)
	case trace.Question:
		return questionSite
	}
	return commandSite(commandName(e))
}

func commandName(e *trace.Entry) string {
	name, _, _ := strings.Cut(e.Request, " ")
	return name
}

// A menu is all the responses that one request can get.
type menu struct {
	to        string
	baselines [2]*response
	// changes has, for each baseline, every other response, the likeliest to matter first.
	changes [2][]*response
	// shortfall says why the menu lacks some responses, if it does.
	shortfall string

	turn   *turn          // nil for a question or a command
	schema *schema.Schema // of the reply, if the request has one
}

// newMenu returns one whose first response is the low baseline's, and whose second is the high one's.
func newMenu(site string, all ...response) *menu {
	responses := lists.Map(all, func(r response) *response { return r.at(site) })
	m := &menu{to: site, baselines: [2]*response(responses[:2])}
	for b, plain := range m.baselines {
		seen := map[string]bool{plain.key: true}
		for _, r := range responses {
			if !seen[r.key] {
				seen[r.key], m.changes[b] = true, append(m.changes[b], r)
			}
		}
	}
	return m
}

// menus makes the menu of each request, once for all that are alike. It is safe for concurrent use.
type menus struct {
	answers    []string
	extras     []sample.Extra
	invariants []*check.Check
	clues      check.Clues
	propTexts  []string
	passedOn   []string // set before any runs share the menus

	made sync.Map // from all that a menu or a list of calls depends on, to the function that gives it
}

func newMenus(plan workflow.SearchPlan, options explore.Options, props *value.Object) *menus {
	m := &menus{answers: plan.Answers, extras: options.Replies, clues: check.Clues{EdgesByField: map[string][]string{}}}
	for _, invariant := range options.Invariants {
		clues := invariant.Check.Clues()
		m.invariants = append(m.invariants, invariant.Check)
		m.clues.Numbers = lists.Unique(append(m.clues.Numbers, clues.Numbers...))
		m.clues.Lengths = lists.Unique(append(m.clues.Lengths, clues.Lengths...))
		m.clues.Texts = lists.Unique(append(m.clues.Texts, valuesOf(clues)...))
		m.clues.Answers = lists.Unique(append(m.clues.Answers, clues.Answers...))
		m.clues.Relative, m.clues.Arguments = m.clues.Relative || clues.Relative, m.clues.Arguments || clues.Arguments
		for field, texts := range clues.EdgesByField {
			m.clues.EdgesByField[field] = append(m.clues.EdgesByField[field], texts...)
		}
	}
	for _, v := range props.All() {
		if text, ok := v.(string); ok && text != "" {
			m.propTexts = append(m.propTexts, text)
		}
	}
	return m
}

func once[T any](m *menus, key string, build func() T) T {
	stored, known := m.made.Load(key)
	if !known {
		stored, _ = m.made.LoadOrStore(key, sync.OnceValue(build))
	}
	return stored.(func() T)()
}

// extra returns the texts that the project gives for an agent, a command or the person.
func (m *menus) extra(name string) (texts []string) {
	for _, e := range m.extras {
		if e.Conversation == name {
			texts = append(texts, e.Texts...)
		}
	}
	return texts
}

func (m *menus) forCommand(name string) *menu {
	return once(m, commandSite(name), func() *menu {
		all := []response{{}, {}, {result: providers.Result{ExitCode: 1, Stderr: name + ": failed\n"}}}
		for _, text := range m.extra(name) {
			all = append(all, response{result: providers.Result{Stdout: text}})
		}
		return newMenu(commandSite(name), all...)
	})
}

func (m *menus) forQuestion(message string, past *past) *menu {
	ended := response{err: errInputEnds}
	if past.sinceInputEnded > 0 {
		return once(m, "no input", func() *menu { return newMenu(questionSite, ended, ended) })
	}
	lines := linesFor(message, slices.Concat(m.answers, m.extra(check.Person)))
	if len(choicesIn(message)) == 0 {
		lines = append(lines, m.clues.Answers...)
	}
	return once(m, fmt.Sprintf("answers %q", lines), func() *menu {
		all := lists.Map(append(lines[:1:1], lines...), func(line string) response { return response{line: line} })
		return newMenu(questionSite, append(all, response{}, ended)...)
	})
}
