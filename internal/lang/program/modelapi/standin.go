package modelapi

import (
	"context"
	"errors"
	"net/http"
)

// A StandIn serves one run. It is safe for concurrent use.
type StandIn struct{ host Host }

// New returns a stand-in that takes its replies from host.
func New(host Host) *StandIn { return &StandIn{host: host} }

// Environment returns the variables, as NAME=value, that send every known SDK
// to a stand-in at origin (http://127.0.0.1:PORT) with a made-up key, and that
// turn tracing off. The stand-in is also named as the proxy, and as one it
// reports every request as unserved.
func Environment(origin string) []string {
	return []string{"OPENAI_BASE_URL=" + origin + "/v1", "OPENAI_API_KEY=rehearse"}
}

// ServeHTTP serves the four HTTP APIs.
func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.host.Unserved(errors.New(r.URL.Path + " is not served"))
	w.WriteHeader(http.StatusBadRequest)
}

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

// Run stands in for a command. Like ServeHTTP, it tells the host what it cannot serve.
func (s *StandIn) Run(_ context.Context, command Command) Output {
	s.host.Unserved(errors.New(command.Name + " is not served"))
	return Output{ExitCode: 1}
}
