package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestLostOutputFailsTheCommand(t *testing.T) {
	var stderr strings.Builder
	status := Main(t.Context(), Env{Args: []string{"version"}, Stdout: fullDisk{}, Stderr: &stderr})
	if want := "rehearse: cannot write to standard output: no space left on device\n"; status != exitFailed || stderr.String() != want {
		t.Errorf("status %d, stderr %q; want 1, %q", status, stderr.String(), want)
	}
}

func TestOnlyOurOwnEscapesReachATerminal(t *testing.T) {
	var out strings.Builder
	s := &stream{out: &out, terminal: true, coloured: true}
	fmt.Fprint(s, "a\x1b[2J\n")
	s.paint(red, "b\x1b]0;title\a")
	if got := out.String(); strings.Count(got, "\x1b") != 2 || !strings.Contains(got, "\n\x1b[31mb") || strings.Contains(got, "\a") {
		t.Errorf("the terminal got %q", got)
	}
}
