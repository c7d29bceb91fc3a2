package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Draft is a scenario's file while it is being changed. Whatever is not changed
// stays as it was saved, byte for byte.
type Draft struct {
	// Lines is the script. Its user may reorder it, add to it and take from it.
	Lines []*Line

	scenario *Scenario
	saved    string
	newline  string
	unended  bool              // the last line has no line end
	archive  []string          // its lines, as they were saved
	texts    map[string]string // the new text of files in the archive, or to be put there
}

// A Line is one line of a script.
type Line struct {
	Number int    // in the saved file; zero for a new line
	Word   string // empty for a comment or a blank line
	text   string
	end    string // empty for a new line
	// tail holds a reply's lines with -also, and the comments among them. They go
	// where it goes, and in [Draft.Lines] they only keep the numbering.
	tail []*Line
}

// inTail is the Word of a line in the tail of another.
const inTail = "(also)"

// Draft starts a change to the scenario, whose file was saved as these bytes.
func (s *Scenario) Draft(saved string) *Draft {
	text := source.Text(saved)
	d := &Draft{scenario: s, saved: saved, newline: "\n", unended: !strings.HasSuffix(text, "\n"), texts: map[string]string{}}
	if source.MostlyCRLF(text) {
		d.newline = "\r\n"
	}
	if d.unended {
		text += d.newline
	}
	for whole := range strings.Lines(text) {
		content := strings.TrimRight(whole, "\r\n")
		if _, isMarker := markerName(content); isMarker || d.archive != nil {
			d.archive = append(d.archive, whole)
			continue
		}
		l := &Line{Number: len(d.Lines) + 1, text: content, end: whole[len(content):]}
		l.Word = l.read().word.text
		if d.Lines = append(d.Lines, l); l.Word == "reply" && l.read().has("also") {
			d.joinLast()
		}
	}
	return d
}

// joinLast puts the last line in the tail of the reply that it adds to.
func (d *Draft) joinLast() {
	head := len(d.Lines) - 2
	for d.Lines[head].Word != "reply" {
		head--
	}
	d.Lines[head].tail = slices.Clone(d.Lines[head+1:])
	for _, l := range d.Lines[head].tail {
		l.Word = inTail
	}
}

// parts returns the line, and those that add to it.
func (l *Line) parts() []*Line {
	return append([]*Line{l}, lists.Filter(l.tail, func(l *Line) bool { return l.read().word.text != "" })...)
}

// Saved returns the bytes of the changed file.
func (d *Draft) Saved() string {
	var out strings.Builder
	for _, l := range d.Lines {
		if l.Word == inTail {
			continue
		}
		for _, l := range append([]*Line{l}, l.tail...) {
			out.WriteString(l.text + cmp.Or(l.end, d.newline))
		}
	}
	section := func(name string, scriptOnly bool) {
		out.WriteString(strings.ReplaceAll(string(appendSection(nil, name, d.texts[name], scriptOnly)), "\n", d.newline))
	}
	replaced := false
	for _, whole := range d.archive {
		if marker, isMarker := markerName(strings.TrimRight(whole, "\r\n")); isMarker {
			old := newSection(source.Pos{}, marker)
			name := strings.TrimPrefix(old.name, "./")
			if _, replaced = d.texts[name]; replaced {
				section(name, old.notes[noteScriptOnly])
			}
		}
		if !replaced {
			out.WriteString(whole)
		}
	}
	added := lists.Filter(slices.Sorted(maps.Keys(d.texts)), func(name string) bool { return !d.inArchive(name) })
	if len(added) > 0 && d.archive == nil {
		out.WriteString(d.newline)
	}
	for _, name := range added {
		section(name, true)
	}
	text := out.String()
	if d.unended {
		text = strings.TrimSuffix(text, d.newline)
	}
	return source.EncodeLike(d.saved, text)
}

func (d *Draft) inArchive(name string) bool { return d.scenario.markers[name] > 0 }

// Clone returns a copy of a line, less its comment, to be put somewhere else.
func (l *Line) Clone() *Line {
	return &Line{Word: l.Word, text: l.text[:l.read().end], tail: lists.Map(l.parts()[1:], (*Line).Clone)}
}

// IsComment reports whether the line holds a comment and nothing else.
func (l *Line) IsComment() bool { return l.Word == "" && strings.TrimSpace(l.text) != "" }

// Remove takes a line out. A comment at its end stays.
func (d *Draft) Remove(l *Line) {
	if comment := strings.TrimSpace(l.text[l.read().end:]); comment != "" {
		l.Word, l.text, l.tail = "", comment, nil
		return
	}
	i := slices.Index(d.Lines, l)
	d.Lines = slices.Delete(d.Lines, i, i+1)
	blank := func(l *Line) bool { return strings.TrimSpace(l.text) == "" }
	if i > 0 && i < len(d.Lines) && blank(d.Lines[i-1]) && blank(d.Lines[i]) { // it was the last of its paragraph
		d.Lines = slices.Delete(d.Lines, i, i+1)
	}
}

// NewResponse returns a line that gives the response of an entry.
func (d *Draft) NewResponse(e *trace.Entry) *Line {
	w := d.writer()
	r := w.response(e, 1)
	for text, name := range w.named {
		d.texts[name] = text
	}
	return &Line{Word: r.word, text: r.line(1), tail: lists.Map(r.also, func(text string) *Line { return &Line{Word: inTail, text: text} })}
}

// writer returns one whose new files clash with none that the scenario has.
func (d *Draft) writer() *writer {
	w := &writer{files: maps.Clone(d.scenario.archive), named: map[string]string{}}
	maps.Copy(w.files, d.scenario.Files)
	for name, text := range d.texts {
		w.files[name], w.named[text] = text, name
	}
	for _, l := range d.Lines {
		w.files[l.File()] = "" // it may be a shared one
	}
	return w
}

// NewTurns returns the lines that list some conversations, with the conditions of a line.
func NewTurns(like *Line, conversations []string) (lines []*Line) {
	w := new(writer)
	w.turns(lists.Map(conversations, func(name string) trace.Entry { return trace.Entry{Agent: name} }))
	for text := range strings.Lines(string(w.script)) {
		lines = append(lines, &Line{Word: "turns", text: like.Conditions() + strings.TrimSuffix(text, "\n")})
	}
	return lines
}

// Conditions returns what stands before the line's word.
func (l *Line) Conditions() string {
	start, _ := l.span(l.read().word)
	return strings.TrimLeft(l.text[:start], " \t")
}

// File returns the name that the line gives to -f, or "".
func (l *Line) File() string {
	if words := l.read(); words.has("f") {
		return path.Clean(words.flag("f").text)
	}
	return ""
}

// File returns the saved text of a file in the archive.
func (d *Draft) File(name string) (text string, found bool) {
	text, found = d.scenario.archive[name]
	return text, found
}

// SetFile gives a file a new text. For a shared file, the archive gets its own copy.
func (d *Draft) SetFile(name, text string) { d.texts[name] = text }

// SetTexts changes a response's text and the arguments of its calls, from those of one cue to another's.
func (d *Draft) SetTexts(l *Line, from, to providers.Cue) {
	calls := 0
	for _, part := range l.parts() {
		before, after := from.Text, to.Text
		if part.read().has("call") {
			before, after = from.Calls[calls].Arguments, to.Calls[calls].Arguments
			calls++
		}
		if before != after {
			d.setText(part, after)
		}
	}
}

// setText changes the text of one line, in its file if it has one. If another
// line has already changed that file, this one gets a new file.
func (d *Draft) setText(l *Line, text string) {
	words, name := l.read(), l.File()
	if other, changed := d.texts[name]; name != "" && (!changed || other == text) {
		d.texts[name] = text
		return
	}
	if name == "" && visible(text, "") {
		start, end := l.span(words.operands[len(words.operands)-1])
		l.text = l.text[:start] + quoted(text) + l.text[end:]
		return
	}
	if name == "" {
		l.cut(words.operands[len(words.operands)-1])
	}
	name = d.writer().file(words.word.text, text)
	d.texts[name] = text
	l.setFlag("f", quote(name))
}

// Conversations lists those that a reply, agent or turns line names.
func (l *Line) Conversations() []string {
	return lists.Map(l.conversations(), func(t token) string { return t.text })
}

func (l *Line) conversations() []token {
	switch words := l.read(); words.word.text {
	case "turns":
		return words.operands
	case "reply", "agent":
		return words.operands[:1]
	}
	return nil
}

// Rename changes each conversation that the line names.
func (l *Line) Rename(newName func(old string) string) {
	if l.Word != inTail {
		for _, part := range l.parts() {
			part.rename(newName)
		}
	}
}

func (l *Line) rename(newName func(old string) string) {
	for _, t := range slices.Backward(l.conversations()) {
		if name := newName(t.text); name != t.text {
			if start, end := l.span(t); t.quoted {
				l.text = l.text[:start] + quoted(name) + l.text[end:]
			} else {
				l.text = l.text[:start] + quote(name) + l.text[end:]
			}
		}
	}
}

// Times returns how often the line counts.
func (l *Line) Times() int { return max(l.read().number("times", 1), 1) }

// SetTimes makes the line count exactly n times.
func (l *Line) SetTimes(n int) {
	if l.setFlag("always", ""); n == l.Times() {
		return
	}
	if n == 1 {
		l.setFlag("times", "")
	} else {
		l.setFlag("times", strconv.Itoa(n))
	}
}

// setFlag gives a flag a value, or takes it out if that is empty.
func (l *Line) setFlag(name, value string) {
	words := l.read()
	if !words.has(name) {
		if _, end := l.span(words.word); value != "" {
			l.text = fmt.Sprintf("%s -%s %s%s", l.text[:end], name, value, l.text[end:])
		}
		return
	}
	i := slices.IndexFunc(words.all, func(t token) bool { return t.pos == words.flag(name).pos })
	start, end := l.span(words.all[i])
	apart := words.declaredFlags()[name] && words.all[i].text == words.flag(name).text // as opposed to -name=value
	switch {
	case value == "":
		if l.cut(words.all[i]); apart {
			l.cut(words.all[i-1])
		}
	case apart:
		l.text = l.text[:start] + value + l.text[end:]
	default:
		l.text = fmt.Sprintf("%s-%s=%s%s", l.text[:start], name, value, l.text[end:])
	}
}

// cut takes out an argument, and the space before it.
func (l *Line) cut(t token) {
	start, end := l.span(t)
	l.text = strings.TrimRight(l.text[:start], " \t") + l.text[end:]
}

// lineWords is a line's arguments, with their places.
type lineWords struct {
	line
	all []token
	end int // the offset after the last
}

// read splits a line that is known to parse.
func (l *Line) read() *lineWords {
	tokens, _ := tokenize(source.Pos{}, l.text, unexpanded)
	words := &lineWords{all: slices.Clone(tokens)}
	if len(tokens) == 0 {
		return words
	}
	_, words.end = l.span(tokens[len(tokens)-1])
	for len(tokens) > 1 && (tokens[0].text == "!" || strings.HasPrefix(tokens[0].text, "[")) {
		tokens = tokens[1:]
	}
	words.word = tokens[0]
	words.usage = lists.Find(scriptWords(), func(w word) bool { return w.name() == words.word.text }).usage
	words.sort(tokens[1:])
	return words
}

// span returns the offsets between which an argument is spelled.
func (l *Line) span(t token) (start, end int) {
	start = len(string([]rune(l.text)[:t.pos.Column-1]))
	return start, start + len(t.spelling)
}
