package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// mutateScope returns the project that the paths lie in, and what to run of it.
func (a *app) mutateScope(ctx context.Context, paths, tests []string, flags *mutateFlags) (*project.Project, controls.Options, error) {
	options := controls.Options{Dir: a.env.Dir, Environ: a.env.Environ, Thorough: flags.thorough, Suggest: flags.suggest != "", Shard: flags.shard.Has}
	if err := checkMinScore(flags.minScore); err != nil {
		return nil, options, err
	}
	p, names, err := a.oneProject(paths)
	if len(tests) > 0 && err == nil {
		p, err = a.testedProject(p, tests[0], len(paths) > 0, flags)
	}
	if err != nil {
		return nil, options, err
	}
	options.File = controls.Under(names)
	if flags.run != "" {
		if options.Match, err = regexp.Compile(flags.run); err != nil {
			return nil, options, fmt.Errorf("--run: %w", err)
		}
	}
	if flags.matrix != "" && (options.Match != nil || options.File != nil) {
		return nil, options, errors.New("--matrix shows the whole project; leave out --run, and any path but the project's root")
	}
	if flags.base != "" {
		changes, err := mutants.ChangedSince(ctx, p, lang.New(), flags.base, a.env.Environ)
		if err != nil {
			return nil, options, fmt.Errorf("--base: %w", err)
		}
		options.Mutant = changes.Touch
	}
	return p, options, nil
}

func isTestFile(path string) bool {
	return strings.HasSuffix(path, project.ScenarioSuffix) || strings.HasSuffix(path, project.SuiteSuffix)
}

// testedProject returns the project to mutate when tests are named. That is p if
// it was named too, or if the test lies in no configured one.
func (a *app) testedProject(p *project.Project, test string, named bool, flags *mutateFlags) (*project.Project, error) {
	if flags.controls || flags.matrix != "" {
		return nil, fmt.Errorf("controls name their own tests; leave out %s", test)
	}
	own, err := project.Find(a.abs(test))
	if err != nil {
		return nil, err
	}
	if !named && own.Configured {
		p = own
	}
	return p, nil
}

// mutateSuite returns the tests that are named, or else all of a project's.
func (a *app) mutateSuite(p *project.Project, tests, components []string) (*suite.Suite, error) {
	finder, err := a.finder(components)
	if err != nil {
		return nil, err
	}
	finder.Configure(p)
	for _, test := range tests {
		if _, err := os.Stat(a.abs(test)); err != nil {
			return nil, usagef("%s: no such file or folder", test)
		}
	}
	return controls.NewSuite(p, lang.New(), finder.ComponentDirs, lists.Map(tests, a.abs))
}

// oneProject returns the project of some files and folders, and their names in
// it. With none, it is the project of the working directory.
func (a *app) oneProject(paths []string) (p *project.Project, names []string, err error) {
	if len(paths) == 0 {
		p, err = project.Find(a.env.Dir)
		return p, nil, err
	}
	for _, path := range paths {
		var found *project.Project
		var name string
		if !isFolder(a.abs(path)) {
			if found, name, err = a.document(path); err == nil && workflow.FormatOf(name) == workflow.NoWorkflow {
				err = workflow.Misnamed(path)
			}
		} else if found, err = project.Find(a.abs(path)); err == nil {
			name = found.Tree.Name(a.abs(path))
		}
		switch {
		case err != nil:
			return nil, nil, err
		case p != nil && p.Root != found.Root:
			return nil, nil, fmt.Errorf("%s and %s are in different projects; take one at a time", paths[0], path)
		}
		p, names = found, append(names, name)
	}
	return p, names, nil
}
