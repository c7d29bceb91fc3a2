package mutate

import (
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A survey is what holds for a document as a whole.
type survey struct {
	bound static.Bindings
	// commands holds the names that are put into a command. Their text is left
	// whole, since a test may run that command for real.
	commands map[string]bool
	// agents and sessions are the attributes that name one.
	agents, sessions []*syntax.Attr
}

func surveyOf(doc *syntax.Document) survey {
	s := survey{bound: static.Bind(doc), commands: map[string]bool{}}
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
	if !static.IsEval(b) {
		for hole := range syntax.BindingHoles(b.Source) {
			s.commands[hole.Name] = true
		}
	}
}
