package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
)

func (m *machine) promptText() sym.Value {
	text := m.step.Prompt.fill(func(f *Field) sym.Value { return m.relative(m.fieldText(f), m.knowsWorkspace(m.current(f.Step))) })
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
	session, err := m.in.Seam.SelectSession(ctx, providers.Selection{Name: m.sessionName()})
	if err == nil {
		m.phase, m.session = prompting, session
	}
	return err
}

func (m *machine) prompt(ctx context.Context) error {
	s := m.step
	reply, err := m.world.Prompt(ctx, s.Pos, providers.Prompt{
		Agent: m.agent, Session: m.session, Timeout: cmp.Or(s.Timeout, m.in.PromptTimeout), Workspace: m.access(s), LastMessage: true,
	}, m.text)
	if err != nil {
		if halted(ctx, err) {
			return err
		}
		return m.fail(explained("the turn of "+s.Name+" failed: ", sym.Message(err)))
	}
	fields := sym.Record([]string{textField}, []sym.Value{reply})
	if s.Report != nil {
		if fields, err = m.readReport(reply); err != nil {
			return m.correct(sym.Message(err))
		}
	}
	m.leave(fields, s.Next)
	return nil
}

// fail leaves the current step with no fields, or fails the run if it has no way for that.
func (m *machine) fail(err error) error {
	if m.step.OnFailure == nil {
		return err
	}
	m.leave(sym.Value{}, m.step.OnFailure)
	return nil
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
