package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/live"
)

func (a *app) resumeCommand() *cobra.Command {
	var f executeFlags
	var answer live.Answer
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Continue a suspended run, repeating nothing that has finished",
		Long: `Continue a suspended run, repeating nothing that has finished.

The answer goes to the question at which the run is suspended, and to no other.
After a run's first question it must name that question with --seq, as the
printed command does, so that an answer which is sent twice counts once.
With no answer, an empty one or an invalid one, the run stays suspended. An effect
that began and has no result is repeated only on the answer retry; on
move-on, a check that has an unresolved route takes that instead.`,
		Example: `  rehearse resume 20260102-150405-k3vq7d --answer '{"decision":"approve"}'
  rehearse resume 20260102-150405-k3vq7d --answer retry --seq 7`,
		Args: cobra.ExactArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, store *live.Store, args []string) error {
			run, err := store.Acquire(args[0])
			if err != nil {
				return err
			}
			if err := a.addAgents(run.Spec, &f); err != nil {
				return errors.Join(err, run.Close())
			}
			if !cmd.Flags().Changed("answer") {
				return a.execute(cmd, run, &f, nil)
			}
			if state := run.State(); state.Ended {
				return errors.Join(usagef("run %s has ended (%s), and waits for no answer", state.ID, state.Status), run.Close())
			}
			return a.execute(cmd, run, &f, &answer)
		}),
	}
	cmd.Flags().StringVar(&answer.Text, "answer", "", "the answer as `JSON`, or the word retry or move-on")
	cmd.Flags().IntVar(&answer.Seq, "seq", 0, "the `NUMBER` of the question that is answered; needed after a run's first")
	f.declare(cmd)
	return cmd
}
