package scenario

import (
	"path"

	"github.com/rehearse/rehearse/providers"
)

// memory is the place of a scenario that touches no disk.
type memory struct {
	current *providers.MemoryFiles
	last    *finishedRun
}

func (x *execution) driveInMemory() {
	x.place = &memory{current: x.scenario.fixture}
	for _, s := range x.scenario.steps {
		if x.perform(s); x.stopped {
			return
		}
	}
}

// files hands each run a copy, so that an earlier run's messages stay true.
func (m *memory) files() providers.Files {
	m.current = m.current.Clone()
	return m.current
}

func (m *memory) shell() providers.Shell       { return nil }
func (m *memory) dirs() (work, temp string)    { return WorkDir, path.Join(WorkDir, "../tmp") }
func (m *memory) print(r *finishedRun)         { m.last = r }
func (m *memory) printed(stream string) string { return m.last.text(stream) }
