package eval

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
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
	message sym.Value // of which Message is a sketch
	fate    fate
	// located says that a document sees the position after the message.
	located bool
	// advice is for the user alone, since documents must see upstream's message.
	advice string
	// source and issues are for the record that <AssertThrows> binds.
	source string
	issues *sym.Value
	// checked marks a command's failure, which no <AssertThrows> can excuse.
	checked bool
	// class and report are for the report of a failed <Test>.
	class  string
	report *sym.Value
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
	return n.failure(sym.Of(fmt.Sprintf(format, args...)))
}

// failure is errorf for a message that may be unknown, or come from outside.
func (n *node) failure(message sym.Value) *failure {
	return &failure{Failure: workflow.Failure{Pos: n.pos, Message: sym.Sketch(message)}, message: message, source: n.name}
}

// failureAfter returns the failure whose message is some words, and then a text.
func (n *node) failureAfter(words string, text sym.Value) *failure {
	return n.failure(sym.Concat(sym.Of(words), text))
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

func halted(n *node, halt *providers.Halt) *failure {
	message := halt.Error()
	return &failure{Failure: workflow.Failure{Pos: n.pos, Message: message, Cause: workflow.Halted, Halt: halt}, message: sym.Of(message)}
}

// locate makes a new failure show its position to documents.
func (e *failure) locate() *failure {
	e.located = true
	return e
}

// text returns the message as a document sees it.
func (e *failure) text() sym.Value {
	if e.located {
		return sym.Concat(e.message, sym.Of(" ("+e.Pos.String()+")"))
	}
	return e.message
}

func (e *failure) public() *workflow.Failure {
	public := e.Failure
	public.Message += e.advice
	return &public
}

// withMessage returns a thrown failure with the same cause and another message.
func (e *failure) withMessage(message sym.Value) *failure {
	said := &failure{Failure: e.Failure, located: e.located, advice: e.advice, source: e.source, checked: e.checked}
	said.message, said.Message = message, sym.Sketch(message)
	return said
}

// prefixed returns the same failure with more before its message.
func (e *failure) prefixed(prefix string) *failure {
	changed := *e
	changed.message, changed.Message = sym.Concat(sym.Of(prefix), e.message), prefix+e.Message
	return &changed
}

func (e *failure) with(fate fate) *failure {
	changed := *e
	changed.fate = fate
	return &changed
}

// record returns the error as <AssertThrows> binds it.
func (e *failure) record() sym.Value {
	keys, fields := []string{"type", "message", "source"}, []sym.Value{sym.Of("error"), e.text(), sym.Of(e.source)}
	if e.issues != nil {
		keys, fields = append(keys, "cause"), append(fields, sym.Record([]string{"componentName", "errors"}, []sym.Value{sym.Of(e.source), *e.issues}))
	}
	return sym.Record(keys, fields)
}

// raise hands an error to the mode of a place. It returns nil if the error has
// been printed, and otherwise the failure that unwinds.
func (m *machine) raise(e *failure, at place) *failure {
	switch m.raised++; {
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
		if m.printed = append(m.printed, e); m.input.Printing != nil {
			m.input.Printing(e.public())
		}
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
	if e = m.quotingArgs(e); e.fate < refused && m.handled(false) {
		return m.recover(e)
	}
	m.abandon()
	return e
}

// quotingArgs gives a message the sources of the innermost element's attributes,
// which it may repeat, as it does a file's path.
func (m *machine) quotingArgs(e *failure) *failure {
	message := sym.Computed(e.Message, m.args[m.top().args:]...)
	if message.Source() == 0 || e.message.Source() != 0 || e.message.IsUnknown() {
		return e
	}
	changed := *e
	changed.message = message
	return &changed
}

// failEffect is fail for an error from the seam, which may be a halt.
func (m *machine) failEffect(err error) *failure {
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	return m.fail(m.top().node.failure(sym.Message(err)))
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
	e = e.withMessage(sym.Concat(sym.Of("Function component "+name+" error: "), e.message))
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
