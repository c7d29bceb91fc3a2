package eval

import (
	"cmp"
	"fmt"

	"github.com/rehearse/rehearse/providers"
)

// A conversation belongs to one agent, one directory and one name. A <Session>
// fixes all three where it stands; a prompt outside one takes them from its own place.

// stepSession keeps the session's agent in text, which is "" for the provider's default.
func stepSession(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.endWrapper(f)
	}
	name, named := m.name(f, "name")
	if outer := m.session(); !named && outer != nil {
		f.session, f.text = outer.session, outer.text
		return f.expandContent()
	}
	var session providers.Session
	var err error
	m.agents(func(seam *providers.Recorder) {
		session, err = seam.SelectSession(m.ctx, providers.Selection{Name: name})
	})
	if err != nil {
		return m.failEffect(err)
	}
	session.TempDir = m.tempDirNumber()
	f.session, f.text = session, m.nearestAgent()
	return f.expandContent()
}

// session returns the frame of the current provider's nearest <Session>, or nil.
func (m *machine) session() *frame {
	if f := m.enclosing(sessionRole | providerRole | testAgentRole); f != nil && f.kind.role == sessionRole {
		return f
	}
	return nil
}

// sessionOf returns the frame of the <Session> in which a prompt is sent, or nil.
func (m *machine) sessionOf(prompt *frame) *frame {
	if m.arg(prompt, "session") != nil {
		return nil
	}
	return m.session()
}

// checkSession returns the error of a prompt in another agent's session. Such a
// turn fails before any agent is asked.
func (m *machine) checkSession(prompt *frame) error {
	session := m.sessionOf(prompt)
	if session == nil || m.arg(prompt, "agent") == nil && m.nearestAgent() == session.text {
		return nil
	}
	if owner := cmp.Or(session.text, m.input.Config.DefaultAgent); owner != prompt.text {
		if m.path.IsStandIn(owner) || m.path.IsStandIn(prompt.text) {
			return m.path.Stop(prompt.node.pos, "whether this prompt goes to the agent of its <Session> depends on a prop; name the agent in one place")
		}
		return fmt.Errorf(`agent "%s" does not match session "%s" (agent "%s")`, prompt.text, session.session.Name, owner)
	}
	return nil
}

// tempDirNumber numbers the contextual directory among those that have had a
// conversation, from 1. A path would not do, since a removed one is used again.
func (m *machine) tempDirNumber() int {
	f := m.enclosing(tempDirRole)
	if f == nil {
		return 0
	}
	if f.count == 0 {
		m.tempDirs++
		f.count = m.tempDirs
	}
	return f.count
}
