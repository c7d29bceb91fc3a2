package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// contractNote follows the prompt of a step that has a report. An agent cannot
// keep a contract that it has not seen.
const contractNote = "\n\nReply with one JSON object and nothing else. It must match this JSON Schema:\n"

func (m *machine) promptText() string {
	text := m.fill(&m.step.Prompt)
	if m.step.Report != nil {
		text = value.TrimEnd(text) + contractNote + m.step.Report.JSON()
	}
	return text
}

func (m *machine) selectAgent(ctx context.Context) error {
	agent, err := m.in.Seam.SelectAgent(ctx, providers.Selection{Name: m.step.Agent})
	if err == nil {
		m.phase, m.agent = selectingSession, agent
	}
	return err
}

func (m *machine) selectSession(ctx context.Context) error {
	session, err := m.in.Seam.SelectSession(ctx, providers.Selection{Name: m.step.Session})
	if err == nil {
		m.phase, m.session = prompting, session
	}
	return err
}

func (m *machine) prompt(ctx context.Context) error {
	s := m.step
	m.site = m.siteOf("turn")
	reply, err := m.in.Seam.Prompt(ctx, providers.Prompt{Agent: m.agent, Session: m.session, Text: m.text, Timeout: cmp.Or(s.Timeout, m.in.PromptTimeout)})
	if err != nil {
		if !halted(ctx, err) {
			err = fmt.Errorf("the turn of %s failed: %w", s.Name, err)
		}
		return err
	}
	fields := binding{value: value.NewObject(len(s.Fields))}
	taint := m.in.Tracker.Reply(m.site, reply.Text)
	fields.set(textField, reply.Text, taint)
	if s.Report != nil {
		if err := m.readReport(&fields, reply.Text, taint); err != nil {
			return err
		}
	}
	m.leave(fields, s.Next)
	return nil
}

// CheckReply returns the error with which a reply to the step would fail the run.
func (s *Step) CheckReply(text string) (err error) {
	if s.Report != nil {
		_, err = s.parseReport(text, s.Report)
	}
	return err
}

func (s *Step) parseReport(text string, contract *schema.Schema) (*value.Object, error) {
	report, err := value.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the reply to %s breaks its report contract: it is not JSON: %w", s.Name, err)
	}
	if issues := contract.Validate(report); len(issues) > 0 {
		return nil, fmt.Errorf("the reply to %s breaks its report contract: %s", s.Name, schema.Summary(issues))
	}
	object, _ := report.(*value.Object)
	return object, nil
}

// readReport adds the declared fields of a reply that keeps its contract.
func (m *machine) readReport(fields *binding, text string, taint *origin.Taint) error {
	s := m.step
	taint = m.in.Tracker.Parse(m.siteOf("report"), text, taint, s.Report)
	contract := s.Report
	if s == m.loosened {
		contract = m.looseReport
	}
	object, err := s.parseReport(text, contract)
	if err != nil {
		return err
	}
	for _, f := range s.Fields[1:] {
		if len(f.Path) > 1 {
			continue
		}
		name := f.Path[0]
		if v, ok := object.Get(name); ok {
			fields.value.Set(name, v)
		}
		// That a field is absent is the reply's doing too.
		fields.taint = fields.taint.With(name, taint.Field(name))
	}
	return nil
}

func (m *machine) commandLine() []string {
	args := append(make([]string, 0, 1+len(m.step.Args)), m.step.Command)
	for i := range m.step.Args {
		args = append(args, m.fill(&m.step.Args[i]))
	}
	return args
}

func (m *machine) check(ctx context.Context) error {
	s := m.step
	m.site = m.siteOf("command")
	result, err := m.in.Seam.Run(ctx, providers.Command{Args: m.args, Timeout: cmp.Or(s.Timeout, m.in.ExecTimeout)})
	if err != nil {
		if halted(ctx, err) {
			return err
		}
		m.unresolved()
		return nil
	}
	taint := m.in.Tracker.Result(m.site, result.Stdout)
	code := taint.Field("exitCode")
	fields := binding{value: value.NewObject(len(s.Fields))}
	fields.set(exitCodeField, float64(result.ExitCode), code)
	fields.set(passedField, result.ExitCode == 0, m.in.Tracker.Compare(code, 0.0, false, s.Pos))
	if result.Stderr == "" {
		fields.set(outputField, result.Stdout, taint.Field("stdout"))
	} else {
		fields.set(outputField, result.Stdout+result.Stderr, origin.Join(taint.Field("stdout"), taint.Field("stderr")))
	}
	m.leave(fields, s.Next)
	return nil
}

// unresolved ends a check that gave no result, and so has no fields.
func (m *machine) unresolved() {
	s := m.step
	if !slices.Contains(m.held, s) {
		m.held = append(m.held, s)
	}
	m.retry = s.retry
	m.leave(binding{}, s.Unresolved)
	if s.Unresolved == nil {
		m.askForRetry(s, s.retry)
	}
}

// decide returns the route of the first rule that matches.
func (m *machine) decide() *Route {
	for _, rule := range m.step.Rules {
		if rule.When.matches(m.term) {
			return rule.To
		}
	}
	return m.step.Otherwise
}

func (m *machine) term(c *Condition) bool {
	v, taint := m.read(c.Field)
	if taint != nil {
		m.track(c, taint)
	}
	return c.Op.matches(v, c.Value)
}

// track tells the search which values of a reply would sway a term.
func (m *machine) track(c *Condition, taint *origin.Taint) {
	tracker := m.in.Tracker
	if c.Field.Optional {
		tracker.Compare(taint, value.Undefined{}, false, c.Pos)
	}
	if c.Field.Type == List && c.Op == Contains && primitive(c.Value) {
		tracker.Steer(tracker.Includes(taint, c.Value, c.Pos), c.Pos)
		return
	}
	for _, constant := range c.constants() {
		if !primitive(constant) {
			tracker.Steer(taint, c.Pos) // only primitives are tried for being compared
		}
		tracker.Steer(tracker.Compare(taint, constant, c.Op.ordered(), c.Pos), c.Pos)
	}
	if c.Op == Contains {
		tracker.Steer(taint, c.Pos)
	}
}

func primitive(v value.Value) bool { return v == nil || value.TypeOf(v) != "object" }
