package scenario

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/trace"
)

// A golden is a golden file, which is read when it is first needed.
type golden struct {
	fsys fs.FS
	file string

	once      sync.Once
	trace     *trace.Trace
	oldFormat bool
	err       error
}

// check compares a trace with the golden, or with one that stands in for it.
func (g *golden) check(x *execution, c *Check, expected *trace.Trace) {
	actual := x.last.Trace
	var err error
	c.Golden = &Comparison{File: g.file, Expected: expected, Actual: actual}
	if expected == nil {
		expected, err = g.read(actual)
		c.Golden.Expected, c.Golden.OldFormat = expected, g.oldFormat
	}
	switch {
	case x.last.workflow == nil && (err != nil || !trace.Equal(expected, actual)):
		c.fail(Errored, "there is no trace to compare, since %s does not load", x.last.Document)
	case errors.Is(err, fs.ErrNotExist):
		c.fail(Errored, "%s is missing; write it with \"rehearse test --update\", then read it", g.file)
	case err != nil:
		c.fail(Errored, "%v\nRestore the file, or write it anew with \"rehearse test --update\".", err)
	default:
		x.compare(c, expected, "If that is meant, accept it with \"rehearse test --update\" ("+g.file+").")
	}
}

// compare fails a check unless the last run has the expected trace.
func (x *execution) compare(c *Check, expected *trace.Trace, advice string) {
	traces := &changes.Comparison{Scenario: x.scenario.Name, Document: x.last.Document, Before: expected, After: x.last.Trace, Places: x.last.Places}
	if x.last.workflow != nil { // a document that does not load has an error to mend, and no change to accept
		c.Traces = traces
	}
	if !trace.Equal(traces.Before, traces.After) {
		c.Status, c.Explain = Failed, func() string {
			return strings.Join(append(lists.Map(changes.Of(*traces), changes.Change.String), advice), "\n")
		}
	}
}

// noteMisfit tells the comparisons if the script has responses left over, which only the end shows.
func (x *execution) noteMisfit() {
	if x.script.Unused() == nil {
		return
	}
	for i := range x.result.Runs {
		x.result.Runs[i].Misfit = true
	}
	for _, c := range x.result.Checks {
		if c.Traces != nil {
			c.Traces.Misfit = true
		}
	}
}

// read returns the file's trace. Mostly the file is just the text of likely,
// which then stands for it: writing a trace costs far less than parsing one.
func (g *golden) read(likely *trace.Trace) (*trace.Trace, error) {
	g.once.Do(func() {
		var file *source.File
		switch file, g.err = source.ReadOnce(g.fsys, g.file); {
		case g.err != nil:
		case spells(likely, file.Text):
			g.trace = likely
		default:
			g.trace, g.err = parseGolden(file)
			g.oldFormat = !trace.IsCurrent(file.Text)
		}
	})
	return g.trace, g.err
}

// spells reports whether text is a trace's text form.
func spells(t *trace.Trace, text string) bool {
	rest := expectedText(text)
	_, err := t.WriteTo(&rest)
	return err == nil && rest == ""
}

// An expectedText is a writer that takes only the text that it holds.
type expectedText string

var errOtherText = errors.New("the text differs")

func (e *expectedText) Write(p []byte) (int, error) {
	if len(p) > len(*e) || string(p) != string((*e)[:len(p)]) {
		return 0, errOtherText
	}
	*e = (*e)[len(p):]
	return len(p), nil
}

func parseGolden(file *source.File) (*trace.Trace, error) {
	t, err := trace.Parse(file.Text)
	if syntax, ok := errors.AsType[*trace.SyntaxError](err); ok {
		return nil, source.Errorf(source.Pos{File: file.Name, Line: syntax.Line, Column: syntax.Column}, "%s", syntax.Msg)
	}
	return t, err
}
