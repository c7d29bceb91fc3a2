package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A question is a condition in words.
type question struct {
	clause string // to follow "if"
	// absence has a sentence, after a space, for each way in which a missing
	// field settles it.
	absence string
}

func (b *builder) question(a *syntax.Attr) question {
	program := static.Condition(a)
	if program == nil {
		return question{clause: describe(a) + " holds"}
	}
	return question{b.clause(program, program.Root, true), absence(program.Root)}
}

// clause says that a node is true, or else that it is false. What is too
// intricate for words is quoted as code.
func (b *builder) clause(p *expr.Program, n *expr.Node, holds bool) string {
	switch {
	case n.Kind == expr.Unary && n.Op == "!":
		return b.clause(p, n.Kids[0], !holds)
	case n.IsLogical():
		parts := make([]string, len(n.Kids))
		for i, kid := range n.Kids {
			if parts[i] = b.clause(p, kid, holds); mixes(n, kid) {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return strings.Join(parts, either((n.Op == "&&") == holds, " and ", " or "))
	case n.Kind == expr.Binary && verbs[n.Op] != nil:
		return operand(p, n.Kids[0]) + " " + verbs[n.Op][holds] + " " + operand(p, n.Kids[1])
	case n.Kind == expr.Call && len(n.Kids) == 2 && n.Kids[0].Kind == expr.Member && verbs["."+n.Kids[0].Op] != nil:
		return operand(p, n.Kids[0].Kids[0]) + " " + verbs["."+n.Kids[0].Op][holds] + " " + operand(p, n.Kids[1])
	case n.Kind == expr.Member && n.Op == "length":
		return operand(p, n.Kids[0]) + either(holds, " is not empty", " is empty")
	case static.Path(n) != nil && b.isText(static.Path(n)):
		return operand(p, n) + either(holds, " is not empty", " is empty")
	}
	return operand(p, n) + either(holds, " is true", " is false")
}

// mixes reports whether a part of a logical operation needs parentheses.
func mixes(whole, part *expr.Node) bool {
	negated := false
	for part.Kind == expr.Unary && part.Op == "!" {
		part, negated = part.Kids[0], !negated
	}
	return part.IsLogical() && (part.Op != whole.Op) != negated
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// verbs words each comparison and method, where it holds and where it does not.
var verbs = map[string]map[bool]string{
	"===":         {true: "is", false: "is not"},
	"==":          {true: "is", false: "is not"},
	"!==":         {true: "is not", false: "is"},
	"!=":          {true: "is not", false: "is"},
	"<":           {true: "is less than", false: "is not less than"},
	">":           {true: "is more than", false: "is not more than"},
	"<=":          {true: "is at most", false: "is not at most"},
	">=":          {true: "is at least", false: "is not at least"},
	".includes":   {true: "contains", false: "does not contain"},
	".startsWith": {true: "starts with", false: "does not start with"},
	".endsWith":   {true: "ends with", false: "does not end with"},
}

func operand(p *expr.Program, n *expr.Node) string {
	path := static.Path(n)
	switch {
	case n.Kind == expr.Literal:
		return value.JSON(n.Value)
	case n.Kind == expr.Member && n.Op == "length":
		return "the length of " + operand(p, n.Kids[0])
	case len(path) > 1 && path[0] == "props":
		return "the prop " + strings.Join(path[1:], ".")
	case path != nil:
		return strings.Join(path, ".")
	}
	return code(p.Text(n))
}

// isText reports whether a name or field is known to hold text.
func (b *builder) isText(path []string) bool {
	schema := b.bindings.Shape(b.workflow, b.doc, path[0])
	for _, field := range path[1:] {
		schema = value.At(schema, "properties", field)
	}
	return value.At(schema, "type") == "string"
}

// absence says what each field's absence does to a condition, where that alone
// decides it.
func absence(root *expr.Node) string {
	var fields []string
	for n := range root.All() {
		if field := n.Op + "." + strings.Join(n.Path, "."); n.Kind == expr.Name && len(n.Path) > 0 && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	var sentences strings.Builder
	for _, answer := range []sym.Truth{sym.No, sym.Yes} {
		deciding := slices.DeleteFunc(slices.Clone(fields), func(field string) bool {
			return strings.HasSuffix(field, ".length") || answer != static.Decide(root, func(n *expr.Node) sym.Truth { return without(field, n) })
		})
		if len(deciding) > 0 {
			fmt.Fprintf(&sentences, " If %s is absent, the condition %s.", words.List(deciding, "or"), either(answer == sym.Yes, "holds", "does not hold"))
		}
	}
	return sentences.String()
}

// without answers a simple condition, given only that a field is absent.
func without(field string, n *expr.Node) sym.Truth {
	isField := func(n *expr.Node) bool { return strings.Join(static.Path(n), ".") == field }
	switch {
	case isField(n):
		return sym.No
	case n.Kind == expr.Binary && verbs[n.Op] != nil && isField(n.Kids[0]) && n.Kids[1].Value != nil:
		return sym.TruthOf(strings.HasPrefix(n.Op, "!"))
	}
	return sym.Maybe
}
