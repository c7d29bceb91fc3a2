package source_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		data, text string
		bom, crlf  bool
	}{
		{"", "", false, false},
		{"é\tb\rc\uFFFD", "é\tb\rc\uFFFD", false, false},
		{"\uFEFFa\n", "a\n", true, false},
		{"a\r\nb\n\r\n", "a\nb\n\n", false, true},
		{"a\x00b\x00", "a\x00b\x00", false, false},
		{"\xFF\xFE\xE9\x00\r\x00\n\x00\x3D\xD8\x00\xDE", "é\n😀", true, true},
		{"\xFE\xFF\x00\xE9\x00\n", "é\n", true, false},
		{"\xFF\xFE", "", true, false},
	} {
		f, err := source.Decode("f", c.data)
		if err != nil || f.Text != c.text || f.BOM != c.bom || f.CRLF != c.crlf {
			t.Errorf("Decode(%q) = %+v, %v", c.data, f, err)
		}
	}
}

func TestEncodeLikeUndoesText(t *testing.T) {
	for _, data := range []string{"é\r\n", "\uFEFFé\n", "\xFF\xFE\xE9\x00\x3D\xD8\x00\xDE", "\xFE\xFF\x00\xE9"} {
		if got := source.EncodeLike(data, source.Text(data)); got != data {
			t.Errorf("%q came back as %q", data, got)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for data, want := range map[string]string{
		"a\rb\r":                    "f:1:2: the file's lines end in a carriage return alone; save it with LF or CRLF line ends",
		"\uFEFF\uFFFD\r\né caf\xE9": "f:2:6: invalid UTF-8 (byte 0xE9); save the file as UTF-8",
		"\x89\r\x01\r":              "f:1:1: invalid UTF-8 (byte 0x89); save the file as UTF-8",

		strings.Repeat("a", source.MaxSize+1): "f: the file is larger than the limit of 16 MiB; split it",
	} {
		if _, err := source.Decode("f", data); err == nil || err.Error() != want {
			t.Errorf("Decode(%.20q): %v; want %s", data, err, want)
		}
	}
}

func TestPosAndOffsetAgreeWithCounting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var b strings.Builder
		for range r.IntN(8) {
			b.WriteString(strings.Repeat([]string{"a", "é", "😀", "\n", "€\n"}[r.IntN(5)], r.IntN(150)))
		}
		f := &source.File{Name: "f", Text: b.String()}
		want := source.Pos{File: "f", Line: 1, Column: 1}
		for i, c := range f.Text + "\n" {
			if got, back := f.Pos(i), f.Offset(want.Line, want.Column); got != want || back != i {
				t.Fatalf("in %q: Pos(%d) = %v, Offset(%v) = %d", f.Text, i, got, want, back)
			}
			if want.Column++; c == '\n' {
				want.Line, want.Column = want.Line+1, 1
			}
		}
	}
}

func TestOutOfRangeIsClamped(t *testing.T) {
	f := &source.File{Name: "f", Text: "ab\nçd"}
	got := fmt.Sprintf("%v %v %d %d %d %q", f.Pos(-1), f.Pos(99), f.Offset(1, 99), f.Offset(0, 2), f.Offset(9, 2),
		[]string{f.Line(0), f.Line(1), f.Line(2), f.Line(3)})
	if want := `f:1:1 f:2:3 2 0 6 ["" "ab" "çd" ""]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkPos shows that the cost does not grow with the line.
func BenchmarkPos(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 22} {
		f := &source.File{Text: strings.Repeat("é", size)}
		f.Pos(0)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				f.Pos(len(f.Text) - 64)
			}
		})
	}
}
