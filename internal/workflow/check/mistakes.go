package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	known := &shapes{free: c.program.Names(), parameters: map[*expr.Node][]string{}}
	for n := range c.program.Root.All() {
		if err := known.bind(n); err != nil {
			return err
		}
		switch {
		case n.Kind == expr.Other && n.Op == "=" && (n.Kids[0].Kind == expr.Member || isName(n.Kids[0], expectationNames()...)):
			return fmt.Errorf("%s assigns; compare with ===", c.program.Text(n))
		case n.Kind == expr.Binary && slices.Contains([]string{"===", "!==", "==", "!="}, n.Op) && (known.noSuchGrant(n.Kids[0], n.Kids[1]) || known.noSuchGrant(n.Kids[1], n.Kids[0])):
			return fmt.Errorf("%s is the same for every turn; a turn's workspace is 'read', 'edit' or null", c.program.Text(n))
		case n.Kind == expr.Binary && (n.Op == "===" || n.Op == "!=="):
			if why := cmp.Or(known.neverEqual(n.Kids[0], n.Kids[1]), known.neverEqual(n.Kids[1], n.Kids[0])); why != "" {
				return fmt.Errorf("%s is the same in every run: %s", c.program.Text(n), why)
			}
		case isMethodCall(n, "includes") && n.Kids[1].Kind == expr.Literal:
			if fields := known.itemFields(n.Kids[0].Kids[0]); fields != nil {
				return fmt.Errorf("%s is always false: %s", c.program.Text(n), noText(fields))
			}
		case n.Kind == expr.Member:
			if fields := known.fieldsOf(n.Kids[0]); fields != nil && !slices.Contains(fields, n.Op) {
				return noSuchField(c.program.Text(n), fields)
			}
		}
	}
	return nil
}

// noSuchGrant reports whether field is a turn's workspace, and constant a value that it never has.
func (s *shapes) noSuchGrant(field, constant *expr.Node) bool {
	field = unchained(field)
	return field.Kind == expr.Member && field.Op == "workspace" && s.fieldsOf(field.Kids[0]) != nil &&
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

func isName(n *expr.Node, names ...string) bool {
	return n.Kind == expr.Name && slices.Contains(names, n.Op)
}
