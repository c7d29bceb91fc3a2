package git

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// repository runs a shell script in a new repository, and returns it as seen from dir.
func repository(t *testing.T, dir, script string) Repository {
	t.Helper()
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	top := t.TempDir()
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1"}
	const start = `git init -q -b main .; save() { git add -A; git -c user.name=t -c user.email=t@example.com commit -qm save; }; `
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", start+script)
	cmd.Dir, cmd.Env = top, environ
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return Repository{Dir: filepath.Join(top, dir), Environ: environ}
}

func TestBaseIsWhereTheBranchLeftAndFollowsRenames(t *testing.T) {
	r := repository(t, "p", `mkdir p shared; echo first >p/w.md; seq 50 >p/a.md; seq 100 150 >shared/b.md; save
		git branch topic; echo later >p/w.md; save; git checkout -q topic
		git mv p/a.md p/committed.md; save; mv shared/b.md 'p/not added.md'; echo more >>'p/not added.md'; echo x >p/new.md`)
	before, _ := r.line(t.Context(), "status", "--porcelain")
	base, err := r.Base(t.Context(), "main")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"w.md": "first\n", "committed.md": "1\n2\n", "not added.md": "100\n", "../shared/b.md": "100\n"} {
		if got, err := base.File(t.Context(), name); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("%s: got %.20q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := base.File(t.Context(), "new.md"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a new file gave %v", err)
	}
	if after, _ := r.line(t.Context(), "status", "--porcelain"); after != before {
		t.Errorf("the index changed from\n%s\nto\n%s", before, after)
	}
}

func TestBaseExplainsAShallowClone(t *testing.T) {
	r := repository(t, "clone", `echo 1 >f; save; git checkout -qb topic; echo 2 >f; save; git checkout -q main; echo 3 >f; save
		git clone -q --depth 1 --no-single-branch --branch topic "file://$PWD" clone`)
	for _, revision := range []string{"origin/main", "HEAD~1"} {
		if _, err := r.Base(t.Context(), revision); err == nil || !strings.Contains(err.Error(), "git fetch --unshallow") {
			t.Errorf("%s: got %v", revision, err)
		}
	}
}

func TestUncommittedFindsEveryWayToDifferFromHEAD(t *testing.T) {
	r := repository(t, "p", `mkdir p shared; for f in p/same p/touched p/edited p/staged p/gone p/target p/other shared/a shared/b; do echo 1 >$f; done
		ln -s target p/link; ln -s same p/sound; echo ignored >.gitignore; save
		touch p/touched; rm p/gone; for f in p/edited p/staged p/new p/ignored p/target p/other shared/b; do echo 2 >$f; done; git add p/staged`)
	got, err := r.Uncommitted(t.Context(), strings.Fields("same touched edited staged new ignored link sound ../shared/a ../shared/b"))
	if want := "../shared/b edited gone ignored link new staged"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}
