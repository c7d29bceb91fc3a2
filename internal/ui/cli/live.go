package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// stateRootFlag declares --state-root, for the command and those under it.
func stateRootFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().String("state-root", "", "keep runs and private folders under this absolute `DIR` (default $"+live.RootVariable+", or the user's state folder)")
}

// store returns the runs under the command's state root.
func (a *app) store(cmd *cobra.Command) (*live.Store, error) {
	store := &live.Store{Root: live.DefaultRoot(a.getenv), Language: lang.New(), Environ: a.env.Environ}
	flag := cmd.Flag("state-root")
	if flag.Changed {
		store.Root = acp.StateRoot(flag.Value.String())
	}
	// With no root at all, a document that needs none can still be rendered.
	if flag.Changed || a.getenv(live.RootVariable) != "" {
		if _, err := store.Root.Path(); err != nil {
			return nil, usage(err)
		}
	}
	return store, nil
}

// liveError marks the errors of a run that are faults of usage or configuration.
func liveError(err error) error {
	_, storage := errors.AsType[*acp.StorageError](err)
	_, marked := errors.AsType[*exitError](err)
	_, setup := errors.AsType[*acp.SetupError](err)
	if !marked && (storage || setup || errors.Is(err, live.ErrNoRun)) {
		return usage(err)
	}
	return err
}

// executeFlags are those that run and resume share.
type executeFlags struct {
	agents               []string
	timeout              duration
	suspend, raw, asJSON bool
	verbose              bool
}

func (f *executeFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.agents, "agent", nil, "start an agent with a command, as `NAME=COMMAND` (repeatable)")
	flags.Var(&f.timeout, "timeout", "cancel the run after this long")
	flags.BoolVar(&f.suspend, "suspend", false, "suspend at a question, even on a terminal")
	flags.BoolVar(&f.raw, "raw", false, "leave the rendered text's blank lines as they are on a terminal")
	flags.BoolVarP(&f.verbose, "verbose", "V", false, "name each effect on standard error")
	jsonFlag(cmd, &f.asJSON)
	stateRootFlag(cmd)
}

// addAgents puts the --agent flags in a spec.
func (a *app) addAgents(spec *live.Spec, f *executeFlags) error {
	for _, flag := range f.agents {
		name, line, _ := strings.Cut(flag, "=")
		command, err := splitCommand(line)
		if name == "" {
			err = errors.New("the name is empty")
		}
		if err != nil {
			return usagef("--agent %q: %w; write NAME=COMMAND", flag, err)
		}
		if spec.Commands == nil {
			spec.Commands = map[string][]string{}
		}
		spec.Commands[name] = acp.Anchor(command, a.env.Dir)
	}
	return nil
}

// execute takes a run as far as it will go, releases it and reports.
func (a *app) execute(cmd *cobra.Command, run *live.Run, f *executeFlags, answer *live.Answer) error {
	ctx, overtime := cmd.Context(), fmt.Errorf("the run exceeded its --timeout of %s and was cancelled", &f.timeout)
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(f.timeout), overtime)
		defer cancel()
	}
	options := live.Options{
		Answer: answer, Stdout: a.stdout, Stderr: a.stderr,
		Watch: a.watcher(f.verbose, workflow.FormatOf(run.Spec.Document) == workflow.StepGraph),
		Warn:  func(err error) { a.stderr.paint(yellow, fmt.Sprintf("warning: %v\n", err)) },
	}
	if f.asJSON {
		options.Stdout = a.stderr
	}
	person := newTerminal(a.env.Stdin, a.stderr)
	if !f.suspend && isTerminal(a.env.Stdin) && a.stderr.terminal {
		options.Person = person
	}
	if run.Spec.NoIsolate {
		a.warnNoIsolate()
	}
	state, err := run.Execute(ctx, options)
	if err = errors.Join(err, run.Close()); err == nil && !state.Ended && (state.Journal == "" || errors.Is(context.Cause(ctx), overtime)) {
		err = context.Cause(ctx)
	}
	return a.report(cmd, state, liveError(err), f, person.passed)
}

// watcher returns a function that says what a run is doing, and names each setback that
// it goes on from. One that ends a graph is named by the run's error, so for a graph's
// failed turn it waits to see whether a route follows.
func (a *app) watcher(verbose, graph bool) func(trace.Entry) {
	turnFailure := ""
	return func(e trace.Entry) {
		step, recovers := strings.CutSuffix(strings.TrimPrefix(e.Subject, "steps."), ".onFailure")
		recovers = recovers && e.Kind == trace.Route && !e.Unanswered && step == e.Option("from")
		if e.Kind == trace.Turn {
			turnFailure = e.Failure
		}
		switch {
		case turnFailure != "" && (recovers || !graph):
			a.stderr.paint(red, "turn failed: "+turnFailure+"\n")
			turnFailure = ""
		case recovers:
			a.stderr.paint(red, "the reply to "+step+" breaks its report contract\n")
		case e.Kind == trace.Command && e.Failure != "" && graph:
			a.stderr.paint(red, "check unresolved: "+e.Failure+"\n")
		case e.Unanswered && (verbose && e.Kind != journal.Brake || e.Kind == trace.Turn && a.stderr.terminal):
			a.stderr.paint(dim, summary(e)+"\n")
		}
	}
}

// summary names an effect on one line.
func summary(e trace.Entry) string {
	switch e.Kind {
	case trace.Turn:
		return "turn " + e.Conversation()
	case trace.Question, trace.Command:
		return fmt.Sprintf("%s %.80s", e.Kind, words.FirstLine(strings.TrimSpace(e.Request)))
	case trace.Route:
		return strings.TrimSpace(fmt.Sprintf("route %s (%s) %s", e.Subject, e.Option("outcome"), e.Option("to")))
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s", e.Kind, e.Subject))
}

// report prints how an execution ended, and returns the command's error.
func (a *app) report(cmd *cobra.Command, state *live.State, err error, f *executeFlags, questionSeen bool) error {
	if state.Refused != "" {
		fmt.Fprintln(a.stderr, "rehearse: the answer was not taken:", state.Refused)
	}
	switch {
	case f.asJSON:
		shown := struct {
			*live.State
			Error string `json:"error,omitempty"`
		}{State: state}
		if err != nil {
			shown.Error = err.Error()
		}
		err = errors.Join(err, a.printJSON(shown))
	case state.Ended && state.Result != nil:
		fmt.Fprintf(a.stdout, "%s\n", state.Result)
	case state.Ended:
		fmt.Fprint(a.stdout, a.tidied(state.Output, f.raw))
	case err == nil:
		printWaiting(a.stderr, state, !questionSeen)
	}
	switch resumable := !state.Ended && state.Journal != ""; {
	case resumable && err != nil:
		err = fmt.Errorf("%w\nTo continue: %s", err, continuation(cmd, state))
	case resumable:
		fmt.Fprintln(a.stderr, "To continue:", continuation(cmd, state))
	case state.Turns > 0 && !f.asJSON:
		fmt.Fprintf(a.stderr, "run %s: %s\n", state.ID, state.Status)
	}
	switch {
	case err != nil:
		return err
	case state.Status == live.Suspended:
		return errUnfinished
	case state.Status == live.Failed:
		return errors.New(state.Reason)
	}
	return nil
}

// printWaiting says why a run is suspended, with the material for an answer.
func printWaiting(w io.Writer, state *live.State, material bool) {
	fmt.Fprintf(w, "run %s is suspended: %s\n", state.ID, state.Reason)
	if material && state.Question != nil {
		printQuestion(w, state.Question)
	}
}

func printQuestion(w io.Writer, q *live.Question) {
	fmt.Fprintf(w, "\n%s\n\n", strings.TrimSpace(q.Message))
	for _, d := range q.Offered {
		fmt.Fprintf(w, "  %s: %s\n", d.Name, d.Note)
	}
	for _, d := range q.Withheld {
		fmt.Fprintf(w, "  %s is withheld: %s\n", d.Name, d.Note)
	}
	if len(q.Offered)+len(q.Withheld) == 0 && len(q.Schema) > 0 {
		fmt.Fprintf(w, "The answer is JSON that meets this schema: %s\n", q.Schema)
	}
}

// continuation returns the command line that takes a suspended run up again.
func continuation(cmd *cobra.Command, state *live.State) string {
	line := func(words ...string) string {
		if flag := cmd.Flag("state-root"); flag.Changed {
			words = append(words, "--state-root", flag.Value.String())
		}
		return "rehearse " + providers.Command{Args: words}.String()
	}
	words := []string{"resume", state.ID}
	if cmd.Name() == "resume" { // the journal has only those that the run began with
		agents, _ := cmd.Flags().GetStringArray("agent")
		for _, agent := range agents {
			words = append(words, "--agent", agent)
		}
	}
	resume, q := line(words...), state.Question
	if state.AutomationStopped && (q == nil || q.Kind == live.Unresolved || len(q.Offered) == 0 && len(q.Withheld) > 0) {
		resume = line("runs", "start", state.ID) + " && " + resume
	}
	if q == nil {
		return resume
	}
	return fmt.Sprintf("%s --answer %s --seq %d", resume, answerForm(q), q.Seq)
}

// answerForm shows what kind of answer a question takes.
func answerForm(q *live.Question) string {
	switch {
	case q.Kind == live.Unresolved:
		return "retry"
	case q.Kind == live.Reply:
		return "TEXT"
	case len(q.Offered)+len(q.Withheld) > 0:
		return `'{"decision":"NAME"}'`
	}
	return "JSON"
}
