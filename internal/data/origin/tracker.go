package origin

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Facts takes what a tracker finds out. The search implements it.
type Facts interface {
	// Parsed says that the reply or the command's output at one site is parsed at another.
	Parsed(turn uint64, parse Site, contract *schema.Schema)
	// Compared says that a part is compared with a constant at pos: for order if
	// ordered is set, else for equality.
	Compared(part Ref, constant value.Value, ordered bool, pos source.Pos)
	// Tested says that a part's truthiness matters.
	Tested(part Ref)
	// Inspected says that a part is computed with, and not merely passed on.
	Inspected(part Ref)
	// Steers says that what happens at pos can depend on a part in any way.
	Steers(part Ref, pos source.Pos)
	// Validated says that a part must meet a further schema at pos.
	Validated(part Ref, node value.Value, pos source.Pos)
}

// A Tracker turns what a run does with tainted values into [Facts].
type Tracker struct {
	Facts Facts
	// Computes, if set, hears of each computation that stand-ins may not put to the
	// test: no stand-in shows a change of case. Equal recipes give equal results.
	Computes func(recipe string, taint *Taint, pos source.Pos)
}

// Compute reports a computation on a tainted value to [Tracker.Computes].
func (tr *Tracker) Compute(taint *Taint, pos source.Pos, recipe func() string) {
	if tr != nil && tr.Computes != nil && taint != nil {
		tr.Computes(recipe(), taint, pos)
	}
}

// Reply returns the taint of the text that an agent gave at a site.
func (tr *Tracker) Reply(site Site, text string) *Taint {
	if tr == nil {
		return nil
	}
	return newTaint(exact, []Ref{{Site: site.ID}}, text)
}

// Result returns the taint of a command's result, which has the fields exitCode,
// stdout and stderr.
func (tr *Tracker) Result(site Site, stdout string) *Taint {
	if tr == nil {
		return nil
	}
	var result *Taint
	whole := tr.Response(site)
	printed := newTaint(exact, []Ref{{site.ID, "/" + Printed}}, stdout)
	return result.With("exitCode", whole.Field("exitCode")).With("stdout", printed).With("stderr", whole.Field("stderr"))
}

// Response returns the taint of a person's answer.
func (tr *Tracker) Response(site Site) *Taint { return tr.Reply(site, "") }

// Parse reports that text is parsed as JSON and validated, whether or not that
// succeeds. It returns the taint of the parsed value. Success itself needs no
// taint: the search tries replies that fail.
func (tr *Tracker) Parse(site Site, text string, taint *Taint, contract *schema.Schema) *Taint {
	if tr == nil || taint == nil {
		return nil
	}
	if refs := taint.leaves(); len(refs) == 1 && refs[0].parsable() {
		tr.Facts.Parsed(refs[0].Site, site, contract)
		// What becomes of a reply that is no JSON to begin with does not matter.
		if strings.TrimSpace(text) == strings.TrimSpace(taint.reply) || !strings.ContainsAny(taint.reply, `{["`) {
			return newTaint(exact, []Ref{{Site: site.ID}}, "")
		}
	}
	tr.Steer(taint, site.Pos)
	return tr.Derive(taint)
}

// parsable reports whether the search can fit a part to the schema that parses it.
func (r Ref) parsable() bool {
	return (r.Path == "" || r.Path == "/"+Printed) && !slices.Contains(Unknowns(), Unknown(r.Site))
}

// Derive returns the taint of a value computed from others in an unknown way.
func (tr *Tracker) Derive(inputs ...*Taint) *Taint {
	if tr == nil {
		return nil
	}
	var all *Taint
	for _, t := range inputs {
		all = union(derived, all, t)
	}
	for _, r := range all.leaves() {
		tr.Facts.Inspected(r)
	}
	return all
}

// Compare returns the taint of comparing a value with an untainted primitive.
// For a part of a reply that is nil, since the search then tries values below,
// at and above the constant.
func (tr *Tracker) Compare(taint *Taint, constant value.Value, ordered bool, pos source.Pos) *Taint {
	if tr == nil || taint == nil {
		return nil
	}
	if taint.form == exact {
		tr.Facts.Compared(taint.refs[0], constant, ordered, pos)
		return nil
	}
	if taint.form == record && !ordered {
		return nil // an object equals no primitive, whatever it holds
	}
	if len(taint.refs) == 1 {
		tr.Facts.Compared(taint.refs[0], constant, ordered, pos) // worth trying, though it proves nothing
	}
	return tr.Derive(taint)
}

// Length returns the taint of the length of a text or a list.
func (tr *Tracker) Length(taint *Taint) *Taint {
	if tr == nil || taint == nil {
		return nil
	}
	if taint.form == quoted || taint.form == wording {
		return tr.Derive(taint, taint.spread)
	}
	if taint.form == exact {
		tr.Facts.Inspected(taint.refs[0])
	}
	return taint.Field(Length)
}

// Search returns the taint of looking for a needle in text.
func (tr *Tracker) Search(text *Taint, needle string, needleTaint *Taint, pos source.Pos) *Taint {
	switch {
	case tr == nil:
		return nil
	case text != nil && text.form == wording && !needleTaint.Computed():
		tr.Derive(needleTaint) // which reply is quoted now matters, but not what it says
		return tr.Derive(text)
	case text != nil && len(text.refs) == 1 && needleTaint == nil:
		tr.Facts.Compared(text.refs[0], needle, false, pos) // worth trying, though it proves nothing
	}
	return tr.Derive(text, needleTaint)
}

// Test returns the taint of a value's truthiness.
func (tr *Tracker) Test(taint *Taint) *Taint {
	if tr == nil || taint == nil || taint.form == record {
		return nil
	}
	if taint.form == exact {
		tr.Facts.Tested(taint.refs[0])
		return nil
	}
	return tr.Derive(taint)
}

// Choose returns the taint of a value that a condition picked. A part of a reply
// stays just that, and the condition counts as a branch; any other value carries
// the doubt along, which costs nothing unless it later steers the run.
func (tr *Tracker) Choose(picked, condition *Taint, pos source.Pos) *Taint {
	if condition == nil {
		return picked
	}
	if picked != nil && (picked.form == exact || picked.form == record) {
		tr.Steer(condition, pos)
		return picked
	}
	return tr.Derive(picked, condition.Deciding())
}

// Branch reports that the run branches on a value's truthiness.
func (tr *Tracker) Branch(taint *Taint, pos source.Pos) { tr.Steer(tr.Test(taint), pos) }

// Steer reports that a value as a whole decides what happens: it names an
// agent, a session or a file, bounds a loop, or is matched against a pattern.
func (tr *Tracker) Steer(taint *Taint, pos source.Pos) {
	if tr == nil {
		return
	}
	for _, r := range taint.leaves() {
		tr.Facts.Steers(r, pos)
	}
}

// Validate reports that props or a returned value are checked against a schema,
// which is a branch too: the check can end the run.
func (tr *Tracker) Validate(taint *Taint, contract *schema.Schema, pos source.Pos) {
	if tr != nil && contract != nil {
		tr.validate(taint, contract.Value(), pos)
	}
}

func (tr *Tracker) validate(taint *Taint, node value.Value, pos source.Pos) {
	if taint == nil {
		return
	}
	keywords, _ := node.(*value.Object)
	if taint.form == exact {
		if _, test, _ := taint.refs[0].Selection(); test == "" {
			tr.Facts.Validated(taint.refs[0], node, pos)
			return
		}
	}
	if taint.form != record {
		tr.validateInside(taint, keywords, pos)
	}
	for keyword := range keywords.All() {
		if !ChecksShapeOnly(keyword) {
			tr.Steer(taint, pos)
			return
		}
	}
	declared := value.SchemaProperties(keywords)
	for _, f := range taint.fields {
		sub, ok := declared.Get(f.name)
		if !ok {
			if sub, ok = keywords.Get("items"); !ok {
				sub, _ = keywords.Get("additionalProperties")
			}
		}
		tr.validate(f.taint, sub, pos)
	}
}

// validateInside looks for demands on the fields and items of a value whose parts
// cannot be told apart.
func (tr *Tracker) validateInside(taint *Taint, keywords *value.Object, pos source.Pos) {
	for name, sub := range value.SchemaProperties(keywords).All() {
		tr.validate(taint.Field(name), sub, pos)
	}
	if sub, ok := keywords.Get("items"); ok {
		tr.validate(taint.Index(0), sub, pos)
	}
}

// ChecksShapeOnly reports whether a schema keyword is blind to the content of
// strings and numbers, and to the length of lists.
func ChecksShapeOnly(keyword string) bool {
	switch keyword {
	case "type", "properties", "required", "additionalProperties", "items", "definitions", "$defs",
		"$schema", "$id", "$comment", "title", "description", "default", "examples", "format":
		return true
	}
	return false
}
