package eval

import (
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/lang/xmd/template"
	"github.com/rehearse/rehearse/providers"
)

// A frame is an element that has begun and not ended.
type frame struct {
	node  *node
	kind  *kind
	phase phase
	roles role // its own and those of the frames below
	// body is what the element is expanding, up to next, and place is where.
	body  []*node
	next  int
	place place

	// The heights of the machine's stacks when the element began.
	args, scopes int
	mark         mark

	// The rest is the element's own state. A kind uses few of the fields:
	//   - count and limit: rounds of a <Loop>, items of an <Each>, matchers of
	//     <Answers>; for a component, whether its slots' faults have been raised,
	//     and the scope that its children see; the number of a <TempDir>
	//   - flag: a <Loop> has met its <Break>, <Answers> delegates, a component's
	//     <Output> is discarded, a <Testing> has skipped a test
	//   - text: the agent, directory, permission mode or test name that it sets
	//   - held: the list of an <Each>, a component's result, the text to write
	count, limit    int
	raised          int // the machine's, as an <Each> began an item that must fail
	flag            bool
	text            string
	held            sym.Value
	contract        *schema.Schema
	doc             *Document
	template        *template.Template
	session         providers.Session
	answers         []answer
	scripted        *testAgent
	timeout, waited time.Duration
}

// A phase says how far an element has come. Zero is its start.
type phase uint8

const (
	starting  phase = iota
	expanded        // its children have been expanded
	elsewhere       // other nodes have: an <Else>, or the matchers of <Answers>
	selecting       // it is about to choose its agent
	ready           // it is about to call the seam, or has been halted there
)

// A place is the context in which nodes expand. The current agent, session,
// directory and test are not in it, since the frames below say what they are.
type place struct {
	scope int32
	// caller is the scope of the document that wrote projected content.
	caller int32
	// owner is the frame of the component in whose document the nodes stand, and
	// loop that of the loop which a <Break> among them would end.
	owner, loop int32
	mode        mode
	discard     bool // the text is thrown away, so it is not rendered at all
	capture     bool // commands print into the text
}

const none = -1

// A kind is the behaviour of an element.
type kind struct {
	// step is called when the element starts, and each time its body is done. It
	// sets a new body or phase, or else ends the element. Any failure that it
	// returns, but for a halt, has already ended the element.
	step func(*machine, *frame) *failure
	// catch, if set, ends the element when a failure unwinds out of its body, and
	// returns what goes on unwinding.
	catch func(*machine, *frame, *failure) *failure
	// check finds the misuses of a structural element that need no run.
	check func(*compiler, *node)
	role  role
	// pure marks an element that has no effect of its own.
	pure bool
	*builtin
}

// A role marks the frames that elements further in look for. Each is a bit, so
// that a role can also be a set of them.
type role uint16

const (
	componentRole role = 1 << iota
	contentRole
	printErrorsRole
	answersRole
	agentRole
	sessionRole
	providerRole
	permissionRole
	tempDirRole
	testRole
	testingRole
	assertThrowsRole
	testAgentRole
)

// push begins an element. A frame is large, so it is filled in where it stands.
func (m *machine) push(n *node, k *kind, doc *Document, at place) *frame {
	depth := len(m.frames)
	m.frames = slices.Grow(m.frames, 1)[:depth+1]
	f := &m.frames[depth]
	*f = frame{}
	f.node, f.kind, f.doc, f.place, f.roles = n, k, doc, at, k.role
	f.args, f.scopes = len(m.args), len(m.scopes)
	m.keep(f)
	if depth > 0 {
		f.roles |= m.frames[depth-1].roles
	}
	return f
}

func (m *machine) top() *frame { return &m.frames[len(m.frames)-1] }

// index returns the number of the innermost frame.
func (m *machine) index() int32 { return int32(len(m.frames) - 1) }

// site returns the place in which the innermost element stands.
func (m *machine) site() place { return m.frames[len(m.frames)-2].place }

// enclosing returns the nearest frame that has one of some roles, or nil.
func (m *machine) enclosing(roles role) *frame {
	for i := len(m.frames) - 1; i >= 0 && m.frames[i].roles&roles != 0; i-- {
		if f := &m.frames[i]; f.kind.role&roles != 0 && f.phase != starting {
			return f
		}
	}
	return nil
}

// expand has the element expand some nodes, and then step again in a phase.
func (f *frame) expand(nodes []*node, then phase) *failure {
	f.body, f.phase = nodes, then
	return nil
}

// end is pop as the last thing that a step does.
func (m *machine) end() *failure {
	m.pop()
	return nil
}

// pop ends the innermost element, and keeps what it has rendered.
func (m *machine) pop() {
	f := m.top()
	m.release(len(m.frames) - 1)
	m.closeScopes(f.scopes)
	m.args, m.frames = m.args[:f.args], m.frames[:len(m.frames)-1]
}

// yield ends the innermost element with a result in place of what it has
// rendered. The result is bound if the element has "as", or else is its text.
func (m *machine) yield(result sym.Value) *failure {
	as := m.top().node.as
	m.abandon()
	if as != "" {
		m.bind(as, result)
	} else if !m.top().place.discard && m.path.Types(result) == sym.String {
		m.write(result)
	}
	return nil
}

// abandon ends the innermost element, and drops what it has rendered.
func (m *machine) abandon() {
	m.drop(m.top())
	m.pop()
}
