package sample_test

import (
	"context"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
)

// A story is a path on which a test says what happens.
type story struct {
	*sym.Path
	t     *testing.T
	slots []sample.Slot
}

func (s *story) reply() sym.Value {
	s.slots = append(s.slots, sample.Slot{Step: len(s.slots) + 1, Name: "reply", Title: "judge reply"})
	s.Begin(len(s.slots), &sym.Tape{})
	return s.Unknown(sym.Input{Name: "reply", Source: sym.Reply, Types: sym.String})
}

func (s *story) schema(text string) *schema.Schema {
	node, _ := value.Parse(text)
	contract, err := schema.Compile(node)
	if err != nil {
		s.t.Fatal(err)
	}
	return contract
}

// decided finds the arm on which f returns true, and stays on it.
func (s *story) decided(f func() bool) {
	for tape, mark := new(sym.Tape), s.Mark(); ; s.Undo(mark) {
		if s.Begin(len(s.slots), tape); f() {
			return
		}
		if !tape.Next() {
			s.t.Fatal("no arm leads there")
		}
	}
}

func (s *story) parse(text sym.Value) (v sym.Value) {
	s.decided(func() bool {
		var err error
		v, err = s.Parse(text, source.Pos{})
		return err == nil
	})
	return v
}

func (s *story) fits(v sym.Value, contract string, want bool) sym.Value {
	s.decided(func() bool { return s.Fits(s.schema(contract), v, source.Pos{}) == want })
	return v
}

func (s *story) report(contract string) sym.Value { return s.fits(s.parse(s.reply()), contract, true) }

func (s *story) is(v sym.Value, want bool) {
	s.decided(func() bool { return s.Decide(v, source.Pos{}) == want })
}

func (s *story) opaque(v sym.Value, f func(value.Value) value.Value, hints ...value.Value) sym.Value {
	op := sym.Func(value.JSON(value.NewArray(hints...)), "", sym.AnyValue, f)
	op.Hints = hints
	return s.Apply(op, v)
}

func (s *story) match(text sym.Value, pattern string) sym.Value {
	return s.opaque(text, func(v value.Value) value.Value {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(value.String(v)); found != nil {
			return found[len(found)-1]
		}
		return nil
	}, &value.Regexp{Source: pattern})
}

func (s *story) solve(ctx context.Context) (sample.Solution, bool) {
	for solution := range (sample.Problem{Facts: s.Facts(0), Slots: s.slots, Effort: 3000}).Solutions(ctx) {
		return solution, true
	}
	return sample.Solution{}, false
}

const verdict = `{"type":"object","required":["ok","why"],"properties":{"ok":{"type":"boolean"},"why":{"type":"string"}}}`

func TestSolutionsAreThePlainestThatMeetTheFacts(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want string // the responses, each with its label
	}{
		"free text differs": {func(s *story) { s.reply(); s.reply() }, "Judge reply 1. | Judge reply 2."},
		"a field":           {func(s *story) { s.is(sym.Field(s.report(verdict), "ok"), false) }, `{"ok":false,"why":"Why 1."}`},
		"an undeclared field": {
			func(s *story) { s.is(s.Equals(sym.Field(s.report(verdict), "x"), sym.Of(3.0)), true) }, `{"ok":true,"why":"Why 1.","x":3}`,
		},
		"any breach": {func(s *story) { s.fits(s.parse(s.reply()), verdict, false) }, `{"unexpected":true} (wrong fields)`},
		"a breach that keeps a field": {func(s *story) {
			s.is(s.Equals(sym.Field(s.fits(s.parse(s.reply()), verdict, false), "ok"), sym.Of(false)), true)
		}, `{"ok":false} (why missing)`},
		"a breach of one schema alone": {
			func(s *story) { s.fits(s.report(`{"type":"integer"}`), `{"type":"integer","maximum":9}`, false) }, `10 (breaks maximum)`,
		},
		"a multiple": {func(s *story) {
			s.is(s.Less(sym.Of(0.6), s.report(`{"type":"number","multipleOf":0.25,"maximum":0.9}`)), true)
		}, "0.75"},
		"a branch of a union": {func(s *story) {
			v := s.report(`{"oneOf":[{"type":"null"},{"type":"array","minItems":2,"uniqueItems":true,"items":{"enum":[4,5]}}]}`)
			s.is(v, true)
		}, "[4,5]"},
		"a word that is negated": {func(s *story) {
			r := s.reply()
			s.is(s.Includes(r, sym.Of("APPROVED")), true)
			s.is(s.Equals(s.Trim(r), sym.Of("APPROVED")), false)
		}, "NOT APPROVED"},
		"a capture": {func(s *story) {
			s.is(s.Equals(s.match(s.reply(), `VERDICT: (\w+)`), sym.Of("ship")), true)
		}, "VERDICT: ship"},
		"JSON between tags": {func(s *story) {
			inner := s.match(s.reply(), `<json>(.*)</json>`)
			s.is(sym.Field(s.fits(s.parse(s.Text(inner)), verdict, true), "ok"), false)
		}, `<json>{"ok":false,"why":"Why 1."}</json>`},
		"a sum over rounds": {func(s *story) {
			const cost = `{"type":"integer","minimum":0,"maximum":40}`
			sum := s.opaque(sym.List(s.report(cost), s.report(cost), s.report(cost)), func(v value.Value) value.Value {
				total := 0.0
				for _, item := range value.ItemsAt(v) {
					x, _ := item.(float64)
					total += x
				}
				return total
			})
			s.is(s.Less(sym.Of(119.0), sum), true)
		}, "40 | 40 | 40"},
		"rounding": {func(s *story) {
			x := s.report(`{"type":"number"}`)
			s.is(s.Less(x, sym.Of(8.0)), true)
			s.is(s.Equals(s.opaque(x, func(v value.Value) value.Value { return math.Round(value.As[float64](v)) }), sym.Of(8.0)), true)
		}, "7.5"},
		"items that are counted": {func(s *story) {
			high := s.opaque(s.report(`{"type":"array","uniqueItems":true,"items":{"type":"integer"}}`), func(v value.Value) value.Value {
				return float64(lists.Count(value.ItemsAt(v), func(item value.Value) bool { return value.As[float64](item) > 5 }))
			}, 5.0)
			s.is(s.Less(sym.Of(1.0), high), true)
		}, "[6,7]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &story{Path: sym.NewPath(), t: t}
			c.tell(s)
			solution, _ := s.solve(t.Context())
			var got []string
			for i := range s.slots {
				class := solution.Class(i+1, "reply")
				if class.Kind == sample.Ordinary {
					class.Label = ""
				}
				got = append(got, strings.TrimSuffix(class.Text+" ("+class.Label+")", " ()"))
			}
			if strings.Join(got, " | ") != c.want || solution.Unmet != nil {
				t.Errorf("got %s with %d facts unmet, want %s", strings.Join(got, " | "), len(solution.Unmet), c.want)
			}
		})
	}
}

func TestFactsThatContradictEachOtherAreReportedUnmet(t *testing.T) {
	s := &story{Path: sym.NewPath(), t: t}
	r := s.reply()
	s.is(s.Includes(r, sym.Of("abc")), true)
	s.is(s.Includes(r, sym.Of("b")), false)
	if solution, _ := s.solve(t.Context()); len(solution.Unmet) != 1 {
		t.Errorf("%q fails %d facts, want 1", solution.Value(1, "reply"), len(solution.Unmet))
	}
}

func TestNoHugeValueIsBuilt(t *testing.T) {
	const thousand = `{"type":"array","minItems":1000,"items":`
	for _, huge := range []string{strings.Repeat(thousand, 3) + "true}}}", `{"type":"string","minLength":1e9}`, thousand + `{"type":"string","minLength":100000}}`} {
		s := &story{Path: sym.NewPath(), t: t}
		s.report(huge)
		if _, found := s.solve(t.Context()); found {
			t.Errorf("%s has a solution", huge)
		}
	}
}
