package sym

import (
	"errors"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// ErrImpossible stops a path whose assumptions turn out to contradict each other.
var ErrImpossible = errors.New("no input leads this way")

// Decide reports whether a condition is truthy. If the facts allow both, it takes
// one, assumes it from then on, and leaves the other to the search.
func (p *Path) Decide(condition Value, at source.Pos) bool {
	if condition.IsKnown() {
		return value.Truthy(condition.known)
	}
	return p.test(condition, &truthy, &falsy, at)
}

// Is decides whether a value is of one of some sorts.
func (p *Path) Is(v Value, types Types, at source.Pos) bool {
	if may := p.Types(v); may != 0 && (may.Within(types) || may&types == 0) {
		return may&types != 0
	}
	return !p.test(v, new(OfType(^types)), new(OfType(types)), at)
}

// test decides whether a value is in yes or in no, which between them hold every
// value that it may have.
func (p *Path) test(v Value, yes, no *Domain, at source.Pos) bool {
	d := p.Domain(v)
	if canBe, canFail := !d.Meet(*yes).Empty(), !d.Meet(*no).Empty(); canBe != canFail {
		return canBe
	}
	if inYes, ok := p.testByValues(v, yes, at); ok {
		return inYes
	}
	assume := func(arm int) bool { return p.Assume(v, *[...]*Domain{yes, no}[arm]) }
	return p.fork(2, assume, Fact{At: at, Guessed: !exact(v)}) == 0
}

// fork takes one of the n arms whose assumption can be made. reason is noted on
// the facts that this adds.
func (p *Path) fork(n int, assume func(arm int) bool, reason Fact) int {
	mark := p.Mark()
	open := make([]int, 0, 2)
	for arm := range n {
		if assume(arm) {
			open = append(open, arm)
		}
		p.Undo(mark)
	}
	if len(open) == 0 {
		_ = p.RuleOut() // the run goes on, to no effect
		return 0
	}
	arm := open[p.Choose(len(open))]
	p.reason = reason
	p.reason.Guessed = reason.Guessed && len(open) > 1
	assume(arm)
	p.reason = Fact{}
	return arm
}

// prefer assumes what a response is expected to do, unless the facts rule it out.
func (p *Path) prefer(v Value, d Domain) {
	if mark := p.Mark(); !p.Assume(v, d) {
		p.Undo(mark)
	}
}

// exact reports whether a fact about a term says all that a decision on it tells
// of the inputs, so that a contradiction with another decision would be noticed.
func exact(v Value) bool {
	switch v.Kind() {
	case InputKind:
		return true
	case OpKind:
		if !v.Op().Exact {
			return false
		}
	case FieldKind:
	default:
		return false
	}
	unknowns := 0
	for _, part := range v.Parts() {
		if part.IsUnknown() {
			if unknowns++; unknowns > 1 || !exact(part) && !part.IsQuote() {
				return false
			}
		}
	}
	return true
}
