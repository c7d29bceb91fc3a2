package eval

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
)

// A block is a fence that runs, with its modifiers read.
type block struct {
	language, source string
	terminal         string // exec, eval or daemon
	silent           bool
	// timeout is the tightest that is written, and label its spelling.
	timeout     time.Duration
	label       string
	bareTimeout bool
	// script is the code of an eval block, unless its text is interpolated first.
	script func() (*expr.Program, *failure)
}

func (c *compiler) compileBlock(s *syntax.Block) *node {
	n := c.newNode(s.Span, s.Source) // an error's record gives the code as its source
	n.kind, n.block = c.block, &block{language: s.Language, source: s.Source}
	modifiers, e := takeBlockBinding(n, s.Modifiers)
	if e == nil {
		e = n.block.readModifiers(n, modifiers)
	}
	n.point = c.point(n.pos, workflow.NodePoint, "the "+s.Language+" "+cmp.Or(n.block.terminal, "code")+" block")
	switch {
	case e != nil:
		n.faults, c.doc.faults = []*failure{e}, append(c.doc.faults, e)
	case n.block.terminal == "eval":
		if modifiers[len(modifiers)-1].Name == "eval" {
			n.block.script = sync.OnceValues(func() (*expr.Program, *failure) { return compileScript(n, s.Source) })
			c.doc.blocks = append(c.doc.blocks, n)
		} else {
			c.doc.writesCode = true
		}
	}
	c.doc.binds = append(c.doc.binds, n.as)
	return n
}

// takeBlockBinding reads as="name", and returns the other modifiers.
func takeBlockBinding(n *node, modifiers []syntax.Modifier) ([]syntax.Modifier, *failure) {
	isBinding := func(m syntax.Modifier) bool { return m.Name == "as" }
	at := slices.IndexFunc(modifiers, isBinding)
	if at < 0 {
		return modifiers, nil
	}
	name, opened := strings.CutPrefix(modifiers[at].Param, `"`)
	name, closed := strings.CutSuffix(name, `"`)
	wrapper := slices.IndexFunc(modifiers, func(m syntax.Modifier) bool { return m.Name != "timeout" })
	switch {
	case slices.ContainsFunc(modifiers[at+1:], isBinding):
		return nil, n.misuse("an executable block takes one `as=\"name\"` annotation, not several.")
	case at != len(modifiers)-1:
		return nil, n.misuse("`as=\"name\"` must be the last word in the info string: `bash exec as=\"name\"`.")
	case !opened || !closed:
		return nil, n.misuse("`as` must name a binding in double quotes: `exec as=\"name\"`.")
	case nameFault(name) != "":
		return nil, n.misuse("`as` %s", nameFault(name))
	case modifiers[at-1].Name != "exec":
		return nil, n.misuse("`as=\"name\"` is supported only with the `exec` terminal.")
	case wrapper != at-1:
		return nil, n.misuse("only the built-in `timeout` modifier may wrap a bound `exec`. Got: \"%s\".", modifiers[wrapper].Name)
	}
	n.as = name
	return modifiers[:at], nil
}

func (b *block) readModifiers(n *node, modifiers []syntax.Modifier) *failure {
	for _, m := range modifiers {
		switch m.Name {
		case "ephemeral", "service":
			return n.unsupported("the `%s` modifier is not supported: it needs xmd's runtime; use `eval` for a computation, `daemon exec` for a server, or a stand-in for this component", m.Name)
		case "exec", "eval", "daemon":
			b.terminal = cmp.Or(b.terminal, m.Name)
		case "silent":
			b.silent = b.silent || b.terminal == ""
		case "timeout":
			if b.terminal != "" {
				continue
			}
			if e := b.readTimeout(n, m); e != nil {
				return e
			}
		case "persist":
		default:
			return n.misuse("Unknown modifier: %s", m.Name)
		}
	}
	return nil
}

func (b *block) readTimeout(n *node, m syntax.Modifier) *failure {
	if !m.HasParam {
		b.bareTimeout = b.bareTimeout || b.timeout == 0
		return nil
	}
	timeout, e := parseDuration(n, m.Param, "timeout")
	if e == nil && (b.timeout == 0 || timeout < b.timeout) {
		b.timeout, b.label = timeout, m.Param
	}
	return e
}

func compileScript(n *node, source string) (*expr.Program, *failure) {
	program, err := expr.CompileBlock(source)
	if err != nil {
		return nil, scriptFailure(n, "", err)
	}
	for _, name := range program.Names() {
		if isProjector(name.Op) && isCalled(program, name) {
			return nil, n.unsupported("%s() is not supported: it needs xmd's runtime; use <Content /> inside <Let>, or a stand-in for this component", name.Op)
		}
	}
	return program, nil
}

func isProjector(name string) bool {
	return name == "render" || name == "renderChildren" || name == "useContent"
}

func isCalled(program *expr.Program, name *expr.Node) bool {
	return strings.HasPrefix(value.TrimStart(program.Source[name.End:]), "(")
}

func stepBlock(m *machine, f *frame) *failure {
	n, b := f.node, f.node.block
	if f.phase == starting {
		if b.bareTimeout && m.input.ExecTimeout == 0 {
			return m.reject(n.misuse("`timeout` names no duration and the run configured none — write `timeout=<duration>` on the block, or start the run with --timeout-exec=<duration>"))
		}
		f.phase, f.place.caller = ready, none
		if b.script != nil {
			return nil
		}
		f.mark.captures = true
		if e := m.interpolate(n, sym.Of(b.source), &f.place); e != nil {
			return m.reject(e)
		}
		m.request = m.take(f)
		return nil
	}
	switch {
	case b.terminal == "eval":
		return m.runScript(f)
	case m.stage != nil:
		return m.reject(n.misuse("process access is denied in behavior documents"))
	case b.terminal == "daemon":
		return m.startDaemon(f)
	}
	return m.runCommand(f)
}

func (m *machine) runScript(f *frame) *failure {
	n, b := f.node, f.node.block
	m.bind(outputName, expr.SpentOutput()) // as upstream does, even if the block fails
	program, e := m.script(n)
	if e != nil {
		return m.reject(e)
	}
	ctx := m.ctx
	if b.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, b.timeout)
		defer cancel()
	}
	result, err := m.realm.Exec(ctx, program, (*blockEnvironment)(m), n.pos)
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if err != nil && ctx.Err() != nil {
		return m.reject(n.errorf("eval block timed out after %s", b.label))
	}
	if err != nil {
		return m.reject(scriptFailure(n, "", err))
	}
	for _, declared := range result.Bindings {
		m.bind(declared.Name, m.fromScript(b, declared.Value))
	}
	if b.silent {
		return m.end()
	}
	return m.yield(m.fromScript(b, result.Output))
}

// fromScript gives a block's result the sources of what was written into its code.
func (m *machine) fromScript(b *block, v sym.Value) sym.Value {
	if b.script != nil || m.request.Source() == 0 {
		return v
	}
	return m.path.Apply(&sym.Op{
		Name: "from written code", What: "the result of an eval block whose code is interpolated", Result: m.path.Types(v),
		Apply: func(args []value.Value) (value.Value, error) { return args[0], nil },
	}, v, m.request)
}

func (m *machine) script(n *node) (*expr.Program, *failure) {
	if n.block.script != nil {
		return n.block.script()
	}
	return compileScript(n, value.String(m.require(n, &m.request, "code")))
}

func (m *machine) startDaemon(f *frame) *failure {
	stop, err := m.outside().Start(m.ctx, f.node.pos, providers.Command{Dir: m.dir()}, commandline.Line{Args: []sym.Value{sym.Of("sh"), sym.Of("-c"), m.request}})
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if err != nil {
		return m.reject(f.node.failure(sym.Message(err)))
	}
	if stop != nil {
		m.retain(resource{node: f.node, stop: stop}, len(m.frames))
	}
	return m.end()
}

func (m *machine) runCommand(f *frame) *failure {
	n, b := f.node, f.node.block
	command := providers.Command{Dir: m.dir(), Timeout: cmp.Or(b.timeout, m.input.ExecTimeout)}
	command.Stdout, command.Stderr = m.streams(f)
	line := CommandLine(b.language, m.request)
	var result workflow.CommandResult
	var err error
	if e := m.timed(func(ctx context.Context) { result, err = m.outside().Run(ctx, n.pos, command, line) }); e != nil {
		return e
	}
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if errors.Is(err, providers.ErrLimit) {
		return m.reject(n.overBudget("the command %v", err))
	}
	if errors.Is(err, providers.ErrTimedOut) && b.label != "" {
		return m.reject(n.errorf("eval block timed out after %s", b.label))
	}
	if err != nil {
		return m.reject(n.failure(sym.Message(err)))
	}
	m.rendered += textSize(result.Stdout) + textSize(result.Stderr)
	if n.as != "" {
		return m.yield(sym.Record([]string{"exitCode", "stdout", "stderr"}, []sym.Value{result.ExitCode, result.Stdout, result.Stderr}))
	}
	at := f.place
	m.pop()
	if at.capture && !at.discard && !b.silent {
		m.write(result.Stdout)
	}
	if !m.path.Decide(result.ExitCode, n.pos) {
		return nil
	}
	e := n.failureAfter("Command failed (exit ", sym.Concat(m.path.Text(result.ExitCode), sym.Of(")")))
	e.checked = m.enclosing(printErrorsRole) == nil
	return m.raise(e, at)
}

// streams returns where a command's output goes as it comes.
func (m *machine) streams(f *frame) (stdout, stderr io.Writer) {
	switch {
	case f.node.as != "" || f.node.block.silent:
		return nil, nil
	case f.place.capture:
		return nil, m.input.Stderr
	case m.workflow.root.Returns != nil:
		return m.input.Stderr, m.input.Stderr // standard output is for the value
	}
	return m.input.Stdout, m.input.Stderr
}

// CommandLine returns the command that runs a block's code.
func CommandLine(language string, code sym.Value) commandline.Line {
	program, flag := interpreter(language)
	return commandline.Line{Args: []sym.Value{sym.Of(program), sym.Of(flag), code}, Block: true}
}

// interpreter returns the program that runs a language, and its flag for source text.
func interpreter(language string) (program, flag string) {
	switch strings.ToLower(language) {
	case "bash", "sh":
		return "bash", "-c"
	case "python", "py":
		return "python", "-c"
	case "node", "js", "javascript":
		return "node", "-e"
	}
	return language, "-c"
}
