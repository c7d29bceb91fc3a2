package lint

import (
	"path"
	"unicode"

	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A party is what the enclosing elements say of a prompt's conversation. An agent is
// given by the attribute that names it, which is nil for one that the document does not choose.
type party struct {
	agent, owner *syntax.Attr
	session      *syntax.Element
}

// entering returns the party inside a built-in.
func (p party) entering(e *syntax.Element) party {
	switch name := e.Attr("name"); {
	case e.Name == "Agent" && name != nil:
		p.agent = name
	case e.Name == "Session" && (name != nil || p.session == nil):
		p.session, p.owner = e, p.agent
	case e.Name == "AgentProvider":
		return party{agent: e.Attr("defaultAgent")}
	case e.Name == "TestAgent":
		return party{agent: e.Attr("agent")}
	}
	return p
}

func foreignSessions(p *pass) {
	// A component's caller may have chosen the agent.
	mayBeCalled := unicode.IsUpper([]rune(path.Base(p.syntax.File.Name))[0])
	for _, e := range p.elements {
		if e.node.Name != "Prompt" || p.workflow.Resolution("Prompt").Kind != eval.Builtin || e.party.session == nil || e.node.Attr("session") != nil {
			continue
		}
		asked := e.party.agent
		if own := e.node.Attr("agent"); own != nil {
			asked = own
		}
		agent, _ := p.bindings.Constant(asked)
		owner, known := p.bindings.Constant(e.party.owner)
		at, whose := e.place, "the default agent"
		if e.party.owner == nil {
			owner, known, at.harmless = eval.DefaultAgent, true, at.harmless || mayBeCalled
		} else {
			whose, _ = owner.(string)
		}
		if name, isText := agent.(string); isText && known && owner != agent {
			p.report(at, e.node.Start, `the session on line %d belongs to %s, so a prompt to %s fails in it; put <Agent name=%[3]q> around the <Session>`,
				e.party.session.Pos.Line, whose, name)
		}
	}
}
