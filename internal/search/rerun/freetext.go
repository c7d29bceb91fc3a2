package rerun

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/trace"
)

// A request with no schema says in words what it wants, and the invariants show what
// the program reads of the reply. What is guessed from those is only more to try.

const instructing = `(?i)\b(?:answer|reply|respond|say|output|print|emit|return|write|end|finish|start|begin)\b(?:[^.\n]|\.\S)*`

var (
	instruction = lazy.Regexp(instructing)
	// introduced matches what an instruction leads up to with a colon: a line, perhaps fenced, or a list.
	introduced = lazy.Regexp(instructing + ":[*_ \t\r]*\n\\s*(?:```\\w*\\s+)?(.*(?:\n[ \t]*[-*] .*)*)")
	// aboutReply matches a sentence that says what a reply must have, whatever its verb.
	aboutReply = lazy.Regexp(`(?i)(?:[^.\n]|\.\S)*\byour (?:\w+ )?(?:response|reply|answer|output|message)\b(?:[^.\n]|\.\S)*`)
	// The ways to mark out a word in an instruction: <tags>, quotes, CAPITALS, and "this or that".
	markedWord  = lazy.Regexp("(<\\w+>[^<>\n]{1,40}</\\w+>)|(?:^|\\W)[\"'`]([^\"'`\n]{1,40})[\"'`]|\\b(\\p{Lu}[\\p{Lu}_]+(?:: ?\\p{Lu}+| \\p{Lu}{2,})?)\\b")
	alternative = lazy.Regexp(`((?:[\w-]+, )*[\w-]+,? or [\w-]+)\W*(?:$|[,;(])`)
	oneOf       = lazy.Regexp(`(?i)\bone of(?: these| the following)?:? ((?:[\w-]+, )+[\w-]+)\W*$`)
	// These ask for one of some words, or for a number, without saying "answer".
	choosing  = lazy.Regexp(`(?im)(?:\b(?:pick|choose|select|classify|categori[sz]e|label|decide)\b|(?:^|[.?] )(?:is|are) )[^.?\n]*`)
	rating    = lazy.Regexp(`(?i)\b(?:rate|rating|score|grade|scale)\b[^.\n]*?\b(\d+) ?(?:-|–|to|and) ?(\d+)\b`)
	tagged    = lazy.Regexp(`^<\w+>([^<>]+)</\w+>$`)
	wholeWord = lazy.Regexp(`[\pL\pN]+`)
	digits    = lazy.Regexp(`\d+(?:\.\d+)?`)
	emphasis  = []string{"JSON", "ONLY", "NOT", "DO NOT", "MUST", "EXACTLY", "ALWAYS", "NEVER", "OR", "AND", "ONE", "API", "URL", "PR", "ID"}

	sketch      = lazy.Regexp(`(?is)\b(?:json|answer|reply|respond|output|print|return)\b[^{}]{0,200}(\{[^{}]*\})`)
	sketchField = lazy.Regexp(`["']?(\w+)["']?\s*:\s*(\[[^\]]*\]|(?:"[^"]*"|[^,}"])+)`)
	quotedValue = lazy.Regexp(`"([^"]*)"`)
	numberRange = lazy.Regexp(`(\d+)\s*(?:-|–|\.\.|to)\s*(\d+)`)
)

// speltIn returns the words that some prompts ask a reply to have.
func speltIn(prompts []string) (spelt []string) {
	const most = 6
	for _, prompt := range prompts {
		for _, sentence := range instruction().FindAllString(prompt, -1) {
			if marked := markedIn(sentence); len(marked) > 0 {
				spelt = append(spelt, marked...)
			} else {
				spelt = append(spelt, alternativesIn(sentence)...)
			}
		}
		for _, match := range introduced().FindAllStringSubmatch(prompt, -1) {
			spelt = append(spelt, markedIn(match[1])...)
		}
		for _, sentence := range aboutReply().FindAllString(prompt, -1) {
			spelt = append(spelt, markedIn(sentence)...)
		}
	}
	for _, prompt := range prompts {
		for _, sentence := range choosing().FindAllString(prompt, -1) {
			spelt = append(spelt, alternativesIn(sentence)...)
		}
		if match := rating().FindStringSubmatch(prompt); match != nil {
			spelt = append(spelt, match[1:]...)
		}
	}
	// A long prompt has many capitals, but a word in tags is there for a program to find.
	spelt = lists.Unique(append(lists.Filter(spelt, tagged().MatchString), spelt...))
	return spelt[:min(len(spelt), most)]
}

func markedIn(text string) (marked []string) {
	for _, match := range markedWord().FindAllStringSubmatch(text, -1) {
		if word := match[1] + match[2] + match[3]; !slices.Contains(emphasis, word) {
			marked = append(marked, word)
		}
	}
	return marked
}

// alternativesIn returns the words among which a sentence leaves a choice.
func alternativesIn(sentence string) []string {
	for _, pattern := range []*regexp.Regexp{alternative(), oneOf()} {
		if match := pattern.FindStringSubmatch(sentence); match != nil {
			return separator().Split(match[1], -1)
		}
	}
	return nil
}

// sketchedIn returns the properties of the object that some prompts ask for by an
// example, such as {"ok": true|false, "score": 0-10}, as JSON. It returns "" for none.
func sketchedIn(prompts []string) string {
	for _, prompt := range prompts {
		match := sketch().FindStringSubmatch(prompt)
		if match == nil {
			continue
		}
		properties := value.NewObject(0)
		for _, field := range sketchField().FindAllStringSubmatch(match[1], -1) {
			properties.Set(field[1], schemaOfSketch(strings.TrimSpace(field[2])))
		}
		if properties.Len() > 0 {
			return value.JSON(properties)
		}
	}
	return ""
}

func schemaOfSketch(text string) *value.Object {
	quoted := lists.Map(quotedValue().FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
	if len(quoted) == 1 {
		quoted = lists.Map(strings.Split(quoted[0], "|"), strings.TrimSpace)
	}
	has := func(words ...string) bool {
		return len(quoted) == 0 && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch bounds := numberRange().FindStringSubmatch(text); {
	case strings.HasPrefix(text, "["):
		return value.ObjectOf("type", "array", "items", value.ObjectOf("type", "string"))
	case len(quoted) > 1:
		return value.ObjectOf("enum", value.NewArray(lists.Map(quoted, func(choice string) value.Value { return choice })...))
	case has("true", "false", "bool"):
		return value.ObjectOf("type", "boolean")
	case len(quoted) == 0 && bounds != nil:
		least, _ := value.Parse(bounds[1])
		most, _ := value.Parse(bounds[2])
		return value.ObjectOf("type", map[bool]string{true: "number", false: "integer"}[most == 1.0], "minimum", value.As[float64](least), "maximum", value.As[float64](most))
	case has("int", "number", "float") || len(quoted) == 0 && strings.ContainsAny(text, "0123456789"):
		return value.ObjectOf("type", "integer")
	}
	return value.ObjectOf("type", "string")
}

// implied returns a schema for a reply that has none, from the prompt's sketch and from
// the fields that the invariants read. It returns "" if the reply seems to be free text.
func (m *menus) implied(t *turn) string {
	sketched, _ := value.Parse(t.sketched) // there may be none
	properties := value.ObjectAt(sketched).Clone()
	for _, c := range m.invariants {
		for _, mention := range c.Mentions() {
			// With tools, said() may as well mean the arguments of a call.
			if mention.Kind == check.Conversation && mention.Name == t.agent && len(mention.Fields) > 0 && mention.Fields[0] != "length" && len(t.tools) == 0 {
				if _, known := properties.Get(mention.Fields[0]); !known {
					properties.Set(mention.Fields[0], schemaOfField(c, mention, 1))
				}
			}
		}
	}
	if properties.Len() == 0 {
		return ""
	}
	return value.JSON(objectSchema(properties))
}

func objectSchema(properties *value.Object) *value.Object {
	return value.ObjectOf("type", "object", "properties", properties, "required", value.NewArray(lists.Map(properties.Keys(), func(key string) value.Value { return key })...))
}

// schemaOfField returns one for what a check reads after so many fields of a mention.
func schemaOfField(c *check.Check, mention check.Mention, depth int) *value.Object {
	switch rest := mention.Fields[depth:]; {
	case len(rest) == 1 && rest[0] == "length":
		return value.ObjectOf("type", "array", "items", value.ObjectOf("type", "string"))
	case len(rest) > 0:
		return objectSchema(value.ObjectOf(rest[0], schemaOfField(c, mention, depth+1)))
	}
	choices := value.NewArray("other")
	for _, comparison := range c.Comparisons() {
		if _, isText := comparison.With.(string); isText && comparison.Name == mention.Name && slices.Equal(comparison.Fields, mention.Fields) && !value.Contains(choices.Items, comparison.With) {
			choices.Items = append(choices.Items, comparison.With)
		}
	}
	comparedWithNumber := regexp.MustCompile(`\b` + regexp.QuoteMeta(mention.Fields[depth-1]) + `\W*?(?:[<>]=?|[=!]==?\s*-?\d)`)
	switch {
	case len(choices.Items) > 1:
		return value.ObjectOf("enum", choices)
	case comparedWithNumber.MatchString(c.String()):
		return value.ObjectOf("type", map[bool]string{true: "number", false: "integer"}[slices.ContainsFunc(c.Clues().Numbers, func(x float64) bool { return x != float64(int(x)) })])
	}
	return value.ObjectOf("type", "boolean")
}

// freeTexts returns those to try for a reply without a schema, besides the made-up sentence.
func (m *menus) freeTexts(t *turn) []string {
	var named, others []string
	for _, c := range m.invariants {
		clues := c.Clues()
		if (c.Uses("said") || c.Uses("reply")) && slices.ContainsFunc(c.Mentions(), func(m check.Mention) bool { return m.Kind == check.Conversation && m.Name == t.agent }) {
			named, others = append(named, textsOf(clues)...), slices.Concat(others, numbersOf(clues), clues.Edges, []string{""})
		} else if t.passedOn && clues.Arguments {
			others = append(others, valuesOf(clues)...)
		}
	}
	words := lists.Unique(slices.Concat(named, t.spelt))
	// These are for a program that looks only for a part of the reply.
	texts := slices.Concat(words, lists.Map(named, func(text string) string { return "NOT " + text }))
	for _, text := range named {
		texts = append(texts, partsOf(text)...)
	}
	if len(named) > 0 && len(words) > 1 {
		texts = append(texts, strings.Join(words, "\n"))
		slices.Reverse(words)
		texts = append(texts, strings.Join(words, "\n"))
	}
	return append(texts, others...)
}

// partsOf returns a text without its tags, or else without its first word and without its last.
// A program that looks for too few of the words accepts one of those.
func partsOf(text string) []string {
	if match := tagged().FindStringSubmatch(text); match != nil {
		return match[1:]
	}
	spans := wholeWord().FindAllStringIndex(text, -1)
	if len(spans) < 2 {
		return nil
	}
	return []string{text[spans[1][0]:], strings.TrimSpace(text[:spans[len(spans)-1][0]])}
}

// notePassedOn learns from a run whose made-up sentences end up in the arguments of a
// command, and reports whether that gives the search more to try.
func (m *menus) notePassedOn(r *run) bool {
	for _, s := range r.steps {
		if t := s.menu.turn; t != nil && m.clues.Arguments && slices.ContainsFunc(r.entries, func(e trace.Entry) bool {
			return e.Kind == trace.Command && strings.Contains(e.Request, t.sentence())
		}) {
			m.passedOn = append(m.passedOn, t.agent)
		}
	}
	return len(m.passedOn) > 0
}

// numbersOf returns a check's numbers and their neighbours as texts. Where a pattern of
// the check has a place for digits, they stand there.
func numbersOf(clues check.Clues) (texts []string) {
	forms := lists.Filter(textsOf(check.Clues{Patterns: clues.Patterns}), digits().MatchString)
	if len(forms) == 0 {
		forms = []string{"0"}
	}
	for _, x := range clues.Numbers {
		step := map[bool]float64{true: 1, false: 0.01}[x == math.Trunc(x)]
		for _, near := range []float64{x, x + step, x - step} {
			for _, form := range forms {
				place := digits().FindStringIndex(form)
				texts = append(texts, form[:place[0]]+strconv.FormatFloat(near, 'g', 12, 64)+form[place[1]:])
			}
		}
	}
	return texts
}

// valuesOf returns the texts of a check that a model might give as a value. An option of
// a command, such as --force, is none.
func valuesOf(clues check.Clues) []string {
	return lists.Filter(append(textsOf(clues), clues.Edges...), func(text string) bool { return !strings.HasPrefix(text, "-") })
}

// textsOf returns a check's texts, and one that matches each of its patterns.
func textsOf(clues check.Clues) []string {
	texts := slices.Clone(clues.Texts)
	for _, pattern := range clues.Patterns {
		for sample := range ecma.Samples(pattern, 0) {
			if sample != "" {
				texts = append(texts, sample)
				break
			}
		}
	}
	return texts
}
