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
)

// Mentions lists what the check names.
func (c *Check) Mentions() []Mention { return mentions(c.program.Root, nil, false) }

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
// whose last field is a method.
func mentions(n *expr.Node, found []Mention, called bool) []Mention {
	base, fields := n.Access()
	if called && len(fields) > 0 {
		fields = fields[:len(fields)-1]
	}
	switch {
	case base.Kind == expr.Name && base.Op == "answer":
		return append(found, Mention{Conversation, Person, fields})
	case base.Kind == expr.Name && base.Op == "result":
		return append(found, Mention{Result, "", fields})
	case base.Kind == expr.Name && base.Op == "turn":
		return append(found, Mention{Turn, "", fields})
	case base.Kind == expr.Call && base.Kids[0].Kind == expr.Name:
		found = append(found, arguments(base, fields)...)
	case base.Kind == expr.Binary && slices.Contains([]string{"===", "!==", "==", "!="}, base.Op):
		found = append(found, comparedWithTurn(base.Kids[0], base.Kids[1])...)
		found = append(found, comparedWithTurn(base.Kids[1], base.Kids[0])...)
	}
	for i, kid := range base.Kids {
		found = mentions(kid, found, base.Kind == expr.Call && i == 0)
	}
	return found
}

func arguments(call *expr.Node, fields []string) (found []Mention) {
	var kind MentionKind
	switch call.Kids[0].Op {
	case "said", "count", "after":
		kind = Conversation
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

func comparedWithTurn(access, constant *expr.Node) []Mention {
	name, ok := constant.Value.(string)
	base, fields := access.Access()
	if !ok || base.Kind != expr.Name || base.Op != "turn" || len(fields) != 1 {
		return nil
	}
	switch fields[0] {
	case "agent":
		return []Mention{{Kind: Agent, Name: name}}
	case "session":
		return []Mention{{Kind: Session, Name: name}}
	}
	return nil
}
