package workflow

import "github.com/rehearse/rehearse/internal/base/source"

// An Outline is a workflow as a graph. The first node is where a run starts.
type Outline struct {
	Title string
	Says  []string // sentences about the workflow as a whole
	Nodes []Node
	Edges []Edge
}

// A Node is a step of an outline. Nodes are listed in reading order.
type Node struct {
	ID    string
	Kind  NodeKind
	Label string
	Pos   source.Pos
	Group string   // the component that it belongs to; empty in the root
	Depth int      // how deeply it is nested, for indenting an explanation
	Says  []string // what it does, in plain sentences
}

// A NodeKind picks a node's shape.
type NodeKind string

// The kinds of node.
const (
	AgentNode    NodeKind = "agent"
	CheckNode    NodeKind = "check"
	DecisionNode NodeKind = "decision"
	GateNode     NodeKind = "gate"
	LoopNode     NodeKind = "loop"
	CallNode     NodeKind = "call" // a component, a parse or a file effect
	EndNode      NodeKind = "end"
)

// An Edge is a way from one node to another.
type Edge struct {
	ID       string // for a step graph, the route's name in traces
	From, To string
	Label    string
	Repeat   bool // it leads back to an earlier node
}

// A Point is something that a run can reach: a node, or one way out of it.
type Point struct {
	Pos  source.Pos
	Kind PointKind
	// Label says what it is in a few words, such as "the else branch of
	// <If verdict.passed>". It tells apart points that share a position.
	Label string
}

// A PointKind sorts points for coverage.
type PointKind string

// The kinds of point.
const (
	NodePoint     PointKind = "node" // any other element, block or step
	PromptPoint   PointKind = "prompt"
	QuestionPoint PointKind = "question"
	BranchPoint   PointKind = "branch"    // an arm of a condition, a rule or a route
	LoopExitPoint PointKind = "loop-exit" // a break, or a bound that ran out
)
