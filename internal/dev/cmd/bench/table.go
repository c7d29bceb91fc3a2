//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A row is one target, and how rehearse stands against it.
type row struct{ work, ours, other, ratio, target, result string }

const notMeasured = "not measured"

// atMost completes a row whose ratio may not exceed a limit.
func (r row) atMost(ratio, limit float64) row {
	r.ratio, r.target = figure(ratio)+"×", fmt.Sprintf("at most %g×", limit)
	return r.withResult(ratio <= limit)
}

// atLeast completes a row whose ratio must reach a limit. The word says which way it points.
func (r row) atLeast(ratio, limit float64, word string) row {
	r.ratio, r.target = figure(ratio)+"× "+word, fmt.Sprintf("%g× %s", limit, word)
	return r.withResult(ratio >= limit)
}

func (r row) withResult(met bool) row {
	r.result = "**missed**"
	if met {
		r.result = "met"
	}
	return r
}

func table(rows []row) string {
	var out strings.Builder
	out.WriteString("| Work | rehearse | Beside | Ratio | Target | Result |\n|---|---|---|---|---|---|\n")
	for _, r := range rows {
		fmt.Fprintf(&out, "| %s |\n", strings.Join([]string{r.work, r.ours, r.other, r.ratio, r.target, r.result}, " | "))
	}
	return out.String()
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
