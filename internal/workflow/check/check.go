package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Check is a compiled expectation or invariant. It is safe for concurrent use.
type Check struct {
	Pos      source.Pos // where it was written
	program  *expr.Program
	root     *clause
	operands []*expr.Program
	// verbatim holds, for an operand that looks for a reply in a text, the same
	// search for the reply as it was written; see [Check.asWritten].
	verbatim map[int]*expr.Program
	// readsQuestions says that it reads more of them than their number. That goes for
	// the whole check, since code that is run in one piece binds each name once.
	readsQuestions bool
}

// A clause is a check's logic: its &&, ||, ! and ?:, down to the operands. The
// check keeps that part to itself, to know which operands a run ever reached.
type clause struct {
	op      string // empty for an operand
	kids    []*clause
	operand int
}

func invariantNames() []string {
	return []string{
		"turn", "said", "reply", "answer", "after", "count", "entered", "returned",
		"command", "commands", "calls", "questions", "done", "result", "output", "error",
	}
}

func expectationNames() []string {
	return append(invariantNames(), "turns", "vars", "file")
}

// Invariant compiles a check that is evaluated before every effect and at the end.
// An error is a [*source.Error].
func Invariant(src string, pos source.Pos) (*Check, error) {
	return compile(src, pos, invariantNames())
}

// Expectation compiles a check that is evaluated after a run.
func Expectation(src string, pos source.Pos) (*Check, error) {
	return compile(src, pos, expectationNames())
}

func compile(src string, pos source.Pos, names []string) (*Check, error) {
	program, err := expr.Compile(src)
	if err != nil {
		return nil, source.Errorf(pos, "%q is not a JavaScript expression: %v", src, err)
	}
	readsRun := false
	for _, n := range program.Names() {
		switch {
		case slices.Contains(names, n.Op):
			readsRun = true
		case slices.Contains(expectationNames(), n.Op):
			return nil, source.Errorf(pos, "%s is for expect only; an invariant can use %s", n.Op, strings.Join(names, ", "))
		case n.Op != "undefined" && !expr.IsGlobal(n.Op):
			advice := source.Suggest("%s", n.Op, names, "a check can use "+strings.Join(names, ", "))
			return nil, source.Errorf(pos, "%s is not defined; %s", n.Op, advice)
		}
	}
	if !readsRun {
		return nil, source.Errorf(pos, "%q reads nothing of the run, so it checks nothing; use %s", src, strings.Join(names, ", "))
	}
	c := &Check{Pos: pos, program: program, verbatim: map[int]*expr.Program{}}
	c.root = c.clause(program.Root)
	for n := range program.Root.All() {
		c.readsQuestions = c.readsQuestions || isName(n, questionsQuery) && slices.Index(n.Path, lengthOnly) != 0
	}
	if err := c.findMistake(); err != nil {
		return nil, source.Errorf(pos, "%v", err)
	}
	return c, nil
}

func (c *Check) clause(n *expr.Node) *clause {
	op := n.Op
	switch {
	case n.Kind == expr.Conditional:
		op = "?"
	case n.Kind == expr.Binary && (op == "&&" || op == "||"), n.Kind == expr.Unary && op == "!":
	default:
		if verbatim := c.asWritten(n); verbatim != nil {
			c.verbatim[len(c.operands)] = verbatim
		}
		c.operands = append(c.operands, c.program.Part(n))
		return &clause{operand: len(c.operands) - 1}
	}
	cl := &clause{op: op}
	for _, kid := range n.Kids {
		cl.kids = append(cl.kids, c.clause(kid))
	}
	return cl
}

// asWritten turns turn.prompt.includes(said('a')) into the same with reply('a'),
// and returns nil for anything else. That test asks whether a reply is passed on,
// and a reply that happens to be JSON is not passed on as "[object Object]".
func (c *Check) asWritten(n *expr.Node) *expr.Program {
	call := n
	if call.Kind == expr.Chain {
		call = call.Kids[0]
	}
	if !isMethodCall(call, "includes") || call.Kids[1].Kind != expr.Call || !isName(call.Kids[1].Kids[0], "said") {
		return nil
	}
	if base, _ := call.Kids[0].Access(); !isName(base, "turn", "output", "error") {
		return nil
	}
	said, src := call.Kids[1].Kids[0], c.program.Source
	verbatim, _ := expr.Compile(src[n.Start:said.Start] + "reply" + src[said.End:n.End])
	return verbatim
}

// Constants returns those that the check spells out.
func (c *Check) Constants() (constants []value.Value) {
	for n := range c.program.Root.All() {
		if n.Kind == expr.Literal {
			constants = append(constants, n.Value)
		}
	}
	return constants
}

// String returns the check as it was written.
func (c *Check) String() string { return c.program.Source }

// ReadsWording reports whether the check needs a run that follows sources.
func (c *Check) ReadsWording() bool { return strings.Contains(c.program.Source, "wording") }

// Holds evaluates the check. An error means that it threw, which is neither a pass
// nor a failure. Where the moment has unknowns, this is one case of several; see
// [sym.Path.EachCase].
func (c *Check) Holds(ctx context.Context, m *Moment) (bool, error) {
	if m.realm.Stateful() || m.realm.Path != m.Path || !m.realm.Checking {
		m.realm = expr.Realm{Path: m.Path, Checking: true} // no check sees what another left behind
	}
	m.check = c
	e := evaluation{check: c, moment: m}
	return e.clause(ctx, c.root) && e.err == nil, e.err
}

type evaluation struct {
	check  *Check
	moment *Moment
	err    error
}

func (e *evaluation) clause(ctx context.Context, cl *clause) bool {
	if cl.op == "" {
		return e.operand(ctx, cl.operand)
	}
	switch first := e.clause(ctx, cl.kids[0]); {
	case e.err != nil:
		return false
	case cl.op == "!":
		return !first
	case cl.op == "||" && first, cl.op == "&&" && !first:
		return first
	case cl.op == "?" && first:
		return e.clause(ctx, cl.kids[1])
	}
	return e.clause(ctx, cl.kids[len(cl.kids)-1])
}

func (e *evaluation) operand(ctx context.Context, i int) bool {
	c, m := e.check, e.moment
	if m.Reached != nil {
		m.Reached(c, i)
	}
	if verbatim := c.verbatim[i]; verbatim != nil {
		if found, err := m.realm.Eval(ctx, verbatim, m, c.Pos); err == nil && m.Path.Decide(found, c.Pos) {
			return true
		}
	}
	v, err := m.realm.Eval(ctx, c.operands[i], m, c.Pos)
	if err == nil && m.Path.Types(v) == sym.TruthyOther {
		err = errors.New(c.program.Text(c.operands[i].Root) + " is a function or the like, and so is true whatever the run did; call it")
	}
	e.err = err
	return err == nil && m.Path.Decide(v, c.Pos)
}

// Explain returns a line "part = value" for each part of the check.
func (c *Check) Explain(ctx context.Context, m *Moment) string {
	var lines []string
	m.check = c
	for _, operand := range c.operands {
		for _, n := range parts(operand.Root, nil) {
			var realm expr.Realm
			result, err := realm.Eval(ctx, c.program.Part(n), m, c.Pos)
			v, _ := result.Known()
			line := c.program.Text(n) + " = " + preview(v)
			if err != nil {
				line = fmt.Sprintf("%s throws: %v", c.program.Text(n), err)
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// parts appends the nodes whose values explain an operand's.
func parts(n *expr.Node, found []*expr.Node) []*expr.Node {
	switch n.Kind {
	case expr.Literal, expr.Other:
		return found
	case expr.Binary, expr.Unary, expr.Conditional, expr.Array, expr.Spread:
		for _, kid := range n.Kids {
			found = parts(kid, found)
		}
		return found
	case expr.Call:
		found = append(found, n)
		if callee := n.Kids[0]; callee.Kind == expr.Member {
			if receiver := callee.Kids[0]; receiver.Kind != expr.Name || slices.Contains(expectationNames(), receiver.Op) {
				found = parts(receiver, found)
			}
		}
		for _, argument := range n.Kids[1:] {
			found = parts(argument, found)
		}
		return found
	}
	return append(found, n)
}

func preview(v value.Value) string {
	const limit = 600
	text := value.JSON(v)
	if text == "" {
		return "undefined"
	}
	return words.Clip(text, limit, fmt.Sprintf("… (%d bytes)", len(text)))
}
