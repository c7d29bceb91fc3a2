package repair

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A rewriter changes a script so that it gives the responses that an attempt did.
// The script hands out each queue's lines in order, so that order is what must
// come right. Beyond that, a new line goes after the response before it.
type rewriter struct {
	*attempt
	draft    *scenario.Draft
	saved    map[int]*scenario.Line // by number
	pristine map[int]*scenario.Line // copies, from before any change

	uses     map[*scenario.Line]*use
	last     map[queue]*scenario.Line
	previous *scenario.Line // that of the latest response in this run
}

// A queue is the lines that the script takes in order.
type queue struct {
	kind         trace.Kind
	conversation string
	openRuns     int // that come before it, since each clears the script
}

// A use is what a line is to give.
type use struct {
	from  *oldResponse // nil for a made-up one
	queue queue
	first *exchange
	times int
}

// kept lists the exchanges that the script is to have. An open run needs none
// after its last old one.
func (a *attempt) kept() []*exchange {
	var needless []*exchange
	for _, run := range a.past.runs {
		if run.Open {
			needless = append(needless, a.tail(run)...)
		}
	}
	return lists.Filter(a.exchanges, func(e *exchange) bool {
		return !slices.Contains(needless, e) && (e.old == nil || !e.old.silent)
	})
}

// rewrite returns the scenario with the attempt's responses.
func (a *attempt) rewrite() *scenario.Draft {
	w := &rewriter{
		attempt: a, draft: a.scenario.Draft(a.job.saved), saved: map[int]*scenario.Line{}, pristine: map[int]*scenario.Line{},
		uses: map[*scenario.Line]*use{}, last: map[queue]*scenario.Line{},
	}
	for _, l := range w.draft.Lines {
		w.saved[l.Number], w.pristine[l.Number] = l, l.Clone()
	}
	kept := a.kept()
	for i, e := range kept {
		if i > 0 && kept[i-1].run != e.run {
			w.previous = nil
		}
		w.previous = w.place(e, kept[:i], kept[i+1:])
	}
	for _, l := range slices.Clone(w.draft.Lines) {
		w.finish(l)
	}
	return w.draft
}

// queueOf returns the queue in which an exchange's line must stand.
func (w *rewriter) queueOf(e *exchange, earlier []*exchange) queue {
	q := w.queueAt(e.run.Line, e.step.kind, e.step.conversation)
	// A line for any session is reached only once those for this one are used up.
	anySession := func(other *exchange) bool {
		return other.origin() != nil && other.step.conversation == e.step.conversation && !strings.Contains(other.origin().Conversation, "/")
	}
	if e.step.kind == trace.Turn && (anySession(e) || e.old == nil && slices.ContainsFunc(earlier, anySession)) {
		q.conversation = e.request.Agent
	}
	return q
}

func (w *rewriter) queueAt(line int, kind trace.Kind, conversation string) queue {
	return queue{kind, conversation, lists.Count(w.past.runs, func(r *oldRun) bool { return r.Open && r.Line < line })}
}

// place finds or makes the line that gives an exchange its response.
func (w *rewriter) place(e *exchange, earlier, later []*exchange) *scenario.Line {
	u := &use{from: e.origin(), queue: w.queueOf(e, earlier), first: e, times: 1}
	if u.from != nil && e.old == nil && !e.contains(e.cue.When) {
		u.from = nil
	}
	last := w.last[u.queue]
	if before := w.uses[last]; before != nil && before.covers(u) {
		before.times++
		return last
	}
	var l *scenario.Line
	switch {
	case u.from == nil:
		l = w.draft.NewResponse(entryOf(e, u.queue.conversation))
		w.insert(l, e, u.queue, later)
	case w.uses[w.saved[u.from.Line]] == nil && w.index(w.saved[u.from.Line]) > w.index(last) && !w.wouldShadow(e, u.queue, later):
		l = w.saved[u.from.Line]
	default:
		l = w.pristine[u.from.Line].Clone()
		w.insert(l, e, u.queue, later)
	}
	w.uses[l], w.last[u.queue] = u, l
	return l
}

func sameLine(a, b *oldResponse) bool { return a == b || a != nil && b != nil && a.Line == b.Line }

// covers reports whether a higher -times would give another use as well.
func (u *use) covers(next *use) bool {
	return sameLine(u.from, next.from) && (next.first.old != nil || next.first.run == u.first.run) &&
		sameResponse(u.first.cue, next.first.cue)
}

func sameResponse(a, b providers.Cue) bool {
	return a.Text == b.Text && a.ExitCode == b.ExitCode && a.Failure == b.Failure && a.Stderr == b.Stderr &&
		slices.Equal(a.Calls, b.Calls) && a.Refused == b.Refused && a.Cut == b.Cut && a.Status == b.Status
}

// wouldShadow reports whether a line with -always would keep later ones from being reached.
func (w *rewriter) wouldShadow(e *exchange, q queue, later []*exchange) bool {
	return e.origin().Cue.Always && !e.origin().Follows && slices.ContainsFunc(later, func(other *exchange) bool {
		return other.step.kind == q.kind && (other.step.conversation == q.conversation || other.request.Agent == q.conversation) &&
			(!sameLine(other.origin(), e.origin()) || !sameResponse(other.cue, e.cue))
	})
}

func entryOf(e *exchange, conversation string) *trace.Entry {
	if e.step.kind == trace.Turn {
		seam := providers.Recorder{Host: e.script(conversation).Host(nil)}
		_, _ = seam.Prompt(context.Background(), providers.Prompt{Agent: conversation}) // the entry has any failure
		return &seam.Entries[0]
	}
	return &trace.Entry{
		Kind: e.step.kind, Response: e.cue.Text, Failure: e.cue.Failure,
		Options: []trace.Option{{Name: "exit", Value: strconv.Itoa(e.cue.ExitCode)}, {Name: "stderr", Value: e.cue.Stderr}},
	}
}

func (w *rewriter) index(l *scenario.Line) int { return slices.Index(w.draft.Lines, l) }

// insert puts a new line in its place.
func (w *rewriter) insert(l *scenario.Line, e *exchange, q queue, later []*exchange) {
	lowest := w.index(w.last[q]) + 1
	at := w.index(w.previous) + 1
	if w.previous == nil {
		at = w.startOf(e.run)
	}
	// It must come before the lines of its queue that are yet to be used, or are spare.
	for _, o := range w.past.responses {
		needed := o.optional() || slices.ContainsFunc(later, func(next *exchange) bool { return next.old == o })
		if i := w.index(w.saved[o.Line]); needed && i >= lowest && i < at && w.queueOfOld(o) == q {
			at = w.aboveComments(i)
		}
	}
	w.draft.Lines = slices.Insert(w.draft.Lines, max(at, lowest), l)
}

// queueOfOld returns the queue of a saved line, once it is renamed.
func (w *rewriter) queueOfOld(o *oldResponse) queue {
	return w.queueAt(o.Line, o.Kind, w.newName(o.Conversation))
}

// startOf returns the place for the first response of a run.
func (w *rewriter) startOf(run *oldRun) int {
	first, earlier := run.Line, w.past.runBefore(run.Line-1)
	for _, l := range w.draft.Lines {
		starts := slices.Contains([]string{"reply", "answer", "result", "agent", "invariant"}, l.Word)
		if starts && l.Number > 0 && (earlier == nil || l.Number > earlier.Line) {
			first = min(first, l.Number)
		}
	}
	return w.aboveComments(w.index(w.saved[first]))
}

// aboveComments moves up past a line's comments, unless they open the file.
func (w *rewriter) aboveComments(at int) int {
	for i := at; i > 0; i-- {
		if !w.draft.Lines[i-1].IsComment() {
			return i
		}
	}
	return at
}

// finish brings a line into line with its use.
func (w *rewriter) finish(l *scenario.Line) {
	u := w.uses[l]
	if u == nil {
		w.finishUnused(l)
		return
	}
	if u.from == nil {
		l.SetTimes(u.times)
		return
	}
	l.Rename(func(string) string { return u.queue.conversation })
	cue := u.from.Cue
	if slices.ContainsFunc(w.exchanges, func(e *exchange) bool {
		return len(e.fields) > 0 && sameLine(e.origin(), u.from) && sameResponse(e.cue, u.first.cue)
	}) {
		w.draft.SetTexts(l, cue, u.first.cue)
	}
	mayBeLeft := l.Number > 0 && w.last[u.queue] == l && (cue.Always || (cue.Spare || u.from.run.Open) && u.times <= l.Times())
	if !mayBeLeft && !u.from.Follows {
		l.SetTimes(u.times)
	}
}

// finishUnused drops a line, or keeps one that may stay unused ready for its day.
func (w *rewriter) finishUnused(l *scenario.Line) {
	o := lists.Find(w.past.responses, func(o *oldResponse) bool { return o.Line == l.Number && !o.silent })
	if o == nil {
		return
	}
	q := w.queueOfOld(o)
	mayStay := o.Cue.Spare || o.Cue.Always || o.run.Open
	if inTheWay := w.index(l) < w.index(w.last[q]) && !o.Follows; !mayStay || inTheWay {
		w.draft.Remove(l)
		return
	}
	l.Rename(w.newName)
	for _, e := range w.exchanges {
		if len(e.fields) == 0 || e.origin().Kind != o.Kind || e.origin().Conversation != o.Conversation {
			continue
		}
		mended, changes := w.mend(o.Cue, e)
		if slices.EqualFunc(changes, e.fields, func(a, b fieldChange) bool { return a.from == b.from && a.to == b.to }) {
			w.draft.SetTexts(l, o.Cue, mended)
			return
		}
	}
}

// newName returns what a conversation is now called. One that the attempt did not
// come to follows its agent, if that is renamed and gone.
func (a *attempt) newName(conversation string) string {
	agent, _, _ := strings.Cut(conversation, "/")
	name := conversation
	for _, e := range a.exchanges {
		asked := e.request.Conversation()
		if asked == conversation || e.request.Agent == conversation {
			return conversation
		}
		if !e.renamed() {
			continue
		}
		oldAgent, _, hasSession := strings.Cut(e.old.Conversation, "/")
		switch {
		case e.old.Conversation == conversation && hasSession:
			name = asked
		case e.old.Conversation == conversation:
			name = e.request.Agent
		case name == conversation && oldAgent == agent && !a.hasAgent(e.run, agent):
			name = e.request.Agent + conversation[len(agent):]
		}
	}
	return name
}
