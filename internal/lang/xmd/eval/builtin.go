package eval

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A builtin describes a component that rehearse supplies, unless a file does.
type builtin struct {
	props []prop
	// operands names the attributes that it evaluates itself, uncopied.
	operands []string
	// returns says that it gives a value, and so needs "as".
	returns bool
	// wraps says that its text is its content's. Any other keeps that for itself.
	wraps bool
	// printsErrors says that its own failures are printed, where that is allowed.
	printsErrors bool
	// hidesContent drops what the content rendered before a raised error.
	hidesContent bool
}

// A prop is one that a built-in accepts.
type prop struct {
	name string
	// kind is what typeof must give, or else schema must be met. With neither,
	// anything goes.
	kind     string
	schema   func() value.Value
	required bool
}

var typesOfKind = map[string]sym.Types{"string": sym.String, "boolean": sym.Boolean}

func stringProps(names ...string) []prop {
	props := make([]prop, len(names))
	for i, name := range names {
		props[i] = prop{name: name, kind: "string"}
	}
	return props
}

func (k *kind) prints() bool   { return k.builtin != nil && k.printsErrors }
func (k *kind) consumes() bool { return k.builtin != nil && !k.wraps }

// prepare does what every built-in does first.
func (m *machine) prepare(f *frame) *failure {
	if e := m.evaluateAttrs(f); e != nil {
		return e
	}
	if !m.plainlyValid(f) {
		contract, err := m.workflow.library.schemas.compile(f.kind.propsSchema())
		if err != nil {
			return f.node.misuse("%s", err)
		}
		if wrong := m.check(f.node, contract, m.props(f)); wrong != nil {
			e := wrongProps(f.node, wrong)
			if e.Cause == workflow.Raised && slices.ContainsFunc(wrong.known, f.node.spellsOut) {
				e.Cause = workflow.Broken
			}
			return e
		}
	}
	if f.kind.returns && f.node.as == "" {
		return needsBinding(f.node)
	}
	if f.place.caller != none {
		f.place.scope = m.openCopy(f.place)
	}
	if f.mark.captures = true; f.node.as != "" || !f.kind.wraps {
		f.place.discard = false
	}
	return nil
}

// takesPlainly reports whether an element has the built-in's required props, no
// unknown one, and none that needs a schema. It notes each one's type.
func (k *kind) takesPlainly(n *node) bool {
	for i := range n.attrs {
		if a := &n.attrs[i]; a.isProp(k) {
			at := slices.IndexFunc(k.props, func(p prop) bool { return p.name == a.name })
			if at < 0 || k.props[at].schema != nil {
				return false
			}
			a.types = typesOfKind[k.props[at].kind]
		}
	}
	return !slices.ContainsFunc(k.props, func(p prop) bool { return p.required && n.attr(p.name) == nil })
}

// plainlyValid spares most built-ins the cost of a schema.
func (m *machine) plainlyValid(f *frame) bool {
	for i := range f.node.attrs {
		if arg, want := m.args[f.args+i], f.node.attrs[i].types; absent(arg) || want != 0 && !m.path.Types(arg).Within(want) {
			return false
		}
	}
	return f.node.plain
}

func (b *builtin) propsSchema() value.Value {
	properties := value.NewObject(len(b.props))
	var required []string
	for _, p := range b.props {
		switch {
		case p.schema != nil:
			properties.Set(p.name, p.schema())
		case p.kind != "":
			properties.Set(p.name, value.ObjectOf("type", p.kind))
		default:
			properties.Set(p.name, value.NewObject(0))
		}
		if p.required {
			required = append(required, p.name)
		}
	}
	return schema.Concise(properties, required)
}

// arg returns the value of a built-in's attribute, or nil if it is absent.
func (m *machine) arg(f *frame, name string) *sym.Value {
	for i := range f.node.attrs {
		if a := &f.node.attrs[i]; a.name == name && (a.operand || !absent(m.args[f.args+i])) {
			return &m.args[f.args+i]
		}
	}
	return nil
}

// setting returns a string attribute that decides what a built-in does.
func (m *machine) setting(f *frame, name string) (string, bool) {
	v := m.arg(f, name)
	if v == nil {
		return "", false
	}
	s, ok := m.require(f.node, v, name).(string)
	return s, ok
}

// name is setting for the name of an agent or a session.
func (m *machine) name(f *frame, attribute string) (string, bool) {
	v := m.arg(f, attribute)
	if v == nil {
		return "", false
	}
	if known, ok := v.KnownText(); ok {
		return known, true
	}
	var special []string
	if attribute != "session" && f.kind.role != sessionRole {
		special = m.editors()
	}
	name, _ := m.path.Name(*v, use(f.node, attribute), f.node.pos, special) // an error stops the path
	return name, true
}

// evaluateOperand evaluates one of a built-in's operands, and keeps it.
func (m *machine) evaluateOperand(f *frame, name string) (sym.Value, *failure) {
	a := f.node.attr(name)
	if a.verbatim != nil {
		a = a.verbatim
	}
	v, e := m.evaluate(f.node, f.node.name, a)
	*m.arg(f, name) = v
	return v, e
}

// expandContent expands a built-in's children.
func (f *frame) expandContent() *failure {
	if f.node.badSlots != nil {
		return f.expand(slices.Concat(f.node.badSlots, f.node.content), expanded)
	}
	return f.expand(f.node.content, expanded)
}

// endWrapper ends a built-in whose text is that of its content.
func (m *machine) endWrapper(f *frame) *failure {
	switch {
	case m.printedInstead(f):
		return nil
	case f.node.as != "":
		return m.yield(m.own(f))
	}
	return m.end()
}

// duration reads a built-in's timeout. It is zero if there is none.
func (m *machine) duration(f *frame) (time.Duration, *failure) {
	text, ok := m.setting(f, "timeout")
	if !ok {
		return 0, nil
	}
	return parseDuration(f.node, text, "<"+f.node.name+" timeout>")
}

func parseDuration(n *node, text, label string) (time.Duration, *failure) {
	trimmed := value.TrimSpace(text)
	unit := strings.TrimLeft(trimmed, "0123456789")
	count, _ := strconv.ParseFloat(strings.TrimSuffix(trimmed, unit), 64)
	size := map[string]time.Duration{"": time.Millisecond, "ms": time.Millisecond, "s": time.Second, "m": time.Minute, "min": time.Minute}[unit]
	if count <= 0 || size == 0 {
		return 0, n.misuse("%s must be a duration like 500ms, 30s, or 5min, got %s", label, value.JSON(text))
	}
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(count*float64(size), float64(century))), nil
}

// timed runs a call to the seam that may take long, within the time that the
// enclosing test has left, and returns the failure of one that has none. Only
// such calls use the time up, so a busy machine fails no test that waits for
// nothing.
func (m *machine) timed(call func(context.Context)) *failure {
	test := m.enclosing(testRole)
	if test == nil {
		call(m.ctx)
		return nil
	}
	ctx, cancel := context.WithTimeout(m.ctx, test.timeout-test.waited)
	defer cancel()
	start := time.Now()
	call(ctx)
	if test.waited += time.Since(start); ctx.Err() == nil || m.ctx.Err() != nil {
		return nil
	}
	e := m.top().node.errorf("test timed out after %s seconds", value.Number(test.timeout.Seconds()))
	e.class, e.fate = "timeout", refused
	m.abandon()
	return e
}
