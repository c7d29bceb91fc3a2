package trace

import (
	"slices"
	"strings"
	"unicode"
)

// A Pair holds the indexes of two entries that play the same part in two traces.
// One is -1 if the other has no partner.
type Pair struct{ Expected, Actual int }

// window bounds the entries of each side that are weighed at once, which takes quadratic time.
const window = 256

// Align pairs the entries of two traces, in order. A selection nearly always shows in
// the turn that it is for, so it is left out unless it failed or nothing else differs.
func Align(expected, actual *Trace) (pairs []Pair) {
	want, got := steps(expected, false), steps(actual, false)
	if slices.EqualFunc(want, got, sameStep) {
		want, got = steps(expected, true), steps(actual, true)
	}
	for len(want)+len(got) > 0 {
		var next []Pair
		if len(want) > 0 && len(got) > 0 && sameStep(want[0], got[0]) {
			next = []Pair{{want[0].index, got[0].index}}
		} else if next = bestPairs(want[:min(len(want), window)], got[:min(len(got), window)]); max(len(want), len(got)) > window {
			next = next[:window/2] // the rest may pair better with what lies beyond
		}
		for _, p := range next {
			if p.Expected >= 0 {
				want = want[1:]
			}
			if p.Actual >= 0 {
				got = got[1:]
			}
		}
		pairs = append(pairs, next...)
	}
	return pairs
}

// A step is an entry that is being aligned.
type step struct {
	*Entry
	index int
	// recent holds the entries just before it, whose responses it is likely to quote.
	recent []Entry
	// words and own are those of its request, sorted; nil until they are needed.
	words, own []string
}

func steps(t *Trace, selections bool) (list []*step) {
	for i := range t.Entries {
		if e := &t.Entries[i]; selections || !e.isSelection() || e.Failure != "" {
			list = append(list, &step{Entry: e, index: i, recent: t.Entries[max(0, i-16):i]})
		}
	}
	return list
}

func sameStep(a, b *step) bool { return sameEntry(*a.Entry, *b.Entry) }

// bestPairs returns the alignment whose pairs are most alike in sum.
func bestPairs(want, got []*step) (pairs []Pair) {
	// Skipping costs a little, except at the end, so a run that stops early pairs with the start.
	const skip = 0.02
	best := make([][]float64, len(want)+1) // for the steps from i and j on
	paired := make([][]bool, len(want))
	best[len(want)] = make([]float64, len(got)+1)
	for i := len(want) - 1; i >= 0; i-- {
		best[i], paired[i] = make([]float64, len(got)+1), make([]bool, len(got))
		for j := len(got) - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1]) - skip
			if alike := likeness(want[i], got[j]); alike > 0 && alike+best[i+1][j+1] >= best[i][j] {
				best[i][j], paired[i][j] = alike+best[i+1][j+1], true
			}
		}
	}
	for i, j := 0, 0; i < len(want) || j < len(got); {
		switch both := i < len(want) && j < len(got); {
		case both && paired[i][j]:
			pairs, i, j = append(pairs, Pair{want[i].index, got[j].index}), i+1, j+1
		case j == len(got) || both && best[i+1][j] > best[i][j+1]:
			pairs, i = append(pairs, Pair{want[i].index, -1}), i+1
		default:
			pairs, j = append(pairs, Pair{-1, got[j].index}), j+1
		}
	}
	return pairs
}

// likeness says how well two steps pair. It is zero if they cannot.
func likeness(a, b *step) float64 {
	if a.Kind != b.Kind || a.Subject != b.Subject && !a.isSelection() {
		return 0
	}
	shared := sharedWords(a, b, (*step).vocabulary)
	switch sameParty := a.Agent == b.Agent && a.Session == b.Session; {
	case !sameParty && (shared < 0.6 || sharedWords(a, b, (*step).ownWords) < 0.6) && (a.Response != b.Response || a.Response == "" || a.Agent != b.Agent && a.Session != b.Session):
		return 0
	case b.Unanswered && !a.Unanswered && shared < 0.3: // more likely new, since nothing was scripted for it
		return 0
	case sameParty:
		return 0.1 + shared*shared
	}
	return 0.05 + shared*shared
}

// sharedWords returns the share of two requests' words that both have, from 0 to 1.
func sharedWords(a, b *step, words func(*step) []string) float64 {
	if a.Request == b.Request {
		return 1
	}
	x, y, shared := words(a), words(b), 0
	all := max(len(x)+len(y), 1)
	for len(x) > 0 && len(y) > 0 {
		switch order := strings.Compare(x[0], y[0]); {
		case order < 0:
			x = x[1:]
		case order > 0:
			y = y[1:]
		default:
			x, y, shared = x[1:], y[1:], shared+2
		}
	}
	return float64(shared) / float64(all)
}

func (s *step) vocabulary() []string {
	if s.words == nil {
		s.words = strings.FieldsFunc(s.Request, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(s.words)
		s.words = slices.Compact(s.words)
	}
	return s.words
}

// ownWords leaves out those of recent responses. Prompts to two agents are not one
// prompt for quoting the same reply.
func (s *step) ownWords() []string {
	if s.own == nil {
		s.own = slices.DeleteFunc(slices.Clone(s.vocabulary()), func(word string) bool {
			return slices.ContainsFunc(s.recent, func(e Entry) bool { return strings.Contains(e.Response, word) })
		})
	}
	return s.own
}
