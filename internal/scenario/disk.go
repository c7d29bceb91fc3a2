package scenario

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/providers"
)

// stepCommand is how testscript takes one of the scenario's steps.
const stepCommand = "rehearse-step"

// checkedCondition, with a step's number, goes before conditions that hold a variable.
// It refuses what the parser would have refused, had it known the values.
const checkedCondition = "rehearse-checked:"

// disk is the place of a scenario that testscript drives.
//
// testscript is not given the user's file, since it would unpack names that
// leave the working directory, keep carriage returns and hide line numbers. It
// gets two lines for each step: a call of stepCommand, and the step's own line
// if that is one of testscript's commands.
type disk struct {
	x          *execution
	script     string // the file that testscript reads
	work, temp string
	ts         *testscript.TestScript
	variables  []string      // the names in the environment
	verdicts   map[*step]int // where the result has each step's check

	// acting is held while the script, on its own goroutine, touches the execution.
	acting    sync.Mutex
	abandoned bool
}

func (x *execution) driveOnDisk() {
	err := x.tryOnDisk()
	if err == nil {
		return
	}
	if !errors.Is(err, errInterrupted) {
		err = fmt.Errorf("cannot run in a real working directory: %w", err)
	}
	x.broke = true
	x.failAlways(CheckScript, source.Pos{File: x.scenario.File}, Errored, "%v", err)
}

var errInterrupted = errors.New("the scenario was interrupted")

func (x *execution) tryOnDisk() (err error) {
	base, err := os.MkdirTemp(x.options.TempDir, "rehearse-")
	if err != nil {
		return err
	}
	defer func(made string) { err = errors.Join(err, removeAll(made)) }(base)
	if base, err = filepath.EvalSymlinks(base); err != nil {
		return err
	}
	d := &disk{x: x, script: filepath.Join(base, "work.txtar"), temp: filepath.Join(base, "tmp"), verdicts: map[*step]int{}}
	if err := os.WriteFile(d.script, d.translate(), 0o600); err != nil {
		return err
	}
	x.place = d
	t, done := new(scriptT), make(chan struct{})
	go func() {
		defer close(done)
		t.Run("", func(t testscript.T) {
			testscript.RunT(t, testscript.Params{
				Files: []string{d.script}, WorkdirRoot: base, ContinueOnError: true, Setup: d.setUp, Condition: d.condition,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){stepCommand: d.step},
			})
		})
	}()
	// A command that was killed has not failed, as "! exec" would have it.
	if d.await(done); x.ctx.Err() != nil {
		return errInterrupted
	}
	return d.readLog(t)
}

func (d *disk) translate() []byte {
	var script []byte
	for i, s := range d.x.scenario.steps {
		checked, own := "", ""
		if s.variableGuard {
			checked = fmt.Sprintf("[%s%d] ", checkedCondition, i)
		}
		switch {
		case s.do == nil:
			own = checked + s.text
		case s.word == "skip" || s.word == "stop":
			own = checked + s.guard + "stop"
		}
		script = fmt.Appendf(script, "%s%s%s %d\n%s\n", checked, s.guard, stepCommand, i, own)
	}
	return script
}

func (d *disk) setUp(env *testscript.Env) error {
	defer d.act()()
	// testscript's own temporary folder would lie among the fixture's files.
	if err := os.Rename(filepath.Join(env.WorkDir, ".tmp"), d.temp); err != nil {
		return err
	}
	env.Setenv("TMPDIR", d.temp)
	env.Setenv("TMP", d.temp)
	for _, entry := range env.Vars {
		name, _, _ := strings.Cut(entry, "=")
		d.variables = append(d.variables, name)
	}
	env.Setenv(ownerVariable, d.script) // not for a workflow's commands, which stop with the context
	if d.work = env.WorkDir; d.x.guard != nil {
		d.x.guard = d.x.guard.With(d.work)
	}
	for name, text := range d.x.scenario.Files {
		if !filepath.IsLocal(name) { // a device or a stream, on Windows
			return fmt.Errorf("no file can be named %q on this system", name)
		}
		file := filepath.Join(d.work, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	for _, name := range d.x.scenario.Used { // a script must stay one that can be run
		if info, err := d.x.scenario.project.Tree.Stat(name); err == nil {
			if err := os.Chmod(filepath.Join(d.work, filepath.FromSlash(name)), info.Mode().Perm()|0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// condition decides those that testscript does not know.
func (d *disk) condition(name string) (bool, error) {
	defer d.act()()
	number, ours := strings.CutPrefix(name, checkedCondition)
	i, err := strconv.ParseUint(number, 10, 0)
	switch {
	case !ours || err != nil || i >= uint64(len(d.x.scenario.steps)):
		return false, errors.New("testscript has no such condition")
	case d.ts == nil: // no step has set a variable yet
		return true, nil
	}
	return true, d.x.scenario.checkConditions(d.x.scenario.steps[i], d.ts.Getenv)
}

func (d *disk) step(ts *testscript.TestScript, _ bool, args []string) {
	defer d.act()()
	i, err := strconv.Atoi(args[0])
	ts.Check(err)
	d.ts = ts
	s := d.x.scenario.steps[i]
	if s.variable {
		s, err = d.x.scenario.reread(s, ts.Getenv)
		ts.Check(err)
	}
	if s.check != "" {
		d.verdicts[d.x.scenario.steps[i]] = len(d.x.result.Checks)
	}
	if d.x.perform(s); s.do == nil && s.demands {
		d.x.dropPassIfBroken(&d.x.result.Checks[len(d.x.result.Checks)-1])
	}
}

// readLog gives each of testscript's failures to its step. The log is the only
// place where testscript reports them.
func (d *disk) readLog(t *scriptT) error {
	reports := strings.Split(t.log.String(), "FAIL: "+d.script+":")
	if t.failed && len(reports) == 1 {
		return errors.New(strings.TrimSpace(reports[0]))
	}
	steps := d.x.scenario.steps
	for i, report := range reports[1:] {
		number, message, _ := strings.Cut(report, ": ")
		message, _, _ = strings.Cut(message, "\n")
		line, _ := strconv.Atoi(number)
		if line < 1 || line > 2*len(steps) {
			return errors.New(message)
		}
		s := steps[(line-1)/2]
		index, began := d.verdicts[s]
		if !began {
			d.x.failAlways(CheckScript, s.pos, Errored, "%s", message)
			continue
		}
		echo := s.text + "\n"
		if at := strings.LastIndex(reports[i], echo); at >= 0 {
			message += "\n" + reports[i][at+len(echo):]
		}
		d.x.result.Checks[index].fail(Failed, "%s", strings.TrimSpace(message))
	}
	return nil
}

func (d *disk) files() providers.Files {
	return providers.DiskFiles{Dir: d.ts.MkAbs("."), Temp: d.temp}
}

func (d *disk) shell() providers.Shell {
	shell := providers.LocalShell{Dir: d.ts.MkAbs(".")}
	for _, name := range slices.Concat(d.variables, d.x.scenario.variables) {
		if v := d.ts.Getenv(name); v != "" {
			shell.Env = append(shell.Env, name+"="+v)
		}
	}
	return shell
}

func (d *disk) dirs() (work, temp string) { return d.work, d.temp }

func (d *disk) print(r *finishedRun) {
	_, _ = io.WriteString(d.ts.Stdout(), r.text("stdout")) // these are strings.Builders
	_, _ = io.WriteString(d.ts.Stderr(), r.text("stderr"))
}

func (d *disk) printed(stream string) string { return d.ts.ReadFile(stream) }

// removeAll removes a folder in which a script may have taken permissions away.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// scriptT stands in for *testing.T.
type scriptT struct {
	log    strings.Builder
	failed bool
}

// scriptEnded unwinds a script, since FailNow and Skip must not return.
type scriptEnded struct{}

func (t *scriptT) Log(args ...any) { fmt.Fprintln(&t.log, args...) }
func (t *scriptT) Parallel()       {}
func (t *scriptT) Verbose() bool   { return false }
func (t *scriptT) Skip(...any)     { panic(scriptEnded{}) }

func (t *scriptT) Fatal(args ...any) {
	t.Log(args...)
	t.FailNow()
}

func (t *scriptT) FailNow() {
	t.failed = true
	panic(scriptEnded{})
}

func (t *scriptT) Run(_ string, test func(testscript.T)) {
	defer func() {
		if r := recover(); r != nil && r != (scriptEnded{}) {
			panic(r)
		}
	}()
	test(t)
}
