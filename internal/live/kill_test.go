package live

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// document needs a temporary directory to outlast its executor.
const document = `<TempDir>
<File path="kept.txt">across executors</File>
<Prompt agent="writer" as="draft">Write it.</Prompt>
<Elicit as="verdict" schema={{type: "object"}}>Ship {draft}?</Elicit>
<File path="kept.txt" as="kept" />
</TempDir>
<Prompt agent="writer" as="second">Again, {kept}: {verdict.decision}.</Prompt>
{second}
`

// reviewer sends the first draft back, and approves the second.
type reviewer struct{}

func (reviewer) Ask(_ context.Context, q providers.Question) (providers.Answer, error) {
	if strings.Contains(q.Message, "reply 1") {
		return providers.Answer{JSON: DecisionAnswer("again")}, nil
	}
	return providers.Answer{JSON: DecisionAnswer("approve")}, nil
}

// beExecutor executes the run r, and kills itself once it has written a given number of lines.
func beExecutor(args []string) error {
	left, _ := strconv.Atoi(args[0])
	written := func(trace.Entry) {
		if left--; left == 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill() // SIGKILL
			select {}
		}
	}
	run, err := live().Acquire("r")
	if err != nil {
		return err
	}
	_, err = run.Execute(context.Background(), Options{Person: reviewer{}, Watch: written})
	written(trace.Entry{}) // the line that ends the run
	return fmt.Errorf("it was not killed: %w", err)
}

func TestAKilledRunResumes(t *testing.T) {
	for name, text := range map[string]string{"g.flow.yaml": graph, "d.md": document} {
		whole := newFixture(t, name, text)
		want := whole.finish(whole.start())
		_, history, _, err := whole.read("r")
		whole.must(err)
		for n := 1; n <= 2*len(history.Effects)+1; n++ {
			for _, torn := range []bool{false, true} {
				if i := (n - 1) / 2; torn && i < len(history.Effects) && (history.Effects[i].Kind == journal.Brake || history.Effects[i].Kind == trace.Route) {
					continue // these change nothing, so it is the same as a death one line earlier
				}
				t.Run(fmt.Sprintf("%s/line %d/torn %t", name, n+1, torn), func(t *testing.T) {
					t.Parallel()
					f := newFixture(t, name, text)
					killed := f.killAt(n, torn)
					before := f.performed()
					finished := finishedEffects(killed)

					if q := killed.Question; q != nil && q.Kind == Unresolved {
						for _, answer := range []*Answer{nil, {Text: DecisionAnswer("approve")}} {
							if f.waitsFor(f.resume(answer), q.Message); !slices.Equal(f.performed(), before) {
								t.Fatal("an unresolved effect was repeated without the answer retry")
							}
						}
					}
					got := f.finish(killed)
					if diff := cmp.Diff(portable(want), portable(got)); diff != "" {
						t.Errorf("the run differs from one that was never killed:\n%s", diff)
					}
					if after, left := f.performed()[len(before):], whole.performed()[finished:]; !slices.Equal(after, left) {
						t.Errorf("with %d effects finished, it went on to perform %q, want %q", finished, after, left)
					}
				})
			}
		}
	}
}

// killAt runs an executor that dies at its nth line. Tearing a result stands
// for a death between the effect and the end of the write.
func (f *fixture) killAt(n int, torn bool) *State {
	run, err := f.Create(f.spec)
	f.must(err)
	path := run.State().Journal
	f.must(run.Close())

	executor := exec.CommandContext(f.Context(), f.spec.Commands["writer"][0], "executor", strconv.Itoa(n))
	executor.Env = f.Environ
	if out, err := executor.CombinedOutput(); err == nil || len(out) > 0 {
		f.Fatalf("the executor ended with %v: %s", err, out)
	}
	data, err := os.ReadFile(path)
	if f.must(err); bytes.Count(data, []byte("\n")) != n+1 {
		f.Fatalf("it did not die at its line:\n%s", data)
	}
	if torn {
		f.must(os.Truncate(path, int64(len(data)-15)))
	}
	state, err := f.Show("r")
	f.must(err)
	return state
}

func finishedEffects(state *State) (n int) {
	for _, e := range state.Entries {
		if !e.Unanswered && (e.Kind == trace.Turn || e.Kind == trace.Command) {
			n++
		}
	}
	return n
}

func (f *fixture) finish(state *State) *State {
	options := Options{Person: reviewer{}}
	if state.Question != nil && state.Question.Kind == Unresolved {
		options.Answer = &Answer{Text: "retry", Seq: state.Question.Seq}
	}
	state, err := f.try(options)
	if f.must(err); state.Status != trace.Done {
		f.Fatalf("got %+v", state)
	}
	return state
}

// portable returns all that a run did, less the place of its temporary directory.
func portable(state *State) string {
	t := trace.Trace{Entries: state.Entries, Outcome: trace.Outcome{Status: state.Status, Result: string(state.Result), Output: state.Output}}
	return regexp.MustCompile(`dir=.*`).ReplaceAllString(t.String(), "dir")
}
