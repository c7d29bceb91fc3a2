package sample

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// spreadOf also sees that the schema accepts each value.
func spreadOf(t *testing.T, source string, numbers ...float64) (Spread, []string) {
	t.Helper()
	parsed, err := value.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	s, err := schema.CompileForeign(parsed)
	if err != nil {
		t.Fatal(err)
	}
	spread := SpreadOf(s, Clues{Numbers: numbers, Serial: 1, Text: func(field string, item int) string { return fmt.Sprint(field, item) }})
	for _, v := range spread.All {
		if issues := s.Validate(v); issues != nil {
			t.Errorf("%s: %s: %s", source, value.JSON(v), schema.Summary(issues))
		}
	}
	return spread, lists.Map(spread.All, value.JSON)
}

func TestSpreadStartsWithLowAndHigh(t *testing.T) {
	for source, want := range map[string]string{
		`{"type":"boolean"}`:                                                                      `false true`,
		`{"enum":["a","b","c"]}`:                                                                  `"a" "c" "b"`,
		`{"type":"integer","minimum":1,"maximum":10}`:                                             `1 10 6 7 8`,
		`{"type":"integer","minimum":7,"maximum":10}`:                                             `7 10 8`,
		`{"type":"integer","exclusiveMinimum":0,"maximum":9007199254740991}`:                      `1 100 6 7 8`,
		`{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}`:               `0 100 6 7 8`,
		`{"type":"number","exclusiveMaximum":20}`:                                                 `0 19.99 6.99 7 7.01`,
		`{"type":"number","minimum":1,"maximum":19,"multipleOf":5}`:                               `5 15 10`,
		`{"type":["string","null"]}`:                                                              `null "1"`,
		`{"anyOf":[{"type":"boolean"},{"type":"null"}]}`:                                          `null true false`,
		`{"type":"string","format":"email"}`:                                                      `"someone@example.com"`,
		`{"type":"array","items":{"type":"string"}}`:                                              `[] ["1","2"] ["1"]`,
		`{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":3}`:                    `["1"] ["1","2"] ["1","2","3"]`,
		`{"type":"array","items":{"type":"boolean"},"uniqueItems":true}`:                          `[] [true,false] [false] [true] [false,true]`,
		`{"properties":{"a":{"type":"string"}}}`:                                                  `{} {"a":"a1"}`,
		`{"$defs":{"x":{"enum":[1,2]}},"required":["a"],"properties":{"a":{"$ref":"#/$defs/x"}}}`: `{"a":1} {"a":2}`,
		`{"oneOf":[{"type":"object","required":["k"],"properties":{"k":{"const":"stop"}}},{"type":"object","required":["k","n"],"properties":{"k":{"const":"go"},"n":{"type":"boolean"}}}]}`: `{"k":"stop"} {"k":"go","n":true} {"k":"go","n":false}`,
	} {
		if _, all := spreadOf(t, source, 7); strings.Join(all, " ") != want {
			t.Errorf("%s\n got %s\nwant %s", source, strings.Join(all, " "), want)
		}
	}
}

func TestSpreadHasEachCombinationOfBooleansAndEnumsOrSaysSo(t *testing.T) {
	for _, n := range []int{2, 6, 9, 10, 40} {
		properties, required := `"kind":{"enum":["a","b"]},"score":{"type":"integer"},"note":{"type":"string"}`, `"kind","score"`
		for i := range n {
			properties, required = fmt.Sprintf(`%s,"b%d":{"type":"boolean"}`, properties, i), fmt.Sprintf(`%s,"b%d"`, required, i)
		}
		spread, _ := spreadOf(t, `{"type":"object","properties":{`+properties+`},"required":[`+required+`]}`, 7)
		choices := lists.Unique(lists.Map(spread.All, func(v value.Value) string { return value.JSON(value.ObjectAt(v).Without("score", "note")) }))
		if complete := n < 40 && len(choices) == 2<<n; complete == spread.Partial || complete != (n < 10) {
			t.Errorf("%d booleans: %d combinations, partial: %v", n, len(choices), spread.Partial)
		}
		if !slices.ContainsFunc(spread.All, func(v value.Value) bool { return value.At(v, "score") == 6.0 }) {
			t.Errorf("%d booleans: no score is just below the clue", n)
		}
	}
}

func TestSpreadOfASchemaThatRefersToItselfEnds(t *testing.T) {
	spread, _ := spreadOf(t, `{"type":"object","required":["name","kids"],"properties":{"name":{"type":"string"},"kids":{"type":"array","items":{"$ref":"#"}}}}`)
	if value.JSON(spread.Low) != `{"name":"name1","kids":[]}` || len(value.ItemsAt(spread.High, "kids")) != 2 || len(spread.All) > 200 {
		t.Errorf("%d values, from %s", len(spread.All), value.JSON(spread.Low))
	}
}
