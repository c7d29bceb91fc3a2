// Package redact finds secrets in text, however common tools have spelled them,
// and replaces them.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
)

// A Secret is a value, and the name of the variable or file that had it.
type Secret struct {
	Name, Value string
	// Label takes its place; by default REDACTED_ and the name.
	Label string
}

// A Redactor knows some secrets, and remembers those that it has replaced.
type Redactor struct{ secrets []*spelled }

type spelled struct {
	Secret
	spellings []string
	fragments []fragment
	replaced  bool
}

// New returns a redactor. It ignores a secret that is empty.
func New(secrets []Secret) *Redactor {
	r := new(Redactor)
	for _, s := range secrets {
		if s.Value != "" {
			r.secrets = append(r.secrets, &spelled{Secret: s, spellings: spellings(s.Value), fragments: fragments(s.Value)})
		}
	}
	return r
}

// Find returns the secrets that a text holds.
func (r *Redactor) Find(text string) (found []Secret) {
	for _, s := range r.spans(text) {
		if !slices.Contains(found, s.secret.Secret) {
			found = append(found, s.secret.Secret)
		}
	}
	return found
}

// Replace puts labels in place of the secrets in a text. Of two that overlap, neither keeps a part.
func (r *Redactor) Replace(text string) string {
	spans := r.spans(text)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start] + cmp.Or(s.secret.Label, "REDACTED_"+s.secret.Name))
		}
		done, s.secret.replaced = max(done, s.end), true
	}
	return out.String() + text[done:]
}

// Replaced names, sorted, the secrets that [Redactor.Replace] has come across.
func (r *Redactor) Replaced() []string {
	names := []string{}
	for _, s := range r.secrets {
		if s.replaced {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A span is the bytes of a text that spell a secret.
type span struct {
	start, end int
	secret     *spelled
}

func (r *Redactor) spans(text string) (spans []span) {
	if len(r.secrets) == 0 {
		return nil
	}
	digits := digitsOf(text)
	var offsets []int // of each digit in the text; most texts never need them
	for _, s := range r.secrets {
		for _, spelling := range s.spellings {
			for i := range words.Occurrences(text, spelling) {
				spans = append(spans, span{i, i + len(spelling), s})
			}
		}
		for _, f := range s.fragments {
			for i := range words.Occurrences(digits, f.digits) {
				if offsets == nil {
					offsets = slices.Collect(digitOffsets(text))
				}
				first, last := max(i-f.before, 0), min(i+len(f.digits)+f.after, len(digits))-1
				spans = append(spans, span{offsets[first], offsets[last] + 1, s})
			}
		}
	}
	return spans
}
