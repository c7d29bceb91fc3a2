package confine

import (
	"maps"
	"time"
)

const (
	// gap is how long a program must have slept to count as waiting. It bridges
	// the shortest timers, with which event loops put work off to their next round.
	gap = 2 * time.Millisecond
	// blindGap takes its place where threads cannot be seen.
	blindGap = 100 * time.Millisecond
	// A program that has had so much of the processor, or been found between two
	// ticks so often, while it waits for a response, is taken never to sleep.
	restlessTime  = 3 * time.Second
	restlessLooks = 100
)

// A Watch follows a started program's use of time. It is for one goroutine.
type Watch struct {
	box     *Box
	looked  time.Time
	threads map[thread]usage
	events  int64

	// Spent is how long the program has run, less the time for which a loaded
	// machine kept it waiting. Idle is the part since it last did anything.
	Spent, Idle time.Duration
	awaited     bool          // whether the program has wanted a response since its last
	ran         time.Duration // since it first did
	ticks       int           // likewise
}

// A thread is named by its process and its own id.
type thread struct{ process, id int }

// Watch begins to follow the program.
func (b *Box) Watch() *Watch { return &Watch{box: b, looked: time.Now()} }

// Restart says that the program has been given a response. The time that it
// waited for that is not its own.
func (w *Watch) Restart() { w.looked, w.Idle, w.awaited = time.Now(), 0, false }

// Pause returns the time to let pass before the next [Watch.Settled], for a program
// that wants a response. The work that led up to its request does not lengthen that.
func (w *Watch) Pause() time.Duration {
	if !w.awaited {
		w.awaited, w.ran, w.ticks = true, 0, 0
	}
	return min(gap+w.ran/4, 50*time.Millisecond)
}

// Settled reports whether the program can only wait: since the last look none of
// its threads has run or is ready to, and all that it sent has been dealt with.
func (w *Watch) Settled() bool {
	slept, asleep := time.Since(w.looked) >= gap, w.box.asleep(w.threads)
	still := w.look()
	if asleep && !still {
		w.ticks++
	}
	events, drained := w.box.drained()
	if events != w.events {
		w.events, w.Idle = events, 0
		return false
	}
	if !w.box.State().Guards.Processes {
		return drained && w.Idle >= blindGap
	}
	restless := w.awaited && (w.ran > restlessTime || asleep && w.ticks > restlessLooks)
	return drained && (slept && asleep && still || restless)
}

// look brings the times up to date, and reports whether no thread has run.
func (w *Watch) look() (still bool) {
	threads, now := w.box.usage(), time.Now()
	var ran, starved time.Duration
	for t, u := range threads {
		ran += u.ran - w.threads[t].ran
		starved = max(starved, u.starved-w.threads[t].starved)
	}
	passed := now.Sub(w.looked)
	spent := max(passed-starved, min(passed, ran)) // threads that starve each other earn no time
	still = maps.Equal(threads, w.threads)
	w.looked, w.threads, w.Spent, w.ran = now, threads, w.Spent+spent, w.ran+ran
	if w.Idle += spent; !still {
		w.Idle = 0
	}
	return still
}
