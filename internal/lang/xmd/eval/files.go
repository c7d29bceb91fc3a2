package eval

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/rehearse/rehearse/internal/base/glob"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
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
		f.held, f.phase = m.take(f), ready
	}
	if err := m.outside().Write(m.ctx, f.node.pos, file, f.held); err != nil {
		return m.failFile(f, "write", name, err)
	}
	return m.yield(sym.Of(""))
}

func (m *machine) read(f *frame, file providers.File) *failure {
	text, err := m.outside().Read(m.ctx, f.node.pos, file)
	if err != nil {
		return m.failFile(f, "read", file.Path, err)
	}
	if e := m.receive(f.node, "the file", text); e != nil {
		return m.fail(e)
	}
	return m.yield(text)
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
	message := []sym.Value{sym.Of(`did not write "` + name + `": its content failed to expand.`)}
	for _, e := range errs {
		message = append(message, sym.Of(" "), e.text())
	}
	e := n.failure(sym.Concat(message...))
	e.Cause = errs[0].Cause
	return e
}

func (m *machine) failFile(f *frame, verb, name string, err error) *failure {
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if e := m.unknownFailure(f.node, verb+" "+name, err); e != nil {
		return m.fail(e)
	}
	why := reason(err)
	switch {
	case errors.Is(err, providers.ErrLimit):
		return m.fail(f.node.overBudget(`cannot %s "%s": %s.`, verb, name, why))
	case errors.Is(err, providers.ErrOutside), errors.Is(err, providers.ErrSymlinkOutside):
		return m.fail(f.node.errorf(`"%s" %s.`, name, why))
	case errors.Is(err, fs.ErrNotExist) && verb == "read":
		why = "no such file"
	case errors.Is(err, syscall.EISDIR):
		why = "it is a directory, not a text file"
	}
	return m.fail(f.node.errorf(`cannot %s "%s": %s.`, verb, name, why))
}

// unknownFailure returns the failure of an operation on files whose error is
// unknown, and otherwise nil. Even the form of the message depends on the error.
func (m *machine) unknownFailure(n *node, operation string, err error) *failure {
	if err == nil {
		return nil
	}
	message := sym.Message(err)
	if _, known := message.Known(); known {
		return nil
	}
	return n.failure(m.path.Apply(&sym.Op{Name: "failure to " + operation, What: "the error of <" + n.name + ">", Pos: n.pos, Result: sym.String}, message))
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
	paths, err := m.outside().Glob(m.ctx, n.pos, providers.Glob{Dir: m.dir(), Include: include, Exclude: exclude, Match: set.Match, Enter: set.Enter})
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if e := m.unknownFailure(n, "search", err); e != nil {
		return m.fail(e)
	}
	if err != nil {
		return m.fail(n.errorf("cannot search the working directory: %s.", reason(err)))
	}
	m.rendered += maxText - subtractParts(paths, maxText, 2)
	return m.yield(paths)
}

func (m *machine) patterns(f *frame, name string) []string {
	given := m.arg(f, name)
	if given == nil {
		return nil
	}
	return lists.Map(value.ItemsAt(m.require(f.node, given, name)), value.String)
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
		return m.yield(sym.Of(dir))
	}
	m.retain(resource{node: f.node, dir: dir}, len(m.frames))
	f.text = dir
	return f.expandContent()
}
