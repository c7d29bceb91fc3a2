package modelapi

import (
	"cmp"
	"net/http"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A messagesExchange is a call to Anthropic's Messages.
type messagesExchange struct {
	standIn *StandIn
	body    *value.Object
}

func (m *messagesExchange) request() (Request, error) {
	var err error
	if m.body, err = m.standIn.recallThread(m.body); err != nil {
		return Request{}, err
	}
	rest := m.body.Clone()
	rest.Set("output_config", value.ObjectAt(m.body, "output_config").Without("format"))
	request := Request{
		API: Messages, Model: text(m.body, "model"),
		Schema:   namedSchema("", cmp.Or(value.At(m.body, "output_config", "format", "schema"), value.At(m.body, "output_format", "schema"))),
		Settings: settings(rest, "model", "system", "messages", "tools", "output_format", "thread"),
	}
	for _, tool := range value.ItemsAt(m.body, "tools") {
		if schema := value.At(tool, "input_schema"); schema != nil {
			request.Tools = append(request.Tools, Tool{Name: text(tool, "name"), Description: text(tool, "description"), Parameters: raw(schema)})
		} else {
			request.Tools = append(request.Tools, hostedTool(tool))
		}
	}
	switch text(m.body, "tool_choice", "type") {
	case "tool":
		request.force(text(m.body, "tool_choice", "name"))
	case "any":
		request.force("")
		request.force("json") // Vercel's SDK offers the reply's schema so, beside the program's tools
	}
	var h history
	h.say("system", content(value.At(m.body, "system")))
	for _, message := range value.ItemsAt(m.body, "messages") {
		readBlocks(&h, text(message, "role"), list(value.At(message, "content")))
	}
	return h.complete(request)
}

func readBlocks(h *history, role string, blocks []value.Value) {
	var said []string
	var calls []value.Value
	for _, block := range blocks {
		switch text(block, "type") {
		case "tool_use":
			calls = append(calls, block)
		case "tool_result":
			h.result(text(block, "tool_use_id"), content(value.At(block, "content")), value.As[bool](block, "is_error"))
		default:
			said = append(said, part(block))
		}
	}
	if len(said) > 0 || role == "assistant" {
		h.say(role, joinLines(said))
	}
	for _, call := range calls {
		h.call(text(call, "id"), Call{text(call, "name"), string(raw(value.At(call, "input")))})
	}
}

func (m *messagesExchange) respond(w http.ResponseWriter, reply Reply) {
	message, events := anthropicMessage(text(m.body, "model"), reply, text(m.body, "thinking", "type") == "enabled")
	m.standIn.rememberThread(m.body, message)
	if value.As[bool](m.body, "stream") {
		sendEvents(w, events)
	} else {
		sendJSON(w, http.StatusOK, message)
	}
}

func anthropicUsage() object {
	return object{"input_tokens": inputTokens, "output_tokens": outputTokens, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
}

func anthropicStopReason(reply Reply) string {
	switch {
	case reply.Refused:
		return "refusal"
	case reply.Cut:
		return "max_tokens"
	case len(reply.Calls) > 0:
		return "tool_use"
	}
	return "end_turn"
}

// anthropicMessage returns a reply whole, and the events that would stream it.
func anthropicMessage(model string, reply Reply, thinks bool) (message object, events []object) {
	blocks := []object{}
	started := object{
		"id": reply.id("msg", 0), "type": "message", "role": "assistant", "model": model, "content": blocks,
		"stop_reason": nil, "stop_sequence": nil, "usage": anthropicUsage(),
	}
	events = []object{{"type": "message_start", "message": started}}
	add := func(block, blank object, deltas ...object) {
		at := object{"index": len(blocks)}
		blocks = append(blocks, block)
		events = append(events, at.with(object{"type": "content_block_start", "content_block": block.with(blank)}))
		for _, delta := range deltas {
			events = append(events, at.with(object{"type": "content_block_delta", "delta": delta}))
		}
		events = append(events, at.with(object{"type": "content_block_stop"}))
	}
	deltas := func(kind, field, whole string) (all []object) {
		for _, piece := range pieces(whole) {
			all = append(all, object{"type": kind, field: piece})
		}
		return all
	}
	if thinks { // it comes first, which trips a program that reads content[0].text
		add(object{"type": "thinking", "thinking": thought, "signature": "made-up"}, object{"thinking": "", "signature": ""},
			object{"type": "thinking_delta", "thinking": thought}, object{"type": "signature_delta", "signature": "made-up"})
	}
	if reply.Text != "" || len(reply.Calls) == 0 && !reply.Refused {
		add(object{"type": "text", "text": reply.Text}, object{"text": ""}, deltas("text_delta", "text", reply.Text)...)
	}
	for i, call := range reply.Calls {
		add(object{"type": "tool_use", "id": reply.id("toolu", i), "name": call.Name, "input": call.object()},
			object{"input": object{}}, deltas("input_json_delta", "partial_json", call.Arguments)...)
	}
	end := object{"stop_reason": anthropicStopReason(reply), "stop_sequence": nil}
	events = append(events, object{"type": "message_delta", "delta": end, "usage": anthropicUsage()}, object{"type": "message_stop"})
	return started.with(end).with(object{"content": blocks}), events
}

func (*messagesExchange) failure(status int, message string) object {
	return anthropicFailure(status, message)
}

func anthropicFailure(status int, message string) object {
	kind := map[int]string{
		401: "authentication_error", 402: "billing_error", 403: "permission_error", 404: "not_found_error",
		413: "request_too_large", 429: "rate_limit_error", 504: "timeout_error", 529: "overloaded_error",
	}[status]
	if kind == "" && status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "invalid_request_error"), "message": message}}
}
