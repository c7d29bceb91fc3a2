// Package glob chooses files by the patterns of <Glob> and --pattern.
//
// A pattern is matched against a whole relative path with "/" between its
// segments. Case matters, and a leading dot is an ordinary character.
//
//	?          one character of a segment
//	*          any part of a segment
//	**/        zero or more folders; elsewhere, ** is any text at all
//	[a-c]      one character of a class; [!a-c] or [^a-c], one outside it
//	{a,b}      either; so is @(a|b)
//	?(a|b)     at most one; *(a|b), any number; +(a|b), at least one
//	!(a|b)     any part of a segment that is neither
//	\x         the character x
package glob

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A Set is the files that match an include pattern and no exclude pattern.
// It is immutable, and safe for concurrent use.
type Set struct {
	include, exclude []sequence
	pruned           []sequence // folders whose every file is excluded
}

// Compile checks and prepares the patterns. Its errors have xmd's wording.
func Compile(include, exclude []string) (*Set, error) {
	if err := checkRelative("include", include); err != nil {
		return nil, err
	}
	if err := checkRelative("exclude", exclude); err != nil {
		return nil, err
	}
	all := slices.Concat(include, exclude)
	parsed := make([]sequence, len(all))
	for i, pattern := range all {
		if len(pattern) > MaxLength {
			return nil, fmt.Errorf("a pattern is longer than the limit of %d bytes; split it.", MaxLength)
		}
		var ok bool
		if parsed[i], ok = parse(pattern); !ok {
			return nil, fmt.Errorf(`one of these patterns cannot be used: "%s".`, strings.Join(all, `", "`))
		}
	}
	s := &Set{include: parsed[:len(include)], exclude: parsed[len(include):]}
	s.pruned = lists.Filter(s.exclude, func(p sequence) bool { return len(p) > 0 && p[len(p)-1].op == folders })
	return s, nil
}

func checkRelative(prop string, patterns []string) error {
	const advice = "give a pattern relative to the working directory."
	for _, p := range patterns {
		switch {
		case p == "":
			return fmt.Errorf("%s holds an empty pattern, which matches nothing; %s", prop, advice)
		case p[0] == '/' || hasDrive(p):
			return fmt.Errorf(`%s pattern "%s" is absolute; %s`, prop, p, advice)
		case p == ".." || strings.HasPrefix(p, "../"):
			return fmt.Errorf(`%s pattern "%s" reaches outside the working directory.`, prop, p)
		}
	}
	return nil
}

func hasDrive(p string) bool {
	letter := p[0] | 0x20
	return 'a' <= letter && letter <= 'z' && (strings.HasPrefix(p[1:], ":/") || strings.HasPrefix(p[1:], `:\`))
}

// Match reports whether the file at path is in the set.
func (s *Set) Match(path string) bool {
	return matchAny(s.include, path) && !matchAny(s.exclude, path)
}

// Enter reports whether a file of the set could lie below dir, where "." is the
// root. Skipping the folders that it turns down never changes a search's result.
func (s *Set) Enter(dir string) bool {
	if dir == "." || dir == "" {
		return true
	}
	dir += "/"
	return !matchAny(s.pruned, dir) && slices.ContainsFunc(s.include, func(pattern sequence) bool {
		m := matcher{path: dir}
		m.sequence(pattern, offsets{0})
		return m.wantedMore
	})
}

func matchAny(patterns []sequence, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern sequence) bool {
		m := matcher{path: path}
		return slices.Contains(m.sequence(pattern, offsets{0}), len(path))
	})
}
