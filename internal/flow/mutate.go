package flow

import "github.com/rehearse/rehearse/internal/workflow"

func (g *Graph) mutations() []workflow.Mutation { return nil }
