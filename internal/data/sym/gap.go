package sym

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A Gap is a place beyond which a search cannot follow every run.
type Gap struct {
	Pos source.Pos
	// Reason says what stands in the way, and what would remove it.
	Reason string
	// Props, if set, names props that would close the gap if they had values.
	// Naming says that they only name an agent or a session here.
	Props  []string
	Naming bool
	// Of is the value that the run needed, if it stopped for want of one.
	Of Value
	// Hints are as in [Op], for the code that could not be followed.
	Hints []value.Value
}

func (g *Gap) Error() string { return g.Reason }

// Stop ends the path at a gap, and returns the error for the run to stop with.
// The path stays stopped whatever the run makes of that error.
func (p *Path) Stop(at source.Pos, format string, args ...any) error {
	return p.fail(&Gap{Pos: at, Reason: fmt.Sprintf(format, args...)})
}

// StopAt is [Path.Stop] for a gap that says more than its place and its reason.
func (p *Path) StopAt(gap Gap) error { return p.fail(&gap) }

// RuleOut ends a path on which the run has seen that its own assumptions cannot
// all hold, and returns [ErrImpossible].
func (p *Path) RuleOut() error { return p.fail(ErrImpossible) }

// Require returns a value that the run cannot go on without, such as a file's
// path. If it is unknown, Require decides on one of its values; if those are too
// many, the path stops at a gap. use says what the value is for.
func (p *Path) Require(v Value, use string, at source.Pos) (value.Value, error) {
	if v.IsKnown() {
		return v.known, nil
	}
	if known, ok := p.pick(v, at); ok {
		return known, p.stop
	}
	return nil, p.fail(gapAt(v, use, at))
}

// Name is [Path.Require] for the name of an agent or a session, to which nothing
// is done but to pass it on. While two versions are compared, an unknown name
// gets a stand-in that equals only itself, unless it is one of the special names
// for which the run does more than that.
func (p *Path) Name(v Value, use string, at source.Pos, special []string) (string, error) {
	if v.IsKnown() {
		return value.String(v.known), nil
	}
	if known, ok := p.pick(v, at); ok {
		return value.String(known), p.stop
	}
	gap := gapAt(v, use, at)
	if gap.Naming = true; p.Comparing && gap.Props != nil {
		for _, name := range special {
			if p.Decide(p.Equals(v, Of(name)), at) {
				return name, nil
			}
		}
		return fmt.Sprintf("%s%x", standIn, v.term.id()), nil
	}
	return "", p.fail(gap)
}

const standIn = "\x00"

// IsStandIn reports whether [Path.Name] has made a name up, so that it may equal any other.
func (p *Path) IsStandIn(name string) bool {
	return p != nil && p.Comparing && strings.HasPrefix(name, standIn)
}

// pick decides on one of a term's values, if they are few.
func (p *Path) pick(v Value, at source.Pos) (value.Value, bool) {
	b := p.basisOf(v, map[*term]*basis{})
	if b == nil {
		return nil, false
	}
	rows, ok := p.table(v, b)
	if !ok {
		return nil, false
	}
	// No use of a value tells 0 from -0, and they would double the paths.
	alike := func(x, y value.Value) bool { return x == y || Identical(Of(x), Of(y)) }
	if rows, ok = p.narrow(b, rows, alike, at); !ok {
		return nil, true // the path is impossible, and has stopped
	}
	return rows[0].result, true
}

func gapAt(v Value, use string, at source.Pos) *Gap {
	what, _ := Describe(v)
	gap := &Gap{Pos: at, Of: v, Reason: fmt.Sprintf("%s depends on %s, which can be anything; limit that to an enum", use, what)}
	if v.Source()&^Prop != 0 {
		return gap
	}
	whole := false
	v.Walk(func(part Value) bool {
		isProp := part.Kind() == FieldKind && part.Parts()[0].Kind() == InputKind
		if isProp && !slices.Contains(gap.Props, part.Name()) {
			gap.Props = append(gap.Props, part.Name())
		}
		whole = whole || part.Kind() == InputKind
		return !isProp
	})
	if whole {
		gap.Props = nil
	} else {
		gap.Reason += ", or give it a value"
	}
	return gap
}
