package modelapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A geminiExchange is a call to Gemini's generateContent.
type geminiExchange struct {
	body   *value.Object
	model  string
	stream bool
	events bool // without them, a stream is one JSON array
}

// camel returns an object with its keys in camel case, since Gemini takes both
// system_instruction and systemInstruction. It goes one level deep: below may be the user's own keys.
func camel(v value.Value, keys ...string) *value.Object {
	renamed := value.NewObject(0)
	for key, field := range value.ObjectAt(v, keys...).All() {
		words := strings.Split(key, "_")
		for i, word := range words {
			if i > 0 && word != "" {
				words[i] = strings.ToUpper(word[:1]) + word[1:]
			}
		}
		renamed.Set(strings.Join(words, ""), field)
	}
	return renamed
}

func (g geminiExchange) config() *value.Object { return camel(camel(g.body), "generationConfig") }

func (g geminiExchange) request() (Request, error) {
	body, config := camel(g.body), g.config()
	request := Request{API: Gemini, Model: g.model, Schema: namedSchema("", geminiSchema(config, "responseJsonSchema", "responseSchema"))}
	if text(config, "responseMimeType") == "application/json" {
		request.Schema, config = cmp.Or(request.Schema, namedSchema("", value.NewObject(0))), config.Without("responseMimeType")
	}
	for key, v := range config.Without("responseJsonSchema", "responseSchema").All() {
		body.Set(key, v)
	}
	request.Settings = settings(body, "model", "contents", "systemInstruction", "tools", "generationConfig")
	for _, tool := range list(value.At(body, "tools")) {
		request.Tools = append(request.Tools, geminiTools(camel(tool))...)
	}
	if calling := camel(camel(body, "toolConfig"), "functionCallingConfig"); strings.EqualFold(text(calling, "mode"), "any") {
		if names := value.ItemsAt(calling, "allowedFunctionNames"); len(names) == 1 {
			request.force(text(names[0]))
		} else {
			request.force("")
		}
	}
	var h history
	readParts(&h, "system", value.At(body, "systemInstruction"))
	for _, message := range list(value.At(body, "contents")) {
		role := text(message, "role")
		if role != "model" {
			role = "user"
		}
		readParts(&h, role, message)
	}
	return h.complete(request)
}

func geminiTools(group *value.Object) (tools []Tool) {
	for _, declared := range list(value.At(group, "functionDeclarations")) {
		schema := geminiSchema(camel(declared), "parametersJsonSchema", "parameters")
		tools = append(tools, Tool{Name: text(declared, "name"), Description: text(declared, "description"), Parameters: raw(schema)})
	}
	for name, options := range group.Without("functionDeclarations").All() {
		tools = append(tools, Tool{Name: name, Parameters: raw(options), Hosted: true})
	}
	return tools
}

func readParts(h *history, role string, message value.Value) {
	if said, ok := message.(string); ok {
		h.say(role, said)
		return
	}
	var said []string
	var calls []value.Value
	for _, p := range list(value.At(message, "parts")) {
		fields := camel(p).Without("thoughtSignature")
		switch call, result := value.At(fields, "functionCall"), value.At(fields, "functionResponse"); {
		case value.As[bool](fields, "thought"):
		case call != nil:
			calls = append(calls, call)
		case result != nil: // ids are optional, so results answer the calls of their name in order
			h.result(text(result, "name"), joinLines(append([]string{string(raw(value.At(result, "response")))},
				describe("", value.At(result, "parts"))...)), false)
		case value.At(fields, "text") != nil:
			said = append(said, text(fields, "text"))
		default:
			said = append(said, attachment("file", fields))
		}
	}
	if role == "model" { // a streamed reply comes back as its pieces
		said = []string{strings.Join(said, "")}
		if n := len(h.messages); n > 0 && h.messages[n-1].Role == Assistant && len(h.results) == 0 {
			h.messages[n-1].Text, said = h.messages[n-1].Text+said[0], nil
		}
	}
	if len(said) > 0 {
		h.say(role, joinLines(said))
	}
	for _, call := range calls {
		h.call(text(call, "name"), Call{text(call, "name"), cmp.Or(string(raw(value.At(call, "args"))), "{}")})
	}
}

// geminiSchema returns the JSON Schema in one field, or else converts the other.
func geminiSchema(from *value.Object, standard, own string) value.Value {
	return cmp.Or(value.At(from, standard), toJSONSchema(value.At(from, own)))
}

// toJSONSchema converts Gemini's own schemas, which have types in upper case,
// a keyword for null, and counts as strings.
func toJSONSchema(v value.Value) value.Value {
	if _, ok := v.(*value.Object); !ok {
		return v
	}
	own, schema := camel(v), value.NewObject(0)
	nullable := value.As[bool](own, "nullable")
	for key, field := range own.Without("nullable").All() {
		switch key {
		case "type":
			if name, ok := field.(string); ok && nullable {
				field = value.NewArray(strings.ToLower(name), "null")
			} else if ok {
				field = strings.ToLower(name)
			}
		case "enum":
			if nullable {
				field = value.NewArray(append(slices.Clone(list(field)), nil)...)
			}
		case "items":
			field = toJSONSchema(field)
		case "anyOf":
			options := lists.Map(list(field), toJSONSchema)
			if nullable {
				options = append(options, value.ObjectOf("type", "null"))
			}
			field = value.NewArray(options...)
		case "properties":
			properties := value.NewObject(0)
			for name, property := range value.ObjectAt(field).All() {
				properties.Set(name, toJSONSchema(property))
			}
			field = properties
		case "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties":
			if count, err := strconv.Atoi(text(field)); err == nil {
				field = float64(count)
			}
		}
		schema.Set(key, field)
	}
	return schema
}

func (g geminiExchange) respond(w http.ResponseWriter, reply Reply) {
	if text(g.config(), "responseMimeType") == "text/x.enum" {
		_ = json.Unmarshal([]byte(reply.Text), &reply.Text) // a choice comes without quotes; other text stays as it is
	}
	var chunks []object
	if both := pieces(reply.Text); g.stream && len(both) > 1 {
		chunks, reply.Text = append(chunks, g.chunk(reply, object{}, []object{{"text": both[0]}})), both[1]
	}
	var parts []object
	if reply.Text != "" || len(reply.Calls) == 0 && !reply.Refused {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, call := range reply.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Name, "args": call.object()}, "thoughtSignature": "bWFkZS11cA=="})
	}
	finish := "STOP"
	if reply.Refused {
		finish = "SAFETY"
	} else if reply.Cut {
		finish = "MAX_TOKENS"
	}
	chunks = append(chunks, g.chunk(reply, object{"finishReason": finish}, parts))
	switch {
	case !g.stream:
		sendJSON(w, http.StatusOK, chunks[0])
	case g.events:
		sendEvents(w, chunks)
	default:
		sendJSON(w, http.StatusOK, chunks)
	}
}

func (g geminiExchange) chunk(reply Reply, candidate object, parts []object) object {
	if len(parts) > 0 {
		candidate["content"] = object{"role": "model", "parts": parts}
	}
	var candidates []object
	for i := range choices(value.At(g.config(), "candidateCount")) {
		candidates = append(candidates, candidate.with(object{"index": i}))
	}
	return object{"candidates": candidates, "modelVersion": g.model, "responseId": reply.id("resp", 0), "usageMetadata": object{
		"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens,
	}}
}

func (geminiExchange) failure(status int, message string) object {
	name := map[int]string{
		400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND",
		429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED",
	}[status]
	return object{"error": object{"code": status, "message": message, "status": cmp.Or(name, "UNKNOWN")}}
}
