package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  rehearse version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Fprintln(a.stdout, "rehearse", version.String()) },
	}
}
