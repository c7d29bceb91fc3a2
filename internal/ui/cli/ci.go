package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/ci"
)

// ciFlags ask for results in the formats of CI services.
type ciFlags struct {
	junit, summary, stryker string
	annotations             bool
}

func (f *ciFlags) declare(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.junit, "junit", "", "write the results as JUnit XML to this `file`")
	set.StringVar(&f.summary, "summary", "", "write a Markdown summary for a pull request to this `file`")
	set.BoolVar(&f.annotations, "annotations", false, "print GitHub annotations to standard error")
}

func (f *ciFlags) declareStryker(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.stryker, "stryker", "", "write the mutants as a Stryker mutation report to this JSON `file`")
}

func (f *ciFlags) any() bool { return *f != ciFlags{} }

func shardFlag(cmd *cobra.Command, s *shard.Shard) {
	cmd.Flags().Var(s, "shard", "do only share i of n of the work")
}

// A publication is what the CI formats are made from.
type publication struct {
	ci.Page
	// root is the folder from which the items' files are named.
	root string
	// documents holds the text that the mutants are of.
	documents *project.Project
	mutation  *mutants.Report
}

func (a *app) publish(flags *ciFlags, p publication) (err error) {
	a.published = true
	checkout, files, names := a.checkout(), source.NewTree(p.root), map[string]string{}
	place := func(file string) string {
		if names[file] == "" {
			names[file] = checkout.Name(files.Path(file))
		}
		return names[file]
	}
	write := func(name string, format func() ([]byte, error)) {
		if name != "" {
			err = errors.Join(err, a.writeOutput(name, format))
		}
	}
	write(flags.junit, func() ([]byte, error) { return ci.JUnit(p.Items, place) })
	write(flags.summary, func() ([]byte, error) { return p.Markdown(), nil })
	write(flags.stryker, func() ([]byte, error) {
		if p.mutation == nil || p.documents == nil {
			return ci.Stryker(nil, nil)
		}
		return ci.Stryker(p.documents.Tree, p.mutation.Mutants)
	})
	if flags.annotations {
		fmt.Fprint(a.stderr, ci.Annotations(p.Items, place))
	}
	return err
}

func (a *app) checkout() ci.Checkout {
	return ci.Checkout{Dir: a.env.Dir, Workspace: a.getenv("GITHUB_WORKSPACE")}
}

func (a *app) writeOutput(name string, format func() ([]byte, error)) error {
	data, err := format()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(a.abs(name)), 0o777)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return atomicfile.Write(a.abs(name), data, 0o666)
}

// publishErrors says why a command has no results, so that the files of an
// earlier run are not taken for its own.
func (a *app) publishErrors(command string, flags *ciFlags, faults ...error) error {
	var results verdict.Results
	for _, fault := range faults {
		results.AddError(fault)
	}
	return a.publish(flags, publication{Page: ci.NewPage(command, shard.Shard{}, results.Items(), nil), root: a.env.Dir})
}

// publishIfCutShort returns a command's error, and publishes it if the command
// did not get as far as its results.
func (a *app) publishIfCutShort(command string, flags *ciFlags, err error) error {
	if err == nil || a.published {
		return err
	}
	return errors.Join(err, a.publishErrors(command, flags, err))
}

func (a *app) publishProof(p *proof.Proof, root string, flags *ciFlags) error {
	summary := ci.Page{Headline: p.Headline(), Lines: p.Summary(), Items: p.Items(), Receipt: p.Receipt}
	return a.publish(flags, publication{Page: summary, root: root, documents: p.Copy, mutation: p.Mutation})
}
