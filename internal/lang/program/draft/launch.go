package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A launch is the part of a program file that says how a run starts.
type launch struct {
	name                  string // of the file, less its ending
	build, command, allow []string
	env                   []program.Variable
	files                 *files
	notes                 []string
}

func newLaunch(ctx context.Context, invocation workflow.Invocation) (*launch, error) {
	l := &launch{allow: invocation.Allow, files: newFiles(invocation.Dir)}
	if l.command = l.takeVariables(invocation.Command); len(l.command) == 0 {
		return nil, errors.New("name the program after --, as in: rehearse init -- node app.mjs")
	}
	if l.command = slices.DeleteFunc(l.command, l.loadsEnvFile); pythonName().MatchString(l.command[0]) {
		l.useVirtualEnvironment()
	}
	l.hideSecrets()
	l.readPythonPath()
	if err := l.findProgram(); err != nil {
		return nil, err
	}
	if len(l.command) > 1 && l.command[0] == "go" && l.command[1] == "run" {
		if err := l.buildGo(ctx); err != nil {
			return nil, err
		}
	} else if err := l.addProgram(); err != nil {
		return nil, err
	}
	for _, name := range invocation.Sources {
		if err := l.files.addChosen(name); err != nil {
			return nil, err
		}
	}
	for _, v := range l.env {
		if v.Name != pythonPathVariable {
			l.files.addArgument(v.Value)
		}
	}
	l.files.text.given = strings.Join(invocation.Command, "\n")
	if slices.Contains([]string{"", "main", "index", "src", "bin"}, l.name) {
		l.name = cmp.Or(nameOf(l.files.dir), "main")
	}
	return l, nil
}

func (l *launch) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.notes, note) {
		l.notes = append(l.notes, note)
	}
}

// nameOf makes the name of a program file from that of the program's own.
func nameOf(file string) string {
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	if !strings.ContainsFunc(stem, isAlphanumeric) {
		return ""
	}
	return words.Slug(stem)
}

// madeUpSecret takes the place of one, since a program file is committed.
const madeUpSecret = "made-up-secret"

var (
	secretOption = lazy.Regexp(`(?i)^(--[\w-]*(?:api[-_]?key|token|secret|password))(=.*)?$`)
	assignment   = lazy.Regexp(`(?s)^([A-Za-z_]\w*)=(.*)$`)
	secretName   = lazy.Regexp(`(?i)secret|passw|credential|(token|key)(_|$)`)
	pythonName   = lazy.Regexp(`^python[\d.]*$`)
)

// takeVariables returns a command less the NAME=VALUE words with which it starts.
func (l *launch) takeVariables(command []string) []string {
	if len(command) > 1 && command[0] == "env" && assignment().MatchString(command[1]) {
		command = command[1:]
	}
	for ; len(command) > 0 && assignment().MatchString(command[0]); command = command[1:] {
		name, value, _ := strings.Cut(command[0], "=")
		switch {
		case program.IsReserved(name):
			l.note("%s is left out, since rehearse sets it for each run.", name)
			continue
		case secretName().MatchString(name):
			l.note("%s looks like a secret, so env has a made-up value for it.", name)
			value = madeUpSecret
		}
		l.env = slices.DeleteFunc(l.env, func(v program.Variable) bool { return v.Name == name })
		l.env = append(l.env, program.Variable{Name: name, Value: value})
	}
	return slices.Clone(command)
}

// hideSecrets replaces the value of an option such as --api-key.
func (l *launch) hideSecrets() {
	for i, word := range l.command {
		switch match := secretOption().FindStringSubmatch(word); {
		case match == nil:
			continue
		case match[2] != "":
			l.command[i] = match[1] + "=" + madeUpSecret
		case i+1 < len(l.command) && !strings.HasPrefix(l.command[i+1], "-"):
			l.command[i+1] = madeUpSecret
		default:
			continue
		}
		l.note("%s looks like a secret, so command has a made-up value for it.", strings.SplitN(word, "=", 2)[0])
	}
}

// loadsEnvFile reports whether a word is Node's option for a file that no run has.
func (l *launch) loadsEnvFile(word string) bool {
	if !strings.HasPrefix(word, "--env-file=") {
		return false
	}
	l.note("%s is left out, since that file is private. Put what the program needs of it under env.", word)
	return true
}

// findProgram sees that the command's first word can be started, and makes it
// relative if it is the user's own.
func (l *launch) findProgram() error {
	first := l.command[0]
	if filepath.Base(first) == first {
		switch _, err := exec.LookPath(first); {
		case err == nil || program.NeedsNoEntry(first):
			return nil
		case exists(l.files.path(first)):
			return fmt.Errorf("there is no program %[1]s on PATH; write ./%[1]s, or name its interpreter first", first)
		case strings.Contains(first, " "):
			return fmt.Errorf("there is no program %q on PATH; leave out the quotes, since no shell splits this", first)
		}
		return fmt.Errorf("there is no program %s on PATH; install it, or give its path", first)
	}
	if !exists(l.files.path(first)) {
		return fmt.Errorf("there is no program %s", first)
	}
	if name, ok := l.files.nameOf(l.files.path(first)); ok {
		if l.command[0] = name; !strings.HasPrefix(name, "../") {
			l.command[0] = "./" + name
		}
	}
	return nil
}

// addProgram adds the files that the command names, and all that those name.
func (l *launch) addProgram() error {
	f, first := l.files, l.command[0]
	hasEntry := false
	if strings.HasPrefix(first, ".") {
		if hasEntry = !f.addPackages(f.path(first)); hasEntry {
			l.name = nameOf(first)
			f.addEntry(f.path(first))
		}
	}
	for i := 1; i < len(l.command); i++ {
		word := l.command[i]
		file := f.path(word)
		name, within := f.nameOf(file)
		if within && filepath.IsAbs(word) && exists(file) {
			l.command[i] = name // or else a run would read the original
		}
		switch {
		case hasEntry:
			f.addArgument(l.command[i])
		case l.command[i-1] == "-m" && pythonName().MatchString(path.Base(first)):
			l.addModule(word)
			hasEntry = true
		case slices.Contains([]string{"-c", "-e", "--eval"}, l.command[i-1]) && strings.Contains(word, " "):
			f.scan(filepath.Join(f.dir, "inline"), word, languageOfCommand(first))
			hasEntry = true
		case languageOf(word) == unknown || strings.HasPrefix(word, "-") || strings.Contains(word, " ") && !exists(file):
			hasEntry = l.addBareEntry(l.command[i])
		case !exists(file):
			return fmt.Errorf("there is no %s here; run this in the folder from which you start the program", word)
		case !within:
			return fmt.Errorf("%s lies too far from this folder to share a project with it; run this in the program's own folder", word)
		default:
			l.name = nameOf(word)
			f.addEntry(file) // there may be another, after one that is only preloaded
		}
	}
	if slices.Contains([]string{"npm", "npx", "pnpm", "yarn"}, first) {
		f.addPackageScripts(l.command)
		l.env = append(l.env, program.Variable{Name: "npm_config_update_notifier", Value: "false"}) // or else it calls its registry
	}
	return nil
}

// addBareEntry adds a word that has no telling ending. It reports whether the program's own file has been named.
func (l *launch) addBareEntry(word string) bool {
	f := l.files
	switch file := f.path(word); {
	case l.name != "" || strings.HasPrefix(word, "-"):
		f.addArgument(word)
	case languageOfCommand(l.command[0]) == javaScript && f.addScriptModule(file), isFile(file) && languageOfCommand(l.command[0]) != unknown && f.addEntry(file):
		l.name = nameOf(word)
	default:
		f.addArgument(word)
	}
	return l.name != "" && !strings.HasPrefix(word, "-")
}

// interpreters names the commands that a run may start because they are the program.
func (l *launch) interpreters() []string {
	file, err := exec.LookPath(l.command[0])
	if err != nil || strings.HasPrefix(l.command[0], ".") {
		file = l.files.path(l.command[0])
	}
	return []string{path.Base(l.command[0]), path.Base(program.InterpreterOf(file))}
}

// lacksFile finds the lines in which a program complains of a file that it cannot find.
var lacksFile = lazy.Regexp(`(?im)^.*(ENOENT|no such file|not found|cannot (find|open)|can't open|does not exist|no module).*$`)

var lacksPackage = lazy.Regexp(`Cannot find (package|module) '[\w@]|No module named`)

// supply adds what a failed run has missed, and reports whether there was anything.
func (l *launch) supply(failure string) (added bool) {
	if lacksPackage().MatchString(failure) {
		l.note("A run finds packages in node_modules or .venv, here or above, and none in your home folder. Install them there.")
	}
	if strings.Contains(failure, "did not end within") {
		l.note("A program must end by itself, so start a server's work from a short script. One that is only slow needs a program file written by hand, with a timeout.")
	}
	for _, line := range lacksFile().FindAllString(failure, -1) {
		for _, word := range pathWord().FindAllString(strings.ReplaceAll(line, workflow.WorkDir+"/", " "), -1) {
			switch file := l.files.path(word); {
			case filepath.IsAbs(word) || !filepath.IsLocal(word) || !isFile(file):
			case path.Clean(word) == ".env" && l.build == nil:
				l.build, added = []string{"touch", ".env"}, true
				l.note("The program insists on .env, so build gives each run an empty one. Put what it needs of yours under env.")
			default:
				added = l.files.add(file, asData) || added
			}
		}
	}
	return added
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}
