package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/project/receipt"
)

// The exit statuses.
const (
	exitOK         = 0
	exitFailed     = 1
	exitUsage      = 2
	exitUnfinished = 3
)

// An exitError ends a command with a status. Any other error from a command
// is printed, and ends it with exitFailed.
type exitError struct {
	status int
	err    error // nil if the command has already said why
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// These end a command that has already printed its verdict.
var (
	errFailed     error = &exitError{status: exitFailed}
	errUnfinished error = &exitError{status: exitUnfinished}
)

// statusError ends a command with the exit status of its verdict.
func statusError(status receipt.Status) error {
	switch status {
	case receipt.Passed:
		return nil
	case receipt.Incomplete:
		return errUnfinished
	}
	return errFailed
}

// usage marks err as wrong usage or configuration.
func usage(err error) error { return &exitError{status: exitUsage, err: err} }

// usagef describes wrong usage or configuration.
func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// markFailures gives every error of a running command a status, so that one
// without is known to be cobra's complaint about the command line.
func markFailures(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := run(cmd, args)
			if _, marked := errors.AsType[*exitError](err); err == nil || marked {
				return err
			}
			return &exitError{status: exitFailed, err: err}
		}
	}
	for _, sub := range cmd.Commands() {
		markFailures(sub)
	}
}

// exitStatus reports how a command ended.
func (a *app) exitStatus(ctx context.Context, cmd *cobra.Command, err error) int {
	lost := a.stdout.failure()
	if lost == nil {
		return a.reportError(ctx, cmd, err)
	}
	if !errors.Is(err, lost) {
		a.reportError(ctx, cmd, err)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](lost); ok {
		lost = pathErr.Err
	}
	fmt.Fprintf(a.stderr, "rehearse: cannot write to standard output: %v\n", lost)
	return exitFailed
}

// reportError prints a command's own error, and returns its status.
func (a *app) reportError(ctx context.Context, cmd *cobra.Command, err error) int {
	exit, marked := errors.AsType[*exitError](err)
	switch {
	case err == nil:
		return exitOK
	case !marked:
		fmt.Fprintf(a.stderr, "rehearse: %s\nRun '%s --help' for usage.\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		fmt.Fprintln(a.stderr, "rehearse: interrupted")
	case exit.err != nil:
		fmt.Fprintf(a.stderr, "rehearse: %v\n", err)
	}
	return exit.status
}
