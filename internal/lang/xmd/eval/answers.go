package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/template"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// An answer is one matcher of an <Answers> region.
type answer struct {
	template *template.Template // nil matches every question
	source   string
	value    sym.Value
}

func checkAnswers(c *compiler, n *node) {
	matcher := &kind{step: stepAnswer, check: checkAnswer, pure: true}
	blank := true
	for _, child := range c.element.Children {
		if s := asElement(child, "Answer"); s != nil {
			n.aside = append(n.aside, c.compileElement(s, matcher, false))
			continue
		}
		n.content, blank = append(n.content, c.node(child)), blank && isBlank(child)
	}
	unknown, delegate := n.unknownAttr("delegate"), n.attr("delegate")
	switch {
	case unknown != "":
		n.fault(`<Answers> does not accept a "%s" prop (allowed: delegate).`, unknown)
	case delegate != nil && delegate.code == nil && value.TypeOf(delegate.literal) != "boolean":
		n.fault("<Answers> delegate must be a boolean — write delegate={true}, not delegate=%s.", value.JSON(delegate.literal))
	case blank && !slices.ContainsFunc(n.aside, func(a *node) bool { return a.faults != nil }):
		n.fault("<Answers> has no body to answer for. It wraps the region whose elicitations it answers, so an <Answers> containing only matchers can never do anything.")
	}
}

func checkAnswer(c *compiler, n *node) {
	compileChildren(c, n)
	unknown, pattern := n.unknownAttr("template", "value"), n.attr("template")
	switch {
	case unknown != "":
		n.fault(`<Answer> does not accept a "%s" prop (allowed: template, value).`, unknown)
	case pattern != nil && pattern.code != nil:
		n.fault("<Answer> template must be a literal string prop or template children, not an expression. Write the bindings a template references as {binding} holes inside it.")
	case hasTemplateProp(n) && len(n.content) > 0:
		n.fault("<Answer> accepts either a template prop or template children, not both.")
	case n.attr("value") == nil:
		n.fault(`<Answer> requires a "value" prop.`)
	}
}

func hasTemplateProp(n *node) bool {
	a := n.attr("template")
	return a != nil && value.TypeOf(a.literal) == "string"
}

func checkStrayAnswer(_ *compiler, n *node) {
	n.fault("<Answer> must be a direct child of <Answers>. It is reserved: it never resolves a component, and only the <Answers> it belongs to can read it.")
}

// stepAnswers reads the matchers one by one, and then expands the body. flag
// says whether the region delegates.
func stepAnswers(m *machine, f *frame) *failure {
	n := f.node
	switch {
	case f.phase == starting && len(n.attrs) > 0:
		delegate, e := m.evaluate(n, n.name, &n.attrs[0])
		if e == nil && !m.path.Is(delegate, sym.Boolean, n.pos) {
			e = n.failureAfter("delegate must be a boolean, and {"+n.attrs[0].source+"} is ", sym.Concat(m.typeOf(delegate), sym.Of(".")))
			e.Cause = workflow.Broken
		}
		if e != nil {
			return m.reject(under(n, e))
		}
		f.flag = m.path.Decide(delegate, n.pos)
	case f.phase == expanded, len(f.answers) < f.count: // the latter: a matcher printed an error
		return m.end()
	}
	if f.count == len(n.aside) {
		return f.expand(n.content, expanded)
	}
	f.count++
	return f.expand(n.aside[f.count-1:f.count], elsewhere)
}

// under puts an element's name before a failure's message, and locates it.
func under(n *node, e *failure) *failure { return e.prefixed("<" + n.name + "> ").locate() }

func stepAnswer(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == starting {
		f.collect()
		return f.expand(n.content, expanded)
	}
	a := answer{source: n.literal("template")}
	if body := m.take(f); !hasTemplateProp(n) {
		a.source = value.TrimSpace(value.String(m.require(n, &body, "template")))
	}
	if hasTemplateProp(n) || len(n.content) > 0 {
		var err error
		if a.template, err = template.Parse(a.source); err != nil {
			return m.reject(under(n, n.misuse("%s", err)))
		}
	}
	var e *failure
	if a.value, e = m.answerValue(n); e != nil {
		return m.reject(under(n, e))
	}
	m.pop()
	m.top().answers = append(m.top().answers, a)
	return nil
}

func (m *machine) answerValue(n *node) (sym.Value, *failure) {
	a := n.attr("value")
	if text, ok := a.literal.(string); ok {
		parsed, err := value.Parse(text)
		if err != nil {
			return sym.Value{}, n.misuse(`value text is not JSON: %s. A prop string is captured JSON text, so a string answer is written JSON-quoted — value='"approve"' rather than value="approve".`, err)
		}
		return sym.Of(parsed), nil
	}
	v, e := m.evaluate(n, n.name, a)
	if e == nil {
		v, e = m.current(n, v)
	}
	if e == nil && !m.path.IsData(v, n.pos) {
		e = n.failureAfter("value must be JSON: ", m.path.Apply(dataFaultOp, v))
	}
	return v, e
}

func stepElicit(m *machine, f *frame) *failure {
	switch f.phase {
	case starting:
		return m.startContract(f)
	case ready:
		return m.ask(f)
	}
	if m.printedInstead(f) {
		return nil
	}
	m.request = m.take(f)
	for i := len(m.frames) - 1; i > 0; i-- {
		region := &m.frames[i]
		if region.kind.role != answersRole || region.phase != expanded {
			continue
		}
		if at := slices.IndexFunc(region.answers, func(a answer) bool { return m.matches(f.node, a, region.place.scope) }); at >= 0 {
			return m.acceptAnswer(f, m.path.Flatten(region.answers[at].value, m.realm.MayHide), nil)
		}
		if !region.flag {
			return m.fail(m.unanswered(f.node, m.request, region.answers))
		}
	}
	f.phase = ready
	return nil
}

func (m *machine) matches(n *node, a answer, scope int32) bool {
	if a.template == nil {
		return true
	}
	names, values := m.gather(scope, templateNames(a.template))
	op := &sym.Op{
		Name: "matches " + strings.Join(names, ",") + " " + a.source, What: `the template "` + clip(a.source, 40) + `" of an <Answer>`, Pos: n.pos,
		Result: sym.Boolean, Hints: []value.Value{a.source},
		Apply: func(args []value.Value) (value.Value, error) {
			_, err := matchTemplate(a.template, value.String(args[0]), names, args[1:])
			return err == nil, nil
		},
	}
	return m.path.Decide(m.path.Apply(op, append([]sym.Value{m.request}, values...)...), n.pos)
}

// templateNames returns the names of the bindings that a template reads.
func templateNames(t *template.Template) []string {
	names := lists.Map(t.Bindings(), func(dotted string) string {
		name, _, _ := strings.Cut(dotted, ".")
		return name
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// matchTemplate matches text against a template, given the values of sorted names.
func matchTemplate(t *template.Template, text string, names []string, values []value.Value) (*value.Object, error) {
	return t.Match(text, func(name string) (value.Value, bool) {
		if i, bound := slices.BinarySearch(names, name); bound {
			return values[i], true
		}
		return nil, false
	})
}

func (m *machine) unanswered(n *node, question sym.Value, answers []answer) *failure {
	tried := make([]string, len(answers))
	for i, a := range answers {
		tried[i] = `  - "` + a.source + `"`
	}
	if len(answers) == 0 {
		tried = []string{"  (no <Answer> matchers were declared)"}
	}
	advice := "\n  tried:\n" + strings.Join(tried, "\n") + "\nAdd an <Answer> whose template matches, or write delegate={true} to pass unmatched elicitations outward."
	return n.failureAfter("<Answers> has no matcher for this elicitation.\n  actual: ", sym.Concat(m.path.Apply(formatOp, question), sym.Of(advice)))
}

// ask puts the question to the person.
func (m *machine) ask(f *frame) *failure {
	var given sym.Value
	var err error
	if e := m.timed(func(ctx context.Context) {
		given, err = m.outside().Ask(ctx, f.node.pos, providers.Question{Schema: f.contract.JSON()}, m.request)
	}); e != nil {
		return e
	}
	if err != nil {
		return m.failEffect(err)
	}
	if e := m.receive(f.node, "the answer", given); e != nil {
		return m.fail(e)
	}
	v, err := m.path.Parse(given, f.node.pos)
	if err != nil {
		return m.fail(f.node.failureAfter("<Elicit /> received a response that is not JSON: ", messageAbout(err, given)))
	}
	return m.acceptAnswer(f, v, &given)
}

// acceptAnswer checks an answer. text is what the person gave, if it is theirs.
func (m *machine) acceptAnswer(f *frame, v sym.Value, text *sym.Value) *failure {
	contract, e := m.contractOf(f)
	if e != nil {
		return m.fail(e)
	}
	switch wrong, e := m.validate(f.node, contract, v); {
	case e != nil:
		return m.fail(e)
	case wrong != nil:
		return m.rejectOwn(f.node.invalid("<Elicit /> received a response that failed its schema:", wrong))
	case text != nil:
		m.observeParsed(*text, contract)
	}
	return m.yield(v)
}
