package rerun

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// A request with no schema says in words what it wants, and the invariants show what
// the program reads of the reply. What is guessed from those is only more to try.

var (
	instruction = regexp.MustCompile(`(?i)\b(?:answer|reply|respond|say|output|print|return|write|end|finish|start|begin)\b(?:[^.\n]|\.\S)*`)
	// The ways to mark out a word in an instruction: <tags>, quotes, CAPITALS, and "this or that".
	markedWord  = regexp.MustCompile("(<\\w+>[^<>\n]{1,40}</\\w+>)|(?:^|\\W)[\"'`]([^\"'`\n]{1,40})[\"'`]|\\b(\\p{Lu}[\\p{Lu}_]+(?:: ?\\p{Lu}+| \\p{Lu}{2,})?)\\b")
	alternative = regexp.MustCompile(`((?:[\w-]+, )*[\w-]+,? or [\w-]+)\W*(?:$|[,;(])`)
	emphasis    = []string{"JSON", "ONLY", "NOT", "DO NOT", "MUST", "EXACTLY", "ALWAYS", "NEVER", "OR", "AND", "ONE", "API", "URL", "PR", "ID"}

	sketch      = regexp.MustCompile(`(?is)\b(?:json|answer|reply|respond|output|print|return)\b[^{}]{0,200}(\{[^{}]*\})`)
	sketchField = regexp.MustCompile(`["']?(\w+)["']?\s*:\s*(\[[^\]]*\]|(?:"[^"]*"|[^,}"])+)`)
	quotedValue = regexp.MustCompile(`"([^"]*)"`)
	numberRange = regexp.MustCompile(`(\d+)\s*(?:-|–|\.\.|to)\s*(\d+)`)
)

// speltIn returns the words that some prompts ask a reply to have.
func speltIn(prompts []string) (spelt []string) {
	const most = 6
	for _, prompt := range prompts {
		for _, sentence := range instruction.FindAllString(prompt, -1) {
			before := len(spelt)
			for _, match := range markedWord.FindAllStringSubmatch(sentence, -1) {
				if word := match[1] + match[2] + match[3]; !slices.Contains(emphasis, word) {
					spelt = append(spelt, word)
				}
			}
			if match := alternative.FindStringSubmatch(sentence); match != nil && len(spelt) == before {
				spelt = append(spelt, separator.Split(match[1], most)...)
			}
		}
	}
	spelt = lists.Unique(spelt)
	return spelt[:min(len(spelt), most)]
}

// sketchedIn returns the properties of the object that some prompts ask for by an
// example, such as {"ok": true|false, "score": 0-10}, as JSON. It returns "" for none.
func sketchedIn(prompts []string) string {
	for _, prompt := range prompts {
		match := sketch.FindStringSubmatch(prompt)
		if match == nil {
			continue
		}
		properties := value.NewObject(0)
		for _, field := range sketchField.FindAllStringSubmatch(match[1], -1) {
			properties.Set(field[1], schemaOfSketch(strings.TrimSpace(field[2])))
		}
		if properties.Len() > 0 {
			return value.JSON(properties)
		}
	}
	return ""
}

func schemaOfSketch(text string) *value.Object {
	quoted := lists.Map(quotedValue.FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
	if len(quoted) == 1 {
		quoted = lists.Map(strings.Split(quoted[0], "|"), strings.TrimSpace)
	}
	has := func(words ...string) bool {
		return len(quoted) == 0 && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch bounds := numberRange.FindStringSubmatch(text); {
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

// mentioned returns the texts of the invariants that read an agent's replies.
func (m *menus) mentioned(agent string) (texts []string) {
	for _, c := range m.invariants {
		if (c.Uses("said") || c.Uses("reply")) && slices.ContainsFunc(c.Mentions(), func(m check.Mention) bool { return m.Kind == check.Conversation && m.Name == agent }) {
			texts = append(texts, textsOf(c.Clues())...)
		}
	}
	return lists.Unique(texts)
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
