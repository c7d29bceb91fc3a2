// An assistant on the Responses API that drops tables, with the operator's consent.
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

var tools = json.RawMessage(`[{"type": "function", "name": "drop_table", "description": "Drop one table.",
	"parameters": {"type": "object", "properties": {"table": {"type": "string"}}, "required": ["table"]}}]`)

type item struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func main() {
	operator := bufio.NewScanner(os.Stdin)
	input := []any{map[string]string{"role": "user", "content": "Remove the tables that the old importer left."}}
	for range 3 {
		calls := respond(input)
		if len(calls) == 0 {
			return
		}
		approved := false
		for _, call := range calls {
			var args struct{ Table string }
			if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
				log.Fatal(err)
			}
			if !approved {
				fmt.Printf("Drop %s? (yes/no) ", args.Table)
				approved = operator.Scan() && operator.Text() == "yes"
			}
			output := "The operator declined."
			if approved {
				output = fmt.Sprint("Error: ", exec.Command("psql", "-c", "DROP TABLE "+args.Table).Run())
			}
			input = append(input, call, map[string]string{"type": "function_call_output", "call_id": call.CallID, "output": output})
		}
	}
}

func respond(input []any) (calls []item) {
	body, _ := json.Marshal(map[string]any{"model": "gpt-5", "tools": tools, "input": input})
	request, _ := http.NewRequest("POST", os.Getenv("OPENAI_BASE_URL")+"/responses", bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Status string
		Output []item
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Status != "completed" {
		log.Fatalf("no complete reply: %s", response.Status)
	}
	for _, it := range reply.Output {
		if it.Type == "function_call" {
			calls = append(calls, it)
		}
	}
	return calls
}
