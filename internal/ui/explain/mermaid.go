package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/internal/workflow"
)

// Mermaid returns the outline as a Mermaid flowchart. Nodes are numbered, since
// a user's name for one could be a word of Mermaid's own, such as "end".
func Mermaid(o workflow.Outline) string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	number := make(map[string]int, len(o.Nodes))
	for i, node := range o.Nodes {
		number[node.ID] = i
		if node.Group != "" && (i == 0 || o.Nodes[i-1].Group != node.Group) {
			fmt.Fprintf(&b, "  subgraph g%d [%s]\n", i, quote(node.Group))
		}
		fmt.Fprintf(&b, "  n%d"+shape(node.Kind)+"\n", i, quote(node.Label))
		if node.Group != "" && (i == len(o.Nodes)-1 || o.Nodes[i+1].Group != node.Group) {
			b.WriteString("  end\n")
		}
	}
	for _, edge := range o.Edges {
		arrow := "-->"
		if edge.Repeat {
			arrow = "-.->"
		}
		if edge.Label != "" {
			arrow += "|" + quote(edge.Label) + "|"
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", number[edge.From], arrow, number[edge.To])
	}
	return b.String()
}

// shape returns the format that puts a label in a node's shape.
func shape(kind workflow.NodeKind) string {
	switch kind {
	case workflow.CheckNode, workflow.CallNode:
		return "[[%s]]"
	case workflow.DecisionNode:
		return "{%s}"
	case workflow.GateNode:
		return "[/%s/]"
	case workflow.LoopNode:
		return "{{%s}}"
	case workflow.EndNode:
		return "([%s])"
	}
	return "[%s]"
}

// quote spells all but harmless characters as entity codes. Even in quotes,
// Mermaid reads HTML, Markdown, directives, icons and formulas.
func quote(label string) string {
	var b strings.Builder
	for _, r := range oneLine(label) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/()'?!=+", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	if b.Len() == 0 {
		return `" "`
	}
	return `"` + b.String() + `"`
}
