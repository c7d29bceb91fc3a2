// Package meter counts the prompts that reach live agents, so that a receipt
// reports a measurement and not a promise.
package meter

import (
	"context"
	"sync/atomic"
)

type key struct{}

// Start returns a context under which prompts are counted, and a function that
// reads the count.
func Start(ctx context.Context) (metered context.Context, calls func() int) {
	count := new(atomic.Int64)
	return context.WithValue(ctx, key{}, count), func() int { return int(count.Load()) }
}

// Count records one prompt. Whatever sends a prompt to a live agent calls it first.
func Count(ctx context.Context) {
	if count, ok := ctx.Value(key{}).(*atomic.Int64); ok {
		count.Add(1)
	}
}
