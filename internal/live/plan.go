package live

import (
	"cmp"
	"context"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Plan is what a run would start.
type Plan struct {
	ID       string   `json:"run"`
	Launches []Launch `json:"conversations"`
}

// A Launch is one conversation's process. Its command is empty if none is configured.
type Launch struct {
	Conversation string `json:"conversation"`
	acp.Agent
	Folder string `json:"folder"`
	// Workspace is the widest grant of its turns.
	Workspace providers.Access `json:"workspace,omitempty"`
}

// Plan says what a run would start, and starts and stores nothing. It lists the
// conversations that the search comes across, which leaves out any whose name
// a document takes from the free text of a reply.
func (s *Store) Plan(ctx context.Context, spec Spec) (*Plan, error) {
	l, err := s.check(&spec)
	if err != nil {
		return nil, err
	}
	p := s.provider(l)
	turns, err := l.plannedTurns(ctx)
	if err != nil {
		return nil, err
	}
	plan := &Plan{ID: spec.ID, Launches: []Launch{}}
	listed := map[[2]string]int{} // the index of each agent's session among the launches
	for _, turn := range turns {
		session := acp.Turn{Session: turn.Session, TempDir: turn.Option(trace.TempDirOption)}.OwnSession()
		launch := Launch{Conversation: turn.Conversation(), Agent: p.Agents[turn.Agent], Workspace: spec.allowed(providers.Access(turn.Option(trace.WorkspaceOption)))}
		if i, ok := listed[[2]string{turn.Agent, session}]; ok {
			if known := &plan.Launches[i]; known.Workspace != providers.EditAccess {
				known.Workspace = cmp.Or(launch.Workspace, known.Workspace)
			}
			continue
		}
		if launch.Folder, err = s.Root.Folder(p.Identity(turn.Agent, session)); err != nil {
			return nil, err
		}
		listed[[2]string{turn.Agent, session}] = len(plan.Launches)
		plan.Launches = append(plan.Launches, launch)
	}
	return plan, nil
}

// plannedTurns returns the turns of paths that between them reach every prompt.
func (l *loaded) plannedTurns(ctx context.Context) ([]trace.Entry, error) {
	subject := explore.Subject{
		Workflow: configured{l.workflow, l.input(nil).Config}, Props: value.ObjectAt(l.workflow.Props().FillDefaults(l.props)),
		Files: providers.NewMemoryFiles(l.WorkDir, private.NewFiles(l.project, l.WorkDir)),
	}
	result, err := explore.Search(ctx, subject, explore.Options{Classes: sample.Valid, Tour: true, Budget: explore.Budget{Transitions: 20_000}})
	if err != nil {
		return nil, err
	}
	var turns []trace.Entry
	for _, path := range result.Tour {
		turns = append(turns, path.Replay(ctx).Trace().Turns()...)
	}
	return turns, nil
}

// configured is a workflow whose runs all have one configuration.
type configured struct {
	workflow.Forkable
	config providers.Config
}

func (c configured) Start(input workflow.Input) workflow.Machine {
	input.Config = c.config
	return c.Forkable.Start(input)
}
