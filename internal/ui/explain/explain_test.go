package explain_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/ui/explain"
	"github.com/rehearse/rehearse/internal/workflow"
)

func outline() workflow.Outline {
	return workflow.Outline{
		Title: "Demo",
		Says:  []string{"It is short."},
		Nodes: []workflow.Node{
			{ID: "loop", Kind: workflow.LoopNode, Label: "%%{init}%%"},
			{ID: "a\"]", Kind: workflow.AgentNode, Label: "<b>\"é\"]\x1b[2J", Depth: 1, Says: []string{"One.\nend (end)", "Two."}},
			{ID: "end", Kind: workflow.EndNode, Label: "end"},
		},
		Edges: []workflow.Edge{
			{From: "loop", To: "a\"]"},
			{From: "a\"]", To: "loop", Label: "a|b", Repeat: true},
			{From: "loop", To: "end", Label: "at the limit"},
		},
	}
}

func TestText(t *testing.T) {
	want := `Demo
It is short.

%%{init}%% (loop)

  <b>"é"]\x1b[2J (agent)
    One. end (end)
    Two.

end (end)
`
	if diff := cmp.Diff(want, explain.Text(outline())); diff != "" {
		t.Error(diff)
	}
}

func TestMermaid(t *testing.T) {
	want := `flowchart TD
  n0{{"#37;#37;#123;init#125;#37;#37;"}}
  n1["#60;b#62;#34;é#34;#93;#92;x1b#91;2J"]
  n2(["end"])
  n0 --> n1
  n1 -.->|"a#124;b"| n0
  n0 -->|"at the limit"| n2
`
	if diff := cmp.Diff(want, explain.Mermaid(outline())); diff != "" {
		t.Error(diff)
	}
}
