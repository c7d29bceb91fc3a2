package acp

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/providers"
)

// maxWarnings bounds those that wait to be shown.
const maxWarnings = 100

// A transcript is what an agent has sent during one turn.
type transcript struct {
	messages []*agentMessage // in the order in which they began
	byID     map[string]*agentMessage
	// unnamed is the message that a chunk with no id continues. A tool call ends it.
	unnamed *agentMessage
	size    int
	calls   map[string]toolCall
	// failed is set by an agent that will end the turn as if it had gone well.
	failed bool
	// notice is the latest chunk that was no part of a message, and denied the latest refusal of a permission.
	notice, denied string
}

type agentMessage struct{ strings.Builder }

// texts returns the messages. One that is blank stays with its neighbour.
func (t *transcript) texts() (texts []string) {
	for _, m := range t.messages {
		if last := len(texts) - 1; last >= 0 && (strings.TrimSpace(m.String()) == "" || strings.TrimSpace(texts[last]) == "") {
			texts[last] += m.String()
		} else {
			texts = append(texts, m.String())
		}
	}
	return texts
}

func (t *transcript) add(id, text string, again bool) {
	m := t.unnamed
	if id != "" {
		m = t.byID[id]
	}
	if m == nil {
		m = new(agentMessage)
		t.messages = append(t.messages, m)
	}
	if t.unnamed = m; id != "" {
		t.byID[id] = m
	}
	if again {
		m.Reset()
	}
	m.WriteString(text)
	t.size += len(text)
}

// updateMeta is what adapters say beside an update.
type updateMeta struct {
	// Reset, from Gemini, means that the model is being asked again, and its message starts over.
	Reset bool
	Codex struct{ ThreadStatus struct{ Type string } }
}

func (w *wire) update(line []byte, params json.RawMessage) error {
	// Kinds of update that the SDK does not know yet must pass, so look at the kind first.
	var head struct {
		SessionID sdk.SessionId
		Update    struct {
			SessionUpdate string
			Meta          json.RawMessage `json:"_meta"`
		}
	}
	if err := json.Unmarshal(params, &head); err != nil {
		return notAMessage(line)
	}
	var meta updateMeta
	_ = json.Unmarshal(head.Update.Meta, &meta) // anybody may put anything there
	ours := w.session != "" && head.SessionID == w.session
	switch head.Update.SessionUpdate {
	case "agent_message_chunk":
		var n sdk.SessionNotification
		if err := json.Unmarshal(params, &n); err != nil || n.Update.AgentMessageChunk == nil {
			return notAMessage(line)
		}
		if chunk := n.Update.AgentMessageChunk; ours && chunk.Content.Text != nil && chunk.Content.Text.Text != "" {
			return w.chunk(chunk.MessageId, chunk.Content.Text.Text, meta.Reset)
		}
	case "tool_call", "tool_call_update":
		var n struct{ Update toolCall }
		if _ = json.Unmarshal(params, &n); ours { // what does not fit is left out
			w.heard.calls[n.Update.ToolCallID] = w.heard.calls[n.Update.ToolCallID].with(n.Update)
		}
		if ours && head.Update.SessionUpdate == "tool_call" {
			w.heard.unnamed = nil
		}
	case "session_info_update":
		if status := meta.Codex.ThreadStatus.Type; ours && (status == "systemError" || status == "active") {
			w.heard.failed = status == "systemError"
		}
	case "notice":
		var n struct {
			Update struct{ Severity, Title, Description string }
		}
		if json.Unmarshal(params, &n) == nil && n.Update.Severity != "info" {
			w.warn(fmt.Sprintf("it notes: %.500s", strings.TrimSuffix(n.Update.Title+": "+n.Update.Description, ": ")))
		}
	}
	return nil
}

func (w *wire) chunk(messageID *sdk.MessageId, text string, again bool) error {
	id := ""
	if messageID != nil {
		id = string(*messageID)
	}
	if w.isNotice != nil && w.isNotice(id, text) {
		w.heard.notice = text
		return nil
	}
	if id != "" && w.began[id] == 0 {
		w.began[id] = w.turn
	}
	w.lateUnnamed = w.lateUnnamed || !w.open && id == ""
	switch {
	case !w.listening || id != "" && w.began[id] < w.turn:
		w.warn(fmt.Sprintf("it sent %.200q too late to be part of its reply; raise --quiet-time", text))
	case w.heard.size+len(text) > providers.MaxText:
		return fmt.Errorf("its reply is longer than %w", providers.ErrLimit)
	default:
		w.heard.add(id, text, again)
	}
	return nil
}

// warn needs the lock held.
func (w *wire) warn(text string) {
	if len(w.warnings) < maxWarnings {
		w.warnings = append(w.warnings, text)
	}
}

// takeWarnings returns each warning once.
func (w *wire) takeWarnings() (warnings []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	warnings, w.warnings = w.warnings, nil
	return warnings
}

// toolCall returns all that is known of a call, and whether a turn is under way.
func (w *wire) toolCall(asked toolCall) (call toolCall, during bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heard.unnamed = nil
	return w.heard.calls[asked.ToolCallID].with(asked), w.open
}

// deny notes that a permission was refused.
func (w *wire) deny(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heard.denied = text
	w.warn(text)
}

// begin opens a turn.
func (w *wire) begin(session sdk.SessionId, isNotice func(id, text string) bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heard = transcript{byID: map[string]*agentMessage{}, calls: map[string]toolCall{}}
	w.session, w.isNotice, w.open, w.listening = session, isNotice, true, true
	w.turn++
	return w.err
}

// received returns the size of the turn's text so far.
func (w *wire) received() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard.size
}

// end returns the turn's transcript, to which no more text is added.
func (w *wire) end() transcript {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listening = false
	return w.heard
}

// wasLate reports whether text with no message id has come after the end of a turn.
func (w *wire) wasLate() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lateUnnamed
}
