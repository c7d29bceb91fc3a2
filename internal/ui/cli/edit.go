package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/ui/editor"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (a *app) editCommand() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "edit FLOW",
		Short: "Edit, check and run a step graph in the browser",
		Long: `Edit, check and run a step graph in the browser.

It prints the page's address and serves it until Ctrl-C. A file that does not
exist yet starts empty. The page can run commands, so it is served to this machine
only, and the address holds a secret that is new at each launch.`,
		Example: "  rehearse edit ship-change.flow.yaml\n  rehearse edit new.flow.yaml --port 8080",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, name, err := a.graphToEdit(args[0])
			if err != nil {
				return err
			}
			store, err := a.store(cmd)
			if err != nil {
				return err
			}
			server, err := editor.New(editor.Config{Root: p.Root, Document: name, WorkDir: a.env.Dir, Store: store})
			if err != nil {
				return err
			}
			address, err := server.Listen(cmd.Context(), port)
			if err != nil {
				return usagef("%w; choose another --port, or leave it out to get a free one", err)
			}
			if _, err := fmt.Fprintln(a.stdout, address); err != nil {
				server.Close()
				return err
			}
			fmt.Fprintf(a.stderr, "Open that address to edit %s. Ctrl-C stops the editor.\n", args[0])
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default any free one)")
	stateRootFlag(cmd)
	return cmd
}

// graphToEdit is like document, but also takes a file that has yet to be written.
func (a *app) graphToEdit(arg string) (*project.Project, string, error) {
	if workflow.FormatOf(arg) != workflow.StepGraph {
		return nil, "", usagef("%s is not a step graph; give a file whose name ends in .flow.yaml", arg)
	}
	if p, name, err := a.document(arg); err == nil {
		return p, name, nil
	}
	folder := filepath.Dir(a.abs(arg))
	if !isFolder(folder) {
		return nil, "", usagef("there is no folder %s; create it first", a.rel(folder))
	}
	p, err := project.Find(folder)
	if err != nil {
		return nil, "", usage(err)
	}
	return p, p.Tree.Name(a.abs(arg)), nil
}
