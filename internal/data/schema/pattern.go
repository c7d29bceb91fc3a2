package schema

import (
	"fmt"
	"io"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/value"
)

// matchTimeout ends a match that backtracks without end.
const matchTimeout = time.Second

// A pattern is a JavaScript regular expression with the u flag. It runs in
// linear time on Go's engine where that means the same, and else on regexp2.
type pattern struct {
	source       string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (*pattern, error) {
	invalid := func(reason error) error {
		return fmt.Errorf("Invalid regular expression: /%s/u: %w", source, reason)
	}
	translation, exact, err := ecma.Translate(source)
	if err != nil {
		return nil, invalid(err)
	}
	p := &pattern{source: source}
	if exact {
		if p.linear, err = regexp.Compile(translation); err == nil {
			return p, nil
		}
	}
	if p.backtracking, err = regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode); err != nil {
		return nil, invalid(err)
	}
	p.backtracking.MatchTimeout = matchTimeout
	return p, nil
}

func (p *pattern) match(s string) (matched bool, err error) {
	switch plain := utf8.ValidString(s); {
	case p.linear != nil && plain:
		return p.linear.MatchString(s), nil
	case p.linear != nil:
		return p.linear.MatchReader(&characters{s}), nil
	case plain:
		matched, err = p.backtracking.MatchString(s)
	default:
		matched, err = p.backtracking.MatchRunes(ecma.Runes(s))
	}
	if err != nil {
		return false, p.tooSlow()
	}
	return matched, nil
}

func (p *pattern) tooSlow() error {
	return fmt.Errorf(`pattern "%s" backtracks for more than %v; simplify it`, p.source, matchTimeout)
}

// characters reads a string in which a lone surrogate is one character.
type characters struct{ rest string }

func (c *characters) ReadRune() (rune, int, error) {
	r, size := value.DecodeRune(c.rest)
	if size == 0 {
		return 0, 0, io.EOF
	}
	c.rest = c.rest[size:]
	return r, size, nil
}
