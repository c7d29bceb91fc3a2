package flow

import (
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// contractNote follows the prompt of a step that has a report. An agent cannot
// keep a contract that it has not seen.
const contractNote = "\n\nReply with one JSON object and nothing else. It must match this JSON Schema:\n"

const notJSON = "it is not JSON: "

// explained returns an error whose message ends in text that may be unknown.
func explained(words string, cause sym.Value) error {
	return &sym.Error{Message: sym.Concat(sym.Of(words), cause)}
}

// CheckReply returns the error with which a reply to the step would break its contract.
func (s *Step) CheckReply(text string) error {
	if s.Report == nil {
		return nil
	}
	if _, err := s.parseReport(nil, sym.Of(text), s.Report); err != nil {
		return s.breach(sym.Message(err))
	}
	return nil
}

func (s *Step) breach(flaw sym.Value) error {
	return explained("the reply to "+s.Name+" breaks its report contract: ", flaw)
}

// correct asks again, in the same conversation, for a reply that has a flaw. Once
// the corrections are used up, the step has failed.
func (m *machine) correct(flaw sym.Value) error {
	s := m.step
	if m.corrected == s.Corrections {
		return m.fail(s.breach(flaw))
	}
	m.corrected++
	m.in.Reach(s.correctionPoint)
	m.text = sym.Concat(sym.Of("Your reply cannot be used: "), m.relative(flaw, m.knowsWorkspace(s)), sym.Of(contractNote), sym.Of(s.Report.JSON()))
	return nil
}

// parseReport returns a reply's report, or else its flaw.
func (s *Step) parseReport(path *sym.Path, reply sym.Value, contract *schema.Schema) (sym.Value, error) {
	text, verdict := reply, sym.Of(notJSON)
	if s.Extract {
		text, verdict = path.Apply(extractOp, reply), path.Apply(notExtractedOp, reply)
	}
	report, err := path.Parse(text, s.Pos)
	if err != nil {
		return report, &sym.Error{Message: sym.Concat(verdict, sym.Message(err))}
	}
	if !path.Fits(contract, report, s.Pos) {
		summary := sym.Func("summary of "+contract.JSON(), "the ways in which a reply breaks its contract", sym.String, func(v value.Value) value.Value {
			return schema.Summary(contract.Validate(v))
		})
		return report, &sym.Error{Message: path.Apply(summary, report)}
	}
	return report, nil
}

// readReport returns the text and the declared fields of a reply that keeps its contract.
func (m *machine) readReport(reply sym.Value) (sym.Value, error) {
	s, contract := m.step, m.step.Report
	if s == m.loosened {
		contract = m.looseReport
	}
	if s.Extract && m.in.Observer != nil {
		m.in.Observer.Extracted(m.in.Path.Apply(extractOp, reply))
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
