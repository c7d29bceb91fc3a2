//go:build differential

package differential

import (
	"cmp"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A dice makes the choices of a generator.
type dice struct{ *rand.Rand }

func newDice(t *testing.T) dice {
	t.Helper()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatalf("SEED must be a whole number: %v", err)
	}
	return dice{rand.New(rand.NewPCG(seed, 0))}
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// join strings together up to most of the pieces.
func (d dice) join(most int, pieces ...string) string {
	var b strings.Builder
	for range d.IntN(most + 1) {
		b.WriteString(pick(d, pieces...))
	}
	return value.FromUnits(value.Units(b.String())) // two halves of a pair may have met
}

// compare generates count questions, and demands that ours answers each as the
// script oracle/NAME.js does. An exception there reads "error: MESSAGE".
func compare[Q value.Value](t *testing.T, name string, count int, generate func(dice) Q, ours func(Q) string) {
	t.Helper()
	d := newDice(t)
	questions := make([]value.Value, count)
	for i := range questions {
		questions[i] = generate(d)
	}
	var disagreements []string
	refused := 0
	for i, want := range ask(t, name, questions) {
		if strings.HasPrefix(want, "error: ") {
			refused++
		}
		if got := ours(questions[i].(Q)); got != want {
			disagreements = append(disagreements, describe(questions[i], got, want))
		}
	}
	t.Logf("%d inputs, %d of them refused by JavaScript, %d disagreements", count, refused, len(disagreements))
	slices.SortStableFunc(disagreements, func(a, b string) int { return len(a) - len(b) })
	for _, shortest := range disagreements[:min(10, len(disagreements))] {
		t.Error(shortest)
	}
}

// describe shows the first line in which two answers differ.
func describe(question value.Value, got, want string) string {
	for {
		line, rest, more := strings.Cut(got, "\n")
		if !more || !strings.HasPrefix(want, line+"\n") {
			break
		}
		got, want = rest, want[len(line)+1:]
	}
	got, _, _ = strings.Cut(got, "\n")
	want, _, _ = strings.Cut(want, "\n")
	return "\ninput: " + value.JSON(question) + "\n ours: " + strconv.Quote(got) + "\n want: " + strconv.Quote(want)
}

func ask(t *testing.T, name string, questions []value.Value) []string {
	t.Helper()
	var stderr strings.Builder
	node := exec.CommandContext(t.Context(), "node", filepath.Join("oracle", name+".js"))
	node.Stdin, node.Stderr = strings.NewReader(value.JSON(value.NewArray(questions...))), &stderr
	out, err := node.Output()
	if err != nil {
		t.Fatalf("%v: %v (`make differential` installs what it needs)\n%s", node, err, &stderr)
	}
	parsed, err := value.Parse(string(out))
	list, ok := parsed.(*value.Array)
	if !ok || len(list.Items) != len(questions) {
		t.Fatalf("%v did not answer each of %d questions: %v", node, len(questions), err)
	}
	answers := make([]string, len(questions))
	for i, answer := range list.Items {
		answers[i] = value.String(answer)
	}
	return answers
}
