package mutate

import (
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A script is JavaScript at some offset of the document.
type script struct {
	*expr.Program
	m      *mutator
	offset int
	at     place
}

// script returns an attribute's JavaScript, or nil if it has none that parses.
func (m *mutator) script(a *syntax.Attr, at place) *script {
	if a == nil || a.Form != syntax.Expression && a.Form != syntax.JSON {
		return nil
	}
	program, err := expr.Compile(a.Source)
	if err != nil {
		return nil
	}
	// The braces stand for parentheses, so "a) && (b" runs. No edit of a part is safe there.
	if _, err := expr.Compile("[" + a.Source + "\n]"); err != nil {
		return nil
	}
	return &script{program, m, a.Value.Start, at}
}

func (s *script) span(n *expr.Node) syntax.Span {
	return syntax.Span{Start: s.offset + n.Start, End: s.offset + n.End}
}

// enclosed returns a node's source with the parentheses around it.
func (s *script) enclosed(n *expr.Node) string {
	start, end := s.Parenthesized(n)
	return s.Source[start:end]
}

func (s *script) replace(operator string, n *expr.Node, text string) {
	if s.Text(n) != "" {
		s.m.replace(operator, s.at, s.span(n), text)
	}
}

func (m *mutator) attributes(e *syntax.Element, at place) {
	for _, a := range e.Attrs {
		s := m.script(a, at)
		if s == nil || e.Attr(a.Name) != a {
			continue
		}
		if e.Name == "If" && a.Name == "condition" {
			s.condition(s.Root)
		}
		s.logic(s.Root)
	}
}

func (m *mutator) block(b *syntax.Block, among siblings, at place) {
	if !static.IsEval(b) {
		m.add("drop-command", at, b.Start, b.Source, "", m.removing(among))
		for _, name := range static.Binds(b) {
			at.scope.bind(name, commandType())
		}
		return
	}
	program, err := expr.CompileBlock(b.Source)
	if err != nil {
		return
	}
	for _, name := range program.Exports() {
		at.scope.bind(name, nil)
	}
	s := &script{program, m, b.Code.Start, at}
	for _, statement := range program.Root.Kids {
		s.logic(statement)
		if statement.Kind == expr.Declaration {
			at.scope.bind(statement.Op, m.defined(at.scope.typeOf(statement.Kids[0]), s.span(statement.Kids[0])))
		}
	}
}

// condition forces a branch each way, and negates each operand that picks it.
func (s *script) condition(n *expr.Node) {
	for _, forced := range []bool{true, false} {
		if n.Kind != expr.Literal || value.Truthy(n.Value) != forced {
			s.replace("force-branch", n, value.String(forced))
		}
	}
	if n.Kind != expr.Literal && !n.IsLogical() {
		s.negate(n)
	}
}

// logic mutates every logical operator, comparison and choice under a node.
func (s *script) logic(root *expr.Node) {
	for n := range root.All() {
		switch {
		case n.Kind == expr.Conditional:
			s.condition(n.Kids[0])
		case n.IsLogical():
			s.junction(n)
		case n.Kind == expr.Binary && opposites[n.Op] != "":
			s.negate(n)
			s.comparison(n)
		}
	}
}

func (s *script) junction(n *expr.Node) {
	left, right := s.enclosed(n.Kids[0]), s.enclosed(n.Kids[1])
	s.replace("drop-operand", n, left)
	s.replace("drop-operand", n, right)
	// In a || "default" the operands are values, and neither is a condition.
	if fallback := n.Kids[1].Kind; fallback == expr.Literal || fallback == expr.Object || fallback == expr.Array || fallback == expr.Template {
		return
	}
	// The two operators bind differently, so an unbracketed neighbour is bracketed.
	swapped := s.operand(n.Kids[0]) + map[string]string{"&&": " || ", "||": " && "}[n.Op] + s.operand(n.Kids[1])
	if s.enclosed(n) == s.Text(n) && n != s.Root {
		swapped = "(" + swapped + ")"
	}
	s.replace("swap-operator", n, swapped)
	for _, operand := range n.Kids {
		if !operand.IsLogical() {
			s.negate(operand)
		}
	}
}

// operand returns a node's source in a form that any logical operator may take.
func (s *script) operand(n *expr.Node) string {
	if n.IsLogical() {
		return "(" + s.Text(n) + ")"
	}
	return s.enclosed(n)
}

// tight returns a node's source in a form that any operator may take.
func (s *script) tight(n *expr.Node) string {
	switch n.Kind {
	case expr.Binary, expr.Conditional, expr.Other:
		return "(" + s.Text(n) + ")"
	}
	return s.Text(n)
}

func (s *script) negate(n *expr.Node) {
	switch {
	case n.Kind == expr.Unary && n.Op == "!":
		s.replace("negate-operand", n, s.enclosed(n.Kids[0]))
	case n.Kind == expr.Binary && opposites[n.Op] != "":
		s.replace("negate-operand", n, s.compared(n.Kids[0], opposites[n.Op], n.Kids[1]))
	default:
		s.replace("negate-operand", n, "!"+s.tight(n))
	}
}

func (s *script) compared(left *expr.Node, op string, right *expr.Node) string {
	return s.enclosed(left) + " " + op + " " + s.enclosed(right)
}

var (
	// opposites gives each comparison's negation.
	opposites = map[string]string{"===": "!==", "!==": "===", "==": "!=", "!=": "==", "<": ">=", ">=": "<", "<=": ">", ">": "<="}
	// edges gives the ordering that differs from each only where the sides are equal.
	edges = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
)

// comparison moves a comparison by one, and swaps the sides of an ordering.
func (s *script) comparison(n *expr.Node) {
	left, right := n.Kids[0], n.Kids[1]
	whole := false
	for i, side := range n.Kids {
		number, ok := side.Value.(float64)
		if !ok || side.Kind != expr.Literal {
			continue
		}
		whole = s.at.scope.typeOf(n.Kids[1-i]).isInteger()
		for _, moved := range []float64{number - 1, number + 1} {
			sides := []string{s.enclosed(left), s.enclosed(right)}
			sides[i] = value.Number(moved)
			s.replace("move-comparison", n, sides[0]+" "+n.Op+" "+sides[1])
		}
	}
	edge := edges[n.Op]
	if edge == "" {
		return
	}
	// For whole numbers, moving the constant has already moved the edge.
	if !whole {
		s.replace("move-comparison", n, s.compared(left, edge, right))
	}
	s.replace("swap-operands", n, s.compared(right, n.Op, left))
}

func (m *mutator) moveBound(e *syntax.Element, at place) {
	s := m.script(e.Attr("max"), at)
	if s == nil {
		return
	}
	bounds := []string{s.tight(s.Root) + " - 1", s.tight(s.Root) + " + 1"}
	if rounds, ok := s.Root.Value.(float64); ok {
		// A loop of no rounds does not load.
		if bounds = []string{value.Number(rounds - 1), value.Number(rounds + 1)}; rounds <= 1 {
			bounds = bounds[1:]
		}
	}
	for _, bound := range bounds {
		s.replace("move-bound", s.Root, bound)
	}
}

// dropValues drops each value that an expression joins into a text.
func (s *script) dropValues(n *expr.Node) {
	switch {
	case n.Kind == expr.Template, n.Kind == expr.Binary && n.Op == "+":
		for _, piece := range n.Kids {
			s.dropValues(piece)
		}
	case n.Kind != expr.Literal:
		s.replace("drop-value", n, `""`)
	}
}
