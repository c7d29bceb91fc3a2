package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func TestColourIsForTerminalsThatWantIt(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{"a.test.md": `<Test name="adds"><Assert expr={1 + 1 === 3} /></Test>`})
	for setting, want := range map[string]bool{"TERM=xterm": true, "NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		got := onTerminal(t, Env{Args: []string{"test"}, Dir: dir, Stderr: io.Discard, Environ: []string{setting}})
		if strings.Contains(got, "\x1b[") != want || !strings.Contains(got, "1 failed") {
			t.Errorf("with %s the terminal got %q", setting, got)
		}
	}
}

// onTerminal returns what a command line prints to a real terminal, which is
// also its standard error unless env has another.
func onTerminal(t *testing.T, env Env) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("this system has no terminals:", err)
	}
	defer func() { _ = screen.Close() }()
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	env.Stdout, env.Stderr = terminal, cmp.Or[io.Writer](env.Stderr, terminal)
	go func() {
		Main(t.Context(), env)
		_ = terminal.Close()
	}()
	shown, _ := io.ReadAll(screen) // it ends with an error, once the terminal is closed
	return string(shown)
}
