package eval

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Names implements [workflow.Named].
func (w *Workflow) Names() workflow.Names {
	names := workflow.Names{Components: []string{w.root.title}}
	add := func(list *[]string, a *syntax.Attr) {
		switch {
		case a == nil:
		case a.Form == syntax.Expression, strings.Contains(a.Source, "{"):
			names.Computed = true
		default:
			*list = append(*list, value.String(a.Literal))
		}
	}
	for _, doc := range w.docs {
		for node := range syntax.Walk(doc.Syntax.Nodes) {
			switch e, ok := node.(*syntax.Element); {
			case !ok:
			case w.targets[e.Name].Kind == Component:
				names.Components = append(names.Components, e.Name)
			case e.Name == "Agent":
				add(&names.Agents, e.Attr("name"))
			case e.Name == "AgentProvider":
				add(&names.Agents, e.Attr("defaultAgent"))
			case e.Name == "Session":
				add(&names.Sessions, e.Attr("name"))
			case e.Name == "Prompt":
				add(&names.Sessions, e.Attr("session"))
				if add(&names.Agents, e.Attr("agent")); e.Attr("agent") == nil {
					names.Agents = append(names.Agents, DefaultAgent)
				}
			}
		}
	}
	return names
}
