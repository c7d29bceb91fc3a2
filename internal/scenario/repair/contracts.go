package repair

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// knowledge is what attempts have found out about a workflow. A Markdown document
// shows which schema a reply must meet only by validating one.
type knowledge struct {
	wordLists
	byVisit  map[visit]*schema.Schema
	byStep   map[step]*schema.Schema
	probed   map[step]bool // it has had JSON, to see whether that is validated
	compiled map[string]*schema.Schema
	names    map[workflow.Workflow]workflow.Names
}

type visit struct {
	step   step
	number int
}

func newKnowledge() *knowledge {
	return &knowledge{
		wordLists: wordLists{},
		byVisit:   map[visit]*schema.Schema{}, byStep: map[step]*schema.Schema{}, probed: map[step]bool{},
		compiled: map[string]*schema.Schema{}, names: map[workflow.Workflow]workflow.Names{},
	}
}

// compile returns the schema that a text spells, or nil. Equal texts give the same one.
func (k *knowledge) compile(text string) *schema.Schema {
	compiled, found := k.compiled[text]
	if !found {
		if declared, err := value.Parse(text); err == nil {
			compiled, _ = schema.CompileForeign(declared) // the workflow reports a bad one
		}
		k.compiled[text] = compiled
	}
	return compiled
}

func (k *knowledge) contract(e *exchange) *schema.Schema {
	if e.step.pos.File == "" { // the conversation's other requests may be other steps
		return k.byVisit[visit{e.step, e.visit}]
	}
	return cmp.Or(k.byVisit[visit{e.step, e.visit}], k.byStep[e.step])
}

// learn takes in what an attempt showed, and reports whether it would have
// responded otherwise had it known.
func (k *knowledge) learn(a *attempt) (outdated bool) {
	for _, e := range a.exchanges {
		if e.probe && !k.probed[e.step] {
			k.probed[e.step], outdated = true, true
		}
		if e.met != nil && e.met != e.expected {
			k.byVisit[visit{e.step, e.visit}], k.byStep[e.step] = e.met, e.met
			outdated = outdated || e.old == nil || len(issues(e.cue.Text, e.met)) > 0
		}
	}
	return outdated
}

// validating hears that the run is about to validate something, and works out
// which response that is: the one with most of the schema's fields, or else the latest.
func (a *attempt) validating(noted *schema.Schema) {
	if a.current == nil {
		return
	}
	contract := a.known.compile(noted.JSON())
	if contract == nil {
		return
	}
	var best *exchange
	most := -1
	for _, e := range slices.Backward(a.exchanges) {
		if e.met == contract && best == nil {
			best, most = e, 0 // it is validated once more, unless an earlier one still waits
		}
		if e.met != nil {
			continue
		}
		if doc, ok := findJSON(e.cue.Text); ok && knownFields(doc.value, contract) > most {
			best, most = e, knownFields(doc.value, contract)
		}
	}
	if best != nil {
		best.met = contract
	}
}

func knownFields(v value.Value, contract *schema.Schema) int {
	declared := value.SchemaProperties(contract.Resolve(contract.Value())).Keys()
	return lists.Count(value.ObjectAt(v).Keys(), func(name string) bool { return slices.Contains(declared, name) })
}

// issues says how a response fails a contract.
func issues(text string, contract *schema.Schema) []schema.Issue {
	doc, ok := findJSON(text)
	if !ok {
		return []schema.Issue{{Message: "must be JSON"}}
	}
	return contract.Validate(doc.value)
}

// fallsShort reports whether a response is not meant to meet any contract.
func fallsShort(cue providers.Cue) bool { return cue.Failure != "" || cue.Refused || cue.Cut }

// fits reports whether a response looks meant for a contract, even if it fails it.
func fits(cue providers.Cue, contract *schema.Schema) bool {
	if contract == nil || fallsShort(cue) || len(cue.Calls) > 0 {
		return true
	}
	doc, ok := findJSON(cue.Text)
	return ok && (knownFields(doc.value, contract) > 0 || len(contract.Validate(doc.value)) == 0)
}
