package report

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/words"
)

const (
	// textBudget bounds the bytes of prompts and replies in one share of the page.
	textBudget = 2 << 20
	// stepCost is about what the markup and labels of a step that opens take, in bytes.
	stepCost = 500
)

// textLimits are the lengths to which texts are cut, the first that lets all fit.
var textLimits = []int{maxText, 2000, 200}

// shares sorts the page's runs by their right to its text.
type shares struct{ problems, failed, cited, rest []run }

// spend gives what failed and what claims cite a budget each, so that neither can
// starve the other. The rest get what those two leave of one.
func (s shares) spend() {
	spent := fit(s.problems, textBudget)
	spent += fit(s.failed, textBudget-spent)
	spent += fit(s.cited, textBudget)
	fit(s.rest, textBudget-spent)
}

// fit cuts the texts of some runs to a budget, and returns what they then take.
// If the shortest cut is not enough, the later runs lose their texts.
func fit(runs []run, budget int) (spent int) {
	var limit int
	for _, limit = range textLimits {
		total := 0
		for _, r := range runs {
			total += r.cost(limit)
		}
		if total <= budget {
			break
		}
	}
	for _, r := range runs {
		if cost := r.cost(limit); spent+cost <= budget {
			spent += cost
			for _, text := range r.texts() {
				*text = words.Clip(*text, limit, cutShort)
			}
		} else {
			r.strip()
		}
	}
	return spent
}

func (r run) sides() []*sequence {
	return slices.DeleteFunc([]*sequence{r.Expected, r.Actual}, func(s *sequence) bool { return s == nil })
}

func (r run) steps() (steps []*step) {
	for _, s := range r.sides() {
		for i := range s.Steps {
			steps = append(steps, &s.Steps[i])
		}
		steps = append(steps, &s.End)
	}
	return steps
}

func (r run) texts() (texts []*string) {
	for _, st := range r.steps() {
		for i := range st.Parts {
			texts = append(texts, &st.Parts[i].Text)
		}
	}
	for i := range r.Changes {
		texts = append(texts, &r.Changes[i].Lines)
	}
	return texts
}

func (r run) cost(limit int) int {
	cost := stepCost * len(r.steps())
	for _, text := range r.texts() {
		cost += min(len(*text), limit+len(cutShort))
	}
	return cost
}

// strip leaves who speaks, what went wrong, and how the run ends.
func (r run) strip() {
	for _, s := range r.sides() {
		s.Bare = true
	}
	for _, st := range r.steps() {
		st.Parts = nil
	}
	for i := range r.Changes {
		r.Changes[i].Lines = ""
	}
}
