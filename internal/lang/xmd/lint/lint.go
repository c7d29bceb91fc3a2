// Package lint finds mistakes in an XMD document without running it.
//
// Each rule is an [Analyzer] that knows nothing of the others. An error is
// something that fails whenever a run reaches it, here or upstream; a warning is something that
// runs, and probably not as its author meant.
package lint

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// An Analyzer is one rule.
type Analyzer struct {
	Name     string
	Severity workflow.Severity
	Doc      string // what it finds, as the manual says it
	run      func(*pass)
}

// Analyzers returns every rule.
func Analyzers() []Analyzer {
	const fails, warns = workflow.SeverityError, workflow.SeverityWarning
	return []Analyzer{
		{"unknown-component", fails, "a tag that names no component", unknownComponents},
		{"unsupported", fails, "a component that needs xmd's own runtime, and has no stand-in", unsupportedComponents},
		{"broken-component", fails, "a component that does not load, needs one that cannot be used, or leads back to itself", brokenComponents},
		{"unknown-prop", fails, "a prop that its component does not declare", unknownProps},
		{"missing-prop", fails, "a required prop that is not given, `as` included", missingProps},
		{"wrong-prop", fails, "a constant prop that its schema refuses", wrongProps},
		{"misuse", fails, "a misplaced or malformed structural element, a wrong modifier of a block, or a wrong timeout or provider", misuses},
		{"bad-expression", fails, "JavaScript that does not parse, or that needs xmd's own runtime", badExpressions},
		{"xmd-refuses", fails, "JavaScript that runs here and not in xmd, such as a declaration with no semicolon", refusedScripts},
		{"lost-value", fails, "a name that is assigned again after `eval` has exported it, or `output` after an `eval` block", lostValues},
		{"wrong-session", fails, "a prompt to one agent in another's `<Session>`", foreignSessions},
		{"bad-schema", fails, "a constant schema that does not compile", badSchemas},
		{"unbound-name", fails, "a name in an expression that nothing before it binds", unboundNames},
		{"idle-test", fails, "a `<Test>` that holds nothing that runs, or is written `<test>`", idleTests},
		{"text-as-code", fails, "a reply, an answer or a command's output in the code of a command", textsAsCode},
		{"unknown-field", warns, "a prop, metadata key or field that is read and not declared", unknownFields},
		{"not-interpolated", warns, "braces in rendered text that look like a placeholder and stay as written", unfilledHoles},
		{"object-as-text", warns, "an object, or a list of objects, that would read `[object Object]`", objectsAsText},
		{"quoted-expression", warns, "an attribute in quotes that was meant as an expression", quotedExpressions},
		{"tag-as-text", warns, "markup that is silently read as prose", tagsAsText},
		{"tag-in-comment", warns, "a tag or block inside `<!-- -->`, where it still runs", tagsInComments},
		{"healed-text", warns, "rendered text that xmd alters, by closing an open `*`, `_`, backtick or `[`", healedTexts},
		{"interpolated-twice", warns, "a prop in text, where braces in its value would be filled in too", twiceInterpolated},
		{"ungated-exhaustion", warns, "a prompt, command or write that follows a loop whether or not its rounds ran out", ungatedExhaustion},
		{"line-endings", warns, "CRLF line ends or a byte order mark, which xmd reads differently", lineEndings},
	}
}

// Document returns the problems of one document, in order.
func Document(library *eval.Library, sources workflow.Sources, name string) []workflow.Problem {
	w, err := library.Load(sources, name)
	if err != nil {
		return []workflow.Problem{workflow.Unreadable(name, "load", err)}
	}
	p := newPass(w, w.Root())
	for _, p.analyzer = range Analyzers() {
		p.analyzer.run(p)
	}
	workflow.SortProblems(p.problems)
	return slices.Compact(p.problems)
}

// A pass is what an analyzer knows of a document, and where it reports.
type pass struct {
	workflow *eval.Workflow
	doc      *eval.Document
	syntax   *syntax.Document
	bindings static.Bindings
	// Every node of the document, by sort, in source order.
	elements []site[*syntax.Element]
	texts    []site[*syntax.Text]
	blocks   []site[*syntax.Block]
	scripts  func() []script

	analyzer Analyzer
	problems []workflow.Problem
}

func newPass(w *eval.Workflow, doc *eval.Document) *pass {
	p := &pass{workflow: w, doc: doc, syntax: doc.Syntax, bindings: static.Bind(doc.Syntax)}
	p.survey()
	p.scripts = sync.OnceValue(p.listScripts)
	return p
}

// report notes a problem at an offset. A fault on which a test depends is left
// out, and one that cannot end a run is only a warning.
func (p *pass) report(at place, offset int, format string, args ...any) {
	severity := p.analyzer.Severity
	switch {
	case at.expected:
		return
	case at.harmless:
		severity = workflow.SeverityWarning
	}
	p.problems = append(p.problems, workflow.Problem{
		Pos: p.syntax.File.Pos(offset), Rule: p.analyzer.Name, Severity: severity, Message: fmt.Sprintf(format, args...),
	})
}
