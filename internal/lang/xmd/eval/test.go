package eval

import (
	"cmp"
	"time"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
)

const defaultTestTimeout = 20 * time.Second

func testKinds() map[string]*kind {
	return map[string]*kind{
		"Test":    {step: stepTest, catch: endTest, role: testRole, builtin: &builtin{props: stringProps("name", "timeout"), wraps: true}},
		"Testing": {step: stepTesting, role: testingRole, builtin: &builtin{wraps: true, hidesContent: true}},
	}
}

func (m *machine) testing() bool { return m.input.Testing || m.enclosing(testingRole) != nil }

func stepTest(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return endTest(m, f, nil)
	}
	if !m.testing() {
		return m.yield(sym.Of(""))
	}
	switch f.text, _ = m.setting(f, "name"); {
	case m.enclosing(testRole) != nil:
		return m.rejectOwn(f.node.misuse("Nested <Test> elements are invalid."))
	case m.input.RunTest != nil && !m.input.RunTest(f.text):
		if boundary := m.enclosing(testingRole); boundary != nil {
			boundary.flag = true // it has tests, even if none is run
		}
		return m.yield(sym.Of(""))
	}
	timeout, e := m.duration(f)
	if e != nil {
		return endTest(m, f, e)
	}
	f.timeout = cmp.Or(timeout, defaultTestTimeout)
	f.place.scope = m.open(scope{parent: f.place.scope, caller: none})
	return f.expandContent()
}

// endTest records a test's result. Its failure, if any, goes no further.
func endTest(m *machine, f *frame, e *failure) *failure {
	earlier := m.deferred.teardown
	m.deferred.teardown = nil
	m.release(int(m.index()))
	e, m.deferred.teardown = cmp.Or(e, m.deferred.teardown), earlier
	m.forgetConversations()

	result := workflow.Test{Name: f.text, Pos: f.node.pos}
	if e != nil {
		result.Failure = e.public()
		if m.enclosing(testingRole) != nil {
			m.deferred.tests++
			m.deferred.test = cmp.Or(m.deferred.test, e)
		}
	}
	m.tests, m.effects = append(m.tests, result), m.effects+1
	if e != nil && e.fate == final {
		m.pop()
		return e
	}
	if e != nil && !f.place.discard {
		if e.report != nil {
			m.write(*e.report)
		}
		m.write(sym.Concat(sym.Of("\n> ❌ Test "+testTitle(result)+" failed ("+cmp.Or(e.class, "error")+"): "), e.text(), sym.Of("\n")))
	}
	return m.endWrapper(f)
}

func testTitle(test workflow.Test) string {
	if test.Name == "" {
		return "test at " + test.Pos.String()
	}
	return "**" + test.Name + "**"
}

// stepTesting turns tests on. count is how many had been run before.
func stepTesting(m *machine, f *frame) *failure {
	if f.phase == starting {
		f.count = len(m.tests)
		return f.expandContent()
	}
	if len(m.tests) == f.count && !f.flag {
		m.deferred.untested = cmp.Or(m.deferred.untested, f.node.errorf("a <Testing> boundary discovered no tests"))
	}
	m.forgetErrors(f)
	return m.endWrapper(f)
}
