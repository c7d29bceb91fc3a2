//go:build differential

package differential

import (
	"testing"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// The validator, which the other tests hold to Ajv, is the oracle here.
func TestDerivedSchemas(t *testing.T) {
	d := newDice(t)
	satisfiable, unfound := 0, 0
	for range 3000 {
		written := (&author{dice: d, slip: 1000}).document()
		s, err := schema.Compile(written)
		if err != nil {
			continue
		}
		resolved, witnessed := s.Resolve(written), false
		for _, v := range append(d.valuesFor(written).Items, d.data(0), d.data(0), d.data(1), d.object(1)) {
			valid := s.Validate(v) == nil
			if witnessed = witnessed || valid; s.Accepts(resolved, v) != valid {
				t.Errorf("%s resolves to %s, which judges %s otherwise", s.JSON(), value.JSON(resolved), value.JSON(v))
			}
		}
		for _, c := range s.Constraints() {
			if _, err := s.Without(c.Pointer); err != nil {
				t.Errorf("%s without %s: %v", s.JSON(), c.Pointer, err)
			}
		}
		if witnessed {
			satisfiable++
			if _, ok := s.Example(written, "ab"); !ok {
				unfound++
				t.Log("no example for", s.JSON())
			}
		}
	}
	t.Logf("no example for %d of %d schemas that are known to have one", unfound, satisfiable)
	if unfound*100 > satisfiable {
		t.Error("that is more than one in a hundred")
	}
}
