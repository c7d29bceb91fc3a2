package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// TestInterop tries ACP against other people's implementations, which "make interop" installs.
func TestInterop(t *testing.T) {
	testkit.NeedNode(t)
	dir, err := filepath.Abs("../../live/acp/interop")
	if err != nil {
		t.Fatal(err)
	}
	bin := filepath.Dir(testkit.NeedProgram(t, filepath.Join(dir, "node_modules", ".bin", "acpx")))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/interop",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("INTEROP", dir)
			env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+bin)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.Mkdir(home, 0o700)
		},
	})
}
