package cli

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/workflow/props"
)

func newRoot() *cobra.Command {
	return (&app{stdout: &stream{out: io.Discard}, stderr: &stream{out: io.Discard}}).rootCommand()
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for pending := []*cobra.Command{newRoot()}; len(pending) > 0; pending = pending[1:] {
		cmd := pending[0]
		pending = append(pending, cmd.Commands()...)
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %q has no example of it", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			if err := parseExample(line); err != nil {
				t.Errorf("in the help of %q: %s: %v", cmd.CommandPath(), strings.TrimSpace(line), err)
			}
		}
	}
}

func TestAWrongExampleIsNoticed(t *testing.T) {
	for _, line := range []string{
		"rehearse tset", "rehearse test --updtae", "rehearse run a.md --timeout soon", "rehearse resume",
		"rehearse mutate --controls --list", `other --agent "rehearse agent"`, "rehearse test 'open",
	} {
		if parseExample(line) == nil {
			t.Errorf("%s is accepted", line)
		}
	}
}

// parseExample checks each use of rehearse in a line of shell, those within quotes too.
func parseExample(line string) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	words, err := splitCommand(line)
	for i, word := range words {
		switch {
		case word == "rehearse":
			args := words[i+1:]
			if end := slices.IndexFunc(args, func(w string) bool { return slices.Contains([]string{"|", ">", "&&", "#"}, w) }); end >= 0 {
				args = args[:end]
			}
			err = errors.Join(err, parseArgs(args))
		case strings.HasPrefix(word, "rehearse "):
			err = errors.Join(err, parseExample(word))
		}
	}
	return err
}

func parseArgs(args []string) error {
	cmd, args, err := newRoot().Find(args)
	if err != nil {
		return err
	}
	if cmd.DisableFlagParsing {
		cmd.DisableFlagParsing = false
		args, _ = props.Separate(args)
	}
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}
