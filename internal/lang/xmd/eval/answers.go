package eval

import (
	"context"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/template"
	"github.com/rehearse/rehearse/providers"
)

// An answer is one matcher of an <Answers> region.
type answer struct {
	template *template.Template // nil matches every question
	source   operandText
	value    operand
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
		if _, ok := delegate.value.(bool); e == nil && !ok {
			e = n.misuse("delegate must be a boolean, and {%s} is %s.", n.attrs[0].source, value.TypeOf(delegate.value))
		}
		if e != nil {
			return m.reject(under(n, e))
		}
		m.input.Tracker.Branch(delegate.taint, n.pos)
		f.flag = delegate.value == true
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
		m.collect(f)
		return f.expand(n.content, expanded)
	}
	a := answer{source: m.take(f)}
	if a.source.text = value.TrimSpace(a.source.text); hasTemplateProp(n) {
		a.source.text = n.literal("template")
	}
	if hasTemplateProp(n) || len(n.content) > 0 {
		var err error
		if a.template, err = template.Parse(a.source.text); err != nil {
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

func (m *machine) answerValue(n *node) (operand, *failure) {
	a := n.attr("value")
	if text, ok := a.literal.(string); ok {
		parsed, err := value.Parse(text)
		if err != nil {
			return operand{}, n.misuse(`value text is not JSON: %s. A prop string is captured JSON text, so a string answer is written JSON-quoted — value='"approve"' rather than value="approve".`, err)
		}
		return operand{value: parsed}, nil
	}
	v, e := m.evaluate(n, n.name, a)
	if e == nil {
		v.value, e = m.current(n, v.value)
	}
	if fault := dataFault(v.value); e == nil && fault != "" {
		e = n.errorf("value must be JSON: %s", fault)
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
			v := region.answers[at].value
			m.input.Tracker.Validate(v.taint, f.contract, f.node.pos)
			return m.acceptAnswer(f, operand{m.detach(v.value), v.taint})
		}
		if !region.flag {
			return m.fail(unanswered(f.node, m.request, region.answers))
		}
	}
	f.phase = ready
	return nil
}

func (m *machine) matches(n *node, a answer, scope int32) bool {
	if a.template == nil {
		return true
	}
	m.steer(n, a.source.taint)
	_, err := m.matchTemplate(n, a.template, m.request.text, scope)
	if err != nil {
		m.steer(n, m.request.taint) // another reply might have matched
	}
	return err == nil
}

// matchTemplate matches text against a template that reads a scope's bindings.
func (m *machine) matchTemplate(n *node, t *template.Template, text string, scope int32) (*value.Object, error) {
	for _, dotted := range t.Bindings() {
		path := strings.Split(dotted, ".")
		if b := m.lookup(scope, path[0], path[1:]); b != nil {
			used, _ := m.follow(b.operand, path[1:])
			m.steer(n, used.taint)
		}
	}
	return t.Match(text, func(name string) (value.Value, bool) {
		v, _, bound := m.lookup(scope, name, nil).unpack()
		return m.realm.Current(v), bound
	})
}

func unanswered(n *node, question operandText, answers []answer) *failure {
	tried := make([]string, len(answers))
	for i, a := range answers {
		tried[i] = `  - "` + a.source.text + `"`
	}
	if len(answers) == 0 {
		tried = []string{"  (no <Answer> matchers were declared)"}
	}
	e := n.errorf("<Answers> has no matcher for this elicitation.\n  actual: %s\n  tried:\n%s\n"+
		"Add an <Answer> whose template matches, or write delegate={true} to pass unmatched elicitations outward.",
		value.JSON(question.text), strings.Join(tried, "\n"))
	e.taint = question.taint
	return e
}

// ask puts the question to the person.
func (m *machine) ask(f *frame) *failure {
	var given providers.Answer
	var err error
	if e := m.timed(func(ctx context.Context) {
		given, err = m.seam().Ask(ctx, providers.Question{Message: m.request.text, Schema: f.contract.JSON()})
	}); e != nil {
		return e
	}
	if err != nil {
		return m.failEffect(err)
	}
	if e := m.receive(f.node, "the answer", given.JSON); e != nil {
		return m.fail(e)
	}
	v, err := value.Parse(given.JSON)
	if err != nil {
		return m.fail(f.node.errorf("<Elicit /> received a response that is not JSON: %s", err))
	}
	return m.acceptAnswer(f, operand{v, m.input.Tracker.Response(m.waiting)})
}

func (m *machine) acceptAnswer(f *frame, v operand) *failure {
	issues, e := m.validate(f, v.value)
	if e != nil {
		return m.fail(e)
	}
	if len(issues) > 0 {
		return m.rejectOwn(f.node.invalid("<Elicit /> received a response that failed its schema:", issues, nil))
	}
	return m.yield(v)
}
