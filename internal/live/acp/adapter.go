package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/providers"
)

// An adapter is what is particular to one agent's program. `make adapters` checks
// each of these against the real one.
type adapter struct {
	// provider names the layout that it reads, or is empty if that is not known.
	provider string
	// asking lists the modes in which it asks before it edits. Editing, if set, is
	// the one for an agent that may edit.
	asking  []sdk.SessionModeId
	editing sdk.SessionModeId
	// meta goes with each session.
	meta sdk.Meta
	// isNotice tells a chunk that is the program's own from the model's.
	isNotice func(id, text string) bool
}

// adapterOf knows a program by the name that it gives itself.
func adapterOf(info *sdk.Implementation) adapter {
	name := ""
	if info != nil {
		name = info.Name[strings.LastIndex(info.Name, "/")+1:]
	}
	switch name {
	case "claude-agent-acp":
		// A rule to ask outranks any rule in the user's or the project's settings that allows.
		const ask = `{"options":{"settings":{"permissions":{"ask":["Edit","Write","NotebookEdit"]}}}}`
		return adapter{provider: "claude", asking: []sdk.SessionModeId{"default"}, meta: sdk.Meta{"claudeCode": json.RawMessage(ask)}}
	case "codex-acp":
		// It edits mostly by commands, which only its own sandbox can hold to the workspace.
		return adapter{
			provider: "codex", asking: []sdk.SessionModeId{"read-only"}, editing: "workspace-write",
			isNotice: func(id, _ string) bool { return id == "" },
		}
	case "gemini-cli":
		return adapter{
			provider: "gemini", asking: []sdk.SessionModeId{"default"},
			isNotice: func(_, text string) bool { return strings.HasPrefix(text, "[MODE_UPDATE] ") },
		}
	}
	return adapter{asking: []sdk.SessionModeId{"read-only", "ask", "default"}}
}

// reads reports whether the program finds what was projected for a provider. One
// that is not known is taken to.
func (a adapter) reads(provider string) bool {
	return a.provider == "" || LayoutOf(a.provider) == LayoutOf(provider)
}

// setMode puts the session in the mode in which the agent asks before it acts.
func (c *conversation) setMode(ctx context.Context, modes *sdk.SessionModeState) error {
	wanted := c.adapter.asking
	if c.grant.access == providers.EditAccess && c.adapter.editing != "" {
		wanted = append([]sdk.SessionModeId{c.adapter.editing}, wanted...)
	}
	for _, id := range wanted {
		if modes == nil || !slices.ContainsFunc(modes.AvailableModes, func(m sdk.SessionMode) bool { return m.Id == id }) {
			continue
		}
		_, err := call[json.RawMessage](ctx, c, sdk.AgentMethodSessionSetMode, sdk.SetSessionModeRequest{SessionId: c.session, ModeId: id})
		if err != nil {
			return fmt.Errorf("it cannot be put in the mode %s, in which it asks before it acts: %w", id, err)
		}
		return nil
	}
	c.unbound = !c.scripted
	return nil
}
