package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const oldestNode = 22

// NeedProgram returns the path of the named program.
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on PATH")
	}
	return path
}

// NeedNode returns the path of Node.js, which must be version 22 or newer.
func NeedNode(t testing.TB) string {
	t.Helper()
	path := NeedProgram(t, "node")
	version, err := exec.CommandContext(t.Context(), path, "--version").Output()
	var major int
	if err == nil {
		_, err = fmt.Sscanf(string(version), "v%d", &major)
	}
	if err != nil || major < oldestNode {
		missing(t, fmt.Sprintf("Node %d or newer (%s reports %q)", oldestNode, path, strings.TrimSpace(string(version))))
	}
	return path
}

// NeedSuccess needs what a command that succeeds shows to be there.
func NeedSuccess(t testing.TB, what, command string, args ...string) {
	t.Helper()
	if exec.CommandContext(t.Context(), command, args...).Run() != nil {
		missing(t, what)
	}
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("REHEARSE_CI") == "1" {
		t.Fatalf("this test needs %s, and REHEARSE_CI=1 forbids skipping it", what)
	}
	t.Skipf("this test needs %s", what)
}
