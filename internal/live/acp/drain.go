package acp

import (
	"context"
	"fmt"
	"time"
)

// A chunk carries no turn number, so one that is late must show up before the
// next prompt goes out. ACP has no way to demand that. The nearest is a sync: a
// request that no agent knows, which the protocol obliges it to refuse. An agent
// that does one thing at a time refuses it only after all that it had left to
// say. One that sends from a timer is caught only by waiting.
const (
	syncMethod = "_rehearse/sync"
	syncID     = "1000000000" // far above the SDK's, which count from 1
)

// drain gives late chunks their chance to arrive, and reports whether the
// agent is idle. One that is still busy must not get another prompt.
func (c *conversation) drain(ctx context.Context, quiet time.Duration) (idle bool) {
	if c.scripted {
		return true
	}
	answered := c.sync()
	if wait(c.wire.broken, quiet) || answered == nil {
		return true
	}
	select {
	case <-answered:
	case <-c.wire.broken:
	case <-c.rpc.Done(): // its output has ended, which the next turn reports
	case <-ctx.Done():
		return wait(answered, c.patience.Stop)
	case <-time.After(c.patience.Busy):
		return false
	}
	return true
}

// hearOut drains until no more text comes. An agent that goes on for longer than it
// may be busy has given no whole reply.
func (c *conversation) hearOut(ctx context.Context, before int) (idle bool, err error) {
	for start := time.Now(); ; {
		idle = c.drain(ctx, c.patience.Quiet)
		switch now := c.wire.received(); {
		case now == before || c.scripted || !idle:
			return idle, nil
		case time.Since(start) > c.patience.Busy+c.patience.Quiet:
			return false, fmt.Errorf("it was still sending text %s after it had ended its turn", c.patience.Busy)
		default:
			before = now
		}
	}
}

// sync sends one, and returns what is closed at its response. That is nil for an
// agent that has not answered the last, and so would keep us waiting for nothing.
func (c *conversation) sync() <-chan struct{} {
	answered := c.wire.awaitSync()
	if answered == nil {
		return nil
	}
	sent := make(chan struct{})
	go func() { // the write blocks for as long as the agent does not read
		defer close(sent)
		_, _ = fmt.Fprintf(c.process.stdin, `{"jsonrpc":"2.0","id":%s,"method":%q,"params":{}}`+"\n", syncID, syncMethod)
	}()
	wait(sent, c.patience.Stop)
	return answered
}

// awaitSync expects the response to a sync, unless one is still to come.
func (w *wire) awaitSync() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.synced != nil {
		return nil
	}
	w.synced = make(chan struct{})
	return w.synced
}
