package mutate

import (
	"strings"

	"github.com/rehearse/rehearse/internal/expr"
	"github.com/rehearse/rehearse/internal/xmd/syntax"
)

// A survey is what holds for a document as a whole.
type survey struct {
	bound map[string]bool // the names that anything binds
	// commands holds the names that are put into a command. Their text is left
	// whole, since a test may run that command for real.
	commands map[string]bool
	// agents and sessions are the attributes that name one.
	agents, sessions []*syntax.Attr
}

func surveyOf(doc *syntax.Document) survey {
	s := survey{bound: map[string]bool{"props": true}, commands: map[string]bool{}}
	for node := range syntax.Walk(doc.Nodes) {
		switch node := node.(type) {
		case *syntax.Element:
			s.element(node)
		case *syntax.Block:
			s.block(node)
		}
	}
	return s
}

func (s *survey) element(e *syntax.Element) {
	s.bound[literal(e, "as")], s.bound[literal(e, "let")] = true, true
	var agent, session *syntax.Attr
	switch e.Name {
	case "Agent":
		agent = e.Attr("name")
	case "Session":
		session = e.Attr("name")
	case "Prompt":
		agent, session = e.Attr("agent"), e.Attr("session")
	}
	if agent != nil {
		s.agents = append(s.agents, agent)
	}
	if session != nil {
		s.sessions = append(s.sessions, session)
	}
}

func (s *survey) block(b *syntax.Block) {
	if !isCommand(b) {
		if program, err := expr.CompileBlock(b.Source); err == nil {
			for _, name := range program.Exports() {
				s.bound[name] = true
			}
		}
		return
	}
	s.bound[commandBinding(b)] = true
	for hole := range syntax.BindingHoles(b.Source) {
		s.commands[hole.Name] = true
	}
}

// isCommand tells a block that starts a process from one of JavaScript.
func isCommand(b *syntax.Block) bool {
	for _, modifier := range b.Modifiers {
		switch modifier.Name {
		case "eval":
			return false
		case "exec", "daemon":
			return true
		}
	}
	return false
}

// commandBinding returns the name to which a command's result is bound, or "".
func commandBinding(b *syntax.Block) string {
	if last := b.Modifiers[len(b.Modifiers)-1]; last.Name == "as" {
		return strings.Trim(last.Param, `"'`)
	}
	return ""
}
