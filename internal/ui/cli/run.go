package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow/props"
	"github.com/rehearse/rehearse/providers"
)

type runFlags struct {
	executeFlags
	spec       live.Spec
	props      string
	components []string
	dryRun     bool
}

func permissionModes() []string { return []string{"approve-all", "approve-reads", live.DenyAll} }

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run DOC [name=value...]",
		Short: "Run a workflow for real, with live agents and a journal",
		Long: `Run a workflow for real, with live agents and a journal.

DOC is a document, DOC#Heading one section of it, or a step graph. Props are given
as name=value, --props-my-name VALUE, --props, XMD_PROPS_MY_NAME or XMD_PROPS.
Agents are the ACP commands in rehearse.yaml and those given by --agent; each
conversation gets a private folder, and no permission unless it is granted the workspace.

A question is asked on the terminal. With none, the run suspends and exits 3.`,
		Example: `  rehearse run report.md
  rehearse run start.md request='Add a cache' --agent claude=claude-agent-acp --agent codex=codex-acp`,
		// The flags of props are known only once the document has been read.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, propFlags := props.Separate(args)
			if err := cmd.Flags().Parse(args); err != nil {
				return usagef("%w\nRun '%s --help' for usage.", err, cmd.CommandPath())
			}
			if cmd.Flags().Changed("help") {
				return cmd.Help()
			}
			return liveError(a.run(cmd, &f, cmd.Flags().Args(), propFlags))
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.spec.Text, "eval", "e", "", "run this `TEXT` in place of a file")
	flags.StringVar(&f.props, "props", "", "the props, as a JSON object or a `FILE` that holds one")
	componentDirFlag(cmd, &f.components)
	flags.StringVar(&f.spec.DefaultAgent, "default-agent", "", "the `NAME` of the agent for a prompt that names none")
	flags.StringVar(&f.spec.ID, "id", "", "give the run this `NAME`")
	flags.Var((*duration)(&f.spec.PromptTimeout), "timeout-prompt", "bound each turn that has no timeout of its own")
	flags.Var((*duration)(&f.spec.ExecTimeout), "timeout-exec", "bound each command that has no timeout of its own")
	flags.Var((*duration)(&f.spec.QuietTime), "quiet-time", "listen this long for late text after each turn (default 300ms)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the agents' commands and folders, and start nothing")
	flags.Bool(live.DenyAll, false, "let no agent edit: a grant of workspace: edit only reads")
	noIsolateFlag(cmd, &f.spec.NoIsolate)
	f.declare(cmd)
	flags.AddFlagSet(cmd.PersistentFlags())
	declareXMDFlags(cmd)
	return cmd
}

// declareXMDFlags accepts the flags of xmd run that change nothing here.
func declareXMDFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	for _, name := range []string{"approve-all", "approve-reads", "no-secret-detection"} {
		flags.Bool(name, false, "")
		flags.Lookup(name).Hidden = true
	}
	for _, name := range []string{"agent-provider", "timeout-fetch"} {
		flags.String(name, "", "")
		flags.Lookup(name).Hidden = true
	}
}

func (a *app) run(cmd *cobra.Command, f *runFlags, args, propFlags []string) error {
	store, err := a.store(cmd)
	if err != nil {
		return err
	}
	words, err := a.locate(f, args)
	if err != nil {
		return err
	}
	f.spec.DefaultAgent = cmp.Or(f.spec.DefaultAgent, a.getenv("DEFAULT_AGENT_NAME"))
	if err := cmp.Or(a.choosePermissions(cmd, &f.spec), a.addAgents(&f.spec, &f.executeFlags)); err != nil {
		return err
	}
	if err := a.addProps(store, f, slices.Concat(propFlags, words)); err != nil {
		return err
	}
	if f.dryRun {
		return a.dryRun(cmd, store, f)
	}
	begin := store.Draft
	if f.asJSON || f.spec.ID != "" {
		begin = store.Create // the caller expects to find the run
	}
	run, err := begin(f.spec)
	if err != nil {
		return err
	}
	return a.execute(cmd, run, &f.executeFlags, nil)
}

// locate fills in where the document and its components are, and returns the words after it.
func (a *app) locate(f *runFlags, args []string) (words []string, err error) {
	finder, err := a.finder(f.components)
	if err != nil {
		return nil, err
	}
	var p *project.Project
	switch {
	case f.spec.Text != "":
		if p, err = finder.Project(a.env.Dir); err != nil {
			return nil, usage(err)
		}
		f.spec.Document, words = p.Tree.Name(a.abs("<eval>.md")), args
	case len(args) == 0:
		return nil, usagef("name the document to run, or give its text with -e")
	default:
		if p, f.spec.Document, err = finder.Document(args[0]); err != nil {
			return nil, usage(err)
		}
		words = args[1:]
	}
	f.spec.Project, f.spec.WorkDir, f.spec.Search = p.Root, a.env.Dir, p.SourcesOf(f.spec.Document).Search
	return words, nil
}

func (a *app) choosePermissions(cmd *cobra.Command, spec *live.Spec) error {
	for _, mode := range permissionModes() {
		if !cmd.Flags().Changed(mode) {
			continue
		}
		if spec.PermissionMode != "" {
			return usagef("--%s and --%s exclude each other", spec.PermissionMode, mode)
		}
		if spec.PermissionMode = mode; mode != live.DenyAll {
			a.stderr.paint(yellow, "warning: --"+mode+" allows nothing; only workspace: read or edit does, on a step or on an agent in rehearse.yaml\n")
		}
	}
	return nil
}

func (a *app) addProps(store *live.Store, f *runFlags, words []string) error {
	w, err := store.Load(f.spec)
	if err != nil {
		return err
	}
	object, err := props.Read(a.env.Dir, f.props)
	if err == nil {
		object, err = props.Build(w.Props(), props.Given{Env: a.env.Environ, Object: object, Words: words})
	}
	if err != nil {
		return usage(err)
	}
	f.spec.Props = []byte(value.JSON(object))
	return nil
}

func (a *app) dryRun(cmd *cobra.Command, store *live.Store, f *runFlags) error {
	plan, err := store.Plan(cmd.Context(), f.spec)
	if err != nil {
		return err
	}
	if f.spec.NoIsolate {
		a.warnNoIsolate()
	}
	if f.asJSON {
		return a.printJSON(plan)
	}
	for _, launch := range plan.Launches {
		command, layout := providers.Command{Args: launch.Command}.String(), acp.LayoutOf(launch.Provider)
		if command == "" {
			command = "none; add the agent to rehearse.yaml, or pass --agent NAME=COMMAND"
		}
		fmt.Fprintf(a.stdout, "%s\n  command: %s\n  folder:  %s\n", launch.Conversation, command, launch.Folder)
		if launch.Workspace != providers.NoAccess {
			fmt.Fprintf(a.stdout, "  workspace: %s %s\n", launch.Workspace, f.spec.WorkDir)
		}
		if launch.Instructions != "" {
			fmt.Fprintf(a.stdout, "  %s: %s\n", layout.Instructions, a.rel(launch.Instructions))
		}
		for _, skill := range launch.Skills {
			fmt.Fprintf(a.stdout, "  %s: %s\n", layout.Skills, a.rel(skill))
		}
	}
	fmt.Fprintf(a.stdout, "Nothing was started. These folders are those of a run with --id %s.\n", plan.ID)
	return nil
}
