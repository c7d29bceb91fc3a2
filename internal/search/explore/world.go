package explore

import (
	"context"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
)

// A world is the [workflow.World] of a search. Each effect still passes the
// recorder, but without its text, which the runner keeps as a value.
type world struct{ *runner }

func (w world) Props(contract *schema.Schema) (sym.Value, []schema.Issue) {
	props := &w.search.props
	if contract.JSON() != props.contract.JSON() {
		// The search stops for good, so the run's own failure does not matter.
		_ = w.search.path.Stop(w.at, "the edit changes which props the workflow takes")
	}
	return props.value, props.issues
}

// exchange makes one call that needs a response. It gets the step's own if the
// run had halted at this call, and otherwise halts the run.
func (w world) exchange(at source.Pos, call func() error, texts ...sym.Value) (*response, error) {
	w.at = at
	if !w.resumed {
		w.requests = append(w.requests, texts...)
		return &response{text: sym.Of(""), stderr: sym.Of("")}, call()
	}
	if w.step.response.disk.Kind() == sym.InputKind { // a real response writes nothing
		w.run().disk.forget(w.step.response.disk)
	}
	w.host.outcome = &w.step.response.err
	err := call()
	w.resumed, w.host.outcome = false, nil
	return &w.step.response, err
}

func (w world) Prompt(ctx context.Context, at source.Pos, prompt providers.Prompt, text sym.Value) (sym.Value, error) {
	fresh := !w.resumed
	w.Prompting(text)
	r, err := w.exchange(at, func() error {
		_, err := w.seam.Prompt(ctx, prompt)
		return err
	}, text)
	if fresh && w.version == 0 {
		w.search.watcher.guard(&w.seam.Entries[len(w.seam.Entries)-1], text, at)
	}
	return r.text, err
}

func (w world) Ask(ctx context.Context, at source.Pos, question providers.Question, message sym.Value) (sym.Value, error) {
	w.search.relies.onQuestions = true
	w.search.watcher.asking(message, question.Schema)
	r, err := w.exchange(at, func() error {
		_, err := w.seam.Ask(ctx, question)
		return err
	}, message)
	return r.text, err
}

func (w world) Run(ctx context.Context, at source.Pos, command providers.Command, line commandline.Line) (workflow.CommandResult, error) {
	r, err := w.command(at, line, func() error {
		_, err := w.seam.Run(ctx, command)
		return err
	})
	return workflow.CommandResult{ExitCode: r.exitCode, Stdout: r.text, Stderr: r.stderr}, err
}

func (w world) Start(ctx context.Context, at source.Pos, command providers.Command, line commandline.Line) (stop func() error, err error) {
	w.search.relies.onDaemons = true
	_, err = w.command(at, line, func() error {
		stop, err = w.seam.Start(ctx, command)
		return err
	})
	return stop, err
}

func (w world) command(at source.Pos, line commandline.Line, call func() error) (*response, error) {
	w.search.watcher.running(line.Args)
	texts := append([]sym.Value{sym.Of(float64(len(line.Args)))}, line.Args...)
	if known, ok := line.Stdin.Known(); !ok || known != nil {
		texts = append(texts, line.Stdin)
	}
	return w.exchange(at, call, texts...)
}
