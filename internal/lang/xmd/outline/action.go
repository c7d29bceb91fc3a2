package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// action describes an element that does not steer the run. What its content
// does comes first, since the element works on the text that it renders.
func (b *builder) action(e *syntax.Element, at place) {
	consumers := map[string]func(*syntax.Element, place){
		"Prompt": b.prompt, "Elicit": b.elicit, "Parse": b.parse, "SafeParse": b.parse,
		"File": b.file, "Glob": b.glob, "Let": b.let,
	}
	switch resolution := b.workflow.Resolution(e.Name); {
	case resolution.Kind != eval.Builtin && resolution.Kind != eval.Structural:
		b.add(workflow.CallNode, e.Pos, at, "Run "+e.Name, "The run fails here, since the component "+e.Name+" cannot be used; rehearse lint says why.")
		b.nodes(e.Children, at.deeper())
	case consumers[e.Name] != nil:
		b.nodes(e.Children, at.asText())
		consumers[e.Name](e, at)
	case e.Name == "Content":
		b.add(workflow.CallNode, e.Pos, at, "The caller's content", "Do the steps that the caller put inside "+b.name+".")
	case e.Name == "Test":
		b.add(workflow.CheckNode, e.Pos, at, strings.TrimSpace("Test "+static.Literal(e, "name")), "What is inside runs only as a test.")
		b.nodes(e.Children, at.deeper())
	case strings.HasPrefix(e.Name, "Assert"):
		b.nodes(e.Children, at.asText())
		b.add(workflow.CheckNode, e.Pos, at, e.Name, "Fail unless this holds"+operands(e)+".")
	default:
		at.inOutput = at.inOutput || e.Name == "Output"
		b.nodes(e.Children, at)
	}
}

func operands(e *syntax.Element) string {
	if len(e.Attrs) == 0 {
		return ""
	}
	return ", where " + words.List(lists.Map(e.Attrs, func(a *syntax.Attr) string { return a.Name + " is " + describe(a) }), "and")
}

func (b *builder) prompt(e *syntax.Element, at place) {
	inherited := "the default"
	if b.name != "" {
		inherited = "the caller's"
	}
	agent, session := inherited+" agent", inherited+" session"
	label := "Ask " + agent
	if a := cmp.Or(e.Attr("agent"), at.agent); a != nil {
		agent, label = named("agent", a), "Ask "+shortName(a)
		if shortName(a) == "agent" {
			label = "Ask the given agent"
		}
	}
	if a := cmp.Or(e.Attr("session"), at.session); a != nil {
		session = named("session", a)
	}
	text := gist(e.Children)
	if e.SelfClosing && e.Attr("text") != nil {
		text = describe(e.Attr("text"))
	}
	says := []string{fmt.Sprintf("Ask %s, in %s: %s", agent, session, cmp.Or(text, "what the step before gave."))}
	if as := static.Literal(e, "as"); as != "" {
		label += " for " + as
	}
	says = append(says, kept("the reply", e)...)
	if flag := e.Attr("throwOnError"); flag == nil || flag.Literal == false {
		says = append(says, "If the agent fails, the run goes on, and fails only at its end.")
	}
	b.add(workflow.AgentNode, e.Pos, at, label, says...)
}

func (b *builder) elicit(e *syntax.Element, at place) {
	says := []string{"Ask a person: " + cmp.Or(gist(e.Children), "what the step before gave.")}
	if at.answered {
		says = append(says, "An answer written in the document is used instead, if one fits.")
	}
	says = append(says, "The answer must "+b.demand(e)+".")
	b.add(workflow.GateNode, e.Pos, at, "Ask a person for "+static.Literal(e, "as"), append(says, kept("the answer", e)...)...)
}

func (b *builder) parse(e *syntax.Element, at place) {
	input, as := cmp.Or(gist(e.Children), "what the step before gave"), static.Literal(e, "as")
	if name, ok := strings.CutPrefix(input, `"{`); ok && syntax.IsIdentifier(strings.TrimSuffix(name, `}"`)) {
		input = strings.TrimSuffix(name, `}"`)
	}
	reads := fmt.Sprintf("Read %s as JSON. It must %s.", input, b.demand(e))
	if e.Name == "SafeParse" {
		b.add(workflow.CallNode, e.Pos, at, "Try to read "+as, reads, "Either way the run goes on, and "+as+".ok says whether it did.")
		return
	}
	b.add(workflow.CallNode, e.Pos, at, "Read "+as, reads, "If it does not, that is an error. Keep the result as "+as+".")
}

func (b *builder) file(e *syntax.Element, at place) {
	path := e.Attr("path")
	if e.SelfClosing {
		b.add(workflow.CallNode, e.Pos, at, "Read the file "+shortName(path), append([]string{"Read " + named("file", path) + "."}, kept("its text", e)...)...)
		return
	}
	b.add(workflow.CallNode, e.Pos, at, "Write the file "+shortName(path),
		"Write to "+named("file", path)+": "+cmp.Or(gist(e.Children), "what the step before gave."))
}

func (b *builder) glob(e *syntax.Element, at place) {
	lists := "List the files that match " + describe(e.Attr("include"))
	if exclude := e.Attr("exclude"); exclude != nil {
		lists += ", except " + describe(exclude)
	}
	b.add(workflow.CallNode, e.Pos, at, "List files", append([]string{lists + "."}, kept("the list", e)...)...)
}

// let describes a binding only where it tells paths apart.
func (b *builder) let(e *syntax.Element, at place) {
	as := static.Literal(e, "as")
	if !at.inBranch && !b.tested[as] {
		return
	}
	to := cmp.Or(gist(e.Children), "what the step before gave")
	if a := e.Attr("value"); a != nil {
		to = describe(a)
	}
	b.add(workflow.CallNode, e.Pos, at, "Set "+as, "Set "+as+" to "+to+".")
}

func (b *builder) call(e *syntax.Element, doc *eval.Document, at place) {
	start := b.component(e.Name, doc)
	s := b.add(workflow.CallNode, e.Pos, at, "Run "+e.Name)
	says := b.arguments(e, at)
	next := s.finish
	s.finish = func() []string {
		runs := fmt.Sprintf("Run the component %s, which begins at %s.", e.Name, start)
		return slices.Concat([]string{runs}, says, kept("what it gives", e), next())
	}
	before := len(b.steps)
	if b.nodes(e.Children, at.deeper()); len(b.steps) > before {
		says = append(says, "It decides whether and when to do the steps inside it, from "+b.steps[before].String()+" on.")
	}
}

// arguments names what a call passes on, less what it passes under its own name.
func (b *builder) arguments(e *syntax.Element, at place) []string {
	var given, says []string
	for _, a := range e.Attrs {
		passedOn := a.Form == syntax.Expression && strings.TrimPrefix(a.Source, "props.") == a.Name
		if a.Name != "as" && a.Name != "slot" && !passedOn {
			given = append(given, describe(a)+" as its "+a.Name)
		}
	}
	if given != nil {
		says = append(says, "Give it "+words.List(given, "and")+".")
	}
	if at.agent != nil && b.inheritsAgent(e.Name) {
		says = append(says, "Unless it names another, it asks "+named("agent", at.agent)+".")
	}
	return says
}

// inheritsAgent reports whether a component prompts without ever naming an agent.
func (b *builder) inheritsAgent(name string) bool {
	prompts := false
	for e := range static.Elements(b.workflow.Component(name).Syntax.Nodes) {
		if e.Name == "Agent" {
			return false
		}
		prompts = prompts || e.Name == "Prompt" && e.Attr("agent") == nil
	}
	return prompts
}

func (b *builder) block(block *syntax.Block, at place) {
	names := words.List(static.Binds(block), "and")
	if static.IsEval(block) {
		b.add(workflow.CallNode, block.Pos, at, "Work out "+cmp.Or(names, "some text"), "Run a piece of JavaScript.")
		return
	}
	outcome := "If it fails, that is an error."
	switch {
	case slices.ContainsFunc(block.Modifiers, func(m syntax.Modifier) bool { return m.Name == "daemon" }):
		outcome = "It keeps running in the background."
	case names != "":
		outcome = "Whether it passes or fails, keep its exit code and output as " + names + "."
	}
	b.add(workflow.CheckNode, block.Pos, at, "Run "+words.Excerpt(block.Source, 30), "Run `"+words.Excerpt(block.Source, maxGist)+"`.", outcome)
}

func kept(what string, e *syntax.Element) []string {
	if as := static.Literal(e, "as"); as != "" {
		return []string{"Keep " + what + " as " + as + "."}
	}
	return nil
}

// ending says what the document gives when it ends.
func (b *builder) ending() []string {
	ends := "The run ends"
	if b.name != "" {
		ends = "Go back to the step that ran " + b.name
	}
	if b.doc.Returns != nil {
		return []string{ends + ", with " + cmp.Or(words.List(value.SchemaProperties(b.doc.Returns.Value()).Keys(), "and"), "a value") + " as the result."}
	}
	var shown []syntax.Node
	for e := range static.Elements(b.doc.Syntax.Nodes) {
		if e.Name == "Output" {
			shown = append(shown, e.Children...)
		}
	}
	return []string{ends + ", with " + cmp.Or(gist(shown), "its text") + " as the result."}
}
