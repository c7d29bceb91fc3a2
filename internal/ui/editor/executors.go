package editor

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/live"
)

// restTimeout is how long a request waits for a run to come to rest, so that a
// quick one is never seen to be running.
const restTimeout = 250 * time.Millisecond

// executors are the runs that this server has executed. A run outlasts the
// request that set it going, but not the server.
type executors struct {
	store *live.Store

	mu     sync.Mutex
	latest map[string]*execution
	closed bool
}

type execution struct {
	cancel context.CancelFunc
	done   chan struct{}

	// Once it is done:
	fault   error     // why the run did not get on
	updated time.Time // when its journal was last written
	refused string    // why the answer was not taken
}

// execute takes a run as far as it will go, and releases it.
func (x *executors) execute(run *live.Run, answer *live.Answer) error {
	x.mu.Lock()
	if x.closed {
		x.mu.Unlock()
		return errors.Join(errors.New("the editor is stopping"), run.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	e := &execution{cancel: cancel, done: make(chan struct{})}
	x.latest[run.Spec.ID] = e
	x.mu.Unlock()

	go func() {
		defer close(e.done)
		defer cancel()
		state, err := run.Execute(ctx, live.Options{Answer: answer})
		e.fault, e.updated, e.refused = errors.Join(err, run.Close()), state.Updated, state.Refused
	}()
	select {
	case <-e.done:
		if e.refused != "" {
			return errors.New("not sent, since " + e.refused)
		}
	case <-time.After(restTimeout):
	}
	return nil
}

func (x *executors) resume(id string, answer *live.Answer) error {
	run, err := x.store.Acquire(id)
	if err != nil {
		return err
	}
	return x.execute(run, answer)
}

func (x *executors) find(id string) *execution {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.latest[id]
}

func (e *execution) isDone() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// busy reports whether this server is executing a run.
func (x *executors) busy(id string) bool {
	e := x.find(id)
	return e != nil && !e.isDone()
}

// fault returns what went wrong when this server last executed a run, unless it has got on since.
func (x *executors) fault(state *live.State) error {
	if e := x.find(state.ID); e != nil && e.isDone() && e.updated.Equal(state.Updated) {
		return e.fault
	}
	return nil
}

// interrupt suspends a run, and waits until its agents and commands have stopped.
func (x *executors) interrupt(id string) error {
	e := x.find(id)
	if e == nil {
		return errors.New("this editor is not executing the run; interrupt it where it was started")
	}
	e.cancel()
	<-e.done
	return nil
}

func (x *executors) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closed = true
	for _, e := range x.latest {
		e.cancel()
	}
	for _, e := range x.latest {
		<-e.done
	}
}
