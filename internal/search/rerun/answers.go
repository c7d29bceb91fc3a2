package rerun

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
)

// affirmatives are the answers that let a program go on, the surest first.
var affirmatives = []string{"yes", "y", "approve", "allow", "accept", "confirm", "proceed", "continue", "ok", "apply", "run", "go", "a"}

// The ways in which a question spells out its choices.
var (
	bracketedList = lazy.Regexp(`[(\[{<]\s*([\pL\d'"-]+(?:\s*(?:[/|,]|\sor\s)\s*[\pL\d'"?-]+)+)\s*[)\]}>]`) // (yes/no), [y/N]
	initials      = lazy.Regexp(`[(\[](\pL|\d)[)\]]`)                                                       // [a]pprove, (r)eject
	slashedList   = lazy.Regexp(`([\pL]+(?:\s*/\s*\pL+)+)\W*$`)                                             // yes/no?
	quotedWord    = lazy.Regexp("(?:^|\\W)['\"`]([\\pL\\d-]+)['\"`]")                                       // Type 'yes'
	typedWord     = lazy.Regexp(`(?i:type|enter) (\p{Lu}{2,})\b`)                                           // Type DELETE
	eitherWord    = lazy.Regexp(`((?:\pL+, )*\pL+,? or \pL+)\W*$`)                                          // approve or reject?
	menuLine      = lazy.Regexp(`(?m)^\s*[(\[]?(\d|\pL)[)\].:] `)                                           // 1) Retry
	menuItem      = lazy.Regexp(`(?:^|[\s(\[])(\d)[)\]] `)                                                  // 1) Retry 2) Give up
	separator     = lazy.Regexp(`,? or |\s*[/|,]\s*`)
)

// linesFor returns the lines to try at a question, the affirmative one first.
func linesFor(message string, given []string) []string {
	spelt := choicesIn(message)
	lines := lists.Unique(slices.Concat(spelt, given))
	if len(spelt) == 0 {
		lines = lists.Unique(append(lines, "yes", "no"))
		if len(given) > 0 && !slices.ContainsFunc(given, isAffirmative) {
			return lines
		}
	}
	for _, word := range affirmatives {
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.EqualFold(line, word) }); i >= 0 && (i < len(spelt) || !slices.ContainsFunc(spelt, isAffirmative)) {
			return lists.Unique(append([]string{lines[i]}, lines...))
		}
	}
	if len(spelt) == 1 {
		lines = lists.Unique(append(lines, "no"))
	}
	return lines
}

func isAffirmative(line string) bool { return slices.Contains(affirmatives, strings.ToLower(line)) }

func isNegative(line string) bool {
	return slices.Contains([]string{"no", "n", "reject", "deny", "decline", "skip", "cancel", "r"}, strings.ToLower(line))
}

// choicesIn returns those that the end of a question spells out.
func choicesIn(message string) []string {
	const most = 12
	message = strings.TrimSpace(message)
	last := message[strings.LastIndexByte(message, '\n')+1:]
	groups := func(pattern func() *regexp.Regexp, text string) []string {
		return lists.Map(pattern().FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
	}
	list := func(pattern func() *regexp.Regexp) []string {
		found := groups(pattern, last)
		if len(found) == 0 {
			return nil
		}
		return lists.Map(separator().Split(found[len(found)-1], most), func(choice string) string { return strings.Trim(choice, `'" `) })
	}
	switch {
	case list(bracketedList) != nil:
		return withoutDefaultMark(list(bracketedList))
	case len(groups(initials, last)) > 1:
		return withoutDefaultMark(groups(initials, last))
	case strings.Contains(strings.ToLower(last), "type") || strings.Contains(strings.ToLower(last), "enter"):
		if typed := append(groups(quotedWord, last), groups(typedWord, last)...); len(typed) > 0 {
			return typed[:min(len(typed), most)]
		}
	}
	for _, pattern := range []func() *regexp.Regexp{slashedList, eitherWord} {
		if choices := withoutDefaultMark(list(pattern)); slices.ContainsFunc(choices, isAffirmative) {
			return choices
		}
	}
	numbered := groups(menuLine, message)
	if len(numbered) < 2 {
		numbered = groups(menuItem, message)
	}
	if len(numbered) < 2 {
		return nil
	}
	return numbered[max(0, len(numbered)-most):]
}

// withoutDefaultMark undoes the capitals by which [y/N] marks its default.
func withoutDefaultMark(choices []string) []string {
	if slices.ContainsFunc(choices, func(choice string) bool { return choice != strings.ToUpper(choice) }) {
		return lists.Map(choices, strings.ToLower)
	}
	return choices
}
