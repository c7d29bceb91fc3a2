package program

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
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
	stoodIn := slices.Concat(agentCommands, []string{refusal}, lists.Map(p.Commands, func(w Word) string { return w.Text }))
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
	line, _, _ := strings.Cut(string(start), "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	return lists.Find(strings.Fields(line), func(word string) bool {
		return commandName(word) != "env" && word[0] != '-' && !strings.Contains(word, "=")
	})
}

// refusals is the folder that refuses each command of a PATH.
type refusals struct {
	dir  string
	path []string // the real paths of that PATH's folders, and of the usual ones
}

var knownRefusals struct {
	sync.Mutex
	byPath map[string]refusals
}

// refusalsFor keeps that folder in the user's cache, since it holds a thousand
// names and depends on nothing else. With no cache it is made in fallback.
func refusalsFor(searchPath, fallback string) (refusals, error) {
	knownRefusals.Lock()
	defer knownRefusals.Unlock()
	if r, ok := knownRefusals.byPath[searchPath]; ok && exists(r.dir) {
		return r, nil
	}
	r, found := refusals{path: []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin"}}, map[string]bool{}
	dirs := lists.Map(lists.Filter(filepath.SplitList(searchPath), filepath.IsAbs), realPath)
	for _, dir := range lists.Unique(dirs) { // /bin is usually /usr/bin
		r.path = append(r.path, dir)
		entries, _ := os.ReadDir(dir) // PATH often names folders that are not there
		for _, e := range entries {
			if name := commandName(e.Name()); !found[name] && name != refusal {
				if info, err := os.Stat(filepath.Join(dir, e.Name())); err == nil && isRunnable(info) {
					found[name] = true
				}
			}
		}
	}
	names := slices.Sorted(maps.Keys(found))
	name := fmt.Sprintf("refused-%.12x", sha256.Sum256([]byte(refusalScript+strings.Join(names, "/"))))
	if cache, err := os.UserCacheDir(); err == nil {
		if r.dir = filepath.Join(cache, "rehearse", name); exists(r.dir) || makeRefusals(r.dir, names) == nil {
			r.dir = realPath(r.dir)
			knownRefusals.byPath = map[string]refusals{searchPath: r}
			return r, nil
		}
	}
	r.dir = filepath.Join(fallback, name)
	return r, makeRefusals(r.dir, names)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// makeRefusals makes the folder appear whole, since other processes may be using it.
func makeRefusals(dir string, names []string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for _, name := range names {
		if os.Link(filepath.Join(draft, names[0]+scriptEnding), filepath.Join(draft, name+scriptEnding)) != nil {
			if err := writeScript(draft, name, refusalScript); err != nil {
				return err
			}
		}
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}
