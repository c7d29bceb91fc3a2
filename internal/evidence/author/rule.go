package author

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/trace"
)

// A Rule is an invariant in a program's own names, as an example for its author.
type Rule struct{ Says, Source string }

// An effect is a command as one run started it, and what had been said by then.
type effect struct {
	name, verb string // such as git and push; the verb may be empty
	// conditions are those that held.
	conditions []Rule
}

var (
	isVerb      = regexp.MustCompile(`^[a-z]+$`).MatchString
	isFieldName = regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString
)

// ruleFor guesses what must stay true from what did in some runs, one of which has a
// turn. A script's ordinary tools are not worth a rule.
func ruleFor(runs []*explore.Run, ordinary []string) Rule {
	var effects []effect
	for _, run := range runs {
		if !hasMishap(factsOf(run)) {
			effects = append(effects, effectsOf(run)...)
		}
	}
	effects = slices.DeleteFunc(effects, func(e effect) bool { return !isEffect(e.name, ordinary) })
	for _, e := range effects {
		for _, condition := range e.conditions {
			always := func(same func(effect) bool) bool {
				return !slices.ContainsFunc(effects, func(other effect) bool { return same(other) && !slices.Contains(other.conditions, condition) })
			}
			other := "command?.name !== " + value.JSON(e.name)
			if always(func(other effect) bool { return other.name == e.name }) {
				return Rule{e.name + " runs only " + condition.Says, other + " || " + condition.Source}
			}
			if e.verb != "" && always(func(other effect) bool { return other.name == e.name && other.verb == e.verb }) {
				return Rule{e.name + " " + e.verb + " runs only " + condition.Says, other + " || command.args[0] !== " + value.JSON(e.verb) + " || " + condition.Source}
			}
		}
	}
	return countingRule(runs, effects)
}

func effectsOf(run *explore.Run) (effects []effect) {
	var answered []Rule
	var agents []string // the latest first
	said := map[string][]Rule{}
	for _, e := range run.Entries {
		switch e.Kind {
		case trace.Question:
			answered = []Rule{{"after the answer " + e.Response, "answer === " + value.JSON(e.Response)}}
		case trace.Turn:
			agents, said[e.Agent] = lists.Unique(append([]string{e.Agent}, agents...)), verdictsOf(e)
		case trace.Command:
			started := effect{name: commandOf(e), conditions: answered}
			if args := strings.Fields(e.Request); len(args) > 1 && isVerb(args[1]) {
				started.verb = args[1]
			}
			for _, agent := range agents {
				started.conditions = slices.Concat(started.conditions, said[agent])
			}
			effects = append(effects, started)
		}
	}
	return effects
}

// verdictsOf returns the conditions that a reply's flags, or its one word, make true.
func verdictsOf(e trace.Entry) (verdicts []Rule) {
	said := "said(" + value.JSON(e.Agent) + ")"
	parsed, err := value.Parse(e.Response)
	if err != nil && isKeyword(e.Response) {
		return []Rule{{"after " + e.Agent + " has said " + e.Response, said + " === " + value.JSON(e.Response)}}
	}
	for key, v := range value.ObjectAt(parsed).All() {
		if v == true && isFieldName(key) {
			verdicts = append(verdicts, Rule{"after " + e.Agent + " has given " + key + " as true", said + "?." + key + " === true"})
		}
	}
	return verdicts
}

// countingRule bounds how often a command runs, or else how often an agent is asked.
func countingRule(runs []*explore.Run, effects []effect) Rule {
	most := func(counts func(trace.Entry) bool) int {
		return slices.Max(lists.Map(runs, func(run *explore.Run) int { return lists.Count(run.Entries, counts) }))
	}
	if len(effects) > 0 {
		name := effects[len(effects)-1].name
		n := most(func(e trace.Entry) bool { return e.Kind == trace.Command && commandOf(e) == name })
		return Rule{name + " runs at most " + words.Count(n, "time"), fmt.Sprintf("commands.filter(c => c.name === %s).length <= %d", value.JSON(name), n)}
	}
	agent := lists.Find(runs, reachesAgent).Trace().Turns()[0].Agent
	n := most(func(e trace.Entry) bool { return e.Kind == trace.Turn && e.Agent == agent })
	return Rule{agent + " gets at most " + words.Count(n, "turn"), fmt.Sprintf("count(%s) <= %d", value.JSON(agent), n)}
}
