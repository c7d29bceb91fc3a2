package eval

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A misfit says how a value fails to meet a schema.
type misfit struct {
	// known has all the issues of a known value. Of any other it has those that are
	// sure to be there, perhaps with a part of their message left out.
	known []schema.Issue
	// list returns the issues as a document sees them.
	list func() sym.Value
	// lines returns them for a message, each on a new line.
	lines func() sym.Value
}

// is reports whether the first issue is known to be of a keyword.
func (wrong *misfit) is(keyword string) bool {
	return len(wrong.known) > 0 && wrong.known[0].Keyword == keyword
}

func knownMisfit(issues []schema.Issue, v sym.Value) *misfit {
	if len(issues) == 0 {
		return nil
	}
	return &misfit{
		issues,
		func() sym.Value { return sym.Computed(issueList(issues), v) },
		func() sym.Value { return sym.Computed(issueLines(issues), v) },
	}
}

// wholeMisfit returns that of a value which is wrong as a whole.
func wholeMisfit(keyword string, message sym.Value) *misfit {
	blank := wholeIssue(keyword, "")
	return &misfit{
		wholeIssue(keyword, sym.Sketch(message)),
		func() sym.Value {
			return sym.List(sym.Overlay(sym.Of(blank[0].Value()), []string{"message"}, []sym.Value{message}))
		},
		func() sym.Value { return sym.Concat(sym.Of(issueLines(blank)), message) },
	}
}

func wholeIssue(keyword, message string) []schema.Issue {
	return []schema.Issue{{Keyword: keyword, Params: value.NewObject(0), Message: message}}
}

func issueList(issues []schema.Issue) *value.Array {
	return value.NewArray(lists.Map(issues, schema.Issue.Value)...)
}

func issueLines(issues []schema.Issue) string {
	var lines strings.Builder
	for _, issue := range issues {
		lines.WriteString("\n  - " + issue.String())
	}
	return lines.String()
}

// check decides whether a value meets a schema, and returns nil if it does.
func (m *machine) check(n *node, contract *schema.Schema, v sym.Value) *misfit {
	if known, ok := v.Known(); ok {
		return knownMisfit(contract.Validate(known), v)
	}
	if m.path.Fits(contract, v, n.pos) {
		return nil
	}
	return m.unknownMisfit("against "+contract.JSON(), contract.Validate, v)
}

// complete is check for a value that first gets the schema's defaults.
func (m *machine) complete(n *node, contract *schema.Schema, v sym.Value) (sym.Value, *misfit) {
	if known, ok := v.Known(); ok {
		filled, issues := contract.Complete(known)
		switch {
		case len(issues) > 0 || filled == known:
			return v, knownMisfit(issues, v)
		case v.Source() == 0:
			return sym.Of(filled), nil
		}
		return m.path.FillDefaults(contract, v, n.pos), nil
	}
	filled := m.path.FillDefaults(contract, v, n.pos)
	if filled.Kind() != sym.OpKind || sym.Identical(filled, v) {
		return filled, m.check(n, contract, filled)
	}
	// Where a default lies deeper than in plain properties, a keyword may be checked
	// before it is filled in. So the filled value does not say whether there are issues.
	issues := func(v value.Value) []schema.Issue {
		_, issues := contract.Complete(v)
		return issues
	}
	name := "with the defaults of " + contract.JSON()
	fits := sym.Func("fits "+name, "a check against a schema with defaults", sym.Boolean, func(v value.Value) value.Value { return len(issues(v)) == 0 })
	if m.path.Decide(m.path.Apply(fits, v), n.pos) {
		return filled, nil
	}
	return filled, m.unknownMisfit(name, issues, v)
}

// unknownMisfit returns that of an unknown value in which validate finds issues.
// name tells that function from any other.
func (m *machine) unknownMisfit(name string, validate func(value.Value) []schema.Issue, v sym.Value) *misfit {
	const what = "the ways in which a value breaks its schema"
	list := sym.Func("issues "+name, what, sym.Array, func(v value.Value) value.Value { return issueList(validate(v)) })
	list.Bound = func(p *sym.Path, _ []sym.Value) sym.Domain { return p.IssueLists() }
	lines := sym.Func("lines of issues "+name, what, sym.String, func(v value.Value) value.Value { return issueLines(validate(v)) })
	return &misfit{sureIssues(validate, v), func() sym.Value { return m.path.Apply(list, v) }, func() sym.Value { return m.path.Apply(lines, v) }}
}

// sureIssues returns the issues with a record's keys, and with its known fields.
func sureIssues(validate func(value.Value) []schema.Issue, v sym.Value) []schema.Issue {
	keys, fields, ok := v.Fields()
	if !ok {
		return nil
	}
	standIn := value.NewObject(len(keys))
	for i, key := range keys {
		known, _ := fields[i].Known()
		standIn.Set(key, known)
	}
	return slices.DeleteFunc(validate(standIn), func(issue schema.Issue) bool {
		return !namesWrongProp(issue) && (issue.InstancePath == "" || sym.Field(v, propOf(issue)).IsUnknown())
	})
}

// invalid returns the failure of a value that does not meet a schema.
func (n *node) invalid(headline string, wrong *misfit) *failure {
	e := n.failureAfter(headline, wrong.lines())
	if e.issues = new(wrong.list()); wrong.is(schema.KeywordLimit) {
		e.Cause, e.fate = workflow.OverBudget, refused
	}
	return e
}
