package origin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A log lists the facts that can leave a search incomplete or add a class.
type log []string

func (l *log) note(verb string, r origin.Ref, more ...any) {
	list, test, count := r.Selection()
	if test != "" {
		list.Path += map[bool]string{false: "(some)", true: "(count)"}[count]
	}
	*l = append(*l, strings.TrimSpace(fmt.Sprintln(append([]any{verb, fmt.Sprint(list.Site, list.Path)}, more...)...)))
}

func (l *log) Parsed(turn uint64, _ origin.Site, _ *schema.Schema) {
	l.note("parsed", origin.Ref{Site: turn})
}
func (l *log) Compared(r origin.Ref, v value.Value, _ bool, _ source.Pos) { l.note("compared", r, v) }
func (l *log) Tested(r origin.Ref)                                        { l.note("tested", r) }
func (l *log) Inspected(origin.Ref)                                       {}
func (l *log) Steers(r origin.Ref, _ source.Pos)                          { l.note("steers", r) }
func (l *log) Validated(r origin.Ref, _ value.Value, _ source.Pos)        { l.note("validated", r) }

func TestFacts(t *testing.T) {
	var pos source.Pos
	var empty *origin.Taint
	const reply = `{"a":1}`
	parser := origin.Site{ID: 20}
	strict, err := schema.Compile(value.ObjectOf("type", "object", "properties", value.ObjectOf("n", value.ObjectOf("type", "number", "minimum", 3.0))))
	if err != nil {
		t.Fatal(err)
	}
	type use func(*origin.Tracker, *origin.Taint) *origin.Taint
	for _, c := range []struct {
		want string // once the run has branched on the result
		use  use
	}{
		{"tested 10/a~1b/*", func(_ *origin.Tracker, v *origin.Taint) *origin.Taint { return v.Field("a/b").Index(3) }},
		{"compared 10/n 5", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			return tr.Compare(v.Field("n"), 5.0, true, pos)
		}},
		{"steers 10/m, steers 10/n", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint { return tr.Derive(v.Field("n"), v.Field("m")) }},
		{"steers 10/s", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			return tr.Length(origin.Join(v.Field("s"), nil))
		}},
		{"tested 10/n", func(_ *origin.Tracker, v *origin.Taint) *origin.Taint {
			return empty.With("x", v.Field("n")).Field("x")
		}},
		{"tested 10/unseen", func(_ *origin.Tracker, v *origin.Taint) *origin.Taint { return empty.Spreading(v).Field("unseen") }},
		{"", func(_ *origin.Tracker, v *origin.Taint) *origin.Taint {
			return empty.Spreading(v).With("k", nil).Field("k")
		}},
		{"steers 10", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint { return tr.Derive(empty.Spreading(v)) }},
		{"parsed 10, tested 20", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint { return tr.Parse(parser, " "+reply, v, strict) }},
		{"parsed 10, steers 10, steers 10", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			return tr.Parse(parser, "["+reply+"]", v, strict)
		}},
		{"tested 10(count)", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint { return tr.Length(v.Select("p").Select("q")) }},
		{"tested 10/*/ok", func(_ *origin.Tracker, v *origin.Taint) *origin.Taint { return v.Select("p").Index(0).Field("ok") }},
		{"compared 10/* x, tested 10(count)", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint { return tr.Includes(v, "x", pos) }},
		{"", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			return tr.Search(origin.Wording(tr.Derive(v)), "x", nil, pos)
		}},
		{"steers 10/s", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			return tr.Search(origin.Wording(origin.Join(v.Field("t"), tr.Choose(nil, tr.Derive(v.Field("s")), pos))), "x", nil, pos)
		}},
		{"validated 10/x", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			tr.Validate(empty.With("n", v.Field("x")), strict, pos)
			return nil
		}},
		{"steers 10", func(tr *origin.Tracker, v *origin.Taint) *origin.Taint {
			tr.Validate(tr.Derive(v), strict, pos)
			return nil
		}},
	} {
		var facts log
		tr := &origin.Tracker{Facts: &facts}
		tr.Branch(c.use(tr, tr.Reply(origin.Site{ID: 10}, reply)), pos)
		if got := strings.Join(facts, ", "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestARecordsHashGoesByWhatItHolds(t *testing.T) {
	v := (&origin.Tracker{}).Response(origin.Site{ID: 10})
	var empty *origin.Taint
	once := empty.With("x", v.Field("a")).With("y", v.Field("b"))
	if again := once.With("x", v.Field("c")).With("x", v.Field("a")); again.Hash() != once.Hash() {
		t.Error("setting a field back gives another hash")
	}
	if swapped := empty.With("y", v.Field("a")).With("x", v.Field("b")); swapped.Hash() == once.Hash() {
		t.Error("swapping two fields gives the same hash")
	}
}
