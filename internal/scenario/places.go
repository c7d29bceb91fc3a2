package scenario

import (
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A locator finds the place in the workflow of each entry of a run's trace.
type locator struct {
	workflow.Observer
	seam   *providers.Recorder
	places []changes.Place
	// latest is the last point that was reached. The text of a prompt or a question may
	// hold elements of its own, so those two are kept apart.
	latest, prompt, question, leftLoop source.Pos
}

// Reach implements [workflow.Observer].
func (l *locator) Reach(point *workflow.Point) {
	l.catchUp()
	switch l.latest = point.Pos; point.Kind {
	case workflow.PromptPoint:
		l.prompt = point.Pos
	case workflow.QuestionPoint:
		l.question = point.Pos
	case workflow.BranchPoint, workflow.LoopExitPoint:
		if last := len(l.places) - 1; last >= 0 && l.seam.Entries[last].Kind == trace.Route {
			l.places[last].At = point.Pos // a route is written down before it is reached
		} else if point.Kind == workflow.LoopExitPoint && l.leftLoop.File == "" {
			l.leftLoop = point.Pos
		}
	}
	l.Observer.Reach(point)
}

// catchUp places the entries that were written since the last point.
func (l *locator) catchUp() {
	for i := len(l.places); i < len(l.seam.Entries); i++ {
		place := changes.Place{At: l.latest, LeftLoop: l.leftLoop}
		switch l.seam.Entries[i].Kind {
		case trace.Agent, trace.Session:
			l.places = append(l.places, place)
			continue
		case trace.Turn:
			place.At = l.prompt
		case trace.Question:
			place.At = l.question
		}
		l.places, l.leftLoop = append(l.places, place), source.Pos{}
	}
}

// finish returns the place of each entry, and then of the run's end.
func (l *locator) finish() []changes.Place {
	l.catchUp()
	return append(l.places, changes.Place{At: l.latest, LeftLoop: l.leftLoop})
}
