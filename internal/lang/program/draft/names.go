package draft

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow/check"
)

// roles names the one who does what a prompt orders.
var roles = map[string]string{
	"analyse": "analyst", "analyze": "analyst", "answer": "answerer", "apologise": "apologiser", "apologize": "apologizer",
	"assess": "assessor", "audit": "auditor", "build": "builder", "categorize": "categorizer", "check": "checker", "choose": "chooser",
	"classify": "classifier", "compose": "composer", "create": "creator", "critique": "critic", "decide": "decider",
	"describe": "describer", "design": "designer", "diagnose": "diagnoser", "draft": "drafter", "edit": "editor",
	"evaluate": "evaluator", "explain": "explainer", "extract": "extractor", "fix": "fixer", "generate": "generator",
	"grade": "grader", "greet": "greeter", "implement": "implementer", "improve": "improver", "investigate": "investigator",
	"judge": "judge", "label": "labeller", "moderate": "moderator", "pick": "picker", "plan": "planner", "propose": "proposer",
	"rank": "ranker", "rate": "rater", "refactor": "refactorer", "repair": "repairer", "research": "researcher", "review": "reviewer",
	"revise": "reviser", "rewrite": "rewriter", "route": "router", "score": "scorer", "sort": "sorter", "suggest": "suggester",
	"summarise": "summariser", "summarize": "summarizer", "test": "tester", "translate": "translator", "triage": "triager",
	"validate": "validator", "verify": "verifier", "write": "writer",
}

var (
	// order matches the verb of "Review this", "Now review this" and "You review code".
	order = lazy.Regexp(`(?i)^\W*(?:(?:please|now|then|first|next|you|will|must|should|your (?:job|task) is to),?\s+)*(\pL+)`)
	// answerFormat matches an order that only says how to reply.
	answerFormat = lazy.Regexp(`(?i)\banswer (?:with|in|only|as|yes|exactly|briefly)\b`)
	// introduction matches the role of "You are a careful release manager who …".
	introduction = lazy.Regexp(`(?i)\b(?:you are|you're|act as) (?:an?|the|our) ([\pL -]+?)(?:\s(?:that|who|which|for|of|with|in|on|at|to|and|named|called|\pL{3,}ing (?:an?|the|with|on))\s|[^\pL -]|\z)`)
	// emptyWords say nothing of an agent.
	emptyWords = strings.Fields(`helpful friendly useful careful strict expert senior concise ai assistant agent bot model a an as the
		you your are is this that of to and for here please response output final result reply schema json extract structured`)
)

// roleOfOrder returns the name for one who is told a phrase, or "" if that is no order.
func roleOfOrder(phrase string) string {
	match := order().FindStringSubmatch(phrase)
	if match == nil || answerFormat().MatchString(phrase) {
		return ""
	}
	return roles[strings.ToLower(match[1])]
}

// tellingWords returns the words of a phrase or a name, less those that any agent's could have.
func tellingWords(phrase string) []string {
	if !strings.ContainsFunc(phrase, isAlphanumeric) {
		return nil
	}
	return lists.Filter(strings.Split(words.Slug(phrase), "-"), func(word string) bool { return !slices.Contains(emptyWords, word) })
}

// namesFor returns names for an agent, the best first. There is at least one.
func namesFor(t traits, r *modelapi.Request) (names []string) {
	const mostWords = 2
	first := func(phrase string) string {
		telling := tellingWords(phrase)
		return strings.Join(telling[:min(len(telling), mostWords)], "-")
	}
	if match := introduction().FindStringSubmatch(words.Clip(r.System+"\n"+firstPrompt(r), 300, "")); match != nil {
		telling := tellingWords(match[1])
		names = append(names, strings.Join(telling[max(0, len(telling)-mostWords):], "-"))
	}
	for _, phrase := range t.fillers {
		telling := tellingWords(phrase)
		names = append(names, telling[max(0, len(telling)-1):]...)
	}
	for _, phrase := range t.system[:min(len(t.system), 3)] {
		names = append(names, roleOfOrder(phrase))
	}
	names = append(names, roleOfOrder(t.task), first(t.schema))
	for _, phrase := range slices.Concat(t.system[:min(len(t.system), 1)], t.tools[:min(len(t.tools), 1)], []string{t.task}) {
		names = append(names, first(phrase))
	}
	if names = lists.Filter(append(names, t.cli), func(name string) bool { return name != "" && name != check.Person }); len(names) == 0 {
		return []string{"assistant"}
	}
	return names
}
