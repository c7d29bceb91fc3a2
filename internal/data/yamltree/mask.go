package yamltree

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/rehearse/rehearse/internal/base/lazy"
)

// mask hides from the library what it would misread, and returns what restores
// a scalar, or nil. Every byte keeps its offset.
//
// The library follows YAML 1.1. It breaks lines at three characters that 1.2
// takes for text, and refuses both a 1.2 directive and the surrogate pairs that
// JSON writers emit. Unassigned characters stand in.
func mask(text string) (masked string, unmask *strings.Replacer) {
	var undo []string
	for _, pair := range [...][2]string{{"\u0085", "\u07FB"}, {"\u2028", "\uFDD0"}, {"\u2029", "\uFDD1"}} {
		if strings.Contains(text, pair[0]) {
			text = strings.ReplaceAll(text, pair[0], pair[1])
			undo = append(undo, pair[1], pair[0])
		}
	}
	if strings.Contains(text, `\u`) {
		const padding = "\u07FC"
		text = surrogatePair().ReplaceAllStringFunc(text, func(pair string) string {
			high, _ := strconv.ParseInt(pair[2:6], 16, 32)
			low, _ := strconv.ParseInt(pair[8:], 16, 32)
			escape := fmt.Sprintf(`\U%08X`, utf16.DecodeRune(rune(high), rune(low))) + padding
			undo = append(undo, escape, pair, padding, "") // outside double quotes, and inside
			return escape
		})
	}
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest
	}
	if undo != nil {
		unmask = strings.NewReplacer(undo...)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n"), unmask
}

var surrogatePair = lazy.Regexp(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
