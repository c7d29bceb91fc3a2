package eval

import "context"

// A resource is a temporary directory or a daemon. It lasts as long as the frame
// that owns it.
type resource struct {
	node  *node
	owner int
	dir   string
	stop  func() error
}

// retain hands a resource to the nearest component or built-in among the first
// so many frames.
func (m *machine) retain(r resource, frames int) {
	for r.owner = frames - 1; r.owner > 0; r.owner-- {
		if k := m.frames[r.owner].kind; k.role == componentRole || k.builtin != nil {
			break
		}
	}
	m.resources = append(m.resources, r)
}

// release frees, newest first, what a frame and those after it own.
func (m *machine) release(owner int) {
	for last := len(m.resources) - 1; last >= 0 && m.resources[last].owner >= owner; last-- {
		r := m.resources[last]
		m.resources = m.resources[:last]
		if e := m.free(r); e != nil && m.deferred.teardown == nil {
			e.class = "teardown"
			m.deferred.teardown = e
		}
	}
}

func (m *machine) free(r resource) *failure {
	if r.stop != nil {
		if err := r.stop(); err != nil {
			return r.node.errorf("the daemon failed: %s", err)
		}
	} else if err := m.input.Seam.Host.Files.RemoveTemp(context.WithoutCancel(m.ctx), r.dir); err != nil {
		return r.node.errorf("cannot remove the temporary directory: %s.", reason(err))
	}
	return nil
}

// Close implements [workflow.Machine].
func (m *machine) Close() error {
	reported := m.deferred.teardown
	m.release(0)
	m.returnStacks()
	if e := m.deferred.teardown; e != reported {
		return e.public()
	}
	return nil
}
