package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// IdleTests finds the tests that could never fail: those that hold nothing that
// runs, and those that the scanner does not see as tags at all.
func IdleTests(doc *syntax.Document) (faults []*source.Error) {
	isSuite := strings.HasSuffix(strings.ToLower(doc.File.Name), ".test.md")
	for node := range syntax.Walk(doc.Nodes) {
		e, ok := node.(*syntax.Element)
		if !ok {
			continue
		}
		isSuite = isSuite || e.Name == "Test" || strings.HasPrefix(e.Name, "Assert")
		if e.Name == "Test" && syntax.OnlyText(e.Children) {
			faults = append(faults, source.Errorf(doc.File.Pos(e.Start), "this <Test> cannot fail: it holds no tag and no block that runs; add an assertion, or remove it"))
		}
	}
	if isSuite { // elsewhere <test> is likely to be part of a prompt
		faults = append(faults, mistypedTests(doc, doc.Nodes)...)
	}
	return faults
}

var mistypedTest = regexp.MustCompile(`<(?:\s*test(?:ing)?|\s+Test(?:ing)?)(?:\s*/?>|\s+(?:name|timeout)=)`)

func mistypedTests(doc *syntax.Document, nodes []syntax.Node) (faults []*source.Error) {
	takeText := []string{"Test", "Prompt", "WhenPrompt", "Elicit", "Let", "File", "Parse", "SafeParse"}
	for _, node := range nodes {
		switch node := node.(type) {
		case *syntax.Element:
			if !slices.Contains(takeText, node.Name) && !strings.HasPrefix(node.Name, "Assert") {
				faults = append(faults, mistypedTests(doc, node.Children)...)
			}
		case *syntax.Text:
			for _, m := range mistypedTest.FindAllStringIndex(withoutCode(node.Text), -1) {
				faults = append(faults, source.Errorf(doc.File.Pos(node.Start+m[0]),
					"this test does not run: it is read as text because it does not start with exactly <Test; repair it, or put it in backticks"))
			}
		}
	}
	return faults
}

func idleTests(p *pass) {
	for _, fault := range IdleTests(p.syntax) {
		p.problems = append(p.problems, workflow.Problem{Pos: fault.Pos, Rule: p.analyzer.Name, Severity: p.analyzer.Severity, Message: fault.Msg})
	}
}
