package scenario

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

// An ending is how a run line says that its run must end.
type ending int

const (
	mustFinish ending = iota
	mustFail
	mustSuspend
	mayEndAnywhere
)

// A runLine is what a run line asks for.
type runLine struct {
	document     string
	props        *value.Object // from a file
	assignments  []string      // name=value
	ending       ending
	stopAfter    *int
	defaultAgent string
	// entries is how many its first run recorded. Later ones, mostly of mutants, are spared
	// growing a list of that size.
	entries atomic.Int64
}

func (p *parser) run(l *line, s *step) {
	operands := l.want(1, max(1, len(l.operands)))
	// In DOC#Heading a # is no comment. One that was meant as such names no section, and so fails.
	l.refuseHash(operands[1:])
	for _, flag := range slices.Sorted(maps.Keys(l.flags)) {
		l.refuseHash(l.flags[flag])
	}
	r := &runLine{defaultAgent: l.flag("default-agent").text}
	var err error
	if r.document, err = p.project.Resolve(operands[0].text); err != nil {
		l.fail(operands[0], "%v", err)
	}
	if !slices.Contains(p.Documents, r.document) {
		p.Documents = append(p.Documents, r.document)
	}
	for _, operand := range operands[1:] {
		if strings.IndexByte(operand.text, '=') < 1 {
			l.fail(operand, "a prop is name=value, not %q; put a value with spaces in single quotes", operand.text)
		}
		r.assignments = append(r.assignments, operand.text)
	}
	if l.has("props") {
		r.props = p.propsFile(l, l.flag("props"))
	}
	if l.has("stop-after") {
		r.stopAfter = new(l.number("stop-after", 0))
		if workflow.FormatOf(r.document) != workflow.StepGraph {
			l.fail(operands[0], "-stop-after would do nothing, since %s is no step graph; remove it", r.document)
		}
	}
	switch l.exclude("suspends", "open"); {
	case l.negated && (l.has("suspends") || l.has("open")):
		l.fail(l.word, "! run demands an error, so it cannot have -suspends or -open")
	case l.negated:
		r.ending = mustFail
	case l.has("suspends"):
		r.ending = mustSuspend
	case l.has("open"):
		r.ending = mayEndAnywhere
	}
	s.check = CheckRun
	s.demands = r.ending == mustFail || r.ending == mustSuspend
	s.do = func(x *execution, c *Check) { x.run(c, r) }
}

func (p *parser) propsFile(l *line, name token) *value.Object {
	clean := path.Clean(name.text)
	object, err := props.Parse(&source.File{Name: path.Join(project.SharedDir, clean), Text: p.file(l, name)})
	if located, ok := errors.AsType[*source.Error](err); ok && p.markers[clean] > 0 {
		located.Pos.File, located.Pos.Line = p.File, located.Pos.Line+p.markers[clean]
	}
	l.err = cmp.Or(l.err, err)
	return object
}
