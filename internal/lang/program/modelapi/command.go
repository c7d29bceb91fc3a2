package modelapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Command is one start of claude or codex.
type Command struct {
	Name  string   // "claude" or "codex"
	Args  []string // without the name
	Stdin string   // all that was piped in
	// ReadFile reads a file that an argument names, as the command would.
	ReadFile func(path string) ([]byte, error)
}

// Output is what a command leaves behind.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
	Files          map[string]string // to be written, by the path that an argument gave
}

var errNoPrompt = errors.New("it was given no prompt, as an argument or on standard input")

// Run stands in for a command. Like ServeHTTP, it tells the host what it cannot serve.
func (s *StandIn) Run(ctx context.Context, command Command) Output {
	run := s.runClaude
	if API(command.Name) == Codex {
		run = s.runCodex
	}
	output, err := run(ctx, command)
	if err != nil {
		return Output{Stderr: s.refuse(command.Name, err) + "\n", ExitCode: 1}
	}
	return output
}

// sessions holds the conversations that each command could resume.
type sessions map[API][]session // the latest last

type session struct {
	id       string // empty until the first reply
	messages []Message
}

// resume finds a session by its id, or with none the latest.
func (s *StandIn) resume(api API, id string) (session, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range slices.Backward(s.sessions[api]) {
		if id == "" || found.id == id {
			return found, true
		}
	}
	return session{id: id}, false
}

// converse takes one turn in a session.
func (s *StandIn) converse(ctx context.Context, in *session, request Request, prompt string) (Reply, error) {
	request.Messages = append(slices.Clip(in.messages), Message{Role: User, Text: prompt})
	reply, err := s.turn(ctx, request)
	if err != nil {
		return reply, err
	}
	if in.id == "" {
		in.id = fmt.Sprintf("00000000-0000-4000-8000-%012d", reply.Number)
	}
	in.messages = slices.Clip(request.Messages)
	if reply.Status == 0 {
		in.messages = append(in.messages, request.Echo(reply))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	others := slices.DeleteFunc(s.sessions[request.API], func(old session) bool { return old.id == in.id })
	s.sessions[request.API] = append(others, *in)
	return reply, nil
}
