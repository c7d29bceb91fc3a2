//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/words"
)

// A row is what some work costs rehearse, and what there is to compare that with.
type row struct {
	work   string
	cost   cost
	beside string
}

func table(rows []row) string {
	var out strings.Builder
	out.WriteString(words.MarkdownHeader("Work", "CPU", "Memory", "Beside"))
	for _, r := range rows {
		peak := "" // of work that is only a part of its process
		if r.cost.Peak > 0 {
			peak = size(r.cost.Peak)
		}
		out.WriteString(words.MarkdownRow(r.work, duration(r.cost.CPU), peak, r.beside))
	}
	return out.String()
}

func (c cost) String() string { return duration(c.CPU) + ", " + size(c.Peak) }

// versus gives a peer's CPU time, and its ratio to ours.
func versus(peer string, theirs, ours time.Duration) string {
	return fmt.Sprintf("%s: %s (%s×)", peer, duration(theirs), figure(ratio(theirs, ours)))
}

// figure writes a number to about three digits, and never with an exponent.
func figure(x float64) string {
	decimals := 0
	for limit := 100.0; x < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(ratio(d, time.Millisecond)) + " ms"
	}
	return figure(ratio(d, time.Microsecond)) + " µs"
}

const (
	kilobyte = 1000
	megabyte = 1000 * kilobyte
)

func size(bytes int64) string {
	if bytes >= megabyte {
		return figure(ratio(bytes, megabyte)) + " MB"
	}
	return figure(ratio(bytes, kilobyte)) + " kB"
}

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }
