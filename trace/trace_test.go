package trace_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/trace"
)

// hostile joins pieces that imitate the text form, or that editors change.
func hostile(r *rand.Rand) string {
	pieces := []string{
		"\n", "\n", "\r\n", "\r", " ", "  ", "\t", "word", "é", "\x00", "\x1b[2J", "\xff", "\x7f", "\ufeff", "\u2028", "\u202e", "\u00a0",
		`"`, `\`, "/", "=", "|", ":", "->", " -> ", "(default)", "  | ", "  : \"x\"", "  unanswered", "  reply", "  schema=",
		"turn 1 a/b", "outcome done", "rehearse trace 1", "   1  a/b", "a long stretch of plain text",
	}
	var text strings.Builder
	for range r.IntN(5) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func randomTrace(r *rand.Rand) *trace.Trace {
	kinds := []trace.Kind{
		trace.Provider, trace.Agent, trace.Session, trace.Turn, trace.Turn, trace.Question,
		trace.Command, trace.Read, trace.Write, trace.Glob, trace.Route,
	}
	t := &trace.Trace{Outcome: trace.Outcome{Status: trace.Failed, Result: hostile(r), Output: hostile(r), Error: hostile(r)}}
	for range r.IntN(5) {
		e := trace.Entry{Kind: kinds[r.IntN(len(kinds))], Request: hostile(r), Response: hostile(r), Failure: hostile(r), Unanswered: r.IntN(4) == 0}
		if r.IntN(2) == 0 { // bare selections share a line
			e = trace.Entry{Kind: kinds[1+r.IntN(2)]}
		}
		if e.Kind != trace.Turn {
			e.Subject = hostile(r)
		}
		if e.Kind == trace.Turn || e.Kind == trace.Agent {
			e.Agent = hostile(r)
		}
		if e.Kind == trace.Turn || e.Kind == trace.Session {
			e.Session = hostile(r)
		}
		for range r.IntN(3) {
			e.Options = append(e.Options, trace.Option{Name: hostile(r), Value: hostile(r)})
		}
		t.Entries = append(t.Entries, e)
	}
	return t
}

func TestTextRoundTripsHoweverItIsSaved(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		want := randomTrace(r)
		text := want.String()
		if strings.ContainsAny(text, "\r\t\x00\x1b\x7f\u202e") || strings.Contains(text, " \n") {
			t.Fatalf("the text holds what an editor or a terminal would not keep: %q", text)
		}
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n")} {
			got, err := trace.Parse(saved)
			if err != nil {
				t.Fatalf("%v, in:\n%s", err, saved)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s\nin:\n%s", diff, saved)
			}
		}
	}
}

func TestDiffIsEmptyOnlyForEqualTraces(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		a, b := randomTrace(r), randomTrace(r)
		b.Entries = slices.Concat(a.Entries[:r.IntN(len(a.Entries)+1)], b.Entries)
		if trace.Diff(a, a) != "" || (trace.Diff(a, b) == "") != cmp.Equal(a, b) || trace.Equal(a, b) != cmp.Equal(a, b) {
			t.Fatalf("Diff, Equal and cmp disagree on:\n%s\n%s", a, b)
		}
	}
}

func FuzzParse(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 10 {
		f.Add(randomTrace(r).String())
	}
	f.Add(called(`{"ok":false,"n":[1],"why":"It is late."}`, "look", `{"id":1}`).String())
	f.Add("rehearse trace 1\n\n   1  a\n   =  done\n\nturn 1 a\n  prompt\n  | Go.\n  reply\n  | ok\n\noutcome done\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := trace.Parse(text)
		if err != nil {
			return
		}
		if second, err := trace.Parse(first.String()); err != nil || !trace.Equal(first, second) {
			t.Fatalf("it does not round-trip (%v):\n%s", err, first)
		}
	})
}

// called has one text in each place that the summary draws on.
func called(text, tool, arguments string) *trace.Trace {
	calls := []trace.Call{{Name: tool, Arguments: arguments}}
	t := done(
		trace.Entry{Kind: trace.Turn, Agent: "a", Response: text, Calls: calls},
		trace.Entry{Kind: trace.Turn, Agent: "a", Calls: append(calls, calls...), Options: []trace.Option{{Name: trace.EndedOption, Value: tool}}},
		trace.Entry{Kind: trace.Turn, Agent: tool, Failure: text},
		trace.Entry{Kind: trace.Question, Request: arguments, Response: text},
		trace.Entry{Kind: trace.Command, Subject: text, Options: []trace.Option{{Name: "exit", Value: tool}}},
	)
	t.Outcome.Result, t.Outcome.Error = text, arguments
	return t
}

func FuzzAnyResponseRoundTrips(f *testing.F) {
	f.Add(`{"ok":false,"n":[1],"why":"It is late.","\n":1e999}`, "look", `{"id":1}`)
	f.Add("```json\n{\"a\": \"\\ud800 \"}\n```", "", "\xff")
	f.Fuzz(func(t *testing.T, text, tool, arguments string) {
		want := called(text, tool, arguments)
		written := want.String()
		if strings.ContainsAny(written, "\r\t\x00\x1b\x7f\u202e") || strings.Contains(written, " \n") || !utf8.ValidString(written) {
			t.Errorf("the text holds what an editor or a terminal would not keep: %q", written)
		}
		if got, err := trace.Parse(written); err != nil || !trace.Equal(want, got) {
			t.Errorf("it does not round-trip (%v):\n%s", err, written)
		}
	})
}

func turn(agent, session, prompt string) trace.Entry {
	return trace.Entry{Kind: trace.Turn, Agent: agent, Session: session, Request: prompt, Response: "Fine."}
}

func done(entries ...trace.Entry) *trace.Trace {
	return &trace.Trace{Entries: entries, Outcome: trace.Outcome{Status: trace.Done}}
}

func TestParseSaysWhereATextGoesWrong(t *testing.T) {
	good := done(turn("a", "s", "Plan.")).String()
	for _, c := range []struct{ old, new, want string }{
		{good, "", `1:1: not a trace`},
		{"trace 2", "trace 3", `1:16: trace version 3 is not supported`},
		{"   1  a/s", "   1  b/s", `3:1: the summary does not agree`},
		{"a/s: Fine.", "a/s: No.", `3:1: the summary does not agree`},
		{"   =  done\n", "   =  done\n   2  a/s\n", `5:1: the summary goes on`},
		{"turn 1", "turn 2", `6:6: expected "1 "`},
		{"  | Plan.", "  : Plan.", `8:5: expected a string`},
		{"  | Plan.", "Plan.", `8:1: expected text behind a margin`},
		{"  reply", "<<<<<<< HEAD", `9:1: expected an entry or the outcome`},
		{"outcome done\n", "", `11:1: the trace ends before its outcome`},
		{"outcome done\n", "outcome done\nread x\n", `13:1: unexpected line after the outcome`},
	} {
		_, err := trace.Parse(strings.Replace(good, c.old, c.new, 1))
		if _, located := errors.AsType[*trace.SyntaxError](err); !located || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestSummaryGivesTheGistOfEachResponse(t *testing.T) {
	long := strings.Repeat("word ", 40)
	for response, want := range map[string]string{
		"I cannot\r\n\thelp.\x1b\n": ": I cannot help.",
		" \n":                       "",
		long:                        ": " + long[:70] + "w…",
		`{"review":"` + long + `","n":2,"inner":{"passed":false}}`:   `: passed=false n=2 review="` + long[:46] + "…",
		"```json\n{\"note\": \"\", \"decision\": \"reject\"}\n```\n": ": decision=reject",
		`{"passed":true} or not`:                                     `: {"passed":true} or not`,
	} {
		text := done(trace.Entry{Kind: trace.Question, Response: response}).String()
		if got := strings.Split(text, "\n")[2]; got != "   ?  person"+want {
			t.Errorf("got  %s\nwant    ?  person%s", got, want)
		}
	}
}

func TestFormatOneStillOpens(t *testing.T) {
	const old = "rehearse trace 1\n\n   1  a/s\n   =  done\n\nagent a\nsession s\n\nturn 1 a/s\n  prompt\n  | Plan.\n  reply\n  | Fine.\n\noutcome done\n"
	want := done(trace.Entry{Kind: trace.Agent, Subject: "a", Agent: "a"}, trace.Entry{Kind: trace.Session, Subject: "s", Session: "s"}, turn("a", "s", "Plan."))
	if got, err := trace.Parse(old); err != nil || !trace.Equal(got, want) || trace.IsCurrent(old) || !trace.IsCurrent(want.String()) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDiffSaysWhereAndHowTracesPart(t *testing.T) {
	plan, review := turn("a", "plan", "Plan."), turn("b", "review", "Review.")
	session := func(name string) trace.Entry { return trace.Entry{Kind: trace.Session, Subject: name, Session: name} }
	question := trace.Entry{Kind: trace.Question, Request: "Go on?"}
	timed := plan
	timed.Options = []trace.Option{{Name: "timeout", Value: "1s"}}
	suspended := done(plan)
	suspended.Outcome.Status = trace.Suspended
	for _, c := range []struct {
		expected, actual *trace.Trace
		want             string
	}{
		{done(plan, session("review"), review), done(plan, session("x"), turn("b", "x", "Review.")), "at turn 2: another session; expected b/review, got b/x"},
		{done(plan), done(review), "at turn 1: another agent; expected a/plan, got b/review"},
		{done(plan, review), done(plan), "at turn 2: a turn is missing; expected a turn of b/review, got the end of the run (done)"},
		{done(plan, review), done(review), "at turn 1: a turn is missing; expected a turn of a/plan, got a turn of b/review"},
		{done(plan), done(plan, review), "at turn 2: an extra turn; expected the end of the run (done), got a turn of b/review"},
		{done(plan), done(turn("a", "plan", "Act.")), "at turn 1: the prompt of a/plan changed"},
		{done(plan), done(timed), "at turn 1: the options of a/plan changed"},
		{done(plan, question, review), done(plan, review), "after turn 1: expected a question, got a turn of b/review"},
		{done(session("x"), plan), done(plan), "before any turn: expected the selection of session x, got a turn of a/plan"},
		{done(plan), suspended, "after turn 1: expected the end of the run (done), got the end of the run (suspended)"},
	} {
		if got, _, _ := strings.Cut(trace.Diff(c.expected, c.actual), "\n"); got != "the traces part "+c.want {
			t.Errorf("got  %s\nwant the traces part %s", got, c.want)
		}
	}
}

func TestDiffOfLongTextsStaysShort(t *testing.T) {
	same := strings.Repeat("same\n", 50_000)
	diff := trace.Diff(done(turn("a", "", same+"old\n"+same)), done(turn("a", "", same+"new\n"+same)))
	if !strings.Contains(diff, "-  | old\n+  | new\n") || len(diff) > 1000 {
		t.Errorf("got %d bytes:\n%.2000s", len(diff), diff)
	}
}

func TestDiffOfLongLinesShowsWhereTheyPart(t *testing.T) {
	same := strings.Repeat("é", 50_000)
	diff := trace.Diff(done(turn("a", "", same+"old"+same)), done(turn("a", "", same+"new"+same)))
	if !strings.Contains(diff, "éoldé") || !strings.Contains(diff, "énewé") || len(diff) > 1200 || !utf8.ValidString(diff) {
		t.Errorf("got %d bytes:\n%.2000s", len(diff), diff)
	}
}

func twentyTurns() *trace.Trace {
	t := done()
	for range 20 {
		t.Entries = append(t.Entries, turn("a", "s", strings.Repeat("A line of a prompt, about as long as people write them.\n", 27)))
	}
	return t
}

func TestRenderingAllocatesOnce(t *testing.T) {
	long := twentyTurns()
	if allocs := testing.AllocsPerRun(10, func() { long.Append(nil) }); allocs > 2 { // the race detector adds one
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkAppend(b *testing.B) {
	long := twentyTurns()
	for b.Loop() {
		long.Append(nil)
	}
}

// Lines are scanned eight bytes at a time, so each byte is tried at each place.
func TestEveryByteThatDoesNotPrintIsSpelledOut(t *testing.T) {
	const plain = "a line of three words"
	for c := range 256 {
		for at := range len(plain) {
			line := plain[:at] + string([]byte{byte(c)}) + plain[at:]
			want := "  : " + strconv.Quote(line) + "\n"
			if c == '\n' {
				continue
			} else if ' ' <= c && c <= '~' {
				want = "  | " + line + "\n"
			}
			if got := done(turn("a", "s", line+"\nnext")).String(); !strings.Contains(got, want+"  | next\n") {
				t.Fatalf("want %q in:\n%s", want, got)
			}
		}
	}
}

type fullAfter int

func (room *fullAfter) Write(p []byte) (int, error) {
	n := min(len(p), int(*room))
	if *room -= fullAfter(n); n < len(p) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

func TestWriteToWritesTheTextFormAndStopsAtAnError(t *testing.T) {
	long := twentyTurns()
	var text strings.Builder
	if n, err := long.WriteTo(&text); err != nil || n != int64(text.Len()) || text.String() != long.String() {
		t.Errorf("wrote %d bytes, %v:\n%s", n, err, &text)
	}
	if n, err := long.WriteTo(new(fullAfter(5000))); n != 5000 || !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("wrote %d bytes, %v; want 5000 and the writer's error", n, err)
	}
}
