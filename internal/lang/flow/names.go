package flow

import "github.com/rehearse/rehearse/internal/workflow"

// Names implements [workflow.Named].
func (g *Graph) Names() (names workflow.Names) {
	for _, s := range g.Steps {
		if names.Components = append(names.Components, s.Name); s.Kind == Agent {
			names.Agents, names.Sessions = append(names.Agents, s.Agent), append(names.Sessions, s.Session)
		}
		if s.FreshSession {
			names.Numbered = append(names.Numbered, s.Session)
		}
	}
	return names
}
