package lang

import (
	"context"

	"github.com/rehearse/rehearse/internal/lang/program/draft"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Draft implements [workflow.Drafter].
func (l FrontEnds) Draft(ctx context.Context, invocation workflow.Invocation) (workflow.Draft, error) {
	d, err := draft.New(ctx, l[workflow.Program], invocation)
	if err != nil {
		return nil, err
	}
	return d, nil
}
