package cli

import (
	"errors"
	"os"
	"strings"
	"unicode"
)

// splitCommand splits a command into words as a shell would, and expands nothing.
func splitCommand(line string) ([]string, error) {
	var (
		words          []string
		word           strings.Builder
		quote          rune
		begun, escaped bool
	)
	for _, r := range line {
		switch {
		case escaped:
			if quote == '"' && r != '"' && r != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && os.PathSeparator != '\\':
			begun, escaped = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			begun, quote = true, r
		case quote != 0 || !unicode.IsSpace(r):
			begun = true
			word.WriteRune(r)
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	switch {
	case quote != 0 || escaped:
		return nil, errors.New("the command has a quote or a backslash that is left open")
	case begun:
		words = append(words, word.String())
	case len(words) == 0:
		return nil, errors.New("the command is empty")
	}
	return words, nil
}
