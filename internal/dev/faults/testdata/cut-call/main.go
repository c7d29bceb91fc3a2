// An agent on the Messages API that edits a wiki.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"os/exec"
)

var tools = json.RawMessage(`[{"name": "save_page", "description": "Replace the text of a page.", "input_schema":
	{"type": "object", "properties": {"title": {"type": "string"}, "text": {"type": "string"}}, "required": ["title", "text"]}}]`)

type reply struct {
	Content    json.RawMessage
	StopReason string `json:"stop_reason"`
}

func main() {
	messages := []any{map[string]any{"role": "user", "content": "Bring the onboarding page up to date."}}
	for range 4 {
		r := create(messages)
		var blocks []struct {
			Type, ID string
			Input    struct{ Title, Text string }
		}
		if err := json.Unmarshal(r.Content, &blocks); err != nil {
			log.Fatal(err)
		}
		var results []any
		for _, block := range blocks {
			if block.Type == "tool_use" {
				output, err := exec.Command("wiki", "save", block.Input.Title, block.Input.Text).CombinedOutput()
				results = append(results, map[string]any{"type": "tool_result", "tool_use_id": block.ID, "content": string(output), "is_error": err != nil})
			}
		}
		if len(results) == 0 {
			return
		}
		messages = append(messages, map[string]any{"role": "assistant", "content": r.Content}, map[string]any{"role": "user", "content": results})
	}
}

func create(messages []any) (r reply) {
	body, _ := json.Marshal(map[string]any{"model": "claude-sonnet-4-5", "max_tokens": 1024, "tools": tools, "messages": messages})
	request, _ := http.NewRequest("POST", os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", bytes.NewReader(body))
	request.Header.Set("X-Api-Key", os.Getenv("ANTHROPIC_API_KEY"))
	request.Header.Set("Anthropic-Version", "2023-06-01")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&r); err != nil || response.StatusCode != http.StatusOK {
		log.Fatalf("no reply: %s", response.Status)
	}
	return r
}
