package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// addBuiltins adds cobra's own commands, help and completion, and holds them to
// the rules of ours: each has an example, and wrong usage is an error.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  rehearse help test"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			describeCompletion(cmd)
		}
	}
}

func describeCompletion(cmd *cobra.Command) {
	examples := map[string]string{
		"bash":       "rehearse completion bash > ~/.local/share/bash-completion/completions/rehearse",
		"fish":       "rehearse completion fish > ~/.config/fish/completions/rehearse.fish",
		"powershell": "rehearse completion powershell | Out-String | Invoke-Expression",
		"zsh":        `rehearse completion zsh > "${fpath[1]}/_rehearse"`,
	}
	var shells, all []string
	for _, shell := range cmd.Commands() {
		shell.Example = "  " + examples[shell.Name()]
		shells, all = append(shells, shell.Name()), append(all, shell.Example)
	}
	cmd.Short, cmd.Example = "Print the script that lets a shell complete these commands", strings.Join(all, "\n")
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return usagef("name one of these shells: %s", strings.Join(shells, ", "))
	}
}
