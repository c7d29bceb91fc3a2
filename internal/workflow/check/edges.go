package check

import (
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
)

// A check also turns at values that it does not spell out. These methods work those out.

// compared notes where a comparison of numbers turns.
func (clues *Clues) compared(n *expr.Node) {
	isOrder := n.Kind == expr.Binary && slices.Contains([]string{"<", "<=", ">", ">="}, n.Op)
	if !isOrder {
		return
	}
	clues.Relative = clues.Relative || readsValue(n.Kids[0]) && readsValue(n.Kids[1])
	for i, side := range n.Kids {
		if limit, ok := n.Kids[1-i].Value.(float64); ok && side.Kind == expr.Binary && readsValue(side) {
			if x := solved(side, limit); !math.IsNaN(x) && !math.IsInf(x, 0) {
				clues.Numbers = append(clues.Numbers, x)
			}
		}
	}
}

// readsValue reports whether a node reads some part of a reply.
func readsValue(root *expr.Node) bool {
	for n := range root.All() {
		if isName(n, "said", "reply") || n.Kind == expr.Member && n.Op == "args" {
			return true
		}
	}
	return false
}

// solved undoes the arithmetic of a node: x / 100 is 0.8 where x is 80.
func solved(n *expr.Node, result float64) float64 {
	if n.Kind != expr.Binary {
		return result
	}
	left, leftIsKnown := n.Kids[0].Value.(float64)
	right, rightIsKnown := n.Kids[1].Value.(float64)
	isArithmetic := slices.Contains([]string{"+", "-", "*", "/"}, n.Op)
	switch {
	case rightIsKnown && isArithmetic:
		return solved(n.Kids[0], map[string]float64{"+": result - right, "-": result + right, "*": result / right, "/": result * right}[n.Op])
	case leftIsKnown && isArithmetic:
		return solved(n.Kids[1], map[string]float64{"+": result - left, "-": left - result, "*": result / left, "/": left / result}[n.Op])
	case n.Op == "/":
		return result * 100 // a share of the usual maximum
	}
	return result
}

// sized notes the texts on both sides of a limit on the length of what some words reach.
func (clues *Clues) sized(limit float64, subject []string) {
	const longest = 1 << 16
	if limit < 0 || limit > longest {
		return
	}
	var texts []string
	for length := max(0, int(limit)-1); length <= int(limit)+1; length++ {
		texts = append(texts, strings.Repeat("x", length))
	}
	field := subject[slices.IndexFunc(subject, func(word string) bool { return word != "length" && word != "trim" })]
	if slices.Contains([]string{"said", "reply", "args"}, field) {
		clues.Edges = append(clues.Edges, texts...)
	} else {
		clues.EdgesByField[field] = append(clues.EdgesByField[field], texts...)
	}
}

// nearMiss notes a text that has what a method looks for, but in the wrong place.
func (clues *Clues) nearMiss(method, text string) {
	switch {
	case text == "":
		clues.Edges = append(clues.Edges, "")
	case method == "startsWith" && !strings.HasPrefix(text, "-"):
		clues.Edges = append(clues.Edges, "x"+text)
	case method == "endsWith":
		clues.Edges = append(clues.Edges, text+".example") // which keeps an address valid
	}
}
