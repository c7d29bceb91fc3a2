package sym

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

func (p *Path) boundConcat(pieces []Value) Domain {
	d := OfType(String)
	d.Texts.Range = Range{}
	for _, piece := range pieces {
		size := p.Domain(piece).Texts.Range
		d.Texts.Range = Range{d.Texts.Min + size.Min, d.Texts.Max + size.Max}
	}
	return d
}

// Text returns a value as [value.String] writes it.
func (p *Path) Text(v Value) Value {
	if p.Types(v) == String {
		return v
	}
	if v.isCopy() && p.Types(v.Parts()[0]) == Number && p.Domain(v.Parts()[0]).hasOnlyFinite() {
		v = v.Parts()[0] // 0 and -0 are written alike
	}
	return p.Apply(textOp, v)
}

var textOp = Format("String", value.String)

// Written returns the value that [Path.Text] made a text from, or else the text.
func Written(text Value) Value {
	if text.Kind() == OpKind && text.Op().Name == textOp.Name {
		return text.Parts()[0]
	}
	return text
}

// Trim returns text.trim().
func (p *Path) Trim(text Value) Value { return p.trim(trimOp, text) }

// TrimStart returns text.trimStart().
func (p *Path) TrimStart(text Value) Value { return p.trim(trimStartOp, text) }

// TrimEnd returns text.trimEnd().
func (p *Path) TrimEnd(text Value) Value { return p.trim(trimEndOp, text) }

const (
	trimName      = "trim"
	trimStartName = "trimStart"
	trimEndName   = "trimEnd"
)

var (
	trimOp      = trimmer(trimName, value.TrimSpace)
	trimStartOp = trimmer(trimStartName, value.TrimStart)
	trimEndOp   = trimmer(trimEndName, value.TrimEnd)
)

func trimmer(name string, trim func(string) string) *Op {
	op := Format(name, func(v value.Value) string { return trim(value.String(v)) })
	op.What, op.trims = "text that is trimmed", true
	op.Bound = func(p *Path, args []Value) Domain {
		d := OfType(String)
		d.Texts.Max = p.Domain(args[0]).Texts.Max
		return d.tight()
	}
	op.Back = func(p *Path, args []Value, result Domain) bool {
		d := OfType(String)
		d.Texts.Min = result.Texts.Min
		return p.Assume(args[0], d)
	}
	return op
}

// trim works from each end up to the first known piece that is not blank, so that
// the pieces between those stay as they are.
func (p *Path) trim(op *Op, text Value) Value {
	solid := func(piece Value) bool {
		known, ok := piece.KnownText()
		return ok && value.TrimSpace(known) != ""
	}
	if known, ok := text.KnownText(); ok && known != "" && value.TrimSpace(known) == known {
		return text
	}
	pieces := slices.Clone(Pieces(text))
	first := slices.IndexFunc(pieces, solid)
	if first < 0 && text.IsKnown() {
		return emptied(text)
	}
	if first < 0 {
		return p.trimLoose(op, pieces)
	}
	if op.Name != trimEndName {
		known, _ := pieces[first].KnownText()
		rest := value.TrimStart(known)
		head := p.trimLoose(trimStartOp, append(pieces[:first:first], pieces[first].With(known[:len(known)-len(rest)])))
		pieces = append([]Value{head, pieces[first].With(rest)}, pieces[first+1:]...)
	}
	if op.Name != trimStartName {
		last := len(pieces) - 1
		for !solid(pieces[last]) {
			last--
		}
		known, _ := pieces[last].KnownText()
		rest := value.TrimEnd(known)
		tail := p.trimLoose(trimEndOp, append([]Value{pieces[last].With(known[len(rest):])}, pieces[last+1:]...))
		pieces = append(pieces[:last:last], pieces[last].With(rest), tail)
	}
	return Concat(pieces...)
}

// trimLoose trims pieces of which each is blank or unknown.
func (p *Path) trimLoose(op *Op, pieces []Value) Value {
	for len(pieces) > 0 && op.Name != trimEndName && pieces[0].IsKnown() {
		pieces = pieces[1:]
	}
	for len(pieces) > 0 && op.Name != trimStartName && pieces[len(pieces)-1].IsKnown() {
		pieces = pieces[:len(pieces)-1]
	}
	text := Concat(pieces...)
	if text.Kind() == OpKind && text.Op().trims {
		if inner := text.Op().Name; inner == op.Name || inner == trimName {
			return text
		}
		return p.trim(trimOp, text.Parts()[0]) // between them they trim both ends
	}
	return p.Apply(op, text)
}

// Includes returns text.includes(part), for two texts.
func (p *Path) Includes(text, part Value) Value {
	if (text.IsUnknown() || part.IsUnknown()) && spelledOut(Pieces(text), Pieces(part)) {
		return Computed(true, text, part)
	}
	return p.Apply(includesOp, text, part)
}

const includesName = "includes"

var includesOp = &Op{
	Name: includesName, What: "a search in free text", Result: Boolean,
	Apply: func(args []value.Value) (value.Value, error) {
		return includes(value.String(args[0]), value.String(args[1])), nil
	},
	Bound: func(p *Path, args []Value) Domain {
		text, part := args[0], args[1]
		if slices.ContainsFunc(Pieces(text), func(piece Value) bool { return p.Assumed(includesName, piece, part).Types == True }) {
			return OfType(True)
		}
		return Booleans(p.Domain(text).Texts.Max >= p.Domain(part).Texts.Min && !cannotSpell(text, part), true)
	},
	Back: func(p *Path, args []Value, result Domain) bool {
		d := OfType(String)
		d.Texts.Min = p.Domain(args[1]).Texts.Min
		return result.Types != True || p.Assume(args[0], d)
	},
}

func includes(text, part string) bool {
	if !strings.Contains(part, "\xed") {
		return strings.Contains(text, part)
	}
	units, wanted := value.Units(text), value.Units(part) // half of a pair can match
	for i := range len(units) - len(wanted) + 1 {
		if slices.Equal(units[i:i+len(wanted)], wanted) {
			return true
		}
	}
	return false
}

// spelledOut reports whether the pieces of a text show those of a part, in a row.
func spelledOut(text, part []Value) bool {
	text, part = runs(text), runs(part)
	last := len(part) - 1
	for i := 0; i+last < len(text); i += 2 {
		matches := true
		for j := 0; j <= last && matches; j++ {
			have, _ := text[i+j].KnownText()
			want, _ := part[j].KnownText()
			switch {
			case j%2 == 1:
				matches = Identical(text[i+j], part[j])
			case last == 0:
				matches = strings.Contains(have, want)
			case j == 0:
				matches = strings.HasSuffix(have, want)
			case j == last:
				matches = strings.HasPrefix(have, want)
			default:
				matches = have == want
			}
		}
		if matches {
			return true
		}
	}
	return false
}

// runs returns pieces that are known and unknown in turn, the first and the last known.
func runs(pieces []Value) []Value {
	all := make([]Value, 0, 2*len(pieces)+1)
	run := ""
	for _, piece := range pieces {
		if known, ok := piece.KnownText(); ok {
			run += known
		} else {
			all, run = append(all, Of(run), piece), ""
		}
	}
	return append(all, Of(run))
}

// mayEndAPair reports whether a text is known to start with the second half of a surrogate
// pair. JavaScript joins that to a first half and rendering does not, and a term does not
// say which of the two has made it.
func mayEndAPair(text Value) bool {
	known, _ := text.KnownText()
	return strings.HasPrefix(known, "\xed") && known >= "\xed\xb0"
}
