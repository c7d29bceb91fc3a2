package mutants

import (
	"os"
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// TestMemoryAgreesWithDisk saves some mutants in a copy of this repository, and
// runs the test that caught each as "rehearse test" would, with nothing cached.
func TestMemoryAgreesWithDisk(t *testing.T) {
	dir := t.TempDir()
	load := func(root string) *suite.Suite {
		p, err := project.Open(root)
		testkit.Check(t, err)
		s, err := suite.Load(p, lang.New())
		testkit.Check(t, err)
		return s
	}
	lab, err := NewLab(t.Context(), load("../../.."), suite.Options{}, 0)
	testkit.Check(t, err)
	from, to := lab.Suite.Project.Tree, source.NewTree(dir)
	for _, folder := range []string{"workflows", "testdata"} {
		testkit.Check(t, os.CopyFS(to.Path(folder), os.DirFS(from.Path(folder))))
	}
	config, err := from.ReadFile(project.FileName)
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(to.Path(project.FileName), config, 0o600))

	report, err := lab.Run(t.Context(), Options{Keep: func(m *Mutant) bool { return m.Index%9 == 0 && m.mutation.Loosened == nil }})
	if testkit.Check(t, err); report.Caught < 10 {
		t.Fatalf("only %d mutants are caught", report.Caught)
	}
	for _, m := range slices.DeleteFunc(report.Mutants, func(m *Mutant) bool { return m.Outcome != Caught }) {
		edited, err := source.Read(lab.sources(m).FS, m.File)
		testkit.Check(t, err)
		testkit.Check(t, os.WriteFile(to.Path(m.File), []byte(edited.Text), 0o600))
		s, catch := load(dir), m.CaughtBy[len(m.CaughtBy)-1]
		unit, err := s.Find(catch.Test)
		testkit.Check(t, err)
		if c := s.RunUnit(t.Context(), unit, suite.Options{Testscript: true, RealFilesAndTime: true}).Check(catch.Check); c == nil || !c.Status.Bad() {
			t.Errorf("%s: %s does not fail on disk", m.Name(), catch)
		}
		testkit.Check(t, os.WriteFile(to.Path(m.File), []byte(m.file.Text), 0o600))
	}
}
