package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// maxResponses is the most that a scenario may have, before its repair and after.
const maxResponses = 2000

var errTooLong = fmt.Errorf("it would take more than %d responses, which is the limit of a repair", maxResponses)

// A past is the path that a scenario took before the workflow was edited. The
// script says what the responses were, and a golden what they answered.
type past struct {
	responses []*oldResponse // in the order in which they were given
	runs      []*oldRun
}

type oldRun struct {
	scenario.RunStart
	golden *trace.Trace // nil if it has none
}

// An oldResponse is one use of a line.
type oldResponse struct {
	scenario.Response
	index int     // in the past
	run   *oldRun // the one that it answered, or else the first that could take it
	// asked is nil unless a golden tells.
	asked   *trace.Entry
	wording wording
	// silent stands for the lack of an answer, at which the run was suspended.
	silent bool
}

// optional reports whether the past may have done without the response.
func (o *oldResponse) optional() bool {
	return o.asked == nil && (o.Cue.Spare || o.Cue.Always || o.silent)
}

// serves reports whether the script would give the response to a request.
func (o *oldResponse) serves(e *trace.Entry) bool {
	return o.Kind == e.Kind && (e.Kind != trace.Turn || check.Matches(o.Conversation, e.Agent, e.Session))
}

// A lister notes a scenario's responses and runs, and answers nothing.
type lister struct {
	past
	tooLong bool
}

func (l *lister) Add(r scenario.Response) {
	times := max(r.Cue.Times, 1)
	if l.tooLong = l.tooLong || len(l.responses)+times > maxResponses; l.tooLong {
		return
	}
	for range times {
		l.responses = append(l.responses, &oldResponse{Response: r})
	}
}

func (l *lister) Begin(start scenario.RunStart, script providers.Host) providers.Host {
	run := &oldRun{RunStart: start}
	l.runs = append(l.runs, run)
	if start.Suspends {
		l.responses = append(l.responses, &oldResponse{Response: scenario.Response{Line: start.Line, Kind: trace.Question}, silent: true})
	}
	for _, o := range l.responses {
		o.run = cmp.Or(o.run, run)
	}
	return new(providers.Script).Host(script.Files)
}

func (*lister) End() {}

// readPast reads the past off a scenario and its goldens.
func (j *job) readPast(ctx context.Context) (*past, error) {
	l := new(lister)
	result := j.run(ctx, j.scenario, l)
	if l.tooLong {
		return nil, errTooLong
	}
	p := &l.past
	if len(p.runs) == 0 {
		return p, nil
	}
	for _, o := range p.responses {
		o.run = cmp.Or(o.run, p.runs[len(p.runs)-1])
	}
	for _, c := range result.Checks {
		if run := p.runBefore(c.Pos.Line); run != nil && c.Name == scenario.CheckGolden {
			run.golden = cmp.Or(run.golden, j.golden(&c))
		}
	}
	p.pair()
	for i, o := range p.responses {
		o.index = i
	}
	return p, nil
}

// golden returns the trace with which a check compares, or nil.
func (j *job) golden(c *scenario.Check) *trace.Trace {
	if c.Golden != nil {
		return c.Golden.Expected
	}
	draft := j.scenario.Draft(j.saved)
	text, _ := draft.File(draft.Lines[c.Pos.Line-1].File())
	own, _ := trace.Parse(text) // a golden that cannot be read tells nothing
	return own
}

func (p *past) runBefore(line int) (last *oldRun) {
	for _, run := range p.runs {
		if run.Line <= line {
			last = run
		}
	}
	return last
}

// pair finds the request that each response answered, and sorts the responses so.
// The script may have been edited since a golden was written, and then comes first.
func (p *past) pair() {
	order := map[*oldResponse]int{}
	var said quotable
	inFile := slices.Clone(p.responses)
	for _, run := range p.runs {
		if run.golden == nil {
			continue
		}
		var requests []*trace.Entry
		for i := range run.golden.Entries {
			if e := &run.golden.Entries[i]; workflow.IsRequest(e.Kind) {
				requests = append(requests, e)
			}
		}
		waiting := lists.Filter(inFile, func(o *oldResponse) bool { return o.Line <= run.Line && order[o] == 0 })
		paired, exact := asScripted(requests, waiting)
		if !exact {
			paired = byText(requests, waiting)
		}
		for i, o := range paired {
			wording := said.wording(requests[i].Request)
			said.add(requests[i].Response)
			if o != nil && o.Cue.Always { // it stays for those that come after
				o = new(*o)
				p.responses = append(p.responses, o)
			}
			if o != nil {
				o.asked, o.wording, o.run, order[o] = requests[i], wording, run, len(order)+1
			}
		}
	}
	after := 0
	for _, o := range inFile { // the others keep their places behind those
		after = cmp.Or(order[o], after)
		if order[o] = after; o.optional() && o.run.golden != nil {
			order[o] = maxResponses + 1
		}
	}
	slices.SortStableFunc(p.responses, func(a, b *oldResponse) int {
		return cmp.Or(a.run.Line-b.run.Line, order[a]-order[b], cmp.Compare(unpaired(a), unpaired(b)))
	})
}

func unpaired(o *oldResponse) int {
	if o.asked == nil {
		return 1
	}
	return 0
}

// asScripted gives each request the response that the script would, and reports
// whether the two come out even.
func asScripted(requests []*trace.Entry, waiting []*oldResponse) (paired []*oldResponse, exact bool) {
	waiting = slices.Clone(waiting)
	for _, e := range requests {
		fits := func(o *oldResponse) bool { return o.serves(e) && o.silent == e.Unanswered }
		i := slices.IndexFunc(waiting, func(o *oldResponse) bool { return fits(o) && o.Conversation == e.Conversation() })
		if i < 0 {
			i = slices.IndexFunc(waiting, fits)
		}
		if i < 0 {
			return nil, false
		}
		if paired = append(paired, waiting[i]); !waiting[i].Cue.Always {
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	return paired, !slices.ContainsFunc(waiting, func(o *oldResponse) bool { return !o.optional() })
}

// byText gives each request the response that it got in the golden, or else one
// that may have been made from that by hand.
func byText(requests []*trace.Entry, waiting []*oldResponse) []*oldResponse {
	paired := make([]*oldResponse, len(requests))
	waiting = slices.Clone(waiting)
	same := func(o *oldResponse, e *trace.Entry) bool {
		return o.Kind == e.Kind && (o.Follows || o.Cue.Text == e.Response && slices.Equal(o.Cue.Calls, e.Calls))
	}
	for _, fits := range []func(*oldResponse, *trace.Entry) bool{
		func(o *oldResponse, e *trace.Entry) bool { return same(o, e) && o.serves(e) },
		func(o *oldResponse, e *trace.Entry) bool { return same(o, e) && !o.optional() },
		func(o *oldResponse, e *trace.Entry) bool { return o.serves(e) && !o.optional() },
	} {
		for at, e := range requests {
			i := slices.IndexFunc(waiting, func(o *oldResponse) bool { return paired[at] == nil && o.silent == e.Unanswered && fits(o, e) })
			if i < 0 {
				continue
			}
			if paired[at] = waiting[i]; !waiting[i].Cue.Always {
				waiting = slices.Delete(waiting, i, i+1)
			}
		}
	}
	return paired
}

// complainedOf reports whether a golden holds a validator's message. The reply
// that drew it was then wrong on purpose.
func (p *past) complainedOf(message string) bool {
	return slices.ContainsFunc(p.runs, func(run *oldRun) bool {
		return run.golden != nil && (strings.Contains(run.golden.Outcome.Error+run.golden.Outcome.Output, message) ||
			slices.ContainsFunc(run.golden.Entries, func(e trace.Entry) bool { return strings.Contains(e.Request, message) }))
	})
}
