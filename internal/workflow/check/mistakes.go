package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
)

// findMistake finds the valid JavaScript that makes a check hold whatever the run did.
func (c *Check) findMistake() error {
	for _, operand := range c.operands {
		if alwaysAnObject(operand.Root) {
			return fmt.Errorf("%s is true even when it is empty; test its length, or use some or every", operand.Text(operand.Root))
		}
	}
	for n := range c.program.Root.All() {
		switch {
		case n.Kind == expr.Other && n.Op == "=" && (n.Kids[0].Kind == expr.Member || isName(n.Kids[0], expectationNames()...)):
			return fmt.Errorf("%s assigns; compare with ===", c.program.Text(n))
		case n.Kind == expr.Member:
			if fields := c.fieldsOf(n.Kids[0]); fields != nil && !slices.Contains(fields, n.Op) {
				return fmt.Errorf("%s is always undefined; the fields there are %s", c.program.Text(n), strings.Join(fields, ", "))
			}
		}
	}
	return nil
}

func alwaysAnObject(n *expr.Node) bool {
	if n.Kind == expr.Call && n.Kids[0].Kind == expr.Member {
		return n.Kids[0].Op == "filter" || n.Kids[0].Op == "map"
	}
	return isName(n, "turns", "questions", "vars")
}

// fieldsOf returns the fields of a turn or a question, or nil for anything else.
func (c *Check) fieldsOf(n *expr.Node) []string {
	if n.Kind == expr.Optional {
		n = n.Kids[0]
	}
	indexed := n.Kind == expr.Index
	if indexed {
		n = n.Kids[0]
	}
	switch {
	case !slices.Contains(c.program.Names(), n): // it may be a parameter
	case !indexed && n.Op == "turn":
		return TurnFields()
	case indexed && n.Op == "turns":
		return []string{"agent", "session", "prompt", "reply"}
	case indexed && n.Op == "questions":
		return []string{"message", "schema", "answer"}
	}
	return nil
}

func isName(n *expr.Node, names ...string) bool {
	return n.Kind == expr.Name && slices.Contains(names, n.Op)
}
