package eval

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An assertion is one of the elements that check a value.
type assertion struct {
	operands []string
	// children says that the second operand may be given as children instead.
	children bool
	// test reports whether the operands are related, which they must be unless
	// negated. It errs on operands of the wrong type.
	test      func(m *machine, actual, expected sym.Value) (bool, error)
	negated   bool
	complaint string
}

func assertionKinds() map[string]*kind {
	const (
		plain   = false
		negated = true
	)
	expression, one, two := []string{"expr"}, []string{"actual"}, []string{"actual", "expected"}
	all := map[string]assertion{
		"Assert":                {expression, false, truthy, plain, "The expression evaluated to a falsy value"},
		"AssertFalse":           {expression, false, truthy, negated, "Expected actual to be falsy"},
		"AssertExists":          {one, false, nullish, negated, "Expected actual to not be null or undefined"},
		"AssertEquals":          {two, true, equal, plain, "Expected values to be strictly deep-equal:"},
		"AssertNotEquals":       {two, true, equal, negated, `Expected "actual" not to be strictly deep-equal to:`},
		"AssertStrictEquals":    {two, true, same, plain, "Expected values to be strictly equal:"},
		"AssertNotStrictEquals": {two, true, same, negated, `Expected "actual" to be strictly unequal to:`},
		"AssertStringIncludes":  {two, true, includes, plain, "Expected actual to contain expected"},
		"AssertMatch":           {two, false, matchesRegexp, plain, "The input did not match the regular expression:"},
		"AssertNotMatch":        {two, false, matchesRegexp, negated, "The input was expected to not match the regular expression:"},
		"AssertGreater":         {two, false, ordered(">"), plain, "Expected actual to be greater than expected"},
		"AssertGreaterOrEqual":  {two, false, ordered(">="), plain, "Expected actual to be greater than or equal to expected"},
		"AssertLess":            {two, false, ordered("<"), plain, "Expected actual to be less than expected"},
		"AssertLessOrEqual":     {two, false, ordered("<="), plain, "Expected actual to be less than or equal to expected"},
	}
	kinds := map[string]*kind{
		"AssertThrows": {step: stepAssertThrows, catch: endAssertThrows, role: assertThrowsRole, builtin: &builtin{operands: []string{"message"}}},
	}
	for name, a := range all {
		kinds[name] = &kind{step: a.step, builtin: &builtin{props: stringProps("msg"), operands: a.operands}}
	}
	return kinds
}

func (a assertion) step(m *machine, f *frame) *failure {
	if f.phase == starting {
		if e := a.evaluate(m, f); e != nil {
			return m.rejectOwn(e)
		}
		return f.expandContent()
	}
	if m.printedInstead(f) {
		return nil
	}
	actual, expected := *m.arg(f, a.operands[0]), sym.Of(value.Undefined{})
	if !f.node.selfClosing {
		expected = trimEnd(m.path, m.take(f))
	} else if given := m.arg(f, "expected"); given != nil {
		expected = *given
	}
	return a.check(m, f, actual, expected)
}

func (a assertion) evaluate(m *machine, f *frame) *failure {
	n := f.node
	switch {
	case !n.selfClosing && !a.children:
		return n.misuse("<%s> does not accept expected children.", n.name)
	case !n.selfClosing && n.attr("expected") != nil:
		return n.misuse(`<%s> accepts either an "expected" prop or expected children, not both.`, n.name)
	}
	for i, name := range a.operands {
		if n.attr(name) == nil && (i == 0 || !a.children) {
			return n.misuse(`<%s> requires the "%s" prop.`, n.name, name)
		}
	}
	for _, name := range a.operands {
		if n.attr(name) == nil {
			continue
		}
		if _, e := m.evaluateOperand(f, name); e != nil {
			return e.prefixed("<" + n.name + `> failed to evaluate the "` + name + `" expression: `)
		}
	}
	return nil
}

func (a assertion) check(m *machine, f *frame, actual, expected sym.Value) *failure {
	r := report{name: f.node.name, msg: sym.Of("")}
	if msg := m.arg(f, "msg"); msg != nil {
		r.msg = *msg
	}
	for _, v := range []sym.Value{actual, expected}[:len(a.operands)] {
		shown, e := m.current(f.node, v)
		if e != nil {
			return m.fail(e)
		}
		r.operands = append(r.operands, m.path.Apply(formatOp, shown))
	}
	related, err := a.test(m, actual, expected)
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	switch {
	case err != nil:
		return m.failAssertion(r, scriptFailure(f.node, "", err))
	case related != a.negated && m.testing():
		return m.yield(r.text(m.path, "✅", "passed", sym.Of("")))
	case related != a.negated:
		return m.yield(sym.Of(""))
	case m.path.Decide(r.msg, f.node.pos):
		return m.failAssertion(r, f.node.failure(r.msg))
	case strings.HasSuffix(a.complaint, ":"):
		return m.failAssertion(r, f.node.failureAfter(a.complaint, r.lines("\n")))
	}
	return m.failAssertion(r, f.node.errorf("%s", a.complaint))
}

// A report is what an assertion renders while testing.
type report struct {
	name     string
	msg      sym.Value
	operands []sym.Value // as text: the actual one, and then any that was expected
}

// lines returns the operands, each after a line's start.
func (r report) lines(start string) sym.Value {
	var b sym.Builder
	for i, shown := range r.operands {
		b.WriteString(start + [...]string{"actual: ", "expected: "}[i])
		b.Write(shown)
	}
	return b.Text()
}

func (r report) text(p *sym.Path, icon, verb string, reason sym.Value) sym.Value {
	return sym.Concat(sym.Of("\n> "+icon+" **"+r.name+"** "+verb), p.Apply(remarkOp, r.msg), r.lines("\n> "), p.Apply(reasonOp, reason), sym.Of("\n"))
}

var (
	remarkOp = sym.Func("remark", "the message of an assertion", sym.String, func(msg value.Value) value.Value { return unlessEmpty(" — ", value.String(msg)) })
	reasonOp = sym.Func("reason", "the reason why an assertion failed", sym.String, func(reason value.Value) value.Value {
		return unlessEmpty("\n> ", words.FirstLine(value.String(reason)))
	})
	formatOp = sym.Format("as an assertion shows it", format)
)

func unlessEmpty(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func format(v value.Value) string {
	if _, isRegexp := v.(*value.Regexp); !isRegexp {
		if text := value.JSON(v); text != "" {
			return text
		}
	}
	return value.String(v)
}

// failAssertion throws. A test renders the report; outside one it is shown here.
func (m *machine) failAssertion(r report, e *failure) *failure {
	e.class, e.report = "assertion", new(r.text(m.path, "❌", "failed", e.message))
	if f := m.top(); m.testing() && m.enclosing(testRole) == nil && !m.site().discard {
		m.drop(f)
		m.write(*e.report)
		m.keep(f)
	}
	return m.fail(e)
}

func stepAssertThrows(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == expanded {
		return m.checkRaised(f, nil)
	}
	if n.attr("message") == nil {
		return m.rejectOwn(n.misuse(`<AssertThrows> requires a "message" prop.`))
	}
	matcher, e := m.evaluateOperand(f, "message")
	if e != nil {
		return m.fail(e)
	}
	if m.path.Is(matcher, sym.String, n.pos) || m.regexp(n, m.arg(f, "message")) != nil {
		return f.expandContent()
	}
	return m.rejectOwn(n.misuse(`<AssertThrows> requires "message" to be a string or a RegExp.`))
}

func endAssertThrows(m *machine, f *frame, e *failure) *failure {
	switch {
	case e.fate != intercepted:
		return m.fail(e)
	case e.checked:
		return m.rejectOwn(e)
	}
	return m.checkRaised(f, e)
}

func (m *machine) checkRaised(f *frame, raised *failure) *failure {
	n, matcher := f.node, *m.arg(f, "message")
	wanted, test := m.path.Apply(formatOp, matcher), matchesRegexp
	if m.path.Is(matcher, sym.String, n.pos) {
		wanted, test = sym.Concat(sym.Of("substring "), wanted), includes
	}
	r := report{name: n.name, msg: sym.Of(""), operands: []sym.Value{sym.Of("(none)"), wanted}}
	if raised == nil {
		return m.failAssertion(r, n.failureAfter("AssertThrows: expected the body to raise an error matching ", sym.Concat(wanted, sym.Of(", but none was raised"))))
	}
	text := raised.text()
	switch matched, err := test(m, text, matcher); {
	case err != nil:
		return m.fail(scriptFailure(n, "", err))
	case matched:
		return m.yield(raised.record())
	}
	r.operands[0] = text
	return m.failAssertion(r, n.failureAfter("AssertThrows: raised error ", sym.Concat(m.path.Apply(formatOp, text), sym.Of(" did not match "), wanted)))
}
