package acp

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// An extension is what our client and our scripted agent tell each other under
// _meta.rehearse, which other implementations pass over.
type extension struct {
	// Conversation, on a session, is the workflow's name for it.
	Conversation string `json:"conversation,omitempty"`
	// Scripted, on an agent, promises that no chunk comes after its turn, and
	// asks for Requests.
	Scripted bool `json:"scripted,omitempty"`
	// Requests, on a prompt, are the turns that its block of history tells of,
	// and last the turn itself, less its text.
	Requests []Request `json:"requests,omitempty"`
}

const extensionKey = "rehearse"

func (e extension) meta() sdk.Meta {
	data, _ := json.Marshal(e) // strings and booleans always encode
	return sdk.Meta{extensionKey: data}
}

func extensionOf(meta sdk.Meta) extension {
	var e extension
	if json.Unmarshal(meta[extensionKey], &e) != nil {
		return extension{}
	}
	return e
}

// historyBlock brings a fresh session up to date.
func historyBlock(history []Exchange) sdk.ContentBlock {
	var text strings.Builder
	text.WriteString("This conversation began in an earlier session. Its turns so far follow, as context only: do not act on them again.\n")
	for _, turn := range history {
		fmt.Fprintf(&text, "\n<earlier-prompt>\n%s\n</earlier-prompt>\n<your-reply>\n%s\n</your-reply>\n", turn.Text, turn.Reply)
	}
	text.WriteString("\nThe new prompt follows.\n\n")
	return sdk.TextBlock(text.String())
}
