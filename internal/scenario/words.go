package scenario

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A word is a command of the scenario language.
type word struct {
	// usage also declares the word's flags, and whether it can be negated.
	usage string
	// read turns a line into a step.
	read func(*parser, *line, *step)
	// expands lets the arguments hold variables.
	expands bool
}

const cueFlags = "[-when TEXT]... [-times N] [-spare] [-always] [-f FILE] [-error TEXT] [-error-file FILE] "

// The messages of scripted failures that give none of their own.
const (
	turnFailure    = "the turn failed"
	answerFailure  = "the question failed"
	commandFailure = "the command crashed"
)

var scriptWords = sync.OnceValue(func() []word {
	return []word{
		{"reply " + cueFlags + "[-fail] [-writes PATH=FILE]... [-status N] [-call TOOL] [-also] [-refuse] [-cut] CONVERSATION [TEXT]", (*parser).reply, true},
		{"answer " + cueFlags + "[-fail] [TEXT]", (*parser).answer, true},
		{"result " + cueFlags + "[-crash] [-exit N] [-stderr TEXT] [-stderr-file FILE] [OUTPUT]", (*parser).result, true},
		{"agent CONVERSATION FILE", (*parser).agent, false},
		{"use PATH...", (*parser).use, false},
		{"allow exec", (*parser).allow, false},
		{"invariant [-as NAME] EXPR", (*parser).invariant, false},
		{"[!] run [-props FILE] [-suspends] [-open] [-stop-after N] [-default-agent NAME] DOC [name=value...]", (*parser).run, true},
		{"turns [-times N] [CONVERSATION...]", (*parser).turns, false},
		{"expect [-as NAME] EXPR", (*parser).expect, false},
		{"golden [-f FILE] [NAME]", (*parser).golden, false},
		{"[!] stdout [-count=N] PATTERN", (*parser).match, true},
		{"[!] stderr [-count=N] PATTERN", (*parser).match, true},
		{"known CHECK REASON", (*parser).knownFault, false},
		{"skip [REASON]", (*parser).skip, false},
		{"stop [REASON]", (*parser).skip, false},
	}
})

func (w word) name() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(w.usage, "[!] "), " ")
	return name
}

// file returns the text of a file in the archive, or else among the shared ones.
func (p *parser) file(l *line, name token) string {
	clean := path.Clean(name.text)
	if text, ok := p.archive[clean]; ok {
		return text
	}
	if !safeName(clean) {
		l.fail(name, "%q is not a file of the archive, or of %s", name.text, project.SharedDir)
		return ""
	}
	file, err := source.Read(p.project.Tree, path.Join(project.SharedDir, clean))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.fail(name, "no file %q in the archive or in %s%s", name.text, project.SharedDir, didYouMean("%s", clean, slices.Sorted(maps.Keys(p.archive))))
	case err != nil:
		l.fail(name, "%v", err)
	default:
		return file.Text
	}
	return ""
}

// textFlag returns the text of a flag, or of the file that its twin names.
func (p *parser) textFlag(l *line, name string) string {
	if l.exclude(name, name+"-file"); l.has(name + "-file") {
		return p.file(l, l.flag(name+"-file"))
	}
	return l.flag(name).text
}

// cue reads what reply, answer and result have in common. text is the index of
// the operand that gives the text, and failFlag the flag that makes the cue fail.
func (p *parser) cue(l *line, s *step, text int, failFlag, failure string) providers.Cue {
	operand := l.want(text, text+1)[text]
	cue := providers.Cue{
		Text: operand.text, Times: l.number("times", 1), Spare: l.has("spare"), Always: l.has("always"),
		Source: source.Pos{File: s.pos.File, Line: s.pos.Line}.String(),
	}
	l.exclude("times", "always")
	for _, when := range l.flags["when"] {
		if when.text == "" {
			l.fail(when, "-when needs text that is not empty")
		}
		cue.When, s.demands = append(cue.When, when.text), !cue.Spare && !cue.Always
	}
	if message := p.textFlag(l, "error"); l.has(failFlag) {
		cue.Failure = cmp.Or(message, failure)
	} else if message != "" {
		l.fail(l.flag("error"), "-error goes with -%s", failFlag)
	}
	switch hasText := len(l.operands) > text; {
	case l.has("f") && hasText:
		l.fail(operand, "give either -f or the text, not both")
	case l.has("f"):
		cue.Text = p.file(l, l.flag("f"))
	case !hasText && cue.Failure == "" && s.word != "result" && !l.has("refuse"):
		l.fail(l.word, "%s needs its text, or -f FILE, or -fail; write '' for an empty text\nusage: %s", s.word, l.usage)
	}
	return cue
}

func (l *line) conversation(t token) string {
	if t.text == "" || strings.HasPrefix(t.text, "/") || strings.HasSuffix(t.text, "/") {
		l.fail(t, "a conversation is AGENT or AGENT/SESSION, not %q", t.text)
	}
	return t.text
}

func (p *parser) answer(l *line, s *step) {
	cue := p.cue(l, s, 0, "fail", answerFailure)
	s.response = &Response{Line: s.pos.Line, Kind: trace.Question, Cue: cue}
	s.cues = func(script *providers.Script, _ workflow.AgentLoader) { script.Answer(cue) }
}

func (p *parser) result(l *line, s *step) {
	cue := p.cue(l, s, 0, "crash", commandFailure)
	l.exclude("crash", "exit")
	cue.ExitCode, cue.Stderr = l.number("exit", 0), p.textFlag(l, "stderr")
	s.response = &Response{Line: s.pos.Line, Kind: trace.Command, Cue: cue}
	s.cues = func(script *providers.Script, _ workflow.AgentLoader) { script.Result(cue) }
}

func (p *parser) allow(l *line, s *step) {
	if what := l.want(1, 1)[0]; what.text != "exec" {
		l.fail(what, "only exec can be allowed, not %q", what.text)
	}
	s.do = func(x *execution, _ *Check) { x.realCommands = true }
}

// compile reads an invariant or an expectation, and names its check.
func (p *parser) compile(l *line, s *step, compile func(string, source.Pos) (*check.Check, error)) *check.Check {
	name := l.flag("as")
	if l.has("as") && slices.Contains([]string{"", CheckRun, CheckTurns, CheckGolden, CheckScript, CheckAuthority, "stdout", "stderr", "sweep"}, name.text) {
		l.fail(name, "the name %q is taken by a built-in check; choose another", name.text)
	}
	s.check, s.demands = cmp.Or(name.text, s.word), true
	condition := l.condition()
	check, err := compile(condition.text, condition.pos)
	l.err = cmp.Or(l.err, err)
	return check
}

func (p *parser) invariant(l *line, s *step) {
	check := p.compile(l, s, check.Invariant)
	s.do = func(x *execution, c *Check) {
		c.Status = NotReached
		x.invariants = append(x.invariants, invariant{check, len(x.result.Checks) - 1})
	}
}

func (p *parser) expect(l *line, s *step) {
	check := p.compile(l, s, check.Expectation)
	s.do = afterRun(func(x *execution, c *Check) { x.expect(c, check) })
	s.holdsIdle = func(x *execution) bool { return x.expectIdle(check) }
}

func (p *parser) turns(l *line, s *step) {
	this := turnsLine{times: max(l.number("times", 1), 1), conversations: lists.Map(l.operands, l.conversation)}
	s.check, s.demands, s.turns = CheckTurns, true, &[]turnsLine{this}
	s.do = afterRun(func(x *execution, c *Check) {
		if checkTurns(c, *s.turns, x.last.Trace); c.Status == Failed {
			x.checkNames(c, mentionsOfTurns(*s.turns))
		}
	})
	s.holdsIdle = func(*execution) bool {
		return !slices.ContainsFunc(*s.turns, func(line turnsLine) bool { return len(line.conversations) > 0 })
	}
}

// ownGolden compares with a trace that the scenario carries with it, and that no
// update rewrites.
func (p *parser) ownGolden(l *line, s *step) {
	l.want(0, 0)
	expected, err := trace.Parse(p.file(l, l.flag("f")))
	if err != nil {
		l.fail(l.flag("f"), "%s is not a trace: %v", l.flag("f").text, err)
	}
	s.do = afterRun(func(x *execution, c *Check) {
		x.compare(c, expected, "If that is meant, take -f and its file out of the scenario, and run \"rehearse test --update\".")
	})
}

func (p *parser) golden(l *line, s *step) {
	if s.check, s.demands = CheckGolden, true; l.has("f") {
		p.ownGolden(l, s)
		return
	}
	operand := l.want(0, 1)[0]
	name := cmp.Or(strings.TrimSuffix(operand.text, project.GoldenSuffix), p.Name)
	if !safeName(name) {
		l.fail(operand, "the golden %q does not lie inside %s", name, p.project.Golden)
	}
	p.Goldens = append(p.Goldens, name)
	golden := &golden{fsys: p.project.Tree, file: p.project.GoldenFile(name)}
	s.do = afterRun(func(x *execution, c *Check) { golden.check(x, c, x.options.Goldens[name]) })
}

func (p *parser) match(l *line, s *step) {
	pattern, count, negated := l.condition(), l.number("count", 1), l.negated
	if negated && count > 0 {
		l.fail(l.flag("count"), "-count cannot be negated")
	}
	if pattern.text == "" {
		l.fail(pattern, "an empty pattern matches anything; write \"! %s .\" to demand that there is no text", s.word)
	}
	re, err := regexp.Compile("(?m)" + pattern.text)
	if err != nil {
		l.fail(pattern, "%s", strings.Replace(err.Error(), "(?m)", "", 1))
	}
	m := matcher{stream: s.word, pattern: pattern.text, re: re, count: count, negated: negated}
	s.check, s.demands = s.word, true
	s.do = func(x *execution, c *Check) {
		m.check(c, x.place.printed(m.stream))
		x.dropPassIfBroken(c)
	}
	s.holdsIdle = func(*execution) bool { return re.MatchString("") != negated }
}

func (p *parser) knownFault(l *line, s *step) {
	operands := l.want(2, max(2, len(l.operands)))
	reason := lists.Map(operands[1:], func(t token) string { return t.text })
	name := operands[0].text
	if _, twice := p.Known[name]; twice {
		l.fail(operands[0], "%s is already known to fail", name)
	}
	if s.guard != "" {
		l.fail(l.word, "known cannot have a condition")
	}
	p.Known[name], p.known = strings.Join(reason, " "), append(p.known, operands[0])
	s.demands, s.do = true, func(*execution, *Check) {}
}

func (p *parser) skip(l *line, s *step) {
	reason := cmp.Or(l.want(0, 1)[0].text, "no reason given")
	s.do = func(x *execution, _ *Check) { x.stop(s, reason) }
}
