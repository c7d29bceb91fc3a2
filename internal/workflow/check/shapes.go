package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
)

// shapes knows which parts of a check stand for a turn, a question, a command or a call.
type shapes struct {
	free []*expr.Node // the names that are no parameter
	// parameters has the fields of each use of one such as c in commands.some(c => …).
	parameters map[*expr.Node][]string
}

// fieldsOf returns the fields of a turn, a question, a command or a call, or nil for anything else.
func (s *shapes) fieldsOf(n *expr.Node) []string {
	switch n = unchained(n); {
	case n.Kind == expr.Index:
		return s.itemFields(n.Kids[0])
	case isMethodCall(n, "at") || isMethodCall(n, "find") || isMethodCall(n, "findLast"):
		return s.itemFields(n.Kids[0].Kids[0])
	case !slices.Contains(s.free, n):
		return s.parameters[n]
	case n.Op == "turn":
		return TurnFields()
	case n.Op == "command":
		return commandFields()[:2]
	}
	return nil
}

// itemFields returns the fields of the items of a list of those, or of a part of such a list.
func (s *shapes) itemFields(list *expr.Node) []string {
	if list = unchained(list); slices.Contains([]string{"filter", "slice", "toReversed"}, methodOf(list)) {
		return s.itemFields(list.Kids[0].Kids[0])
	}
	if !slices.Contains(s.free, list) {
		return nil
	}
	return map[string][]string{
		"turns":        {"agent", "session", "prompt", "workspace", "reply"},
		questionsQuery: questionFields(), commandsQuery: commandFields(), callsQuery: callFields(),
	}[list.Op]
}

// bind notes the parameter to which a call hands each item of such a list. It returns an
// error if that takes the item apart by a field which it lacks.
func (s *shapes) bind(call *expr.Node) error {
	place, iterates := map[string]int{
		"some": 0, "every": 0, "filter": 0, "map": 0, "flatMap": 0, "find": 0, "findLast": 0, "findIndex": 0, "findLastIndex": 0, "reduce": 1,
	}[methodOf(call)]
	if !iterates || len(call.Kids) < 2 {
		return nil
	}
	fields, function := s.itemFields(call.Kids[0].Kids[0]), call.Kids[1]
	if fields == nil {
		return nil
	}
	uses, keys := function.Parameter(place)
	for _, use := range uses {
		s.parameters[use] = fields
	}
	for _, key := range keys {
		if !slices.Contains(fields, key) {
			return noSuchField(key, fields)
		}
	}
	return nil
}

func noSuchField(text string, fields []string) error {
	return fmt.Errorf("%s is always undefined; the fields there are %s", text, strings.Join(fields, ", "))
}

// neverEqual says why two operands cannot be the same, or returns "".
func (s *shapes) neverEqual(a, b *expr.Node) string {
	_, isText := b.Value.(string)
	switch a = unchained(a); {
	case b.Kind == expr.Array:
		return "no two lists are ===; compare their items, or join them"
	case !isText:
	case s.fieldsOf(a) != nil:
		return noText(s.fieldsOf(a))
	case a.Kind == expr.Member && a.Op == "args" && s.fieldsOf(a.Kids[0]) != nil && !slices.Contains(s.fieldsOf(a.Kids[0]), "agent"):
		return "args is a list; use args[0], or includes"
	}
	return ""
}

func noText(fields []string) string {
	return "an object is never a text; compare one of its fields: " + strings.Join(fields, ", ")
}

func unchained(n *expr.Node) *expr.Node {
	for n.Kind == expr.Optional || n.Kind == expr.Chain {
		n = n.Kids[0]
	}
	return n
}

// methodOf returns the name of the method that a node calls, or "".
func methodOf(n *expr.Node) string {
	if n.Kind == expr.Call && n.Kids[0].Kind == expr.Member {
		return n.Kids[0].Op
	}
	return ""
}
