package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

func (a *app) diffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff [REF]",
		Short: "Say what changed in behaviour since a git revision",
		Long: `Say what changed in behaviour since a git revision, HEAD by default.

The scenarios are run, and compared with the goldens of the merge base of REF and
HEAD. Each distinct change comes once, with its place and the scenarios that show
it. Changes to claims, invariants, controls, ignore entries and scenarios follow.
Nothing is written, and the exit status is 0 whatever has changed.`,
		Example: `  rehearse diff
  rehearse diff origin/main --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.diff(cmd.Context(), append(args, "HEAD")[0], asJSON)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) diff(ctx context.Context, ref string, asJSON bool) error {
	p, err := project.Find(a.env.Dir)
	if err != nil {
		return usage(err)
	}
	base, err := since.Read(ctx, p, ref, a.env.Environ)
	if err != nil {
		return usage(err)
	}
	s, err := suite.Load(p, lang.New())
	if err != nil {
		return usage(err)
	}
	bar := a.startProgress("running", 0)
	ran, err := s.Run(ctx, suite.Options{
		Environ: a.env.Environ, Progress: bar.set, Only: func(_ int, u *suite.Unit) bool { return u.Kind == suite.Scenario },
	})
	if bar.stop(); err != nil {
		return err
	}
	diff, err := base.Compare(ctx, s, ran)
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(diff)
	}
	a.printDiff(diff)
	return nil
}

func (a *app) printDiff(d *since.Diff) {
	a.stdout.paint(bold, source.Printable(d.Summary())+".\n")
	a.printChanges(d.Changes)
	if len(d.Unseen) > 0 {
		fmt.Fprintln(a.stdout)
	}
	for _, unseen := range d.Unseen {
		a.stdout.paint(yellow, "not compared: "+source.Printable(unseen)+"\n")
	}
}

// printChanges prints each change after a blank line.
func (a *app) printChanges(list []changes.Change) {
	shades := map[changes.Op]colour{changes.Remove: red, changes.Add: green}
	for _, c := range list {
		a.stdout.paint(bold, "\n"+c.Heading()+"\n")
		for _, e := range c.Diff {
			fmt.Fprint(a.stdout, "  ", e.Lead())
			for _, span := range e.Spans {
				a.stdout.paint(shades[span.Op], span.String())
			}
			fmt.Fprintln(a.stdout)
		}
		if shownBy := c.ShownBy(); shownBy != "" {
			a.stdout.paint(dim, "  "+shownBy+"\n")
		}
	}
}
