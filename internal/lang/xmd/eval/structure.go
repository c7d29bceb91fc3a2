package eval

import (
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// These start the labels of points that share their position with an element.
const (
	ThenBranchOf = "the then branch of "
	BodyOf       = "the body of "
)

// structuralKinds returns the elements that no file can replace.
func structuralKinds() map[string]*kind {
	return map[string]*kind{
		"Let":         {step: stepLet, check: checkLet, pure: true},
		"If":          {step: stepIf, check: checkIf, pure: true},
		"Else":        {check: checkStrayElse},
		"Each":        {step: stepEach, check: checkEach, pure: true},
		"Loop":        {step: stepLoop, check: checkLoop, pure: true},
		"Break":       {step: stepBreak, check: checkBreak},
		"PrintErrors": {step: stepPrintErrors, check: checkPrintErrors, role: printErrorsRole, pure: true},
		"Answers":     {step: stepAnswers, check: checkAnswers, role: answersRole, pure: true},
		"Answer":      {check: checkStrayAnswer},
		"Content":     {step: stepContent, check: func(*compiler, *node) {}, role: contentRole},
		// Where these two may stand is checked for the body as a whole.
		"Output": {step: stepOutput, check: checkOutput, pure: true},
		"Return": {step: stepReturn, check: func(*compiler, *node) {}, pure: true},
	}
}

func compileChildren(c *compiler, n *node) { n.content = lists.Map(c.element.Children, c.node) }

// fault notes a misuse whose message ends in its position.
func (n *node) fault(format string, args ...any) {
	n.faults = append(n.faults, n.misuse(format, args...).locate())
}

// unknownAttr returns the first attribute that is not allowed, or "".
func (n *node) unknownAttr(allowed ...string) string {
	for _, a := range n.attrs {
		if !slices.Contains(allowed, a.name) {
			return a.name
		}
	}
	return ""
}

func checkLet(c *compiler, n *node) {
	compileChildren(c, n)
	if fault := letFault(n); fault != "" {
		n.faults = []*failure{n.misuse("%s", fault)}
		return
	}
	n.as, n.selector = n.literal("as"), n.literal("select")
	if len(n.content) != 1 || n.content[0].text == nil {
		return
	}
	n.constant = sync.OnceValues(func() (sym.Value, bool) {
		pieces := n.content[0].text().pieces
		if len(pieces) > 1 {
			return sym.Value{}, false
		}
		text, err := selectFrom(nil, n, sym.Of(pieces[0].literal))
		return text, err == nil
	})
}

func letFault(n *node) string {
	as, hasValue, hasChildren := n.attr("as"), n.attr("value") != nil, len(n.content) > 0
	switch {
	case n.unknownAttr("as", "value", "select") != "":
		return `<Let> only accepts "as", "value" and "select" props.`
	case as == nil:
		return `<Let> requires an "as" prop (non-empty string).`
	case as.code != nil:
		return `<Let as={...}> is invalid: "as" must be a string literal.`
	case bindingFault(as) != "":
		return bindingFault(as)
	case hasValue && hasChildren:
		return `<Let> has one source. Remove the children or the "value" prop: <Let as="x">...</Let> binds what its body renders, and <Let as="x" value={...} /> binds the value itself.`
	case hasValue && n.attr("select") != nil:
		return `<Let> "select" extracts from rendered content, so it cannot be written with "value".`
	case !hasValue && !hasChildren:
		return `<Let> must have content or a "value" prop. Use <Let as="x">...</Let> or <Let as="x" value={...} />.`
	}
	return ""
}

func checkEach(c *compiler, n *node) {
	n.exits = []*workflow.Point{c.point(n.pos, workflow.NodePoint, BodyOf+n.point.Label)}
	compileChildren(c, n)
	n.source = c.doc.Syntax.Source(c.element.Inner)
	if e := eachFault(n); e != nil {
		n.faults = []*failure{e}
	}
}

func eachFault(n *node) *failure {
	switch unknown, item := n.unknownAttr("in", "let", "as"), n.attr("let"); {
	case unknown != "":
		return n.misuse(`<Each> only accepts "in", "let", and "as" props. Got: "%s".`, unknown)
	case item == nil:
		return n.misuse(`<Each> requires a "let" prop (the item binding name).`)
	case bindingFault(item) != "":
		return n.misuse(`Prop "let" on <Each /> %s`, bindingFault(item))
	}
	if e := takeBinding(n); e != nil || n.attr("in") != nil {
		return e
	}
	return n.misuse(`<Each> requires an "in" prop (the array to iterate).`)
}

func checkIf(c *compiler, n *node) {
	s := c.element
	n.exits = []*workflow.Point{c.point(n.pos, workflow.BranchPoint, ThenBranchOf+n.point.Label), nil}
	split := slices.IndexFunc(s.Children, func(child syntax.Node) bool { return asElement(child, "Else") != nil })
	if split < 0 {
		n.content = lists.Map(s.Children, c.node)
		n.exits[1] = c.point(n.pos, workflow.BranchPoint, "the else branch of "+n.point.Label)
	} else {
		n.content = lists.Map(s.Children[:split], c.node)
		other := asElement(s.Children[split], "Else")
		n.exits[1] = c.point(other.Pos, workflow.BranchPoint, "the else branch of "+n.point.Label)
		n.aside = lists.Map(other.Children, c.node)
		checkElse(n, other, s.Children[split+1:])
	}
	for _, child := range s.Children {
		if element, ok := child.(*syntax.Element); ok && element.Name != "If" {
			findStrayElse(n, element.Children)
		}
	}
	if unknown := n.unknownAttr("condition"); unknown != "" {
		n.faults = nil
		n.fault(`<If> only accepts a "condition" prop. Got: "%s".`, unknown)
	} else if n.faults == nil && len(n.attrs) == 0 {
		n.fault(`<If> requires a "condition" prop.`)
	}
}

// asElement returns a node as an element of that name, or nil.
func asElement(s syntax.Node, name string) *syntax.Element {
	if element, ok := s.(*syntax.Element); ok && element.Name == name {
		return element
	}
	return nil
}

func isBlank(s syntax.Node) bool {
	text, ok := s.(*syntax.Text)
	return ok && text.Blank()
}

// elseFault notes on an <If> a misuse of <Else> at another element.
func (n *node) elseFault(at *syntax.Element, format string, args ...any) {
	n.faults = append(n.faults, (&node{pos: at.Pos, name: "Else"}).misuse(format, args...).locate())
}

func checkElse(n *node, other *syntax.Element, rest []syntax.Node) {
	const notLast = "<Else> must be the final substantive child of <If>. Found %s after </Else>."
	if len(other.Attrs) > 0 {
		n.elseFault(other, `<Else> accepts no props. Got: "%s".`, other.Attrs[0].Name)
	}
	if len(other.Children) == 0 {
		n.elseFault(other, "<Else> must have content. Use <Else>...</Else>.")
	}
	for _, child := range rest {
		switch child := child.(type) {
		case *syntax.Text:
			if !child.Blank() {
				n.elseFault(other, notLast, `text "`+clip(child.Text, 30)+`"`)
			}
		case *syntax.Block:
			n.elseFault(other, notLast, "a `"+child.Language+"` code block")
		case *syntax.Element:
			if child.Name == "Else" {
				n.elseFault(child, "<If> accepts at most one <Else> branch.")
			} else {
				n.elseFault(child, notLast, "<"+child.Name+">")
			}
		}
	}
}

const strayElse = "<Else> must be a direct child of <If>. <Else> is reserved: it never resolves a component, and only the <If> it belongs to can select it."

func findStrayElse(n *node, children []syntax.Node) {
	for _, child := range children {
		if element, ok := child.(*syntax.Element); ok && element.Name != "If" {
			if element.Name == "Else" {
				n.elseFault(element, strayElse)
			}
			findStrayElse(n, element.Children)
		}
	}
}

func checkStrayElse(_ *compiler, n *node) { n.fault(strayElse) }

func checkLoop(c *compiler, n *node) {
	c.loops++
	compileChildren(c, n)
	c.loops--
	n.exits = []*workflow.Point{c.point(n.pos, workflow.LoopExitPoint, n.point.Label+" running out of rounds")}
	unknown, name, bound := n.unknownAttr("max", "name"), n.attr("name"), n.attr("max")
	switch {
	case unknown != "":
		n.fault(`<Loop> only accepts "max" and "name" props. Got: "%s".`, unknown)
	case name != nil && name.code != nil:
		n.fault(`Prop "name" on <Loop /> must be a string literal.`)
	case name != nil && n.literal("name") == "":
		n.fault(`Prop "name" on <Loop /> must be a non-empty string.`)
	case bound == nil:
		n.fault(`%s requires a "max" prop (a positive integer). Repetition is always bounded — there is no unbounded loop.`, loopTag(n))
	case bound.code == nil:
		if _, e := checkBound(n, bound.literal); e != nil {
			n.faults = []*failure{e.locate()}
		}
	}
}

func checkBreak(c *compiler, n *node) {
	if c.loops == 0 {
		n.fault("<Break> must be written inside a <Loop>. <Break> is reserved: it never resolves a component, and a <Break> a component writes in its own body cannot break the loop that invoked it.")
	}
	if unknown := n.unknownAttr(); unknown != "" {
		n.fault(`<Break> accepts no props. Got: "%s".`, unknown)
	}
	if !n.selfClosing {
		n.fault("<Break> takes no content. Write it self-closing: <Break />.")
	}
}

// checkOutput leaves its fault to the step, which raises it in the caller's mode.
func checkOutput(c *compiler, n *node) {
	if compileChildren(c, n); len(n.attrs) > 0 {
		c.doc.faults = append(c.doc.faults, outputTakesNoProps(n))
	}
}

func outputTakesNoProps(n *node) *failure { return n.misuse("<Output> accepts no props.") }

func checkPrintErrors(c *compiler, n *node) {
	compileChildren(c, n)
	if unknown := n.unknownAttr(); unknown != "" {
		n.fault(`<PrintErrors> accepts no props. Got: "%s".`, unknown)
	}
}
