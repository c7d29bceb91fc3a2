package modelapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Every turn reports the same usage, so that an edit to one prompt changes
// nothing else in a trace.
const inputTokens, outputTokens = 10, 5

// thought stands for the reasoning of a model that was told to think.
const thought = "Thinking it over."

// errOver tells the program that the host has no more replies. The host knows why.
var errOver = errors.New("the run is over")

// A StandIn serves one run. It is safe for concurrent use.
type StandIn struct {
	host Host

	mu       sync.Mutex
	stored   store
	sessions sessions
}

// New returns a stand-in that takes its replies from host.
func New(host Host) *StandIn {
	return &StandIn{host: host, stored: newStore(), sessions: sessions{}}
}

// Environment returns the variables, as NAME=value, that send every known SDK
// to a stand-in at origin (http://127.0.0.1:PORT) with a made-up key, and that
// turn tracing off. The stand-in is also named as the proxy, and as one it
// reports every request as unserved.
func Environment(origin string) []string {
	var env []string
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	set(origin+"/v1", "OPENAI_BASE_URL", "OPENAI_API_BASE")
	set(origin, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "GOOGLE_GEMINI_BASE_URL")
	set("made-up-key", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
	set(origin, "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
	set("127.0.0.1", "NO_PROXY", "no_proxy")
	set("1", "NODE_USE_ENV_PROXY", "OPENAI_AGENTS_DISABLE_TRACING", "DO_NOT_TRACK")
	set("false", "LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2")
	return env
}

// turn gets a reply from the host, in the shape that the request's API gives it.
func (s *StandIn) turn(ctx context.Context, request Request) (Reply, error) {
	reply, err := s.host.Turn(ctx, request)
	if err != nil {
		return reply, errOver
	}
	reply = request.shape(reply)
	for _, call := range reply.Calls {
		hosted := slices.ContainsFunc(request.Tools, func(t Tool) bool { return t.Hosted && t.Name == call.Name })
		switch {
		case hosted && request.API != Messages: // there, the service's tools are called like any other
			return reply, fmt.Errorf("the reply calls %s, which is one of the service's own tools; only the program's can be called", call.Name)
		case request.API.parsesArguments() && !reply.Cut && !call.hasObject():
			return reply, fmt.Errorf("the reply's arguments for %s are not a JSON object, and this API can send nothing else", call.Name)
		}
	}
	return reply, nil
}

// refuse tells the host why something was not served, and returns the words for the program.
func (s *StandIn) refuse(what string, err error) string {
	if !errors.Is(err, errOver) {
		err = fmt.Errorf("%s: %w", what, err)
		s.host.Unserved(err)
	}
	return "rehearse: " + err.Error()
}
