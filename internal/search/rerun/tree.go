package rerun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/trace"
)

// A tree holds what the workflow did after each sequence of responses so far. It
// spares the run of a path that another has already taken, and shows a workflow
// that does not do the same thing twice.
type tree struct {
	root     *node
	requests int
	texts    map[string]string // each once, since most prompts come again and again
}

// A node is a request, or the end of a run if it has no menu.
type node struct {
	event
	menu *menu
	next map[string]*node // by the key of a response
}

// An event is what a workflow does next: a request, or its ending.
type event struct {
	request trace.Entry
	ending  string
}

// An edge is a response to one request.
type edge struct {
	from *node
	key  string
}

// follow returns a path's route. If no run has taken all of it, it returns the edge at which it leaves the tree.
func (t *tree) follow(p path) (*route, edge) {
	r, last := &route{path: p}, edge{}
	n := t.root
	for ; n != nil && n.menu != nil; n = n.next[last.key] {
		response := n.menu.baselines[p.baseline]
		if len(r.taken) < len(p.responses) {
			response = p.responses[len(r.taken)]
		}
		r.taken, r.menus, last = append(r.taken, response), append(r.menus, n.menu), edge{n, response.key}
		r.requests = append(r.requests, &n.request)
	}
	if n == nil {
		return nil, last
	}
	return r, edge{}
}

// add puts a run in the tree. An error tells where it first differs from an earlier
// run that had the same responses.
func (t *tree) add(r *run) error {
	t.root = t.node(t.root, r, 0)
	for i, n := 0, t.root; ; i++ {
		if err := n.differs(r.event(i), r.steps[:i]); err != nil || i == len(r.steps) {
			return err
		}
		key := r.steps[i].response.key
		n.next[key] = t.node(n.next[key], r, i+1)
		n = n.next[key]
	}
}

// node returns the one that there is, or else a new one for a run's event.
func (t *tree) node(known *node, r *run, i int) *node {
	if known != nil {
		return known
	}
	n := &node{event: r.event(i)}
	n.request.Request = t.shared(n.request.Request)
	for j := range n.request.Options {
		n.request.Options[j].Value = t.shared(n.request.Options[j].Value)
	}
	if i < len(r.steps) {
		n.menu, n.next = r.steps[i].menu, map[string]*node{}
	}
	if n.request.Kind != "" {
		t.requests++
	}
	return n
}

func (t *tree) shared(text string) string {
	if _, known := t.texts[text]; !known {
		t.texts[text] = text
	}
	return t.texts[text]
}

// differs returns an error if the same steps led to another event than e.
func (e event) differs(other event, after []step) error {
	a, b := e.request, other.request
	if e.ending == other.ending && a.Kind == b.Kind && a.Agent == b.Agent && a.Request == b.Request && slices.Equal(a.Options, b.Options) {
		return nil
	}
	where := "its first request"
	if len(after) > 0 {
		where = fmt.Sprintf("what follows response %d (%s)", len(after), after[len(after)-1].response.to)
	}
	first, second := e.String(), other.String()
	if a.Kind == b.Kind && a.Agent == b.Agent && a.Kind != "" {
		was, is := firstDifference(linesOf(a), linesOf(b))
		first, second = first+": "+was, second+": "+is
	}
	return fmt.Errorf("the program is not deterministic: with the same responses, two runs differ in %s\n  one run: %s\n  another: %s\n"+
		"List what varies, such as a time or an id, under mask; if it changes what the program does, fix it with a prop or under env", where, first, second)
}

func (e event) String() string {
	if e.request.Kind == "" {
		return e.ending
	}
	return siteOf(&e.request)
}

func linesOf(e trace.Entry) []string {
	return append(lists.Map(e.Options, func(o trace.Option) string { return o.Name + ": " + o.Value }), e.Request)
}

// firstDifference returns the words around the first place at which two texts differ.
func firstDifference(a, b []string) (inA, inB string) {
	const before, width = 40, 120
	x, y := []rune(strings.Join(a, "\n")), []rune(strings.Join(b, "\n"))
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	from := max(0, same-before)
	return words.Excerpt(string(x[from:]), width), words.Excerpt(string(y[from:]), width)
}
