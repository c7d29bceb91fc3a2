package schema

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/data/value"
)

// The limits of one validation.
const (
	freeSteps = 1 << 18 // granted whatever the sizes of value and schema
	maxSteps  = 1 << 27
	maxDepth  = 20 * value.MaxDepth // schemas applied within one another
	maxIssues = 10_000
)

// A run is one validation. Unless it is reporting, it allocates nothing.
type run struct {
	value     value.Value
	thorough  bool // it carries on after a fault
	reporting bool
	hasty     bool // under `not` or `if`, where Ajv too stops at the first fault
	filling   bool // the value is the run's own, and defaults are written into it
	defaulted bool // a default was written, or would have been
	issues    []Issue
	path      []step // to the part being checked; kept only when reporting

	nodes         int // in the schema
	steps, budget int
	depth         int
	backtracking  time.Duration
	halted        string // why there is no verdict
}

// A step leads to a property or, unless index is negative, to an item.
type step struct {
	key   string
	index int
}

func newRun(v value.Value, nodes int) run { return run{value: v, nodes: nodes, budget: freeSteps} }

func (r *run) accepts(n *node) bool { return r.check(n, r.value) && r.halted == "" }

func (r *run) result() []Issue {
	switch {
	case r.halted != "":
		return []Issue{limitIssue("cannot be validated: " + r.halted)}
	case len(r.issues) > maxIssues:
		r.issues[maxIssues] = limitIssue(fmt.Sprintf("has more than %d issues; the rest are left out", maxIssues))
	case len(r.issues) == 0:
		return nil
	}
	return r.issues
}

func limitIssue(message string) Issue {
	return Issue{SchemaPath: "#", Keyword: KeywordLimit, Params: value.NewObject(0), Message: message}
}

// spend counts a step. Applying each part of the schema to each part of the
// value is the most that can be needed, unless references multiply the work.
func (r *run) spend() bool {
	if r.steps++; r.steps == freeSteps {
		r.budget = int(min(maxSteps, freeSteps+2*int64(r.nodes)*int64(countValues(r.value, maxSteps))))
	}
	switch {
	case r.halted != "":
	case r.steps > r.budget:
		r.halted = fmt.Sprintf("the schema takes more than %d steps on this value; simplify its references", r.budget)
	case r.depth > maxDepth:
		r.halted = fmt.Sprintf("schemas are applied more than %d levels deep", maxDepth)
	}
	return r.halted == ""
}

// wantsIssue reports whether a fault should be put into words.
func (r *run) wantsIssue() bool { return r.reporting && len(r.issues) <= maxIssues }

// report records an issue, whose params alternate names and values. A caller
// that must allocate to describe it asks wantsIssue first.
func (r *run) report(n *node, keyword, message string, params ...value.Value) {
	if !r.wantsIssue() {
		return
	}
	var path strings.Builder
	for _, s := range r.path {
		path.WriteByte('/')
		if s.index < 0 {
			path.WriteString(value.EscapeToken(s.key))
		} else {
			path.WriteString(strconv.Itoa(s.index))
		}
	}
	r.issues = append(r.issues, Issue{path.String(), n.path + "/" + keyword, keyword, value.ObjectOf(params...), message})
}

// goesOn reports whether there is a point in further checks after a verdict.
func (r *run) goesOn(valid bool) bool { return valid || r.thorough && !r.hasty && r.halted == "" }

// descend checks a part of the current value.
func (r *run) descend(n *node, to step, v value.Value) bool {
	if !r.reporting || n == nil {
		return r.check(n, v)
	}
	r.path = append(r.path, to)
	valid := r.check(n, v)
	r.path = r.path[:len(r.path)-1]
	return valid
}

// test checks v for the verdict alone.
func (r *run) test(n *node, v value.Value) bool {
	before, hasty := len(r.issues), r.hasty
	r.hasty = true
	valid := r.check(n, v)
	r.issues, r.hasty = r.issues[:before], hasty
	return valid
}

// follow checks v against a referenced schema. A unit is never hasty, which
// shows in the defaults that it fills.
func (r *run) follow(n *node, v value.Value) bool {
	hasty := r.hasty
	r.hasty = hasty && !n.unit
	valid := r.check(n, v)
	r.hasty = hasty
	return valid
}

func (r *run) matches(p *pattern, s string) bool {
	if r.halted != "" {
		return false
	}
	if p.backtracking != nil {
		defer func(start time.Time) { r.backtracking += time.Since(start) }(time.Now())
	}
	matched, err := p.match(s)
	if err == nil && r.backtracking > 5*matchTimeout {
		err = p.tooSlow()
	}
	if err != nil {
		r.halted = err.Error()
	}
	return matched
}
