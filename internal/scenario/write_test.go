package scenario

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func hostile(r *rand.Rand) string {
	pieces := []string{
		"\n", "\n", "\r\n", " ", "\t", "'", "''", `"`, "$5", "#", "-f", "é", "\x00", "\x1b[2J", "\ufeff",
		"\n-- x --\n", "-- --", "word", strings.Repeat("long ", 40),
	}
	var text strings.Builder
	for range r.IntN(4) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

const everyEffect = `---
props: {topic: {type: string}}
---
<Glob include={["**"]} as="paths" /><File path="reply-1.txt" />
<Loop max={3}><Prompt agent="a" session="it's $1">{props.topic}</Prompt><Prompt agent="a">{paths}</Prompt></Loop>
` + shell + `<Elicit schema={{"type":"string"}} as="said">Well?</Elicit>{said}`

func TestARecordingReplaysExactly(t *testing.T) {
	p, lang, r := testProject(t), lang.New(), rand.New(rand.NewPCG(1, 2))
	p.Tree = p.Tree.With("all.md", everyEffect)
	w, err := lang.Load(p.Sources(), "all.md")
	if err != nil {
		t.Fatal(err)
	}
	cue := func() providers.Cue {
		c := providers.Cue{Text: hostile(r), Times: 1 + r.IntN(2), ExitCode: r.IntN(2), Stderr: hostile(r)}
		if r.IntN(8) == 0 {
			c.Failure = "lost" + hostile(r)
		}
		return c
	}
	endings := map[trace.Status]int{}
	for range 300 {
		var script providers.Script
		script.Reply("a", cue(), cue(), cue(), cue(), cue(), cue())
		if script.Result(cue()); r.IntN(3) > 0 {
			script.Answer(providers.Cue{Text: value.JSON(hostile(r))})
		}
		files := providers.NewMemoryFiles(WorkDir, nil)
		_ = files.Write(t.Context(), providers.File{Path: "reply-1.txt"}, hostile(r))
		_ = files.Write(t.Context(), providers.File{Path: "never/read"}, "x")
		seam, props := &providers.Recorder{Host: script.Host(files)}, value.ObjectOf("topic", hostile(r))
		outcome := w.Run(t.Context(), workflow.Input{Seam: seam, Props: props})
		recorded := &trace.Trace{Entries: seam.Entries, Outcome: outcome.Trace()}
		endings[outcome.Status]++

		text := (&Recording{Comment: hostile(r), Document: "all.md", Props: props, Trace: recorded, Golden: true}).Format()
		s, err := parse(p, string(text))
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, text)
		}
		result := s.Run(t.Context(), Options{Language: lang, Goldens: map[string]*trace.Trace{"s": recorded}})
		if statuses, messages := verdicts(result); statuses != "passed" {
			t.Fatalf("%s\n%s\nin:\n%s", statuses, messages, text)
		}
	}
	if len(endings) != 3 {
		t.Errorf("not every ending was tried: %v", endings)
	}
}

func TestARecordingReadsWell(t *testing.T) {
	turn := func(agent, reply string) trace.Entry {
		return trace.Entry{Kind: trace.Turn, Agent: agent, Session: "s", Response: reply}
	}
	r := Recording{
		Comment: "It never ends.", Document: "plan.md", Golden: true,
		Expects: []Expression{{"waits", "answer == 'no'"}},
		Trace: &trace.Trace{Outcome: trace.Outcome{Status: trace.Suspended}, Entries: []trace.Entry{
			turn("c", "Two\nlines."), turn("a", "One."), turn("b", "No."), turn("a", "Two."), turn("b", "No."), turn("b", "No."),
		}},
	}
	const want = `# It never ends.
reply -f reply-1.txt c/s
reply a/s 'One.'
reply b/s 'No.'
reply a/s 'Two.'
reply -times 2 b/s 'No.'
run -suspends plan.md
turns c/s
turns -times 2 a/s b/s
turns b/s
expect -as waits 'answer == ''no'''
golden

-- reply-1.txt (no final newline) --
Two
lines.
`
	if got := string(r.Format()); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestARecordingKeepsWhatAnAgentWrote(t *testing.T) {
	options := []trace.Option{{Name: trace.EndedOption, Value: trace.Cut}, {Name: trace.WrotePrefix + "a", Value: "1\n"}, {Name: trace.WrotePrefix + "b", Value: "2\n"}}
	for _, calls := range [][]trace.Call{nil, {{Name: "Edit", Arguments: "{}"}}} {
		r := Recording{Document: "plan.md", Trace: &trace.Trace{Entries: []trace.Entry{{Kind: trace.Turn, Agent: "a", Response: "Done.", Calls: calls, Options: options}}}}
		if got := string(r.Format()); strings.Count(got, " -writes ") != 2 || !strings.Contains(got, " -cut ") || strings.Count(got, "-- reply-1-writes-1.") != 1 {
			t.Errorf("got:\n%s", got)
		}
	}
}
