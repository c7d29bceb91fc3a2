package xmd

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/lint"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

var testOrAssertion = regexp.MustCompile(`^(Test$|Assert($|[A-Z]))`)

// Inspect implements [workflow.Inspector].
func (l *Language) Inspect(fsys fs.FS, name string) (c workflow.Contents, err error) {
	compiled, err := l.library.Document(fsys, name)
	if err != nil {
		return c, err
	}
	doc := compiled.Syntax
	for node := range syntax.Walk(doc.Nodes) {
		switch node := node.(type) {
		case *syntax.Block:
			for _, modifier := range node.Modifiers {
				c.RunsCommands = c.RunsCommands || modifier.Name == "exec" || modifier.Name == "daemon"
			}
		case *syntax.Element:
			noteElement(&c, doc.File, node)
		}
	}
	c.Reads = constantReads(doc)
	for _, prose := range doc.Prose() {
		if testOrAssertion.MatchString(prose.Name) {
			c.TestsAsText = append(c.TestsAsText, source.Errorf(doc.Pos(prose.Span), "<%s> does not run: it is read as text because %s", prose.Name, prose.Reason))
		}
	}
	c.TestsAsText = slices.Concat(c.TestsAsText, lint.MistypedAssertions(doc), lint.IdleTests(doc))
	return c, nil
}

// constantReads implements [workflow.Contents.Reads].
func constantReads(doc *syntax.Document) (reads []workflow.NamedFile) {
	bindings := sync.OnceValue(func() static.Bindings { return static.Bind(doc) })
	written, skipUntil := map[string]bool{}, 0
	for e := range static.Elements(doc.Nodes) {
		switch {
		case e.Start < skipUntil:
		case e.Name == "TempDir", e.Name == "Test":
			skipUntil = e.End
		case e.Name == "File":
			given, _ := bindings().Constant(e.Attr("path"))
			name, _ := given.(string)
			if name = path.Clean(name); !e.SelfClosing {
				written[name] = true
			} else if fs.ValidPath(name) && name != "." && !written[name] {
				reads = append(reads, workflow.NamedFile{Name: name, Pos: e.Pos})
			}
		}
	}
	return reads
}

func noteElement(c *workflow.Contents, file *source.File, e *syntax.Element) {
	if condition := e.Attr("condition"); condition != nil {
		c.ComparedWith = append(c.ComparedWith, constants(condition.Source)...)
	}
	switch e.Name {
	case "Test":
		if name := e.Attr("name"); name != nil && name.Form == syntax.Expression {
			c.ComputesTestNames = true
		} else if name != nil {
			c.Tests = append(c.Tests, value.String(name.Literal))
		}
	case "TestAgent.Scenario":
		if src := e.Attr("src"); src != nil && src.Form != syntax.Expression {
			c.AgentDocuments = append(c.AgentDocuments, path.Join(path.Dir(file.Name), value.String(src.Literal)))
		}
	case "WhenPrompt":
		c.ScriptsAgent = true
	}
}

var constant = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(-?\b\d+(?:\.\d+)?)\b`)

// constants returns the texts and numbers that an expression spells out.
func constants(expression string) (all []value.Value) {
	for _, match := range constant.FindAllStringSubmatch(expression, -1) {
		if n, err := strconv.ParseFloat(match[3], 64); err == nil {
			all = append(all, n)
		} else {
			all = append(all, match[1]+match[2])
		}
	}
	return all
}
