package live

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// errFault is wrapped by the halt of a run that must not go on, though xmd's would.
var errFault = errors.New("the run was stopped")

func (w *liveHost) notePrinted(f *workflow.Failure) {
	w.printed = cmp.Or(w.printed, f)
	w.explainJoin(f)
}

// admitUnlessFaulty holds back what would act on an error, or tell an agent where the workspace is.
func (w *liveHost) admitUnlessFaulty(e *trace.Entry) error {
	if acts := workflow.IsRequest(e.Kind) || e.Kind == trace.Write; acts && w.printed != nil {
		return &providers.Halt{Err: fmt.Errorf("%w before this %s, since an error was printed: %s\nIf it is meant, put it inside <PrintErrors>",
			errFault, e.Kind, w.printed.Error())}
	}
	if w.authority == nil {
		return nil
	}
	if leak := w.authority.Check(e); leak != nil {
		return &providers.Halt{Err: fmt.Errorf("%w before this %s, which breaks authority: %w\nSend a relative path, or set authority: false in rehearse.yaml",
			errFault, e.Kind, leak)}
	}
	return nil
}

// admitSplice refuses to fill a hole that came from outside, unless the journal
// shows that the run has already gone past it.
func (w *liveHost) admitSplice(hole string) error {
	if w.execution.Replaying() {
		return nil
	}
	return fmt.Errorf("%w, since text from outside holds %s, which would be filled in; "+
		`rebind the prop with <Let as="text" value={props.…} /> and write {text}`, errFault, hole)
}

// endedByFault turns the halt for a fault into the run's failure. The journal
// holds the fault's cause, so a resumed run would only stop there again.
func endedByFault(outcome workflow.Outcome) workflow.Outcome {
	if f := outcome.Failure; f != nil && (errors.Is(f, errFault) || errors.Is(f, providers.ErrUnsafe)) {
		outcome.Status, outcome.Failure = trace.Failed, &workflow.Failure{Pos: f.Pos, Message: f.Message}
	}
	return outcome
}
