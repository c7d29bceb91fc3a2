package scenario

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// Commands are those that one run of a test has started for real. An edited
// workflow is held to those of the untouched one, since the branch that no test
// takes may well be the one that deploys.
type Commands struct {
	// Refused is the error of a command that was not allowed to start, or nil.
	Refused error

	untouched *Commands // nil allows any
	started   map[string]bool
}

// NewCommands returns the record for a run. If untouched is set, the run may start only its commands.
func NewCommands(untouched *Commands) Commands { return Commands{untouched: untouched} }

// Guard returns a shell that fills in the record. work and temp are the run's
// working directory and its folder of temporary ones, if they differ from run to run.
func (c *Commands) Guard(shell providers.Shell, work, temp string) providers.Shell {
	var pairs []string
	for _, pair := range [...][2]string{{work, workflow.WorkDir}, {temp, "$TMP"}} {
		if pair[0] != "" {
			pairs = append(pairs, Renaming(pair[0], pair[1])...)
		}
	}
	return guardedShell{shell, c, strings.NewReplacer(pairs...)}
}

type guardedShell struct {
	shell    providers.Shell
	commands *Commands
	paths    *strings.Replacer
}

func (g guardedShell) Run(ctx context.Context, command providers.Command) (providers.Result, error) {
	if err := g.admit(command); err != nil {
		return providers.Result{}, err
	}
	return g.shell.Run(ctx, command)
}

func (g guardedShell) Start(ctx context.Context, command providers.Command) (func() error, error) {
	if err := g.admit(command); err != nil {
		return nil, err
	}
	return g.shell.Start(ctx, command)
}

var tempDirNumber = regexp.MustCompile(`xmd-tempdir-\d+`)

// admit tells commands apart by their input and folder too: rm -r * is another one outside its <TempDir>.
func (g guardedShell) admit(command providers.Command) error {
	c, line := g.commands, g.paths.Replace(command.String())
	key := tempDirNumber.ReplaceAllString(g.paths.Replace(command.Dir+"\x00"+command.Stdin)+"\x00"+line, "xmd-tempdir")
	if c.untouched != nil && !c.untouched.started[key] {
		c.Refused = fmt.Errorf("%w: this command was not started, since the test does not run it when nothing is edited: %s\n"+
			"To let the run go on, script a result for it", providers.ErrScript, words.Excerpt(line, 200))
		return &providers.Halt{Err: c.Refused}
	}
	if c.started == nil {
		c.started = map[string]bool{}
	}
	c.started[key] = true
	return nil
}
