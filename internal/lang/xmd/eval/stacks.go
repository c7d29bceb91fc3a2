package eval

import "github.com/rehearse/rehearse/internal/data/sym"

// stacks is the memory that a run needs only while it goes on. Mutants make
// thousands of short runs, so each hands it on to the next.
type stacks struct {
	frames []frame
	args   []sym.Value
	out    sym.Builder
}

// maxKeptOutput stops one long run from holding memory for all the rest.
const maxKeptOutput = 64 << 10

func (m *machine) takeStacks() {
	if s, ok := m.workflow.library.stacks.Get().(*stacks); ok {
		m.frames, m.args, m.out = s.frames, s.args, s.out
	} else {
		m.frames, m.args = make([]frame, 0, 16), make([]sym.Value, 0, 8)
	}
}

// returnStacks does nothing for a run that has not ended, since that may go on.
func (m *machine) returnStacks() {
	if m.frames != nil && len(m.frames) == 0 && m.rendered <= maxKeptOutput {
		m.out.Truncate(sym.Offset{})
		m.workflow.library.stacks.Put(&stacks{m.frames, m.args[:0], m.out})
		m.frames, m.args, m.out = nil, nil, sym.Builder{}
	}
}
