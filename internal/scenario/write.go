package scenario

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/trace"
)

// maxInline is the size of the longest text that stands on its word's line.
const maxInline = 160

// A Recording is a run that is to become a scenario.
type Recording struct {
	Comment  string
	Document string // as a run line names it
	Props    *value.Object
	// Files is the working directory at the start. A file that the run read
	// without having written it is added.
	Files map[string]string
	// Project, if set, has a file that is the same as its own written as "use", so
	// that the scenario follows later edits to it.
	Project *project.Project
	// Trace gives the responses, and how the run ended.
	Trace *trace.Trace
	// Printed says that the run finished with an error printed outside <PrintErrors>.
	Printed      bool
	StopAfter    *int
	DefaultAgent string

	Invariants, Expects []Expression
	// Open writes "run -open", and no turns.
	Open   bool
	Golden bool
	// Expected, if set, is a golden that the scenario carries in its own archive.
	Expected *trace.Trace
}

// An Expression is an invariant or an expectation. Its name may be empty.
type Expression struct{ Name, Source string }

// Format returns a scenario file that replays the recording exactly.
func (r *Recording) Format() []byte {
	w := &writer{files: r.fixture(), named: map[string]string{}}
	w.scriptOnly = slices.ContainsFunc(r.Trace.Entries, func(e trace.Entry) bool { return e.Kind == trace.Glob })
	if r.Comment != "" {
		for line := range strings.SplitSeq(strings.TrimSpace(r.Comment), "\n") {
			w.line(strings.TrimSpace("# " + source.Printable(line)))
		}
	}
	archived := maps.Clone(w.files)
	if r.Project != nil {
		for _, name := range w.uses(r.Project) {
			delete(archived, name)
		}
	}
	w.responses(r.Trace.Entries)
	w.expressions("invariant", r.Invariants)
	w.run(r)
	if !r.Open {
		w.turns(r.Trace.Turns())
	}
	w.expressions("expect", r.Expects)
	if r.Golden {
		w.line("golden")
	}
	if r.Expected != nil {
		w.line("golden", "-f", w.file("trace", string(r.Expected.Append(nil))))
	}
	for _, name := range slices.Sorted(maps.Keys(archived)) {
		w.archive = appendSection(w.archive, name, w.files[name], false)
	}
	if len(w.archive) > 0 {
		w.script = append(w.script, '\n')
	}
	return append(w.script, w.archive...)
}

// fixture returns the files that the run must find.
func (r *Recording) fixture() map[string]string {
	files, written := map[string]string{}, map[string]bool{}
	maps.Copy(files, r.Files)
	found := map[string]bool{} // by a glob, and so there even if never read
	for _, e := range r.Trace.Entries {
		if e.Option("dir") != "" || e.Failure != "" || e.Unanswered {
			continue
		}
		switch name := path.Clean(e.Subject); e.Kind {
		case trace.Turn:
			for _, o := range e.Options {
				if name, wrote := strings.CutPrefix(o.Name, trace.WrotePrefix); wrote {
					written[name] = true
				}
			}
		case trace.Write:
			written[name] = true
		case trace.Read:
			if _, has := files[name]; !has && !written[name] {
				files[name] = e.Response
			}
		case trace.Glob:
			for name := range strings.SplitSeq(e.Response, "\n") {
				found[name] = found[name] || name != "" && !written[name]
			}
		}
	}
	for name, there := range found {
		if _, has := files[name]; there && !has {
			files[name] = ""
		}
	}
	return files
}

type writer struct {
	script, archive []byte
	files           map[string]string // the fixture
	named           map[string]string // the file that holds each long text
	scriptOnly      bool              // a glob must not find them
}

func (w *writer) line(words ...string) {
	w.script = append(append(w.script, strings.Join(words, " ")...), '\n')
}

// file puts a text in the archive, once, and returns its name.
func (w *writer) file(stem, text string) string {
	if name, ok := w.named[text]; ok {
		return name
	}
	extension := ".txt"
	if _, err := value.Parse(text); err == nil {
		extension = ".json"
	}
	name := stem + extension
	for n := 2; w.clashes(name); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	w.named[text], w.archive = name, appendSection(w.archive, name, text, w.scriptOnly)
	return name
}

// clashes reports whether the fixture has a file or a folder of that name.
func (w *writer) clashes(name string) bool {
	for other := range w.files {
		if first, _, _ := strings.Cut(other, "/"); strings.EqualFold(first, name) {
			return true
		}
	}
	return false
}

// A response is one reply, answer or result line.
type response struct {
	word     string
	flags    []string
	operands []string
	also     []string // the lines that add to it
}

// line returns the response's first line.
func (r response) line(times int) string {
	return strings.Join(slices.Concat([]string{r.word}, timesFlag(times), r.flags, r.operands), " ")
}

func (w *writer) responses(entries []trace.Entry) {
	var lines []response
	numbers := map[trace.Kind]int{}
	for i := range entries {
		if e := &entries[i]; !e.Unanswered && takesCue(e.Kind) {
			numbers[e.Kind]++
			lines = append(lines, w.response(e, numbers[e.Kind]))
		}
	}
	for len(lines) > 0 {
		first, times := lines[0], 1
		for times < len(lines) && lines[times].line(1) == first.line(1) && slices.Equal(lines[times].also, first.also) {
			times++
		}
		w.line(first.line(times))
		for _, line := range first.also {
			w.line(line)
		}
		lines = lines[times:]
	}
}

// takesCue reports whether a script has to give the response to such an entry.
func takesCue(kind trace.Kind) bool {
	return kind == trace.Turn || kind == trace.Question || kind == trace.Command
}

func timesFlag(times int) []string {
	if times == 1 {
		return nil
	}
	return []string{"-times", strconv.Itoa(times)}
}

func (w *writer) response(e *trace.Entry, number int) response {
	r, failFlag, failure := response{word: "answer"}, "-fail", answerFailure
	stem := func() string { return r.word + "-" + strconv.Itoa(number) }
	switch e.Kind {
	case trace.Turn:
		if len(e.Calls) > 0 {
			return w.calls(e, number)
		}
		r.word, r.operands, failure = "reply", []string{quote(e.Conversation())}, turnFailure
		r.flags = append(w.writesFlags(e, number), endingFlags(e)...)
	case trace.Command:
		r.word, failFlag, failure = "result", "-crash", commandFailure
		if exit := e.Option("exit"); exit != "" && exit != "0" {
			r.flags = append(r.flags, "-exit", exit)
		}
		if stderr := e.Option("stderr"); stderr != "" {
			r.flags = append(r.flags, w.flag("stderr", stderr, stem())...)
		}
	}
	if e.Failure != "" {
		if r.flags = append(r.flags, failFlag); e.Failure != failure {
			r.flags = append(r.flags, w.flag("error", e.Failure, stem())...)
		}
	}
	if e.Response != "" || e.Failure == "" && e.Kind != trace.Command {
		w.text(&r, e.Response, stem())
	}
	return r
}

// text gives a response its text, on its line or in a file.
func (w *writer) text(r *response, text, stem string) {
	if fitsInline(text) {
		r.operands = append(r.operands, quoted(text))
	} else {
		r.flags = append(r.flags, "-f", w.file(stem, text))
	}
}

// writesFlags returns those for the files that the agent wrote in a turn.
func (w *writer) writesFlags(e *trace.Entry, number int) (flags []string) {
	for _, o := range e.Options {
		if name, wrote := strings.CutPrefix(o.Name, trace.WrotePrefix); wrote {
			flags = append(flags, "-writes", quote(name+"="+w.file(fmt.Sprintf("reply-%d-writes-%d", number, len(flags)/2+1), o.Value)))
		}
	}
	return flags
}

// endingFlags returns those that say how a program's turn fell short.
func endingFlags(e *trace.Entry) []string {
	if status := e.Option(trace.StatusOption); status != "" {
		return []string{"-status", status}
	}
	return map[string][]string{trace.Refused: {"-refuse"}, trace.Cut: {"-cut"}}[e.Option(trace.EndedOption)]
}

// calls writes a reply that calls tools: a line for its text, if any, and one for each call.
func (w *writer) calls(e *trace.Entry, number int) response {
	var parts []response
	add := func(text string, flags ...string) {
		if len(parts) > 0 {
			flags = slices.Insert(flags, 0, "-also")
		}
		r := response{word: "reply", flags: flags, operands: []string{quote(e.Conversation())}}
		w.text(&r, text, fmt.Sprintf("reply-%d-%d", number, len(parts)+1))
		parts = append(parts, r)
	}
	if e.Response != "" {
		add(e.Response)
	}
	for _, call := range e.Calls {
		add(call.Arguments, "-call", quote(call.Name))
	}
	parts[0].flags = append(parts[0].flags, w.writesFlags(e, number)...)
	last := &parts[len(parts)-1]
	last.flags = append(last.flags, endingFlags(e)...)
	parts[0].also = lists.Map(parts[1:], func(r response) string { return r.line(1) })
	return parts[0]
}

// flag gives a text to a flag that has a twin for files.
func (w *writer) flag(name, text, stem string) []string {
	if fitsInline(text) {
		return []string{"-" + name, quoted(text)}
	}
	return []string{"-" + name + "-file", w.file(stem+"-"+name, text)}
}

func (w *writer) expressions(word string, expressions []Expression) {
	for _, e := range expressions {
		words := []string{word}
		if e.Name != "" {
			words = append(words, "-as", quote(e.Name))
		}
		w.line(append(words, quoted(strings.ReplaceAll(strings.TrimSpace(e.Source), "\n", " ")))...)
	}
}

func (w *writer) run(r *Recording) {
	words := []string{"run"}
	switch status := r.Trace.Outcome.Status; {
	case r.Open:
		words = append(words, "-open")
	case status == trace.Suspended:
		words = append(words, "-suspends")
	case status == trace.Failed || r.Printed:
		words = []string{"!", "run"}
	}
	if r.StopAfter != nil {
		words = append(words, "-stop-after", strconv.Itoa(*r.StopAfter))
	}
	if r.DefaultAgent != "" {
		words = append(words, "-default-agent", quote(r.DefaultAgent))
	}
	if r.Props.Len() > 0 {
		words = append(words, "-props", w.file("props", value.Indented(r.Props)+"\n"))
	}
	w.line(append(words, quote(r.Document))...)
}

// turns writes the sequence, folding what repeats.
func (w *writer) turns(turns []trace.Entry) {
	const perLine = 4
	names := lists.Map(turns, func(turn trace.Entry) string { return quote(turn.Conversation()) })
	var pending []string
	flush := func() {
		for chunk := range slices.Chunk(pending, perLine) {
			w.line(append([]string{"turns"}, chunk...)...)
		}
		pending = nil
	}
	for len(names) > 0 {
		period, times := longestRepeat(names)
		if period*times < 3 {
			pending, names = append(pending, names[0]), names[1:]
			continue
		}
		flush()
		w.line(slices.Concat([]string{"turns"}, timesFlag(times), names[:period])...)
		names = names[period*times:]
	}
	if flush(); len(turns) == 0 {
		w.line("turns")
	}
}

// longestRepeat finds the short stretch whose repeats cover most of the start of names.
func longestRepeat(names []string) (period, times int) {
	const longestPeriod = 8
	for p := 1; p <= longestPeriod; p++ {
		n := 1
		for (n+1)*p <= len(names) && slices.Equal(names[:p], names[n*p:(n+1)*p]) {
			n++
		}
		if n > 1 && n*p > period*times {
			period, times = p, n
		}
	}
	return period, times
}
