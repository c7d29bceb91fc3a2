package props

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// declared is what a schema says about each prop.
type declared struct {
	contract *schema.Schema
	root     value.Value
	names    []string
}

func declare(contract *schema.Schema) declared {
	d := declared{contract: contract, root: contract.Resolve(contract.Value())}
	if properties := value.SchemaProperties(d.root); properties != nil {
		d.names = properties.Keys()
	}
	return d
}

// Names lists the props that a schema declares.
func Names(contract *schema.Schema) []string { return declare(contract).names }

// schemaOf returns the schema of one prop, or nil if anything goes.
func (d declared) schemaOf(name string) value.Value {
	sub := value.At(d.root, "properties", name)
	if sub == nil {
		sub = value.At(d.root, "additionalProperties")
	}
	if sub == nil {
		return nil
	}
	return d.contract.Resolve(sub)
}

func (d declared) is(name, kind string) bool { return value.At(d.schemaOf(name), "type") == kind }

// decode returns the value of a prop that was given as text, perhaps several
// times. A list takes each as an item, unless it is given whole; for anything
// else the last counts.
func (d declared) decode(name string, texts []string) value.Value {
	sub := d.schemaOf(name)
	last := d.decodeText(sub, texts[len(texts)-1])
	if _, whole := last.(*value.Array); !d.is(name, "array") || whole && len(texts) == 1 {
		return last
	}
	item := func(text string) value.Value { return d.decodeText(value.At(sub, "items"), text) }
	return value.NewArray(lists.Map(texts, item)...)
}

func (d declared) decodeText(sub value.Value, text string) value.Value {
	if sub == nil || d.contract.Accepts(sub, text) || value.At(sub, "type") == "string" {
		return text
	}
	if v, err := value.Parse(text); err == nil {
		return v
	}
	return text // validation will say what is wrong with it
}

func (d declared) checkName(name string) error {
	if slices.Contains(d.names, name) || !value.SchemaClosed(d.root) {
		return nil
	}
	return fmt.Errorf("the document has no prop %q; %s", name, suggest(name, d.names))
}

func (d declared) byFlag(flag string) (string, error) {
	flagOf := func(name string) string { return flagPrefix + kebab(name) }
	found := lists.Filter(d.names, func(name string) bool { return flagOf(name) == flag })
	switch len(found) {
	case 0:
		return "", fmt.Errorf("unrecognized option: %s — the document declares no such property; %s", flag, suggest(flag, lists.Map(d.names, flagOf)))
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("properties %q and %q both generate %s; write %[1]s=VALUE instead", found[0], found[1], flag)
}

func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "it takes none"
	}
	return source.Suggest("%s", word, known, "it takes "+strings.Join(known, ", "))
}

// explain words an issue for somebody who is typing props.
func (d declared) explain(issue schema.Issue) string {
	missing := value.As[string](issue.Params, "missingProperty")
	extra := value.As[string](issue.Params, "additionalProperty")
	switch {
	case issue.InstancePath == "" && issue.Keyword == "required":
		return fmt.Sprintf("the prop %q is required; give it as %s=VALUE after the document, or in --props FILE", missing, missing)
	case issue.InstancePath == "" && issue.Keyword == "additionalProperties":
		return fmt.Sprintf("the document has no prop %q; %s", extra, suggest(extra, d.names))
	}
	return "the props do not fit the document's schema: " + issue.String()
}

// kebab spells myName and my_name as my-name.
func kebab(name string) string {
	var spelled strings.Builder
	var previous rune
	separates := func(r rune) bool { return r == '_' || unicode.IsSpace(r) }
	for _, r := range name {
		startsWord := 'A' <= r && r <= 'Z' && ('a' <= previous && previous <= 'z' || '0' <= previous && previous <= '9')
		if startsWord || separates(r) && !separates(previous) {
			spelled.WriteByte('-')
		}
		if previous = r; !separates(r) {
			spelled.WriteRune(unicode.ToLower(r))
		}
	}
	return spelled.String()
}

func envName(name string) string {
	return envVariable + "_" + strings.ToUpper(strings.ReplaceAll(kebab(name), "-", "_"))
}
