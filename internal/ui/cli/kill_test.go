package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// A folder is a project on disk that a test runs the real command in.
type folder string

func (f folder) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(string(f), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// contents returns the text of every file, but for the scraps of unfinished writes.
func (f folder) contents(t *testing.T) map[string]string {
	t.Helper()
	texts, fsys := map[string]string{}, os.DirFS(string(f))
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".tmp") {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		texts[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

// killWhen starts rehearse, and kills it as soon as ready says so.
func (f folder) killWhen(t *testing.T, ready func() bool, args ...string) {
	t.Helper()
	var output strings.Builder
	cmd := exec.Command("rehearse", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = string(f), &output, &output
	cmd.Env = append(cmd.Environ(), "TMPDIR="+t.TempDir()) // a killed process cannot tidy up
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for !ready() {
		select {
		case err := <-ended:
			if !ready() {
				t.Fatalf("rehearse ended too soon: %v\n%s", err, &output)
			}
			return
		case <-time.After(100 * time.Microsecond):
		}
	}
	_ = cmd.Process.Kill() // it may just have ended
	<-ended
}

func TestAKilledMutateLeavesSourcesUntouched(t *testing.T) {
	testkit.NeedProgram(t, "bash")
	f, marker := folder(t.TempDir()), filepath.Join(t.TempDir(), "edited")
	// Only the edited document leaves the marker, and it then waits to be killed.
	f.write(t, "doc.md", "<File path=\"step.sh\">true</File>\n\n```bash exec\n. ./step.sh\n```\n")
	f.write(t, "testdata/scripts/s.txtar", "allow exec\nrun doc.md\nexpect done\n")
	f.write(t, "rehearse.yaml", fmt.Sprintf(`version: 1
claims:
  - id: c
    says: It runs.
    controls: [{name: wait, file: doc.md, replace: "true", with: %q, fails: {scenario: s, check: run}}]
`, fmt.Sprintf("touch '%s'; while kill -0 $PPID; do sleep 0.1; done", marker)))
	before := f.contents(t)
	f.killWhen(t, func() bool { _, err := os.Stat(marker); return err == nil }, "mutate", "--controls")
	if diff := cmp.Diff(before, f.contents(t)); diff != "" {
		t.Errorf("the project changed (-before +after):\n%s", diff)
	}
}

func TestAKilledUpdateLeavesEachGoldenWhole(t *testing.T) {
	f := folder(t.TempDir())
	for i := range 30 {
		f.write(t, fmt.Sprintf("testdata/scripts/s%02d.txtar", i), "reply a Fine.\nrun doc.md\ngolden\n")
	}
	filler := strings.Repeat("A line that makes the golden slow to write.\n", 2000)
	document := func(word string) string { return `<Prompt agent="a">` + word + "\n" + filler + word + "</Prompt>" }
	f.write(t, "doc.md", document("OLD"))
	if status := Main(t.Context(), Env{Args: []string{"test", "--update"}, Dir: string(f), Stdout: new(strings.Builder), Stderr: os.Stderr}); status != exitOK {
		t.Fatalf("exit status %d", status)
	}
	f.write(t, "doc.md", document("NEWER"))
	before := f.contents(t)

	const first = "testdata/golden/s00.golden"
	f.killWhen(t, func() bool {
		info, err := os.Stat(filepath.Join(string(f), first))
		return err != nil || info.Size() != int64(len(before[first]))
	}, "test", "--update")

	after := f.contents(t)
	for name, old := range before {
		whole := after[name] == old || strings.HasSuffix(name, ".golden") && after[name] == strings.ReplaceAll(old, "OLD", "NEWER")
		if !whole {
			t.Errorf("%s is neither wholly old nor wholly new", name)
		}
	}
}
