package flow

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/sessionname"
)

// resolveSessions finds the sessions that some step begins afresh. Any other step
// in such a session goes on with its latest conversation.
func (p *parser) resolveSessions() {
	type conversation struct{ agent, session string }
	renewals := map[conversation]int{}
	for _, s := range p.Steps {
		if c := (conversation{s.Agent, s.Session}); s.FreshSession && renewals[c] == 0 {
			p.renewals++
			renewals[c] = p.renewals
		}
	}
	for _, s := range p.Steps {
		s.renewal = renewals[conversation{s.Agent, s.Session}]
		if base := sessionname.Base(s.Session); base != s.Session && renewals[conversation{s.Agent, base}] != 0 {
			p.errorf(s.get("session"), ruleSessionTaken, "freshSession gives the name %s to a conversation of %s; choose another", s.Session, base)
		}
		name := Template{Text: s.Session}
		name.scan(p.fields, p.byName)
		if slices.ContainsFunc(name.slots, func(s slot) bool { return s.name != "" }) {
			p.errorf(s.get("session"), ruleFieldInSession,
				"a session's name takes no fields, so the braces stay and every visit shares it; for a new conversation each time, write freshSession: true")
		}
	}
}

// beginConversation counts the one that a visit to the current step begins, if any.
func (m *machine) beginConversation() {
	if s := m.step; s.renewal != 0 && (s.FreshSession || m.conversations[s.renewal-1] == 0) {
		m.conversations[s.renewal-1]++
	}
}

func (m *machine) sessionName() string {
	if s := m.step; s.renewal != 0 {
		return sessionname.Numbered(s.Session, m.conversations[s.renewal-1])
	}
	return m.step.Session
}
