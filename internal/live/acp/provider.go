// Package acp talks the Agent Client Protocol: as a client of live agents, each
// in a private folder, and as a scripted agent for other people's clients.
//
// Unless a turn is granted the workspace, the private folder is the one host path
// that its agent is told, and it gets no permission. No agent gets a file or
// terminal capability. That is not a sandbox: its process has all the rights of the user.
package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rehearse/rehearse/trace"

	"github.com/rehearse/rehearse/internal/base/meter"
	"github.com/rehearse/rehearse/providers"
)

// An Agent says how to start one. Its paths are absolute.
type Agent struct {
	Command []string `json:"command"`
	// Provider selects the [Layout]. Mode is a free label that separates identities.
	Provider     string   `json:"provider"`
	Mode         string   `json:"mode,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Skills       []string `json:"skills,omitempty"`
	// Env names the provider's secrets that the agent gets.
	Env []string `json:"env,omitempty"`
}

// A Provider runs the conversations of one run, each in a process of its own.
// It takes one turn at a time.
type Provider struct {
	Agents map[string]Agent
	Root   StateRoot
	// Owner holds the parts of an identity that all conversations share.
	Owner Identity
	// NoIsolate gives all conversations one folder. It is the negative control.
	NoIsolate bool
	Environ   []string
	// Secrets names the variables that an agent gets only if its Env lists them.
	Secrets []string
	// Workspace lists the folders that an agent's environment must not name.
	Workspace []string
	// WorkDir is what a turn's grant is of.
	WorkDir  string
	Patience Patience
	// Warn, if set, is told what fails no turn but is worth knowing.
	Warn func(error)

	conversations map[[2]string]*conversation
	// late holds the agents whose text has come after its turn with no message id, and
	// unbound those of which the user has been told that they may not ask.
	late, unbound map[string]bool
}

// Patience says how long to wait for an agent. A field left zero has its default.
type Patience struct {
	// Start bounds the time from starting the process to having a session.
	Start time.Duration
	// Quiet is how long an agent must stay silent after it ends a turn.
	Quiet time.Duration
	// Busy is how long it may take after a turn to answer a request again.
	Busy time.Duration
	// Stop is the time that it gets to honour a cancellation, and to exit.
	Stop time.Duration
	// Silence is how long it may write nothing during a request before the user is told.
	Silence time.Duration
}

func (p Patience) withDefaults() Patience {
	return Patience{
		Start:   cmp.Or(p.Start, 3*time.Minute),
		Quiet:   cmp.Or(p.Quiet, 300*time.Millisecond),
		Busy:    cmp.Or(p.Busy, 10*time.Second),
		Stop:    cmp.Or(p.Stop, time.Second),
		Silence: cmp.Or(p.Silence, 30*time.Second),
	}
}

// A Turn is a prompt, with what is needed to take its conversation up again.
type Turn struct {
	Agent, Session string
	TempDir        string // as [trace.TempDirOption] gives it
	Request
	Timeout time.Duration // zero means none
	// Workspace and LastMessage are as in [providers.Prompt].
	Workspace   providers.Access
	LastMessage bool
	// History is the conversation so far. Native, if set, is a session of the
	// agent's own that holds exactly that history.
	History []Exchange
	Native  Native
}

// An Exchange is an earlier turn.
type Exchange struct {
	Request
	Reply string
}

// A Request is a prompt, and its place among the agent's turns.
type Request struct {
	Text string `json:"text,omitempty"`
	// After names the session of each turn that the agent has had since this
	// conversation's last. Only a scripted agent is told, since a scenario may give
	// one row of replies to all of an agent's sessions.
	After []string `json:"after,omitempty"`
}

// Native names a session of the agent's own.
type Native struct{ ID, Folder string }

// A Reply is what an agent said, which after a failure may be a part.
type Reply struct {
	Text string
	// Messages counts those that the turn had.
	Messages int
	// Native is set if the turn ended in good order, so its session can be loaded again.
	Native Native
}

// ErrNotStarted is wrapped by the error of a turn whose agent opened no session,
// so that the prompt was never sent.
var ErrNotStarted = errors.New("did not start")

// A SetupError means that a turn was never sent, and will not be until the
// configuration or the storage is put right.
type SetupError struct{ Err error }

func (e *SetupError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *SetupError) Unwrap() error { return e.Err }

// Identity returns a conversation's identity.
func (p *Provider) Identity(agent, session string) Identity {
	if p.NoIsolate {
		return p.Owner.Shared()
	}
	id := p.Owner
	id.Agent, id.Session, id.Provider, id.Mode = agent, session, p.Agents[agent].Provider, p.Agents[agent].Mode
	return id
}

// Prompt runs one turn. After a turn that did not end in good order, the
// process is stopped, so nothing that it sends later can join another turn.
func (p *Provider) Prompt(ctx context.Context, turn Turn) (Reply, error) {
	if turn.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, turn.Timeout, fmt.Errorf("timed out after %s", turn.Timeout))
		defer cancel()
	}
	if p.conversations == nil {
		p.conversations, p.late, p.unbound = map[[2]string]*conversation{}, map[string]bool{}, map[string]bool{}
	}
	key := [2]string{turn.Agent, turn.OwnSession()}
	c := p.conversations[key]
	if c != nil && (p.isLate(turn.Agent, c) || c.grant.access != turn.Workspace) {
		p.drop(key)
		c = nil
	}
	if c == nil {
		var err error
		if c, err = p.start(ctx, turn); err != nil {
			return Reply{}, err
		}
		p.conversations[key] = c
	}
	meter.Count(ctx)
	reply, err := c.prompt(ctx, turn)
	if p.isLate(turn.Agent, c) || reply.Native == (Native{}) {
		p.drop(key)
	}
	if err != nil {
		err = fmt.Errorf("agent %s: %w", turn.conversation(), err)
	}
	return reply, err
}

// OwnSession tells a turn's session from those of that name in other directories.
func (t Turn) OwnSession() string {
	if t.TempDir == "" {
		return t.Session
	}
	return t.Session + "\x00" + t.TempDir
}

func (t Turn) conversation() string {
	return trace.Entry{Agent: t.Agent, Session: t.Session}.Conversation()
}

// isLate reports whether an agent needs a process for each turn, which is the only
// way to keep its text from joining the next.
func (p *Provider) isLate(agent string, c *conversation) bool {
	p.late[agent] = p.late[agent] || c.wire.wasLate()
	return p.late[agent]
}

func (p *Provider) drop(key [2]string) {
	p.conversations[key].close()
	delete(p.conversations, key)
}

// start begins a process for a turn's conversation.
func (p *Provider) start(ctx context.Context, turn Turn) (*conversation, error) {
	folder, projection, err := p.prepare(turn)
	if err != nil {
		return nil, &SetupError{err}
	}
	grant := grant{access: turn.Workspace, dir: folder, folder: folder}
	if turn.Workspace != providers.NoAccess {
		grant.dir = p.WorkDir
	}
	c, err := p.connect(ctx, turn, grant, projection)
	if err != nil {
		return nil, fmt.Errorf("agent %s %w: %w", turn.conversation(), ErrNotStarted, err)
	}
	if c.unbound && !p.unbound[turn.Agent] {
		p.unbound[turn.Agent] = true
		c.showWarnings("it offers no mode in which it is known to ask first, so it may change files without permission")
	}
	return c, nil
}

// prepare makes a conversation's folder ready.
func (p *Provider) prepare(turn Turn) (folder string, _ *Projection, _ error) {
	agent := p.Agents[turn.Agent]
	if len(agent.Command) == 0 {
		return "", nil, fmt.Errorf("no command is configured for the agent %q; add it under agents in rehearse.yaml, or pass --agent %s=COMMAND", turn.Agent, turn.Agent)
	}
	projection, err := agent.Projection()
	if err != nil {
		return "", nil, err
	}
	if folder, err = p.Root.MakeFolder(p.Identity(turn.Agent, turn.OwnSession())); err != nil {
		return "", nil, err
	}
	return folder, projection, projection.Into(folder)
}

// Close stops every agent. It returns the breaches of the protocol that came
// after a conversation's last turn, which no turn could report.
func (p *Provider) Close() []error {
	var breaches []error
	var closing sync.WaitGroup
	for _, c := range p.conversations {
		if err := c.wire.breach(); err != nil {
			breaches = append(breaches, fmt.Errorf("agent %s: %w", c.name, err))
		}
		closing.Go(func() { c.process.stop(c.patience.Stop) })
	}
	closing.Wait()
	for _, c := range p.conversations {
		c.showWarnings()
	}
	p.conversations = nil
	return breaches
}
