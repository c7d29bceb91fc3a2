package repair

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// maxValues bounds those that are tried for one field or text.
const maxValues = 24

// invent makes up the response to a request that the past does not have.
func (a *attempt) invent(e *exchange) providers.Cue {
	about := choice{about: inventing, step: e.step}
	if e.line {
		lines := choicesOf(e.request.Request)
		about.field, about.options = "(line)", len(lines)
		return providers.Cue{Text: lines[a.choose(about)]}
	}
	plain, json := providers.Cue{}, "{}"
	if e.request.Kind == trace.Turn {
		plain.Text = "A reply of " + e.request.Agent + "."
	}
	if e.expected != nil {
		if v, ok := a.inventValue(about, e.expected, e.expected.Value(), "text"); ok {
			json = value.JSON(v)
		}
	}
	if e.met != nil { // the request itself demands JSON
		return providers.Cue{Text: json}
	}
	forms := []providers.Cue{{Text: json}, {Text: "```json\n" + json + "\n```"}}
	if e.expected == nil {
		// JSON goes to one step at a time, so that it is plain whose is validated.
		probing := slices.ContainsFunc(a.exchanges, func(e *exchange) bool { return e.probe })
		if e.probe = !probing && !a.known.probed[e.step]; !e.probe {
			forms = slices.Insert(forms, 0, plain)
		}
		for _, constant := range a.constants() {
			if text, isText := constant.(string); isText && len(forms) < maxValues {
				forms = append(forms, providers.Cue{Text: text})
			}
		}
	}
	if e.request.Kind == trace.Command {
		forms = append(forms, providers.Cue{Text: forms[0].Text, ExitCode: 1})
	}
	about.field, about.options = "(form)", len(forms)
	return forms[a.choose(about)]
}

// inventValue returns a value that a part of a contract accepts. Each field in
// it is a choice of its own.
func (a *attempt) inventValue(about choice, contract *schema.Schema, part value.Value, name string) (value.Value, bool) {
	example, ok := contract.Example(part, "Some "+name+".")
	if !ok {
		return nil, false
	}
	resolved := contract.Resolve(part)
	object := value.ObjectAt(example)
	if object == nil {
		values := a.variants(contract, resolved, example, name)
		about.options = len(values)
		return values[a.choose(about)], true
	}
	for field, sub := range value.SchemaProperties(resolved).All() {
		if _, needed := object.Get(field); !needed && about.field != "" {
			continue // optional fields may nest without end
		}
		inner, changed := about, object.Clone()
		inner.field += "/" + field
		if v, ok := a.inventValue(inner, contract, sub, field); ok {
			if changed.Set(field, v); contract.Accepts(part, changed) {
				object = changed
			}
		}
	}
	return object, true
}

// variants lists an example, and other values that may send a run another way.
func (a *attempt) variants(contract *schema.Schema, part, example value.Value, name string) []value.Value {
	values := slices.Concat([]value.Value{example}, value.ItemsAt(part, "enum"), []value.Value{true, false, value.NewArray()})
	if _, isNumber := example.(float64); isNumber {
		values = append(values, 0.0, cmp.Or(value.At(part, "minimum"), example), cmp.Or(value.At(part, "maximum"), example))
	}
	for _, constant := range a.constants() {
		if n, isNumber := constant.(float64); isNumber {
			values = append(values, n, n+1, n-1)
		} else if text, _ := constant.(string); text != name {
			values = append(values, constant)
		}
	}
	var accepted []value.Value
	for _, v := range append(values, "", nil) {
		if len(accepted) < maxValues && !value.Contains(accepted, v) && contract.Accepts(part, v) {
			accepted = append(accepted, v)
		}
	}
	return accepted
}

// constants lists what the workflow's conditions compare with.
func (j *job) constants() []value.Value {
	if j.comparedWith != nil {
		return j.comparedWith
	}
	j.comparedWith = []value.Value{}
	var documents []string
	for _, run := range j.past.runs {
		documents = append(documents, run.Workflow.Documents()...)
	}
	for _, document := range lists.Unique(documents) {
		contents, _ := j.suite.Language.Inspect(j.suite.Project.Tree, document) // it has loaded
		j.comparedWith = append(j.comparedWith, contents.ComparedWith...)
	}
	return j.comparedWith
}

// partAt returns the part of a contract that describes the value at a path, and
// the path with * for each index.
func partAt(contract *schema.Schema, path []string) (part value.Value, general string) {
	part = contract.Value()
	for _, key := range path {
		resolved := contract.Resolve(part)
		if _, err := strconv.Atoi(key); err == nil && value.ObjectAt(resolved, "items") != nil {
			part, general = value.At(resolved, "items"), general+"/*"
			continue
		}
		part, general = cmp.Or(value.At(resolved, "properties", key), value.Value(true)), general+"/"+key
	}
	return part, general
}
