package scenario

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
)

// A Statement is one line of a script, as it was written.
type Statement struct {
	Pos source.Pos
	// Word is the command, and Args what follows it, with the quotes taken off.
	Word string
	Args []string
	// Text is the whole line in one spelling, with no comment.
	Text string
}

// Statements reads a scenario without looking at any project, so it serves for one
// whose documents are gone. It also returns the archive's files. It refuses nothing.
func Statements(file *source.File) (statements []Statement, files map[string]string) {
	script, sections := splitArchive(file)
	files = map[string]string{}
	for i := range sections {
		text, _ := sections[i].content()
		files[path.Clean(sections[i].name)] = cmp.Or(text, sections[i].text)
	}
	for i, text := range strings.Split(script, "\n") {
		pos := source.Pos{File: file.Name, Line: i + 1}
		tokens, err := tokenize(pos, text, func(name string) string { return "$" + name })
		texts := lists.Map(tokens, func(t token) string { return t.text })
		word := slices.IndexFunc(texts, func(t string) bool { return t != "!" && !strings.HasPrefix(t, "[") })
		switch {
		case err != nil:
			statements = append(statements, Statement{Pos: pos, Text: text})
		case word >= 0:
			statements = append(statements, Statement{pos, texts[word], texts[word+1:], strings.Join(lists.Map(texts, quote), " ")})
		}
	}
	return statements, files
}

// Flag returns the values of a flag that takes one.
func (s Statement) Flag(name string) (values []string) {
	for i, arg := range s.Args {
		if value, joined := strings.CutPrefix(arg, "-"+name+"="); joined {
			values = append(values, value)
		} else if arg == "-"+name && i+1 < len(s.Args) {
			values = append(values, s.Args[i+1])
		}
	}
	return values
}
