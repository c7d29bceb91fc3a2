package modelapi

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A responsesExchange is a call to OpenAI's Responses.
type responsesExchange struct {
	standIn *StandIn
	body    *value.Object
	input   []value.Value // with all that it refers to filled in
}

func (r *responsesExchange) request() (Request, error) {
	input, found, err := r.standIn.recall(r.body)
	if err != nil {
		return Request{}, err
	}
	r.input = input
	format, rest := value.At(r.body, "text", "format"), r.body.Without(found...)
	rest.Set("text", value.ObjectAt(r.body, "text").Without("format"))
	request := Request{
		API: Responses, Model: text(r.body, "model"), Schema: openAISchema(text(format, "type"), format),
		Settings: settings(rest, "model", "input", "instructions", "tools"),
	}
	for _, tool := range value.ItemsAt(r.body, "tools") {
		if kind := text(tool, "type"); kind == "function" || kind == "custom" {
			request.Tools = append(request.Tools, openAIFunction(tool))
		} else {
			request.Tools = append(request.Tools, hostedTool(tool))
		}
	}
	if name := text(r.body, "tool_choice", "name"); name != "" || text(r.body, "tool_choice") == "required" {
		request.force(name)
	}
	var h history
	h.say("system", content(value.At(r.body, "instructions")))
	for _, item := range input {
		switch kind := text(item, "type"); kind {
		case "", "message":
			h.say(text(item, "role"), content(value.At(item, "content")))
		case "function_call", "custom_tool_call":
			h.call(text(item, "call_id"), Call{text(item, "name"), cmp.Or(text(item, "arguments"), text(item, "input"))})
		case "function_call_output", "custom_tool_call_output":
			h.result(text(item, "call_id"), content(value.At(item, "output")), false)
		case "reasoning":
		default:
			h.say("user", attachment(kind, value.ObjectAt(item).Without("id")))
		}
	}
	return h.complete(request)
}

func (r *responsesExchange) respond(w http.ResponseWriter, reply Reply) {
	started := object{
		"id": reply.id("resp", 0), "object": "response", "created_at": created, "model": text(r.body, "model"),
		"status": "in_progress", "output": []object{}, "error": nil, "incomplete_details": nil, "usage": nil,
		"instructions": value.At(r.body, "instructions"), "previous_response_id": value.At(r.body, "previous_response_id"),
		"tools": value.NewArray(value.ItemsAt(r.body, "tools")...), "tool_choice": cmp.Or[any](value.At(r.body, "tool_choice"), "auto"),
		"parallel_tool_calls": value.At(r.body, "parallel_tool_calls") != false, "metadata": object{},
		"text": cmp.Or[any](value.At(r.body, "text"), value.ObjectOf("format", value.ObjectOf("type", "text"))),
	}
	status, details := "completed", any(nil)
	if reply.Cut {
		status, details = "incomplete", object{"reason": "max_output_tokens"}
	}
	out := output{items: []object{}, events: []object{
		{"type": "response.created", "response": started}, {"type": "response.in_progress", "response": started},
	}}
	r.write(&out, reply, status)
	response := started.with(object{"status": status, "incomplete_details": details, "output": out.items, "usage": object{
		"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
		"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
	}})
	r.standIn.remember(r.body, r.input, response)
	if !value.As[bool](r.body, "stream") {
		sendJSON(w, http.StatusOK, response)
		return
	}
	events := slices.Concat(out.events, []object{{"type": "response." + status, "response": response}})
	for i, event := range events {
		event["sequence_number"] = i
	}
	sendEvents(w, events)
}

func (r *responsesExchange) write(out *output, reply Reply, status string) {
	// A model that reasons puts that first, which trips a program that reads output[0].
	if effort := text(r.body, "reasoning", "effort"); effort != "" && effort != "none" {
		item := object{"type": "reasoning", "id": reply.id("rs", 0), "summary": []object{}, "encrypted_content": "made-up"}
		out.add(item, nil, nil)
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		out.addMessage(reply, status)
	}
	for i, call := range reply.Calls {
		kind, field := "function_call", "arguments"
		if slices.ContainsFunc(value.ItemsAt(r.body, "tools"), func(tool value.Value) bool {
			return text(tool, "type") == "custom" && text(tool, "name") == call.Name
		}) {
			kind, field = "custom_tool_call", "input"
		}
		item := object{"type": kind, "id": reply.id("fc", i), "call_id": reply.id("call", i), "name": call.Name, field: call.Arguments, "status": status}
		out.add(item, object{field: "", "status": "in_progress"}, streamed("response."+kind+"_"+field, field, call.Arguments, object{"name": call.Name}))
	}
}

// An output is a response's items, and the events that would stream them.
type output struct{ items, events []object }

// add appends an item. As the stream starts it, it has the fields of blank.
func (o *output) add(item, blank object, events []object) {
	index := len(o.items)
	o.items = append(o.items, item)
	o.events = append(o.events, object{"type": "response.output_item.added", "output_index": index, "item": item.with(blank)})
	for _, event := range events {
		o.events = append(o.events, event.with(object{"output_index": index, "item_id": item["id"]}))
	}
	o.events = append(o.events, object{"type": "response.output_item.done", "output_index": index, "item": item})
}

func (o *output) addMessage(reply Reply, status string) {
	kind, field, part := "output_text", "text", object{"annotations": []object{}, "logprobs": []object{}}
	if reply.Refused {
		kind, field, part = "refusal", "refusal", object{}
	}
	part = part.with(object{"type": kind, field: reply.Text})
	item := object{"type": "message", "id": reply.id("msg", 0), "role": "assistant", "status": status, "content": []object{part}}
	o.add(item, object{"content": []object{}, "status": "in_progress"}, slices.Concat(
		[]object{{"type": "response.content_part.added", "content_index": 0, "part": part.with(object{field: ""})}},
		streamed("response."+kind, field, reply.Text, object{"content_index": 0, "logprobs": []object{}}),
		[]object{{"type": "response.content_part.done", "content_index": 0, "part": part}},
	))
}

// streamed returns the events that send one field in pieces and then whole.
func streamed(name, field, whole string, common object) (events []object) {
	for _, piece := range pieces(whole) {
		events = append(events, common.with(object{"type": name + ".delta", "delta": piece}))
	}
	return append(events, common.with(object{"type": name + ".done", field: whole}))
}

func (*responsesExchange) failure(status int, message string) object {
	return openAIFailure(status, message)
}
