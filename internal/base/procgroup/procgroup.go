// Package procgroup runs a command in a process group of its own, so that it
// can be stopped together with all that it started, and nothing else.
package procgroup

import (
	"os/exec"
	"time"
)

// A Group is a started command and its descendants.
type Group struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd. When its first process exits, the rest of the group is
// killed; on Unix, so is the whole group if this process dies. cmd's streams
// should be files or nil: for any other, os/exec waits until every descendant
// has closed it.
func Start(cmd *exec.Cmd) (*Group, error) {
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g := &Group{cmd: cmd, done: make(chan struct{})}
	dismiss := guard(cmd.Process)
	go func() {
		g.err = cmd.Wait()
		killSurvivors(cmd.Process)
		dismiss()
		close(g.done)
	}()
	return g, nil
}

// Done is closed once the group has ended.
func (g *Group) Done() <-chan struct{} { return g.done }

// Wait waits for the group to end, and returns what [exec.Cmd.Wait] did.
func (g *Group) Wait() error {
	<-g.done
	return g.err
}

// Stop asks the group to end, kills it after grace, and waits for it.
func (g *Group) Stop(grace time.Duration) {
	select {
	case <-g.done:
		return
	default:
	}
	if grace > 0 {
		terminate(g.cmd.Process)
		select {
		case <-g.done:
			return
		case <-time.After(grace):
		}
	}
	kill(g.cmd.Process)
	<-g.done
}
