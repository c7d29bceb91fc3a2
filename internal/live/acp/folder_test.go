package acp

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return name
}

func link(t *testing.T, target, name string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name)); err != nil {
		t.Skip("this system makes no symlinks:", err)
	}
	return name
}

func TestEachPartOfAnIdentityCounts(t *testing.T) {
	base := Identity{"1000", "/w/start.md", "r", "claude", "s", "claude", "run"}
	if got, want := base.hash(), "cad7236058ec70a6e3e399d1d31af623"; got != want {
		t.Errorf("the hash is %s, want %s: suspended runs would lose their folders", got, want)
	}
	seen := map[string]bool{base.hash(): true, Identity{"1000", "/w/start.md", "r", "claudes", "", "claude", "run"}.hash(): true}
	parts := reflect.TypeFor[Identity]().NumField()
	for i := range parts {
		id := base
		reflect.ValueOf(&id).Elem().Field(i).SetString("other")
		seen[id.hash()] = true
	}
	if len(seen) != parts+2 {
		t.Errorf("%d identities share %d folders", parts+2, len(seen))
	}
}

func TestAFolderIsPrivate(t *testing.T) {
	root, id := StateRoot(filepath.Join(t.TempDir(), "new é")), Identity{Workflow: filepath.Join(t.TempDir(), "w.md")}
	want := filepath.Join(string(root), "cli-runtimes", "v1", id.hash())
	for range 2 {
		folder, err := root.MakeFolder(id)
		if err != nil || folder != want {
			t.Fatalf("got %s, %v", folder, err)
		}
		if info, _ := os.Stat(folder); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
			t.Errorf("its mode is %v", info.Mode())
		}
		_ = os.Chmod(folder, 0o755)
	}
}

func TestStorageIsRefused(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	in := func(names ...string) string { return filepath.Join(dir, filepath.Join(names...)) }
	id := Identity{Workflow: write(t, in("workflow", "w.md"), "")}
	link(t, elsewhere, in("deep-link", "cli-runtimes"))
	link(t, elsewhere, in("own-link", "cli-runtimes", "v1", id.hash()))
	write(t, in("deep-file", "cli-runtimes", "v1"), "")
	write(t, in("workflow", "sub", "keep"), "")
	for root, want := range map[string]string{
		"":                                "there is no state root",
		"state":                           "not an absolute path",
		link(t, elsewhere, in("link")):    "is a symlink",
		in("deep-link"):                   "is a symlink",
		in("own-link"):                    "is a symlink",
		write(t, in("file"), ""):          "is not a folder",
		in("file", "below"):               "obstructed",
		in("deep-file"):                   "is not a folder",
		in("workflow"):                    "inside the workflow's folder",
		in("workflow", ".state", "inner"): "inside the workflow's folder",
		filepath.Join(link(t, in("workflow", "sub"), in("way-in")), "state"): "inside the workflow's folder",
	} {
		_, err := StateRoot(root).MakeFolder(id)
		if _, ok := errors.AsType[*StorageError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", root, err, want)
		}
	}
	if entries, _ := os.ReadDir(elsewhere); len(entries) > 0 {
		t.Error("something was created through a symlink")
	}
	if _, err := StateRoot(in("workflow-state")).MakeFolder(id); err != nil {
		t.Errorf("a sibling with a longer name: %v", err)
	}
}

func TestProjection(t *testing.T) {
	for provider, names := range map[string][2]string{"claude": {"CLAUDE.md", ".claude/skills"}, "codex": {"AGENTS.md", ".agents/skills"}} {
		sources, folder := t.TempDir(), t.TempDir()
		read := func(name string) string {
			data, _ := os.ReadFile(filepath.Join(folder, name))
			return string(data)
		}
		project := func(instructions string, skills ...string) {
			t.Helper()
			p, err := Agent{Provider: provider, Instructions: write(t, filepath.Join(sources, "i.md"), instructions), Skills: skills}.Projection()
			if err != nil {
				t.Fatal(err)
			}
			if err := p.Into(folder); err != nil {
				t.Fatal(err)
			}
		}
		const notes = "My notes,\r\nwith no final newline"
		write(t, filepath.Join(folder, names[0]), notes)
		write(t, filepath.Join(folder, names[1], "own", SkillFile), "the agent's")
		skill := write(t, filepath.Join(sources, "review", SkillFile), "skill")
		write(t, filepath.Join(sources, "review", "references", "guide.md"), "guide")

		project("old", skill)
		if got := read(names[1] + "/review/references/guide.md"); got != "guide" {
			t.Errorf("%s: the reference file holds %q", provider, got)
		}
		project("\ufeffnew\r\n")
		if got, want := read(names[0]), blockBegin+"new\n"+blockEnd+notes; got != want {
			t.Errorf("%s: got %q, want %q", provider, got, want)
		}
		if read(names[1]+"/review/SKILL.md") != "" || read(names[1]+"/own/SKILL.md") == "" {
			t.Errorf("%s: a stale skill stayed, or the agent's own went", provider)
		}
		if err := Withdraw(provider, folder); err != nil || read(names[0]) != notes {
			t.Errorf("%s: after withdrawing: %q, %v", provider, read(names[0]), err)
		}
	}
}

func TestProjectionFollowsNoSymlinkOut(t *testing.T) {
	outside := t.TempDir()
	own := write(t, filepath.Join(outside, "own.md"), "untouched")
	skill := filepath.Dir(write(t, filepath.Join(t.TempDir(), "s", SkillFile), "skill"))
	p, err := Agent{Provider: "claude", Instructions: own, Skills: []string{skill}}.Projection()
	if err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"CLAUDE.md": own, ".claude": outside} {
		folder := t.TempDir()
		link(t, target, filepath.Join(folder, name))
		err := p.Into(folder)
		data, _ := os.ReadFile(own)
		if entries, _ := os.ReadDir(outside); err == nil || string(data) != "untouched" || len(entries) != 1 {
			t.Errorf("through %s: %v, %q, %v", name, err, data, entries)
		}
	}
	link(t, own, filepath.Join(skill, "leak.md"))
	_, err = Agent{Skills: []string{skill}}.Projection()
	wantError(t, err, "cannot read the skill")
}

func TestAnchor(t *testing.T) {
	dir := t.TempDir()
	script := write(t, filepath.Join(dir, "agent.mjs"), "")
	write(t, filepath.Join(dir, "agent"), "")
	got := Anchor([]string{"bin/node", "agent", "agent.mjs", ".", "v1.2"}, dir)
	if want := []string{filepath.Join(dir, "bin", "node"), "agent", script, ".", "v1.2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
