package invariants

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// counterexample writes a verdict's run as a scenario, and sees that it fails.
func (s *Searcher) counterexample(ctx context.Context, f *Finding, v explore.Verdict) ([]byte, error) {
	recording := Record(v.Counterexample, f.Job.Document)
	recording.Open, recording.Project = true, s.Project
	recording.Comment = "The shortest run that breaks the authority rule. It fails until the workflow is fixed."
	check := scenario.CheckAuthority
	if v.Check != nil {
		check = v.Name
		recording.Comment = "The shortest run that breaks this invariant. It fails until the workflow is fixed."
		recording.Invariants = []scenario.Expression{{Name: v.Name, Source: v.Check.String()}}
	}
	if f.Reruns != nil {
		f.Reruns.Starts++
	}
	text, err := s.failing(ctx, recording, check)
	if err != nil && f.Reruns != nil && len(f.files) > 0 { // no trace tells which files a program reads
		recording.Files = f.files
		text, err = s.failing(ctx, recording, check)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the counterexample to %s %w", v.Name, err))
	}
	return text, nil
}

// failing returns a recording as a scenario, if a check of that fails on the recorded run.
func (s *Searcher) failing(ctx context.Context, recording *scenario.Recording, check string) ([]byte, error) {
	text := recording.Format()
	parsed, err := scenario.Parse(s.Project, &source.File{Name: "counterexample" + project.ScenarioSuffix, Text: string(text)})
	if err != nil {
		return nil, fmt.Errorf("cannot be written as a scenario: %w", err)
	}
	result := parsed.Run(ctx, scenario.Options{Language: s.Language, Sources: s.Sources})
	if c := result.Check(check); c == nil || !c.Status.Bad() || responses(result.Runs[0].Trace) < responses(recording.Trace) {
		return nil, fmt.Errorf("does not fail as a scenario:\n%s", text)
	}
	return text, nil
}

func responses(t *trace.Trace) int {
	return lists.Count(t.Entries, func(e trace.Entry) bool {
		return !e.Unanswered && workflow.IsRequest(e.Kind)
	})
}

// Record returns a run of the search as the makings of a scenario.
func Record(run *explore.Run, document string) *scenario.Recording {
	return &scenario.Recording{Document: document, Props: run.Path.Props, Trace: run.Trace(), Printed: len(run.Outcome.Printed) > 0}
}

// Responses returns a run as a table, one line for each response.
func Responses(run *explore.Run) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, name := range run.Path.Chosen {
		setting := "is left out"
		if v, given := run.Path.Props.Get(name); given {
			setting = "= " + words.Excerpt(value.JSON(v), 80)
		}
		fmt.Fprintf(table, "%2s\tprop\t%s %s\n", "", words.Excerpt(name, 40), setting)
	}
	turn := 0
	for _, e := range run.Entries {
		number, who := "", "person"
		switch {
		case e.Unanswered:
			continue
		case e.Kind == trace.Turn:
			turn++
			number, who = fmt.Sprint(turn), e.Conversation()
			for _, call := range e.Calls {
				e.Response += " calls " + call.Name + " " + call.Arguments
			}
		case e.Kind == trace.Command:
			who, e.Response = "command", fmt.Sprintf("%s: exit %s %s", e.Request, e.Option("exit"), e.Response)
		case e.Kind != trace.Question:
			continue
		}
		if odd := cmp.Or(e.Failure, e.Option(trace.EndedOption)); odd != "" {
			e.Response = "(" + odd + ") " + e.Response
		} else if e.Response == "" && e.Option(trace.ReadsOption) != "" {
			e.Response = "(an empty line)"
		} else if e.Response == "" && e.Kind == trace.Turn {
			e.Response = "(an empty reply)"
		}
		fmt.Fprintf(table, "%2s\t%s\t%s\n", number, words.Excerpt(who, 40), words.Excerpt(e.Response, 80*max(1, len(e.Calls))))
	}
	_ = table.Flush() // a builder cannot fail
	return out.String()
}
