package flow

import (
	"context"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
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
	m.text = sym.Of(fmt.Sprintf("The check %s is unresolved: it ended with no result. Run it again?", check.Name))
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
	var q providers.Question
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
	answer, err := m.world.Ask(ctx, m.step.Pos, q, m.text)
	if err != nil {
		return err
	}
	text, err := m.readAnswer(answer, q.Schema)
	if err != nil {
		return err
	}
	chosen, err := m.accept(ctx, text, choices)
	if err != nil {
		return err
	}
	m.held, m.retry = nil, nil
	if m.atGate() {
		fields := sym.Of(value.ObjectOf(decisionField, chosen.name))
		m.leave(fields, chosen.route)
	} else {
		m.choose(chosen.route)
	}
	return m.take(chosen.routePlan)
}

// readAnswer returns the text of an answer. For an unknown one that is either of
// those on offer, or one that stands for all that are refused.
func (m *machine) readAnswer(answer sym.Value, schemaText string) (string, error) {
	path, at := m.in.Path, m.step.Pos
	contract, err := m.answerSchema(schemaText)
	if err != nil {
		return "", err
	}
	parsed, err := path.Parse(answer, at)
	if err != nil || !path.Fits(contract, parsed, at) {
		return sym.Sketch(answer), nil
	}
	m.parsed(answer, contract)
	name, err := path.Require(sym.Field(parsed, decisionField), "the decision", at)
	return value.JSON(value.ObjectOf(decisionField, name)), err
}

// answerSchema compiles each gate's schema once for all runs.
func (w *loaded) answerSchema(text string) (*schema.Schema, error) {
	if compiled, ok := w.answerSchemas.Load(text); ok {
		contract, _ := compiled.(*schema.Schema)
		return contract, nil
	}
	described, _ := value.Parse(text) // which question has written
	contract, err := schema.Compile(described)
	if err == nil {
		w.answerSchemas.Store(text, contract)
	}
	return contract, err
}

// accept returns the choice that an answer names. It refuses any other answer
// with a suspension, which leaves the run at its question.
func (m *machine) accept(ctx context.Context, answer string, choices []choice) (choice, error) {
	parsed, _ := value.Parse(answer) // what is no JSON has no decision either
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
