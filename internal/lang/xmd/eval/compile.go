package eval

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A node is a text, an element or a block, with all that can be worked out
// before a run. Runs share it.
type node struct {
	id   uint64 // a hash of its file and offset
	pos  source.Pos
	name string
	// kind is nil for a text, and for a name that only a file can supply.
	kind *kind
	// faults are raised in place of running the node.
	faults []*failure
	// point is the node itself, and exits are the ways out of it.
	point *workflow.Point
	exits []*workflow.Point

	text  func() *text
	block *block

	attrs       []attr // all but "as": literals first, then expressions
	as          string
	badBinding  *failure // what is wrong with "as"
	selfClosing bool
	plain       bool // it is a built-in whose props are valid if their types are
	// content is the children that the element renders, and aside an <If>'s other
	// branch or the matchers of <Answers>.
	content, aside []*node
	slots          map[string][]*node
	badSlots       []*node
	// selector is a <Let>'s, and constant its value if its body has no holes.
	selector string
	constant func() (sym.Value, bool)
	source   string // of an <Each>'s body
}

// An attr is the attribute of one name that takes effect.
type attr struct {
	name, source string
	pos          source.Pos
	literal      value.Value
	code         func() (*expr.Program, error) // nil for a literal
	types        sym.Types                     // what a built-in demands of it, if anything
	// operand marks a value that a built-in evaluates itself and does not copy.
	// verbatim is then its source, even if that is JSON.
	operand  bool
	verbatim *attr
}

func (n *node) attr(name string) *attr {
	for i := range n.attrs {
		if n.attrs[i].name == name {
			return &n.attrs[i]
		}
	}
	return nil
}

// literal returns an attribute that is a literal string, or "".
func (n *node) literal(name string) string {
	if a := n.attr(name); a != nil {
		s, _ := a.literal.(string)
		return s
	}
	return ""
}

// A compiler turns one document's syntax into nodes.
type compiler struct {
	doc   *Document
	kinds map[string]*kind
	block *kind
	// compiled, if set, collects the nodes of an [Original], and shared offers them to a variant.
	compiled, shared map[syntax.Node]*node
	made             int // nodes of a variant
	// What encloses the node being compiled.
	element      *syntax.Element
	loops, tests int
}

func (c *compiler) node(s syntax.Node) *node { return c.child(s, false) }

// child returns the node of some syntax, which it compiles unless it is shared.
func (c *compiler) child(s syntax.Node, slotted bool) *node {
	n := c.shared[s]
	if n == nil {
		n = c.compile(s, slotted)
	}
	if c.compiled != nil {
		c.compiled[s] = n
	}
	return n
}

func (c *compiler) compile(s syntax.Node, slotted bool) *node {
	switch s := s.(type) {
	case *syntax.Element:
		return c.compileElement(s, c.kinds[s.Name], slotted)
	case *syntax.Block:
		return c.compileBlock(s)
	}
	n := c.newNode(s.Bytes(), "")
	n.text = compileText(c.doc.Syntax.Source(s.Bytes()))
	return n
}

func (c *compiler) newNode(span syntax.Span, name string) *node {
	offset := span.Start
	if c.shared != nil { // a shared node may have had the same, but none past the end
		c.made++
		offset = syntax.MaxSize + c.made
	}
	return &node{id: nodeID(c.doc.Syntax.File.Name, offset), pos: c.doc.Syntax.Pos(span), name: name}
}

var nodeSeed = maphash.MakeSeed()

func nodeID(file string, offset int) uint64 {
	type place struct {
		file   string
		offset int
	}
	return maphash.Comparable(nodeSeed, place{file, offset})
}

func (c *compiler) point(pos source.Pos, kind workflow.PointKind, label string) *workflow.Point {
	point := &workflow.Point{Pos: pos, Kind: kind, Label: label}
	if c.tests == 0 {
		c.doc.points = append(c.doc.points, point)
	}
	return point
}

// compileElement compiles an element. One that is slotted loses that attribute.
func (c *compiler) compileElement(s *syntax.Element, k *kind, slotted bool) *node {
	n := c.newNode(s.Span, s.Name)
	n.kind, n.selfClosing = k, s.SelfClosing
	n.point = c.point(n.pos, pointKind(s.Name), label(s))
	for _, a := range effectiveAttrs(s) {
		if !slotted || a.Name != "slot" {
			n.attrs = append(n.attrs, c.compileAttr(n, a))
		}
	}
	// Upstream keeps literals and expressions apart, and the order shows in props.
	slices.SortStableFunc(n.attrs, func(a, b attr) int { return cmp.Compare(bits(a.code != nil), bits(b.code != nil)) })

	outer := c.element
	c.element = s
	defer func() { c.element = outer }()
	c.doc.binds = append(c.doc.binds, n.literal("as"), n.literal("let"))
	if k != nil && k.builtin == nil {
		k.check(c, n)
		c.doc.faults = append(c.doc.faults, n.faults...)
		return n
	}
	c.doc.uses = append(c.doc.uses, s.Name)
	if n.badBinding = takeBinding(n); n.badBinding != nil {
		c.doc.faults = append(c.doc.faults, n.badBinding)
	}
	n.plain = k != nil && k.takesPlainly(n)
	inTest := bits(s.Name == "Test")
	c.tests += inTest
	c.partition(n, s.Children)
	c.tests -= inTest
	return n
}

func effectiveAttrs(s *syntax.Element) []*syntax.Attr {
	var attrs []*syntax.Attr
	index := map[string]int{}
	for _, a := range s.Attrs {
		if i, repeated := index[a.Name]; !repeated {
			index[a.Name], attrs = len(attrs), append(attrs, a)
		} else if a.Overrides(attrs[i]) {
			attrs[i] = a
		}
	}
	return attrs
}

func (c *compiler) compileAttr(n *node, s *syntax.Attr) attr {
	a := attr{name: s.Name, source: s.Source, pos: c.doc.Syntax.Pos(s.Value), literal: s.Literal}
	a.operand = n.kind != nil && n.kind.builtin != nil && slices.Contains(n.kind.operands, a.name)
	if s.Form != syntax.JSON && s.Form != syntax.Expression {
		return a
	}
	script := new(a)
	script.literal = nil
	script.code = sync.OnceValues(func() (*expr.Program, error) { return expr.Compile(s.Source) })
	if s.Form == syntax.Expression || n.name == "Let" && a.name == "value" {
		c.doc.scripts = append(c.doc.scripts, scriptAttr{n, script})
		return *script
	}
	if a.operand {
		a.verbatim = script
	}
	return a
}

// takeBinding moves "as" out of a node's attributes, and says what is wrong
// with it.
func takeBinding(n *node) *failure {
	a := n.attr("as")
	if a == nil {
		return nil
	}
	fault := bindingFault(a)
	if fault == "" {
		n.as = n.literal("as")
	}
	n.attrs = slices.DeleteFunc(n.attrs, func(a attr) bool { return a.name == "as" })
	if fault != "" {
		return n.misuse(`Prop "as" on <%s /> %s`, n.name, fault)
	}
	return nil
}

// bindingFault says why an attribute cannot name a binding, or returns "".
func bindingFault(a *attr) string {
	name, ok := a.literal.(string)
	switch {
	case a.code != nil:
		return "must be a string literal."
	case !ok:
		return "must be a non-empty string literal."
	}
	return nameFault(name)
}

func nameFault(name string) string {
	const reserved = " arguments await break case catch class const continue debugger default delete do else enum eval export extends" +
		" false finally for function if implements import in instanceof interface let new null package private protected public" +
		" return static super switch this throw true try typeof var void while with yield "
	switch {
	case name == "":
		return "must be non-empty."
	case !syntax.IsIdentifier(name):
		return `must be a valid JavaScript identifier. Got: "` + name + `"`
	case strings.Contains(reserved, " "+name+" "):
		return `must be a valid JavaScript binding name. Got: "` + name + `"`
	}
	return ""
}

// partition compiles the children of a component or a built-in, slot by slot.
func (c *compiler) partition(n *node, children []syntax.Node) {
	for _, child := range children {
		element, _ := child.(*syntax.Element)
		var slot *syntax.Attr
		if element != nil && element.Name != "Content" {
			slot = element.Attr("slot")
		}
		if slot == nil || slot.Form == syntax.Expression {
			n.content = append(n.content, c.node(child))
			continue
		}
		name := value.String(slot.Literal)
		if fault := slotFault(name); fault != "" {
			bad := c.newNode(element.Span, `slot="`+name+`"`)
			bad.faults = []*failure{bad.misuse("%s", fault)}
			n.badSlots, c.doc.faults = append(n.badSlots, bad), append(c.doc.faults, bad.faults...)
			continue
		}
		if n.slots == nil {
			n.slots = map[string][]*node{}
		}
		n.slots[name] = append(n.slots[name], c.child(element, true))
	}
}

func slotFault(name string) string {
	switch {
	case name == "":
		return "Invalid slot name: slot name must not be empty"
	case name[0] == '_' || name[0] == '-' || strings.Contains(name, "$") || !syntax.IsIdentifier(strings.ReplaceAll(name, "-", "_")):
		return `Invalid slot name "` + name + `": must match [a-zA-Z][a-zA-Z0-9_-]*`
	}
	return ""
}

func pointKind(name string) workflow.PointKind {
	switch name {
	case "Prompt":
		return workflow.PromptPoint
	case "Elicit":
		return workflow.QuestionPoint
	case "Break":
		return workflow.LoopExitPoint
	}
	return workflow.NodePoint
}

// label names an element by its most telling attribute, as in <If verdict.passed>.
func label(s *syntax.Element) string {
	for _, name := range []string{"condition", "name", "path", "in", "as"} {
		if a := s.Attr(name); a != nil && a.Source != "" {
			return "<" + s.Name + " " + clip(a.Source, 60) + ">"
		}
	}
	return "<" + s.Name + ">"
}

// clip puts text on one line, and cuts it to so many characters.
func clip(text string, limit int) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, value.IsSpace), " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}
