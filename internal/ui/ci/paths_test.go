package ci_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/ui/ci"
)

func TestFilesAreNamedFromTheRepositorysRoot(t *testing.T) {
	top := testkit.WriteTree(t, map[string]string{"repo/.git/HEAD": "", "repo/app/w.md": "", "repo/module/.git": "", "repo/module/w.md": "", "bare/app/w.md": ""})
	at := func(name string) string { return filepath.Join(top, name) }
	if err := os.Symlink(at("repo/app"), at("link")); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct{ dir, workspace, file, want string }{
		{"repo/app", "", "repo/app/w.md", "app/w.md"},
		{"link", "", "link/gone/w.md", "app/gone/w.md"},
		{"bare", "", "repo/app/w.md", "app/w.md"},
		{"repo/app", ".", "repo/app/w.md", "app/w.md"},
		{"repo", "", "repo/module/w.md", "module/w.md"},
		{"repo/module", "repo", "repo/module/w.md", "module/w.md"},
		{"bare/app", "bare", "bare/app/w.md", "app/w.md"},
		{"bare/app", "", "bare/app/w.md", "w.md"},
	} {
		checkout := ci.Checkout{Dir: at(c.dir)}
		if c.workspace != "" {
			checkout.Workspace = at(c.workspace)
		}
		if got := checkout.Name(at(c.file)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
