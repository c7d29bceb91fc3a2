// Package modelapi stands in for the services and commands through which a
// program reaches a model: Chat Completions, Responses, Messages, Gemini's
// generateContent, `claude -p` and `codex exec`. It turns each of their wire
// formats into one [Request], and one [Reply] back into the format that was
// asked for. It decides nothing: a [Host] supplies every reply.
package modelapi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
)

// A Host answers for the model. Its methods may be called concurrently.
type Host interface {
	// Turn blocks until it has the reply. An error means that the run is over;
	// the program is then given a failure that no client retries.
	Turn(ctx context.Context, request Request) (Reply, error)
	// Unserved reports a request that cannot be stood in for, such as one to an
	// unknown route. It must fail the run, whatever the program makes of it.
	Unserved(err error)
}

// API names the way in which a request was made.
type API string

// The APIs. The last two are also the names of their commands.
const (
	Chat      API = "chat"
	Responses API = "responses"
	Messages  API = "messages"
	Gemini    API = "gemini"
	Claude    API = "claude"
	Codex     API = "codex"
)

// A Request is everything that the model would be shown in one turn. It holds
// no id, and all of its JSON is compact.
type Request struct {
	API    API
	Model  string
	System string // the system and developer text that comes before the messages
	Tools  []Tool
	Schema *Schema // nil for free text
	// Settings is an object, sorted by key, of whatever else shapes the reply:
	// temperature, token limits, tool choice, thinking, a command's flags. It is
	// nil if there are none.
	Settings json.RawMessage
	// Messages is the whole history. What a request only refers to, by
	// previous_response_id or by a resumed session, is filled in.
	Messages []Message
}

// A Tool is on offer to the model.
type Tool struct {
	Name        string
	Description string
	// Parameters is a JSON Schema. For a tool that the service defines, such as
	// its web search, it is the tool's options instead, and Hosted is set.
	Parameters json.RawMessage
	Hosted     bool
}

// A Schema is the form that a reply's text must have.
type Schema struct {
	Name string // may be empty
	JSON json.RawMessage
	// Tool says that the request forces a call to the tool Name, which is in
	// Tools too. A reply's text is then sent as that call's arguments.
	Tool bool
}

// Role says whose a message is.
type Role string

// The roles. System is for system text in the middle of a history.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
	System     Role = "system"
)

// A Message is one entry of a history.
type Message struct {
	Role Role
	// Text has the message's parts on separate lines. An image or a file is
	// named in brackets, with a hash in place of inline data.
	Text   string
	Calls  []Call // the assistant's
	Tool   string // of a ToolResult: the tool that was called
	Failed bool   // of a ToolResult: it is marked as an error
}

// A Call is the model's use of a tool.
type Call struct {
	Name      string
	Arguments string // JSON, unless the reply was cut or is wrong on purpose
}

// A Reply is what the model does in one turn.
type Reply struct {
	// Number is the turn's place in the run. Ids are made from it, so it must be
	// unique in a run and the same on every run.
	Number  int
	Text    string // for a refusal or a failure, the reason; may be empty
	Calls   []Call
	Refused bool
	Cut     bool // at the token limit
	Status  int  // if not 0, the request fails with this HTTP status
}

// Echo is the message that reply becomes in the history of a later request.
func (r Request) Echo(reply Reply) Message {
	reply = r.shape(reply)
	for i, call := range reply.Calls {
		if r.API.parsesArguments() {
			reply.Calls[i].Arguments = string(call.object())
		}
	}
	return Message{Role: Assistant, Text: reply.Text, Calls: reply.Calls}
}

// shape fills in what a reply leaves to the API, and moves a structured reply
// into the tool call that has to carry it. The result has its own Calls.
func (r Request) shape(reply Reply) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	switch {
	case reply.Status != 0:
		reply.Text, reply.Calls = cmp.Or(reply.Text, http.StatusText(reply.Status), "Error"), nil
	case reply.Refused && (r.API == Messages || r.API == Gemini):
		reply.Calls = nil // these two refuse by their reason for stopping, and need no words
	case reply.Refused:
		reply.Text, reply.Calls = cmp.Or(reply.Text, "I can't help with that."), nil
	case r.Schema != nil && r.Schema.Tool && len(reply.Calls) == 0 && (reply.Cut || strings.HasPrefix(strings.TrimSpace(reply.Text), "{")):
		reply.Text, reply.Calls = "", []Call{{r.Schema.Name, reply.Text}}
	}
	for i, call := range reply.Calls {
		if call.Arguments == "" && !reply.Cut {
			reply.Calls[i].Arguments = "{}"
		}
	}
	return reply
}

// parsesArguments reports whether a call's arguments travel as an object and not as a string.
func (a API) parsesArguments() bool { return a != Chat && a != Responses }

func (c Call) hasObject() bool {
	return json.Valid([]byte(c.Arguments)) && strings.HasPrefix(strings.TrimSpace(c.Arguments), "{")
}

// object returns the arguments, or an empty object if they were cut off.
func (c Call) object() json.RawMessage {
	if !c.hasObject() {
		return json.RawMessage("{}")
	}
	return json.RawMessage(c.Arguments)
}

// id names a part of a reply, such as its second call.
func (r Reply) id(kind string, index int) string {
	return fmt.Sprintf("%s_%d_%d", kind, r.Number, index+1)
}

// Equal reports whether two messages say the same. Clients parse JSON and write
// it out again, so in what the assistant said its spacing and key order do not count.
func (m Message) Equal(other Message) bool {
	return m.Role == other.Role && m.Tool == other.Tool && m.Failed == other.Failed &&
		(m.Text == other.Text || m.Role == Assistant && sameJSON(m.Text, other.Text)) &&
		slices.EqualFunc(m.Calls, other.Calls, func(a, b Call) bool {
			return a == b || a.Name == b.Name && sameJSON(a.Arguments, b.Arguments)
		})
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}
