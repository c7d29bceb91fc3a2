package flow

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func (p *parser) workspace(s *Step) {
	s.Workspace = providers.Access(read(p, s.get("workspace"), func(r *yamltree.Reader, n *yamltree.Node) string {
		return r.OneOf(n, string(providers.ReadAccess), string(providers.EditAccess))
	}))
}

// access returns what a step's agent may do: what the step says, or else the project file.
func (w *loaded) access(s *Step) providers.Access { return cmp.Or(s.Workspace, w.grants[s.Agent]) }

// knowsWorkspace reports whether any step gives the workspace to a step's conversation.
func (w *loaded) knowsWorkspace(s *Step) bool {
	return s != nil && s.Kind == Agent && slices.ContainsFunc(w.granted, func(other *Step) bool {
		return other.Agent == s.Agent && other.Session == s.Session
	})
}

// Grants implements [workflow.Granting], with the widest grant of each conversation.
func (w *loaded) Grants() workflow.Grants {
	grants := workflow.Grants{}
	for _, s := range w.granted {
		if name := s.Agent + "/" + s.Session; grants[name] != providers.EditAccess {
			grants[name] = w.access(s)
		}
	}
	return grants
}

// Outline adds the project file's grants to what the graph says of itself.
func (w *loaded) Outline() workflow.Outline {
	o := w.Graph.Outline()
	for i, node := range o.Nodes {
		if s := w.Step(node.ID); s.Kind == Agent && s.Workspace == providers.NoAccess && w.access(s) != providers.NoAccess {
			o.Nodes[i].Says = slices.Insert(node.Says, len(node.Says)-1, "By the project file, it "+workflow.MayDo(w.access(s))+".")
		}
	}
	return o
}

// changeWorkspace turns each grant into the other.
func (m *mutator) changeWorkspace(s *Step) {
	switch s.Workspace {
	case providers.ReadAccess:
		m.replace("change-workspace", s.get("workspace"), string(providers.EditAccess))
	case providers.EditAccess:
		m.replace("change-workspace", s.get("workspace"), string(providers.ReadAccess))
	}
}
