package draft

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

// guessReplies returns texts that steer a program whose request has no schema to
// tell the search of them: the JSON that it asks for in words, or else the words
// that it both asks for and looks for.
func guessReplies(r *modelapi.Request, t *text) []string {
	const most = 4
	if r.Schema != nil && strings.Contains(string(r.Schema.JSON), `"properties"`) {
		return nil
	}
	told := r.System + "\n" + firstPrompt(r)
	if replies := jsonReplies(told); replies != nil {
		return replies
	}
	var replies []string
	for _, s := range t.code() {
		for _, sought := range submatches(comparison, s.content) {
			for word := range strings.SplitSeq(strings.ReplaceAll(sought, `\b`, ""), "|") {
				asked := regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(word) + `(\W|$)`)
				if len(word) > 1 && asked.MatchString(told) && !slices.Contains(protocolWords, word) {
					replies = append(replies, word)
				}
			}
		}
	}
	replies = lists.Unique(replies)
	return replies[:min(len(replies), most)]
}

const sought = `([\pL<][\pL\pN_ <>/:|-]{1,40}?)`

var (
	// comparison matches the ways in which code looks for a word.
	comparison = regexp.MustCompile(strings.Join([]string{
		`(?:[=!]==?|\s=\s|=~|\bcase|\bin \(|\.(?:includes|startsWith|endsWith|startswith|endswith)\(|\.(?:Contains|HasPrefix|HasSuffix|EqualFold)\([^"\n]*,)\s*\*?["']` + sought + `["']`,
		`["']` + sought + `["'] (?:not )?in\b`,
		`/\^?(?:\\b)?\(?` + sought + `\)?(?:\\b)?\$?/\w*\.test\(`,
		`\bre\.(?:search|match|fullmatch)\(r?["']\^?(?:\\b)?\(?` + sought + `\)?(?:\\b)?\$?["']`,
		`\bgrep(?: -\w+)* ["']\^?` + sought + `\$?["']`,
		`(?:\bgrep(?: -\w+)*|==|=~) \^?\*?([A-Za-z_]+)\b`,
		`(?m:(?:^|\bin|;;|\|)\s*\*?"?([A-Za-z_]+)"?\*?[)|])`,
	}, "|"))
	// protocolWords are compared with parts of a response other than its text.
	protocolWords = strings.Fields("text user assistant system tool function string object message stop length error result")

	jsonObject = regexp.MustCompile(`\{\s*"\w+"\s*:[^{}]*\}`)
	jsonField  = regexp.MustCompile(`"(\w+)"\s*:\s*(\[[^\]]*\]|(?:"[^"]*"|[^,}"\n])+)`)
	quoted     = regexp.MustCompile(`"([^"]*)"`)
	number     = regexp.MustCompile(`\d+(?:\.\d+)?`)
)

// jsonReplies follows an example such as {"ok": true|false, "why": "..."}, with the
// first choice for each field, the second, and so on.
func jsonReplies(told string) (replies []string) {
	const most = 3
	examples := lists.Filter(jsonObject.FindAllStringIndex(told, -1), func(at []int) bool {
		return regexp.MustCompile(`(?i)json|reply|respond|answer|return|output|format`).MatchString(told[max(0, at[0]-80):at[0]])
	})
	if len(examples) == 0 {
		return nil
	}
	for i := range most {
		reply := value.NewObject(0)
		for _, field := range jsonField.FindAllStringSubmatch(told[examples[0][0]:examples[0][1]], -1) {
			options := optionsOf(field[1], strings.TrimSpace(field[2]))
			reply.Set(field[1], options[min(i, len(options)-1)])
		}
		replies = append(replies, value.JSON(reply))
	}
	return lists.Unique(replies)
}

// optionsOf returns at least one value that the description of a field allows.
func optionsOf(name, description string) []value.Value {
	texts, numbers := submatches(quoted, description), number.FindAllString(description, 2)
	if len(texts) == 1 {
		texts = strings.Split(texts[0], "|")
	}
	mentions := func(pattern string) bool {
		return len(texts) == 0 && regexp.MustCompile(`(?i)\b(`+pattern+`)\b`).MatchString(description)
	}
	switch example := "Example " + name + "."; {
	case strings.HasPrefix(description, "["):
		return []value.Value{value.NewArray(example)}
	case len(texts) > 1:
		return lists.Map(texts, func(text string) value.Value { return strings.TrimSpace(text) })
	case mentions("true|false|bool|boolean"):
		return []value.Value{true, false}
	case len(texts) == 0 && len(numbers) == 2:
		low, _ := strconv.ParseFloat(numbers[0], 64) // the pattern has seen to that
		high, _ := strconv.ParseFloat(numbers[1], 64)
		return []value.Value{high, low}
	case len(texts) == 0 && len(numbers) == 1, mentions("number|int|integer|float|n"):
		return []value.Value{100.0, 0.0}
	default:
		return []value.Value{example}
	}
}
