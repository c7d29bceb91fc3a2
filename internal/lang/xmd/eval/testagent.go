package eval

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func testAgentKinds() map[string]*kind {
	scenario := append([]prop{{name: "src", kind: "string", required: true}}, stringProps("agent", "session")...)
	return map[string]*kind{
		"TestAgent":          {step: stepTestAgent, role: testAgentRole, builtin: &builtin{props: stringProps("agent"), wraps: true, hidesContent: true}},
		"TestAgent.Scenario": {step: stepScenario, builtin: &builtin{props: scenario}},
		"WhenPrompt":         {step: stepWhenPrompt, builtin: &builtin{props: stringProps("template"), hidesContent: true}},
	}
}

// A testAgent is the state of one <TestAgent>.
type testAgent struct {
	scenarios     []scenario
	conversations map[conversation]*Behavior
}

// A scenario maps an agent and a session to a behaviour document.
type scenario struct {
	agent, session string
	document       *Workflow
}

// A conversation is what has a behaviour of its own.
type conversation struct {
	agent   string
	session providers.Session
	inTest  bool
}

func (a *testAgent) clone() *testAgent { return &testAgent{scenarios: slices.Clip(a.scenarios)} }

func (a *testAgent) key(k keyWriter) {
	if a == nil {
		return
	}
	k.ints(len(a.scenarios), len(a.conversations))
	for _, s := range a.scenarios {
		k.Text(s.agent)
		k.Text(s.session)
		k.Text(s.document.names[0])
	}
}

// forgetConversations gives the next test a fresh start.
func (m *machine) forgetConversations() {
	for i := range m.frames {
		if a := m.frames[i].scripted; a != nil {
			maps.DeleteFunc(a.conversations, func(c conversation, _ *Behavior) bool { return c.inTest })
		}
	}
}

func stepTestAgent(m *machine, f *frame) *failure {
	if f.phase == expanded {
		m.forgetErrors(f)
		return m.endWrapper(f)
	}
	if !m.input.Testing {
		return m.rejectOwn(f.node.misuse("<TestAgent> is valid only in an active testing session created by xmd test or useTesting()."))
	}
	if m.path != nil {
		return m.gap(f.node, "<TestAgent> scripts its agents, so their replies cannot be left open; search the workflow without it")
	}
	var named bool
	if f.text, named = m.setting(f, "agent"); !named {
		f.text = "test"
	}
	f.scripted = &testAgent{}
	return f.expandContent()
}

func stepScenario(m *machine, f *frame) *failure {
	n, owner := f.node, m.enclosing(testAgentRole)
	src, _ := m.setting(f, "src")
	switch {
	case owner == nil:
		return m.rejectOwn(n.misuse("<TestAgent.Scenario> is valid only inside <TestAgent>."))
	case src == "":
		return m.rejectOwn(n.misuse(`<TestAgent.Scenario> requires a "src" prop.`))
	case isAbsolute(src):
		return m.fail(n.misuse(`<TestAgent.Scenario> cannot read "%s": give a path relative to this document.`, src))
	}
	document, err := m.workflow.library.loadBehavior(m.workflow.sources.FS, path.Join(path.Dir(n.pos.File), src))
	if err != nil {
		return m.fail(loadFailure(n, `<TestAgent.Scenario> cannot load "`+src+`": `, err))
	}
	agent, named := m.setting(f, "agent")
	if !named {
		agent = owner.text
	}
	session, _ := m.setting(f, "session")
	owner.scripted.scenarios = append(owner.scripted.scenarios, scenario{agent, session, document})
	return m.yield(sym.Of(""))
}

// scriptedAgents is the provider inside a <TestAgent>, for one call.
type scriptedAgents struct {
	*testAgent
	run *machine
}

func (scriptedAgents) Open(context.Context, providers.Config) error { return nil }

func (scriptedAgents) SelectAgent(_ context.Context, selection providers.Selection) (string, error) {
	return selection.Name, nil
}

func (a scriptedAgents) SelectSession(_ context.Context, selection providers.Selection) (providers.Session, error) {
	_, err := a.find(a.run.nearestAgent(), selection.Name)
	return providers.Session{Name: selection.Name}, err
}

func (a scriptedAgents) Prompt(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
	m := a.run
	c := conversation{prompt.Agent, prompt.Session, m.enclosing(testRole) != nil}
	document, err := a.find(c.agent, c.session.Name)
	if err != nil {
		return providers.Reply{}, err
	}
	if a.conversations == nil {
		a.conversations = map[conversation]*Behavior{}
	}
	if a.conversations[c] == nil {
		a.conversations[c] = document.behavior(m.input.MaxSteps)
	}
	text, err := a.conversations[c].Reply(ctx, prompt.Text)
	return providers.Reply{Text: text}, err
}

func (a *testAgent) find(agent, session string) (*Workflow, error) {
	maps := func(s scenario) bool { return s.agent == agent && s.session == session }
	at := slices.IndexFunc(a.scenarios, maps)
	if at >= 0 && !slices.ContainsFunc(a.scenarios[at+1:], maps) {
		return a.scenarios[at].document, nil
	}
	mapping := `agent "` + agent + `" and session "` + cmp.Or(session, "(default)") + `"`
	if at < 0 {
		return nil, errors.New("no <TestAgent.Scenario> maps " + mapping)
	}
	return nil, errors.New("duplicate <TestAgent.Scenario> mappings for " + mapping)
}

// turnFailure returns the failure of a turn. That of a behaviour document keeps
// its own position and cause.
func turnFailure(n *node, err error) *failure {
	e := n.failure(sym.Message(err))
	if inner, ok := errors.AsType[*workflow.Failure](err); ok {
		if e.Failure, e.message = *inner, sym.Of(inner.Message); inner.Cause == workflow.OverBudget {
			e.fate = refused
		}
	}
	return e
}
