package rerun

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/trace"
)

// A baseline gives each request its plain response.
type baseline int

const (
	low baseline = iota
	high
	// scripted is no baseline: the run is ended at the first request that its path leaves open.
	scripted
)

// A path says which responses a run gets: those up to its last change, and then its baseline's.
type path struct {
	responses []*response
	baseline  baseline
}

// A route is a path that has been followed to its end.
type route struct {
	path
	taken    []*response    // from the start to the end
	menus    []*menu        // from which each was taken
	requests []*trace.Entry // to which each was given
	// novel says that no earlier route had the same requests in the same order.
	novel bool
}

// A fork is a place on a route, and the responses that could be given there instead.
type fork struct {
	from    *route
	at      int
	instead []*response
}

// forks lists the ways to make one more change. It comes after the route's own
// changes, so that each path is made once, or it adds a call to the last of them.
func (r *route) forks(menus *menus) (forks []fork) {
	for at := max(0, len(r.responses)-1); at < len(r.taken); at++ {
		m, taken := r.menus[at], r.taken[at]
		if longer := menus.withAnotherCall(m, taken); len(longer) > 0 {
			forks = append(forks, fork{r, at, longer})
		}
		if at >= len(r.responses) {
			forks = append(forks, fork{r, at, m.changes[r.baseline]})
		}
	}
	return forks
}

// declines returns the paths that say no to one of the questions about a reply with several
// calls, if that reply is the route's last change. They count as no further change: with
// yes to every question, no run could show that an answer went to the wrong call.
func (r *route) declines() (paths []path) {
	last := len(r.responses) - 1
	if last < 0 || len(r.taken[last].reply.Calls) < 2 {
		return nil
	}
	for at := last + 1; at < len(r.taken) && r.menus[at].turn == nil; at++ {
		if others := r.menus[at].changes[r.baseline]; r.menus[at].to == questionSite && len(others) > 0 {
			no := cmp.Or(lists.Find(others, func(answer *response) bool { return isNegative(answer.line) }), others[0])
			paths = append(paths, path{append(slices.Clip(r.taken[:at]), no), r.baseline})
		}
	}
	return paths
}

// outage returns the path on which an agent or a command that has failed twice in a row
// fails once more, if the route ends its changes so. That counts as no further change:
// what lies after a loop of three attempts would otherwise be past the usual bound.
func (r *route) outage() []path {
	const longest = 10
	last := len(r.responses) - 1
	if last < 0 || r.taken[last].failure() == "" {
		return nil
	}
	failed, request := r.taken[last], r.requests[last]
	isRetry := func(at int) bool {
		return r.taken[at].to == failed.to && (request.Kind == trace.Turn || r.requests[at].Request == request.Request)
	}
	isAlike := func(other *response) bool { return other.failure() == failed.failure() }
	inARow := 0
	for at := last; at >= 0 && (!isRetry(at) || isAlike(r.taken[at])); at-- {
		if isRetry(at) {
			inARow++
		}
	}
	for at := last + 1; at < len(r.taken) && inARow >= 2 && inARow < longest; at++ {
		if again := lists.Find(r.menus[at].changes[r.baseline], isAlike); isRetry(at) && again != nil {
			return []path{{append(slices.Clip(r.taken[:at]), again), r.baseline}}
		}
	}
	return nil
}

// A level is all the paths that have one more change than some routes.
type level struct {
	novel, familiar []fork
	size            int
}

func (l *level) add(r *route, menus *menus) {
	for _, f := range r.forks(menus) {
		if l.size += len(f.instead); r.novel {
			l.novel = append(l.novel, f)
		} else {
			l.familiar = append(l.familiar, f)
		}
	}
}

// paths yields the likeliest first: those that go on from a route which did something
// new, and at every fork the first response before the second at any.
func (l *level) paths() iter.Seq[path] {
	return func(yield func(path) bool) {
		for _, forks := range [][]fork{l.novel, l.familiar} {
			forks = slices.Clone(forks)
			for rank := 0; len(forks) > 0; rank++ {
				forks = slices.DeleteFunc(forks, func(f fork) bool { return rank >= len(f.instead) })
				for _, f := range forks {
					if !yield(path{append(slices.Clip(f.from.taken[:f.at]), f.instead[rank]), f.from.baseline}) {
						return
					}
				}
			}
		}
	}
}

// lot is a number by which paths are dealt to shards. It leaves out the baseline, so
// that two paths which turn out to be one run fall to the same shard.
func (p path) lot() int {
	sum := sha256.New()
	for _, r := range p.responses {
		sum.Write([]byte(r.key))
	}
	return int(binary.BigEndian.Uint32(sum.Sum(nil)) >> 1)
}

// describe returns words that lead a reader to the same run, to follow a message.
func (p path) describe() string {
	if len(p.responses) == 0 {
		return ""
	}
	return "\nThat is after: " + strings.Join(lists.Map(p.responses, (*response).String), "; ")
}
