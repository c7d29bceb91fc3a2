package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/providers"
)

func (a *app) agentCommand() *cobra.Command {
	var conversation string
	cmd := &cobra.Command{
		Use:   "agent FILE",
		Short: "Be a scripted ACP agent, on standard input and output",
		Long: `Be a scripted ACP agent, on standard input and output.

FILE is a <WhenPrompt> document, or a scenario (*.txtar) whose reply and agent
lines are followed. rehearse's own client says which of a scenario's conversations
a session is; another client gets the one that --conversation names, or else the
replies of all of them in the file's order.`,
		Example: `  acpx --agent "rehearse agent $PWD/reviewer.md" exec 'Review this plan.'
  rehearse run start.md --agent 'codex=rehearse agent testdata/scripts/exhaustion.txtar'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := a.store(cmd)
			if err != nil {
				return err
			}
			p, name, err := a.document(args[0])
			if err != nil {
				return err
			}
			server := &acp.Server{Root: store.Root, Begin: func(asked string) (acp.Script, error) {
				return beginScript(p, name, cmp.Or(conversation, asked))
			}}
			if _, err := server.Begin(""); err != nil {
				return err
			}
			return server.Serve(cmd.Context(), a.env.Stdin, a.stdout)
		},
	}
	cmd.Flags().StringVar(&conversation, "conversation", "", "answer as this `AGENT/SESSION` of a scenario")
	stateRootFlag(cmd)
	return cmd
}

func beginScript(p *project.Project, name, conversation string) (acp.Script, error) {
	if !strings.HasSuffix(name, project.ScenarioSuffix) {
		reply, err := lang.New().Behavior(p.Tree, name)
		return func(ctx context.Context, prompt acp.Request) (string, error) { return reply(ctx, prompt.Text) }, err
	}
	file, err := source.Read(p.Tree, name)
	if err != nil {
		return nil, err
	}
	merged := ""
	if conversation == "" {
		conversation, merged = "agent", "agent"
	}
	script, err := scenario.Replies(p, lang.New(), file, merged)
	agent, session, _ := strings.Cut(conversation, "/")
	return func(ctx context.Context, prompt acp.Request) (string, error) {
		for _, other := range prompt.After {
			script.Skip(agent, other)
		}
		reply, err := script.Prompt(ctx, providers.Prompt{Agent: agent, Session: providers.Session{Name: session}, Text: prompt.Text})
		return reply.Text, err
	}, err
}
