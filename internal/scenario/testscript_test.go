package scenario

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
)

type testscriptCommands = map[string]func(*testscript.TestScript, bool, []string)

// failingLines gives a script, as it is, to the real testscript.
func failingLines(t *testing.T, script string, commands testscriptCommands) map[string]bool {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, "s.txtar")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	log := new(scriptT)
	log.Run("", func(t testscript.T) {
		testscript.RunT(t, testscript.Params{Files: []string{file}, WorkdirRoot: dir, ContinueOnError: true, Cmds: commands})
	})
	failing := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)^FAIL: .*s\.txtar:(\d+): `).FindAllStringSubmatch(log.log.String(), -1) {
		failing[found[1]] = true
	}
	return failing
}

func FuzzALineSplitsAsInTestscript(f *testing.F) {
	pieces := []string{" ", " ", "\t", "'", "'", "''", "#", "a", "é", "\u00a0", `"`, `\`, "&", "!", "$", "$A", "${A}", "${A@R}", "${", "}", "$$", "$EMPTY", "$NONE"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var text strings.Builder
		for range 1000 {
			if text.WriteString(pieces[random.IntN(len(pieces))]); random.IntN(6) == 0 {
				text.WriteString("\n")
			}
		}
		f.Add(text.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, script := strings.Split(text, "\n"), "env 'A=x.y #''$A' EMPTY=\n"
		for i, line := range lines {
			script += fmt.Sprintf("split %d %s\n", i, line)
		}
		theirs, getenv := map[string][]string{}, func(string) string { return "" }
		failingLines(t, script+"split last\n", testscriptCommands{"split": func(ts *testscript.TestScript, _ bool, args []string) {
			theirs[args[0]], getenv = args[1:], ts.Getenv
		}})
		for i, text := range lines {
			tokens, err := tokenize(source.Pos{}, text, expanding(getenv))
			l := line{err: err}
			if l.refuseHash(tokens); l.err != nil && strings.ContainsAny(text, "#\r") {
				continue
			}
			ours := lists.Map(tokens, func(t token) string { return t.text })
			if want, read := theirs[fmt.Sprint(i)]; read != (l.err == nil) || !slices.Equal(ours, want) {
				t.Errorf("%q: got %q, %v; testscript has %q", text, ours, l.err, want)
			}
		}
	})
}

// Each line is either refused with its place, or passes and fails as it does in testscript.
func TestALineIsJudgedAsInTestscript(t *testing.T) {
	testkit.NeedProgram(t, "sh")
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	condition := func() string {
		return pick("", "", "", "", "", "", "[exec:sh] ", "[!exec:sh] ", "[exec:$T] ", "[!exec:${T}] ", "[exec:'$T'] ", "[exec:$NONE] ",
			"[$OS] ", "[!$OS] ", "'[ ! plan9 ]' ", "[plan9] ", "[nonsense] ", "[exec:sh#] ")
	}
	const head, files = "run parts.md\nturns\n", "-- out --\nfirst\n"
	variables := "env T=sh P=f.rst EMPTY= OS=" + runtime.GOOS + "\n"
	p, script := testProject(t), variables+head
	for range 2000 {
		text := pick("", "", " ", "\t", "# ") + condition() + condition() + pick("", "", "! ", "'!' ") +
			pick("stdout ", "stdout ", "'stdout' ", "stdout -count=1 ", "stderr ", "exists ", "grep first ") +
			pick("first", "out", "'out'", "o'u't", "nope", "$P", "${P@R}", "'$P'", "out$EMPTY", "^first$", "'^second$'", "'it''s'", "'#'", "$$") +
			pick("", "", "", "", " ", " # it's", "#x", "\u00a0", " &", "''")
		if _, err := parse(p, variables+head+text+"\n"+files); err == nil {
			script += text + "\n"
		} else if !strings.HasPrefix(err.Error(), "s.txtar:4:") {
			t.Errorf("%q is refused with no place: %v", text, err)
		}
	}
	s, err := parse(p, script+files)
	if err != nil {
		t.Fatal(err)
	}
	result, ours := s.Run(t.Context(), Options{Language: lang.New()}), map[string]bool{}
	for _, c := range result.Checks {
		if c.Status == Failed || c.Status == Errored {
			ours[fmt.Sprint(c.Pos.Line)] = true
		}
	}
	theirs := failingLines(t, script+files, testscriptCommands{
		"run": func(ts *testscript.TestScript, _ bool, _ []string) {
			_, _ = io.WriteString(ts.Stdout(), result.Runs[0].Outcome.Output)
		},
		"turns": func(*testscript.TestScript, bool, []string) {},
	})
	lines := strings.Split(script, "\n")
	for i, text := range lines {
		if n := fmt.Sprint(i + 1); ours[n] != theirs[n] {
			t.Errorf("%q: it fails here: %v; in testscript: %v", text, ours[n], theirs[n])
		}
	}
	if len(lines) < 1000 || len(theirs) < 200 {
		t.Errorf("only %d lines were compared, of which %d fail", len(lines), len(theirs))
	}
}
