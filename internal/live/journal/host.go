package journal

import (
	"context"
	"fmt"

	"github.com/rehearse/rehearse/providers"
)

// agents journals turns. Choosing an agent or a session changes nothing, and
// the choice is part of each turn's intent, so those calls go straight through.
type agents struct {
	providers.Agents
	x *Execution
}

func (a agents) Prompt(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
	result, err := a.x.effect(ctx, a.x.intent, func() (Result, error) {
		reply, err := a.Agents.Prompt(ctx, prompt)
		return Result{Text: Text(reply.Text)}, err
	})
	return providers.Reply{Text: string(result.Text)}, err
}

type person struct{ *Execution }

func (x person) Ask(ctx context.Context, question providers.Question) (providers.Answer, error) {
	result, err := x.effect(ctx, x.intent, func() (Result, error) {
		answer, err := x.host.Person.Ask(ctx, question)
		return Result{Text: Text(answer.JSON)}, err
	})
	return providers.Answer{JSON: string(result.Text)}, err
}

type brake struct{ *Execution }

func (x brake) Stopped(ctx context.Context, progress providers.Progress) (bool, error) {
	result, err := x.effect(ctx, Intent{Kind: Brake}, func() (Result, error) {
		stopped, err := x.host.Brake.Stopped(ctx, progress)
		return Result{Stopped: stopped}, err
	})
	return result.Stopped, err
}

type shell struct{ *Execution }

func (x shell) Run(ctx context.Context, command providers.Command) (providers.Result, error) {
	result, err := x.effect(ctx, x.intent, func() (Result, error) {
		r, err := x.host.Shell.Run(ctx, command)
		return Result{Text: Text(r.Stdout), Stderr: Text(r.Stderr), Exit: r.ExitCode}, err
	})
	return providers.Result{ExitCode: result.Exit, Stdout: string(result.Text), Stderr: string(result.Stderr)}, err
}

// A daemon ends with its executor, while the workflow may still count on it.
type daemon struct {
	command providers.Command
	stop    func() error // nil while it is not running
	ended   bool
}

func (x shell) Start(ctx context.Context, command providers.Command) (func() error, error) {
	d := &daemon{command: command}
	_, err := x.effect(ctx, x.intent, func() (_ Result, err error) {
		d.stop, err = x.host.Shell.Start(ctx, command)
		return Result{}, err
	})
	if err != nil {
		_ = d.end() // it runs only if its result could not be written, which err says
		return nil, err
	}
	x.daemons = append(x.daemons, d)
	return d.end, nil
}

func (d *daemon) end() error {
	d.ended = true
	if d.stop == nil {
		return nil
	}
	return d.stop()
}

// reviveDaemons starts those that an earlier executor started and the workflow has not ended.
func (x *Execution) reviveDaemons(ctx context.Context) error {
	for _, d := range x.daemons {
		if d.stop != nil || d.ended {
			continue
		}
		var err error
		if d.stop, err = x.host.Shell.Start(ctx, d.command); err != nil {
			return fmt.Errorf("cannot start the daemon %s again: %w", d.command, err)
		}
	}
	x.daemons = nil
	return nil
}

type files struct{ *Execution }

func (x files) Root() string { return x.host.Files.Root() }

func (x files) Read(ctx context.Context, file providers.File) (string, error) {
	result, err := x.effect(ctx, x.intent, func() (Result, error) {
		text, err := x.host.Files.Read(ctx, file)
		return Result{Text: Text(text)}, err
	})
	return string(result.Text), err
}

func (x files) Write(ctx context.Context, file providers.File, text string) error {
	_, err := x.effect(ctx, x.intent, func() (Result, error) {
		return Result{}, x.host.Files.Write(ctx, file, text)
	})
	return err
}

func (x files) Glob(ctx context.Context, glob providers.Glob) ([]string, error) {
	result, err := x.effect(ctx, x.intent, func() (Result, error) {
		paths, err := x.host.Files.Glob(ctx, glob)
		return Result{Paths: convert[Text](paths)}, err
	})
	return convert[string](result.Paths), err
}

func (x files) MakeTemp(ctx context.Context) (string, error) {
	result, err := x.effect(ctx, Intent{Kind: MakeTemp}, func() (Result, error) {
		dir, err := x.host.Files.MakeTemp(ctx)
		return Result{Text: Text(dir)}, err
	})
	return string(result.Text), err
}

func (x files) RemoveTemp(ctx context.Context, dir string) error {
	if x.over {
		return nil
	}
	_, err := x.effect(ctx, Intent{Kind: RemoveTemp, Subject: Text(dir)}, func() (Result, error) {
		return Result{}, x.host.Files.RemoveTemp(ctx, dir)
	})
	return err
}
