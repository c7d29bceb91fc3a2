package flow

import (
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
)

// lintCommand reports each field of a step that a check could run as code.
func (p *parser) lintCommand(s *Step) {
	if s.Kind != Check {
		return
	}
	tried := map[*Field]bool{}
	for _, t := range s.templates() {
		for _, slot := range t.slots {
			if slot.field == nil || slot.field.Step == nil || tried[slot.field] {
				continue
			}
			tried[slot.field] = true
			if err := s.runsAsCode(slot.field); err != nil {
				p.errorf(t.Place, ruleTextAsCode, `{%s} could be read as code %s; pass it as the check's stdin, in a file, `+
					`or as an argument of its own, as in args: [-c, 'echo "$1"', sh, "{%[1]s}"]`, slot.name, err.Where)
			}
		}
	}
}

func (s *Step) runsAsCode(field *Field) *commandline.Error {
	samples := field.Values
	switch {
	case samples != nil:
	case field.Type == Integer || field.Type == Number:
		samples = []value.Value{1.0}
	case field.Type == Boolean:
		samples = []value.Value{true}
	default:
		samples = []value.Value{commandline.AnyText}
	}
	for _, sample := range samples {
		line := s.commandLine(func(f *Field) sym.Value {
			if f != field {
				return sym.Of("1")
			}
			return sym.Quote(value.String(sample), sym.Reply)
		})
		if err := line.Check(); err != nil {
			return err
		}
	}
	return nil
}
