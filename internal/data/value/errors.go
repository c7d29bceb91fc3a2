package value

import (
	"fmt"
	"strings"
)

// A SyntaxError says why a text is not JSON, in V8's words: repair prompts
// quote them, so a trace would differ from production's with any others.
type SyntaxError struct {
	Message string
	Offset  int // of the offending character, in bytes
}

func (e *SyntaxError) Error() string { return e.Message }

// A LimitError reports JSON that nests more deeply than [MaxDepth]. It is not a
// [*SyntaxError], because JavaScript may well accept the text.
type LimitError struct{}

func (e *LimitError) Error() string {
	return fmt.Sprintf("JSON is nested more than %d levels deep, which is the limit; flatten the data", MaxDepth)
}

func (p *parser) fail(problem string) error { return p.located(problem + " in JSON") }

func (p *parser) located(problem string) error {
	before := p.text[:p.at]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := 1 + Length(before[strings.LastIndexAny(before, "\r\n")+1:])
	message := fmt.Sprintf("%s at position %d (line %d column %d)", problem, Length(before), line, column)
	return &SyntaxError{message, p.at}
}

// unexpected blames the next character.
func (p *parser) unexpected() error {
	switch c := p.peek(); {
	case p.at == len(p.text):
		return &SyntaxError{"Unexpected end of JSON input", p.at}
	case c == '"':
		return p.fail("Unexpected string")
	case c == '-' || isDigit(c):
		return p.fail("Unexpected number")
	}
	switch p.text {
	case "undefined", "NaN", "Infinity", "[object Object]":
		return &SyntaxError{`"` + p.text + `" is not valid JSON`, p.at}
	}
	units, at := Units(p.text), Length(p.text[:p.at])
	message := "Unexpected token '" + FromUnits(units[at:at+1]) + "', " + excerpt(units, at) + " is not valid JSON"
	return &SyntaxError{message, p.at}
}

// excerpt quotes a short text whole, and of a long one what surrounds units[at].
func excerpt(units []uint16, at int) string {
	const context = 10
	if len(units) <= 2*context {
		return `"` + FromUnits(units) + `"`
	}
	quoted := `"` + FromUnits(units[max(0, at-context):min(len(units), at+context)]) + `"`
	if at >= context {
		quoted = "..." + quoted
	}
	if len(units)-at > context {
		quoted += "..."
	}
	return quoted
}
