package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/probe"
	"github.com/rehearse/rehearse/internal/project/receipt"
)

func (a *app) probeCommand() *cobra.Command {
	options := probe.Options{Root: a.env.Dir, Environ: a.env.Environ}
	var adapter string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "probe",
		Short: "Show whether concurrent agent sessions overwrite each other's instructions",
		Long: `Show whether concurrent agent sessions overwrite each other's instructions.

Two sessions with distinct markers project their prompt, skill and reference file
and clean up, in fixed orders, in shared and in private folders. No agent or model
is started. The receipt is left under .local/workflow-tests.`,
		Example: `  rehearse probe --expect collision
  rehearse probe --expect isolated
  rehearse probe --expect isolated --adapter 'sh my-adapter.sh'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Expect != probe.Collision && options.Expect != probe.Isolated {
				return usagef("--expect is %s or %s, not %q", probe.Collision, probe.Isolated, options.Expect)
			}
			if cmd.Flags().Changed("adapter") {
				words, err := splitCommand(adapter)
				if err != nil {
					return usagef("--adapter: %w", err)
				}
				options.Adapter = acp.Anchor(words, a.env.Dir)
			}
			if options.NoIsolate {
				a.warnNoIsolate()
			}
			r, err := probe.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			if asJSON {
				err = a.printJSON(r)
			} else {
				a.printProbe(r)
			}
			if err == nil && r.Status != receipt.Passed {
				return errFailed
			}
			return err
		},
	}
	cmd.Flags().StringVar(&options.Expect, "expect", probe.Isolated, "what a pass must show: collision or isolated")
	completeChoices(cmd, "expect", "collision", "isolated")
	cmd.Flags().StringVar(&adapter, "adapter", "", "probe this `COMMAND` in place of rehearse's own code")
	noIsolateFlag(cmd, &options.NoIsolate)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func noIsolateFlag(cmd *cobra.Command, noIsolate *bool) {
	cmd.Flags().BoolVar(noIsolate, "no-isolate", false, "give all sessions one folder (the negative control)")
}

func (a *app) warnNoIsolate() {
	a.stderr.paint(yellow, "warning: with --no-isolate all sessions share one folder, and overwrite each other's instructions\n")
}

func (a *app) printProbe(r *probe.Receipt) {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, c := range r.Cases {
		fmt.Fprintf(table, "%s\t%s\n", c.Name(), describeCase(c))
	}
	_ = table.Flush() // the stream remembers a failure
	switch fmt.Fprintln(a.stdout); {
	case r.Status != receipt.Passed:
		a.stdout.paint(red, "FAIL "+r.Verdict+"\n")
	case r.Expectation == probe.Collision:
		a.stdout.paint(green, r.Verdict+": sessions in a shared folder damage each other, and the private controls held\n")
	default:
		a.stdout.paint(green, r.Verdict+": no session in a private folder was damaged\n")
	}
	for _, boundary := range r.UntestedBoundaries {
		fmt.Fprintln(a.stdout, "not tested:", boundary)
	}
	fmt.Fprintln(a.stdout, "receipt:", a.rel(r.Path))
}

// describeCase groups the artifacts that came to the same harm.
func describeCase(c *probe.Case) string {
	if c.Held() {
		return "held"
	}
	var parts, artifacts []string
	for i, d := range c.Damage {
		artifacts = append(artifacts, d.Artifact)
		if next := c.Damage[min(i+1, len(c.Damage)-1)]; next == d || next.Stage != d.Stage || next.Session != d.Session || next.Found != d.Found {
			parts = append(parts, fmt.Sprintf("%s: %s's %s %s", d.Stage, d.Session, strings.Join(artifacts, ", "), d.Found))
			artifacts = nil
		}
	}
	if !c.WorkflowDataReadable {
		parts = append(parts, "the workflow's data was damaged")
	}
	return strings.Join(slices.Concat(parts, c.Faults), "; ")
}
