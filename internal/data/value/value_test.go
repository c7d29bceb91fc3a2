package value

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

type date struct{}

func (date) Text() string               { return "Thursday" }
func (date) Data() Value                { return "1970-01-01" }
func (date) Truthy() bool               { return true }
func (d date) Same(other Foreign) bool  { return other == d }
func (d date) Equal(other Foreign) bool { return other == d }

// function is not comparable, as a real one need not be.
type function []byte

func (function) Text() string       { return "() => 1" }
func (function) Data() Value        { return Undefined{} }
func (function) TypeOf() string     { return "function" }
func (function) Truthy() bool       { return true }
func (function) Same(Foreign) bool  { return false }
func (function) Equal(Foreign) bool { return false }

var negativeZero = math.Copysign(0, -1)

func TestConversions(t *testing.T) {
	for _, test := range []struct {
		v                  Value
		text, json, typeOf string
		truthy             bool
	}{
		{nil, "null", "null", "object", false},
		{Undefined{}, "undefined", "", "undefined", false},
		{false, "false", "false", "boolean", false},
		{negativeZero, "0", "0", "number", false},
		{math.NaN(), "NaN", "null", "number", false},
		{math.Inf(-1), "-Infinity", "null", "number", true},
		{"", "", `""`, "string", false},
		{"\x7f\x1f\u2028", "\x7f\x1f\u2028", "\"\x7f\\u001f\u2028\"", "string", true},
		{"a\xffb", "a\xffb", "\"a\ufffdb\"", "string", true},
		{NewArray(), "", "[]", "object", true},
		{NewArray(1.0, nil, Undefined{}, NewArray("a", function{})), "1,,,a,() => 1", `[1,null,null,["a",null]]`, "object", true},
		{ObjectOf("u", Undefined{}, "d", date{}, "f", function{}), "[object Object]", `{"d":"1970-01-01"}`, "object", true},
		{&Regexp{"a+", "gi"}, "/a+/gi", "{}", "object", true},
		{date{}, "Thursday", `"1970-01-01"`, "object", true},
		{function{}, "() => 1", "", "function", true},
	} {
		got := []any{String(test.v), JSON(test.v), TypeOf(test.v), Truthy(test.v)}
		if want := []any{test.text, test.json, test.typeOf, test.truthy}; !slices.Equal(got, want) {
			t.Errorf("%#v: got %#v, want %#v", test.v, got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for f, want := range map[float64]string{
		1e20: "100000000000000000000", 1e21: "1e+21", 1e-6: "0.000001", -1.5e-7: "-1.5e-7", 1e-10: "1e-10",
		1e100: "1e+100", 5e-324: "5e-324", 0.30000000000000004: "0.30000000000000004",
	} {
		if got := Number(f); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIndented(t *testing.T) {
	got := Indented(ObjectOf("a", NewArray(1.0, NewArray()), "b", ObjectOf("u", Undefined{})))
	if want := "{\n  \"a\": [\n    1,\n    []\n  ],\n  \"b\": {}\n}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCopy(t *testing.T) {
	plain := mustParse(t, `{"a":[1,{"b":null}],"c":"d"}`)
	if got, ok := Copy(plain); !ok || got != plain {
		t.Errorf("plain data was copied: %v, %v", got, ok)
	}
	if got := testing.AllocsPerRun(10, func() { Copy(plain) }); got != 0 {
		t.Errorf("%v allocations for plain data", got)
	}
	list := NewArray(1.0, Undefined{}, math.NaN(), date{})
	got, _ := Copy(ObjectOf("p", plain, "u", Undefined{}, "l", list, "r", &Regexp{}, "f", function{}))
	if want := ObjectOf("p", plain, "l", NewArray(1.0, nil, nil, "1970-01-01"), "r", ObjectOf()); !Equal(got, want) {
		t.Errorf("got %#v, want %s", got, JSON(want))
	}
	if list.Items[1] != (Undefined{}) {
		t.Error("Copy changed its argument")
	}
	if got, _ := Copy(negativeZero); !Same(got, 0.0) {
		t.Error("-0 survived JSON")
	}
	if _, ok := Copy(function{}); ok {
		t.Error("a function survived JSON")
	}
}

func TestEqualAndSame(t *testing.T) {
	list := NewArray(1.0)
	for _, test := range []struct {
		a, b        Value
		equal, same bool
	}{
		{math.NaN(), math.NaN(), true, true},
		{0.0, negativeZero, true, false},
		{nil, Undefined{}, false, false},
		{"1", 1.0, false, false},
		{list, list, true, true},
		{list, NewArray(1.0), true, false},
		{list, NewArray(1.0, 1.0), false, false},
		{ObjectOf("a", 1.0, "b", list), ObjectOf("b", NewArray(1.0), "a", 1.0), true, false},
		{ObjectOf("a", nil), ObjectOf("b", nil), false, false},
		{ObjectOf(), NewArray(), false, false},
		{&Regexp{"a", "g"}, &Regexp{"a", "g"}, true, false},
		{&Regexp{"a", "g"}, &Regexp{"a", ""}, false, false},
		{date{}, date{}, true, true},
		{function{}, function{}, false, false},
	} {
		for _, pair := range [][2]Value{{test.a, test.b}, {test.b, test.a}} {
			if equal, same := Equal(pair[0], pair[1]), Same(pair[0], pair[1]); equal != test.equal || same != test.same {
				t.Errorf("%#v: equal %v and same %v", pair, equal, same)
			}
		}
	}
}

func TestStringsAreUTF16(t *testing.T) {
	text := "é😀" + lowHalf
	if got, want := Units(text), []uint16{0xE9, 0xD83D, 0xDE00, 0xDE00}; !slices.Equal(got, want) || Length(text) != 4 || FromUnits(got) != text {
		t.Errorf("units %x, length %d, and back %q", got, Length(text), FromUnits(got))
	}
	ascending := []string{"", "a", "ab", "é", highHalf, highHalf + "a", "😀", "😁", highHalf + "\uffff", lowHalf, "\uffff"}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := CompareStrings(a, b); got != max(-1, min(1, i-j)) {
				t.Errorf("CompareStrings(%q, %q) = %d", a, b, got)
			}
		}
	}
}

func TestTrim(t *testing.T) {
	const text = "\ufeff\u00a0\u0085a\u200b\u2028\r\n"
	got := []string{TrimSpace(text), TrimStart(text), TrimEnd(text)}
	if want := []string{"\u0085a\u200b", "\u0085a\u200b\u2028\r\n", "\ufeff\u00a0\u0085a\u200b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeObjectKeepsOrder(t *testing.T) {
	o, want := ObjectOf("z", nil), []string{}
	for i := range 3 * scanLimit {
		o.Set(strconv.Itoa(3*scanLimit-1-i), float64(i))
		want = append(want, strconv.Itoa(i))
	}
	clone := o.Clone()
	clone.Set("0", "changed")
	if last, _ := o.Get("0"); !slices.Equal(clone.Keys(), append(want, "z")) || last != float64(3*scanLimit-1) {
		t.Errorf("keys %v, and 0 holds %v", clone.Keys(), last)
	}
}

func TestGoData(t *testing.T) {
	type request struct {
		Title string         `json:"title"`
		Extra map[string]any `json:"extra"`
	}
	v, err := FromGo(request{"<a>", map[string]any{"n": 2, "kept": ObjectOf("z", NewArray(1e21), "a", nil)}})
	if want := `{"title":"<a>","extra":{"kept":{"z":[1e+21],"a":null},"n":2}}`; err != nil || JSON(v) != want {
		t.Fatalf("got %s, %v; want %s", JSON(v), err, want)
	}
	var want any
	if err := json.Unmarshal([]byte(JSON(v)), &want); err != nil || !reflect.DeepEqual(ToGo(v), want) {
		t.Errorf("got %#v, want %#v (%v)", ToGo(v), want, err)
	}
	if _, err := FromGo(make(chan int)); err == nil {
		t.Error("a channel became a value")
	}
}

func TestOnlyStrictEqualityTellsZerosApart(t *testing.T) {
	a, b := ObjectOf("n", NewArray(0.0)), ObjectOf("n", NewArray(negativeZero))
	if !Equal(a, b) || StrictlyEqual(a, b) || !StrictlyEqual(a, ObjectOf("n", NewArray(0.0))) {
		t.Errorf("Equal is %v, and StrictlyEqual %v", Equal(a, b), StrictlyEqual(a, b))
	}
}
