package sym

import "slices"

// A Tape holds the choices of one stretch of a run. The zero Tape takes the
// first of each, and [Tape.Next] counts through the rest like an odometer.
type Tape struct {
	choices []choice
	read    int
}

type choice struct{ taken, of int32 }

// Next moves on to the next sequence of choices, and reports whether there is one.
func (t *Tape) Next() bool {
	t.read = 0
	for last := len(t.choices) - 1; last >= 0; last-- {
		if c := &t.choices[last]; c.taken+1 < c.of {
			c.taken++
			t.choices = t.choices[:last+1]
			return true
		}
	}
	return false
}

// Copy returns a tape that makes the same choices again.
func (t *Tape) Copy() Tape { return Tape{choices: slices.Clone(t.choices)} }

// Choose returns one of n possibilities, counted from zero. The search comes back
// for each of the others.
func (p *Path) Choose(n int) int {
	t := p.tape
	if n == 1 || p.stop != nil {
		return 0
	}
	if t.read == len(t.choices) {
		t.choices = append(t.choices, choice{0, int32(n)})
	}
	c := t.choices[t.read]
	if t.read++; int(c.of) != n {
		_ = p.fail(&Gap{Reason: "the run did not repeat itself, although it was given the same responses"})
		return 0
	}
	return int(c.taken)
}

// maxCases bounds the work of one call to EachCase.
const maxCases = 4096

// EachCase calls f once for each way in which its decisions can go, until it
// returns false, and leaves the path as it was. f should ask [Path.Stopped]
// before it trusts what it has worked out. EachCase returns false if there were
// too many cases to try.
func (p *Path) EachCase(f func() bool) bool {
	if p == nil {
		f()
		return true
	}
	outer, stop, fresh, mark := p.tape, p.stop, p.fresh, p.Mark()
	defer func() { p.tape, p.stop, p.fresh = outer, stop, fresh }()
	p.tape = &Tape{}
	for range maxCases {
		p.stop, p.fresh = nil, fresh
		goOn := f()
		if p.Undo(mark); !goOn || !p.tape.Next() {
			return true
		}
	}
	return false
}
