package modelapi

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/rehearse/rehearse/internal/data/value"
)

// created is the time of every reply, in Unix seconds.
const created = 1_700_000_000

// maxChoices is the most that the services give for one request.
const maxChoices = 128

// A chatExchange is a call to OpenAI's Chat Completions.
type chatExchange struct{ body *value.Object }

func (c chatExchange) request() (Request, error) {
	format := value.At(c.body, "response_format")
	request := Request{
		API: Chat, Model: text(c.body, "model"), Schema: openAISchema(text(format, "type"), value.At(format, "json_schema")),
		Settings: settings(c.body, "model", "messages", "tools", "functions", "response_format"),
	}
	for _, tool := range value.ItemsAt(c.body, "tools") {
		if function := value.ObjectAt(tool, "function"); function != nil {
			request.Tools = append(request.Tools, openAIFunction(function))
		} else {
			request.Tools = append(request.Tools, hostedTool(tool))
		}
	}
	for _, function := range value.ItemsAt(c.body, "functions") {
		request.Tools = append(request.Tools, openAIFunction(function))
	}
	if name := cmp.Or(text(c.body, "tool_choice", "function", "name"), text(c.body, "function_call", "name")); name != "" || text(c.body, "tool_choice") == "required" {
		request.force(name)
	}
	var h history
	for _, message := range value.ItemsAt(c.body, "messages") {
		readChatMessage(&h, message)
	}
	return h.complete(request)
}

func readChatMessage(h *history, message value.Value) {
	role, name, said := text(message, "role"), text(message, "name"), content(value.At(message, "content"))
	switch {
	case role == "tool":
		h.result(text(message, "tool_call_id"), said, false)
	case role == "function":
		h.result(name, said, false)
	case role == "user" && name != "":
		h.say(role, name+": "+said)
	default:
		h.say(role, cmp.Or(said, text(message, "refusal")))
	}
	for _, call := range value.ItemsAt(message, "tool_calls") {
		h.call(text(call, "id"), Call{text(call, "function", "name"), text(call, "function", "arguments")})
	}
	if call := value.ObjectAt(message, "function_call"); call != nil {
		h.call(text(call, "name"), Call{text(call, "name"), text(call, "arguments")})
	}
}

func openAIFunction(function value.Value) Tool {
	return Tool{Name: text(function, "name"), Description: text(function, "description"), Parameters: raw(value.At(function, "parameters"))}
}

func openAISchema(kind string, format value.Value) *Schema {
	if kind == "json_object" {
		return namedSchema("", value.ObjectOf("type", "object"))
	}
	schema := value.ObjectAt(format, "schema")
	if schema == nil {
		return nil
	}
	// The model reads a format's description as it reads the schema's own.
	if about := text(format, "description"); about != "" && about != text(schema, "description") {
		schema = schema.Clone()
		schema.Set("description", joinLines([]string{about, text(schema, "description")}))
	}
	return namedSchema(text(format, "name"), schema)
}

// choices returns how many versions of the reply were asked for. They are all alike.
func choices(asked value.Value) int { return int(min(max(value.As[float64](asked), 1), maxChoices)) }

func (c chatExchange) respond(w http.ResponseWriter, reply Reply) {
	head := object{"id": reply.id("chatcmpl", 0), "object": "chat.completion", "created": created, "model": text(c.body, "model")}
	usage := object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
	message, deltas, finish := c.message(reply)
	each := func(choice object) (all []object) {
		for i := range choices(value.At(c.body, "n")) {
			all = append(all, choice.with(object{"index": i, "logprobs": nil}))
		}
		return all
	}
	if !value.As[bool](c.body, "stream") {
		sendJSON(w, http.StatusOK, head.with(object{"choices": each(object{"message": message, "finish_reason": finish}), "usage": usage}))
		return
	}
	head["object"] = "chat.completion.chunk"
	var chunks []object
	send := func(delta object, finish any) {
		for _, choice := range each(object{"delta": delta, "finish_reason": finish}) {
			chunks = append(chunks, head.with(object{"choices": []object{choice}}))
		}
	}
	for _, delta := range deltas {
		send(delta, nil)
	}
	send(object{}, finish)
	if value.As[bool](c.body, "stream_options", "include_usage") {
		chunks = append(chunks, head.with(object{"choices": []object{}, "usage": usage}))
	}
	sendEvents(w, chunks)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// message returns a reply whole, the same in pieces, and why it ended.
func (c chatExchange) message(reply Reply) (message object, deltas []object, finish string) {
	field := "content"
	if reply.Refused {
		field = "refusal"
	}
	message, finish = object{"role": "assistant", "content": nil, "refusal": nil}, "stop"
	deltas = []object{message.with(nil)}
	if reply.Text != "" || len(reply.Calls) == 0 {
		message[field], deltas[0][field] = reply.Text, ""
	}
	for _, piece := range pieces(reply.Text) {
		deltas = append(deltas, object{field: piece})
	}
	var calls []object
	for i, call := range reply.Calls {
		function := object{"name": call.Name, "arguments": call.Arguments}
		if value.At(c.body, "functions") != nil { // the form before tools, which has room for one call
			message["function_call"], finish = function, "function_call"
			deltas = append(deltas, object{"function_call": function})
			break
		}
		whole := object{"id": reply.id("call", i), "type": "function", "function": function}
		calls = append(calls, whole)
		message["tool_calls"], finish = calls, "tool_calls"
		deltas = append(deltas, object{"tool_calls": []object{whole.with(object{"index": i, "function": function.with(object{"arguments": ""})})}})
		for _, piece := range pieces(call.Arguments) {
			deltas = append(deltas, object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if reply.Cut {
		finish = "length"
	}
	return message, deltas, finish
}

func (chatExchange) failure(status int, message string) object { return openAIFailure(status, message) }

func openAIFailure(status int, message string) object {
	kind, code := "invalid_request_error", ""
	switch {
	case status == http.StatusUnauthorized:
		code = "invalid_api_key"
	case status == http.StatusTooManyRequests:
		kind, code = "requests", "rate_limit_exceeded"
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": orNull(code)}}
}
