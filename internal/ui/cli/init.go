package cli

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/author"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

type initFlags struct {
	props string
	json  bool
	// The rest is for programs. command is what follows --.
	redo                    bool
	allow, sources, command []string
}

func (a *app) initCommand() *cobra.Command {
	var flags initFlags
	cmd := &cobra.Command{
		Use:   "init {DOC [name=value...] | -- COMMAND...}",
		Short: "Make a project of a bare workflow, with scenarios and goldens",
		Long: `Make a project of a bare workflow, with scenarios and goldens.

It searches the workflow's paths, and writes a small set of scenarios that take
the branches and catch the mutants it can reach. They record what the workflow does
today, right or wrong, so read them. Only --redo overwrites.

Given the command that starts a program, it runs that in a copy, with its models,
commands and user stood in for, and also writes its program file.`,
		Example: "  rehearse init workflow.md\n  rehearse init ship.flow.yaml request='Add a cache'\n  rehearse init -- node app.mjs",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() == 0 && workflow.FormatOf(args[0]) == workflow.NoWorkflow {
				return a.initCommandLine(cmd.Context(), &flags, args)
			}
			return a.init(cmd.Context(), &flags, args)
		},
	}
	cmd.Flags().StringVar(&flags.props, "props", "", "a JSON `file` of props")
	cmd.Flags().StringSliceVar(&flags.allow, "allow", nil, "let the program run these `commands` for real, such as grep,jq")
	cmd.Flags().StringArrayVar(&flags.sources, "source", nil, "also copy this `file` or folder for the program (repeatable)")
	cmd.Flags().BoolVar(&flags.redo, "redo", false, "replace what init wrote for a program before, unless it was edited")
	jsonFlag(cmd, &flags.json)
	return cmd
}

func (a *app) init(ctx context.Context, flags *initFlags, args []string) error {
	p, name, err := a.document(args[0])
	if workflow.FormatOf(args[0]) == workflow.NoWorkflow && (err != nil || !isTestFile(name) && path.Base(name) != project.FileName) {
		return usagef("%s is not named like a workflow; for a program, put its command after --, as in: rehearse init -- node app.mjs", args[0])
	}
	if err != nil {
		return err
	}
	if len(flags.allow)+len(flags.sources) > 0 || flags.redo && workflow.FormatOf(name) != workflow.Program {
		return usagef("--allow and --source go with a command after --, and --redo with that or a program file")
	}
	if isTestFile(name) || path.Base(name) == project.FileName {
		return usagef("%s is no workflow; name the document that a run starts from", args[0])
	}
	if p, name, err = author.Rooted(p, name, a.env.Dir); err != nil {
		return usage(err)
	}
	switch tookBack, err := author.TakeBack(p); {
	case err != nil:
		return err
	case tookBack:
		return a.init(ctx, flags, args)
	}
	project.Finder{}.Configure(p) // its tests must pass wherever they are run from
	lang := lang.New()
	w, err := lang.Load(p.Sources(), name)
	if err != nil {
		return err
	}
	var options author.Options
	given := props.Given{Words: args[1:]}
	if given.Object, err = props.Read(a.env.Dir, flags.props); err != nil {
		return usage(err)
	}
	if options.Props, err = props.Merge(w.Props(), given); err != nil {
		return usage(err)
	}
	if _, isProgram := w.(workflow.Rerunnable); isProgram {
		return a.initProgram(ctx, flags, p, lang, name, author.ProgramOptions{Options: options})
	}
	bar := a.startProgress("writing scenarios", 0)
	options.Progress = bar.set
	plan, err := author.New(ctx, p, lang, name, options)
	if bar.stop(); err != nil {
		return err
	}
	if err := plan.Write(); err != nil {
		return err
	}
	if flags.json {
		return a.printJSON(initSummary(plan))
	}
	a.printWritten(plan.Project, plan.Files, len(plan.Scenarios), a.rel)
	a.printCaveats(plan)
	a.printNextSteps(plan)
	return nil
}

func initSummary(plan *author.Plan) any {
	files := lists.Map(plan.Files, func(f author.File) string { return f.Name })
	return map[string]any{
		"root": plan.Project.Root, "files": files, "scenarios": len(plan.Scenarios), "props": plan.Props,
		"inventedProps": orEmpty(plan.InventedProps), "inventedFiles": orEmpty(plan.InventedFiles), "excluded": orEmpty(plan.Excluded),
		"placeholders": orEmpty(plan.Placeholders), "mutants": plan.Mutants, "missed": len(plan.Missed), "complete": len(plan.Gaps) == 0, "underTest": plan.LeftOut == "",
	}
}

// printWritten names the files that init wrote, and only counts the goldens. show
// turns an absolute path into the one to print.
func (a *app) printWritten(p *project.Project, files []author.File, goldens int, show func(path string) string) {
	for _, file := range files {
		if !project.Within(file.Name, p.Golden) || strings.HasSuffix(file.Name, project.ScenarioSuffix) {
			fmt.Fprintf(a.stdout, "wrote %s\n", show(p.Tree.Path(file.Name)))
		}
	}
	fmt.Fprintf(a.stdout, "wrote %s in %s\n\n", words.Count(goldens, "golden"), show(p.Tree.Path(p.Golden)))
	a.stdout.paint(bold, "These scenarios record today's behaviour, right or wrong. They need reading.\n")
}

// printCaveat prints some lines under a heading, or nothing if there are none.
func (a *app) printCaveat(heading string, lines ...string) {
	if len(lines) > 0 {
		a.stdout.paint(yellow, "\n"+heading+"\n")
		a.printIndented(strings.Join(lines, "\n"))
	}
}

func (a *app) printCaveats(plan *author.Plan) {
	list := func(heading string, lines []string) {
		const most = 8
		if len(lines) > most {
			lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
		}
		a.printCaveat(heading, lines...)
	}
	invented := lists.Map(plan.InventedProps, func(name string) string {
		return name + " = " + words.Excerpt(value.JSON(value.At(plan.Props, name)), 70)
	})
	gaps := lists.Map(plan.Gaps, func(gap sym.Gap) string { return gap.Pos.String() + ": " + gap.Reason })
	missed := lists.Map(plan.Missed, func(m *mutants.Mutant) string { return m.Name() + ": " + m.Note })
	list("The values of these required props are invented; give real ones as name=value:", invented)
	list("These files are missing, so their text is invented:", plan.InventedFiles)
	list("These files may be private, so a placeholder stands for each; to copy one, list it under fixtures:", plan.Placeholders)
	list("The workflow never reaches these documents, so "+project.FileName+" excludes them:", plan.Excluded)
	if plan.LeftOut != "" {
		list(project.FileName+" leaves this document out, so no proof mutates it; see its \"workflows\" and \"exclude\":", []string{plan.LeftOut})
	}
	list("The search could not try everything:", gaps)
	list("No scenario could be written for these mutants:", missed)
}

func (a *app) printNextSteps(plan *author.Plan) {
	var steps []string
	if plan.Project.Root != a.env.Dir {
		steps = append(steps, "Go to "+a.rel(plan.Project.Root)+".")
	}
	steps = append(steps,
		"Read each scenario and its golden. Where one is wrong, fix the workflow and run \"rehearse test --update\".",
		"Run \"rehearse test\", and \"rehearse mutate\" to see the scenarios catch faults.",
		"Say in "+project.FileName+" what must stay true, and run \"rehearse prove\".")
	if plan.GoTest != "" {
		steps = append(steps, "Run \"go get "+author.Module+"/harness\", and \"go test\" runs the scenarios too.")
	}
	a.printSteps(steps)
}

func (a *app) printSteps(steps []string) {
	fmt.Fprintln(a.stdout, "\nNext steps:")
	for i, step := range steps {
		fmt.Fprintf(a.stdout, "  %d. %s\n", i+1, strings.ReplaceAll(step, "\n", "\n     "))
	}
}
