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
	fault  error // why it did not get on, once done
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
		if err == nil && state.Refused != "" {
			err = errors.New(state.Refused)
		}
		e.fault = errors.Join(err, run.Close())
	}()
	select {
	case <-e.done:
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

// status says whether this server is executing a run, and what went wrong when it last did.
func (x *executors) status(id string) (busy bool, fault error) {
	e := x.find(id)
	if e == nil {
		return false, nil
	}
	select {
	case <-e.done:
		return false, e.fault
	default:
		return true, nil
	}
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
