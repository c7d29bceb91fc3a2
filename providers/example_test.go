package providers_test

import (
	"context"
	"fmt"

	"github.com/rehearse/rehearse/providers"
)

func ExampleScript() {
	var script providers.Script
	script.Reply("claude/plan", providers.Cue{When: []string{"cache"}, Text: "Use a map."})
	recorder := providers.Recorder{Host: script.Host(nil)}

	prompt := providers.Prompt{Agent: "claude", Session: providers.Session{Name: "plan"}, Text: "Plan a cache."}
	reply, _ := recorder.Prompt(context.Background(), prompt)
	fmt.Println(reply.Text)
	_, err := recorder.Prompt(context.Background(), prompt)
	fmt.Println(err)
	// Output:
	// Use a map.
	// no reply for prompt 2 to claude/plan (1 scripted, 1 used). The prompt was:
	//   | Plan a cache.
}
