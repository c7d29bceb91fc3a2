package static

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/heal"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// Bindings lists, for each name, the elements and blocks that bind it anywhere
// in a document.
type Bindings map[string][]syntax.Node

// Bind gathers a document's bindings.
func Bind(doc *syntax.Document) Bindings {
	all := Bindings{}
	for node := range syntax.Walk(doc.Nodes) {
		for _, name := range Binds(node) {
			all[name] = append(all[name], node)
		}
		if e, ok := node.(*syntax.Element); ok && e.Name == "Each" && Literal(e, "let") != "" {
			all[Literal(e, "let")] = append(all[Literal(e, "let")], e)
		}
	}
	return all
}

// Binds returns the names that a node leaves bound for what follows it.
func Binds(node syntax.Node) []string {
	switch node := node.(type) {
	case *syntax.Element:
		if name := Literal(node, "as"); name != "" {
			return []string{name}
		}
	case *syntax.Block:
		if last := node.Modifiers[len(node.Modifiers)-1]; last.Name == "as" {
			return []string{strings.Trim(last.Param, `"`)}
		}
		if program := Script(node); program != nil {
			return program.Exports()
		}
	}
	return nil
}

// only returns the element that binds a name, if nothing else does.
func (b Bindings) only(name string) *syntax.Element {
	if len(b[name]) != 1 {
		return nil
	}
	e, _ := b[name][0].(*syntax.Element)
	return e
}

// Constant returns an attribute's value if it is the same on every run: it is
// made of literals, or names a <Let> that is.
func (b Bindings) Constant(a *syntax.Attr) (value.Value, bool) {
	program := Program(a)
	if program == nil || program.Root.Kind != expr.Name {
		return written(a)
	}
	let := b.only(program.Root.Op)
	switch {
	case let == nil || let.Name != "Let":
		return nil, false
	case let.Attr("value") != nil:
		return written(let.Attr("value"))
	}
	return ConstantText(let)
}

func written(a *syntax.Attr) (value.Value, bool) {
	if program := Program(a); program != nil {
		return Evaluate(program.Root)
	}
	if a == nil || a.Form == syntax.Expression {
		return nil, false
	}
	return a.Literal, true
}

// ConstantText returns the text that a <Let> binds, if its body spells it out.
func ConstantText(let *syntax.Element) (string, bool) {
	if len(let.Children) != 1 {
		return "", false
	}
	body, ok := let.Children[0].(*syntax.Text)
	if !ok || len(body.Holes()) > 0 {
		return "", false
	}
	text := value.TrimEnd(strings.ReplaceAll(heal.Heal(body.Text), `\{`, "{"))
	if selector := Literal(let, "select"); selector != "" {
		selected, err := markdown.Select(text, selector)
		return selected, err == nil
	}
	return text, let.Attr("select") == nil
}

// Schema returns the schema of a <Parse>, <SafeParse> or <Elicit> as data, or
// nil if it is not known beforehand.
func (b Bindings) Schema(e *syntax.Element) value.Value {
	declared, _ := b.Constant(e.Attr("schema"))
	if text, ok := declared.(string); ok {
		declared, _ = value.Parse(text)
	}
	return declared
}

// Shape returns the schema of what a name in a document holds, as data, or nil
// if it is not known or the name's binders disagree.
func (b Bindings) Shape(w *eval.Workflow, doc *eval.Document, name string) value.Value {
	if name == "props" && b[name] == nil {
		return doc.Props.Value()
	}
	const maxBinders = 8 // it is asked for every use of the name
	if len(b[name]) > maxBinders {
		return nil
	}
	var shape value.Value
	for i, node := range b[name] {
		next := b.shapeOf(w, doc, node, name)
		if i > 0 && !value.Equal(shape, next) {
			return nil
		}
		shape = next
	}
	return shape
}

func (b Bindings) shapeOf(w *eval.Workflow, doc *eval.Document, node syntax.Node, name string) value.Value {
	text := value.ObjectOf("type", "string")
	closed := func(properties ...value.Value) value.Value { return schema.Concise(value.ObjectOf(properties...), nil) }
	e, isElement := node.(*syntax.Element)
	switch {
	case !isElement && !IsEval(node.(*syntax.Block)):
		return closed("exitCode", true, "stdout", text, "stderr", text)
	case !isElement || Literal(e, "as") != name:
		return nil
	case w.Component(e.Name) != nil && w.Component(e.Name).Returns != nil:
		return w.Component(e.Name).Returns.Value()
	case w.Component(e.Name) != nil, e.Name == "Prompt", e.Name == "File", e.Name == "Let" && e.Attr("value") == nil:
		return text
	case e.Name == "SafeParse":
		return closed("ok", true, "value", b.Schema(e), "input", text, "errors", true)
	case e.Name == "Let":
		if program := Program(e.Attr("value")); program != nil && len(Path(program.Root)) == 2 && Path(program.Root)[0] == "props" {
			return value.At(doc.Props.Value(), "properties", Path(program.Root)[1])
		}
	case e.Name == "Parse", e.Name == "Elicit":
		return b.Schema(e)
	}
	return nil
}
