package journal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/trace"
)

// A Divergence is the first place where a workflow no longer does what its journal says.
type Divergence struct {
	Recorded Effect
	Asked    *Intent // nil if the workflow ended before it
}

func (d *Divergence) Error() string {
	return fmt.Sprintf("the documents no longer match the journal at effect %d: %s\nrestore the documents and resume, or start a new run",
		d.Recorded.Seq, d.difference())
}

func (d *Divergence) difference() string {
	was, now := d.Recorded.Intent, d.Asked
	switch {
	case now == nil:
		return "the workflow now stops before " + was.Describe()
	case was.Kind != now.Kind || was.Agent != now.Agent || was.Session != now.Session || was.Subject != now.Subject:
		return sides("another effect takes its place", was.Describe(), now.Describe())
	case was.Request != now.Request:
		line, a, b := firstDifference(string(was.Request), string(now.Request))
		return sides(fmt.Sprintf("the text of %s differs on line %d", was.Describe(), line), a, b)
	}
	_, a, b := firstDifference(optionLines(was.Options), optionLines(now.Options))
	return sides("the options of "+was.Describe()+" differ", a, b)
}

func sides(what, was, now string) string {
	return fmt.Sprintf("%s\n  journal:   %s\n  documents: %s", what, was, now)
}

func optionLines(options []Option) string {
	var b strings.Builder
	for _, o := range options {
		fmt.Fprintf(&b, "%s: %s\n", o.Name, o.Value)
	}
	return b.String()
}

// firstDifference returns the line on which two texts part, and each one's
// version of it around that place.
func firstDifference(a, b string) (line int, inA, inB string) {
	const margin = 60
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	from := max(strings.LastIndexByte(a[:at], '\n')+1, at-margin)
	excerpt := func(s string) string {
		s = s[from:min(len(s), at+margin)]
		if end := strings.IndexByte(s, '\n'); end >= 0 {
			s = s[:end+1]
		}
		return fmt.Sprintf("%q", strings.ToValidUTF8(s, ""))
	}
	return strings.Count(a[:at], "\n") + 1, excerpt(a), excerpt(b)
}

// Describe names the effect in a few words.
func (i Intent) Describe() string {
	switch i.Kind {
	case trace.Turn:
		return "the turn of " + trace.Entry{Agent: string(i.Agent), Session: string(i.Session)}.Conversation()
	case trace.Question:
		return "the question"
	case trace.Command:
		return fmt.Sprintf("the command %.80q", i.Request)
	case trace.Read, trace.Write:
		return fmt.Sprintf("the %s of %s", i.Kind, i.Subject)
	case trace.Glob:
		return "the search for files"
	case trace.Route:
		if to := slices.IndexFunc(i.Options, func(o Option) bool { return o.Name == "to" }); to >= 0 {
			return fmt.Sprintf("the route %s to %s", i.Subject, i.Options[to].Value)
		}
	case MakeTemp:
		return "the making of a temporary directory"
	case RemoveTemp:
		return "the removal of a temporary directory"
	case Brake:
		return "the route into an automated step"
	}
	return strings.TrimSpace(fmt.Sprintf("the %s %s", i.Kind, i.Subject))
}
