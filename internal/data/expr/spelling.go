package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A speller writes a parcel's code so that layout, quotes and the choice of names
// make no difference. Code that is spelt the same is the same function.
type speller struct {
	strings.Builder
	parcel   *parcel
	program  *Program
	captures []capture
	params   []string
}

// spell returns the name of the operation that a parcel is. n is its code, or nil
// if that is a template.
func (pc *parcel) spell(p *Program, n *Node) string {
	name, _ := pc.spellTest(p, n, nil)
	return name
}

// spellTest leaves out of one function, whose result is only tested, any negation
// of that result, and reports whether there was one.
func (pc *parcel) spellTest(p *Program, n *Node, test *packedFunction) (name string, negated bool) {
	s := &speller{parcel: pc, program: p, captures: pc.captures}
	if n != nil {
		s.node(n)
	} else {
		for _, c := range pc.captures {
			s.name(c.name)
		}
	}
	// Where another function calls it, more than the test's truth may count.
	for _, f := range pc.functions {
		if slices.ContainsFunc(f.captures, func(c capture) bool { return c.function == test }) {
			test = nil
		}
	}
	for _, f := range pc.functions {
		s.program, s.captures = f.program, f.captures
		code := f.node
		if f == test && f.node.function.result != nil && !mentions(f.node, f.node.function.name) {
			plain := *f.node.function
			plain.result, negated = positive(plain.result)
			code = &Node{function: &plain}
		}
		s.WriteString("\n")
		s.node(code)
	}
	if pc.beyondJSON {
		s.WriteString(beyondJSON)
	}
	s.WriteString(pc.sharing())
	return s.String(), negated
}

func mentions(code *Node, name string) bool {
	for n := range code.All() {
		if n.Kind == Name && n.Op == name {
			return true
		}
	}
	return false
}

// positive returns a test without its negations, and whether that turns it round.
func positive(n *Node) (_ *Node, negated bool) {
	for n.Kind == Unary && n.Op == "!" {
		n, negated = n.Kids[0], !negated
	}
	if n.Kind == Binary && (n.Op == "!==" || n.Op == "!=") {
		return &Node{Kind: Binary, Op: "=" + n.Op[1:], Kids: n.Kids}, !negated
	}
	return n, negated
}

func (s *speller) node(n *Node) {
	switch f := n.function; {
	case n.Kind == Literal:
		fmt.Fprintf(s, "%T%q", n.Value, value.String(n.Value))
	case n.Kind == Name:
		s.name(n.Op)
	case f != nil && f.result != nil && (f.name == "" || !mentions(f.result, f.name)):
		outer := len(s.params)
		s.WriteString("(")
		for _, param := range f.params {
			s.pattern(param)
		}
		s.WriteString("=>")
		s.node(f.result)
		s.WriteString(")")
		s.params = s.params[:outer]
	case n.Kind == Other:
		fmt.Fprintf(s, "(%t%q", s.program.block && n.regexp == nil, s.program.Text(n))
		for inner := range n.All() {
			if inner.Kind == Name {
				s.name(inner.Op)
			}
		}
		s.WriteString(")")
	default:
		fmt.Fprintf(s, "(%d%q", n.Kind, n.Op)
		for _, kid := range n.Kids {
			s.node(kid)
		}
		s.WriteString(")")
	}
}

func (s *speller) pattern(p pattern) {
	if p.name != "" {
		s.params = append(s.params, p.name)
	}
	s.WriteString("{")
	for i, key := range p.keys {
		fmt.Fprintf(s, "%q", key)
		s.pattern(p.fields[i])
	}
	s.WriteString("}")
}

func (s *speller) name(name string) {
	for i, param := range slices.Backward(s.params) {
		if param == name {
			fmt.Fprintf(s, " #%d ", i)
			return
		}
	}
	switch i := slices.IndexFunc(s.captures, func(c capture) bool { return c.name == name }); {
	case i < 0:
		s.WriteString(" " + name + " ")
	case s.captures[i].function != nil:
		fmt.Fprintf(s, " @%d ", slices.Index(s.parcel.functions, s.captures[i].function))
	case isFunc(s.captures[i].original):
		fmt.Fprintf(s, " %s%v ", name, s.captures[i].calls)
	default:
		fmt.Fprintf(s, " %%%d ", s.captures[i].arg)
	}
}
