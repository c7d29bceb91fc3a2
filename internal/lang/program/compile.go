package program

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A syntaxCheck is how a family of interpreters parses a file without running it.
type syntaxCheck struct {
	interpreters, endings, flags []string
}

var syntaxChecks = []syntaxCheck{
	{[]string{"node"}, []string{".js", ".mjs", ".cjs"}, []string{"--check"}},
	{[]string{"python3", "python"}, []string{".py"}, []string{"-I", "-S", "-c", pythonParser}},
	{[]string{"bash", "sh", "dash", "ksh", "zsh"}, []string{".sh", ".bash", ".zsh"}, []string{"-n"}},
}

const pythonParser = `import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")`

// knows accepts a name with a version too, such as python3.12.
func (c *syntaxCheck) knows(interpreter string) bool {
	return slices.Contains(c.interpreters, strings.TrimRight(commandName(interpreter), "0123456789."))
}

// Compile implements [workflow.Compiled]. A run would not do: a shell reads a script
// only as far as it gets, and a module may be imported late or never.
func (p *Program) Compile(ctx context.Context, original workflow.Workflow) error {
	if _, err := p.contents(ctx); err != nil {
		return err
	}
	was, ok := original.(*Program)
	if !ok {
		return nil
	}
	before := map[string][]byte{}
	for _, e := range was.sources.files {
		before[e.name] = e.data
	}
	for _, e := range p.sources.files {
		if old, known := before[e.name]; known && !bytes.Equal(old, e.data) {
			// A parser that refuses the original too is not the one for this file.
			if err := p.parse(ctx, e); err != nil && was.parse(ctx, entry{e.name, e.mode, old}) == nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// parse returns the fault of syntax in a source, if its language is a known one.
func (p *Program) parse(ctx context.Context, e entry) error {
	pos := source.Pos{File: e.name}
	if path.Ext(e.name) == ".json" {
		if err := json.Unmarshal([]byte(source.Text(string(e.data))), new(json.RawMessage)); err != nil {
			return source.Errorf(pos, "it is not JSON: %v", err)
		}
		return nil
	}
	at, err := newPlace(p.Name)
	if err != nil {
		return err
	}
	defer at.remove()
	if err := at.write(p.sources.files, p.sources.links); err != nil { // Node looks for package.json
		return err
	}
	interpreter, flags := p.parserOf(at, e.name)
	if interpreter == "" {
		return nil
	}
	cmd := &exec.Cmd{Path: interpreter, Args: slices.Concat([]string{interpreter}, flags, []string{"./" + e.name}), Dir: at.copy}
	cmd.Env = p.environment(at, at.bin, "", nil)
	if output, err := runToEnd(ctx, cmd); err != nil {
		return source.Errorf(pos, "it does not parse%s", endOf("what "+commandName(interpreter)+" says", strings.ReplaceAll(output, at.copy+string(filepath.Separator), "")))
	}
	return nil
}

// parserOf returns the interpreter of a source, and its flags. It prefers the program's
// own where that runs the file, and then the one that the file's first line names.
func (p *Program) parserOf(at *place, name string) (interpreter string, flags []string) {
	named, own := InterpreterOf(filepath.Join(at.copy, filepath.FromSlash(name))), inFolder(at.work, p.Command[0].Text)
	isRun := slices.ContainsFunc(p.Command[1:], func(w Word) bool { return path.Join(at.dir, w.Text) == name })
	for _, check := range syntaxChecks {
		candidates := []string{named}
		if slices.Contains(check.endings, path.Ext(name)) {
			candidates = slices.Concat(candidates, []string{own}, check.interpreters)
		}
		if isRun {
			candidates = slices.Insert(candidates, 0, own)
		}
		for _, candidate := range lists.Filter(candidates, check.knows) {
			if file, err := exec.LookPath(candidate); err == nil {
				return behindShim(file, filepath.Join(p.sources.origin, filepath.FromSlash(at.dir))), check.flags
			}
		}
	}
	return "", nil
}
