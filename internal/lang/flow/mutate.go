package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A mutator lists the ways to break a graph that has no errors.
type mutator struct {
	*rerouter
	found []workflow.Mutation
	seen  map[string]bool  // edits that were tried
	reach source.Pos       // of the mutations being added
	lines []workflow.Lines // of their step
	// Two each of the agents, sessions and ends, so that there is
	// always one to put in place of another.
	agents, sessions, ends []string
}

func (g *Graph) mutations() []workflow.Mutation {
	m := &mutator{rerouter: newRerouter(g), seen: map[string]bool{}, reach: g.Start.Pos}
	keep := func(names *[]string, name string) {
		if len(*names) < 2 && !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	for _, s := range g.Steps {
		switch s.Kind {
		case Agent:
			keep(&m.agents, s.Agent)
			keep(&m.sessions, s.Session)
		case End:
			keep(&m.ends, s.Name)
		}
	}
	if at := g.file().get("maxVisits"); !at.blank() {
		m.moveBound(at, g.MaxVisits, 1, maxBound)
	}
	m.skip(g.Start, &g.Start.To)
	for _, s := range g.Steps {
		m.step(s)
	}
	slices.SortStableFunc(m.found, func(a, b workflow.Mutation) int { return a.Pos.Compare(b.Pos) })
	return m.found
}

// add keeps a mutation, unless it is known or changes nothing. Under an alias
// its edits may be out of order, and it is left out too.
func (m *mutator) add(operator string, at Place, original, replacement string, edits ...workflow.Edit) {
	key := fmt.Sprint(edits)
	if !m.seen[key] && changes(m.File.Text, edits) {
		m.found = append(m.found, workflow.Mutation{Operator: operator, Pos: at.Pos, Original: original, Replacement: replacement, Edits: edits, Reach: m.reach, Written: m.lines})
	}
	m.seen[key] = true
}

// replace adds the mutation that puts text in place of one value.
func (m *mutator) replace(operator string, at Place, text string) {
	m.add(operator, at, m.written(at), text, replacing(at, text))
}

// written returns a value's source on one line.
func (m *mutator) written(at Place) string {
	return words.OneLine(m.File.Text[at.node.Start:at.node.End])
}

func (m *mutator) step(s *Step) {
	m.reach, m.lines = s.Pos, []workflow.Lines{workflow.LinesOf(m.File, m.File.Offset(s.Pos.Line, s.Pos.Column), s.node.End)}
	for _, t := range s.templates() {
		m.dropValues(s, t)
	}
	switch s.Kind {
	case Agent:
		m.agent(s)
		m.reword(s, &s.Prompt)
	case Gate:
		m.reword(s, &s.Question)
	case End:
		if s.Fails {
			m.switchOff(s, "fails")
		}
	}
	for i, rule := range s.Rules {
		m.rule(rule)
		if i > 0 {
			first := s.Rules[i-1]
			m.add("swap-rules", first.Place, fmt.Sprintf("rules %d and %d", i, i+1), fmt.Sprintf("rules %d and %d", i+1, i), m.swapping(first.Place, rule.Place)...)
		}
	}
	for _, r := range s.Routes() {
		m.route(r)
	}
}

func other(names []string, name string) string {
	return cmp.Or(lists.Find(names, func(n string) bool { return n != name }), "other-"+name)
}

func (m *mutator) agent(s *Step) {
	m.replace("change-agent", s.get("agent"), scalar(other(m.agents, s.Agent)))
	session := scalar(other(m.sessions, s.Session))
	if at := s.get("session"); at.blank() {
		m.add("change-session", s.get("agent"), "session: "+s.Session, "session: "+session, m.inserting(s.Place, "session: "+session))
	} else {
		m.replace("change-session", at, session)
	}
	m.changeWorkspace(s)
	injected := []workflow.Edit{m.appending(s.Prompt.Place, " "+workflow.WorkDir)}
	if s.Prompt.File != "" {
		injected = rewriting(s, &s.Prompt, s.Prompt.Text+" "+workflow.WorkDir)
	}
	m.add(workflow.InjectPath, s.Prompt.Place, "the prompt", "the prompt and "+workflow.WorkDir, injected...)
	if s.Report != nil {
		m.found = append(m.found, workflow.Loosenings(s.Report, workflow.Loosening{Pos: s.Pos}, s.get("report").Pos, s.Pos, m.lines)...)
	}
	if s.FreshSession {
		m.switchOff(s, "freshSession")
	}
	if s.Extract {
		m.switchOff(s, "extract")
	}
	if s.Corrections > 0 {
		m.reach = s.correctionPoint.Pos
		m.moveBound(s.get("corrections"), s.Corrections, 0, maxCorrections)
		m.reach = s.Pos
	}
}

// switchOff adds the mutation that makes one of a step's options false.
func (m *mutator) switchOff(s *Step, key string) {
	if at := s.get(key); at.node != nil {
		m.add("drop-option", at, key+": true", key+": false", replacing(at, "false"))
	} else { // another implies it
		m.add("drop-option", s.Place, key+": true", key+": false", m.inserting(s.Place, key+": false"))
	}
}

// drop adds the mutation that leaves out an option's value.
func (m *mutator) drop(at Place, key string) {
	m.add("drop-option", at, key+": "+m.written(at), "", replacing(at, "null"))
}

// dropValues drops each interpolated value in turn.
func (m *mutator) dropValues(step *Step, t *Template) {
	for _, s := range t.slots {
		if s.field == nil {
			continue
		}
		slot := t.Text[s.start:s.end]
		m.add("drop-value", Place{Pos: m.slotPos(t, s)}, slot, "", rewriting(step, t, t.Text[:s.start]+t.Text[s.end:])...)
	}
}

// reword changes each sentence in turn. A text with no words of its own gets one.
func (m *mutator) reword(s *Step, t *Template) {
	rewordings := workflow.Rewordings(t.Text, lists.Map(t.slots, func(kept slot) []int { return []int{kept.start, kept.end} }))
	if len(rewordings) == 0 {
		rewordings = []workflow.Rewording{{Edit: workflow.Edit{With: workflow.Filler + " "}, Original: "the text", Replacement: workflow.Filler + " and the text"}}
	}
	for _, r := range rewordings {
		text, _ := workflow.Apply(t.Text, []workflow.Edit{r.Edit})
		m.add(workflow.Reword, Place{Pos: m.slotPos(t, slot{start: r.Start, end: r.End})}, r.Original, r.Replacement, rewriting(s, t, text)...)
	}
}

func (m *mutator) moveBound(at Place, bound, least, most int) {
	for _, moved := range []int{bound - 1, bound + 1} {
		if least <= moved && moved <= most {
			m.replace("move-bound", at, strconv.Itoa(moved))
		}
	}
}

func (m *mutator) route(r *Route) {
	// A gate's question tells where each decision leads, taken or not.
	reach := func(point *workflow.Point) {
		if m.reach = point.Pos; r.From.Kind == Gate {
			m.reach = r.From.Pos
		}
	}
	reach(r.point)
	m.skip(r, &r.To)
	if !r.Repeat {
		m.retarget(r, &r.To)
		if r == r.From.OnFailure && m.keepsFields(r.From, r.To.Step, r.From.Next.To.Step) {
			m.drop(r.Place, "onFailure")
		}
		return
	}
	m.moveBound(r.get("max"), r.Max, 1, maxBound)
	if r.Per.Step != nil {
		m.drop(r.Per.Place, "per")
	}
	if m.keepsFields(r.From, r.To.Step, r.AtLimit.Step) {
		m.replace("drop-repeat", r.Place, scalar(r.AtLimit.Name))
	}
	reach(r.limitPoint)
	m.skip(r, &r.AtLimit)
	m.retarget(r, &r.AtLimit)
}

// reroute adds the mutation that names another step in a target, unless the
// graph would not load: a new target can close a cycle or cut a field off its reader.
func (m *mutator) reroute(operator string, r *Route, t *Target, to *Step) {
	if to != t.Step && m.allows(r, t, to) {
		m.replace(operator, t.Place, scalar(to.Name))
	}
}

// retarget sends a route to each end that it does not lead to.
func (m *mutator) retarget(r *Route, t *Target) {
	for _, end := range m.ends {
		m.reroute("retarget-route", r, t, m.Step(end))
	}
}

// skip sends a route past the step that it leads to: to the next step, or
// wherever a gate's approval leads.
func (m *mutator) skip(r *Route, t *Target) {
	switch s := t.Step; s.Kind {
	case Agent, Check:
		m.reroute("skip-step", r, t, s.Next.To.Step)
	case Decision:
		m.reroute("skip-step", r, t, s.Otherwise.To.Step)
	case Gate:
		m.reroute("approve-question", r, t, s.approval().To.Step)
	}
}

// approval returns the decision that is named like one, else the first that goes on.
func (s *Step) approval() *Route {
	for _, name := range []string{"approve", "accept", "yes", "ship", "proceed", "continue"} {
		if r := s.decision(name); r != nil {
			return r
		}
	}
	return s.Decisions[max(0, slices.IndexFunc(s.Decisions, func(r *Route) bool { return !r.Repeat }))]
}
