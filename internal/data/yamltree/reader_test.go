package yamltree_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/data/yamltree"
)

type step struct {
	Name, Kind string
	Max        int
	Open       bool
	Timeout    time.Duration
	Args       []string
}

func readSteps(root *yamltree.Node) ([]step, error) {
	var r yamltree.Reader
	var steps []step
	for _, f := range r.Fields(r.Map(root, "steps").Get("steps")) {
		n := r.Map(f.Value, "kind", "max", "open", "timeout", "args")
		steps = append(steps, step{
			f.Key.Text, r.OneOf(r.Require(n, "kind"), "agent", "check"),
			r.Int(n.Get("max")), r.Bool(n.Get("open")), r.Duration(n.Get("timeout")), r.Strings(n.Get("args")),
		})
	}
	return steps, r.Err()
}

func TestReaderReads(t *testing.T) {
	got, err := readSteps(parse(t, "steps:\n  a: {kind: check, max: 2, open: true, timeout: 5m, args: [x]}\n  b: {kind: agent, args: }"))
	want := []step{{"a", "check", 2, true, 5 * time.Minute, []string{"x"}}, {Name: "b", Kind: "agent"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestReaderCollectsProblems(t *testing.T) {
	_, err := readSteps(parse(t, `steps:
  a: {kind: chekc, max: 1.5, open: yes, timeout: 5, args: [x, 1]}
  b: {timout: 1s}
  c: text
colour: red`))
	want := `f.yaml:2:13: steps.a.kind: unknown value "chekc"; did you mean "check"?
f.yaml:2:25: steps.a.max: expected a whole number, found 1.5
f.yaml:2:36: steps.a.open: expected true or false, found the text "yes"
f.yaml:2:50: steps.a.timeout: expected a positive duration such as 30s or 5m, found 5
f.yaml:2:63: steps.a.args[1]: expected text, found 1; put it in quotes
f.yaml:3:6: steps.b: the key "kind" is missing; add it
f.yaml:3:7: steps.b.timout: unknown key "timout"; did you mean "timeout"?
f.yaml:4:6: steps.c: expected a map, found the text "text"
f.yaml:5:1: colour: unknown key "colour"; use one of steps`
	if err == nil {
		t.Fatal("no error")
	}
	if diff := cmp.Diff(want, err.Error()); diff != "" {
		t.Error(diff)
	}
}
