package flow

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// Outline returns the graph's shape, as far as it is written. A node's ID is its
// step's name. An edge's ID is its route's Path, with ".atLimit" added for the
// way out of a repeat.
func (g *Graph) Outline() workflow.Outline {
	o := workflow.Outline{Title: cmp.Or(g.Title, path.Base(g.File.Name)), Says: g.says()}
	var first *Step
	if g.Start != nil && g.Start.To.Step != nil {
		first = g.Start.To.Step
		o.Nodes = append(o.Nodes, first.outline())
	}
	for _, s := range g.Steps {
		if s != first {
			o.Nodes = append(o.Nodes, s.outline())
		}
		for _, r := range s.Routes() {
			o.Edges = append(o.Edges, r.edges()...)
		}
		if s.Corrections > 0 {
			o.Edges = append(o.Edges, workflow.Edge{ID: s.get("corrections").Path, From: s.Name, To: s.Name, Label: "at most " + words.Count(s.Corrections, "correction"), Repeat: true})
		}
		if gate := s.retryGate(); gate != nil {
			o.Edges = append(o.Edges, workflow.Edge{ID: s.retry.Path, From: gate.Name, To: s.Name, Label: "retry, if unresolved", Repeat: true})
		}
	}
	return o
}

func (g *Graph) says() []string {
	var says []string
	if g.Description != "" {
		says = append(says, strings.TrimSpace(g.Description))
	}
	if g.Start != nil {
		says = append(says, "A run starts at "+orUnset(g.Start.To.Name)+".")
	}
	says = append(says, fmt.Sprintf("It may make at most %s to agent, check and decision steps in all.", words.Count(g.MaxVisits, "visit")))
	for _, f := range g.propFields {
		if len(f.Path) > 1 {
			continue
		}
		need := "which must be given"
		if fallback := value.At(g.props.Value(), "properties", f.Path[0], "default"); fallback != nil {
			need = "by default " + value.JSON(fallback)
		}
		says = append(says, fmt.Sprintf("It takes the prop %s (%s), %s.", f.Path[0], f.words(), need))
	}
	return says
}

func (r *Route) edges() []workflow.Edge {
	var edges []workflow.Edge
	edge := workflow.Edge{ID: r.Path, From: r.From.Name, To: r.To.Name, Label: r.Label, Repeat: r.Repeat}
	if r.Repeat {
		edge.Label += " (" + words.Repeats(r.Max) + ")" + r.perWords()
	} else if r == r.From.Next {
		edge.Label = ""
	}
	if r.To.Step != nil {
		edges = append(edges, edge)
	}
	if r.AtLimit.Step != nil {
		edges = append(edges, workflow.Edge{ID: r.AtLimit.Path, From: r.From.Name, To: r.AtLimit.Name, Label: r.Label + ", at the limit"})
	}
	return edges
}

// retryGate returns the gate that adds retry to its offer when the check is
// unresolved, or nil.
func (s *Step) retryGate() *Step {
	if s.Unresolved == nil {
		return nil
	}
	if gate := s.Unresolved.To.Step; gate != nil && gate.Kind == Gate && gate.decision(retryDecision) == nil {
		return gate
	}
	return nil
}

func (s *Step) decision(name string) *Route {
	return lists.Find(s.Decisions, func(r *Route) bool { return r.Label == name })
}

func (s *Step) outline() workflow.Node {
	node := workflow.Node{ID: s.Name, Kind: workflow.CallNode, Label: s.Name, Pos: s.Pos}
	switch s.Kind {
	case Agent:
		node.Kind, node.Says = workflow.AgentNode, s.agentSays()
	case Check:
		node.Kind, node.Says = workflow.CheckNode, s.checkSays()
	case Decision:
		node.Kind, node.Says = workflow.DecisionNode, s.decisionSays()
	case Gate:
		node.Kind, node.Says = workflow.GateNode, s.gateSays()
	case End:
		node.Kind, node.Says = workflow.EndNode, []string{s.endSays()}
	}
	if s.Description != "" {
		node.Says = append([]string{strings.TrimSpace(s.Description)}, node.Says...)
	}
	return node
}

func (s *Step) agentSays() []string {
	says := []string{fmt.Sprintf("Ask %s, in the session %s%s: %s", orUnset(s.Agent), s.Session, within(s.Timeout), s.Prompt.gist())}
	if s.FreshSession {
		says = append(says, "Each visit begins a new conversation.")
	} else if s.renewal != 0 {
		says = append(says, "It goes on with the session's latest conversation.")
	}
	if s.Workspace != providers.NoAccess {
		says = append(says, "It "+workflow.MayDo(s.Workspace)+".")
	}
	if s.Report != nil {
		var fields []string
		for _, f := range s.Fields[1:] {
			holds := f.words()
			if f.Optional {
				holds += "; optional"
			}
			fields = append(fields, strings.Join(f.Path, ".")+" ("+holds+")")
		}
		demand := "The reply must report " + cmp.Or(words.List(fields, "and"), "an empty object")
		if s.Corrections == 0 && s.OnFailure == nil {
			demand += ", or the run fails"
		}
		says = append(says, demand+".")
	}
	if s.Extract {
		says = append(says, "The report may stand in the reply's one fenced block.")
	}
	if s.Corrections > 0 {
		again := "A reply that breaks the contract is asked for again with its errors, for at most " + words.Count(s.Corrections, "correction")
		if s.OnFailure == nil {
			again += "; after that the run fails"
		}
		says = append(says, again+".")
	}
	says = append(says, "Then "+s.Next.Words()+".")
	switch {
	case s.OnFailure == nil:
		return says
	case s.Report == nil:
		return append(says, "If the turn fails, "+s.OnFailure.Words()+".")
	}
	return append(says, "If the turn fails or the contract stays broken, "+s.OnFailure.Words()+".")
}

func (s *Step) endSays() string {
	if s.Fails {
		return "The run fails, with the outcome " + s.Outcome + "."
	}
	return "The run ends with the outcome " + s.Outcome + "."
}

func (s *Step) checkSays() []string {
	args := lists.Map(s.Args, func(arg Template) string { return arg.Text })
	command := providers.Command{Args: append([]string{s.Command}, args...)}
	unresolved := "wait for a person to retry it"
	if s.Unresolved != nil {
		unresolved = s.Unresolved.Words()
	}
	if s.retryGate() != nil {
		unresolved += ", which then also offers retry"
	}
	input := ""
	if s.Stdin.Text != "" {
		input = fmt.Sprintf(" with %q as its input", words.Excerpt(s.Stdin.Text, 80))
	}
	return []string{
		fmt.Sprintf("Run `%s`%s%s.", command, input, within(s.Timeout)),
		"Whether it passes or fails, " + s.Next.Words() + ".",
		"If it crashes or times out, it is unresolved: " + unresolved + ".",
	}
}

func (s *Step) decisionSays() []string {
	if len(s.Rules) == 0 {
		return []string{"Always " + s.Otherwise.Words() + "."}
	}
	says := []string{"The first rule that matches wins."}
	for i, rule := range s.Rules {
		says = append(says, fmt.Sprintf("Rule %d. Reads as: %s", i+1, rule.ReadsAs()))
	}
	return append(says, "Otherwise, "+s.Otherwise.Words()+".")
}

func (s *Step) gateSays() []string {
	says := []string{"Ask a person: " + s.Question.gist()}
	for _, r := range s.Decisions {
		says = append(says, "On "+r.Label+", "+r.Words()+".")
	}
	return says
}

// gist returns the text on one line, in quotes, and its file if it has one.
func (t *Template) gist() string {
	gist := `"` + words.OneLine(t.Text) + `"`
	if t.File != "" {
		gist += " (from " + t.File + ")"
	}
	return gist
}

func within(timeout time.Duration) string {
	if timeout == 0 {
		return ""
	}
	text := timeout.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	return ", for at most " + strings.Replace(text, "h0m", "h", 1)
}
