package modelapi

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

func text(v value.Value, keys ...string) string { return value.As[string](v, keys...) }

// list returns an array's items. Anything else but null counts as a list of one.
func list(v value.Value) []value.Value {
	switch v := v.(type) {
	case nil:
		return nil
	case *value.Array:
		return v.Items
	}
	return []value.Value{v}
}

func raw(v value.Value) json.RawMessage {
	if v == nil {
		return nil
	}
	return json.RawMessage(value.JSON(v))
}

func joinLines(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(t string) bool { return t == "" }), "\n")
}

// content returns the text of a string, or of a list of OpenAI's or Anthropic's parts.
func content(v value.Value) string { return joinLines(lists.Map(list(v), part)) }

func part(v value.Value) string {
	fields, ok := v.(*value.Object)
	if !ok {
		return value.String(v)
	}
	switch kind := text(v, "type"); kind {
	case "text", "input_text", "output_text":
		return text(v, "text")
	case "refusal":
		return text(v, "refusal")
	case "thinking", "redacted_thinking":
		return ""
	default:
		// A kind that we do not know is shown whole, so that a change to it is seen.
		return attachment(strings.TrimSuffix(strings.TrimPrefix(kind, "input_"), "_url"), fields.Without("type", "cache_control"))
	}
}

// attachment names an image, a file or the like by all that is said of it.
func attachment(kind string, about value.Value) string {
	return "[" + strings.Join(append([]string{cmp.Or(kind, "part")}, describe("", about)...), " ") + "]"
}

func describe(key string, v value.Value) (words []string) {
	switch v := v.(type) {
	case nil:
	case *value.Object:
		for key, field := range v.All() {
			if key == "data" && text(v, "type") == "text" {
				key = "text" // a plain document, which a reviewer can read
			}
			if key != "type" {
				words = append(words, describe(key, field)...)
			}
		}
	case *value.Array:
		for _, item := range v.Items {
			words = append(words, describe(key, item)...)
		}
	case string:
		if header, data, ok := strings.Cut(v, ","); ok && strings.HasPrefix(header, "data:") {
			return []string{strings.TrimSuffix(header[len("data:"):], ";base64"), digest(data)}
		}
		if key == "data" || key == "file_data" {
			return []string{digest(v)}
		}
		return []string{v}
	default:
		return []string{key + "=" + value.JSON(v)}
	}
	return words
}

func digest(data string) string {
	sum := sha256.Sum256([]byte(data))
	return fmt.Sprintf("sha256:%x", sum[:6])
}

// bookkeeping lists the fields that do not shape a reply. Several often hold a random id.
var bookkeeping = []string{
	"stream", "stream_options", "store", "background", "include", "metadata", "labels", "user", "safety_identifier",
	"prompt_cache_key", "prompt_cache_retention", "cache_control",
}

// settings returns what is left of a request once the named fields have been read.
func settings(body *value.Object, read ...string) json.RawMessage {
	rest := value.NewObject(0)
	for _, key := range slices.Sorted(slices.Values(body.Without(slices.Concat(read, bookkeeping)...).Keys())) {
		if v := value.At(body, key); !slices.Contains([]string{"null", "{}", "[]"}, value.JSON(v)) {
			rest.Set(key, v)
		}
	}
	if rest.Len() == 0 {
		return nil
	}
	return raw(rest)
}

// hostedTool is one that the service defines.
func hostedTool(tool value.Value) Tool {
	options := value.ObjectAt(tool).Without("cache_control", "authorization", "headers")
	return Tool{Name: cmp.Or(text(tool, "name"), text(tool, "server_label"), text(tool, "type")), Parameters: raw(options), Hosted: true}
}

// namedSchema falls back on the schema's own title, since not every API has a name for it.
func namedSchema(name string, schema value.Value) *Schema {
	if schema == nil {
		return nil
	}
	return &Schema{Name: cmp.Or(name, text(schema, "title")), JSON: raw(schema)}
}

// force notes that the reply must call a tool: the named one, or with no name any.
// If that leaves one tool, its parameters are the reply's schema.
func (r *Request) force(name string) {
	if name == "" && len(r.Tools) == 1 {
		name = r.Tools[0].Name
	}
	for _, tool := range r.Tools {
		if tool.Name == name && !tool.Hosted && tool.Parameters != nil {
			r.Schema = &Schema{Name: name, JSON: tool.Parameters, Tool: true}
		}
	}
}
