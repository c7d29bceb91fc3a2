package sample_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/trace"
)

type use func(*origin.Tracker, *origin.Taint)

func compared(constants ...value.Value) use {
	return func(tr *origin.Tracker, v *origin.Taint) {
		for _, c := range constants {
			_, ordered := c.(float64)
			tr.Compare(v, c, ordered, source.Pos{})
		}
	}
}

func steered(tr *origin.Tracker, v *origin.Taint) { tr.Steer(v, source.Pos{}) }

// replies returns the classes of a reply that is parsed with a schema, and used.
func replies(t *testing.T, level sample.Level, schemaJSON string, use use) (*sample.Catalog, *sample.Set, *schema.Schema) {
	t.Helper()
	node, err := value.Parse(schemaJSON)
	if err != nil {
		t.Fatal(err)
	}
	contract, err := schema.Compile(node)
	if err != nil {
		t.Fatal(err)
	}
	catalog, turn := sample.NewCatalog(level, nil, sample.Alike), origin.Site{ID: 10}
	set := catalog.For(&trace.Entry{Kind: trace.Turn, Agent: "a"}, turn, origin.Site{})
	tr := &origin.Tracker{Facts: catalog.Learner(false)}
	use(tr, tr.Parse(origin.Site{ID: 20}, "{}", tr.Reply(turn, "{}"), contract))
	if !slices.Contains(catalog.Revise(), set) {
		t.Fatal("learning the schema did not change the classes")
	}
	return catalog, set, contract
}

func TestValidClasses(t *testing.T) {
	for _, c := range []struct {
		schema string
		use    use
		want   string
		gap    bool
	}{
		{`{"type":"boolean"}`, compared(), "true false", false},
		{`{"enum":["x",2,null]}`, compared(), `"x" 2 null`, false},
		{`{"type":"integer"}`, compared(3.0, 9.5), "2 3 4 9 10", false},
		{`{"type":"number","maximum":1}`, compared(0.5, 1.0), "-0.5 0.5 0.75 1", false},
		{`{"type":"integer","minimum":1,"maximum":4}`, steered, "1 2 3 4", false},
		{`{"type":"integer","minimum":5}`, steered, "5", true},
		{`{"type":"string"}`, compared("go"), `"Reply 1." "go"`, false},
		{`{"type":"string"}`, steered, `"Reply 1."`, true},
		{`{"type":"array","items":{"type":"boolean"}}`, func(tr *origin.Tracker, v *origin.Taint) { tr.Includes(v, true, source.Pos{}) }, "[true] [false] []", false},
		{`{"type":"array","maxItems":1,"items":{"type":"boolean"}}`, steered, "[true] [false] []", false},
	} {
		catalog, set, _ := replies(t, sample.Valid, c.schema, c.use)
		var texts []string
		for _, class := range catalog.Readable(set.Classes) {
			texts = append(texts, class.Text)
		}
		if got := strings.Join(texts, " "); got != c.want || len(set.Gaps) > 0 != c.gap {
			t.Errorf("%s: got %s with gaps %v, want %s and a gap %v", c.schema, got, set.Gaps, c.want, c.gap)
		}
	}
}

func TestEveryKeywordIsBreachedAndOnlyByUnusableClasses(t *testing.T) {
	catalog, set, contract := replies(t, sample.All, `{"type":"object","required":["n"],"additionalProperties":false,"properties":{
		"n":{"type":"integer","minimum":1,"maximum":9},"e":{"enum":["x"]},"s":{"type":"string","minLength":2,"maxLength":40},
		"l":{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":3}}}`, compared())
	var breached []string
	for _, class := range catalog.Readable(set.Classes) {
		v, err := value.Parse(class.Text)
		issues := contract.Validate(v)
		if valid := err == nil && len(issues) == 0; valid != (class.Kind < sample.Unusable) {
			t.Errorf("%+v: issues %v", class, issues)
		}
		if err == nil && len(issues) == 1 {
			breached = append(breached, issues[0].Keyword)
		}
	}
	for _, keyword := range strings.Fields("type required additionalProperties minimum maximum enum minLength maxLength minItems maxItems") {
		if !slices.Contains(breached, keyword) {
			t.Errorf("no class breaches %s alone", keyword)
		}
	}
}

func TestMarkers(t *testing.T) {
	for inert, use := range map[bool]use{true: compared(), false: compared("go")} {
		_, set, _ := replies(t, sample.Valid, `{"type":"string"}`, use)
		text := "é" + sample.Stamp(set.Classes[0].Text, 4321)
		before, marker, after, found := sample.Cut(text)
		if !found || before != `é"` || after != `"` || marker.Step != 4321 || marker.Inert != inert || sample.Strip(text) != `é""` {
			t.Errorf("Cut(%q) = %q, %+v, %q, %v", text, before, marker, after, found)
		}
	}
}
