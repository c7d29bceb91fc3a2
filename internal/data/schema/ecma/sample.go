package ecma

import (
	"iter"
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"unicode/utf16"
)

// Samples yields strings that are likely to match a pattern, the plainest first
// and always in the same order, some of them aiming to be length long. They take
// no account of lookarounds or backreferences, so the caller must test them.
func Samples(pattern string, length int) iter.Seq[string] {
	return func(yield func(string) bool) {
		tree, ok := treeOf(pattern)
		if !ok {
			return
		}
		const rounds = 2000
		random := rand.New(rand.NewPCG(1, 1))
		for round := range rounds {
			s := sampler{spare: round % 4}
			if round >= 4 {
				s.random, s.spare = random, random.IntN(4+round/8)
			}
			if s.write(tree); s.length < length {
				s = sampler{random: s.random, spare: s.spare + length - s.length}
				s.write(tree)
			}
			if !yield(s.text.String()) {
				return
			}
		}
	}
}

func treeOf(pattern string) (*syntax.Regexp, bool) {
	translation, _, err := Translate(pattern)
	if err != nil {
		return nil, false
	}
	tree, err := syntax.Parse(translation, syntax.Perl)
	return tree, err == nil
}

// Around returns, for each repeat in a pattern, a plain sample that has text in
// the place of that repeat. The caller must test them.
func Around(pattern, text string) (samples []string) {
	tree, ok := treeOf(pattern)
	if !ok {
		return nil
	}
	var visit func(*syntax.Regexp)
	visit = func(re *syntax.Regexp) {
		if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat {
			was := *re
			*re = syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(text)}
			var s sampler
			s.write(tree)
			samples, *re = append(samples, s.text.String()), was
		}
		for _, sub := range re.Sub {
			visit(sub)
		}
	}
	visit(tree)
	return samples
}

type sampler struct {
	random *rand.Rand // nil to make the first choice each time
	spare  int        // how many characters may go on optional repeats
	text   strings.Builder
	length int
}

func (s *sampler) choose(n int) int {
	if s.random == nil {
		return 0
	}
	return s.random.IntN(n)
}

func (s *sampler) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			s.writeRune(r)
		}
	case syntax.OpCharClass:
		s.writeMember(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.writeMember([]rune{' ', '~'})
	case syntax.OpAlternate:
		s.write(re.Sub[s.choose(len(re.Sub))])
	case syntax.OpStar:
		s.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		s.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		s.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		s.repeat(re.Sub[0], re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			s.write(sub)
		}
	}
}

func (s *sampler) writeRune(r rune) {
	s.text.WriteRune(r)
	s.length++
}

// repeat writes re at least least times, and at most most unless that is negative.
func (s *sampler) repeat(re *syntax.Regexp, least, most int) {
	const longest = 1 << 20 // since repeats can nest
	for n := 0; n < least && s.length < longest; n++ {
		s.write(re)
	}
	for n := least; n != most && s.spare > 0 && s.choose(s.spare+1) != 1; n++ {
		length, spare := s.length, s.spare
		s.spare--
		s.write(re)
		s.spare = spare - max(1, s.length-length)
	}
}

// writeMember writes a character from pairs of bounds, a readable one if it can.
func (s *sampler) writeMember(ranges []rune) {
	const readable = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.,:;!?@#$%&*+=/ "
	var members []rune
	for _, r := range readable {
		for i := 0; i < len(ranges) && ranges[i] <= r; i += 2 {
			if r <= ranges[i+1] {
				members = append(members, r)
			}
		}
	}
	if members == nil {
		for i := 0; i < len(ranges); i += 2 {
			if r := ranges[i] + rune(s.choose(int(ranges[i+1]-ranges[i])+1)); !utf16.IsSurrogate(r) {
				members = append(members, r)
			}
		}
	}
	if members != nil {
		s.writeRune(members[s.choose(len(members))])
	}
}
