package soundness

import (
	"flag"
	"hash/fnv"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/search/explore"
)

var (
	workflows = flag.Uint64("workflows", 0, "how many workflows each test generates, if not its usual few")
	first     = flag.Uint64("first", 0, "the seed of the first workflow")
)

func trials(usually uint64) iter.Seq[*trial] {
	if *workflows > 0 {
		usually = *workflows
	}
	return func(yield func(*trial) bool) {
		for n := range usually {
			if !yield(newTrial(*first + n)) {
				return
			}
		}
	}
}

func TestNoRunContradictsAProof(t *testing.T) {
	var generated, claims, holds, denied, compared, equivalent, runs, faulty int
	for tr := range trials(100) {
		faults := tr.falseProofs(t.Context())
		mutants, alike, more := tr.falseEquivalents(t.Context())
		if faults = append(faults, more...); len(faults) > 0 {
			t.Errorf("%v\n%s", tr, strings.Join(faults, "\n"))
		}
		for _, c := range tr.claims {
			holds += one(c.status == explore.Holds)
			denied += one(c.origin == contrived)
		}
		generated, claims, compared, equivalent, runs, faulty = generated+1, claims+len(tr.claims), compared+mutants, equivalent+alike, runs+tr.runs, faulty+len(faults)
	}
	t.Logf("%d workflows, %d invariants (%d false by construction), %d hold, %d mutants, %d equivalent, %d runs, %d faults",
		generated, claims, denied, holds, compared, equivalent, runs, faulty)
	if generated >= 100 && (holds < generated || equivalent == 0) {
		t.Error("too little is proved for this test to show anything")
	}
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestAnOpaqueOperationProvesNothingNew(t *testing.T) {
	lost := 0
	for tr := range trials(30) {
		tr.contrive(t.Context())
		if !tr.search(t.Context(), tr.options(), tr.claims).Complete() {
			continue // fewer rules may mean fewer states, and so a search that fits its budget
		}
		proved := map[*claim]bool{}
		for _, c := range tr.claims {
			proved[c] = c.proved
		}
		share := uint64(1 + tr.dice.IntN(3))
		tr.tamper = func(op *sym.Op) *sym.Op {
			hash := fnv.New64a()
			if hash.Write([]byte(op.Name)); (hash.Sum64()+tr.seed)%share != 0 {
				return op
			}
			opaque := *op
			opaque.Bound, opaque.Back, opaque.Phrases, opaque.Exact = nil, nil, nil, false
			return &opaque
		}
		tr.search(t.Context(), tr.options(), tr.claims)
		for _, c := range tr.claims {
			if lost += one(proved[c] && !c.proved); c.proved && !proved[c] {
				t.Errorf("%v\n%s: %s\nbut only with fewer rules", tr, c.status, c)
			}
		}
	}
	if t.Logf("%d proofs were lost", lost); lost == 0 {
		t.Error("no proof was lost, so no operation can have been opaque")
	}
}

func TestAWrongRuleIsCaught(t *testing.T) {
	for name, spoil := range map[string]func(op *sym.Op){
		"nothing throws": func(op *sym.Op) { op.Result &^= sym.Thrown },
		"no text includes another": func(op *sym.Op) {
			if strings.Contains(op.Name, "includes") {
				op.Result &^= sym.True
			}
		},
		"a computed number is a count": func(op *sym.Op) {
			if op.Result&^sym.Thrown == sym.Number {
				op.Bound = func(*sym.Path, []sym.Value) sym.Domain { return sym.Counting(sym.Range{Max: 1000}) }
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for tr := range trials(400) {
				tr.tamper = func(op *sym.Op) *sym.Op {
					wrong := *op
					spoil(&wrong)
					return &wrong
				}
				if len(tr.falseProofs(t.Context())) > 0 {
					t.Logf("caught by seed %d", tr.seed)
					return
				}
			}
			t.Error("no run showed it")
		})
	}
}

func TestMostVerdictsAreDecided(t *testing.T) {
	var broken, refuted, sure, held int
	for tr := range trials(30) {
		tr.attack(t.Context(), tr.claims)
		claims := slices.DeleteFunc(tr.claims, func(c *claim) bool { return c.origin != certain && (c.brokenBy == nil || c.threw) })
		options := tr.options()
		options.ProofOnly, options.Budget.Transitions = false, 20_000
		tr.search(t.Context(), options, claims)
		for _, c := range claims {
			switch {
			case c.origin == certain && (c.brokenBy != nil || c.status == explore.Violated):
				t.Errorf("%v\n%s is not true by construction", tr, c)
			case c.origin != certain:
				broken, refuted = broken+1, refuted+one(c.status == explore.Violated)
			case c.status != explore.Vacuous: // its agent can never speak
				sure, held = sure+1, held+one(c.status == explore.Holds)
			}
			if c.status == explore.Unknown {
				t.Logf("seed %d: %s: %s", tr.seed, c, c.reason)
			}
		}
	}
	t.Logf("%d of %d broken invariants get a counterexample; %d of %d bounds and rules of order hold", refuted, broken, held, sure)
	if refuted*100 < broken*85 || held*100 < sure*90 {
		t.Error("want at least 85% of the first and 90% of the second")
	}
}
