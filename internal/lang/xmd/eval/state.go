package eval

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Fork implements [workflow.Machine].
func (m *machine) Fork(spare workflow.Machine) workflow.Machine {
	if !m.forkable() {
		return nil
	}
	fork, ok := spare.(*machine)
	if !ok {
		fork = &machine{}
	}
	old := *fork
	*fork = *m
	fork.realm = m.realm.Fork()
	fork.frames = refill(old.frames, m.frames)
	fork.args = refill(old.args, m.args)
	fork.scopes = refill(old.scopes, m.scopes)
	fork.bindings = m.bindings.Clone()
	fork.out = old.out
	m.out.CopyTo(&fork.out)
	fork.errors = slices.Clone(m.errors)
	fork.resources = slices.Clone(m.resources)
	fork.printed, fork.tests = slices.Clip(m.printed), slices.Clip(m.tests)
	for i, s := range fork.scopes {
		if s.index != nil {
			fork.scopes[i].index = &nameIndex{s.index.slots.Clone()}
		}
	}
	for i := range fork.frames {
		f := &fork.frames[i]
		f.answers = slices.Clip(f.answers)
		if f.scripted != nil {
			f.scripted = f.scripted.clone()
		}
	}
	return fork
}

// refill returns a copy of items, in the memory of spare if that is large enough.
func refill[T any](spare, items []T) []T { return append(spare[:0], items...) }

func (m *machine) forkable() bool {
	for i := range m.frames {
		if a := m.frames[i].scripted; a != nil && len(a.conversations) > 0 {
			return false
		}
	}
	return !m.realm.Stateful() && !slices.ContainsFunc(m.resources, func(r resource) bool { return r.stop != nil })
}

// Key implements [workflow.Machine]. Each list is written after its length, so
// that two different states cannot run together.
func (m *machine) Key(key *sym.Key) {
	k := keyWriter{key}
	k.ints(len(m.frames), len(m.args), len(m.scopes), len(m.resources), len(m.tests), m.tempDirs, bits(m.forkable()))
	for i := range m.frames {
		k.frame(&m.frames[i])
	}
	for _, arg := range m.args {
		k.Value(arg)
	}
	for _, s := range m.scopes {
		k.ints(int(s.parent), int(s.caller), bits(s.layered))
	}
	for _, r := range m.resources {
		k.ints(r.owner)
		k.Text(r.dir)
	}
	for _, test := range m.tests {
		k.Text(test.Name)
		k.ints(bits(test.Failure != nil))
	}
	m.keyOutput(k)
	k.ints(m.deferred.prompts, m.deferred.tests)
	k.failures(m.deferred.prompt, m.deferred.test, m.deferred.untested, m.deferred.teardown)
}

// keyOutput writes the rendered text, a stretch for each open element. A run that
// is sure to fail leaves out what it has shown, if nobody will look at that.
func (m *machine) keyOutput(k keyWriter) {
	// A root that declares no result returns its text, even in a run that then fails.
	returnsText := !m.input.SketchOutput && m.workflow.root.Returns == nil
	unread := m.input.FailuresOnly && !returnsText && (len(m.printed) > 0 || m.deferred.prompts > 0)
	if unread {
		// Such a run is known by its first error, or by the first that shows a broken document.
		first := max(0, slices.IndexFunc(m.printed, func(e *failure) bool { return e.Cause == workflow.Broken }))
		k.failures(m.printed[first:min(first+1, len(m.printed))]...)
	} else {
		k.failures(m.printed...)
		m.sketch.key(k)
		for i := range m.frames {
			k.ints(m.frames[i].mark.sketch.length())
		}
	}
	var from mark
	stretch := func(to mark) {
		if !unread {
			k.Value(m.out.Slice(from.text, to.text))
			k.failures(m.errors[from.errors:to.errors]...)
		}
		from, unread = to, unread && !to.captures
	}
	for i := range m.frames {
		stretch(m.frames[i].mark)
	}
	stretch(mark{text: m.out.End(), errors: len(m.errors)})
}

type keyWriter struct{ *sym.Key }

func (k keyWriter) ints(numbers ...int) {
	for _, n := range numbers {
		k.Int(uint64(n))
	}
}

func bits(flags ...bool) int {
	n := 0
	for _, set := range flags {
		if n <<= 1; set {
			n++
		}
	}
	return n
}

func (k keyWriter) failures(failures ...*failure) {
	k.ints(len(failures))
	for _, e := range failures {
		if k.ints(bits(e != nil)); e != nil {
			k.Text(e.Pos.String())
			k.Value(e.message)
			k.ints(int(e.Cause), bits(e.located))
		}
	}
}

// frame leaves out what follows from the rest: the body from the node and the
// phase, the place's owner and loop from the nodes below, the contract from the
// attributes, which hold it as a known value by then.
func (k keyWriter) frame(f *frame) {
	at := f.place
	k.Int(f.node.id)
	k.ints(f.next, f.count, f.limit, int(at.scope), int(at.caller), int(f.timeout),
		int(f.phase)<<16|int(at.mode)<<8|bits(f.flag, f.mark.captures, at.discard, at.capture))
	k.Text(f.text)
	if f.node.name == "Each" {
		items, _ := f.held.Items()
		k.ints(len(items))
		for _, item := range items[f.count:] {
			k.Value(item)
		}
	} else {
		k.Value(f.held)
	}
	switch f.kind.role {
	case sessionRole:
		k.Text(f.session.Name)
		k.Text(f.session.Dir)
		k.ints(f.session.TempDir)
	case answersRole:
		k.ints(len(f.answers))
		for _, a := range f.answers {
			k.Text(a.source)
			k.Value(a.value)
		}
	case testAgentRole:
		f.scripted.key(k)
	}
}
