package eval

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// A violations lists what is wrong with where a body has <Output> and <Return>.
type violations struct {
	first source.Pos
	lines []string
}

func (v *violations) add(pos source.Pos, line string) {
	if v.lines == nil {
		v.first = pos
	}
	v.lines = append(v.lines, line)
}

func (v *violations) failure(element, headline string) *failure {
	if v.lines == nil {
		return nil
	}
	return (&node{pos: v.first, name: element}).misuse("%s\n  - %s", headline, strings.Join(v.lines, "\n  - "))
}

// findAll returns the elements of one name at a body's top level, and the rest.
func findAll(body []syntax.Node, name string) (top, nested []*syntax.Element) {
	for _, outer := range body {
		for s := range syntax.Walk([]syntax.Node{outer}) {
			if element := asElement(s, name); element != nil && s == outer {
				top = append(top, element)
			} else if element != nil {
				nested = append(nested, element)
			}
		}
	}
	return top, nested
}

// checkBody returns the failure that keeps a whole document from running, even
// if the fault is in a branch that is never taken.
func checkBody(doc *Document) *failure {
	if doc.Returns != nil {
		return checkValueBody(doc)
	}
	var outputs, returns violations
	_, misplaced := findAll(doc.Syntax.Nodes, "Output")
	for _, s := range misplaced {
		outputs.add(s.Pos, previewOutput(s))
	}
	top, nested := findAll(doc.Syntax.Nodes, "Return")
	for _, s := range top {
		returns.add(s.Pos, previewReturn(s))
	}
	addNestedReturns(&returns, nested)
	ofOutput := outputs.failure("Output", "<Output> must be a direct top-level child of the component or document that declares it. For conditional rendering, use <If> inside <Output>. Misplaced <Output> found:")
	ofReturn := returns.failure("Return", "<Return> requires a document or component that declares `returns`. Declare a return schema, or remove <Return>. Found:")
	switch {
	case ofReturn == nil:
		return ofOutput
	case ofOutput == nil:
		return ofReturn
	}
	return ofReturn.withMessage(sym.Of(ofOutput.Message + "\n\n" + ofReturn.Message))
}

func checkValueBody(doc *Document) *failure {
	var v violations
	for s := range syntax.Walk(doc.Syntax.Nodes) {
		if output := asElement(s, "Output"); output != nil {
			v.add(output.Pos, previewOutput(output)+" — <Output> and `returns` are exclusive")
		}
	}
	top, nested := findAll(doc.Syntax.Nodes, "Return")
	addNestedReturns(&v, nested)
	if len(top) == 0 {
		v.add(doc.self.pos, "no direct top-level <Return>")
	}
	for _, s := range top[min(1, len(top)):] {
		v.add(s.Pos, previewReturn(s)+" is a duplicate declaration")
	}
	for _, s := range top {
		if i := slices.IndexFunc(s.Attrs, func(a *syntax.Attr) bool { return a.Name != "value" }); i >= 0 {
			v.add(s.Pos, previewReturn(s)+` accepts only a "value" prop, got "`+s.Attrs[i].Name+`"`)
		}
		if s.Attr("value") == nil {
			v.add(s.Pos, previewReturn(s)+` requires a "value" prop`)
		}
		if len(s.Children) > 0 {
			v.add(s.Pos, previewReturn(s)+" takes no children")
		}
	}
	return v.failure("Return", "A component that declares `returns` renders nothing and produces exactly one value through a direct top-level <Return>. Problems found:")
}

func addNestedReturns(v *violations, nested []*syntax.Element) {
	for _, s := range nested {
		v.add(s.Pos, previewReturn(s)+" is not a direct top-level child")
	}
}

func previewOutput(s *syntax.Element) string {
	var texts []string
	for _, child := range s.Children {
		if text, ok := child.(*syntax.Text); ok {
			texts = append(texts, text.Text)
		}
	}
	if preview := clip(strings.Join(texts, " "), 40); preview != "" {
		return `<Output> containing "` + preview + `"`
	}
	return "<Output> (empty)"
}

func previewReturn(s *syntax.Element) string {
	a := s.Attr("value")
	switch {
	case a == nil:
		return "<Return />"
	case a.Form == syntax.Expression:
		return "<Return value={" + a.Source + "} />"
	}
	return "<Return value=" + value.JSON(a.Literal) + " />"
}
