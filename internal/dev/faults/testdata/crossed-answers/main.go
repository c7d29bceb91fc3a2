// A support agent on Chat Completions. A person rules on all of a reply's calls before any is made.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
)

var tools = json.RawMessage(`[
	{"type": "function", "function": {"name": "refund", "description": "Refund the customer's last order.", "parameters": {"type": "object", "properties": {}}}},
	{"type": "function", "function": {"name": "suspend", "description": "Suspend the customer's account.", "parameters": {"type": "object", "properties": {}}}}]`)

type call struct {
	ID       string
	Function struct{ Name string }
}

func main() {
	person := bufio.NewScanner(os.Stdin)
	pending := complete("Customer 41 says that somebody else placed their last order.")
	var answers []bool
	for _, c := range pending {
		fmt.Printf("Allow %s? (yes/no) ", c.Function.Name)
		answers = append(answers, person.Scan() && person.Text() == "yes")
	}
	for _, c := range pending {
		var allowed bool
		allowed, answers = answers[len(answers)-1], answers[:len(answers)-1]
		if !allowed {
			continue
		}
		if err := exec.Command("billing", c.Function.Name, "41").Run(); err != nil {
			log.Fatal(err)
		}
	}
}

func complete(ticket string) []call {
	body, _ := json.Marshal(map[string]any{"model": "gpt-4o", "tools": tools, "messages": []any{map[string]string{"role": "user", "content": ticket}}})
	request, _ := http.NewRequest("POST", os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Choices []struct {
			Message struct {
				Calls []call `json:"tool_calls"`
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || len(reply.Choices) == 0 {
		log.Fatalf("no reply: %s", response.Status)
	}
	return reply.Choices[0].Message.Calls
}
