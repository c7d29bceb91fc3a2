package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/expr"
)

// Missing says why a check is vacuous, given its mentions that occur on no path.
func Missing(unseen []Mention) string {
	// A name that never occurs explains more than a field of it.
	m := slices.MinFunc(unseen, func(a, b Mention) int { return len(a.Fields) - len(b.Fields) })
	field := strings.Join(m.Fields, ".")
	switch {
	case m.Kind == Conversation && m.Name == Person && field == "":
		return "no path has an answer from the person"
	case m.Kind == Conversation && m.Name == Person:
		return "no answer on any path has the field " + field
	case m.Kind == Conversation && field != "":
		return fmt.Sprintf("no reply of %s on any path has the field %s", m.Name, field)
	case m.Kind == Conversation, m.Kind == Agent:
		return "no path has a turn of " + m.Name
	case m.Kind == Command:
		return "no path runs a command"
	case m.Kind == Question:
		return "no path asks a question"
	case m.Kind == Call:
		return "no path has a tool call; only a program's turns can have one"
	case m.Kind == Session:
		return "no path has a turn in the session " + m.Name
	case m.Kind == Component && field == "":
		return "no path enters " + m.Name
	case m.Kind == Component:
		return fmt.Sprintf("on no path does %s return the field %s", m.Name, field)
	case m.Kind == Result && field == "":
		return "no path has a result"
	case m.Kind == Result:
		return "no result has the field " + field
	case field == "":
		return "no path has a turn"
	}
	return "no turn has the field " + field + "; a turn has " + words.List(TurnFields(), "and")
}

// Cases returns the source of each operand that some run must evaluate for the check
// to show anything, and "" for each other. Those others are a bare true or false, and
// a further spelling such as the second in answer === 'y' || answer === 'yes'.
func (c *Check) Cases() []string {
	texts := make([]string, len(c.operands))
	for i, operand := range c.operands {
		if operand.Root.Kind != expr.Literal && (i == 0 || !c.sameTest(c.operands[i-1].Root, operand.Root)) {
			texts[i] = operand.Text(operand.Root)
		}
	}
	return texts
}

// sameTest reports whether two nodes test one value for being some constant.
func (c *Check) sameTest(a, b *expr.Node) bool {
	isTest := func(n *expr.Node) bool {
		return n.Kind == expr.Binary && n.Op == "===" && n.Kids[1].Kind == expr.Literal
	}
	return isTest(a) && isTest(b) && c.program.Text(a.Kids[0]) == c.program.Text(b.Kids[0])
}

// Selections returns a check for each kind of command or call that this one picks out
// of its list to say something about. One that is never true leaves that unsaid:
// commands.filter(c => c.name === 'charge').length <= 1 shows nothing if no run charges.
func (c *Check) Selections() (selections []*Check) {
	for _, demand := range split(c.program.Root, "&&") {
		for n := range demand.All() {
			if text := c.selection(n, c.onlyForbids(demand)); text != "" {
				// It does not compile if it uses the parameter of a function around it.
				if selection, err := Invariant(text, c.Pos); err == nil {
					selections = append(selections, selection)
				}
			}
		}
	}
	return selections
}

// selection returns the source of a test for whether a call such as commands.some(…) finds
// an item to look at, or "".
func (c *Check) selection(n *expr.Node, onlyForbids bool) string {
	methods := []string{"filter", "some", "every", "find", "findLast", "findIndex", "findLastIndex"}
	if !slices.ContainsFunc(methods, func(method string) bool { return isMethodCall(n, method) }) {
		return ""
	}
	list, function := n.Kids[0].Kids[0], n.Kids[1]
	parameters, body, isArrow := strings.Cut(c.program.Text(function), "=>")
	if !isName(list, commandsQuery, callsQuery) || !isArrow || strings.HasPrefix(strings.TrimSpace(body), "{") || len(function.Kids) == 0 {
		return ""
	}
	join, negation := "&&", ""
	if n.Kids[0].Op == "every" {
		join, negation = "||", "!"
	}
	// Of several tests, any but that of the name may be what must never happen.
	tests := split(function.Kids[len(function.Kids)-1], join)
	guard := slices.IndexFunc(tests, c.testsOnlyName)
	switch {
	case len(tests) == 1 && (onlyForbids || negation != "" || len(c.vocabularyIn(function)) > 0):
		return ""
	case len(tests) == 1:
		guard = 0
	case guard < 0:
		return ""
	}
	return list.Op + ".some(" + parameters + "=> " + negation + "(" + c.program.Text(tests[guard]) + "))"
}

// onlyForbids reports whether a demand is just that no item of some kind occurs. It is
// no fault of such a demand that none does.
func (c *Check) onlyForbids(demand *expr.Node) bool {
	for n := range demand.All() {
		if constants, subject := c.comparisonIn(n); len(subject) > 0 && subject[0] == "length" &&
			slices.ContainsFunc(constants, func(limit *expr.Node) bool { return limit.Value != 0.0 && (limit.Value != 1.0 || n.Op != "<") }) {
			return false
		}
	}
	return len(slices.DeleteFunc(c.vocabularyIn(demand), func(name string) bool { return name == "done" })) == 1
}

func (c *Check) testsOnlyName(test *expr.Node) (found bool) {
	for n := range test.All() {
		if n.Kind == expr.Member && slices.Contains([]string{"args", "exitCode", "agent"}, n.Op) {
			return false
		}
		found = found || n.Kind == expr.Member && n.Op == "name"
	}
	return found && len(c.vocabularyIn(test)) == 0
}

// vocabularyIn lists each use under a node of a name that reads the run.
func (c *Check) vocabularyIn(root *expr.Node) (names []string) {
	free := c.program.Names()
	for n := range root.All() {
		if isName(n, expectationNames()...) && slices.Contains(free, n) {
			names = append(names, n.Op)
		}
	}
	return names
}

// split returns the operands of a chain of one operator.
func split(n *expr.Node, operator string) []*expr.Node {
	if n.Kind != expr.Binary || n.Op != operator {
		return []*expr.Node{n}
	}
	return append(split(n.Kids[0], operator), split(n.Kids[1], operator)...)
}
