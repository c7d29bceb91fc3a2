package program

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Parse reads a program file, without looking at the files that it names.
func Parse(file *source.File) *File {
	p := &parser{File: &File{Name: file.Name, Timeout: defaultTimeout, Bound: DefaultBound}}
	root, err := yamltree.Parse(file)
	if err != nil {
		p.Problems = append(p.Problems, workflow.Unreadable(file.Name, ruleSyntax, err))
		return p.File
	}
	if root == nil || root.Kind == yamltree.Null {
		p.problem(source.Pos{File: file.Name}, ruleSyntax, workflow.SeverityError, "the file is empty; give it a version and a command")
		return p.File
	}
	p.file(p.in.Map(root, "version", "command", "sources", "links", "build", "props", "env", "timeout",
		"agents", "commands", "allow", "asks", "answers", "mask", "bound"))
	for _, found := range p.in.Problems {
		p.Problems = append(p.Problems, workflow.Problem{Pos: found.Pos, Path: found.Path, Rule: ruleBadValue, Severity: workflow.SeverityError, Message: found.Msg})
	}
	return p.File
}

type parser struct {
	*File
	in        yamltree.Reader
	propNames []string
}

func (p *parser) file(root *yamltree.Node) {
	if version := p.in.Require(root, "version"); version != nil && version.Kind == yamltree.String {
		p.in.Errorf(version, "the version is a number; write version: %d, with no quotes", Version)
	} else if version != nil && version.Value() != float64(Version) {
		p.in.Errorf(version, "this rehearse reads version %d, not %s; change the version or upgrade rehearse", Version, value.JSON(version.Value()))
	}
	p.props(root.Get("props"))
	p.Command, p.Build = p.command(p.in.Require(root, "command"), p.propNames), p.command(root.Get("build"), nil)
	p.Sources, p.Links = p.words(root.Get("sources")), p.words(root.Get("links"))
	p.env(root.Get("env"))
	p.Timeout = cmp.Or(p.in.Duration(root.Get("timeout")), p.Timeout)
	p.agents(root.Get("agents"))
	p.commands(root.Get("commands"), root.Get("allow"))
	if asks := p.pattern(root.Get("asks")); asks != nil {
		p.Asks, _ = regexp.Compile(`(?m:` + asks.String() + `)\s*\z`)
		if p.Asks == nil {
			p.in.Errorf(root.Get("asks"), `this pattern cannot end a text; close each \Q with \E`)
		}
	}
	for _, n := range p.in.List(root.Get("mask")) {
		p.Mask = append(p.Mask, p.pattern(n))
	}
	for _, n := range p.in.List(root.Get("answers")) {
		if p.Answers = append(p.Answers, p.text(n)); strings.ContainsAny(n.Text, "\r\n") {
			p.in.Errorf(n, "an answer is one line")
		}
	}
	bound := p.in.Map(root.Get("bound"), "changes", "turns")
	p.atLeast(bound.Get("changes"), 0, &p.Bound.Changes)
	p.atLeast(bound.Get("turns"), 1, &p.Bound.Turns)
}

func (p *parser) atLeast(n *yamltree.Node, least int, into *int) {
	before := len(p.in.Problems)
	if number := p.in.Int(n); n != nil && len(p.in.Problems) == before {
		if *into = number; number < least {
			p.in.Errorf(n, "this must be at least %d", least)
		}
	}
}

// text reads a part of a command line, where 5 and true mean what they spell.
func (p *parser) text(n *yamltree.Node) string {
	if n != nil && (n.Kind == yamltree.Number || n.Kind == yamltree.Bool) {
		return n.Text
	}
	text := p.in.String(n)
	if strings.ContainsRune(text, 0) {
		p.in.Errorf(n, "this holds a NUL character, which no program can be given")
	}
	return text
}

func (p *parser) words(n *yamltree.Node) (words []Word) {
	if n != nil && n.Kind == yamltree.String {
		p.in.Errorf(n, "expected a list, since no shell splits this; write [%s]", strings.Join(strings.Fields(source.Printable(n.Text)), ", "))
		return nil
	}
	for _, item := range p.in.List(n) {
		words = append(words, Word{p.text(item), item.Pos})
	}
	return words
}

func (p *parser) command(n *yamltree.Node, props []string) []Word {
	before := len(p.in.Problems)
	words := p.words(n)
	if n == nil || len(p.in.Problems) > before {
		return nil
	}
	if len(words) == 0 || words[0].Text == "" {
		p.in.Errorf(n, "name a program and its arguments, as in [node, app.mjs]")
		return nil
	}
	switch first := n.Items[0]; {
	case slot.MatchString(first.Text):
		p.in.Errorf(first, "a prop cannot choose the program; use it in an argument")
	case slices.Contains(agentCommands, commandName(first.Text)) && isPath(first.Text):
		p.in.Errorf(first, "the real %s is never started; write its name alone, and it is stood in for", commandName(first.Text))
	}
	for _, item := range n.Items[1:] {
		p.checkSlots(item, props)
	}
	return words
}

var variableName = regexp.MustCompile(`^[^=\s\x00]+$`)

func (p *parser) env(n *yamltree.Node) {
	for _, f := range p.in.Fields(n) {
		switch name := f.Key.Text; {
		case !variableName.MatchString(name):
			p.in.Errorf(f.Key, "a variable cannot be named %q", name)
		case IsReserved(name):
			p.in.Errorf(f.Key, "rehearse sets %s, to keep the run from the real world; remove it", name)
		}
		p.Env = append(p.Env, Variable{f.Key.Text, p.text(f.Value)})
		p.checkSlots(f.Value, p.propNames)
	}
}

func (p *parser) commands(stoodIn, allowed *yamltree.Node) {
	p.Commands, p.Allow = p.words(stoodIn), p.words(allowed)
	names := map[string]bool{}
	for i, word := range p.Commands {
		if names[word.Text] = true; !IsCommandName(word.Text) {
			p.in.Errorf(stoodIn.Items[i], "%q is not the name of a command; write the name alone, with no folder or argument", word.Text)
		}
	}
	for i, word := range p.Allow {
		switch name := commandName(word.Text); {
		case !IsCommandName(name) || isPath(word.Text) && !strings.HasPrefix(word.Text, "/"):
			p.in.Errorf(allowed.Items[i], "%q is not a command; write its name or its absolute path, with no argument", word.Text)
		case slices.Contains(agentCommands, name):
			p.in.Errorf(allowed.Items[i], "%s is always stood in for, and the real one is never started; remove it", name)
		case names[name]:
			p.in.Errorf(allowed.Items[i], "%s is under commands too; it is either stood in for or real", name)
		}
	}
}

func (p *parser) pattern(n *yamltree.Node) *regexp.Regexp {
	text := p.in.String(n)
	if n == nil || n.Kind != yamltree.String {
		return nil
	}
	pattern, err := regexp.Compile(text)
	switch {
	case err != nil:
		p.in.Errorf(n, "%v", err)
	case pattern.MatchString(""):
		p.in.Errorf(n, "this pattern matches where there is no text at all; make it ask for some")
	}
	return pattern
}
