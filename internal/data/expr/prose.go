package expr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A check sees a reply parsed if it is JSON, while a workflow tests its text. The
// two are the same term only once the reply is known to be prose, which the rules
// here conclude from the word that it starts with.

type backRule = func(p *sym.Path, args []sym.Value, result sym.Domain) bool

// The templates that have such a rule.
const (
	lowerCase  = "$0.toLowerCase()"
	upperCase  = "$0.toUpperCase()"
	startsWith = "$0.startsWith($1)"
	testsText  = "$0.test($1)"
)

// proseRule returns the rule for a template, or nil.
func proseRule(code string) backRule {
	switch code {
	case lowerCase, upperCase:
		return func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
			const most = 64
			texts, _ := result.Values(most)
			return assumeProse(p, args[0], lists.Map(texts, value.String))
		}
	case startsWith:
		return func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
			start, _ := known(args[1]).(string)
			return result.Types != sym.True || assumeProse(p, args[0], []string{start})
		}
	case testsText:
		return func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
			re, ok := known(args[0]).(*value.Regexp)
			return !ok || result.Types != sym.True || assumeProse(p, args[1], startsOf(re))
		}
	}
	return nil
}

var anchoredWords = regexp.MustCompile(`^\^(?:\\s\*)?(?:([A-Za-z]+)|\((?:\?:)?([A-Za-z|]+)\))(?:[^A-Za-z|?*{][^|]*)?$`)

// startsOf returns words with one of which every match starts, blanks and case
// aside, or nil.
func startsOf(re *value.Regexp) []string {
	found := anchoredWords.FindStringSubmatch(re.Source)
	if found == nil || strings.Contains(re.Flags, "m") {
		return nil
	}
	return strings.Split(found[1]+found[2], "|")
}

// assumeProse assumes that a text is no JSON, if it starts in one of some ways
// and no JSON does.
func assumeProse(p *sym.Path, text sym.Value, starts []string) bool {
	mayStartJSON := func(start string) bool {
		start = strings.ToLower(start)
		word := start[:len(start)-len(strings.TrimLeft(start, "abcdefghijklmnopqrstuvwxyz"))]
		return slices.ContainsFunc([]string{"true", "false", "null"}, func(literal string) bool { return strings.HasPrefix(literal, word) })
	}
	if len(starts) == 0 || slices.ContainsFunc(starts, mayStartJSON) {
		return true
	}
	for text.Kind() == sym.OpKind && keepsStart(text.Op().Name) {
		text = text.Parts()[0]
	}
	return text.Kind() != sym.InputKind || p.Types(text) != sym.String || p.AssumeProse(text)
}

func keepsStart(operation string) bool {
	return operation == "trim" || operation == "trimStart" || operation == "trimEnd" ||
		strings.HasPrefix(operation, lowerCase) || strings.HasPrefix(operation, upperCase)
}
