package flow

import "github.com/rehearse/rehearse/providers"

// The outcomes of a transition, as traces spell them.
const (
	Admitted          = "admitted"           // the route was taken
	Limit             = "limit"              // its repeats were used up, so it led to atLimit
	VisitLimit        = "visit-limit"        // the run's visits were used up
	AutomationStopped = "automation-stopped" // a person had stopped automated steps
)

// retryDecision is what a person answers to run an unresolved check again.
const retryDecision = "retry"

// A tally counts what has run.
type tally struct {
	visits  int
	repeats []int // by Route.counter
}

// A routePlan is what would come of taking a route now.
type routePlan struct {
	route   *Route
	to      *Step // where it leads or, if it is blocked, would have led
	outcome string
	repeats int // the route's counter afterwards
}

// planRoute is the one place that decides what comes of a route. Transitions and
// the offers of gates both ask it, so they cannot disagree. It changes nothing,
// and asks stopped only about a route into an automated step.
func (g *Graph) planRoute(r *Route, t tally, stopped func() (bool, error)) (routePlan, error) {
	s := routePlan{route: r, to: g.current(r.To.Step), outcome: Admitted}
	if r.Repeat {
		if s.repeats = t.repeats[r.counter]; s.repeats >= r.Max {
			s.to, s.outcome = g.current(r.AtLimit.Step), Limit
		}
	}
	if s.to.Kind.Automated() {
		switch braked, err := stopped(); {
		case err != nil:
			return s, err
		case braked:
			s.outcome = AutomationStopped
		case t.visits >= g.MaxVisits:
			s.outcome = VisitLimit
		}
	}
	if r.Repeat && s.outcome == Admitted {
		s.repeats++
	}
	return s, nil
}

// blocked reports whether the route leads nowhere.
func (s routePlan) blocked() bool { return s.outcome == VisitLimit || s.outcome == AutomationStopped }

// paused reports whether the route is blocked only until a person says otherwise.
func (s routePlan) paused() bool { return s.outcome == AutomationStopped }

// count adds a plan that is not blocked.
func (t *tally) count(s routePlan) {
	if s.route.Repeat {
		t.repeats[s.route.counter] = s.repeats
	}
	for _, r := range s.to.restarts {
		t.repeats[r.counter] = 0
	}
	if s.to.Kind.Automated() {
		t.visits++
	}
}

func (s routePlan) transition(from *Step) providers.Transition {
	t := providers.Transition{Route: s.route.Path, Outcome: s.outcome, Repeats: s.repeats, Max: s.route.Max}
	if from != nil {
		t.From = from.Name
	}
	if !s.blocked() {
		t.To = s.to.Name
	}
	return t
}
