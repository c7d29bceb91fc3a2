package eval

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/providers"
)

// DefaultAgent gets the prompts that name none, unless a run chooses another.
const DefaultAgent = "codex"

// Upstream's default for the root provider, and that provider's name.
const (
	defaultPermissionMode = "approve-reads"
	rootProvider          = "acpx"
)

func agentKinds() map[string]*kind {
	named := &builtin{props: stringProps("name"), wraps: true}
	provider := append([]prop{{name: "name", kind: "string", required: true}}, stringProps("defaultAgent", "timeout")...)
	prompt := append(stringProps("text", "agent", "session", "timeout"), prop{name: "throwOnError", kind: "boolean"})
	return map[string]*kind{
		"Agent":         {step: stepAgent, role: agentRole, builtin: named},
		"Session":       {step: stepSession, role: sessionRole, builtin: named},
		"Prompt":        {step: stepPrompt, builtin: &builtin{props: prompt}},
		"AgentProvider": {step: stepAgentProvider, role: providerRole, builtin: &builtin{props: provider, wraps: true}},
		"ApproveAll":    permissionKind("approve-all"),
		"AskPermission": permissionKind("ask"),
	}
}

// agents runs one call to the current provider. Inside <TestAgent> that takes
// the host's place, so that scripted turns are recorded and checked too.
func (m *machine) agents(call func(*providers.Recorder)) {
	seam := m.seam()
	if f := m.enclosing(testAgentRole | providerRole); f != nil && f.scripted != nil {
		root := seam.Host.Agents
		seam.Host.Agents = scriptedAgents{f.scripted, m}
		defer func() { seam.Host.Agents = root }()
	}
	call(seam)
}

// selectAgent asks for the agent that an attribute names, or else the nearest.
func (m *machine) selectAgent(f *frame, attribute string) (agent string, err error) {
	name, named := m.name(f, attribute)
	if !named {
		name = m.nearestAgent()
	}
	m.agents(func(seam *providers.Recorder) { agent, err = seam.SelectAgent(m.ctx, providers.Selection{Name: name}) })
	return agent, err
}

// nearestAgent returns the agent of the enclosing elements, or "" for the provider's default.
func (m *machine) nearestAgent() string {
	if outer := m.enclosing(agentRole | providerRole | testAgentRole); outer != nil {
		return outer.text
	}
	return ""
}

// editors returns, sorted, the names that may stand for an agent which edits files.
func (m *machine) editors() (names []string) {
	for name, access := range m.workflow.Grants() {
		if access == providers.EditAccess {
			names = append(names, name)
		}
	}
	if names != nil {
		names = append(names, "") // which selects a default
	}
	slices.Sort(names)
	return names
}

func stepAgent(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.endWrapper(f)
	}
	agent, err := m.selectAgent(f, "name")
	if err != nil {
		return m.failEffect(err)
	}
	f.text = agent
	return f.expandContent()
}

func checkProvider(n *node, name string) *failure {
	if name != rootProvider {
		return n.misuse(`Unknown agent provider "%s"`, name)
	}
	return nil
}

// stepAgentProvider sets the default agent and timeout of its children. There
// is one seam, so the provider that it names can only be the root one.
func stepAgentProvider(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.endWrapper(f)
	}
	timeout, e := m.duration(f)
	if name, _ := m.setting(f, "name"); e == nil {
		e = checkProvider(f.node, name)
	}
	if e != nil {
		return m.fail(e)
	}
	f.text, _ = m.name(f, "defaultAgent")
	f.timeout = timeout
	if outer := m.enclosing(providerRole); outer != nil {
		f.text, f.timeout = cmp.Or(f.text, outer.text), cmp.Or(timeout, outer.timeout)
	}
	return f.expandContent()
}

func permissionKind(permissionMode string) *kind {
	step := func(m *machine, f *frame) *failure {
		if f.phase == expanded {
			return m.endWrapper(f)
		}
		f.text = permissionMode
		return f.expandContent()
	}
	return &kind{step: step, role: permissionRole, pure: true, builtin: &builtin{wraps: true}}
}

func stepPrompt(m *machine, f *frame) *failure {
	switch f.phase {
	case starting:
		return f.expandContent()
	case expanded:
		if m.printedInstead(f) {
			return nil
		}
		m.request = m.take(f)
		if text := m.arg(f, "text"); text != nil {
			if f.node.selfClosing {
				m.request = *text
			}
			*text = sym.Value{} // a key holds no pending request
		}
		f.phase = selecting
		return nil
	case selecting:
		agent, err := m.selectAgent(f, "agent")
		if err != nil {
			return m.failEffect(err)
		}
		f.text, f.phase = agent, ready
		return nil
	}
	return m.turn(f)
}

func (m *machine) turn(f *frame) *failure {
	prompt, e := m.prompt(f)
	if e != nil {
		return m.fail(e)
	}
	reply, err := sym.Of(""), m.checkSession(f)
	if err != nil {
		return m.endTurn(f, reply, err)
	}
	if e := m.timed(func(ctx context.Context) {
		m.agents(func(*providers.Recorder) { reply, err = m.input.Outside().Prompt(ctx, f.node.pos, prompt, m.request) })
	}); e != nil {
		return e
	}
	if halt := m.asHalt(err); halt != nil {
		return halt
	}
	if e := m.receive(f.node, "the reply", reply); e != nil {
		return m.fail(e)
	}
	return m.endTurn(f, reply, err)
}

func (m *machine) endTurn(f *frame, reply sym.Value, err error) *failure {
	if errors.Is(err, providers.ErrLimit) {
		return m.fail(f.node.overBudget("%v", err))
	}
	if err != nil {
		e := turnFailure(f.node, err)
		if e.fate >= refused || m.throwsOnError(f) {
			return m.fail(e)
		}
		m.deferred.prompts++
		m.deferred.prompt = cmp.Or(m.deferred.prompt, e)
	}
	return m.yield(reply)
}

func (m *machine) prompt(f *frame) (providers.Prompt, *failure) {
	prompt := providers.Prompt{Agent: f.text, Workspace: m.workflow.Grants()[f.text]}
	if outer := m.sessionOf(f); outer != nil {
		prompt.Session = outer.session
	} else {
		prompt.Session.Name, _ = m.name(f, "session")
		prompt.Session.TempDir = m.tempDirNumber()
	}
	if policy := m.enclosing(permissionRole); policy != nil {
		prompt.PermissionMode = policy.text
	}
	timeout, e := m.duration(f)
	if provider := m.enclosing(providerRole); provider != nil {
		timeout = cmp.Or(timeout, provider.timeout)
	}
	prompt.Timeout = cmp.Or(timeout, m.input.PromptTimeout)
	return prompt, e
}

func (m *machine) throwsOnError(f *frame) bool {
	if flag := m.arg(f, "throwOnError"); flag != nil && m.path.Decide(*flag, f.node.pos) {
		return true
	}
	return m.enclosing(testAgentRole) != nil && m.enclosing(testRole) != nil
}
