package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
)

// contractNote follows the prompt of a step that has a report. An agent cannot
// keep a contract that it has not seen.
const contractNote = "\n\nReply with one JSON object and nothing else. It must match this JSON Schema:\n"

func (m *machine) promptText() sym.Value {
	text := m.step.Prompt.fill(func(f *Field) sym.Value { return m.relative(m.fieldText(f)) })
	if m.step.Report != nil {
		text = sym.Concat(m.in.Path.TrimEnd(text), sym.Of(contractNote), sym.Of(m.step.Report.JSON()))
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
	reply, err := m.world.Prompt(ctx, s.Pos, providers.Prompt{Agent: m.agent, Session: m.session, Timeout: cmp.Or(s.Timeout, m.in.PromptTimeout)}, m.text)
	if err != nil {
		if !halted(ctx, err) {
			err = explained("the turn of "+s.Name+" failed: ", sym.Message(err))
		}
		return err
	}
	fields := sym.Record([]string{textField}, []sym.Value{reply})
	if s.Report != nil {
		if fields, err = m.readReport(reply); err != nil {
			return err
		}
	}
	m.leave(fields, s.Next)
	return nil
}

// explained returns an error whose message ends in text that may be unknown.
func explained(words string, cause sym.Value) error {
	return &sym.Error{Message: sym.Concat(sym.Of(words), cause)}
}

// CheckReply returns the error with which a reply to the step would fail the run.
func (s *Step) CheckReply(text string) (err error) {
	if s.Report != nil {
		_, err = s.parseReport(nil, sym.Of(text), s.Report)
	}
	return err
}

func (s *Step) parseReport(path *sym.Path, text sym.Value, contract *schema.Schema) (sym.Value, error) {
	report, err := path.Parse(text, s.Pos)
	if err != nil {
		return report, explained("the reply to "+s.Name+" breaks its report contract: it is not JSON: ", sym.Message(err))
	}
	if !path.Fits(contract, report, s.Pos) {
		summary := sym.Func("summary of "+contract.JSON(), "the ways in which a reply breaks its contract", sym.String, func(v value.Value) value.Value {
			return schema.Summary(contract.Validate(v))
		})
		return report, explained("the reply to "+s.Name+" breaks its report contract: ", path.Apply(summary, report))
	}
	return report, nil
}

// readReport returns the text and the declared fields of a reply that keeps its contract.
func (m *machine) readReport(reply sym.Value) (sym.Value, error) {
	s, contract := m.step, m.step.Report
	if s == m.loosened {
		contract = m.looseReport
	}
	report, err := s.parseReport(m.in.Path, reply, contract)
	if err != nil {
		return report, err
	}
	m.parsed(reply, contract)
	if !m.in.Path.Is(report, sym.Object, s.Pos) {
		report = sym.Value{}
	}
	names, values := []string{textField}, []sym.Value{reply}
	for _, f := range s.Fields[1:] {
		if len(f.Path) == 1 {
			names, values = append(names, f.Path[0]), append(values, sym.Field(report, f.Path[0]))
		}
	}
	return sym.Sparse(names, values), nil
}

func (m *machine) parsed(text sym.Value, contract *schema.Schema) {
	if m.in.Observer != nil {
		m.in.Observer.Parsed(text, contract)
	}
}

// commandLine returns a check's command, given the text of each field.
func (s *Step) commandLine(text func(*Field) sym.Value) commandline.Line {
	line := commandline.Line{Args: append(make([]sym.Value, 0, 1+len(s.Args)), sym.Of(s.Command))}
	for i := range s.Args {
		line.Args = append(line.Args, s.Args[i].fill(text))
	}
	if s.Stdin.Text != "" {
		line.Stdin = s.Stdin.fill(text)
	}
	return line
}

func (m *machine) check(ctx context.Context) error {
	s := m.step
	result, err := m.world.Run(ctx, s.Pos, providers.Command{Timeout: cmp.Or(s.Timeout, m.in.ExecTimeout)}, m.line)
	if err != nil {
		if halted(ctx, err) {
			return err
		}
		if errors.Is(err, providers.ErrLimit) {
			return &workflow.Failure{Pos: s.Pos, Cause: workflow.OverBudget, Message: "the check " + s.Name + " " + err.Error()}
		}
		m.unresolved()
		return nil
	}
	passed, output := m.in.Path.Equals(result.ExitCode, sym.Of(0.0)), sym.Concat(result.Stdout, result.Stderr)
	m.leave(sym.Record([]string{exitCodeField, passedField, outputField}, []sym.Value{result.ExitCode, passed, output}), s.Next)
	return nil
}

// unresolved ends a check that gave no result, and so has no fields.
func (m *machine) unresolved() {
	s := m.step
	if !slices.Contains(m.held, s) {
		m.held = append(m.held, s)
	}
	m.retry = s.retry
	m.leave(sym.Value{}, s.Unresolved)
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

func (m *machine) term(c *Condition) bool { return c.decide(m.in.Path, m.read(c.Field)) }
