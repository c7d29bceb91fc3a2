package eval

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/rehearse/rehearse/internal/base/glob"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

func fileKinds() map[string]*kind {
	list := func(more ...value.Value) func() value.Value {
		return func() value.Value {
			return value.ObjectOf(append([]value.Value{"type", "array", "items", value.ObjectOf("type", "string")}, more...)...)
		}
	}
	patterns := []prop{{name: "include", schema: list("minItems", 1.0), required: true}, {name: "exclude", schema: list()}}
	file := []prop{{name: "path", kind: "string", required: true}}
	return map[string]*kind{
		"File":    {step: stepFile, builtin: &builtin{props: file, printsErrors: true, hidesContent: true}},
		"Glob":    {step: stepGlob, builtin: &builtin{props: patterns, returns: true, printsErrors: true}},
		"TempDir": {step: stepTempDir, role: tempDirRole, builtin: &builtin{wraps: true, printsErrors: true}},
	}
}

// A fileTaint is the taint of what a run has written to a file.
type fileTaint struct {
	providers.File
	taint *origin.Taint
}

// dir returns the contextual directory, or "" for the working directory.
func (m *machine) dir() string {
	if f := m.enclosing(tempDirRole); f != nil {
		return f.text
	}
	return ""
}

func stepFile(m *machine, f *frame) *failure {
	name, _ := m.setting(f, "path")
	file := providers.File{Dir: m.dir(), Path: name}
	switch f.phase {
	case starting:
		if fault := pathFault(name); fault != "" {
			return m.fail(f.node.errorf("%s", fault))
		}
		if f.node.selfClosing {
			return m.read(f, file)
		}
		return f.expandContent()
	case expanded:
		if errs := m.errors[f.mark.errors:]; len(errs) > 0 {
			return m.fail(notWritten(f.node, name, errs))
		}
		f.held, f.phase = m.take(f).operand(), ready
	}
	if err := m.seam().Write(m.ctx, file, value.String(f.held.value)); err != nil {
		return m.failFile(f, "write", name, err)
	}
	if i := m.findTaint(file); i >= 0 {
		m.fileTaints = slices.Delete(m.fileTaints, i, i+1)
	}
	if f.held.taint != nil || m.commanded != nil {
		m.fileTaints = append(m.fileTaints, fileTaint{providers.File{Dir: file.Dir, Path: path.Clean(name)}, f.held.taint})
	}
	return m.yield(operand{value: ""})
}

func (m *machine) read(f *frame, file providers.File) *failure {
	text, err := m.seam().Read(m.ctx, file)
	if err != nil {
		m.steer(f.node, m.commanded)
		return m.failFile(f, "read", file.Path, err)
	}
	if e := m.receive(f.node, "the file", text); e != nil {
		return m.fail(e)
	}
	read := operand{text, m.commanded}
	if i := m.findTaint(file); i >= 0 {
		read.taint = m.fileTaints[i].taint
	}
	return m.yield(read)
}

// taintFiles notes that a command has started, which can write any file.
func (m *machine) taintFiles() {
	tracker := m.input.Tracker
	m.commanded = tracker.Unknown(origin.CommandFiles)
	for i, file := range m.fileTaints {
		m.fileTaints[i].taint = origin.Join(file.taint, m.commanded)
	}
}

func (m *machine) findTaint(file providers.File) int {
	file.Path = path.Clean(file.Path)
	return slices.IndexFunc(m.fileTaints, func(t fileTaint) bool { return t.File == file })
}

const giveRelative = "give a path relative to the working directory."

// pathFault says why a path is refused before any file is looked at.
func pathFault(name string) string {
	switch {
	case name == "":
		return "path is empty; " + giveRelative
	case isAbsolute(name):
		return "an absolute path is not accepted; " + giveRelative
	case leaves(path.Clean(name)):
		return `"` + name + `" ` + providers.ErrOutside.Error() + "."
	}
	return ""
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

func leaves(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

func notWritten(n *node, name string, errs []*failure) *failure {
	e := n.errorf(`did not write "%s": its content failed to expand. %s`, name, strings.Join(lists.Map(errs, (*failure).text), " "))
	e.Cause = errs[0].Cause
	return e
}

func (m *machine) failFile(f *frame, verb, name string, err error) *failure {
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	why := reason(err)
	switch {
	case errors.Is(err, providers.ErrOutside), errors.Is(err, providers.ErrSymlinkOutside):
		return m.fail(f.node.errorf(`"%s" %s.`, name, why))
	case errors.Is(err, fs.ErrNotExist) && verb == "read":
		why = "no such file"
	case errors.Is(err, syscall.EISDIR):
		why = "it is a directory, not a text file"
	}
	return m.fail(f.node.errorf(`cannot %s "%s": %s.`, verb, name, why))
}

// reason words an error of the file system, with no path of the host in it.
func reason(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "no such file or directory"
	case errors.Is(err, fs.ErrPermission):
		return "permission denied"
	case errors.Is(err, syscall.ENOTDIR):
		return "a component of the path is not a directory"
	case errors.Is(err, syscall.EROFS):
		return "the filesystem is read-only"
	case errors.Is(err, syscall.ENOSPC):
		return "no space left on the device"
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return err.Error()
}

func stepGlob(m *machine, f *frame) *failure {
	n := f.node
	include, exclude := m.patterns(f, "include"), m.patterns(f, "exclude")
	set, err := glob.Compile(include, exclude)
	if err != nil {
		return m.fail(n.errorf("%s", err))
	}
	paths, err := m.seam().Glob(m.ctx, providers.Glob{Dir: m.dir(), Include: include, Exclude: exclude, Match: set.Match, Enter: set.Enter})
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if err != nil {
		return m.fail(n.errorf("cannot search the working directory: %s.", reason(err)))
	}
	found := make([]value.Value, len(paths))
	for i, name := range paths {
		found[i], m.rendered = name, m.rendered+len(name)
	}
	return m.yield(operand{value.NewArray(found...), m.commanded})
}

func (m *machine) patterns(f *frame, name string) []string {
	given := m.arg(f, name)
	if given == nil {
		return nil
	}
	m.steer(f.node, given.taint)
	list, _ := given.value.(*value.Array)
	return lists.Map(list.Items, value.String)
}

func stepTempDir(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.endWrapper(f)
	}
	files := m.seam().Host.Files
	if files == nil {
		return m.fail(f.node.errorf("cannot create a temporary directory: files are not available here."))
	}
	dir, err := files.MakeTemp(m.ctx)
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if err != nil {
		return m.fail(f.node.errorf("cannot create a temporary directory: %s.", reason(err)))
	}
	if f.node.selfClosing {
		m.retain(resource{node: f.node, dir: dir}, len(m.frames)-1)
		return m.yield(operand{value: dir})
	}
	m.retain(resource{node: f.node, dir: dir}, len(m.frames))
	f.text = dir
	return f.expandContent()
}
