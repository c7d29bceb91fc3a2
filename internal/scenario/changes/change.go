// Package changes says what differs between the traces of many scenarios, with each
// distinct change once: an edit to a workflow shows in every turn that passes it, and
// again wherever that turn's response is quoted.
package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
)

// A Change is one distinct change, wherever it shows.
type Change struct {
	Kind    Kind   `json:"kind"`
	Summary string `json:"summary"`
	// Places are in today's files. For what is gone they are where it used to follow.
	Places    []source.Pos `json:"places"`
	Scenarios []string     `json:"scenarios"`
	Diff      []Edit       `json:"diff"`
}

// A Kind says what a change is to.
type Kind string

// The kinds of change in behaviour.
const (
	Text    Kind = "text"    // a prompt, a question, a command line or a file
	Option  Kind = "option"  // any other part of a request
	Agent   Kind = "agent"   // who gets a turn
	Added   Kind = "added"   // a turn or another effect
	Removed Kind = "removed" // likewise
	Path    Kind = "path"    // a route, a bound, or effects that take the place of others
	Outcome Kind = "outcome"
)

// The kinds of change in the evidence.
const (
	Script    Kind = "script" // the scripted responses
	Scenario  Kind = "scenario"
	Claim     Kind = "claim"
	Invariant Kind = "invariant"
	Control   Kind = "control"
	Ignore    Kind = "ignore"
	Setting   Kind = "setting" // any other key of the project file
)

// An Edit is one place in a text: what was removed and added, among the words around it.
type Edit struct {
	Label string `json:"label,omitempty"`
	Spans []Span `json:"spans"`
}

// A Span is a piece of an edit.
type Span struct {
	Op   Op     `json:"op"`
	Text string `json:"text"`
}

// An Op says what became of a span.
type Op string

// The ops.
const (
	Keep   Op = "keep"
	Remove Op = "remove"
	Add    Op = "add"
)

// Replacement returns the edit that puts one whole text in place of another. Either may be empty.
func Replacement(label, before, after string) Edit {
	return Edit{label, lists.Filter([]Span{{Remove, before}, {Add, after}}, func(s Span) bool { return s.Text != "" })}
}

// Shown returns the span's text on one line. What a reader could not see is spelled out.
func (s Span) Shown() string {
	// New words are what a reviewer must read; the old ones need only be recognised.
	const mostRemoved, mostAdded = 160, 1000
	if s.Op != Keep && strings.TrimSpace(s.Text) == "" {
		return words.Excerpt(strconv.Quote(s.Text), mostRemoved)
	}
	line := words.OneLine("|" + s.Text + "|") // the bars keep a space at either end
	line = source.Printable(line[1 : len(line)-1])
	limit := mostAdded
	if s.Op == Remove {
		limit = mostRemoved
	}
	return words.Clip(line, limit, fmt.Sprintf("… (%d more bytes)", len(line)-limit))
}

// String marks the span as git's word diff does.
func (s Span) String() string {
	switch s.Op {
	case Remove:
		return "[-" + s.Shown() + "-]"
	case Add:
		return "{+" + s.Shown() + "+}"
	}
	return s.Shown()
}

// Lead returns what stands before the edit's spans.
func (e Edit) Lead() string {
	if e.Label == "" {
		return ""
	}
	return source.Printable(words.OneLine(e.Label)) + ": "
}

func (e Edit) String() string { return e.Lead() + strings.Join(lists.Map(e.Spans, Span.String), "") }

// Where names the first few places, or returns "".
func (c Change) Where() string {
	var places []string
	for i, p := range c.Places {
		place := source.Pos{File: p.File, Line: p.Line}.String()
		if i > 0 && p.Line > 0 && p.File == c.Places[i-1].File {
			place = strings.TrimPrefix(place, p.File)
		}
		places = append(places, place)
	}
	return Some(places, 3)
}

// Heading returns the change's place and summary.
func (c Change) Heading() string {
	return source.Printable(words.OneLine(strings.TrimPrefix(c.Where()+": "+c.Summary, ": ")))
}

// ShownBy names the first few scenarios, or returns "".
func (c Change) ShownBy() string {
	switch len(c.Scenarios) {
	case 0:
		return ""
	case 1:
		return "in " + Some(c.Scenarios, 1)
	}
	return fmt.Sprintf("in %d scenarios: %s", len(c.Scenarios), Some(c.Scenarios, 4))
}

// String returns the heading, and under it a line for each edit.
func (c Change) String() string {
	return strings.Join(slices.Concat([]string{c.Heading()}, lists.Map(c.Diff, Edit.String)), "\n  ")
}

// Some lists the first few names, and counts the rest.
func Some(names []string, most int) string {
	if names = lists.Unique(names); len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return source.Printable(words.List(names, "and"))
}
