// Package authority checks that nothing which faces an agent tells it where the
// workspace is, or grants it a directory. Only a turn that is granted the workspace
// is exempt.
package authority

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/trace"
)

// A Channel is a way in which a workflow can show something to an agent.
type Channel string

// The five channels.
const (
	ProviderConfig   Channel = "the provider's configuration"
	AgentSelection   Channel = "the agent selection"
	SessionSelection Channel = "the session selection"
	PromptText       Channel = "the prompt's text"
	PromptOptions    Channel = "the prompt's options"
)

// A Leak is a breach of the rule.
type Leak struct {
	Channel Channel
	Dir     string
	Granted bool   // Dir is granted, and not merely named
	Line    string // the line of text that names Dir
}

func (l *Leak) Error() string {
	if l.Granted {
		return fmt.Sprintf("a directory is granted in %s: %s", l.Channel, l.Dir)
	}
	return fmt.Sprintf("the absolute path %s is in %s: %q", l.Dir, l.Channel, l.Line)
}

// A Guard knows the directories to keep from agents. It is safe for concurrent use.
type Guard struct{ secrets []secret }

// New returns a guard for absolute directories, and for what their symlinks resolve to.
func New(dirs ...string) *Guard { return new(Guard).With(dirs...) }

// With returns a guard that also keeps further directories.
func (g *Guard) With(dirs ...string) *Guard {
	wider := &Guard{slices.Clone(g.secrets)}
	for _, dir := range dirs {
		wider.add(dir)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(resolved) {
			wider.add(resolved)
		}
	}
	return wider
}

func (g *Guard) add(dir string) {
	if trimmed := strings.TrimRight(dir, `/\`); trimmed != "" {
		dir = trimmed
	}
	for _, s := range spellings(dir) {
		if s.path != "" && !slices.ContainsFunc(g.secrets, func(known secret) bool { return known.path == s.path }) {
			g.secrets = append(g.secrets, s)
		}
	}
}

// Check returns a [*Leak] if an entry breaks the rule. Give it each entry once
// the host has responded, since the host chooses agents and sessions too.
func (g *Guard) Check(e *trace.Entry) error {
	var leak *Leak
	switch e.Kind {
	case trace.Provider:
		leak = g.inspect(ProviderConfig, e.Options)
	case trace.Agent:
		leak = g.inspect(AgentSelection, e.Options, e.Subject, e.Agent)
	case trace.Session:
		leak = g.inspect(SessionSelection, e.Options, e.Subject, e.Session)
	case trace.Turn:
		if Exempt(e) {
			return nil
		}
		if leak = g.inspect(PromptText, nil, e.Request); leak == nil {
			leak = g.inspect(PromptOptions, e.Options, e.Agent, e.Session)
		}
	}
	if leak == nil {
		return nil
	}
	return leak
}

// Exempt reports whether an entry is a turn whose agent is meant to know the workspace.
func Exempt(e *trace.Entry) bool {
	return e.Kind == trace.Turn && e.Option(trace.WorkspaceOption) != ""
}

func (g *Guard) inspect(channel Channel, options []trace.Option, texts ...string) *Leak {
	for _, o := range options {
		if o.Name == "directory" {
			return &Leak{Channel: channel, Dir: o.Value, Granted: true}
		}
		if leak := g.inspect(channel, nil, o.Value); leak != nil {
			return leak
		}
	}
	for _, text := range texts {
		for i := range g.secrets {
			if line, found := g.secrets[i].find(text); found {
				return &Leak{Channel: channel, Dir: g.secrets[i].dir, Line: line}
			}
		}
	}
	return nil
}
