package harness_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/providers"
)

func ExampleLoad() {
	review, err := harness.Load("testdata/review", "review.md")
	if err != nil {
		log.Fatal(err)
	}
	var script providers.Script
	script.Reply("claude/review", providers.Cue{Text: "Looks fine."})

	trace, err := review.Run(context.Background(), script.Host(nil), map[string]any{"change": "a cache"})
	if err != nil {
		log.Fatal(err)
	}
	for _, turn := range trace.Turns() {
		fmt.Printf("%s: %q -> %q\n", turn.Conversation(), turn.Request, turn.Response)
	}
	// Output: claude/review: "Review this change: a cache" -> "Looks fine."
}
