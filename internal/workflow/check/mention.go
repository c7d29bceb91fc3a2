package check

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
)

// A Mention is something that a check names. One that never occurs in any run
// makes the check vacuous.
type Mention struct {
	Kind   MentionKind
	Name   string
	Fields []string // read off the reply, the answer or the value
}

// A MentionKind says what a mention names.
type MentionKind int

// The kinds of mention.
const (
	Conversation MentionKind = iota // or the person
	Agent                           // compared with turn.agent
	Session                         // compared with turn.session
	Component                       // or step
	Result                          // of the root; it has no name
	Turn                            // the turn about to go out; it has no name
	Command                         // any command; it has no name
	Question                        // likewise
	Call                            // likewise
)

// Mentions lists what the check names.
func (c *Check) Mentions() []Mention {
	found := c.mentions(c.program.Root, nil, false, false)
	kinds := map[string]MentionKind{"command": Command, commandsQuery: Command, questionsQuery: Question, callsQuery: Call}
	for _, n := range c.program.Names() {
		if kind, ok := kinds[n.Op]; ok {
			found = append(found, Mention{Kind: kind})
		}
	}
	return found
}

// Mentions lists what a query names.
func (q Query) Mentions() []Mention {
	switch q.Function {
	case "entered", "returned":
		return []Mention{{Kind: Component, Name: q.A}}
	case commandsQuery, questionsQuery, callsQuery:
		return nil // no name is computed
	case "after":
		return []Mention{{Kind: Conversation, Name: q.A}, {Kind: Conversation, Name: q.B}}
	}
	return []Mention{{Kind: Conversation, Name: q.A}}
}

// Uses reports whether the check uses a name of the vocabulary.
func (c *Check) Uses(name string) bool {
	for n := range c.program.Root.All() {
		if n.Kind == expr.Name && n.Op == name {
			return true
		}
	}
	return false
}

// mentions appends those under n. called is set if n is the callee of a call,
// whose last field is a method, and inTurns if n is inside a call on turns, where
// a parameter stands for a turn.
func (c *Check) mentions(n *expr.Node, found []Mention, called, inTurns bool) []Mention {
	base, fields := n.Access()
	if called && len(fields) > 0 {
		fields = fields[:len(fields)-1]
	}
	switch {
	case c.isWord(base, "answer"):
		return append(found, Mention{Conversation, Person, fields})
	case c.isWord(base, "result"):
		return append(found, Mention{Result, "", fields})
	case c.isWord(base, "turn"):
		return append(found, Mention{Turn, "", fields})
	case base.Kind == expr.Call && base.Kids[0].Kind == expr.Name:
		found = append(found, arguments(base, fields)...)
	case base.Kind == expr.Binary && slices.Contains([]string{"===", "!==", "==", "!="}, base.Op):
		found = append(found, c.comparedWithTurn(base.Kids[0], base.Kids[1:], inTurns)...)
		found = append(found, c.comparedWithTurn(base.Kids[1], base.Kids[:1], inTurns)...)
	case isMethodCall(base, "includes"):
		list := base.Kids[0].Kids[0]
		if list.Kind == expr.Array {
			found = append(found, c.comparedWithTurn(base.Kids[1], list.Kids, inTurns)...)
		} else if isMethodCall(list, "map") && startsAtTurns(list) && len(list.Kids[1].Kids) > 0 {
			function := list.Kids[1].Kids
			found = append(found, c.comparedWithTurn(function[len(function)-1], base.Kids[1:], true)...)
		}
	}
	for i, kid := range base.Kids {
		found = c.mentions(kid, found, base.Kind == expr.Call && i == 0, inTurns || startsAtTurns(base))
	}
	return found
}

func arguments(call *expr.Node, fields []string) (found []Mention) {
	var kind MentionKind
	switch call.Kids[0].Op {
	case "said", "reply", "count", "after":
		if kind = Conversation; call.Kids[0].Op == "reply" && slices.Index(fields, lengthOnly) == 0 {
			fields = nil // a text has one, whatever its schema says
		}
	case "entered", "returned":
		kind = Component
	default:
		return nil
	}
	for _, argument := range call.Kids[1:] {
		if name, ok := argument.Value.(string); ok {
			found = append(found, Mention{kind, name, fields})
		}
	}
	return found
}

// comparedWithTurn returns the names with which a turn's agent or session is compared.
func (c *Check) comparedWithTurn(access *expr.Node, constants []*expr.Node, inTurns bool) (found []Mention) {
	base, fields := access.Access()
	isParameter := inTurns && base.Kind == expr.Name && !c.isWord(base, expectationNames()...)
	if len(fields) != 1 || !c.isWord(base, "turn") && !startsAtTurns(base) && !isParameter {
		return nil
	}
	kind, named := map[string]MentionKind{"agent": Agent, "session": Session}[fields[0]]
	for _, constant := range constants {
		// An empty session is that of a prompt which names none.
		if name, _ := constant.Value.(string); named && name != "" {
			found = append(found, Mention{Kind: kind, Name: name})
		}
	}
	return found
}

// isWord reports whether a node is one of some names of the vocabulary, and no
// parameter that is named alike.
func (c *Check) isWord(n *expr.Node, names ...string) bool {
	return isName(n, names...) && !c.program.Declares(n)
}

func isMethodCall(n *expr.Node, method string) bool {
	return n.Kind == expr.Call && len(n.Kids) == 2 && n.Kids[0].Kind == expr.Member && n.Kids[0].Op == method
}

// startsAtTurns reports whether n is turns, or is reached from it by fields, indexes and calls.
func startsAtTurns(n *expr.Node) bool {
	if n, _ = n.Access(); n.Kind == expr.Call || n.Kind == expr.Index {
		return startsAtTurns(n.Kids[0])
	}
	return isName(n, "turns")
}
