package eval

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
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
	fork.bindings = refill(old.bindings, m.bindings)
	fork.out = refill(old.out, m.out)
	fork.errors = slices.Clone(m.errors)
	fork.resources = slices.Clone(m.resources)
	fork.fileTaints = slices.Clone(m.fileTaints)
	fork.printed, fork.tests = slices.Clip(m.printed), slices.Clip(m.tests)
	for i := range fork.scopes {
		fork.scopes[i].index = maps.Clone(fork.scopes[i].index)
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
func (m *machine) Key(key workflow.Key) {
	k := keyWriter{key}
	k.ints(len(m.frames), len(m.args), len(m.scopes), len(m.resources), len(m.fileTaints), len(m.tests), bits(m.forkable()))
	for i := range m.frames {
		k.frame(&m.frames[i])
	}
	for _, arg := range m.args {
		k.operand(arg)
	}
	for _, s := range m.scopes {
		k.ints(int(s.parent), int(s.caller), bits(s.layered))
	}
	for _, r := range m.resources {
		k.ints(r.owner)
		k.Text(r.dir)
	}
	for _, file := range m.fileTaints {
		k.Text(file.Dir)
		k.Text(file.Path)
		k.Taint(file.taint)
	}
	k.Taint(m.commanded)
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
	unread := m.input.FailuresOnly && (len(m.printed) > 0 || m.deferred.prompts > 0)
	if unread {
		// Such a run is known by its first error, or by the first that shows a broken document.
		first := max(0, slices.IndexFunc(m.printed, func(e *failure) bool { return e.Cause == workflow.Broken }))
		k.failures(m.printed[first:min(first+1, len(m.printed))]...)
	} else {
		k.failures(m.printed...)
	}
	var from mark
	stretch := func(to mark) {
		to.text, to.errors = min(max(to.text, from.text), len(m.out)), min(max(to.errors, from.errors), len(m.errors))
		if !unread {
			k.Text(string(m.out[from.text:to.text]))
			k.failures(m.errors[from.errors:to.errors]...)
			k.Taint(to.taint)
		}
		from, unread = to, unread && !to.captures
	}
	for i := range m.frames {
		stretch(m.frames[i].mark)
	}
	stretch(mark{text: len(m.out), errors: len(m.errors), taint: m.taint})
}

type keyWriter struct{ workflow.Key }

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

func (k keyWriter) operand(v operand) {
	k.Value(v.value)
	k.Taint(v.taint)
}

func (k keyWriter) failures(failures ...*failure) {
	k.ints(len(failures))
	for _, e := range failures {
		if k.ints(bits(e != nil)); e != nil {
			k.Text(e.Pos.String())
			k.Text(e.Message)
			k.Taint(e.taint)
		}
	}
}

// frame leaves out what follows from the rest: the body from the node and the
// phase, the place's owner and loop from the nodes below, the contract from the
// attributes.
func (k keyWriter) frame(f *frame) {
	at := f.place
	k.Int(f.node.id)
	k.ints(f.next, f.count, f.limit, int(at.scope),
		int(f.phase)<<16|int(at.mode)<<8|bits(f.flag, f.mark.captures, at.discard, at.capture))
	k.Text(f.text)
	if list, ok := f.held.value.(*value.Array); ok && f.node.name == "Each" {
		k.operand(operand{&value.Array{Items: list.Items[f.count:]}, f.held.taint})
	} else {
		k.operand(f.held)
	}
	switch f.kind.role {
	case sessionRole:
		k.Text(f.session.Name)
		k.Text(f.session.Dir)
	case answersRole:
		k.ints(len(f.answers))
		for _, a := range f.answers {
			k.operand(a.source.operand())
			k.operand(a.value)
		}
	case testAgentRole:
		f.scripted.key(k)
	}
}
