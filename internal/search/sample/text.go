package sample

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema/ecma"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// awkward are texts that often surprise a workflow, whatever it looks for.
var awkward = []string{
	"", " ", "First line.\nSecond line.", "First paragraph.\n\nSecond paragraph.", "yes", "no", "0", "1", "true", "false", "null", "{}", "[]", `"text"`,
	"Use {name} here.", "(", "a, b, c", "- one\n- two\n- three", "# Heading\n\nText.", "```\ncode\n```", "```json\n{}\n```", "Use List<String> & \"quotes\".",
	"-1", "0.5", "100", "It's `done`; $HOME \\ *", "../up", "/", "naïve 😀", "\n", "constructor", "__proto__", "$&",
}

var (
	digits   = regexp.MustCompile(`\d+(\.\d+)?`)
	lastWord = regexp.MustCompile(`\w+\W*$`)
)

// textsNear returns texts made from the hints and from a present one.
func (h *hints) textsNear(text string) []string {
	var spelt [][]string
	for _, hint := range h.texts {
		spelt = append(spelt, h.textsWith(text, hint))
	}
	changed := []string{
		" " + text + "\n", text + "\nSecond line.", strings.ToUpper(text), strings.ToLower(text), strings.TrimSpace(text), text + " " + text,
		text + "\n\n" + text, fenced(text, "json"), "Here it is: " + text, "\n" + text, text + "\r\n", text + " More.", "\u00a0" + text,
		text + strings.Repeat(" More words.", 100),
	}
	var sized, numbered []string
	for _, size := range h.sizes(maxBytes / 2) {
		sized = append(sized, resized(text, size))
		for _, separator := range lists.Unique(append([]string{" ", "\n"}, h.texts[:min(len(h.texts), 2)]...)) {
			if size > 1 && size*(len(separator)+1) < maxBytes/2 {
				sized = append(sized, strings.Repeat("x"+separator, size-1)+"x")
			}
		}
	}
	if len(h.numbers) > 0 {
		for _, x := range h.numbersNear(1, contract{})[:24] {
			numbered = append(numbered, value.Number(x))
			for _, at := range digits.FindAllStringIndex(text, 3) {
				numbered = append(numbered, text[:at[0]]+value.Number(x)+text[at[1]:])
			}
		}
	}
	var documents [][]string
	for _, o := range h.filled(nil, contract{}) {
		documents = append(documents, h.holding(text, value.JSON(o)))
	}
	first := h.texts[:min(len(h.texts), 3)]
	return lists.Unique(slices.Concat(first, lists.Interleave(lists.Interleave(spelt[:len(first)]...), lists.Interleave(spelt[len(first):]...), changed, awkward, lists.Interleave(sized, numbered), lists.Interleave(documents...), h.settings(text))))
}

// settings returns texts such as "status: done", alone and after a present one. The
// hints with no word in them serve as the marks in between.
func (h *hints) settings(text string) (all []string) {
	const most = 4
	marks := lists.Filter(h.texts, func(hint string) bool { return !lastWord.MatchString(hint) })
	marks, words := marks[:min(len(marks), most)], lists.Filter(h.texts, lastWord.MatchString)
	words = words[:min(len(words), most)]
	for _, name := range lists.Unique(slices.Concat(words, h.fields.Keys()[:min(h.fields.Len(), most)])) {
		for _, word := range words {
			for _, mark := range marks {
				if name == word {
					continue
				}
				all = append(all, name+mark+word)
				for _, between := range marks {
					if between != mark {
						all = append(all, text+between+name+mark+word)
					}
				}
			}
		}
	}
	return all
}

// textsWith returns texts that have a hint in them, or nearly, or no longer.
func (h *hints) textsWith(text, hint string) []string {
	_, size := utf8.DecodeRuneInString(hint)
	negation := "NOT "
	if hint != strings.ToUpper(hint) {
		negation = "not "
	}
	all := []string{
		hint, negation + hint, text + " " + hint, hint + " " + text, strings.ToLower(hint), strings.ToUpper(hint), " " + hint + "\n",
		text + "\n" + hint, hint + "\n" + text, strings.ReplaceAll(text, hint, ""), hint + ".", "I would not say " + hint + " yet.",
		text + hint, hint + text, "un" + hint, hint + " " + hint, strings.ToUpper(hint[:size]) + strings.ToLower(hint[size:]),
		text + "\n" + hint + "\nMore.", "Use {" + hint + "} here.", hint[size:], lastWord.ReplaceAllLiteralString(text, hint), hint[:size] + hint + hint[size:],
	}
	if words := strings.Fields(hint); len(words) > 1 {
		all = append(all, words[len(words)-1], words[0], strings.Join(words[1:], " "))
	}
	for _, other := range h.texts[:min(len(h.texts), 4)] {
		if other != hint {
			all = append(all, hint+" "+other, hint+"\n"+other, hint+other)
		}
	}
	for _, pattern := range h.patterns[:min(len(h.patterns), 2)] {
		all = append(all, ecma.Around(pattern, hint)...)
	}
	for _, size := range h.sizes(maxBytes / 4)[:2] {
		all = append(all, resized(text, size)+" "+hint, strings.Repeat(hint+"\n", min(size, maxBytes/maxHintLength)))
	}
	return all
}

func fenced(text, language string) string { return "```" + language + "\n" + text + "\n```" }

// resized cuts or pads a text to a length.
func resized(text string, size int) string {
	if units := value.Units(text); len(units) >= size {
		return strings.ToValidUTF8(value.FromUnits(units[:size]), "x")
	}
	return text + strings.Repeat("x", size-value.Length(text))
}

// yielding returns values for an argument under which an operation, whose result
// has been was, may give wanted.
func (h *hints) yielding(argument, was, wanted value.Value) []value.Value {
	if x, ok := argument.(float64); ok {
		from, wasNumber := was.(float64)
		if to, ok := wanted.(float64); ok && wasNumber {
			return values(lists.Filter([]float64{to, tidy(x + to - from), tidy(x - to + from), tidy(x * to / from)}, finite))
		}
	}
	text, ok := argument.(string)
	if !ok || sym.TypeOf(wanted)&(sym.String|sym.Number) == 0 {
		if sym.TypeOf(argument) == sym.TypeOf(wanted) {
			return []value.Value{wanted}
		}
		return nil
	}
	piece := value.String(wanted)
	var replaced []string
	if old := value.String(was); old != "" && strings.Contains(text, old) {
		last := strings.LastIndex(text, old)
		replaced = []string{strings.Replace(text, old, piece, 1), text[:last] + piece + text[last+len(old):]}
	}
	return values(slices.Insert(h.holding(text, piece), 1, replaced...))
}

// holding returns texts from which a workflow may cut a piece, the piece itself first.
func (h *hints) holding(text, piece string) []string {
	all := []string{piece}
	for _, pattern := range h.patterns[:min(len(h.patterns), 3)] {
		all = append(all, ecma.Around(pattern, piece)...)
	}
	if _, err := value.Parse(piece); err == nil {
		all = append(all, fenced(piece, "json"), fenced(piece, ""), "Here it is: "+piece, text+"\n\n"+fenced(piece, "json"))
	}
	all = append(all, text+"\n"+piece, piece+"\n"+text)
	for i, hint := range h.texts[:min(len(h.texts), 3)] {
		if hint != piece {
			all = append(all, hint+piece, piece+hint+text, hint+" "+piece, hint+piece+h.texts[(i+1)%len(h.texts)])
		}
	}
	return all
}
