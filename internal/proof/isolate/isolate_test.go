package isolate_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof/isolate"
)

func survey(t *testing.T, root string) (*isolate.Inputs, error) {
	t.Helper()
	p, err := project.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return isolate.Survey(p, lang.New())
}

func link(t *testing.T, target, root, name string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
		t.Skip(err)
	}
}

func TestOnlyWhatAProofNeedsIsAnInput(t *testing.T) {
	const input, left = "input", "left"
	files := map[string]string{
		"rehearse.yaml": input, "flows/a.md": input, "flows/secrets.md": input, "flows/queue.flow.yaml": input, "flows/auth/b.md": input,
		"testdata/scripts/a.txtar": input, "testdata/scripts/queue/b.txtar": input, "testdata/golden/a.golden": input,
		"testdata/shared/reply.json": input, "other/Driver.md": input, "agents/bot.md": input, "Helper.md": input,
		"t/a.test.md": input, "t/bots/a.md": input, "t/bots/Sign.md": input, "flows/drafts/a.md": input, "data/rows.csv": input, "data/wanted.db": input,

		"main.go": left, "docs/guide.md": left, ".env": left, "flows/notes.txt": left, "flows/node_modules/x.md": left, "testdata/shared/.#reply.json": left,

		"flows/.env": "an environment file", "data/prod.ENV": "an environment file", "flows/a.md.bak": "a backup", "flows/backups/a.md": "a backup",
		"data/id_rsa": "a secret", "data/credentials.json": "a secret", "data/plain.txt": "a secret", "data/wide.txt": "a secret", "testdata/scripts/.ssh/config": "a secret",
		"data/app.sqlite3": "a database", "data/store": "a database", "data/p1/Cookies": "a browser profile",
		"data/conversations/1.md": "a conversation", "data/queue/job": "a queue",
	}
	texts := map[string]string{}
	for name := range files {
		texts[name] = ""
	}
	texts["rehearse.yaml"] = "version: 1\nworkflows: [flows]\nexclude: [flows/drafts]\nfixtures: [data, data/wanted.db]\n"
	texts["testdata/scripts/a.txtar"] = "agent claude agents/bot.md\nrun other/Driver.md\n"
	texts["agents/bot.md"] = "<WhenPrompt template=\"Hi\" />\nHello\n"
	texts["t/bots/a.md"] = "<WhenPrompt template=\"Hi\" />\n<Sign />\n"
	texts["t/a.test.md"] = "<Test name=\"t\"><Helper /><TestAgent><TestAgent.Scenario src=\"./bots/a.md\" /></TestAgent></Test>"
	texts["data/store"], texts["data/plain.txt"] = "SQLite format 3\x00", "-----BEGIN OPENSSH "+"PRIVATE KEY-----"
	texts["data/wide.txt"] = source.EncodeLike("\xFF\xFE", texts["data/plain.txt"])

	inputs, err := survey(t, testkit.WriteTree(t, texts))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name := range files {
		got[name] = left
		for _, skip := range inputs.Skipped {
			if project.Within(name, skip.Path) {
				got[name] = skip.Reason
			}
		}
		if slices.Contains(inputs.Names, name) {
			got[name] = input
		}
	}
	if diff := cmp.Diff(files, got); diff != "" {
		t.Error(diff)
	}
}

func TestLinksThatLeadOutAreRefused(t *testing.T) {
	outside := testkit.WriteTree(t, map[string]string{"a.md": ""})
	for name, target := range map[string]string{
		"flows/out.md": "a.md", "flows/out.txt": "a.md", "flows/out": ".", "testdata/shared/out": ".", "testdata/scripts": ".", "out.test.md": "a.md",
	} {
		root := testkit.WriteTree(t, map[string]string{"rehearse.yaml": "version: 1\nworkflows: [flows]\n", "flows/a.md": "", "testdata/shared/a": ""})
		link(t, filepath.Join(outside, target), root, name)
		if _, err := survey(t, root); err == nil || !strings.HasPrefix(err.Error(), name+": a symbolic link leads out") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLinksInsideAreCopiedAsFiles(t *testing.T) {
	root := testkit.WriteTree(t, map[string]string{"rehearse.yaml": "version: 1\nexclude: [notes.md]\n", "real.txt": "text", ".env": "KEY=1", "testdata/shared/a": ""})
	link(t, "real.txt", root, "alias.md")
	link(t, ".env", root, "sly.md")
	link(t, ".", root, "testdata/shared/loop")
	link(t, t.TempDir(), root, "venv")
	link(t, filepath.Join(testkit.WriteTree(t, map[string]string{"a": ""}), "a"), root, "notes.md")
	inputs, err := survey(t, root)
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"alias.md", "rehearse.yaml", "testdata/shared/a"}; !slices.Equal(inputs.Names, want) {
		t.Errorf("the inputs are %q, want %q", inputs.Names, want)
	}
	copied, _, err := inputs.Copy(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(copied.Tree.Path("alias.md")); err != nil || !info.Mode().IsRegular() {
		t.Errorf("the copy is no file: %v", err)
	}
}

func TestFoldersOutsideTheRootAreCopiedToo(t *testing.T) {
	top := testkit.WriteTree(t, map[string]string{"shared/flows/a.md": "a", "parts/B.md": "b", "team/proj/x": ""})
	root := filepath.Join(top, "team", "proj")
	text := "version: 1\nworkflows: [../../shared/flows]\ncomponents: ['" + filepath.Join(top, "parts") + "']\n"
	if err := os.WriteFile(filepath.Join(root, "rehearse.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	inputs, err := survey(t, root)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	copied, hashes, err := inputs.Copy(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := inputs.Hash(); len(hashes) != 3 || !cmp.Equal(hashes, again) {
		t.Errorf("the copy has the hashes %v, and the original %v", hashes, again)
	}
	for _, name := range []string{copied.Workflows[0] + "/a.md", copied.Components[0] + "/B.md"} {
		if _, err := copied.Tree.Stat(name); err != nil || !strings.HasPrefix(copied.Tree.Path(name), dir) {
			t.Errorf("the copy reads %s: %v", copied.Tree.Path(name), err)
		}
	}
}
