package eval

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
)

// A sketch is the start of a run's output, once it has been set aside as plain text.
// The search forks and hashes a run at each response, and if the run still held all
// its output, a long document would cost the square of its length. A nil one is empty.
type sketch struct {
	before *sketch
	text   string
	size   int // with all that is before it
	// sum is the same however the text came to be cut up, so that paths still merge.
	sum   [sha256.Size]byte
	loose string // the end of the text, which is not yet in sum
}

// sketchBlock is how much of the text goes into its sum at a time.
const sketchBlock = 256

func (s *sketch) length() int {
	if s == nil {
		return 0
	}
	return s.size
}

func (s *sketch) with(text string) *sketch {
	next := &sketch{before: s, text: text, size: s.length() + len(text), loose: text}
	if s != nil {
		next.sum, next.loose = s.sum, s.loose+text
	}
	for ; len(next.loose) >= sketchBlock; next.loose = next.loose[sketchBlock:] {
		next.sum = sha256.Sum256(append(next.sum[:], next.loose[:sketchBlock]...))
	}
	next.loose = strings.Clone(next.loose)
	return next
}

func (s *sketch) String() string {
	var texts []string
	for ; s != nil; s = s.before {
		texts = append(texts, s.text)
	}
	slices.Reverse(texts)
	return strings.Join(texts, "")
}

func (s *sketch) key(k keyWriter) {
	if k.ints(s.length()); s != nil {
		k.Text(string(s.sum[:]))
		k.Text(s.loose)
	}
}

// passesTextOn reports whether an element, such as <Agent>, never reads its content's text.
func (f *frame) passesTextOn() bool {
	return f.kind.builtin != nil && f.kind.wraps && f.kind.role != testRole && f.node.as == ""
}

// setOutputAside moves the text that no element will read to the sketch, as far as its
// first piece that a later decision could still settle.
func (m *machine) setOutputAside() {
	if len(m.frames) == 0 || m.out.End() == (sym.Offset{}) {
		return
	}
	var rest sym.Builder
	before, moving := m.sketch, true
	for i := range m.frames {
		f, to := &m.frames[i], m.out.End()
		if i+1 < len(m.frames) {
			to = m.frames[i+1].mark.text
		}
		pieces := sym.Pieces(m.out.Slice(f.mark.text, to))
		if f.mark.text = rest.End(); m.sketch != before { // some of what precedes it has just moved
			f.mark.sketch = m.sketch
		}
		if moving = moving && (i == 0 || f.passesTextOn()); moving {
			count := slices.IndexFunc(pieces, sym.Value.MaySettle)
			if moving = count < 0; moving {
				count = len(pieces)
			}
			if text := strings.Join(lists.Map(pieces[:count], sym.Sketch), ""); text != "" {
				m.sketch = m.sketch.with(text)
			}
			pieces = pieces[count:]
		}
		for _, piece := range pieces {
			rest.Write(piece)
		}
	}
	m.out, m.to = rest, m.from
}
