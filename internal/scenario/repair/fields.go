package repair

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// A fieldChange adds a field to a response, takes one out, or renames one.
type fieldChange struct {
	from, to string      // the names before and after; one may be empty
	value    value.Value // of an added field
}

// mend applies mendFields to a response's text, and to the arguments of its calls.
func (a *attempt) mend(cue providers.Cue, e *exchange) (_ providers.Cue, changes []fieldChange) {
	if fallsShort(cue) {
		return cue, nil
	}
	if e.expected != nil && len(cue.Calls) == 0 {
		cue.Text, changes = a.mendFields(cue.Text, e.expected)
	}
	cue.Calls = slices.Clone(cue.Calls)
	for i, call := range cue.Calls {
		if contract := a.changedTool(e, call.Name); contract != nil {
			text, more := a.mendFields(call.Arguments, contract)
			cue.Calls[i].Arguments, changes = text, append(changes, more...)
		}
	}
	return cue, changes
}

// mendFields gives a response the fields that its contract has come to require,
// and takes out those that it no longer allows. It changes no value.
//
// A scenario may leave out a field on purpose. But either the contract required
// that field before or it did not, so one choice holds for all the responses.
func (a *attempt) mendFields(text string, contract *schema.Schema) (string, []fieldChange) {
	doc, ok := findJSON(text)
	if !ok {
		return text, nil
	}
	var missing, unwanted [][]string
	for _, issue := range contract.Validate(doc.value) {
		if issue.Pointer() == issue.InstancePath || a.past.complainedOf(issue.Message) {
			continue
		}
		path := lists.Map(strings.Split(issue.Pointer(), "/")[1:], value.UnescapeToken)
		_, general := partAt(contract, path)
		switch {
		case a.choose(choice{about: mending, contract: contract.JSON(), field: general, options: 2}) > 0:
		case issue.Keyword == "required":
			missing = append(missing, path)
		default:
			unwanted = append(unwanted, path)
		}
	}
	var changes []fieldChange
	for _, path := range missing {
		parent, name := path[:len(path)-1], path[len(path)-1]
		part, general := partAt(contract, path)
		about := choice{about: inventing, contract: contract.JSON(), field: general}
		beside := func(other []string) bool { return slices.Equal(other[:len(other)-1], parent) }
		if old := lists.Find(unwanted, beside); lists.Count(unwanted, beside) == 1 && lists.Count(missing, beside) == 1 && contract.Accepts(part, doc.at(old)) {
			doc.rename(old, name)
			changes, unwanted = append(changes, fieldChange{from: old[len(old)-1], to: name}), slices.DeleteFunc(unwanted, beside)
		} else if v, ok := a.inventValue(about, contract, part, name); ok && doc.add(parent, name, v) {
			changes = append(changes, fieldChange{to: name, value: v})
		}
	}
	for _, path := range unwanted {
		if doc.remove(path) {
			changes = append(changes, fieldChange{from: path[len(path)-1]})
		}
	}
	return doc.text, changes
}
