package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/trace"
)

func (a *app) runsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "runs [RUN]",
		Short: "List live runs, show one, stop its automation or turn it into a scenario",
		Example: `  rehearse runs
  rehearse runs 20260102-150405-k3vq7d
  rehearse runs export 20260102-150405-k3vq7d --name late-rejection`,
		Args: cobra.MaximumNArgs(1),
	}
	sub := func(use, short string, args int, do func(*cobra.Command, *live.Store, []string) error) *cobra.Command {
		example := "  rehearse runs " + strings.Replace(use, "RUN", "20260102-150405-k3vq7d", 1)
		return &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.ExactArgs(args), RunE: a.withStore(do)}
	}
	view := func(cmd *cobra.Command, store *live.Store, args []string) error {
		if len(args) == 0 {
			return a.listRuns(store, asJSON)
		}
		return a.showRun(cmd, store, args[0], asJSON)
	}
	brake := func(stop bool, done string) func(*cobra.Command, *live.Store, []string) error {
		return func(_ *cobra.Command, store *live.Store, args []string) error {
			if err := store.StopAutomation(args[0], stop); err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(map[string]any{"run": args[0], "automationStopped": stop})
			}
			fmt.Fprintf(a.stdout, "run %s: %s\n", args[0], done)
			return nil
		}
	}
	cmd.RunE = a.withStore(view)
	cmd.AddCommand(
		sub("list", "List the runs, the newest first", 0, view),
		sub("show RUN", "Show a run's effects, and what it waits for", 1, view),
		sub("stop RUN", "Stop a step graph's automation at its next route", 1, brake(true, "automation is stopped; no further automated step will begin")),
		sub("start RUN", "Allow a step graph's automation again", 1, brake(false, "automation is allowed again")),
		a.exportCommand(&asJSON),
	)
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print one JSON object and nothing else")
	stateRootFlag(cmd)
	return cmd
}

func (a *app) withStore(do func(*cobra.Command, *live.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		store, err := a.store(cmd)
		if err != nil {
			return err
		}
		return liveError(do(cmd, store, args))
	}
}

func (a *app) listRuns(store *live.Store, asJSON bool) error {
	states, err := store.List()
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(map[string]any{"runs": states})
	case len(states) == 0:
		fmt.Fprintln(a.stdout, "no runs in", store.Root)
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RUN\tSTATUS\tTURNS\tDOCUMENT\tREASON")
	for _, s := range states {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%.80s\n", s.ID, s.Status, s.Turns, a.rel(s.Document), words.FirstLine(s.Reason))
	}
	return table.Flush()
}

func (a *app) showRun(cmd *cobra.Command, store *live.Store, id string, asJSON bool) error {
	s, err := store.Show(id)
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(s)
	}
	fmt.Fprintf(a.stdout, "run:      %s\nstatus:   %s\ndocument: %s\nstarted:  %s\njournal:  %s\n", s.ID, s.Status, a.rel(s.Document), s.Started.Format(time.RFC3339), s.Journal)
	if s.AutomationStopped {
		fmt.Fprintln(a.stdout, "automation is stopped")
	}
	fmt.Fprintln(a.stdout)
	for _, e := range s.Attempts() {
		fmt.Fprintf(a.stdout, "  %s%s\n", summary(e), ending(e))
	}
	if fmt.Fprintln(a.stdout); s.Result != nil {
		fmt.Fprintf(a.stdout, "result: %s\n", s.Result)
	}
	switch s.Status {
	case live.Suspended:
		printWaiting(a.stdout, s, true)
		fmt.Fprintln(a.stdout, "To continue:", continuation(cmd, s))
	case live.Failed:
		fmt.Fprintln(a.stdout, "error:", s.Reason)
	}
	return nil
}

// ending says what an effect came to, where that is short.
func ending(e trace.Entry) string {
	switch failure := words.FirstLine(e.Failure); {
	case e.Unanswered:
		return " -> no result"
	case failure != "":
		return " -> failed: " + failure
	case e.Kind == trace.Question:
		return fmt.Sprintf(" -> %.80s", e.Response)
	case e.Option("exit") != "":
		return " -> exit " + e.Option("exit")
	case e.Option("max") != "":
		return fmt.Sprintf(", %s of %s repeats", e.Option("repeats"), e.Option("max"))
	}
	return ""
}
