package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/value"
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
		case n.Kind == expr.Binary && slices.Contains([]string{"===", "!==", "==", "!="}, n.Op) && (c.noSuchGrant(n.Kids[0], n.Kids[1]) || c.noSuchGrant(n.Kids[1], n.Kids[0])):
			return fmt.Errorf("%s is the same for every turn; a turn's workspace is 'read', 'edit' or null", c.program.Text(n))
		case n.Kind == expr.Member:
			if fields := c.fieldsOf(n.Kids[0]); fields != nil && !slices.Contains(fields, n.Op) {
				return fmt.Errorf("%s is always undefined; the fields there are %s", c.program.Text(n), strings.Join(fields, ", "))
			}
		}
	}
	return nil
}

// noSuchGrant reports whether field is a turn's workspace, and constant a value that it never has.
func (c *Check) noSuchGrant(field, constant *expr.Node) bool {
	if field.Kind == expr.Chain {
		field = field.Kids[0]
	}
	return field.Kind == expr.Member && field.Op == "workspace" && c.fieldsOf(field.Kids[0]) != nil &&
		constant.Kind == expr.Literal && !value.Nullish(constant.Value) && constant.Value != "read" && constant.Value != "edit"
}

// BeyondProgram returns an error if the check reads what a program cannot supply,
// since it is seen only from outside.
func (c *Check) BeyondProgram() error {
	instead := map[string]string{
		"entered": "count or commands", "returned": "said or commands", "vars": "output", "result": "output",
	}
	for _, n := range c.program.Names() {
		if other := instead[n.Op]; other != "" {
			return fmt.Errorf("a program has no %s, since it is seen only from outside; use %s", n.Op, other)
		}
	}
	if slices.ContainsFunc(c.Mentions(), func(m Mention) bool { return m.Kind == Turn && slices.Index(m.Fields, "wording") == 0 }) {
		return errors.New("a program has no turn.wording, since its own words cannot be told from those that it quotes; use turn.prompt")
	}
	return nil
}

func alwaysAnObject(n *expr.Node) bool {
	if n.Kind == expr.Call && n.Kids[0].Kind == expr.Member {
		return n.Kids[0].Op == "filter" || n.Kids[0].Op == "map"
	}
	return isName(n, "turns", "questions", "commands", "calls", "vars")
}

// fieldsOf returns the fields of a turn, a question, a command or a call, or nil for anything else.
func (c *Check) fieldsOf(n *expr.Node) []string {
	if n.Kind == expr.Optional {
		n = n.Kids[0]
	}
	indexed := n.Kind == expr.Index
	if indexed {
		n = n.Kids[0]
	} else if indexed = isMethodCall(n, "at") || isMethodCall(n, "find"); indexed {
		n = n.Kids[0].Kids[0]
	}
	switch {
	case !slices.Contains(c.program.Names(), n): // it may be a parameter
	case !indexed && n.Op == "turn":
		return TurnFields()
	case indexed && n.Op == "turns":
		return []string{"agent", "session", "prompt", "workspace", "reply"}
	case indexed && n.Op == "questions":
		return questionFields()
	case !indexed && n.Op == "command":
		return commandFields()[:2]
	case indexed && n.Op == "commands":
		return commandFields()
	case indexed && n.Op == "calls":
		return callFields()
	}
	return nil
}

func isName(n *expr.Node, names ...string) bool {
	return n.Kind == expr.Name && slices.Contains(names, n.Op)
}
