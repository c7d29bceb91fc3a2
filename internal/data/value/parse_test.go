package value

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const highHalf, lowHalf = "\xed\xa0\xbd", "\xed\xb8\x80" // of 😀

func mustParse(t testing.TB, text string) Value {
	t.Helper()
	v, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return v
}

func TestParseThenStringify(t *testing.T) {
	for text, want := range map[string]string{
		" [true, false,\r\n\tnull] ":           `[true,false,null]`,
		`{"b":1,"a":2,"b":3}`:                  `{"b":3,"a":2}`,
		`{"b":0,"10":0,"07":0,"2":0}`:          `{"2":0,"10":0,"b":0,"07":0}`,
		`{"__proto__":{},"":[]}`:               `{"__proto__":{},"":[]}`,
		`[-0,1E2,0.10,1e999,9007199254740993]`: `[0,100,0.1,null,9007199254740992]`,
		`"\/\b\f\n\r\t\"\\\u0000\u00E9<&>"`:    `"/\b\f\n\r\t\"\\\u0000é<&>"`,
		`"\ud83d\uDE00 \ude00\ud83d"`:          `"😀 \ude00\ud83d"`,
		`"\ud83d` + lowHalf + `"`:              `"😀"`,
		`"` + highHalf + `\ude00"`:             `"😀"`,
		`[1,2,3,4,5,6,7,8,9,10]`:               `[1,2,3,4,5,6,7,8,9,10]`,
	} {
		if got := JSON(mustParse(t, text)); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestParseFailsInV8sWords(t *testing.T) {
	const at = " in JSON at position "
	for text, want := range map[string]string{
		"":           "Unexpected end of JSON input",
		"tru":        "Unexpected end of JSON input",
		`"\`:         "Unexpected end of JSON input",
		"{a":         "Expected property name or '}'" + at + "1 (line 1 column 2)",
		`{"a":1,}`:   "Expected double-quoted property name" + at + "7 (line 1 column 8)",
		`{"😀" 1`:     "Expected ':' after property name" + at + "6 (line 1 column 7)",
		`{"a":1 x`:   "Expected ',' or '}' after property value" + at + "7 (line 1 column 8)",
		"\r\n\r[1 2": "Expected ',' or ']' after array element" + at + "6 (line 3 column 4)",
		"-a":         "No number after minus sign" + at + "1 (line 1 column 2)",
		"01":         "Unexpected number" + at + "1 (line 1 column 2)",
		`t"`:         "Unexpected string" + at + "1 (line 1 column 2)",
		"1.e":        "Unterminated fractional number" + at + "2 (line 1 column 3)",
		"1e":         "Exponent part is missing a number" + at + "2 (line 1 column 3)",
		`"a`:         "Unterminated string" + at + "2 (line 1 column 3)",
		`"\x"`:       "Bad escaped character" + at + "2 (line 1 column 3)",
		`"\u12g"`:    "Bad Unicode escape" + at + "5 (line 1 column 6)",
		"\"\n\"":     "Bad control character in string literal" + at + "1 (line 1 column 2)",
		"1 x":        "Unexpected non-whitespace character after JSON at position 2 (line 1 column 3)",
		"undefined":  `"undefined" is not valid JSON`,
		"[1,]":       `Unexpected token ']', "[1,]" is not valid JSON`,
		`"\€"`:       `Unexpected token '€', ""\€"" is not valid JSON`,
		"😀":          `Unexpected token '` + highHalf + `', "😀" is not valid JSON`,
		"\ufeff{}":   "Unexpected token '\ufeff', \"\ufeff{}\" is not valid JSON",

		"aaaaaaaaaaaaaaaaaaaa":            `Unexpected token 'a', "aaaaaaaaaaaaaaaaaaaa" is not valid JSON`,
		"third malformed reply":           `Unexpected token 'h', "third malfo"... is not valid JSON`,
		"[1,1,1,1, x,1,1,1,1,1,1,1,1]":    `Unexpected token 'x', ..."[1,1,1,1, x,1,1,1,1,"... is not valid JSON`,
		"[1,1,1,1,1,1,1,1,1,1,x23456789]": `Unexpected token 'x', ..."1,1,1,1,1,x23456789]" is not valid JSON`,
	} {
		v, err := Parse(text)
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Message != want || v != nil {
			t.Errorf("Parse(%q) = %v, %v\nwant %s", text, v, err, want)
		}
	}
}

func TestSyntaxErrorCountsBytes(t *testing.T) {
	_, err := Parse(`["é" x]`)
	if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Offset != 6 {
		t.Errorf("got %#v, want offset 6", err)
	}
}

func TestParseLimitsDepth(t *testing.T) {
	mustParse(t, strings.Repeat("[", MaxDepth)+strings.Repeat("]", MaxDepth))
	for _, opening := range []string{"[", `{"a":`} {
		_, err := Parse(strings.Repeat(opening, 1_000_000))
		if _, ok := errors.AsType[*LimitError](err); !ok {
			t.Errorf("%s: got %v, want a LimitError", opening, err)
		}
	}
}

const reply = `{"passed":false,"review":"The plan leaves out the migration.","revisionPrompt":"Add it.\nThen say how to undo it."}`

func TestParseAllocatesLittle(t *testing.T) {
	// The object, its fields, two strings as values, and the text that had an escape.
	if got := testing.AllocsPerRun(100, func() { _, _ = Parse(reply) }); got > 5 {
		t.Errorf("%v allocations, want at most 5", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{reply, `[1e5,-0.5,null]`, `{"1":{},"0":"\ud83d\ude00"}`, `"\u12`, "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse(text)
		if _, tooDeep := errors.AsType[*LimitError](err); tooDeep {
			return
		}
		if valid := json.Valid([]byte(text)); valid != (err == nil) {
			t.Fatalf("encoding/json finds it valid: %v; Parse says %v", valid, err)
		}
		if err != nil || !utf8.ValidString(text) {
			return
		}
		plain, _ := Copy(v)
		if again := mustParse(t, Indented(v)); !Equal(again, plain) || JSON(again) != JSON(v) {
			t.Fatalf("%s comes back as %s", JSON(v), JSON(again))
		}
		var want any
		if json.Unmarshal([]byte(text), &want) == nil && !strings.Contains(JSON(v), `\ud`) && !reflect.DeepEqual(ToGo(v), want) {
			t.Fatalf("got %#v, encoding/json %#v", ToGo(v), want)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.Run("value", func(b *testing.B) {
		for b.Loop() {
			_, _ = Parse(reply)
		}
	})
	b.Run("encoding/json", func(b *testing.B) {
		data := []byte(reply)
		for b.Loop() {
			var v any
			_ = json.Unmarshal(data, &v)
		}
	})
}
