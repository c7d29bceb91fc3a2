package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A mode decides what becomes of a raised error.
type mode uint8

const (
	outputMode mode = iota // it unwinds, and a component inside <PrintErrors> may recover it
	throwMode              // it unwinds
	printMode              // it is rendered in place
)

// A failure is an error on its way through a run. Documents and runs share
// failures, so one that has been handed on is copied before it is changed.
type failure struct {
	workflow.Failure
	fate fate
	// located says that a document sees the position after the message.
	located bool
	// advice is for the user alone, since documents must see upstream's message.
	advice string
	// source and issues are for the record that <AssertThrows> binds.
	source string
	issues []schema.Issue
	// checked marks a command's failure, which no <AssertThrows> can excuse.
	checked bool
	// class and report are for the report of a failed <Test>.
	class, report string
	taint         *origin.Taint
}

// A fate says what may stop a failure from unwinding.
type fate uint8

const (
	thrown      fate = iota // whatever turns a thrown failure into a raised one
	intercepted             // the same; it was raised inside <Test> or <AssertThrows>
	recoverable             // it was raised in output mode
	fatal                   // it was raised in throw mode
	refused                 // only <Test>: rehearse cannot do what was asked, or time is up
	final                   // nothing
)

// errorf returns the document's own error at a node.
func (n *node) errorf(format string, args ...any) *failure {
	return &failure{Failure: workflow.Failure{Pos: n.pos, Message: fmt.Sprintf(format, args...)}, source: n.name}
}

// misuse returns the failure of a node that makes no sense.
func (n *node) misuse(format string, args ...any) *failure {
	e := n.errorf(format, args...)
	e.Cause = workflow.Broken
	return e
}

// unsupported returns the failure of a node that only upstream can run.
func (n *node) unsupported(format string, args ...any) *failure {
	e := n.misuse(format, args...)
	e.fate = refused
	return e
}

// overBudget returns the failure of a node that passes a limit.
func (n *node) overBudget(format string, args ...any) *failure {
	e := n.errorf(format, args...)
	e.Cause, e.fate = workflow.OverBudget, final
	return e
}

// invalid returns the failure of a value that does not meet a schema.
func (n *node) invalid(headline string, issues []schema.Issue, taint *origin.Taint) *failure {
	var message strings.Builder
	message.WriteString(headline)
	for _, issue := range issues {
		message.WriteString("\n  - " + issue.String())
	}
	e := n.errorf("%s", message.String())
	e.issues, e.taint = issues, taint
	if issues[0].Keyword == schema.KeywordLimit {
		e.Cause, e.fate = workflow.OverBudget, refused
	}
	return e
}

// wholeIssue returns an issue with a value as a whole.
func wholeIssue(keyword, message string) []schema.Issue {
	return []schema.Issue{{Keyword: keyword, Params: value.NewObject(0), Message: message}}
}

// issueList returns issues as a document sees them.
func issueList(issues []schema.Issue) *value.Array {
	return value.NewArray(lists.Map(issues, schema.Issue.Value)...)
}

func halted(n *node, halt *providers.Halt) *failure {
	return &failure{Failure: workflow.Failure{Pos: n.pos, Message: halt.Error(), Cause: workflow.Halted, Halt: halt}}
}

// locate makes a new failure show its position to documents.
func (e *failure) locate() *failure {
	e.located = true
	return e
}

// text returns the message as a document sees it.
func (e *failure) text() string {
	if e.located {
		return e.Message + " (" + e.Pos.String() + ")"
	}
	return e.Message
}

func (e *failure) public() *workflow.Failure {
	public := e.Failure
	public.Message += e.advice
	return &public
}

// withMessage returns a thrown failure with the same cause and another message.
func (e *failure) withMessage(message string) *failure {
	said := &failure{Failure: e.Failure, located: e.located, advice: e.advice, source: e.source, checked: e.checked, taint: e.taint}
	said.Message = message
	return said
}

// prefixed returns the same failure with more before its message.
func (e *failure) prefixed(prefix string) *failure {
	changed := *e
	changed.Message = prefix + e.Message
	return &changed
}

func (e *failure) with(fate fate) *failure {
	changed := *e
	changed.fate = fate
	return &changed
}

// record returns the error as <AssertThrows> binds it.
func (e *failure) record() value.Value {
	record := value.ObjectOf("type", "error", "message", e.text(), "source", e.source)
	if e.issues != nil {
		record.Set("cause", value.ObjectOf("componentName", e.source, "errors", issueList(e.issues)))
	}
	return record
}

// raise hands an error to the mode of a place. It returns nil if the error has
// been printed, and otherwise the failure that unwinds.
func (m *machine) raise(e *failure, at place) *failure {
	switch {
	case e.fate >= refused:
		return e
	case m.stage != nil || m.enclosing(testRole|assertThrowsRole) != nil:
		return e.with(intercepted)
	case at.mode == outputMode:
		return e.with(recoverable)
	case at.mode == throwMode:
		return e.with(fatal)
	}
	if m.enclosing(printErrorsRole) == nil && len(m.printed) < maxPrinted {
		m.printed = append(m.printed, e)
	}
	m.writeError(e, at)
	return nil
}

func (m *machine) raiseAll(errors []*failure, at place) *failure {
	for _, e := range errors {
		if e := m.raise(e, at); e != nil {
			return e
		}
	}
	return nil
}

// reject ends the innermost element, and raises an error where it stood.
func (m *machine) reject(e *failure) *failure {
	m.abandon()
	if len(m.frames) == 0 {
		return e
	}
	return m.raise(e, m.top().place)
}

// unwind ends elements until one of them stops the failure, or the run is over.
func (m *machine) unwind(e *failure) {
	for e != nil && len(m.frames) > 0 {
		switch f := m.top(); {
		case f.kind.catch != nil:
			e = f.kind.catch(m, f, e)
		case f.mark.captures:
			m.abandon()
		default:
			m.pop()
		}
	}
	m.failure = e
}

// fail ends a built-in that has failed. Inside <PrintErrors>, or in or inside a
// built-in that prints its own errors, the failure is raised; elsewhere it is
// thrown.
func (m *machine) fail(e *failure) *failure {
	if e.fate < refused && m.handled(false) {
		return m.recover(e)
	}
	m.abandon()
	return e
}

// failEffect is fail for an error from the seam, which may be a halt.
func (m *machine) failEffect(err error) *failure {
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	return m.fail(m.top().node.errorf("%s", err))
}

// handled reports whether any open element turns a built-in's failure into a
// raised error. For a failure of its content, one that only prints its own
// errors does so only where errors are printed anyway.
func (m *machine) handled(ofContent bool) bool {
	for i := 1; i < len(m.frames); i++ {
		k := m.frames[i].kind
		if k.role == printErrorsRole || k.prints() && (!ofContent || m.frames[i-1].place.mode == printMode) {
			return true
		}
	}
	return false
}

// recover ends a built-in, and raises its failure under its name.
func (m *machine) recover(e *failure) *failure {
	name := m.top().node.name
	e = e.withMessage("Function component " + name + " error: " + e.Message)
	e.source = name
	return m.rejectOwn(e)
}

// rejectOwn is reject for an error in a built-in's own work.
func (m *machine) rejectOwn(e *failure) *failure {
	at := m.ownPlace()
	m.abandon()
	return m.raise(e, at)
}

// ownPlace returns the place in which the innermost built-in raises its errors.
func (m *machine) ownPlace() place {
	at := m.site()
	if m.top().kind.prints() && at.mode != throwMode {
		at.mode = printMode
	}
	return at
}

// catchBuiltin ends a built-in whose content has failed.
func catchBuiltin(m *machine, f *frame, e *failure) *failure {
	if e.fate != recoverable && e.fate != fatal {
		return m.fail(e)
	}
	// What the content rendered before a raised error is still output.
	if f.node.as != "" || f.kind.hidesContent || m.site().discard {
		m.drop(f)
	}
	if e.fate == recoverable && m.handled(true) {
		m.keep(f)
		return m.recover(e)
	}
	m.pop()
	return e
}

// printedInstead ends the innermost element with nothing but the errors that
// its content has printed, and reports whether there are any.
func (m *machine) printedInstead(f *frame) bool {
	if len(m.errors) == f.mark.errors {
		return false
	}
	errors := slices.Clone(m.errors[f.mark.errors:])
	m.abandon()
	for _, e := range errors {
		m.writeError(e, m.top().place)
	}
	return true
}
