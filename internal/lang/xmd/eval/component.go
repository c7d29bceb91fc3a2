package eval

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// resolve finds the behaviour of an element in the document of the frame owner,
// and its own document if it has one.
func (m *machine) resolve(n *node, owner int32) (*kind, *Document, *failure) {
	if n.kind != nil && (n.kind.builtin == nil || !m.workflow.shadows) {
		return n.kind, nil, nil
	}
	target := m.workflow.targets[n.name]
	switch target.Kind {
	case Builtin:
		return n.kind, nil, nil
	case Component:
	default:
		return nil, nil, m.workflow.unresolved(n, target)
	}
	if e := m.checkCycle(n, owner); e != nil {
		return nil, nil, e
	}
	if target.err != nil {
		return nil, nil, loadFailure(n, "Failed to import component "+n.name+": ", target.err)
	}
	return m.workflow.library.component, target.doc, target.doc.malformed
}

// checkCycle follows the components in whose documents an element stands.
func (m *machine) checkCycle(n *node, innermost int32) *failure {
	depth, again := 0, false
	for owner := innermost; owner > 0; owner = m.frames[owner-1].place.owner {
		depth++
		again = again || m.frames[owner].node.name == n.name
	}
	if !again && depth < maxCalls {
		return nil
	}
	if !again {
		return n.misuse("Maximum expansion depth (%d) exceeded", maxCalls)
	}
	var names []string
	for owner := innermost; owner > 0; owner = m.frames[owner-1].place.owner {
		names = append(names, m.frames[owner].node.name)
	}
	slices.Reverse(names)
	return n.misuse("Cycle detected: %s is already being expanded (hide set: %s)", n.name, strings.Join(names, " → "))
}

func stepRoot(m *machine, f *frame) *failure {
	if f.phase == expanded {
		m.result = f.held
		if f.doc.Returns == nil && m.input.Observer != nil {
			f.held = m.own(f)
		}
		m.observeReturn(f.doc.title, f.held)
		return m.end()
	}
	if err := m.seam().Open(m.ctx, m.input.Config); err != nil {
		if halt := m.asHalt(err); halt != nil {
			return halt
		}
		return m.reject(f.node.errorf("%s", err))
	}
	if f.doc.malformed != nil {
		return m.reject(f.doc.malformed)
	}
	props, issues := m.input.Outside().Props(f.doc.Props)
	if len(issues) > 0 {
		return m.reject(wrongProps(f.node, knownMisfit(issues, props)))
	}
	m.startBody(f, f.doc.title, sym.Clone(props))
	f.scopes++ // Vars reads the root's scope after the run
	return nil
}

func stepComponent(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == starting {
		props, e := m.componentProps(f)
		if e != nil {
			return m.reject(e)
		}
		// limit holds the scope that the element's children will see.
		if f.limit = int(f.place.scope); f.place.caller != none {
			f.limit = int(m.openCopy(f.place))
		}
		if n.as != "" || m.input.Observer != nil {
			f.collect()
		}
		m.startBody(f, n.name, props)
		return nil
	}
	if n.as != "" && m.printedInstead(f) {
		return nil
	}
	if f.doc.Returns == nil && f.mark.captures {
		f.held = m.own(f)
	}
	m.observeReturn(n.name, f.held)
	if n.as != "" {
		return m.yield(f.held)
	}
	if m.site().discard {
		m.drop(f)
	}
	return m.end()
}

// catchComponent has a value component raise again, where it was called,
// whatever is thrown in its body.
func catchComponent(m *machine, f *frame, e *failure) *failure {
	if f.doc.Returns != nil && e.fate <= intercepted {
		again := e.withMessage(e.message)
		again.source = f.node.name
		if e.fate == thrown {
			again.issues = e.issues
		}
		return m.reject(again)
	}
	if f.node.as != "" || m.site().discard {
		m.drop(f)
	}
	m.pop()
	return e
}

func (m *machine) componentProps(f *frame) (sym.Value, *failure) {
	if e := m.evaluateAttrs(f); e != nil {
		return sym.Value{}, e
	}
	props, wrong := m.complete(f.node, f.doc.Props, m.props(f))
	switch m.args = m.args[:f.args]; {
	case wrong != nil:
		return props, wrongProps(f.node, wrong)
	case f.doc.Returns != nil && f.node.as == "":
		return props, needsBinding(f.node)
	}
	return detached(props), nil
}

// detached returns new props that share no object with the caller. Most hold only text.
func detached(props sym.Value) sym.Value {
	known, ok := props.Known()
	fields, _ := known.(*value.Object)
	for _, field := range fields.All() {
		ok = ok && sym.TypeOf(field).Within(sym.Primitive)
	}
	if ok {
		return props
	}
	return sym.Clone(props)
}

func needsBinding(n *node) *failure {
	return n.misuse("<%s /> declares `returns`, so it renders nothing and must be invoked with `as`: <%[1]s as=\"binding\" />.", n.name)
}

// startBody begins a document, which inherits no binding and no loop.
func (m *machine) startBody(f *frame, name string, props sym.Value) {
	at := &f.place
	at.scope, at.caller = m.open(scope{parent: none, caller: none}), none
	at.owner, at.loop = m.index(), none
	m.bind("props", props)
	if f.doc.selective {
		// flag remembers whether the <Output> regions are wanted.
		f.flag, at.mode, at.discard = at.discard, throwMode, true
	}
	if m.input.Observer != nil {
		m.input.Observer.Enter(name)
	}
	f.body, f.phase = f.doc.self.content, expanded
}

func (m *machine) observeReturn(name string, result sym.Value) {
	if m.input.Observer != nil {
		m.input.Observer.Return(name, result)
	}
}

func stepOutput(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.end()
	}
	owner := f.place.owner
	f.place.mode, f.place.discard = outputMode, m.frames[owner].flag
	if len(f.node.attrs) == 0 {
		return f.expand(f.node.content, expanded)
	}
	at := f.place
	if owner > 0 {
		at.mode = m.frames[owner-1].place.mode
	}
	m.pop()
	return m.raise(outputTakesNoProps(f.node), at)
}

func stepReturn(m *machine, f *frame) *failure {
	owner := &m.frames[f.place.owner]
	result, e := m.evaluate(f.node, owner.node.name, &f.node.attrs[0])
	if e == nil {
		owner.held, e = m.checkResult(f.node, owner, result)
	}
	m.pop()
	return e
}

func (m *machine) checkResult(n *node, owner *frame, result sym.Value) (sym.Value, *failure) {
	v, e := m.current(n, result)
	if e != nil {
		return result, e
	}
	var wrong *misfit
	if m.path.IsData(v, n.pos) {
		v, wrong = m.complete(n, owner.doc.Returns, v)
	} else {
		wrong = wholeMisfit("json", sym.Concat(sym.Of("is not JSON: "), m.path.Apply(dataFaultOp, v)))
	}
	if wrong != nil {
		return result, n.invalid("Return validation failed for <"+owner.node.name+" />:", wrong)
	}
	return m.path.Flatten(v, m.realm.MayHide), nil
}

// stepContent expands the children that a component was given. They see the
// component's bindings, and belong to the caller in every other way.
func stepContent(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.end()
	}
	if f.place.owner == 0 {
		return m.reject(f.node.misuse("<Content /> renders the content its invocation was given, so it means something only inside a component's body. " +
			"<Content> is reserved: it never resolves a component, so a repository file named Content cannot supply it.").locate())
	}
	call, site := &m.frames[f.place.owner], m.frames[f.place.owner-1].place
	caller := int32(call.limit)
	f.place.scope = m.open(scope{parent: call.place.scope, caller: caller})
	f.place.caller, f.place.owner, f.place.loop = caller, site.owner, site.loop
	content := call.node.content
	if slot := f.node.attr("slot"); slot != nil && slot.code == nil {
		content = call.node.slots[value.String(slot.literal)]
	}
	// count says whether the faults in the children's slots have been raised.
	if call.count == 0 && call.node.badSlots != nil {
		call.count, content = 1, slices.Concat(call.node.badSlots, content)
	}
	return f.expand(content, expanded)
}
