package modelapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

// An object is JSON on its way out.
type object map[string]any

// with returns a copy that has more fields, or other values.
func (o object) with(more object) object {
	merged := maps.Clone(o)
	maps.Copy(merged, more)
	return merged
}

// line returns v as JSON and a line break.
func line(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only valid JSON is passed raw
	}
	return text.String()
}

// orNull makes null of an empty text.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func sendJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, line(v)) // a client that has gone needs no reply
}

// sendEvents sends server-sent events, and names those that have a type.
func sendEvents(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n", line(event))
	}
}

// pieces cuts a streamed text in two, so that a program which keeps only one
// piece of a stream goes wrong here as it would in real use.
func pieces(text string) []string {
	if text == "" {
		return nil
	}
	for i := range text {
		if i > 0 && i >= len(text)/2 {
			return []string{text[:i], text[i:]}
		}
	}
	return []string{text}
}
