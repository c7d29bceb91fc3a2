package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project/lint"
	"github.com/rehearse/rehearse/internal/ui/explain"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (a *app) explainCommand() *cobra.Command {
	var mermaid bool
	var components []string
	cmd := &cobra.Command{
		Use:   "explain DOC",
		Short: "Say what a workflow does, in plain sentences or as a diagram",
		Example: `  rehearse explain ship-change.flow.yaml
  rehearse explain --mermaid Planning.md`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, name, err := a.document(args[0], components...)
			if err != nil {
				return err
			}
			language := lang.New()
			w, err := language.Load(p.SourcesOf(name), name)
			if err != nil {
				return err
			}
			outlined, ok := w.(workflow.Outlined)
			if !ok {
				return fmt.Errorf("%s has no outline to explain; only a run shows what it does", args[0])
			}
			write := explain.Text
			if mermaid {
				write = explain.Mermaid
			}
			fmt.Fprint(a.stdout, write(outlined.Outline()))
			return lint.Errors(p, language, name)
		},
	}
	cmd.Flags().BoolVar(&mermaid, "mermaid", false, "print a Mermaid flowchart")
	componentDirFlag(cmd, &components)
	return cmd
}
