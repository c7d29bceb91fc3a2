package check

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
)

// Clues are the constants of a check, sorted by what they may stand for. A search
// that cannot see into a workflow takes them for the values at which it may turn.
type Clues struct {
	// Numbers and Texts may be parts of a reply, and Patterns may match one.
	Numbers         []float64
	Texts, Patterns []string
	// Lengths are compared with that of a list in a reply.
	Lengths []float64
	// Names are compared with that of a command or a tool.
	Names []string
	// Answers are compared with the person's.
	Answers []string
	// Edges are texts at which it turns, though it does not spell them out, such as one that
	// is just too long. EdgesByField has those that are for one field of a reply.
	Edges        []string
	EdgesByField map[string][]string
	// Relative says that it compares one number of a reply with another, and Arguments
	// that it reads those of a command.
	Relative, Arguments bool
}

// Clues returns those of the check.
func (c *Check) Clues() (clues Clues) {
	explained := map[*expr.Node]bool{} // the constants whose use a parent has shown
	clues.EdgesByField = map[string][]string{}
	for n := range c.program.Root.All() {
		clues.compared(n)
		clues.Arguments = clues.Arguments || n.Kind == expr.Member && n.Op == "args" && (c.Uses("command") || c.Uses(commandsQuery))
		constants, subject := c.comparisonIn(n)
		for _, constant := range constants {
			explained[constant] = clues.sort(constant, subject, methodOf(n))
		}
		switch text := c.program.Text(n); {
		case explained[n]:
		case n.Kind == expr.Literal:
			clues.add(n, 1)
		case n.Kind == expr.Unary && n.Op == "-" && n.Kids[0].Kind == expr.Literal:
			clues.add(n.Kids[0], -1)
			explained[n.Kids[0]] = true
		case n.Kind == expr.Other && len(n.Kids) == 0 && strings.HasPrefix(text, "/"):
			clues.Patterns = append(clues.Patterns, text[1:max(1, strings.LastIndexByte(text, '/'))])
		}
	}
	return clues
}

func (clues *Clues) add(literal *expr.Node, sign float64) {
	switch v := literal.Value.(type) {
	case float64:
		clues.Numbers = append(clues.Numbers, sign*v)
	case string:
		if strings.TrimSpace(v) != "" {
			clues.Texts = append(clues.Texts, v)
		}
	}
}

// sort files a constant by what it is compared with, and reports whether that shows
// it to be no value of a reply.
func (clues *Clues) sort(constant *expr.Node, subject []string, method string) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(subject, func(word string) bool { return slices.Contains(words, word) })
	}
	inReply := has("said", "args")
	text, isText := constant.Value.(string)
	switch number, isNumber := constant.Value.(float64); {
	case has(selector), isNumber && has("indexOf", "search"):
		return true
	case isNumber && len(subject) > 0 && subject[0] == "length":
		if inReply {
			clues.Lengths = append(clues.Lengths, number)
		}
		if inReply || has("reply") {
			clues.sized(number, subject)
		}
		return true
	case inReply || has("reply"):
		if isText {
			clues.nearMiss(method, text)
		}
		return false
	case has("name"):
		if isText {
			clues.Names = append(clues.Names, text)
		}
		return true
	case isText && text != "" && has("answer"):
		clues.Answers = append(clues.Answers, text)
	}
	return has("answer", "message", "agent", "session", "exitCode", "count", "size", "output", "error")
}

// selector is the subject of a constant that only picks something out.
const selector = "[]"

// comparisonIn returns the constants among a node's operands or arguments, and the words
// of what they are compared with, the last first: length and args for c.args.length > 2.
func (c *Check) comparisonIn(n *expr.Node) (constants []*expr.Node, subject []string) {
	operands := n.Kids
	switch {
	case n.Kind == expr.Index, n.Kind == expr.Call && isName(n.Kids[0], expectationNames()...):
		operands, subject = n.Kids[1:], []string{selector}
	case n.Kind == expr.Call && n.Kids[0].Kind == expr.Member:
		if operands = append([]*expr.Node{n.Kids[0].Kids[0]}, n.Kids[1:]...); slices.Contains([]string{"at", "slice", "join", "split"}, n.Kids[0].Op) {
			subject = []string{selector}
		}
	case n.Kind != expr.Binary || n.IsLogical():
		return nil, nil
	}
	for _, operand := range operands {
		switch operand.Kind {
		case expr.Literal:
			constants = append(constants, operand)
		case expr.Array:
			constants = append(constants, operand.Kids...)
		case expr.Unary:
			if operand.Op == "typeof" {
				subject = append(subject, selector)
			}
		default:
			subject = append(subject, wordsOf(operand)...)
		}
	}
	return slices.DeleteFunc(constants, func(n *expr.Node) bool { return n.Kind != expr.Literal }), subject
}

// wordsOf returns the fields, methods and name by which a value is reached, the last first.
func wordsOf(n *expr.Node) (words []string) {
	for ; slices.Contains([]expr.Kind{expr.Member, expr.Index, expr.Optional, expr.Chain, expr.Call}, n.Kind); n = n.Kids[0] {
		if n.Kind == expr.Member {
			words = append(words, n.Op)
		}
	}
	if n.Kind == expr.Name {
		words = append(words, n.Op)
	}
	return words
}
