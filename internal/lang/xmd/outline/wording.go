package outline

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// maxGist is how many characters of a user's text a sentence quotes.
const maxGist = 120

// gist quotes the text among nodes, or returns "" if there is none. Of a long
// text it quotes the longest paragraph of the author's own words, since the
// start of a prompt is often only headings and inserted material.
func gist(nodes []syntax.Node) string {
	var whole strings.Builder
	for _, node := range nodes {
		if text, ok := node.(*syntax.Text); ok {
			whole.WriteString(text.Text + " ")
		}
	}
	line := words.OneLine(whole.String())
	if line == "" {
		return ""
	}
	if len(line) > maxGist {
		paragraphs := strings.Split(whole.String(), "\n\n")
		longest := slices.MaxFunc(paragraphs, func(a, b string) int { return ownWords(a) - ownWords(b) })
		if at := strings.Index(line, words.OneLine(longest)); at > 0 {
			line = "… " + line[at:]
		}
	}
	return `"` + words.Excerpt(line, maxGist) + `"`
}

func ownWords(paragraph string) int {
	return len(slices.DeleteFunc(strings.Fields(paragraph), func(word string) bool { return strings.ContainsAny(word, "{}#:") }))
}

// describe returns an attribute's value as a noun phrase.
func describe(a *syntax.Attr) string {
	if a == nil {
		return "(not set)"
	}
	program := static.Program(a)
	if program == nil {
		if a.Form == syntax.Expression {
			return code(a.Source)
		}
		return describeValue(a.Literal)
	}
	if v, ok := static.Evaluate(program.Root); ok {
		return describeValue(v)
	}
	return operand(program, program.Root)
}

func describeValue(v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case *value.Array:
		parts = lists.Map(v.Items, value.JSON)
	case *value.Object:
		for key, field := range v.All() {
			parts = append(parts, key+" "+value.JSON(field))
		}
	}
	if len(parts) == 0 {
		return words.Excerpt(value.JSON(v), maxGist)
	}
	return words.Excerpt(words.List(parts, "and"), 2*maxGist)
}

func code(source string) string { return "`" + words.Excerpt(source, maxGist) + "`" }

// named returns a phrase such as "the agent claude" or "the agent named by the
// prop planner".
func named(noun string, a *syntax.Attr) string {
	if a != nil && a.Form == syntax.Quoted {
		return "the " + noun + " " + a.Source
	}
	return "the " + noun + " named by " + describe(a)
}

// shortName returns the word that stands for an attribute's value in a label.
func shortName(a *syntax.Attr) string {
	if a == nil {
		return describe(a)
	}
	return words.Excerpt(strings.TrimPrefix(a.Source, "props."), 30)
}

// demand says what an element's schema asks for, to follow "must".
func (b *builder) demand(e *syntax.Element) string {
	declared := b.bindings.Schema(e)
	var fields []string
	for name, field := range value.SchemaProperties(declared).All() {
		kind := holds(field)
		if !value.SchemaRequires(declared, name) {
			kind += "; optional"
		}
		fields = append(fields, name+" ("+kind+")")
	}
	switch {
	case fields != nil:
		return "give " + words.List(fields, "and")
	case declared != nil:
		return "be " + holds(declared)
	}
	return "fit " + named("schema", e.Attr("schema"))
}

func propSentences(doc *eval.Document) []string {
	declared := doc.Props.Value()
	var needed, says []string
	for name, prop := range value.SchemaProperties(declared).All() {
		phrase := name + " (" + holds(prop) + ")"
		switch fallback := value.At(prop, "default"); {
		case fallback != nil:
			says = append(says, "It takes the prop "+phrase+", by default "+words.Excerpt(value.JSON(fallback), maxGist)+".")
		case value.SchemaRequires(declared, name):
			needed = append(needed, phrase)
		default:
			says = append(says, "It may be given the prop "+phrase+".")
		}
	}
	if needed == nil {
		return says
	}
	return append([]string{"It must be given " + words.List(needed, "and") + "."}, says...)
}

// holds says what a schema accepts, as in "a whole number".
func holds(schema value.Value) string {
	if choices, ok := value.At(schema, "enum").(*value.Array); ok {
		return words.List(lists.Map(choices.Items, value.JSON), "or")
	}
	kind, named := value.At(schema, "type").(string)
	if !named {
		return "a value"
	}
	return words.Type(kind)
}
