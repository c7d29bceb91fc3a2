package syntax

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

type fence struct {
	Span
	info, code Span
	closed     bool
}

// fenceRun returns the run of fence characters that starts a line, if any.
func fenceRun(text string, line int) Span {
	at := skipRun(text[:min(line+3, len(text))], line, ' ')
	if at == len(text) || text[at] != '`' && text[at] != '~' {
		return Span{at, at}
	}
	return Span{at, skipRun(text, at, text[at])}
}

// fence reads the fence that opens on a line.
func (s *scanner) fence(line int) (fence, bool) {
	open := fenceRun(s.text, line)
	if open.End-open.Start < 3 {
		return fence{}, false
	}
	info := Span{open.End, lineEnd(s.text, open.End)}
	if s.text[open.Start] == '`' && strings.Contains(s.text[info.Start:info.End], "`") {
		s.spend(line, info.End-line)
		return fence{}, false
	}
	end := len(s.text)
	f := fence{Span: Span{line, end}, info: info, code: Span{min(info.End+1, end), end}}
	for at := f.code.Start; at < end; at = lineEnd(s.text, at) + 1 {
		run := fenceRun(s.text, at)
		if run.End-run.Start < open.End-open.Start || s.text[run.Start] != s.text[open.Start] {
			continue
		}
		if rest := skipRun(s.text, run.End, ' '); rest == end || s.text[rest] == '\n' {
			f.code.End, f.End, f.closed = at, min(rest+1, end), true
			break
		}
	}
	return f, true
}

// block returns the fence as a block, or nil if it does not run.
func (s *scanner) block(f fence) *Block {
	words := strings.FieldsFunc(s.text[f.info.Start:f.info.End], func(r rune) bool { return value.TrimSpace(string(r)) == "" })
	if len(words) < 2 {
		return nil
	}
	modifiers := lists.Map(words[1:], modifier)
	if !slices.ContainsFunc(modifiers, func(m Modifier) bool { return m.Name == "exec" || m.Name == "eval" }) {
		return nil
	}
	return &Block{
		Span: f.Span, Pos: s.file.Pos(f.Start), Language: words[0], Modifiers: modifiers,
		Code: f.code, Source: s.text[f.code.Start:f.code.End],
	}
}

func modifier(word string) Modifier {
	if name, rest, ok := strings.Cut(word, "["); ok {
		if param, _, ok := strings.Cut(rest, "]"); ok {
			return Modifier{Name: name, Param: param, HasParam: true}
		}
	}
	name, param, ok := strings.Cut(word, "=")
	return Modifier{Name: name, Param: param, HasParam: ok}
}
