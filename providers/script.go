package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/sessionname"
)

// A Cue is a scripted response to a prompt, a question or a command.
type Cue struct {
	// Text is the reply, the answer as JSON or as a line, or the command's standard output.
	Text string
	// When lists texts that the request must contain. If it lacks one, the run
	// halts: later cues are never searched.
	When []string
	// Times is how often the cue is given; zero means once.
	Times int
	// Spare lets the cue stay unused. Always does too, and gives it to every
	// request that remains.
	Spare, Always bool
	// Failure, if set, makes the turn or the question fail, or the command
	// crash, with that message.
	Failure string
	// Calls, Refused, Cut and Status are for a program's turns, as in [Reply].
	Calls        []Call
	Refused, Cut bool
	Status       int
	// Writes are the files that the agent writes in its turn.
	Writes []FileWrite
	// ExitCode and Stderr are for commands.
	ExitCode int
	Stderr   string
	// Source says where the cue was written, for messages.
	Source string
}

// Reply returns the cue as the reply to a turn.
func (c *Cue) Reply() Reply {
	return Reply{Text: c.Text, Calls: c.Calls, Writes: c.Writes, Refused: c.Refused, Cut: c.Cut, Status: c.Status}
}

// A Script answers effects from cues that were given in advance, and never
// reaches a model. Where it has no fitting cue it returns a [*Halt] that wraps
// [ErrScript]; a question with no answer left suspends the run instead. The zero
// value is an empty script. It serves one run at a time.
//
// A conversation is "agent/session", or "agent" for any of that agent's
// sessions. A turn takes from the former until it is used up, then from the latter.
// "agent/review" also covers the numbered sessions review~1, review~2 and so on.
type Script struct {
	// Fallback, if set, runs the commands for which no result is left.
	Fallback Shell

	defaultAgent     string
	conversations    []*queue
	byName           map[string]*queue
	answers, results queue
}

// A queue holds the cues for one conversation, the person or the shell.
type queue struct {
	name   string
	cues   []Cue
	next   int // the first cue that is not used up
	uses   int // of that cue
	given  int // in all
	follow func(context.Context, Prompt) (Reply, error)
}

// Host returns a host that the script answers for, with files as its working directory.
func (s *Script) Host(files Files) Host {
	return Host{Agents: s, Person: s, Shell: s, Files: files}
}

// Reply adds replies to a conversation.
func (s *Script) Reply(conversation string, cues ...Cue) { s.conversation(conversation).add(cues) }

// Follow hands a conversation to a function, once its replies are used up.
func (s *Script) Follow(conversation string, agent func(context.Context, Prompt) (Reply, error)) {
	s.conversation(conversation).follow = agent
}

// Answer adds the person's answers.
func (s *Script) Answer(cues ...Cue) { s.answers.add(cues) }

// Result adds the results of commands. A command that is started in the
// background takes one too.
func (s *Script) Result(cues ...Cue) { s.results.add(cues) }

func (s *Script) conversation(name string) *queue {
	q := s.byName[name]
	if q == nil {
		if s.byName == nil {
			s.byName = map[string]*queue{}
		}
		q = &queue{name: name}
		s.byName[name], s.conversations = q, append(s.conversations, q)
	}
	return q
}

func (q *queue) add(cues []Cue) {
	if len(q.cues) == cap(q.cues) {
		q.cues = slices.Grow(q.cues, max(len(q.cues), 5)) // cues are large, and mostly come one by one
	}
	q.cues = append(q.cues, cues...)
}

func (q *queue) empty() bool { return q == nil || q.next == len(q.cues) }

// take uses the next cue, which must fit the request.
func (q *queue) take(r request) (*Cue, error) {
	cue := &q.cues[q.next]
	if i := slices.IndexFunc(cue.When, func(text string) bool { return !strings.Contains(r.text, text) }); i >= 0 {
		return nil, r.missed(cue, cue.When[i], q.given)
	}
	if q.use(); cue.Failure != "" {
		return cue, errors.New(cue.Failure)
	}
	return cue, nil
}

func (q *queue) use() {
	cue := &q.cues[q.next]
	q.given++
	if q.uses++; q.uses >= cue.Times && !cue.Always {
		q.next, q.uses = q.next+1, 0
	}
}

// Skip uses up the reply to a turn that another copy of the script has answered.
func (s *Script) Skip(agent, session string) {
	for _, q := range s.queuesFor(agent, session) {
		if !q.empty() {
			q.use()
			return
		}
		if q != nil && q.follow != nil {
			return
		}
	}
}

// queuesFor returns those that cover a turn, the narrowest first. Any may be nil.
func (s *Script) queuesFor(agent, session string) [3]*queue {
	queues := [3]*queue{2: s.byName[agent]}
	if session != "" {
		queues[0] = s.byName[agent+"/"+session]
	}
	if base := sessionname.Base(session); base != session {
		queues[1] = s.byName[agent+"/"+base]
	}
	return queues
}

// Open implements [Agents].
func (s *Script) Open(_ context.Context, config Config) error {
	s.defaultAgent = config.DefaultAgent
	return nil
}

// SelectAgent implements [Agents]. Any agent may be selected, scripted or not.
func (s *Script) SelectAgent(_ context.Context, selection Selection) (string, error) {
	return cmp.Or(selection.Name, s.defaultAgent), nil
}

// SelectSession implements [Agents].
func (s *Script) SelectSession(_ context.Context, selection Selection) (Session, error) {
	return Session{Name: selection.Name}, nil
}

// Prompt implements [Agents].
func (s *Script) Prompt(ctx context.Context, prompt Prompt) (Reply, error) {
	r := request{kind: &promptKind, agent: prompt.Agent, session: prompt.Session.Name, text: prompt.Text}
	given := 0
	for _, q := range s.queuesFor(r.agent, r.session) {
		switch {
		case q == nil:
			continue
		case !q.empty():
			cue, err := q.take(r)
			if cue == nil {
				return Reply{}, err
			}
			return cue.Reply(), err
		case q.follow != nil:
			return q.follow(ctx, prompt)
		}
		given += q.given
	}
	return Reply{}, r.usedUp(given, s.conversations)
}

// Ask implements [Person].
func (s *Script) Ask(_ context.Context, question Question) (Answer, error) {
	if s.answers.empty() {
		return Answer{}, Suspend("waiting for a person's answer")
	}
	cue, err := s.answers.take(request{kind: &questionKind, text: question.Message})
	if err != nil {
		return Answer{}, err
	}
	if question.Line {
		return Answer{Line: cue.Text}, nil
	}
	return Answer{JSON: cue.Text}, nil
}

// Run implements [Shell].
func (s *Script) Run(ctx context.Context, command Command) (Result, error) {
	r := request{kind: &commandKind, text: command.String()}
	if command.Stdin != "" {
		r.text += "\n" + command.Stdin
	}
	if s.results.empty() {
		if s.Fallback != nil {
			return s.Fallback.Run(ctx, command)
		}
		return Result{}, r.usedUp(s.results.given, nil)
	}
	cue, err := s.results.take(r)
	if cue == nil {
		return Result{}, err
	}
	echo(command.Stdout, cue.Text)
	echo(command.Stderr, cue.Stderr)
	return Result{ExitCode: cue.ExitCode, Stdout: cue.Text, Stderr: cue.Stderr}, err
}

// Start implements [Shell]. A command with an exit code has failed by the time it is stopped.
func (s *Script) Start(ctx context.Context, command Command) (stop func() error, err error) {
	if s.results.empty() && s.Fallback != nil {
		return s.Fallback.Start(ctx, command)
	}
	result, err := s.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	return func() error {
		if result.ExitCode != 0 {
			return fmt.Errorf("exit status %d", result.ExitCode)
		}
		return nil
	}, nil
}

// echo copies a command's output. Losing the copy is no reason to lose the result.
func echo(w io.Writer, text string) {
	if w != nil && text != "" {
		_, _ = io.WriteString(w, text)
	}
}
