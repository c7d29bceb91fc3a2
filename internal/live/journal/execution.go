package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// An Execution is one pass of a workflow over a journal. It answers effects
// from the history while that lasts, and from the host after that.
type Execution struct {
	// Seam is what the workflow runs against.
	Seam *providers.Recorder
	// Retry permits the journal's unresolved effect to begin again, once.
	Retry bool
	// GiveUp makes that effect fail instead, without beginning again.
	GiveUp bool
	// Admit, if set, can halt the pass before anything of a new effect is written.
	Admit func(trace.Entry) error
	// Written, if set, sees each effect when its intent and when its result is written.
	Written func(*Effect)

	history *History
	journal *Journal // nil in a replay
	host    providers.Host
	// interrupted is the run's own context ending, as opposed to a deadline inside the workflow.
	interrupted func() error
	halt        *providers.Halt // once there is one, every later effect gets it too
	next        int             // the index of the effect that comes next
	known       int             // how many effects the workflow must repeat exactly
	intent      Intent          // of the effect that the recorder is passing on
	native      *Native
	daemons     []*daemon
	random      *rand.Rand
	now         time.Time
	over        bool
}

// Execute prepares a pass that continues the journal on host, until ctx ends.
func (j *Journal) Execute(ctx context.Context, host providers.Host) *Execution {
	x := j.Replay(host)
	x.journal, x.interrupted = j, ctx.Err
	return x
}

// Replay prepares a pass that suspends where the history ends. It takes only
// the names of agents, sessions and the working directory from host.
func (h *History) Replay(host providers.Host) *Execution {
	x := &Execution{
		history: h, host: host, known: len(h.Effects),
		random: rand.New(rand.NewPCG(h.Start.Seed, 0)), now: h.Started,
	}
	x.Seam = &providers.Recorder{
		Host:   providers.Host{Agents: agents{host.Agents, x}, Person: person{x}, Shell: shell{x}, Files: files{x}, Brake: brake{x}},
		Before: x.before,
	}
	return x
}

// Now is the run's clock: the time at which the latest effect finished, plus a
// millisecond for each reading since. Every pass sees the same times.
func (x *Execution) Now() time.Time {
	x.now = x.now.Add(time.Millisecond)
	return x.now
}

// Random returns the run's next random number. Every pass sees the same ones.
func (x *Execution) Random() float64 { return x.random.Float64() }

// Past returns the effects that the workflow has got through, and the one that
// the host is performing. It is for the host to call.
func (x *Execution) Past() (past []Effect, current *Effect) {
	return x.history.Effects[:x.next], &x.history.Effects[x.next]
}

// Replaying reports whether the pass has yet to get to an effect that the history holds.
func (x *Execution) Replaying() bool { return x.next < x.known }

// InSession adds the agent's own session to the result of the current turn.
func (x *Execution) InSession(native Native) { x.native = &native }

// Halt returns what stopped the pass, or nil. A workflow that was cleaning up
// at the time may have taken it for a failure of its own.
func (x *Execution) Halt() *providers.Halt { return x.halt }

// Finish ends the pass, and reports a workflow that stopped short of its
// history. What the workflow cleans up after this is left out of the journal,
// and its temporary directories stay for the next pass.
func (x *Execution) Finish() error {
	x.over = true
	if x.next < x.known {
		return &Divergence{Recorded: x.history.Effects[x.next]}
	}
	return nil
}

// before takes each intent from the recorder, so that a journal and a trace
// agree on what makes two effects the same.
func (x *Execution) before(e *trace.Entry) error {
	x.intent = intentOf(e)
	if e.Kind != trace.Route {
		return nil
	}
	_, err := x.effect(context.Background(), x.intent, func() (Result, error) { return Result{}, nil })
	return err
}

// effect returns an effect's recorded result, or performs and records it.
func (x *Execution) effect(ctx context.Context, intent Intent, do func() (Result, error)) (Result, error) {
	if x.halt != nil {
		return Result{}, x.halt
	}
	if err := x.ensureResult(ctx, intent, do); err != nil {
		var ok bool
		if x.halt, ok = errors.AsType[*providers.Halt](err); !ok {
			x.halt = &providers.Halt{Err: err} // no workflow may catch a failure to record
		}
		return Result{}, x.halt
	}
	e := &x.history.Effects[x.next]
	x.next++
	if e.Finished.After(x.now) {
		x.now = e.Finished
	}
	return *e.Result, e.Result.err()
}

// ensureResult sees to it that the history holds the next effect's result.
func (x *Execution) ensureResult(ctx context.Context, intent Intent, do func() (Result, error)) error {
	retry := false
	if x.next < x.known {
		recorded := &x.history.Effects[x.next]
		if !recorded.equal(intent) && !x.sameButForWorkDir(recorded.Intent, intent) {
			return &Divergence{Recorded: *recorded, Asked: &intent}
		}
		if recorded.Result != nil {
			return nil
		}
		x.known = x.next
		if recorded.Unresolved() && x.GiveUp {
			return x.write(record{Type: resultRecord, Seq: recorded.Seq, Result: &Result{Failure: &Failure{Message: cutShort}}})
		}
		if recorded.Unresolved() && !x.Retry {
			return providers.Suspend(fmt.Sprintf("%s began, and no result was recorded; it is repeated only on the answer retry", intent.Describe()))
		}
		retry = recorded.Unresolved() || recorded.Retried
	}
	if x.journal == nil {
		return providers.Suspend("the journal ends here")
	}
	return x.perform(ctx, record{Type: intentRecord, Seq: x.next + 1, Intent: &intent, Retry: retry}, do)
}

// sameButForWorkDir accepts a turn of a stored run whose graph sent the working
// directory as it was, where a graph now writes ".".
func (x *Execution) sameButForWorkDir(recorded, asked Intent) bool {
	if recorded.Kind != trace.Turn || x.host.Files == nil {
		return false
	}
	guard := authority.New(x.host.Files.Root())
	// The prompt's own words still have it as it was, so the two are compared without it.
	recorded.Request, asked.Request = Text(guard.Relative(string(recorded.Request))), Text(guard.Relative(string(asked.Request)))
	return recorded.equal(asked)
}

// NoResult is how a host halts a pass in the middle of an effect, which stays
// unresolved. A plain halt says that the effect never began.
type NoResult struct{ *providers.Halt }

// perform brackets an effect with its intent and its result.
func (x *Execution) perform(ctx context.Context, intent record, do func() (Result, error)) error {
	if err := x.prepare(ctx, intent.Intent); err != nil {
		return err
	}
	if err := x.write(intent); err != nil {
		return err
	}
	x.native = nil
	result, err := do()
	if err != nil && x.interrupted() != nil {
		return providers.Suspend("interrupted during " + intent.Intent.Describe()) // how far it got is unknown
	}
	if lost, ok := errors.AsType[*NoResult](err); ok {
		return lost.Halt
	}
	if halt, halted := errors.AsType[*providers.Halt](err); halted && ctx.Err() == nil {
		if err := x.write(record{Type: heldRecord, Seq: intent.Seq}); err != nil {
			return err
		}
		return halt
	}
	result.Native, result.Failure = x.native, failureOf(err)
	return x.write(record{Type: resultRecord, Seq: intent.Seq, Result: &result})
}

func (x *Execution) prepare(ctx context.Context, intent *Intent) error {
	if x.interrupted() != nil {
		return providers.Suspend("interrupted")
	}
	if x.Admit != nil {
		if err := x.Admit((&Effect{Intent: *intent}).Entry()); err != nil {
			return err
		}
	}
	if intent.harmless() && intent.Kind != trace.Question {
		return nil
	}
	if err := x.journal.Keep(); err != nil || intent.harmless() {
		return err
	}
	return x.reviveDaemons(ctx)
}

func (x *Execution) write(r record) error {
	err := x.journal.append(r)
	if err == nil && x.Written != nil && r.Type != heldRecord {
		x.Written(&x.history.Effects[x.next])
	}
	return err
}

// Reconsider makes the workflow read the brake afresh where it stands, if the
// brake has moved since: a gate then offers what is admissible now, and a route
// that stopped automation held back is planned again.
func (x *Execution) Reconsider(stopped bool) {
	effects := x.history.Effects
	end := len(effects)
	if end > 0 && (effects[end-1].Kind == trace.Route && effects[end-1].Entry().Option("outcome") == "automation-stopped" ||
		effects[end-1].Kind == trace.Question && effects[end-1].Result == nil) {
		end--
	}
	for i := end - 1; i >= 0 && effects[i].Kind == Brake; i-- {
		if effects[i].Result != nil && effects[i].Result.Stopped != stopped {
			x.known = i
		}
	}
}
