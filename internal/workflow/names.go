package workflow

// Named is a workflow that can list what a check may name in it.
type Named interface{ Names() Names }

// Names are those that a workflow's documents give, on whichever path.
type Names struct {
	Agents, Sessions []string
	Components       []string // or steps
	// Numbered lists the sessions whose turns bear the name with a number added.
	Numbered []string
	// Computed is set if only a run can tell some agent's or session's name.
	Computed bool
}
