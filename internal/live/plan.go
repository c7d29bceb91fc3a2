package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/acp"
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
}

// Plan says what a run would start, and starts and stores nothing. A document
// can compute the names of its sessions from replies, so the plan lists those
// that are written out or come up when every reply is empty, and the unnamed
// session of each other agent.
func (s *Store) Plan(ctx context.Context, spec Spec) (*Plan, error) {
	l, err := s.check(&spec)
	if err != nil {
		return nil, err
	}
	p := s.provider(l)
	turns := l.foresee(ctx)
	for _, name := range slices.Sorted(maps.Keys(p.Agents)) {
		if !slices.ContainsFunc(turns, func(e trace.Entry) bool { return e.Agent == name }) {
			turns = append(turns, trace.Entry{Agent: name})
		}
	}
	plan := &Plan{ID: spec.ID, Launches: []Launch{}}
	for _, turn := range turns {
		launch := Launch{Conversation: turn.Conversation(), Agent: p.Agents[turn.Agent]}
		if slices.ContainsFunc(plan.Launches, func(l Launch) bool { return l.Conversation == launch.Conversation }) {
			continue
		}
		if launch.Folder, err = s.Root.Folder(p.Identity(turn.Agent, turn.Session)); err != nil {
			return nil, err
		}
		plan.Launches = append(plan.Launches, launch)
	}
	return plan, nil
}

// foresee returns turns that the workflow may take.
func (l *loaded) foresee(ctx context.Context) []trace.Entry {
	const horizon = 1000 // effects
	script := new(providers.Script)
	script.Result(providers.Cue{Always: true})
	seam := &providers.Recorder{Host: script.Host(providers.NewMemoryFiles(l.WorkDir, providers.DiskFiles{Dir: l.WorkDir}))}
	seam.Host.Agents = mute{script}
	seam.Before = func(*trace.Entry) error {
		if len(seam.Entries) > horizon {
			return &providers.Halt{Err: errors.New("that is far enough")}
		}
		return nil
	}
	machine := l.workflow.Start(l.input(seam))
	machine.Run(ctx)
	_ = machine.Close() // it holds nothing real

	turns := (&trace.Trace{Entries: seam.Entries}).Turns()
	for _, node := range l.workflow.Outline().Nodes {
		if node.Session != "" {
			turns = append(turns, trace.Entry{Agent: cmp.Or(node.Agent, l.DefaultAgent), Session: node.Session})
		}
	}
	return turns
}

// mute gives every turn an empty reply.
type mute struct{ *providers.Script }

func (mute) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	return providers.Reply{}, nil
}
