package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// unset stands in a sentence for a part that has yet to be written.
const unset = "(not set)"

func orUnset(text string) string { return cmp.Or(text, unset) }

var opWords = map[Op]string{
	Eq:       "is",
	Ne:       "is not",
	Lt:       "is less than",
	Le:       "is at most",
	Gt:       "is more than",
	Ge:       "is at least",
	In:       "is one of",
	Contains: "contains",
	Present:  "is present",
	Absent:   "is absent",
}

func (op Op) words() string { return orUnset(opWords[op]) }

// Words returns the condition as a clause, such as `test.passed is true and
// plan.risk is "low"`.
func (c *Condition) Words() string {
	switch {
	case c == nil || c.Group != "" && len(c.Members) == 0:
		return unset
	case c.Group == "":
		return c.termWords()
	}
	clauses := make([]string, len(c.Members))
	for i, member := range c.Members {
		if clauses[i] = member.Words(); member != nil && len(member.Members) > 0 && len(c.Members) > 1 {
			clauses[i] = "(" + clauses[i] + ")"
		}
	}
	if c.Group == All {
		return strings.Join(clauses, " and ")
	}
	return strings.Join(clauses, " or ")
}

func (c *Condition) termWords() string {
	clause := orUnset(c.FieldName) + " " + c.Op.words()
	switch {
	case c.Op == "" || c.Op.operand() == NoValue:
		return clause
	case c.Value == nil:
		return clause + " " + unset
	}
	return clause + " " + orUnset(strings.Join(lists.Map(c.constants(), value.JSON), ", "))
}

// ReadsAs returns the rule in plain sentences, with what each field's absence
// does to it.
func (r *Rule) ReadsAs() string {
	sentences := []string{fmt.Sprintf("If %s, %s.", r.When.Words(), r.To.Words())}
	var names []string
	complete := true
	r.When.walk(func(c *Condition) {
		complete = complete && !slices.Contains(c.Members, nil) && (len(c.Members) > 0 || c.FieldName != "" && c.Op != "")
		if c.Group == "" && !slices.Contains(names, c.FieldName) {
			names = append(names, c.FieldName)
		}
	})
	if !complete {
		return sentences[0]
	}
	byEffect := map[sym.Truth][]string{}
	for _, name := range names {
		effect := r.When.evaluate(func(c *Condition) sym.Truth {
			if c.FieldName != name {
				return sym.Maybe
			}
			return sym.TruthOf(c.Op.matches(nil, c.Value))
		})
		byEffect[effect] = append(byEffect[effect], name)
	}
	clauses := map[sym.Truth]string{
		sym.No:    "the rule does not match",
		sym.Maybe: "the rule's other fields decide",
		sym.Yes:   "the rule matches",
	}
	for effect := sym.No; effect <= sym.Yes; effect++ {
		if names := byEffect[effect]; names != nil {
			sentences = append(sentences, fmt.Sprintf("If %s is absent, %s.", words.List(names, "or"), clauses[effect]))
		}
	}
	return strings.Join(sentences, " ")
}

// Words returns where a route leads, as a clause: "go to review", or for a repeat
// "return to plan at most once (1 repeat, 2 visits); at the limit, go to review".
func (r *Route) Words() string {
	switch {
	case r == nil:
		return "go to " + unset
	case !r.Repeat:
		return "go to " + orUnset(r.To.Name)
	}
	times := fmt.Sprintf("at most %d times (%s)", r.Max, words.Repeats(r.Max))
	switch r.Max {
	case 0:
		times = "at most " + unset + " times"
	case 1:
		times = "at most once (" + words.Repeats(1) + ")"
	}
	return fmt.Sprintf("return to %s %s%s; at the limit, go to %s", orUnset(r.To.Name), times, r.perWords(), orUnset(r.AtLimit.Name))
}

// ReadsAs returns one of a step's routes as a sentence, with the case in which it is taken.
func (r *Route) ReadsAs() string {
	when := "When it has replied"
	switch s := r.From; {
	case slices.Contains(s.Decisions, r):
		when = "If the person decides " + value.JSON(r.Label)
	case r == s.Otherwise && len(s.Rules) == 0:
		when = "Always"
	case r == s.Otherwise:
		when = "If no rule matches"
	case r == s.Unresolved:
		when = "If it crashes or times out"
	case r == s.OnFailure:
		when = "If it fails"
	case s.Kind == Check:
		when = "Whether it passes or fails"
	}
	return fmt.Sprintf("%s, %s.", when, r.Words())
}

func (r *Route) perWords() string {
	if r.Per.Name == "" {
		return ""
	}
	return " per visit to " + r.Per.Name
}

// note says where a decision leads now, or why it is withheld.
func (g *Graph) note(s routePlan) string {
	r := s.route
	switch {
	case s.outcome == AutomationStopped:
		return fmt.Sprintf("automation is stopped, so %s cannot start (%s)", s.to.Name, s.outcome)
	case s.outcome == VisitLimit:
		return fmt.Sprintf("the run has used its %s, so %s cannot start (%s)", words.Count(g.MaxVisits, "visit"), s.to.Name, s.outcome)
	case s.outcome == Limit:
		return fmt.Sprintf("at its limit (%s), so it now leads to %s", words.Repeats(r.Max), s.to.Name)
	case r.Repeat:
		return fmt.Sprintf("%s (%d used)", r.Words(), s.repeats-1)
	case r == s.to.retry:
		return "run " + s.to.Name + " again"
	}
	return r.Words()
}

// words says what a field can hold, as in "a whole number".
func (f *Field) words() string {
	if f.Values != nil {
		return words.List(lists.Map(f.Values, value.JSON), "or")
	}
	return words.Type(string(f.Type))
}
