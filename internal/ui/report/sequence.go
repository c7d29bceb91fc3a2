package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/trace"
)

const (
	maxSteps     = 300 // of one diagram
	maxChanges   = 12  // of one comparison
	contextSteps = 2   // before the first difference
	labelWidth   = 110
	longestWord  = 24 // that a lane is made wide enough for
)

// A record is a trace, or the reason why the folder cannot give it.
type record struct {
	title, file string
	*trace.Trace
	err   error
	skip  int    // the steps not to draw, at its start
	lanes []lane // those to begin with
}

func (v *page) stored(title, file string) record {
	t, err := v.Trace(file)
	return record{title: title, file: file, Trace: t, err: err}
}

func (v *page) golden(title, name string) record {
	t, err := v.Golden(name)
	return record{title: title, file: v.Link(name), Trace: t, err: err}
}

// A sequence is a trace as a diagram: the workflow on the left, and a lane for
// each conversation, for the person, for commands and for files.
type sequence struct {
	Title, File string
	Missing     string // why there is no trace to draw
	Lanes       []lane
	Steps       []step
	// Same and More count the steps left out before the first difference, and at the end.
	Same, More int
	Bare       bool // the budget allowed no text
	Turns      int
	End        step
}

type lane struct{ Name, Kind string }

// Parts splits the name where it is best broken.
func (l lane) Parts() []string { return strings.SplitAfter(l.Name, "/") }

// Word returns the length of the longest piece of a lane's name that should not be broken.
func (s *sequence) Word() (longest int) {
	for _, l := range s.Lanes {
		for _, word := range strings.FieldsFunc(l.Name, func(c rune) bool { return strings.ContainsRune("/- ", c) }) {
			longest = max(longest, utf8.RuneCountInString(word)+1)
		}
	}
	return min(longest, longestWord)
}

// A step is a request and its response, or a note if it has no lane.
type step struct {
	Kind, Mark string
	Lane       int // from 1
	Turn       int
	Who        string
	Ask, Reply string // in a few words
	Fault      bool
	Open       bool
	response   string // in full
	Parts      []part
}

// A part is one of the texts that show when a step is opened.
type part struct{ Label, Text string }

// compare draws two traces, with the steps at which they differ marked.
func compare(expected, actual record) run {
	var r run
	want, got := map[int]string{}, map[int]string{}
	if expected.err == nil && actual.err == nil {
		r.Changes = trace.Changes(expected.Trace, actual.Trace)
	}
	for _, c := range r.Changes {
		want[c.Expected], got[c.Actual] = "removed", "added"
	}
	if len(r.Changes) > 0 {
		// Up to the first change the sides are the same, so both skip as many steps.
		if first := r.Changes[0]; first.Expected >= 0 {
			expected.skip = stepsBefore(expected.Entries, first.Expected)
		} else {
			expected.skip = stepsBefore(actual.Entries, first.Actual)
		}
		actual.skip = expected.skip
	}
	r.Changes, r.MoreChanges = r.Changes[:min(len(r.Changes), maxChanges)], max(0, len(r.Changes)-maxChanges)
	// Both sides get all lanes, in one order, so that the eye can compare them.
	r.Expected = draw(expected, want)
	actual.lanes = slices.Clone(r.Expected.Lanes)
	r.Actual = draw(actual, got)
	r.Expected.Lanes = r.Actual.Lanes
	return r
}

// draw lays a trace out. marks gives a class to entries, by their index.
func draw(r record, marks map[int]string) *sequence {
	s := &sequence{Title: r.title, File: r.file, Lanes: r.lanes}
	if r.err != nil {
		s.Missing = r.err.Error()
		return s
	}
	for i := range r.Entries {
		e := &r.Entries[i]
		if e.Kind == trace.Turn {
			s.Turns++
		}
		switch {
		case isSelection(e) && marks[i] == "" && e.Failure == "": // the lane of the turn says it
		case s.Same < r.skip:
			s.Same++
		case len(s.Steps) >= maxSteps:
			s.More++
		default:
			s.Steps = append(s.Steps, s.step(e).marked(marks[i]))
		}
	}
	s.End = ending(&r.Outcome).marked(marks[len(r.Entries)])
	return s
}

func isSelection(e *trace.Entry) bool {
	return e.Kind == trace.Provider || e.Kind == trace.Agent || e.Kind == trace.Session
}

// stepsBefore counts the steps before an entry, less the few that give it context.
func stepsBefore(entries []trace.Entry, index int) int {
	return lists.Count(entries[:index], func(e trace.Entry) bool { return !isSelection(&e) }) - contextSteps
}

// marked returns a step with its class, and without the parts that are empty.
func (st step) marked(mark string) step {
	st.Mark, st.Parts = mark, slices.DeleteFunc(st.Parts, func(p part) bool { return p.Text == "" })
	return st
}

// openDecisive opens the step that each of a broken rule's values, "part = value", seems
// to come from: the last of the conversation that it names, or else the last whose
// response holds that field with that value.
func (s *sequence) openDecisive(values string) {
	for line := range strings.SplitSeq(values, "\n") {
		part, value, _ := strings.Cut(line, " = ")
		field := `"` + part[strings.LastIndex(part, ".")+1:] + `":` + value
		for i, st := range slices.Backward(s.Steps) {
			named := strings.Contains(part, "'"+st.Who+"'") || strings.Contains(part, `"`+st.Who+`"`)
			if st.response != "" && (named || strings.Contains(st.response, field)) {
				s.Steps[i].Open = true
				break
			}
		}
	}
}

func (s *sequence) step(e *trace.Entry) step {
	st := step{Ask: e.Request, Reply: e.Response}
	switch e.Kind {
	case trace.Turn:
		st.Kind, st.Who, st.Turn = "agent", cmp.Or(e.Conversation(), "agent"), s.Turns
		st.Parts, st.Reply = turnParts(e), turnReply(e)
	case trace.Question:
		st.Kind, st.Who = "gate", "person"
		st.Parts = []part{{"Question", e.Request}, {"Answer", e.Response}}
	case trace.Command:
		st.Kind, st.Who, st.Reply = "check", "commands", "exit "+e.Option("exit")+" "+e.Response
		st.Parts = []part{{"Command", e.Request}, {"Output", e.Response}}
	case trace.Read, trace.Write, trace.Glob:
		st.Kind, st.Who, st.Ask = "file", "files", string(e.Kind)+" "+e.Subject
		st.Parts = []part{{"Text", e.Request + e.Response}}
	case trace.Route:
		st.Ask = route(e)
	default:
		st.Ask = strings.Join([]string{string(e.Kind), e.Subject, e.Agent, e.Session, e.Failure}, " ")
	}
	if st.Fault = e.Failure != "" || e.Unanswered; st.Fault {
		st.Reply = strings.TrimSpace(e.Option(trace.StatusOption) + " " + cmp.Or(e.Failure, "no response"))
	}
	st.Fault = st.Fault || e.Option(trace.EndedOption) != "" || e.Kind == trace.Command && e.Option("exit") != "0"
	st.Ask, st.Reply = words.Excerpt(st.Ask, labelWidth), words.Excerpt(st.Reply, labelWidth)
	if st.Who != "" {
		st.Lane, st.response = s.lane(lane{st.Who, st.Kind}), e.Response
		st.Parts = append(st.Parts, part{"Failure", e.Failure}, part{"Options", options(e)})
	}
	return st
}

// ownPart reports whether an option is one of a program's long texts: the system text, a tool or the reply schema.
func ownPart(e *trace.Entry, o trace.Option) bool {
	return e.Kind == trace.Turn && (o.Name == trace.SystemOption || strings.HasPrefix(o.Name, trace.ToolPrefix) || strings.HasPrefix(o.Name, trace.SchemaOption))
}

func turnParts(e *trace.Entry) (parts []part) {
	for _, o := range e.Options {
		if label := trace.SetupPart(o.Name); ownPart(e, o) {
			parts = append(parts, part{strings.ToUpper(label[:1]) + label[1:], o.Value})
		}
	}
	parts = append(parts, part{"Prompt", e.Request}, part{"Reply", e.Response})
	for _, call := range e.Calls {
		parts = append(parts, part{"Call of " + call.Name, call.Arguments})
	}
	return parts
}

// turnReply puts first what decides most: how a reply fell short, and its calls.
func turnReply(e *trace.Entry) string {
	var text strings.Builder
	if ended := e.Option(trace.EndedOption); ended != "" {
		fmt.Fprintf(&text, "(%s) ", ended)
	}
	for _, call := range e.Calls {
		fmt.Fprintf(&text, "%s(%s) ", call.Name, call.Arguments)
	}
	return text.String() + e.Response
}

func (s *sequence) lane(l lane) int {
	if !slices.Contains(s.Lanes, l) {
		s.Lanes = append(s.Lanes, l)
	}
	return slices.Index(s.Lanes, l) + 1
}

func route(e *trace.Entry) string {
	text := cmp.Or(e.Option("from"), "start") + " → " + e.Option("to")
	if outcome := e.Option("outcome"); outcome != "admitted" {
		text += " (" + outcome + ")"
	}
	return text
}

func options(e *trace.Entry) string {
	var text strings.Builder
	for _, o := range e.Options {
		if !ownPart(e, o) {
			fmt.Fprintf(&text, "%s: %s\n", o.Name, o.Value)
		}
	}
	return text.String()
}

func ending(o *trace.Outcome) step {
	return step{
		Kind: map[trace.Status]string{trace.Done: "good", trace.Suspended: "warn", trace.Failed: "bad"}[o.Status],
		Who:  string(o.Status), Ask: words.Excerpt(cmp.Or(o.Error, o.Result, o.Output), labelWidth),
		Parts: []part{{"Result", o.Result}, {"Output", o.Output}, {"Error", o.Error}},
	}
}
