package mutants

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/trace"
)

// An observation is one thing that an expect line can see of a run.
type observation struct {
	name, source string
	value        value.Value
	// prose marks a text of which a check should quote only a line.
	prose bool
}

// observations lists what the vocabulary shows of a trace, in the order of the run.
func observations(t *trace.Trace) (all []observation) {
	for i, turn := range t.Turns() {
		all = append(all,
			observation{fmt.Sprintf("session-%d", i+1), fmt.Sprintf("turns[%d].session", i), turn.Session, false},
			observation{fmt.Sprintf("prompt-%d", i+1), fmt.Sprintf("turns[%d].prompt", i), turn.Request, true})
	}
	questions := t.Questions()
	all = append(all, observation{"questions", "questions.length", float64(len(questions)), false})
	for i, question := range questions {
		all = append(all, observation{fmt.Sprintf("question-%d", i+1), fmt.Sprintf("questions[%d].message", i), question.Request, true})
	}
	for _, e := range slices.Backward(t.Entries) {
		source := "file(" + value.JSON(e.Subject) + ")"
		if e.Kind == trace.Write && e.Option("dir") == "" && !slices.ContainsFunc(all, func(s observation) bool { return s.source == source }) {
			all = append(all, observation{"file-" + words.Slug(e.Subject), source, e.Request, true})
		}
	}
	if result, err := value.Parse(t.Outcome.Result); err == nil {
		all = append(all, fields("result", "result", result)...)
	}
	if t.Outcome.Status == trace.Failed {
		all = append(all, observation{"error", "error", t.Outcome.Error, true})
	}
	return append(all, observation{"output", "output", t.Outcome.Output, true})
}

// identifier matches a key that may follow a dot in a check.
var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// fields lists the leaves of a value. A list counts as one.
func fields(name, source string, v value.Value) (all []observation) {
	switch v := v.(type) {
	case *value.Object:
		for key, field := range v.All() {
			step := "[" + value.JSON(key) + "]"
			if identifier.MatchString(key) {
				step = "." + key
			}
			all = append(all, fields(name+"-"+words.Slug(key), source+step, field)...)
		}
		return all
	case *value.Array:
		return []observation{{name, "JSON.stringify(" + source + ")", value.JSON(v), false}}
	}
	return []observation{{name, source, v, false}}
}

func (s observation) equality() string { return s.source + " === " + value.JSON(s.value) }

func (s observation) inclusion(line string) string {
	return s.source + ".includes(" + value.JSON(strings.TrimSpace(line)) + ")"
}

// distinguishing returns a check that holds of one trace and not of another.
func distinguishing(right, wrong *trace.Trace) (scenario.Expression, bool) {
	ours, others := observations(right), observations(wrong)
	for _, s := range ours {
		var other value.Value = ""
		if i := slices.IndexFunc(others, func(o observation) bool { return o.source == s.source }); i >= 0 {
			other = others[i].value
		}
		if value.Equal(s.value, other) {
			continue
		}
		if source := s.unlike(other); source != "" {
			return scenario.Expression{Name: s.name, Source: source}, true
		}
	}
	for _, s := range others {
		if strings.HasPrefix(s.source, "file(") && !slices.ContainsFunc(ours, func(o observation) bool { return o.source == s.source }) {
			return scenario.Expression{Name: s.name, Source: s.source + " === null"}, true
		}
	}
	return scenario.Expression{}, false
}

// unlike returns an expression that is false if the observation has another value, or
// "" if that would take too long a one.
func (s observation) unlike(other value.Value) string {
	const longest = 200
	if s.prose {
		right, wrong := value.String(s.value), value.String(other)
		if line := lineOnlyIn(right, wrong); line != "" && len(line) <= longest {
			return s.inclusion(line)
		}
		if line := lineOnlyIn(wrong, right); line != "" && len(line) <= longest {
			return "!" + s.inclusion(line)
		}
	}
	if source := s.equality(); len(source) <= longest {
		return source
	}
	return ""
}

// lineOnlyIn returns the first line of a text that another does not hold, or "".
func lineOnlyIn(text, other string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !strings.Contains(other, line) {
			return line
		}
	}
	return ""
}

// ending returns a check of how a run ends, leaving out the free text that it
// only passes along, or false if there is nothing to say.
func ending(t *trace.Trace) (scenario.Expression, bool) {
	const mostTerms, longest = 4, 100
	var terms []string
	if result, err := value.Parse(t.Outcome.Result); err == nil {
		all := fields("result", "result", result)
		steering := slices.DeleteFunc(slices.Clone(all), func(s observation) bool { return !steers(s.value) })
		if len(steering) == 0 {
			steering = slices.DeleteFunc(all, func(s observation) bool { return len(s.equality()) > longest })
		}
		for _, s := range steering[:min(len(steering), mostTerms)] {
			terms = append(terms, s.equality())
		}
		return scenario.Expression{Name: "result", Source: strings.Join(terms, " && ")}, len(terms) > 0
	}
	s, text := observation{name: "output", source: "output"}, t.Outcome.Output
	if t.Outcome.Status == trace.Failed {
		s, text = observation{name: "error", source: "error"}, t.Outcome.Error
	}
	line := lineOnlyIn(text, "")
	return scenario.Expression{Name: s.name, Source: s.inclusion(line)}, line != "" && len(line) <= longest && t.Outcome.Status != trace.Suspended
}

// steers tells a flag, a number or a keyword from free text.
func steers(v value.Value) bool {
	switch v := v.(type) {
	case bool, float64:
		return true
	case string:
		return v != "" && len(v) <= 30 && !strings.ContainsAny(v, " \n[")
	}
	return false
}
