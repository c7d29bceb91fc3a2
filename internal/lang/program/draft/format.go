package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program"
)

// learned is the part of a program file that runs have shown.
type learned struct {
	agents         []program.Agent
	commands       []string
	asks           string
	answers, masks []string
	turns          int // zero for the default
}

// format writes a program file. Its build stays on one line from draft to draft, so
// that it is made only once.
func (l *launch) format(learned learned) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	list := func(key string, items []string) {
		if len(items) > 0 {
			line("%s:%s", key, yamlList(items))
		}
	}
	line("version: %d", program.Version)
	list("build", l.build)
	list("command", lists.Map(l.command, keepText))
	list("sources", l.files.listedSources())
	list("links", l.files.listedLinks())
	if len(l.env) > 0 {
		line("env:")
	}
	for _, v := range l.env {
		line("  %s: %s", yamlText(v.Name), yamlText(keepText(v.Value)))
	}
	if len(learned.agents) > 0 {
		line("# Which conversation a request is. The first match wins.\nagents:")
	}
	for _, a := range learned.agents {
		line("  %s: {%s}", yamlText(a.Name), strings.Join(keysOf(a), ", "))
	}
	if len(learned.commands) > 0 {
		line("# These are stood in for. One runs for real only if you move it to allow.")
		list("commands", learned.commands)
	}
	if len(learned.commands)+len(l.allow) > 0 {
		line("allow:%s", yamlList(l.allow))
	}
	if learned.asks != "" {
		line("# Output that ends so is a question.\nasks: %s", yamlText(learned.asks))
	}
	list("answers", learned.answers)
	if len(learned.masks) > 0 {
		line("# What differs from run to run.\nmask:\n  - %s", strings.Join(lists.Map(learned.masks, yamlText), "\n  - "))
	}
	if learned.turns > 0 {
		line("# Its plainest run is too long for the search's usual bound.\nbound: {turns: %d}", learned.turns)
	}
	return out.String()
}

func keysOf(a program.Agent) (keys []string) {
	for _, key := range [][2]string{{"system", a.System}, {"schema", a.Schema}, {"tool", a.Tool}, {"cli", a.CLI}, {"prompt", a.Prompt}, {"model", a.Model}} {
		if key[1] != "" {
			keys = append(keys, key[0]+": "+yamlText(key[1]))
		}
	}
	return keys
}

var (
	propSlot  = lazy.Regexp(`\{\s*props\.[^{}]*\}`)
	plainText = lazy.Regexp(`^(\pL|[./]+\pL|--?\pL|_\pL)([\pL\pN_./=@ -]*[\pL\pN_./=])?$`)
)

// keepText keeps an argument from being read as a prop.
func keepText(word string) string { return propSlot().ReplaceAllString(word, `\$0`) }

// yamlText writes a text with as few quotes as YAML needs to read it back.
func yamlText(text string) string {
	switch escaped := strconv.Quote(text); {
	case plainText().MatchString(text) && !slices.Contains(strings.Fields("true false null yes no on off y n .inf .nan"), strings.ToLower(text)):
		return text
	case strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return escaped
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// yamlList writes what follows a key: a list on its line, or below it if that would be long.
func yamlList(items []string) string {
	const longest = 110
	items = lists.Map(items, yamlText)
	if joined := strings.Join(items, ", "); len(joined) <= longest {
		return " [" + joined + "]"
	}
	return "\n  - " + strings.Join(items, "\n  - ")
}
