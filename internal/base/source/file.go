package source

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 16 << 20

// stride is the most bytes that Pos or Offset has to walk along one line.
const stride = 128

// A File is the text of a file: valid UTF-8, with no byte order mark and with
// "\n" for "\r\n". It is never changed, and is safe for concurrent use. Text
// that is already in that form can be wrapped in a literal.
type File struct {
	Name, Text string
	// BOM and CRLF say what Decode had to take out.
	BOM, CRLF bool

	once  sync.Once
	lines []int // where each line starts
	chars []int // chars[i] counts the characters that start before i*stride
}

// Decode reads a file's bytes as editors save them. Its error is an [*Error].
func Decode(name, data string) (*File, error) {
	if len(data) > MaxSize {
		return nil, tooLarge(name)
	}
	text := Text(data)
	f := &File{Name: name, Text: text, BOM: text != data, CRLF: strings.Contains(text, "\r\n")}
	if f.CRLF {
		f.Text = strings.ReplaceAll(f.Text, "\r\n", "\n")
	}
	if i := invalidAt(f.Text); i >= 0 {
		return nil, Errorf(f.Pos(i), "invalid UTF-8 (byte 0x%02X); save the file as UTF-8", f.Text[i])
	}
	if !strings.Contains(f.Text, "\n") && strings.Count(f.Text, "\r") > 1 {
		return nil, Errorf(f.Pos(strings.IndexByte(f.Text, '\r')), "the file's lines end in a carriage return alone; save it with LF or CRLF line ends")
	}
	return f, nil
}

func tooLarge(name string) *Error {
	return Errorf(Pos{File: name}, "the file is larger than the limit of %d MiB; split it", MaxSize>>20)
}

// invalidAt returns the offset of the first byte that is not UTF-8, or -1.
func invalidAt(text string) int {
	if utf8.ValidString(text) {
		return -1
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

// Pos returns the position of a byte offset, which it clamps to the text.
func (f *File) Pos(offset int) Pos {
	f.once.Do(f.index)
	offset = min(max(offset, 0), len(f.Text))
	line, _ := slices.BinarySearch(f.lines, offset+1)
	return Pos{f.Name, line, f.charsBefore(offset) - f.charsBefore(f.lines[line-1]) + 1}
}

// Offset is the inverse of Pos. It clamps line to the text, and column to the line.
func (f *File) Offset(line, column int) int {
	start, end := f.span(line)
	switch {
	case line < 1:
		return 0
	case column <= 1:
		return start
	}
	want := f.charsBefore(start) + min(column-1, end-start)
	block, _ := slices.BinarySearch(f.chars, want+1)
	seen := f.chars[block-1]
	for i := (block - 1) * stride; i < end; i++ {
		if utf8.RuneStart(f.Text[i]) {
			if seen == want {
				return i
			}
			seen++
		}
	}
	return end
}

// Line returns line n without its newline, or "" if there is none.
func (f *File) Line(n int) string {
	start, end := f.span(n)
	return f.Text[start:end]
}

func (f *File) span(line int) (start, end int) {
	f.once.Do(f.index)
	switch {
	case line < 1:
		return 0, 0
	case line > len(f.lines):
		return len(f.Text), len(f.Text)
	case line == len(f.lines):
		return f.lines[line-1], len(f.Text)
	}
	return f.lines[line-1], f.lines[line] - 1
}

func (f *File) index() {
	f.lines = make([]int, 1, strings.Count(f.Text, "\n")+1)
	for line := range strings.Lines(f.Text) {
		if strings.HasSuffix(line, "\n") {
			f.lines = append(f.lines, f.lines[len(f.lines)-1]+len(line))
		}
	}
	f.chars = make([]int, len(f.Text)/stride+1)
	for i := 1; i < len(f.chars); i++ {
		f.chars[i] = f.chars[i-1] + charStarts(f.Text[(i-1)*stride:i*stride])
	}
}

func (f *File) charsBefore(offset int) int {
	block := offset / stride
	return f.chars[block] + charStarts(f.Text[block*stride:offset])
}

// charStarts counts characters in a piece that may begin or end inside one.
func charStarts(piece string) (n int) {
	for i := range len(piece) {
		if utf8.RuneStart(piece[i]) {
			n++
		}
	}
	return n
}
