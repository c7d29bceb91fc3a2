package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/live"
)

func (a *app) exportCommand(asJSON *bool) *cobra.Command {
	var options live.ExportOptions
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Write a scenario and a golden that replay a run offline",
		Long: `Write a scenario and a golden that replay a run offline.

They go into the run's project. It redacts the environment variables that the
project lists under secrets, those that are named like a secret, and private
files such as .env. It says which it came across.`,
		Example: "  rehearse runs export 20260102-150405-k3vq7d --name late-rejection",
		Args:    cobra.ExactArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, store *live.Store, args []string) error {
			export, err := store.Export(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			if export.Leak != "" {
				a.stderr.paint(yellow, "warning: the scenario fails its authority check, as the run would have: "+export.Leak+"\n")
			}
			if len(export.Kept) > 0 {
				a.stderr.paint(yellow, "warning: not redacted, since the workflow's own text holds the value: "+words.List(export.Kept, "and")+"\n")
			}
			if export.Unpaused {
				a.stderr.paint(yellow, "warning: the scenario takes the run's steps, but does not stop automation as the run did\n")
			}
			if *asJSON {
				return a.printJSON(export)
			}
			fmt.Fprintf(a.stdout, "wrote %s\nwrote %s\n", a.rel(export.Scenario), a.rel(export.Golden))
			if len(export.Redacted) > 0 {
				fmt.Fprintln(a.stdout, "redacted", words.List(export.Redacted, "and"))
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&options.Name, "name", "", "the scenario's `NAME` (default run-RUN)")
	cmd.Flags().StringArrayVar(&options.Secrets, "secret", nil, "also redact the value of this environment `VARIABLE` (repeatable)")
	cmd.Flags().BoolVar(&options.Overwrite, "force", false, "overwrite a scenario of that name")
	return cmd
}
