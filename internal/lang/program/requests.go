package program

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A request is a turn or a command for which a program waits.
type request struct {
	// Requests that are made at once are served by rank, and then by key.
	rank int
	key  func() string
	// connection orders requests that are alike. A program with one thread connects
	// in the order in which it asks, whichever of our goroutines then reads first.
	connection int
	// serve gets the response, on the run's own goroutine. An error ends the run.
	serve  func(context.Context) error
	served chan struct{}
}

// requests puts what a program asks for, in whatever order its threads happen to
// run, into one that is the same every time. The run takes the next request only
// once the program has settled, so it also acts on one response at a time.
type requests struct {
	inbox *confine.Inbox
	over  chan struct{}

	mu      sync.Mutex
	arrived []*request // since the program last settled
	line    []*request
	failure *workflow.Failure
}

var errOver = errors.New("the run is over")

// wait returns once a request has been served.
func (q *requests) wait(r *request) error {
	r.served, r.key = make(chan struct{}), sync.OnceValue(r.key)
	q.mu.Lock()
	q.arrived = append(q.arrived, r)
	q.mu.Unlock()
	q.inbox.Work(-1)
	q.inbox.Signal()
	select {
	case <-r.served:
		return nil
	case <-q.over:
		return errOver
	}
}

// release lets a served request go back to the program.
func (q *requests) release(r *request) {
	q.inbox.Work(+1) // for the goroutine in wait, which may be slow to wake
	close(r.served)
}

func (q *requests) waiting() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.arrived)+len(q.line) > 0
}

// next returns the request to serve, or nil. The program must have settled.
func (q *requests) next() *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	slices.SortStableFunc(q.arrived, func(a, b *request) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return cmp.Or(cmp.Compare(a.key(), b.key()), cmp.Compare(a.connection, b.connection))
	})
	q.line, q.arrived = append(q.line, q.arrived...), nil
	if len(q.line) == 0 {
		return nil
	}
	first := q.line[0]
	q.line = q.line[1:]
	return first
}

// fail ends the run at once, for a request that is never served.
func (q *requests) fail(failure *workflow.Failure) {
	q.mu.Lock()
	q.failure = cmp.Or(q.failure, failure)
	q.mu.Unlock()
	q.inbox.Signal()
}

func (q *requests) failed() *workflow.Failure {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.failure
}
