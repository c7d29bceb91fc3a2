package modelapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A history gathers a request's system text and messages, whatever their format.
// It pairs each tool result with its call, so that no id need be kept.
type history struct {
	system   []string
	messages []Message
	open     []openCall // made, and not yet answered
	calls    int
	results  []result // since the last message of another kind
	err      error
}

type openCall struct {
	id, name string
	place    int // among all calls
}

type result struct {
	Message
	place int
}

// say adds a message without calls. The role is as the API spells it.
func (h *history) say(role, text string) {
	switch role {
	case "system", "developer":
		if len(h.messages) == 0 {
			h.system = append(h.system, text)
		} else {
			h.add(Message{Role: System, Text: text})
		}
	case "assistant", "model":
		h.add(Message{Role: Assistant, Text: text})
	case "user":
		h.add(Message{Role: User, Text: text})
	default:
		h.fail(fmt.Errorf("a message has the role %q, which the service would refuse", role))
	}
}

func (h *history) add(message Message) {
	// Tools that run at once end in any order, and the model tells results apart by id.
	slices.SortFunc(h.results, func(a, b result) int { return cmp.Compare(a.place, b.place) })
	for _, r := range h.results {
		h.messages = append(h.messages, r.Message)
	}
	h.messages, h.results = append(h.messages, message), nil
}

// call adds to the assistant's message, or starts one.
func (h *history) call(id string, call Call) {
	if n := len(h.messages); n == 0 || h.messages[n-1].Role != Assistant || len(h.results) > 0 {
		h.add(Message{Role: Assistant})
	}
	last := &h.messages[len(h.messages)-1]
	last.Calls = append(last.Calls, call)
	h.open = append(h.open, openCall{id, call.Name, h.calls})
	h.calls++
}

func (h *history) result(id, text string, failed bool) {
	i := slices.IndexFunc(h.open, func(c openCall) bool { return c.id == id })
	if i < 0 {
		h.fail(fmt.Errorf("the tool result for %q answers no call, which the service would refuse", id))
		return
	}
	h.results = append(h.results, result{Message{Role: ToolResult, Text: text, Tool: h.open[i].name, Failed: failed}, h.open[i].place})
	h.open = slices.Delete(h.open, i, i+1)
}

func (h *history) fail(err error) { h.err = cmp.Or(h.err, err) }

// complete puts the history into a request. What every service refuses is an
// error here too, or a test would pass for a program that cannot work.
func (h *history) complete(request Request) (Request, error) {
	h.add(Message{}) // takes in the last results
	request.System, request.Messages = joinLines(h.system), h.messages[:len(h.messages)-1]
	if len(h.open) > 0 {
		h.fail(fmt.Errorf("the call to %s has no result, which the service would refuse", h.open[0].name))
	}
	// OpenAI answers system text alone, and Responses a stored prompt too.
	if len(request.Messages) == 0 && request.API != Responses && (request.API != Chat || request.System == "") {
		h.fail(errors.New("the request has no messages"))
	}
	return request, h.err
}
