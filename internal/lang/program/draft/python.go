package draft

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program"
)

func isVirtualEnvironment(dir string) bool { return isFile(filepath.Join(dir, "pyvenv.cfg")) }

// useVirtualEnvironment starts the project's own Python, so that tests do not depend
// on what is activated. One from elsewhere that the user has activated stays.
func (l *launch) useVirtualEnvironment() {
	f := l.files
	python, _ := exec.LookPath(l.command[0]) // there need be none
	if python == "" || !isVirtualEnvironment(filepath.Dir(filepath.Dir(python))) {
		python = ""
		for _, dir := range slices.Backward(f.upwards(f.dir)) {
			if found := lists.Find([]string{filepath.Join(dir, ".venv"), filepath.Join(dir, "venv")}, isVirtualEnvironment); found != "" {
				python = existing(filepath.Join(found, "bin", "python"), filepath.Join(found, "Scripts", "python.exe"))
			}
		}
	}
	if _, ok := f.nameOf(python); ok {
		l.command[0] = python
	}
}

const pythonPathVariable = "PYTHONPATH"

func (l *launch) readPythonPath() {
	given := lists.Find(l.env, func(v program.Variable) bool { return v.Name == pythonPathVariable })
	l.files.pythonPath = lists.Map(filepath.SplitList(given.Value), l.files.path)
}

// addModule adds what "python -m" runs.
func (l *launch) addModule(module string) {
	f := l.files
	top, _, _ := strings.Cut(module, ".")
	l.name = nameOf(top)
	// An editable install would lead a run to the original, and past every control.
	if len(f.pythonPath) == 0 && !exists(f.path(top)) && isFolder(f.path("src/"+top)) {
		l.env, f.pythonPath = append(l.env, program.Variable{Name: pythonPathVariable, Value: "src"}), append(f.pythonPath, f.path("src"))
	}
	f.addPythonModule(f.dir, top)
}

var pythonImport = lazy.Regexp(`(?m)^\s*(?:from\s+(\w+)[\w.]*\s+import\b|import\s+([\w., ]+))`)

// addPythonImports adds the modules that Python in dir loads. A package is added
// whole, which covers its relative imports.
func (f *files) addPythonImports(dir, content string) {
	if !slices.Contains(f.pythonPath, dir) && len(f.text.code()) == 1 { // the script that is run
		f.pythonPath = append(f.pythonPath, dir)
	}
	for _, match := range pythonImport().FindAllStringSubmatch(content, -1) {
		for name := range strings.SplitSeq(match[1]+match[2], ",") {
			if parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ' ' }); len(parts) > 0 {
				f.addPythonModule(dir, parts[0])
			}
		}
	}
}

func (f *files) addPythonModule(from, name string) {
	for _, dir := range append([]string{from, f.dir}, f.pythonPath...) {
		module := filepath.Join(dir, name)
		if inner, _ := filesUnder(module); slices.ContainsFunc(inner, func(file string) bool { return languageOf(file) == python }) {
			f.add(module, asCode)
		}
		f.add(module+".py", asCode)
	}
}
