package eval

import (
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// These tell tools what the engine knows of a document before any run.

// Selective reports whether text outside <Output> is commentary, which never renders.
func (d *Document) Selective() bool { return d.selective }

// Uses lists the names in the document that a file may supply, sorted.
func (d *Document) Uses() []string { return slices.Clone(d.uses) }

// MetaKeys lists the keys that {meta.…} can read.
func (d *Document) MetaKeys() []string { return d.meta.Keys() }

// Faults lists, in order, what will fail whenever a run reaches it.
func (d *Document) Faults() []*source.Error {
	all := slices.Concat(d.Misuses(), d.ScriptFaults())
	if d.malformed != nil {
		all = append(all, d.Malformed())
	}
	slices.SortStableFunc(all, func(a, b *source.Error) int { return a.Pos.Compare(b.Pos) })
	return slices.CompactFunc(all, func(a, b *source.Error) bool { return *a == *b })
}

// Malformed returns the fault that keeps all of the document from running, or nil.
func (d *Document) Malformed() *source.Error {
	if d.malformed == nil {
		return nil
	}
	return d.malformed.fault()
}

// Misuses lists the misplaced or misused structural elements, and the wrong modifiers.
func (d *Document) Misuses() []*source.Error {
	return lists.Map(d.faults, (*failure).fault)
}

// SettingFault says why a built-in would refuse a text that its props' schema
// accepts, or returns "".
func SettingFault(element, prop, text string) string {
	var e *failure
	switch n := (&node{name: element}); {
	case prop == "timeout" && slices.Contains([]string{"Prompt", "AgentProvider", "Test"}, element):
		_, e = parseDuration(n, text, "<"+element+" timeout>")
	case prop == "name" && element == "AgentProvider":
		e = checkProvider(n, text)
	}
	if e == nil {
		return ""
	}
	return e.Message
}

// ScriptFaults lists the JavaScript that does not compile.
func (d *Document) ScriptFaults() []*source.Error {
	var faults []*source.Error
	for _, s := range d.scripts {
		if _, err := s.attr.code(); err != nil {
			faults = append(faults, source.Errorf(s.node.pos, "%s%s", s.attr.failedTo(s.node.name), err))
		}
	}
	for _, n := range d.blocks {
		if _, e := n.block.script(); e != nil {
			faults = append(faults, e.fault())
		}
	}
	return faults
}

func (e *failure) fault() *source.Error { return &source.Error{Pos: e.Pos, Msg: e.Message} }

// Resolution returns what the name of an element stands for.
func (w *Workflow) Resolution(name string) Resolution {
	if t, linked := w.targets[name]; linked {
		return t.Resolution
	}
	return w.library.Resolve(w.sources, name)
}

// Unusable says why no element of that name can run, or returns nil.
func (w *Workflow) Unusable(name string) error {
	switch r, t := w.Resolution(name), w.targets[name]; {
	case r.Kind == Missing:
		return fmt.Errorf("there is no component <%s> in the folders that are searched (see --component-dir); %s", name, r.Advice)
	case r.Kind == Unsupported:
		return fmt.Errorf("<%s> is not supported: %s", name, r.Advice)
	case t.err != nil:
		return fmt.Errorf("<%s> does not load: %w", name, t.err)
	case t.doc != nil && t.doc.malformed != nil:
		return fmt.Errorf("<%s> does not load: %w", name, source.Errorf(t.doc.malformed.Pos, "its <Output> or <Return> is misplaced"))
	}
	return nil
}

// A Signature says how a component or a built-in is called.
type Signature struct {
	Props *schema.Schema
	// Operands are further attributes, which Props does not check. The first is required.
	Operands []string
	Returns  bool // it gives a value, and so needs "as"
}

// Signature returns that of an element, and false if it is structural or stands
// for nothing that runs.
func (w *Workflow) Signature(name string) (Signature, bool) {
	switch t := w.targets[name]; {
	case t.doc != nil:
		return Signature{Props: t.doc.Props, Returns: t.doc.Returns != nil}, true
	case t.Kind == Builtin:
		k := w.library.kinds[name]
		props, err := w.library.schemas.compile(k.propsSchema())
		return Signature{props, k.operands, k.returns}, err == nil
	}
	return Signature{}, false
}

// Contract compiles the schema of a <Parse>, <SafeParse> or <Elicit>, which is
// given as data or as JSON text.
func (w *Workflow) Contract(declared value.Value) (*schema.Schema, error) {
	text, isText := declared.(string)
	if !isText {
		text = value.JSON(declared)
	}
	return w.library.schemas.get(schemaKey{text: text}, func() (*schema.Schema, error) { return compileContract(text) })
}
