// Package cli is the rehearse command line. Each command is a file that gives a
// method of [app], listed in [app.commands].
package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/version"
	"github.com/rehearse/rehearse/internal/lang"
)

// Env is all that a command may know of its process.
type Env struct {
	Args           []string // without the program's name
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string
	Dir            string // the absolute working directory
}

// An app is one invocation.
type app struct {
	env            Env
	stdout, stderr *stream
	published      bool // the CI files have been written
}

// commands lists the commands in the order in which help shows them.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(),
		a.proveCommand(),
		a.testCommand(),
		a.diffCommand(),
		a.mutateCommand(),
		a.exploreCommand(),
		a.verifyCommand(),
		a.lintCommand(),
		a.explainCommand(),
		a.editCommand(),
		a.runCommand(),
		a.resumeCommand(),
		a.runsCommand(),
		a.agentCommand(),
		a.probeCommand(),
		a.versionCommand(),
	}
}

// Process runs the command line of this process and returns its exit status.
// The first Ctrl-C asks the command to stop, and a second one ends the process.
func Process() int {
	defer PaceCollector()()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	// Unless it is caught, a closed pipe kills the process before it has stopped its children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintf(os.Stderr, "rehearse: cannot find the working directory: %v\n", err)
		return exitUsage
	}
	return Main(ctx, Env{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Dir: dir})
}

// Main runs one command line and returns its exit status.
func Main(ctx context.Context, env Env) int {
	defer lang.KeepWarm()()
	a := &app{env: env}
	a.stdout, a.stderr = a.newStream(env.Stdout), a.newStream(env.Stderr)
	root := a.rootCommand()
	root.SetArgs(append([]string{}, env.Args...)) // cobra reads os.Args in place of nil
	cmd, err := root.ExecuteContextC(ctx)
	return a.exitStatus(ctx, cmd, err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "rehearse",
		Short: "Prove that an agent workflow does what its author claims, with no model call",
		Long: `Prove that an agent workflow does what its author claims, with no model call.

Exit status: 0 all held, 1 something failed, 2 wrong usage or configuration,
3 unfinished (a suspended run, an unknown invariant or an incomplete proof).`,
		Example:       "  rehearse init workflow.md\n  rehearse prove",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.env.Stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(a.commands()...)
	addBuiltins(root)
	for _, cmd := range root.Commands() {
		a.addCompletion(cmd)
	}
	markFailures(root)
	return root
}

// getenv returns the value of an environment variable, or "".
func (a *app) getenv(name string) string {
	for _, entry := range slices.Backward(a.env.Environ) {
		if v, ok := strings.CutPrefix(entry, name+"="); ok {
			return v
		}
	}
	return ""
}

// abs resolves a path from the command line.
func (a *app) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.env.Dir, path)
}

// rel returns an absolute path as the user would type it.
func (a *app) rel(path string) string {
	if rel, err := filepath.Rel(a.env.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// jsonFlag declares --json.
func jsonFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print one JSON object and nothing else")
}

// printJSON prints the one object that --json promises.
func (a *app) printJSON(v any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// The stream remembers a failure, and the command still has its files to write.
	_, _ = a.stdout.Write(source.PrintableJSON(text.Bytes()))
	return nil
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
