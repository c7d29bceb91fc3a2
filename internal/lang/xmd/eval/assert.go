package eval

import (
	"errors"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An assertion is one of the elements that check a value.
type assertion struct {
	operands []string
	// children says that the second operand may be given as children instead.
	children bool
	// test reports whether the operands are related, which they must be unless
	// negated. It errs on operands of the wrong type.
	test      func(m *machine, actual, expected operand) (bool, error)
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
	actual, expected := *m.arg(f, a.operands[0]), operand{value: value.Undefined{}}
	if !f.node.selfClosing {
		body := m.take(f)
		expected = operand{value.TrimEnd(body.text), body.taint}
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

func (a assertion) check(m *machine, f *frame, actual, expected operand) *failure {
	r := report{name: f.node.name, taint: origin.Join(actual.taint, expected.taint)}
	if msg := m.arg(f, "msg"); msg != nil {
		r.msg, r.taint = value.String(msg.value), origin.Join(r.taint, msg.taint)
	}
	for i, v := range []operand{actual, expected}[:len(a.operands)] {
		shown, e := m.current(f.node, v.value)
		if e != nil {
			return m.fail(e)
		}
		r.operands = append(r.operands, [...]string{"actual: ", "expected: "}[i]+format(shown))
	}
	related, err := a.test(m, actual, expected)
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	switch {
	case err != nil:
		return m.failAssertion(r, scriptFailure(f.node, "", err))
	case related != a.negated && m.testing():
		return m.yield(operand{r.text("✅", "passed", ""), r.taint})
	case related != a.negated:
		return m.yield(operand{value: ""})
	case r.msg != "":
		return m.failAssertion(r, f.node.errorf("%s", r.msg))
	case strings.HasSuffix(a.complaint, ":"):
		return m.failAssertion(r, f.node.errorf("%s\n%s", a.complaint, strings.Join(r.operands, "\n")))
	}
	return m.failAssertion(r, f.node.errorf("%s", a.complaint))
}

// A report is what an assertion renders while testing.
type report struct {
	name, msg string
	operands  []string
	taint     *origin.Taint
}

func (r report) text(icon, verb, reason string) string {
	headline := icon + " **" + r.name + "** " + verb
	if r.msg != "" {
		headline += " — " + r.msg
	}
	lines := append([]string{headline}, r.operands...)
	if reason, _, _ = strings.Cut(reason, "\n"); reason != "" {
		lines = append(lines, reason)
	}
	return "\n> " + strings.Join(lines, "\n> ") + "\n"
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
	e.class, e.report, e.taint = "assertion", r.text("❌", "failed", e.Message), r.taint
	if f := m.top(); m.testing() && m.enclosing(testRole) == nil && !m.site().discard {
		m.drop(f)
		m.write(e.report, e.taint)
		m.keep(f)
	}
	return m.fail(e)
}

func truthy(m *machine, actual, _ operand) (bool, error) {
	m.input.Tracker.Branch(actual.taint, m.top().node.pos)
	return value.Truthy(actual.value), nil
}

func nullish(m *machine, actual, _ operand) (bool, error) {
	m.trackEquality(actual, operand{})
	return value.Nullish(actual.value), nil
}

func equal(m *machine, actual, expected operand) (bool, error) {
	m.trackEquality(actual, expected)
	return value.StrictlyEqual(m.realm.Current(actual.value), m.realm.Current(expected.value)), nil
}

func same(m *machine, actual, expected operand) (bool, error) {
	m.trackEquality(actual, expected)
	return value.Same(actual.value, expected.value), nil
}

// trackEquality reports a branch on whether two values are equal.
func (m *machine) trackEquality(a, b operand) {
	tracker, pos := m.input.Tracker, m.top().node.pos
	if a.taint == nil {
		a, b = b, a
	}
	switch b.value.(type) {
	case nil, bool, float64, string:
		if b.taint == nil {
			tracker.Branch(tracker.Compare(a.taint, b.value, false, pos), pos)
			return
		}
	}
	tracker.Branch(tracker.Derive(a.taint, b.taint), pos)
}

func includes(m *machine, actual, expected operand) (bool, error) {
	text, err := m.subject(actual)
	if err != nil {
		return false, err
	}
	part, err := m.subject(expected)
	return strings.Contains(text, part), err
}

func matchesRegexp(m *machine, actual, expected operand) (bool, error) {
	text, err := m.subject(actual)
	if err != nil {
		return false, err
	}
	pattern, ok := expected.value.(*value.Regexp)
	if m.steer(m.top().node, expected.taint); !ok {
		return false, errors.New("match assertions require a RegExp through the expected prop — use expected={/pattern/}")
	}
	return m.realm.Match(m.ctx, pattern, text)
}

// subject returns an operand that must be a string, and is searched.
func (m *machine) subject(v operand) (string, error) {
	m.steer(m.top().node, v.taint)
	if text, ok := v.value.(string); ok {
		return text, nil
	}
	return "", errors.New(`expected a string "actual"/"expected" value, got ` + value.TypeOf(v.value))
}

// ordered leaves a comparison, and all its coercions, to JavaScript.
func ordered(operator string) func(*machine, operand, operand) (bool, error) {
	compile := sync.OnceValues(func() (*expr.Program, error) { return expr.Compile("actual " + operator + " expected") })
	return func(m *machine, actual, expected operand) (bool, error) {
		program, err := compile()
		if err != nil {
			return false, err
		}
		pos := m.top().node.pos
		holds, taint, err := m.realm.Eval(m.ctx, program, comparands{actual, expected}, pos)
		m.input.Tracker.Branch(taint, pos)
		return holds == true, err
	}
}

type comparands struct{ actual, expected operand }

func (c comparands) Lookup(name string, _ []string) (value.Value, *origin.Taint, bool) {
	if name == "actual" {
		return c.actual.value, c.actual.taint, true
	}
	return c.expected.value, c.expected.taint, true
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
	switch matcher.value.(type) {
	case string, *value.Regexp:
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
	n, matcher := f.node, m.arg(f, "message")
	wanted := format(matcher.value)
	pattern, isRegexp := matcher.value.(*value.Regexp)
	if !isRegexp {
		wanted = "substring " + wanted
	}
	if raised == nil {
		r := report{name: n.name, operands: []string{"actual: (none)", "expected: " + wanted}, taint: matcher.taint}
		return m.failAssertion(r, n.errorf("AssertThrows: expected the body to raise an error matching %s, but none was raised", wanted))
	}
	r := report{name: n.name, operands: []string{"actual: " + raised.text(), "expected: " + wanted}, taint: origin.Join(raised.taint, matcher.taint)}
	m.steer(n, r.taint)
	matched := strings.Contains(raised.text(), value.String(matcher.value))
	if isRegexp {
		var err error
		if matched, err = m.realm.Match(m.ctx, pattern, raised.text()); err != nil {
			return m.fail(scriptFailure(n, "", err))
		}
	}
	if !matched {
		return m.failAssertion(r, n.errorf("AssertThrows: raised error %s did not match %s", value.JSON(raised.text()), wanted))
	}
	return m.yield(operand{raised.record(), withField("message", raised.taint)})
}
