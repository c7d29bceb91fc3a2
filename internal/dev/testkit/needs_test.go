package testkit_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// A spy notes how a test would have ended.
type spy struct {
	testing.TB
	outcome string
}

func (s *spy) Skipf(string, ...any)  { s.outcome = "skip"; runtime.Goexit() }
func (s *spy) Fatalf(string, ...any) { s.outcome = "fail"; runtime.Goexit() }

func TestNode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Node is a shell script")
	}
	for _, c := range []struct{ version, ci, want string }{
		{"v22.1.0", "1", "run"}, {"v20.9.0", "", "skip"}, {"v20.9.0", "1", "fail"}, {"", "", "skip"}, {"", "1", "fail"},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		t.Setenv("REHEARSE_CI", c.ci)
		if c.version != "" {
			if err := os.WriteFile(filepath.Join(dir, "node"), []byte("#!/bin/sh\necho "+c.version), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		s, done := &spy{TB: t, outcome: "run"}, make(chan struct{})
		go func() {
			defer close(done)
			testkit.NeedNode(s)
		}()
		if <-done; s.outcome != c.want {
			t.Errorf("with Node %q and REHEARSE_CI=%s: %s, want %s", c.version, c.ci, s.outcome, c.want)
		}
	}
}
