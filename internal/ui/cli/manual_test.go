package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// TestManualExamples acts out pages of the manual. A code block after "`NAME`:"
// is that file, and a console block is one command with all that it prints,
// in which a line of "..." stands for any lines.
func TestManualExamples(t *testing.T) {
	blocks := regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```")
	for _, page := range []string{"ci.md", "graphs.md", "init.md", "mutation.md", "lint.md", "live.md", "probe.md", "program-search.md", "prove.md", "search.md", "tutorial.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", page))
			if err != nil {
				t.Fatal(err)
			}
			dir, commands := t.TempDir(), 0
			environ := []string{"PATH=" + os.Getenv("PATH"), "REHEARSE_STATE_ROOT=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
			for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
				file, kind, body := block[1], block[2], block[3]
				if kind != "console" {
					if err := os.WriteFile(filepath.Join(dir, file), []byte(body), 0o600); err != nil {
						t.Fatalf("a %s block that is no file: %v", kind, err)
					}
					continue
				}
				commands++
				checkConsole(t, body, dir, environ)
			}
			if commands == 0 {
				t.Error("the page has no example")
			}
		})
	}
}

// checkConsole runs the command of a console block, and compares what it prints.
func checkConsole(t *testing.T, block, dir string, environ []string) {
	t.Helper()
	command, want, _ := strings.Cut(block, "\n")
	args, err := splitCommand(command)
	if err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(command, "$ git init") {
		folder(dir).commit(t) // which needs no name or settings of the user's
		return
	}
	var out strings.Builder
	Main(t.Context(), Env{Args: expandStars(dir, args[2:]), Stdout: &out, Stderr: &out, Dir: dir, Environ: environ})
	got := regexp.MustCompile(`workflow-tests.\d{8}-\d{6}-\w{6}`).ReplaceAllString(out.String(), "workflow-tests/20260102-150405-k3x9ab")
	pattern := strings.ReplaceAll(regexp.QuoteMeta(want), regexp.QuoteMeta("...\n"), "(?:.*\n)*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		t.Errorf("%s: %s", command, cmp.Diff(want, got))
	}
}

func TestReadmeShowsRealFailures(t *testing.T) {
	repo, dir := os.DirFS("../../.."), t.TempDir()
	for _, name := range []string{"workflows", "testdata"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join("..", "..", "..", name))); err != nil {
			t.Fatal(err)
		}
	}
	read := func(name string) string {
		text, err := fs.ReadFile(repo, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	const start = "workflows/adversarial-planning/start.md"
	folder(dir).write(t, "rehearse.yaml", read("rehearse.yaml"))
	folder(dir).write(t, start, strings.Replace(read(start), "planning.decision.proceed && ", "", 1))
	block := func(text, kind string, index int) string {
		body, _, _ := strings.Cut(strings.Split(text, "```"+kind+"\n")[index+1], "```")
		return body
	}
	checkConsole(t, block(read("README.md"), "console", 1), dir, nil)

	dir = t.TempDir()
	folder(dir).write(t, "ship.sh", block(read("README.md"), "sh", 0))
	folder(dir).write(t, "ship.program.yaml", block(read("docs/program-search.md"), "yaml", 0))
	checkConsole(t, block(read("README.md"), "console", 0), dir, []string{"PATH=" + os.Getenv("PATH")})
}

// expandStars replaces each path that ends in /* with the files there, as a shell does.
func expandStars(dir string, args []string) (expanded []string) {
	for _, arg := range args {
		if strings.HasSuffix(arg, "/*") {
			names, _ := fs.Glob(os.DirFS(dir), arg) // a bad pattern leaves the command without its files
			expanded = append(expanded, names...)
		} else {
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

// At a prompt, bash and zsh take a "!" between double quotes for an earlier command.
func TestExamplesCanBeTypedAtAPrompt(t *testing.T) {
	history := regexp.MustCompile(`--invariant "[^"\n]*![^= ].*`)
	texts := map[string]string{}
	repo := os.DirFS("../../..")
	for _, page := range append(testkit.Must(fs.Glob(repo, "docs/*.md"))(t), "README.md") {
		texts[page] = string(testkit.Must(fs.ReadFile(repo, page))(t))
	}
	var help strings.Builder
	Main(t.Context(), Env{Args: []string{"explore", "--help"}, Stdout: &help, Stderr: &help, Dir: t.TempDir()})
	texts["explore --help"] = help.String()
	for name, text := range texts {
		if example := history.FindString(text); example != "" {
			t.Errorf("%s needs single quotes in %s", name, example)
		}
	}
}
