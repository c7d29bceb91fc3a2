//go:build conformance

package conformance

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const publicWorkflow = "workflows/adversarial-implementation"

func TestLintFindsNoErrorInWhatPasses(t *testing.T) {
	c := openCorpus(t)
	componentDirs := regexp.MustCompile(`--component-dir \S+`)
	for _, r := range readRows(t, filepath.Join(c.dir, "corpus.tsv")) {
		if r["exit"] != "0" {
			continue
		}
		path, _, _ := strings.Cut(r["path"], "#")
		paths := []string{path}
		if path == publicWorkflow { // the row runs its tests, which never reach the stages that need Git
			paths, _ = filepath.Glob(filepath.Join(c.dir, path, "tests", "*.test.md"))
			paths = append(paths, "--component-dir", path)
		}
		flags := strings.Fields(strings.Join(componentDirs.FindAllString(r["flags"], -1), " "))
		if got := c.rehearse(t, r["cwd"], append(append([]string{"lint"}, paths...), flags...)...); got.status != 0 {
			t.Errorf("%s: %s", r["path"], got)
		}
	}
}

func TestLintOfThePublicWorkflow(t *testing.T) {
	args := []string{"lint", "--component-dir", "standins"}
	for _, name := range []string{"start", "InstructionFiles", "Discovery", "UserCheckpoint", "Planning"} {
		args = append(args, publicWorkflow+"/"+name+".md")
	}
	got := openCorpus(t).rehearse(t, ".", args...)
	if got.status != 0 || !regexp.MustCompile(`Planning\.md:\d+:\d+: warning: \{props\.instructions\} is interpolated twice`).MatchString(got.stdout) {
		t.Errorf("want no error, and the twice-interpolated instructions: %s", got)
	}
	if others := strings.Count(got.stdout, ": warning: ") - strings.Count(got.stdout, "[interpolated-twice]"); others > 0 {
		t.Errorf("%d needless warnings: %s", others, got)
	}
}
