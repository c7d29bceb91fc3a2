package program

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/internal/lang/program/relay"
)

// A run's PATH has two folders. Its own holds a script for each command that is
// stood in for or allowed. The second holds one for every name on the user's PATH,
// which fails the run: a command that was merely missing could be passed over.

// refusal is the command through which those scripts report their names.
const refusal = "rehearse-refuses"

var (
	// agentCommands are always stood in for.
	agentCommands = []string{"claude", "codex"}
	// harmless commands need not be allowed. The first two only start others, which
	// are checked in their turn, and Python's SDKs run uname to fill in a header.
	harmless = []string{"sh", "env", "uname"}

	// IsCommandName reports whether a word can be listed as a command.
	IsCommandName = regexp.MustCompile(`^(\[|[\pL\pN_][\pL\pN_.+@-]*)$`).MatchString
)

func isPath(command string) bool { return strings.ContainsAny(command, `/\`) }

// commandName returns the name by which PATH would find a file.
func commandName(file string) string {
	name := file[strings.LastIndexAny(file, `/\`)+1:]
	if runtime.GOOS == "windows" {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

func writeScript(dir, name, text string) error {
	return withoutForks(0o755, func() error { return os.WriteFile(filepath.Join(dir, name+scriptEnding), []byte(text), 0o755) })
}

// A toolbox is the commands of one run.
type toolbox struct {
	program string // the file to start
	path    string
	policy  confine.Commands
}

// newToolbox fills the run's own folder of commands. address is where the run listens.
func (p *Program) newToolbox(at *place, address string) (*toolbox, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	refusals, err := refusalsFor(os.Getenv("PATH"), at.root)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the commands that are refused: %w", err)
	}
	t := &toolbox{path: at.bin + string(os.PathListSeparator) + refusals.dir}
	t.policy = confine.Commands{
		StandIns: []string{at.bin, refusals.dir, realPath(self)}, Never: agentCommands, Path: refusals.path,
		Own: []string{at.copy, at.temp, at.home},
	}
	for _, link := range p.sources.links {
		t.policy.Own = append(t.policy.Own, string(link.data))
	}

	scripts := map[string]string{}
	allow := func(command string) (file string, err error) {
		if file, err = exec.LookPath(command); err == nil {
			file = behindShim(file, filepath.Join(p.sources.origin, filepath.FromSlash(at.dir)))
			name := commandName(command)
			scripts[name], t.policy.Names, t.policy.Own = script(file), append(t.policy.Names, name), append(t.policy.Own, realPath(file))
		}
		return file, err
	}
	for _, name := range harmless {
		_, _ = allow(name) // a system need not have it
	}
	for _, word := range p.Allow {
		file, err := allow(word.Text)
		if err != nil {
			return nil, source.Errorf(word.Pos, "%s is allowed, but this machine has no such command; install it", word.Text)
		}
		t.policy.Tools = append(t.policy.Tools, realPath(file))
	}
	stoodIn := slices.Concat(agentCommands, []string{refusal}, textsOf(p.Commands))
	if first := p.Command[0]; slices.Contains(stoodIn, first.Text) {
		t.program = filepath.Join(at.bin, first.Text+scriptEnding)
	} else if t.program, err = allow(inFolder(at.work, first.Text)); err != nil {
		return nil, missingProgram(first, err)
	}
	if interpreter := InterpreterOf(t.program); interpreter != "" && !slices.Contains(stoodIn, interpreter) {
		if _, err := allow(interpreter); err != nil {
			return nil, source.Errorf(p.Command[0].Pos, "%s needs %q, and this machine has no such command", p.Command[0].Text, interpreter)
		}
	}
	t.policy.Names = slices.DeleteFunc(t.policy.Names, func(name string) bool { return slices.Contains(stoodIn, name) })
	_, port, _ := strings.Cut(address, ":")
	for _, name := range stoodIn {
		scripts[name] = script(self, relay.Flag, port, name)
	}
	for name, text := range scripts {
		err = errors.Join(err, writeScript(at.bin, name, text))
	}
	return t, err
}

// inFolder makes a command that is a relative path start at dir.
func inFolder(dir, command string) string {
	if isPath(command) && !filepath.IsAbs(command) {
		return filepath.Join(dir, filepath.FromSlash(command))
	}
	return command
}

func missingProgram(word Word, err error) error {
	switch {
	case errors.Is(err, os.ErrPermission):
		return source.Errorf(word.Pos, "%s cannot be executed; start it with a #! line, or name its interpreter first", word.Text)
	case isPath(word.Text):
		return source.Errorf(word.Pos, "there is no program %s in the run's copy; list it under sources, or have build make it", word.Text)
	case strings.Contains(word.Text, " "):
		return source.Errorf(word.Pos, "there is no program %q on PATH; no shell splits this, so put a comma between the words", word.Text)
	}
	return source.Errorf(word.Pos, "there is no program %[1]s on PATH; install it, or write ./%[1]s for one of the sources", word.Text)
}

func realPath(file string) string {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		return real
	}
	return file
}

// InterpreterOf returns the command that a script's first line names, or "".
func InterpreterOf(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	start, _ := io.ReadAll(io.LimitReader(f, 256))
	line, isScript := strings.CutPrefix(words.FirstLine(string(start)), "#!")
	if !isScript {
		return ""
	}
	return lists.Find(strings.Fields(line), func(word string) bool {
		return commandName(word) != "env" && word[0] != '-' && !strings.Contains(word, "=")
	})
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
