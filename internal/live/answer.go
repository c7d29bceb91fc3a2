package live

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// The answers about an unresolved effect.
const (
	retry = "retry"
	// MoveOn leaves a graph's check without a result, as if it had crashed.
	MoveOn = "move-on"
)

// An Answer is for the question at which a run is suspended, and for no later one.
type Answer struct {
	// Text is JSON, the word retry or move-on, or a reply typed by hand, as the question's kind demands.
	Text string
	// Seq must be the question's, and may be left out only for a run's first. It keeps
	// an answer that was sent twice, or by two people, from landing on the question after.
	Seq int
}

var errEmptyAnswer = errors.New("the answer is empty")

// misfit says why an answer is not for the waiting question, or returns nil.
func (a *Answer) misfit(q *Question) error {
	switch {
	case q == nil:
		return errors.New("the run was not waiting for an answer")
	case a.Seq == 0 && q.followsAnswer:
		return errors.New("this is not the run's first question, so the answer must name it with --seq; read the question first")
	case a.Seq != 0 && a.Seq != q.Seq:
		return errors.New("the answer is for another question than the one that is waiting")
	case q.Kind != Unresolved:
		return nil
	case q.Offers(MoveOn) && names(a.Text, MoveOn):
		return nil
	case q.Offers(MoveOn) && !names(a.Text, retry):
		return errors.New("an unresolved check takes only the answer retry or move-on")
	case !names(a.Text, retry):
		return errors.New("an unresolved effect takes only the answer retry")
	case len(q.Withheld) > 0:
		return fmt.Errorf("the decision %s is withheld: %s", retry, q.Withheld[0].Note)
	}
	return nil
}

// CheckAnswer returns an answer as compact JSON, or says why a question cannot take it.
func CheckAnswer(q providers.Question, text string) (string, error) {
	text = value.TrimSpace(text)
	if text == "" {
		return "", errEmptyAnswer
	}
	if names(text, retry) && slices.ContainsFunc(q.Offered, func(d providers.Decision) bool { return d.Name == retry }) {
		text = DecisionAnswer(retry)
	}
	answer, err := value.Parse(text)
	if err != nil {
		return "", fmt.Errorf("the answer is not JSON: %w", err)
	}
	decision := value.At(answer, "decision")
	for _, d := range q.Withheld {
		if decision == d.Name {
			return "", fmt.Errorf("the decision %s is withheld: %s", d.Name, d.Note)
		}
	}
	if q.Schema != "" {
		if err := validate(q.Schema, answer); err != nil {
			return "", err
		}
	}
	return value.JSON(answer), nil
}

func validate(schemaJSON string, answer value.Value) error {
	written, err := value.Parse(schemaJSON)
	if err != nil {
		return err
	}
	s, err := schema.Compile(written)
	if err != nil {
		return err
	}
	if issues := s.Validate(answer); len(issues) > 0 {
		return fmt.Errorf("the answer is not valid: %s", schema.Summary(issues))
	}
	// A lax schema must not turn silence into a decision. One with no fields
	// asks only for an acknowledgement, which {} is.
	if object, ok := answer.(*value.Object); blank(answer) || ok && object.Len() == 0 && value.SchemaProperties(written).Len() > 0 {
		return errEmptyAnswer
	}
	return nil
}

func blank(answer value.Value) bool {
	text, ok := answer.(string)
	return answer == nil || ok && value.TrimSpace(text) == ""
}

// DecisionAnswer returns the answer that takes one of a gate's decisions.
func DecisionAnswer(name string) string { return value.JSON(value.ObjectOf("decision", name)) }

// names reports whether an answer is a decision, as a bare word or as JSON.
func names(text, decision string) bool {
	text = value.TrimSpace(text)
	answer, _ := value.Parse(text)
	return text == decision || answer == decision || value.Equal(answer, value.ObjectOf("decision", decision))
}
