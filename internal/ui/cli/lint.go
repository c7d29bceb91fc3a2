package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project/lint"
	"github.com/rehearse/rehearse/internal/ui/ci"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (a *app) lintCommand() *cobra.Command {
	var format string
	var components []string
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Report every problem in workflows, with its place",
		Long: `Report every problem in step graphs, program files and Markdown, with its place.

Folders are searched; the default is the current one. An error exits 1, and so
does a warning under --strict.`,
		Example: `  rehearse lint workflows
  rehearse lint --format sarif workflows > lint.sarif`,
		RunE: func(cmd *cobra.Command, args []string) error {
			args = a.expand(args)
			if asJSON {
				format = "json"
			}
			if format != "text" && format != "json" && format != "sarif" {
				return usagef("--format is text, json or sarif, not %q", format)
			}
			if len(args) == 0 {
				args = []string{"."}
			}
			finder, err := a.finder(components)
			if err != nil {
				return err
			}
			report, err := lint.Paths(cmd.Context(), lang.New(), lists.Map(args, a.abs), lint.Options{Finder: finder, Show: a.rel})
			if err != nil {
				return usage(err)
			}
			switch err := a.printLint(report, format); {
			case err != nil:
				return err
			case report.Files == 0:
				return errors.New("nothing to lint: found no *.flow.yaml, *.program.yaml or *.md document")
			case report.Errors > 0 || strict && report.Warnings > 0:
				return errFailed
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "print text, json or sarif")
	completeChoices(cmd, "format", "text", "json", "sarif")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	componentDirFlag(cmd, &components)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printLint(report *lint.Report, format string) error {
	switch format {
	case "json":
		return a.printJSON(report)
	case "sarif":
		return a.printJSON(ci.Scan{Problems: report.Problems, Rules: lang.Rules(), Open: a.openScanned}.SARIF())
	}
	for _, p := range report.Problems {
		c := yellow
		if p.Severity == workflow.SeverityError {
			c = red
		}
		a.stdout.paint(c, p.String()+"\n")
	}
	fmt.Fprintf(a.stdout, "%s, %s in %s\n", words.Count(report.Errors, "error"), words.Count(report.Warnings, "warning"), words.Count(report.Files, "file"))
	return nil
}

// openScanned gives no text for a file that cannot be read, since that is then its problem.
func (a *app) openScanned(file string) (name, text string) {
	path := a.abs(filepath.FromSlash(file))
	data, _ := fs.ReadFile(source.NewTree(filepath.Dir(path)), filepath.Base(path))
	return a.checkout().Name(path), string(data)
}
