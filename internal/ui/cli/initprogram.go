package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/author"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// initCommandLine starts a project from the command that runs a program.
func (a *app) initCommandLine(ctx context.Context, flags *initFlags, command []string) error {
	if flags.props != "" {
		return usagef("--props is for a document; a program takes its arguments after --")
	}
	language := lang.New()
	invocation := workflow.Invocation{Dir: a.env.Dir, Command: command, Allow: lists.Unique(flags.allow), Sources: flags.sources}
	draft, err := language.(workflow.Drafter).Draft(ctx, invocation)
	if err != nil {
		return usage(err)
	}
	p, name, err := author.HomeOf(draft)
	if err != nil {
		return err
	}
	switch tookBack, err := author.TakeBack(p); {
	case err != nil:
		return err
	case tookBack:
		return a.initCommandLine(ctx, flags, command)
	}
	flags.command = command
	return a.initProgram(ctx, flags, p, language, name, author.ProgramOptions{Draft: draft})
}

func (a *app) initProgram(ctx context.Context, flags *initFlags, p *project.Project, language workflow.Language, name string, options author.ProgramOptions) error {
	bar := a.startProgress("running the program", 0)
	options.Progress, options.Redo = bar.set, flags.redo
	plan, err := author.NewProgram(ctx, p, language, name, options)
	bar.stop()
	if noRun, ok := errors.AsType[*author.NoRunError](err); ok && options.Draft != nil {
		return fmt.Errorf("%w\n%s", err, flags.waysForward(noRun.Findings))
	}
	if err == nil {
		err = plan.Write()
	}
	if err != nil {
		return err
	}
	if flags.json {
		return a.printJSON(programSummary(plan))
	}
	a.printProgram(plan)
	a.printProgramSteps(flags, plan)
	return nil
}

// again returns the command line that was given, with more commands allowed.
func (f *initFlags) again(redo bool, allow []string) string {
	args := []string{"rehearse", "init"}
	if redo {
		args = append(args, "--redo")
	}
	args = append(args, "--allow", strings.Join(slices.Concat(f.allow, allow), ","))
	for _, source := range f.sources {
		args = append(args, "--source", source)
	}
	return providers.Command{Args: slices.Concat(args, []string{"--"}, f.command)}.String()
}

// waysForward says what a program that could not be recorded may have lacked.
func (f *initFlags) waysForward(found workflow.Findings) string {
	text := "A run has none of your variables, and only the files that the program names. Give a variable as NAME=VALUE after --, and a file with --source."
	if others := lists.Filter(found.Commands, func(name string) bool { return !slices.Contains(found.Ordinary, name) }); len(others) > 0 {
		text += "\nThese commands were stood in for, and printed nothing: " + strings.Join(others, ", ") + ". One that only reads can run for real with --allow."
	}
	if len(found.Ordinary) > 0 {
		text += "\nThese look like ordinary tools, but were stood in for: " + strings.Join(found.Ordinary, ", ") + ". To run them for real:\n  " + f.again(f.redo, found.Ordinary)
	}
	return text
}

func programSummary(plan *author.ProgramPlan) any {
	return map[string]any{
		"root": plan.Project.Root, "files": lists.Map(plan.Files, func(f author.File) string { return f.Name }), "scenarios": len(plan.Names),
		"commands": orEmpty(plan.Commands), "ordinaryTools": orEmpty(plan.Ordinary), "notes": orEmpty(plan.Notes), "unrecorded": orEmpty(plan.Unrecorded),
		"finishes": plan.Failure == nil, "invariant": plan.Rule.Source, "excluded": orEmpty(plan.Excluded), "complete": plan.Complete, "underTest": plan.LeftOut == "",
	}
}

func (a *app) printProgram(plan *author.ProgramPlan) {
	p := plan.Project
	a.printWritten(p, plan.Files, len(plan.Names), a.fromHere)
	if f := plan.Failure; f != nil {
		a.printCaveat("The program fails in every one of them. It may need a reply or a command's output that only you can script:", f.Message+f.Detail)
	}
	a.printCaveat("Some runs are in no scenario:", plan.Unrecorded[:min(len(plan.Unrecorded), 4)]...)
	notes := plan.Notes
	if p.Root != a.env.Dir && !p.Configured && project.Within(p.Tree.Name(a.env.Dir), ".") {
		notes = append(notes, "The project starts in "+a.fromHere(p.Root)+", since the program needs files from there.")
	}
	if plan.LeftOut != "" {
		notes = append(notes, project.FileName+` leaves the program out; see its "workflows" and "exclude".`)
	}
	if len(plan.Commands) > 0 {
		notes = append(notes, "These commands are stood in for, and none has run: "+strings.Join(plan.Commands, ", ")+".")
	}
	if !plan.Complete {
		notes = append(notes, "These come from the first "+words.Count(plan.Runs, "run")+". \"rehearse explore\" goes on, and names any agent or command that only a later one meets.")
	}
	a.printCaveat("Notes:", notes...)
}

// fromHere is like [app.rel], but gives a path above the working directory with "..".
func (a *app) fromHere(path string) string {
	if rel, err := filepath.Rel(a.env.Dir, path); err == nil {
		return rel
	}
	return path
}

func (a *app) printProgramSteps(flags *initFlags, plan *author.ProgramPlan) {
	file := a.fromHere(plan.Project.Tree.Path(plan.Document))
	test := "rehearse test"
	if root := a.fromHere(plan.Project.Root); root != "." {
		test += " " + providers.Command{Args: []string{root}}.String()
	}
	var steps []string
	if len(plan.Ordinary) > 0 {
		steps = append(steps, "These look like ordinary tools: "+strings.Join(plan.Ordinary, ", ")+". While their output is made up, the scenarios show little.\n"+
			"To move them to allow, so that they run for real, and write the scenarios again:\n  "+flags.again(true, plan.Ordinary))
	}
	steps = append(steps,
		"Read "+file+", and each scenario with its golden. Where a golden is wrong, fix the program and run \""+test+" --update\".",
		"Run \""+test+"\".",
		"Say what must always be true, and search for replies that break it. For example, that "+plan.Rule.Says+":\n  "+
			providers.Command{Args: []string{"rehearse", "explore", file, "--invariant", plan.Rule.Source}}.String())
	a.printSteps(steps)
}
