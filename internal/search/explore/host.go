package explore

import (
	"cmp"
	"context"
	"errors"

	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/providers"
)

// A host gives the responses that it holds, in order, and halts the run at the
// first turn, question or command for which it has none. It starts no process,
// and its files are in memory.
type host struct {
	providers.Files
	responses []sample.Class
	// outcome, if set, is how the next call ends. The search gives the text itself.
	outcome      *error
	stopAfter    *int
	defaultAgent string
	pause        *providers.Halt
	// defaulted and braked say that some run has asked for the default agent, and whether to stop.
	defaulted, braked bool
}

func newHost(subject Subject) *host {
	return &host{stopAfter: subject.StopAfter, pause: &providers.Halt{Err: errors.New("no response is left")}}
}

func (h *host) seam() *providers.Recorder {
	return &providers.Recorder{Host: providers.Host{Agents: h, Person: h, Shell: h, Files: h, Brake: h}}
}

func (h *host) next() (sample.Class, error) {
	if h.outcome != nil {
		return sample.Class{}, *h.outcome
	}
	if len(h.responses) == 0 {
		return sample.Class{}, h.pause
	}
	class := h.responses[0]
	h.responses = h.responses[1:]
	return class, failureOf(class)
}

func (h *host) Open(_ context.Context, config providers.Config) error {
	h.defaultAgent = config.DefaultAgent
	return nil
}

func (h *host) SelectAgent(_ context.Context, selection providers.Selection) (string, error) {
	h.defaulted = h.defaulted || selection.Name == ""
	return cmp.Or(selection.Name, h.defaultAgent), nil
}

func (h *host) SelectSession(_ context.Context, selection providers.Selection) (providers.Session, error) {
	return providers.Session{Name: selection.Name}, nil
}

func (h *host) Prompt(context.Context, providers.Prompt) (providers.Reply, error) {
	class, err := h.next()
	return providers.Reply{Text: class.Text}, err
}

func (h *host) Ask(context.Context, providers.Question) (providers.Answer, error) {
	class, err := h.next()
	return providers.Answer{JSON: class.Text}, err
}

func (h *host) Run(context.Context, providers.Command) (providers.Result, error) {
	class, err := h.next()
	return providers.Result{ExitCode: class.ExitCode, Stdout: class.Text, Stderr: class.Stderr}, err
}

func (h *host) Start(ctx context.Context, command providers.Command) (func() error, error) {
	if _, err := h.Run(ctx, command); err != nil {
		return nil, err
	}
	return func() error { return nil }, nil
}

func (h *host) Stopped(_ context.Context, progress providers.Progress) (bool, error) {
	h.braked = true
	return h.stopAfter != nil && progress.Visits >= *h.stopAfter, nil
}
