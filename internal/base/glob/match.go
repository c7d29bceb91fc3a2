package glob

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// offsets are places in a path, in rising order.
type offsets []int

func (o offsets) union(more ...int) offsets {
	all := slices.Concat(o, more)
	slices.Sort(all)
	return slices.Compact(all)
}

// A matcher carries every offset that a pattern can have reached through each of
// its elements at once. It never goes back, so its time is polynomial.
type matcher struct {
	path       string
	wantedMore bool // some element could have gone on past the end of path
	groups     map[groupAt]offsets
}

type groupAt struct {
	group *element
	start int
}

func (m *matcher) sequence(s sequence, at offsets) offsets {
	for _, e := range s {
		if len(at) == 0 {
			break
		}
		m.wantedMore = m.wantedMore || at[len(at)-1] == len(m.path) || e.op == anything || e.op == folders
		at = m.element(e, at)
	}
	return at
}

func (m *matcher) element(e *element, from offsets) (to offsets) {
	switch e.op {
	case literal, class:
		for _, i := range from {
			if size, ok := m.consume(e, m.path[i:]); ok {
				to = append(to, i+size)
			}
		}
	case inSegment:
		for _, i := range from {
			if len(to) == 0 || i > to[len(to)-1] {
				to = m.appendSpan(to, i, m.segmentEnd(i))
			}
		}
	case anything:
		to = m.appendSpan(nil, from[0], len(m.path))
	case folders:
		for i := from[0]; i < len(m.path); {
			i = min(m.segmentEnd(i)+1, len(m.path))
			to = append(to, i)
		}
		to = to.union(from...)
	case either:
		to = m.choices(e, from)
	case atMostOne:
		to = m.choices(e, from).union(from...)
	case anyNumber:
		to = m.repeat(e, from).union(from...)
	case atLeastOne:
		to = m.repeat(e, from)
	case neither:
		to = m.complement(e, from)
	}
	return to
}

// consume matches a literal or a class at the start of rest.
func (m *matcher) consume(e *element, rest string) (size int, ok bool) {
	if e.op == literal {
		m.wantedMore = m.wantedMore || len(rest) < len(e.text) && strings.HasPrefix(e.text, rest)
		return len(e.text), strings.HasPrefix(rest, e.text)
	}
	r, size := utf8.DecodeRuneInString(rest)
	listed := slices.ContainsFunc(e.ranges, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
	return size, size > 0 && r != '/' && listed != e.negated
}

func (m *matcher) choices(e *element, from offsets) (to offsets) {
	for _, choice := range e.choices {
		to = to.union(m.sequence(choice, from)...)
	}
	return to
}

// once matches a group one time from one offset. Remembering the result is what
// keeps nested groups from taking exponential time.
func (m *matcher) once(e *element, start int) offsets {
	to, ok := m.groups[groupAt{e, start}]
	if !ok {
		to = m.choices(e, offsets{start})
		if m.groups == nil {
			m.groups = map[groupAt]offsets{}
		}
		m.groups[groupAt{e, start}] = to
	}
	return to
}

func (m *matcher) repeat(e *element, from offsets) offsets {
	reached := make([]bool, len(m.path)+1)
	for i := from[0]; i <= len(m.path); i++ {
		if _, starts := slices.BinarySearch(from, i); starts || reached[i] {
			for _, end := range m.once(e, i) {
				reached[end] = true
			}
		}
	}
	return marked(reached)
}

func (m *matcher) complement(e *element, from offsets) offsets {
	reached := make([]bool, len(m.path)+1)
	for _, i := range from {
		matched := m.once(e, i)
		for _, end := range m.appendSpan(nil, i, m.segmentEnd(i)) {
			if _, found := slices.BinarySearch(matched, end); !found {
				reached[end] = true
			}
		}
	}
	return marked(reached)
}

func marked(reached []bool) (o offsets) {
	for i, yes := range reached {
		if yes {
			o = append(o, i)
		}
	}
	return o
}

func (m *matcher) segmentEnd(i int) int {
	segment, _, _ := strings.Cut(m.path[i:], "/")
	return i + len(segment)
}

// appendSpan adds start, end and each boundary of a character between them.
func (m *matcher) appendSpan(o offsets, start, end int) offsets {
	o = slices.Grow(o, end-start+1)
	for i := range m.path[start:end] {
		o = append(o, start+i)
	}
	return append(o, end)
}
