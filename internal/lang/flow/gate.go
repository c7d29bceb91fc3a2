package flow

import (
	"context"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// stoppedOutcome ends a run whose gate has nothing left to offer.
const stoppedOutcome = "stopped"

// A choice is a decision, and what would come of it now.
type choice struct {
	name string
	routePlan
}

// askForRetry stops the run short of a route that would run an unresolved check
// again, where no gate is there to offer that.
func (m *machine) askForRetry(check *Step, route *Route) {
	m.phase, m.route = asking, route
	m.text = fmt.Sprintf("The check %s is unresolved: it ended with no result. Run it again?", check.Name)
}

// atGate tells a gate's own question from one that askForRetry put.
func (m *machine) atGate() bool { return m.route == nil }

// choices plans the route of every decision that the person has before them.
func (m *machine) choices(ctx context.Context) ([]choice, error) {
	var choices []choice
	retry := m.route
	if m.atGate() {
		retry = m.retry
		for _, r := range m.step.Decisions {
			choices = append(choices, choice{r.Label, routePlan{route: r}})
		}
	}
	if retry != nil {
		choices = append(choices, choice{retryDecision, routePlan{route: retry}})
	}
	for i := range choices {
		var err error
		if choices[i].routePlan, err = m.planRoute(ctx, choices[i].route); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

func (m *machine) question(choices []choice) providers.Question {
	q := providers.Question{Message: m.text}
	names := value.NewArray()
	for _, c := range choices {
		decision := providers.Decision{Name: c.name, Note: m.note(c.routePlan)}
		if c.blocked() {
			q.Withheld = append(q.Withheld, decision)
		} else {
			q.Offered, names.Items = append(q.Offered, decision), append(names.Items, c.name)
		}
	}
	if q.Offered == nil { // an enum cannot be empty, and accept refuses these
		for _, d := range q.Withheld {
			names.Items = append(names.Items, d.Name)
		}
	}
	q.Schema = `{"type":"object","properties":{"decision":{"type":"string","enum":` + value.JSON(names) + `}},"required":["decision"],"additionalProperties":false}`
	return q
}

func (m *machine) ask(ctx context.Context) error {
	choices, err := m.choices(ctx)
	if err != nil {
		return err
	}
	q := m.question(choices)
	if q.Offered == nil && !slices.ContainsFunc(choices, choice.paused) {
		return m.giveUp(choices)
	}
	m.site = m.siteOf(q.Schema)
	answer, err := m.in.Seam.Ask(ctx, q)
	if err != nil {
		return err
	}
	taint := m.in.Tracker.Response(m.site).Field(decisionField)
	for _, d := range q.Offered {
		m.in.Tracker.Compare(taint, d.Name, false, m.step.Pos)
	}
	chosen, err := m.accept(ctx, answer, choices)
	if err != nil {
		return err
	}
	m.held, m.retry = nil, nil
	if m.atGate() {
		fields := binding{value: value.NewObject(1)}
		fields.set(decisionField, chosen.name, taint)
		m.leave(fields, chosen.route)
	} else {
		m.choose(chosen.route)
	}
	return m.take(chosen.routePlan)
}

// accept returns the choice that an answer names. It refuses any other answer
// with a suspension, which leaves the run at its question.
func (m *machine) accept(ctx context.Context, answer providers.Answer, choices []choice) (choice, error) {
	parsed, _ := value.Parse(answer.JSON) // what is no JSON has no decision either
	object, _ := parsed.(*value.Object)
	name, named := value.At(object, decisionField).(string)
	why := fmt.Sprintf("there is no decision %q", name)
	if named = named && object.Len() == 1; !named {
		why = `it is not of the form {"decision": NAME}`
	}
	var offered []string
	for _, c := range choices {
		if named && c.name == name {
			// Automation may have been stopped while the question was out.
			if !c.blocked() {
				var err error
				if c.routePlan, err = m.planRoute(ctx, c.route); err != nil || !c.blocked() {
					return c, err
				}
			}
			why = fmt.Sprintf("%s is withheld, because %s", name, m.note(c.routePlan))
		} else if !c.blocked() {
			offered = append(offered, c.name)
		}
	}
	if offered != nil {
		why += "; answer " + words.List(offered, "or")
	}
	return choice{}, providers.Suspend(fmt.Sprintf("the answer at %s is refused: %s", m.step.Name, why))
}

// giveUp ends a run that has no decision left, and records why each is withheld.
func (m *machine) giveUp(choices []choice) error {
	for _, c := range choices {
		if err := m.in.Seam.Route(c.transition(m.step)); err != nil {
			return err
		}
	}
	m.finish(stoppedOutcome)
	return nil
}
