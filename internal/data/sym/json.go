package sym

import (
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Parse returns JSON.parse(text) for a text that is about to meet a schema, and
// decides whether that throws. The error is that of [value.Parse] if the text is
// known, and otherwise an [*Error].
func (p *Path) Parse(text Value, at source.Pos) (Value, error) {
	return p.parse(text, expectationOf, at)
}

// ParseAnything is [Path.Parse] where there is no schema, and so nothing is assumed
// of a response.
func (p *Path) ParseAnything(text Value, at source.Pos) (Value, error) {
	if text.IsUnknown() && p.ParsedFreely != nil {
		p.ParsedFreely(text)
	}
	return p.parse(text, func(Value) Expect { return Anything }, at)
}

func (p *Path) parse(text Value, expectation func(parsed Value) Expect, at source.Pos) (Value, error) {
	if known, ok := text.KnownText(); ok {
		parsed, err := value.Parse(known)
		if text.Kind() == ConcatKind {
			text = p.Trim(text) // a quote with blanks around it is still one
		}
		return text.With(parsed), err
	}
	core := withoutBlanks(text)
	trimmed := p.Trim(core)
	parsed, strict := p.Apply(parseOp, trimmed), p.Apply(parseOp, core)
	expect := expectation(parsed)
	if expect == Fitting {
		p.prefer(strict, OfType(JSON))
	}
	// JavaScript trims more than JSON does, so whatever parses as it is parses trimmed.
	if p.Types(parsed) != Thrown && !p.Is(strict, Thrown, at) {
		if !p.Assume(parsed, OfType(JSON)) {
			_ = p.RuleOut() // the run goes on, to no effect
		}
		return parsed, nil
	}
	if expect != Anything {
		p.prefer(parsed, OfType(Thrown))
	}
	return Value{}, &Error{p.Apply(messageOp, p.Apply(parseOp, text))}
}

// Reading returns a response as checks see it: parsed if it is JSON once it is
// trimmed, and otherwise as it is. A parsed one is the term that [Path.Parse] gives.
func (p *Path) Reading(text Value, at source.Pos) Value {
	if parsed, err := p.Try(parseOp, at, p.Trim(text)); err == nil {
		return parsed
	}
	return text
}

// AssumeProse assumes that [Path.Reading] leaves a text as it is. It is for rules,
// as [Path.Assume] is.
func (p *Path) AssumeProse(text Value) bool {
	return p.Assume(p.Apply(parseOp, p.Trim(text)), OfType(Thrown))
}

const parseName = "JSON.parse"

var parseOp = &Op{
	Name: parseName, What: "text that is parsed as JSON", Result: JSON | Thrown, Quotes: true, Exact: true,
	Apply: func(args []value.Value) (value.Value, error) { return value.Parse(value.String(args[0])) },
	Bound: func(*Path, []Value) Domain {
		d := OfType(JSON | Thrown)
		d.Data = true
		return d
	},
	Back: func(p *Path, args []Value, result Domain) bool {
		return result.Types&Thrown != 0 || p.Assume(args[0], truthy)
	},
}

// Parsed returns the text that a value was parsed from, if it was.
func (v Value) Parsed() (text Value, ok bool) {
	if v.Kind() != OpKind || v.Op().Name != parseName {
		return Value{}, false
	}
	return v.Parts()[0], true
}

// Unwrapper returns an opaque operation that picks out the part of a text in which
// to look for JSON. It must leave a text that is JSON as it is.
func Unwrapper(name string, unwrap func(string) string) *Op {
	op := Format(name, func(v value.Value) string { return unwrap(value.String(v)) })
	op.What, op.unwraps = name, true
	return op
}

// Whole returns a text as it was before it was trimmed or unwrapped.
func (v Value) Whole() Value {
	for v.Kind() == OpKind && (v.Op().trims || v.Op().unwraps) {
		v = v.Parts()[0]
	}
	return v
}

// withoutBlanks drops the pieces at either end that JSON would skip.
func withoutBlanks(text Value) Value {
	blank := func(piece Value) bool {
		known, ok := piece.KnownText()
		return ok && strings.Trim(known, " \t\r\n") == ""
	}
	pieces := Pieces(text)
	for blank(pieces[0]) {
		pieces = pieces[1:]
	}
	for blank(pieces[len(pieces)-1]) {
		pieces = pieces[:len(pieces)-1]
	}
	return Concat(pieces...)
}

// expectationOf returns what is assumed of a value that is a whole response, parsed.
func expectationOf(parsed Value) Expect {
	text, ok := parsed.Parsed()
	if text = text.Whole(); !ok || text.Kind() != InputKind {
		return Anything
	}
	return text.Input().Expect
}
