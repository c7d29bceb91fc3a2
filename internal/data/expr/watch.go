package expr

import (
	"cmp"
	"context"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/rehearse/rehearse/internal/data/sym"
)

// DefaultTimeLimit bounds one evaluation. goja counts no steps, so its limits go by the
// clock and the heap; they lie far above what any pure computation in a workflow takes.
const DefaultTimeLimit = 5 * time.Second

const (
	watchInterval = 2 * time.Millisecond
	interruptWait = time.Second
)

// watch runs code on a goroutine of its own and stops it at a limit. goja cannot
// interrupt a built-in, such as a backtracking regular expression; one that does
// not return is abandoned, and the bridge with it.
func (js *bridge) watch(ctx context.Context, limit time.Duration, code func() error) error {
	done := make(chan error, 1)
	go func() { done <- js.try(code) }()
	finished, err := supervise(ctx, cmp.Or(limit, DefaultTimeLimit), done)
	if finished {
		return err
	}
	js.vm.Interrupt(err)
	js.stopped.Store(true)
	wait := interruptWait
	if ctx.Err() != nil { // nothing more will run, so there is no engine to save
		wait = watchInterval
	}
	select {
	case <-done:
		js.vm.ClearInterrupt()
		js.stopped.Store(false)
	case <-time.After(wait):
		js.callingOut.Lock()
		js.abandoned = true
		js.callingOut.Unlock()
	}
	return err
}

// callOut calls a Func, unless the code has been abandoned: what the Func reads is
// then in other hands.
func (js *bridge) callOut(f *Func, args []sym.Value) (sym.Value, error) {
	js.callingOut.Lock()
	defer js.callingOut.Unlock()
	if js.abandoned {
		return sym.Value{}, context.Canceled
	}
	return f.Call(args, nil)
}

func supervise(ctx context.Context, limit time.Duration, done <-chan error) (finished bool, err error) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	start := time.Now()
	var floor uint64
	for {
		select {
		case err := <-done:
			return true, err
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-ticker.C:
		}
		heap := heapBytes()
		floor = min(cmp.Or(floor, heap), heap)
		if heap-floor > uint64(maxMemory) {
			return false, outOfMemory()
		}
		if time.Since(start) > limit {
			return false, &Error{Message: fmt.Sprintf("JavaScript ran for longer than the limit of %v", limit), OverBudget: true}
		}
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// briefly runs a conversion, which may call a toString or toJSON of the author's.
func (js *bridge) briefly(code func() error) error {
	timer := time.AfterFunc(DefaultTimeLimit, func() { js.vm.Interrupt(context.DeadlineExceeded) })
	defer timer.Stop()
	return js.try(code)
}
