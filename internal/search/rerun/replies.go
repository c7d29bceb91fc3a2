package rerun

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/providers"
)

const refusal = "I cannot help with that."

// A turn is all that the replies to a prompt depend on.
type turn struct {
	agent string
	// number counts the agent's turns, and calls those made so far in the run.
	// They go into made-up words, so that no two replies or calls are alike.
	number, calls int
	schema        string
	// sketched is a schema for the JSON that a prompt asks for in words, and spelt the words that it asks for.
	sketched string
	spelt    []string
	tools    []providers.Tool
	choice   providers.ToolChoice
	// echoes are words that the agent has been shown. A model puts such words in its
	// calls, and a program may refuse any other.
	echoes []string
	// passedOn says that the agent's free text has been seen in the arguments of a command.
	passedOn bool
}

// sentence is the made-up free text of the baselines.
func (t *turn) sentence() string { return fmt.Sprintf("Reply %d of %s.", t.number, t.agent) }

func (m *menus) forTurn(prompt *providers.Prompt, past *past) *menu {
	own := past.agent(prompt.Agent)
	t := turn{agent: prompt.Agent, number: own.turns + 1, schema: prompt.Schema, passedOn: slices.Contains(m.passedOn, prompt.Agent)}
	shown := slices.Concat([]string{prompt.System}, own.prompts, []string{prompt.Text})
	if !prompt.ToolChoice.Forbidden {
		t.tools = lists.Filter(prompt.Tools, func(tool providers.Tool) bool { return !tool.Hosted })
		slices.SortStableFunc(t.tools, func(a, b providers.Tool) int { return strings.Compare(a.Name, b.Name) })
	}
	if len(t.tools) > 0 {
		const most = 3
		t.calls, t.choice = past.calls, prompt.ToolChoice
		t.echoes = lists.Filter(lists.Unique(slices.Concat(past.invented, m.propTexts)), func(word string) bool {
			return !strings.HasPrefix(word, "-") && slices.ContainsFunc(shown, func(text string) bool { return strings.Contains(text, word) })
		})
		if t.echoes = t.echoes[:min(len(t.echoes), most)]; own.lastCall != "" {
			t.echoes = lists.Unique(append(t.echoes, own.lastCall))
		}
	}
	if isShapeless(t.schema) {
		t.sketched, t.spelt = sketchedIn(shown), speltIn(shown)
	}
	return once(m, fmt.Sprintf("%#v", t), func() *menu { return m.replies(&t) })
}

// isShapeless reports whether a reply's schema is missing, or asks only for some JSON.
func isShapeless(schema string) bool {
	return schema == "" || schema == "{}" || schema == `{"type":"object"}`
}

func (m *menus) replies(t *turn) *menu {
	texts, contract, shortfall := m.texts(t)
	calls := m.calls(t, t.calls+1)
	plain := texts[:2]
	if t.choice.Required && len(calls.all) > 0 {
		plain, texts = []response{calls.all[0], calls.ofEach[len(calls.ofEach)-1]}, nil
	}
	mishaps := []response{{err: errTurn}, {reply: providers.Reply{Text: refusal, Refused: true}}}
	if len(texts) > 0 {
		mishaps = append(mishaps, response{reply: providers.Reply{Text: cutShort(plain[high].reply.Text), Cut: true}})
	}
	// The limit may fall inside a call's arguments, or just after them.
	var cuts []response
	for _, r := range calls.ofEach {
		call := r.reply.Calls[0]
		for _, arguments := range []string{call.Arguments, cutShort(call.Arguments)} {
			cuts = append(cuts, response{reply: providers.Reply{Calls: []providers.Call{{Name: call.Name, Arguments: arguments}}, Cut: true}})
		}
	}
	menu := newMenu(turnSite(t.agent), slices.Concat(plain, lists.Interleave(calls.all, texts[min(len(texts), 2):], mishaps, cuts))...)
	menu.turn, menu.schema, menu.shortfall = t, contract, cmp.Or(shortfall, calls.shortfall)
	return menu
}

// cutShort drops the end of a text, so that JSON stops inside its last value.
func cutShort(text string) string {
	letters := []rune(text)
	return string(letters[:max(min(len(letters), 1), len(letters)-3)])
}

// texts returns the replies that call no tool, the two baselines' first.
func (m *menus) texts(t *turn) (texts []response, contract *schema.Schema, shortfall string) {
	say := func(text string) response { return response{reply: providers.Reply{Text: text}} }
	prose := say(t.sentence())
	source, others := t.schema, m.extra(t.agent)
	if isShapeless(t.schema) {
		source = cmp.Or(m.implied(t), t.schema)
	}
	if source == "" {
		others = append(others, m.freeTexts(t)...)
		return append([]response{prose, prose}, lists.Map(others, say)...), nil, ""
	}
	values, contract, shortfall := m.spread(source, t.number, nil, "the replies of "+t.agent)
	if len(values) == 0 {
		return append([]response{prose, prose}, lists.Map(others, say)...), nil, shortfall
	}
	texts = lists.Map(values, func(v example) response { return response{reply: providers.Reply{Text: v.json}, invented: v.invented} })
	if t.schema == "" { // nothing makes the model keep to what it was asked for in words
		others, contract = append(others, prose.reply.Text), nil
		texts = append(texts, lists.Map(m.freeTexts(t), say)...)
	}
	return append(texts[:2:2], lists.Interleave(lists.Map(others, say), texts[2:])...), contract, shortfall
}

// A callList is the calls that one turn can make, each as a reply.
type callList struct {
	all       []response
	ofEach    []response // one for each tool
	shortfall string
}

// calls returns those that can be the run's nth.
func (m *menus) calls(t *turn, n int) callList {
	return once(m, fmt.Sprintf("call %d of %q %#v %q", n, t.agent, t.tools, t.echoes), func() (list callList) {
		var each [][]response
		for _, tool := range t.tools {
			values, contract, shortfall := m.spread(cmp.Or(tool.Schema, `{"type":"object"}`), n, rotated(t.echoes, n-1), "the arguments of "+tool.Name)
			if list.shortfall = cmp.Or(list.shortfall, shortfall); len(values) == 0 {
				continue
			}
			values[low], values[high] = values[high], values[low] // the fullest is the likeliest to have an effect
			for _, text := range m.extra(t.agent) {
				if v, err := value.Parse(text); err == nil && value.ObjectAt(v).Len() > 0 && contract.Validate(v) == nil {
					values = append(values, example{json: text})
				}
			}
			each = append(each, lists.Map(values, func(v example) response {
				return response{reply: providers.Reply{Calls: []providers.Call{{Name: tool.Name, Arguments: v.json}}}, invented: v.invented}
			}))
			list.ofEach = append(list.ofEach, each[len(each)-1][0])
		}
		list.all = lists.Interleave(each...)
		return list
	})
}

func rotated(items []string, by int) []string {
	if len(items) == 0 {
		return nil
	}
	return slices.Concat(items[by%len(items):], items[:by%len(items)])
}

// withAnotherCall returns the replies that add one call to a reply which has some.
func (m *menus) withAnotherCall(from *menu, r *response) []*response {
	t := from.turn
	if len(r.reply.Calls) == 0 || r.reply.Cut || t.choice.OneAtATime {
		return nil
	}
	return once(m, fmt.Sprintf("after %p %s", from, r.key), func() (longer []*response) {
		for _, more := range m.calls(t, t.calls+len(r.reply.Calls)+1).all {
			more.reply.Calls = slices.Concat(r.reply.Calls, more.reply.Calls)
			if next := more.at(r.to); !slices.ContainsFunc(longer, func(known *response) bool { return known.key == next.key }) {
				longer = append(longer, next)
			}
		}
		return longer
	})
}

// An example is a value of a schema, and the made-up words in it.
type example struct {
	json     string
	invented []string
}

// spread returns the values to try of a schema, the low and the high one first. Their
// strings are made up, or are the first of some echoes. The high one comes again with
// each other echo, and with each text of the invariants.
func (m *menus) spread(source string, serial int, echoes []string, what string) (all []example, _ *schema.Schema, shortfall string) {
	parsed, err := value.Parse(source)
	var contract *schema.Schema
	if err == nil {
		contract, err = schema.CompileForeign(parsed)
	}
	if err != nil {
		return nil, nil, fmt.Sprintf("the schema for %s cannot be read: %v", what, err)
	}
	made := map[string]bool{}
	clues := sample.Clues{Numbers: m.clues.Numbers, Lengths: m.clues.Lengths, Relative: m.clues.Relative, OtherTexts: m.clues.EdgesByField, Serial: serial}
	clues.Text = func(field string, item int) string {
		word := fmt.Sprintf("%s-%d", cmp.Or(words.Slug(field), "text"), item)
		made[word] = true
		return word
	}
	values := sample.SpreadOf(contract, clues)
	switch {
	case len(values.All) == 0:
		return nil, nil, "no value was found for " + what + " that their schema accepts"
	case values.Partial:
		shortfall = "there are too many combinations of booleans and enums in " + what + " to try them all"
	}
	with := func(text string) sample.Spread {
		clues.Text, clues.Formatted = func(string, int) string { return text }, !slices.Contains(echoes, text)
		return sample.SpreadOf(contract, clues)
	}
	var others []value.Value
	if len(made) > 0 {
		others = lists.Map(slices.Concat(echoes, m.clues.Texts), func(text string) value.Value { return with(text).High })
		if len(echoes) > 0 {
			others, values = append(others, values.High), with(echoes[0])
			made[echoes[0]] = true
		}
	}
	for _, v := range slices.Concat([]value.Value{values.Low, values.High}, lists.Interleave(values.All, lists.Filter(others, func(v value.Value) bool { return v != nil }))) {
		all = append(all, example{value.JSON(v), lists.Filter(stringsIn(v), func(text string) bool { return made[text] })})
	}
	return all, contract, shortfall
}

// stringsIn returns those of a value, the ones in lists first.
func stringsIn(v value.Value) []string {
	var listed, others []string
	switch v := v.(type) {
	case string:
		return []string{v}
	case *value.Array:
		return lists.Interleave(lists.Map(v.Items, stringsIn)...)
	case *value.Object:
		for _, field := range v.All() {
			if _, isList := field.(*value.Array); isList {
				listed = append(listed, stringsIn(field)...)
			} else {
				others = append(others, stringsIn(field)...)
			}
		}
	}
	return append(listed, others...)
}
