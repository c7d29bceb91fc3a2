package scenario

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
)

// maxErrors bounds the faults that one file reports.
const maxErrors = 10

// A step is one line of the script.
type step struct {
	pos  source.Pos
	word string
	text string // the whole line
	// guard holds the line's conditions as they are spelled, such as "[unix] ", for testscript.
	guard string
	// variableGuard is set if they hold a variable.
	variableGuard bool
	// check names the step's verdict, or is empty if it gives none.
	check string
	// demands is set if the step asks more of a workflow than that it runs.
	demands bool
	// holdsIdle, if set, reports whether the check would pass after a run that did nothing.
	holdsIdle func(*execution) bool
	// do acts on a run. It is nil for a command of testscript's own.
	do func(*execution, *Check)
	// cues is set if all that the step does is add to the script.
	cues func(*providers.Script, workflow.AgentLoader)
	// response is set along with cues.
	response *Response
	// continues is set for a reply with -also, and also holds those that have joined this one.
	continues bool
	also      []*step
	// loadAgent is set for an agent line.
	loadAgent func(workflow.AgentLoader) (workflow.Replier, error)
	// variable is set if the line must be read again once its variables have values.
	variable bool
	turns    *[]turnsLine // of a turns step, with those of the lines that join it
}

// A parser reads a script, line by line.
type parser struct {
	*Scenario
	known []token
	// merged, if set, stands for every conversation.
	merged string
}

// newParser reads the archive's files, and returns the lines of its script.
func newParser(p *project.Project, file *source.File) (_ *parser, lines []string, errs []error) {
	s := &Scenario{
		Name: Name(file.Name), File: file.Name, Files: map[string]string{}, Known: map[string]string{},
		project: p, archive: map[string]string{}, markers: map[string]int{}, fixture: providers.NewMemoryFiles(WorkDir, nil),
	}
	if p.Authority {
		s.guard = authority.New(p.Home, WorkDir)
	}
	script, sections := splitArchive(file)
	s.Comment = leadingComment(script)
	for i := range sections {
		if err := s.addFile(&sections[i]); err != nil && len(errs) < maxErrors {
			errs = append(errs, err)
		}
	}
	s.variables = []string{"WORK", "PATH", "HOME", "TMPDIR", "devnull", "exe", "/", ":", "$"}
	return &parser{Scenario: s}, strings.Split(script, "\n"), errs
}

// Parse reads a scenario. Its faults are joined in one error, each a [*source.Error].
func Parse(p *project.Project, file *source.File) (*Scenario, error) {
	reader, lines, errs := newParser(p, file)
	note := func(err error) {
		if err != nil && len(errs) < maxErrors {
			errs = append(errs, err)
		}
	}
	for i, text := range lines {
		note(reader.addLine(source.Pos{File: file.Name, Line: i + 1}, text))
	}
	if len(errs) == 0 {
		note(reader.checkOrder())
		note(reader.checkKnown())
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return reader.Scenario, nil
}

func leadingComment(script string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(script)) {
		text, ok := strings.CutPrefix(line, "#")
		if !ok {
			break
		}
		lines = append(lines, strings.TrimSpace(text))
	}
	return strings.Join(lines, "\n")
}

// unexpanded stands in for a variable that has no value yet.
func unexpanded(name string) string { return "${" + name + "}" }

func (p *parser) addLine(pos source.Pos, text string) error {
	s, err := p.readLine(pos, text, unexpanded)
	if s == nil || err != nil {
		return err
	}
	p.NeedsDisk = p.NeedsDisk || s.do == nil || s.guard != "" || s.variable || s.word == "allow"
	var last *step
	if len(p.steps) > 0 {
		last = p.steps[len(p.steps)-1]
	}
	switch {
	case s.continues:
		return last.join(s)
	case s.turns != nil && last != nil && last.turns != nil && last.guard == s.guard:
		*last.turns = append(*last.turns, *s.turns...)
	default:
		p.steps = append(p.steps, s)
	}
	return nil
}

// readLine returns the step that a line stands for, or nil for a blank one.
func (p *parser) readLine(pos source.Pos, text string, getenv func(string) string) (*step, error) {
	tokens, err := tokenize(pos, text, getenv)
	if len(tokens) == 0 {
		return nil, err
	}
	s := &step{pos: tokens[0].pos, text: text}
	l := new(line)
	for ; len(tokens) > 1 && strings.HasPrefix(tokens[0].text, "[") && strings.HasSuffix(tokens[0].text, "]"); tokens = tokens[1:] {
		p.readCondition(l, tokens[0], s)
	}
	if l.negated = len(tokens) > 1 && tokens[0].text == "!"; l.negated {
		tokens = tokens[1:]
	}
	l.refuseHash(tokens[:1])
	l.word, s.word = tokens[0], tokens[0].text
	if i := slices.IndexFunc(scriptWords(), func(w word) bool { return w.name() == s.word }); i >= 0 {
		p.readWord(scriptWords()[i], l, tokens[1:], s)
	} else {
		p.readBuiltin(l, tokens[1:], s)
	}
	return s, l.err
}

func (p *parser) readCondition(l *line, t token, s *step) {
	// testscript asks the testing package about these, which panics outside go test.
	name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(t.text[1:len(t.text)-1]), "!"))
	if name == "short" || name == "net" {
		l.fail(t, "the condition [%s] is not available in a scenario", name)
	}
	l.refuseHash([]token{t})
	p.checkVariables(l, t, true, "a condition")
	s.guard, s.variableGuard = s.guard+t.spelling+" ", s.variableGuard || len(t.variables) > 0
}

// checkVariables refuses one that has no value, which testscript would take as empty.
func (p *parser) checkVariables(l *line, t token, allowed bool, user string) {
	for _, name := range t.variables {
		if !allowed || !slices.Contains(p.variables, strings.TrimSuffix(name, "@R")) {
			l.fail(t, "$%s is no variable that %s can use here; put text with a dollar sign in single quotes", name, user)
		}
	}
}

func (p *parser) readWord(w word, l *line, args []token, s *step) {
	if s.word != "run" { // which lets its document name a section
		l.refuseHash(args)
	}
	for _, arg := range args {
		p.checkVariables(l, arg, w.expands, s.word)
		s.variable = s.variable || len(arg.variables) > 0
	}
	if l.usage = w.usage; l.negated && !strings.HasPrefix(w.usage, "[!]") {
		l.fail(l.word, "%s cannot be negated\nusage: %s", s.word, w.usage)
	}
	if l.sort(args); l.err == nil {
		w.read(p, l, s)
	}
	if s.cues != nil {
		s.do = func(x *execution, _ *Check) { s.cues(x.script, x.options.Language) }
	}
}

// The commands that are left to testscript. Those of the first list can fail a
// workflow, and the others only prepare the ground.
const (
	builtinChecks = "cmp cmpenv exec exists grep ttyout wait"
	builtinSetup  = "cd chmod cp env kill mkdir mv rm stdin symlink ttyin unix2dos unquote"
)

var backgroundMark = regexp.MustCompile(`^&(\w+&)?$`)

func (p *parser) readBuiltin(l *line, args []token, s *step) {
	names := strings.Fields(builtinChecks + " " + builtinSetup)
	if !slices.Contains(names, s.word) {
		names = append(names, lists.Map(scriptWords(), word.name)...)
		if rest, ok := strings.CutPrefix(s.word, "!"); ok && slices.Contains(names, rest) {
			l.fail(l.word, "put a space between ! and %s", rest)
		}
		l.fail(l.word, "unknown word %q%s", s.word, didYouMean("%s", s.word, names))
	}
	l.refuseHash(args)
	// Only a later wait looks at how a command in the background ends.
	inBackground := s.word == "exec" && len(args) > 0 && backgroundMark.MatchString(args[len(args)-1].text)
	s.check, s.demands = s.word, slices.Contains(strings.Fields(builtinChecks), s.word) && !inBackground
	s.holdsIdle = func(*execution) bool { return l.negated }
	for _, arg := range args {
		if name, _, ok := strings.Cut(arg.text, "="); ok && s.word == "env" {
			p.variables = append(p.variables, name)
		}
	}
}

// checkOrder refuses a check that would have nothing to look at.
func (p *parser) checkOrder() error {
	var ran, printed bool
	var waiting *step // an invariant
	for _, s := range p.steps {
		switch s.word {
		case "run":
			ran, printed, waiting = true, true, nil
		case "exec", "wait":
			printed = true
		case "invariant":
			waiting = s
		case "turns", "expect", "golden", "stdout", "stderr":
			if !ran && (!printed || !strings.HasPrefix(s.word, "std")) {
				return source.Errorf(s.pos, "%s has no run to look at; put it after a line such as \"run workflow.md\"", s.word)
			}
		}
	}
	switch {
	case !ran:
		return source.Errorf(source.Pos{File: p.File, Line: 1, Column: 1}, "the scenario runs nothing; add a line such as \"run workflow.md\"")
	case waiting != nil:
		return source.Errorf(waiting.pos, "an invariant watches the next run, and there is none; move it before the run")
	}
	return nil
}

func (p *parser) checkKnown() error {
	checks := p.Checks()
	for _, name := range p.known {
		if !slices.Contains(checks, name.text) {
			return source.Errorf(name.pos, "the scenario has no check %q; it has %s", name.text, strings.Join(checks, ", "))
		}
	}
	return nil
}

// reread returns a step with the values that its variables have now.
func (s *Scenario) reread(old *step, getenv func(string) string) (*step, error) {
	scratch := *s
	scratch.Documents, scratch.conversations = nil, nil // the fields that such a line adds to
	p := &parser{Scenario: &scratch}
	fresh, err := p.readLine(old.pos, old.text, expanding(getenv))
	for i := 0; err == nil && i < len(old.also); i++ {
		var also *step
		if also, err = s.reread(old.also[i], getenv); err == nil {
			err = fresh.join(also)
		}
	}
	return fresh, err
}

// checkConditions reads a step's conditions with the values that their variables have now.
func (s *Scenario) checkConditions(old *step, getenv func(string) string) error {
	tokens, err := tokenize(old.pos, old.guard, expanding(getenv))
	p, l := &parser{Scenario: s}, &line{err: err}
	for _, t := range tokens {
		p.readCondition(l, t, new(step))
	}
	return l.err
}

// expanding adds ${NAME@R}, the value as a regular expression.
func expanding(getenv func(string) string) func(string) string {
	return func(name string) string {
		if name, asPattern := strings.CutSuffix(name, "@R"); asPattern {
			return regexp.QuoteMeta(getenv(name))
		}
		return getenv(name)
	}
}
