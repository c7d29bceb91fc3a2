package workflow

import (
	"cmp"
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A World is the seam as a front end uses it for whatever carries text in or out.
// [Direct] passes each call on to the recorder; the search answers with unknowns.
//
// A request's text comes as a value beside it, and at is the place that asks. An
// error means what it does for the same method of [providers.Recorder]; read its
// text with [sym.Message].
type World interface {
	// Props returns the root's props with their defaults, or what is wrong with them.
	Props(contract *schema.Schema) (sym.Value, []schema.Issue)
	Prompt(ctx context.Context, at source.Pos, prompt providers.Prompt, text sym.Value) (reply sym.Value, err error)
	// Ask returns the text of the answer, which should be JSON.
	Ask(ctx context.Context, at source.Pos, question providers.Question, message sym.Value) (answer sym.Value, err error)
	Run(ctx context.Context, at source.Pos, command providers.Command, line commandline.Line) (CommandResult, error)
	Start(ctx context.Context, at source.Pos, command providers.Command, line commandline.Line) (stop func() error, err error)
	Read(ctx context.Context, at source.Pos, file providers.File) (text sym.Value, err error)
	Write(ctx context.Context, at source.Pos, file providers.File, text sym.Value) error
	// Glob returns a list of paths.
	Glob(ctx context.Context, at source.Pos, glob providers.Glob) (paths sym.Value, err error)
}

// IsRequest reports whether an effect asks an agent, the person or a command for a response.
func IsRequest(kind trace.Kind) bool {
	return kind == trace.Turn || kind == trace.Question || kind == trace.Command
}

// A CommandResult is how a command exited. Both outputs are texts, even with an error.
type CommandResult struct{ ExitCode, Stdout, Stderr sym.Value }

// Direct returns the world of an ordinary run, in which every value is known.
func Direct(input *Input) World { return direct{input} }

type direct struct{ *Input }

// quote marks a value with its source, if the run follows sources.
func (d direct) quote(v value.Value, source sym.Source) sym.Value {
	if !d.FollowSources {
		return sym.Of(v)
	}
	return sym.Quote(v, source)
}

func (d direct) Props(contract *schema.Schema) (sym.Value, []schema.Issue) {
	props, issues := contract.Complete(cmp.Or(d.Input.Props, value.NewObject(0)))
	return d.quote(props, sym.Prop), issues
}

func (d direct) Prompt(ctx context.Context, _ source.Pos, prompt providers.Prompt, text sym.Value) (sym.Value, error) {
	if d.Observer != nil {
		d.Observer.Prompting(text)
	}
	if prompt.Text = sym.Sketch(text); prompt.Workspace == providers.EditAccess {
		d.files.mayChange(sym.Reply)
	}
	d.files.heard |= sym.Reply
	reply, err := d.Seam.Prompt(ctx, prompt)
	return d.quote(reply.Text, sym.Reply), err
}

func (d direct) Ask(ctx context.Context, _ source.Pos, question providers.Question, message sym.Value) (sym.Value, error) {
	question.Message = sym.Sketch(message)
	d.files.heard |= sym.Answer
	answer, err := d.Seam.Ask(ctx, question)
	return d.quote(answer.JSON, sym.Answer), err
}

func (d direct) Run(ctx context.Context, _ source.Pos, command providers.Command, line commandline.Line) (CommandResult, error) {
	d.files.mayChange(sym.Output)
	result, err := d.Seam.Run(ctx, withLine(command, line))
	return CommandResult{d.quote(float64(result.ExitCode), sym.Output), d.quote(result.Stdout, sym.Output), d.quote(result.Stderr, sym.Output)}, err
}

func (d direct) Start(ctx context.Context, _ source.Pos, command providers.Command, line commandline.Line) (func() error, error) {
	d.files.mayChange(sym.Output)
	return d.Seam.Start(ctx, withLine(command, line))
}

// withLine completes a command. An unsafe one still goes to the host, since a
// script may answer it.
func withLine(command providers.Command, line commandline.Line) providers.Command {
	command.Args, command.Stdin = lists.Map(line.Args, sym.Sketch), sym.Sketch(line.Stdin)
	if err := line.Check(); err != nil {
		command.Unsafe = err
	}
	return command
}

func (d direct) Read(ctx context.Context, _ source.Pos, file providers.File) (sym.Value, error) {
	text, err := d.Seam.Read(ctx, file)
	if !d.FollowSources || err != nil {
		return d.quote(text, sym.File), err
	}
	return d.files.read(file, text), nil
}

func (d direct) Write(ctx context.Context, _ source.Pos, file providers.File, text sym.Value) error {
	err := d.Seam.Write(ctx, file, sym.Sketch(text))
	if d.FollowSources && err == nil {
		d.files.wrote(file, text)
	}
	return err
}

func (d direct) Glob(ctx context.Context, _ source.Pos, glob providers.Glob) (sym.Value, error) {
	paths, err := d.Seam.Glob(ctx, glob)
	if d.FollowSources && slices.ContainsFunc(paths, d.files.mayBeNamedFromOutside) {
		return sym.List(lists.Map(paths, d.files.listed)...), err
	}
	return d.quote(value.TextArray(paths), sym.File), err
}
