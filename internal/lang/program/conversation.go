package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

// A conversation is what one agent has been sent, and has said. A program sends
// the whole history with each request, and a trace holds each message once.
type conversation struct {
	// threads holds the histories that no later turn has carried on, the latest last.
	// There are several when an agent works on a number of things by turns.
	threads []thread
	turns   int
}

// A thread is a history up to and including the reply to one turn.
type thread struct {
	messages []modelapi.Message
	turn     int
}

// next returns the messages of a request that are new, and says what became of the
// earlier ones unless they are all still there. What follows the last reply that is
// kept counts as new, so a retry shows its prompt again.
func (c *conversation) next(messages []modelapi.Message) (fresh []modelapi.Message, history string) {
	c.turns++
	if len(c.threads) == 0 {
		return messages, ""
	}
	last := len(c.threads) - 1
	for i, t := range slices.Backward(c.threads) {
		if len(t.messages) == 0 || shared(t.messages, messages) < len(t.messages) {
			continue
		}
		if c.threads = slices.Delete(c.threads, i, i+1); i < last {
			history = fmt.Sprintf("goes on from this agent's turn %d", t.turn)
		}
		return messages[len(t.messages):], history
	}
	return departure(c.threads[last].messages, messages)
}

// add notes a turn's history with its reply, if it got one.
func (c *conversation) add(messages []modelapi.Message, reply ...modelapi.Message) {
	c.threads = append(c.threads, thread{upToReply(slices.Concat(messages, reply)), c.turns})
}

func upToReply(messages []modelapi.Message) []modelapi.Message {
	for len(messages) > 0 && messages[len(messages)-1].Role != modelapi.Assistant {
		messages = messages[:len(messages)-1]
	}
	return messages
}

func shared(a, b []modelapi.Message) (n int) {
	for n < min(len(a), len(b)) && a[n].Equal(b[n]) {
		n++
	}
	return n
}

// departure describes messages that do not carry on from old.
func departure(old, messages []modelapi.Message) (fresh []modelapi.Message, history string) {
	if len(old) == 0 {
		return messages, ""
	}
	start := shared(old, messages)
	for resume := start + 1; resume < len(old); resume++ { // a window that has moved on
		if rest := len(old) - resume; shared(old[resume:], messages[start:]) == rest {
			return messages[start+rest:], fmt.Sprintf("dropped %s of %d", span(start, resume), len(old))
		}
	}
	kept := len(upToReply(old[:start]))
	fresh = messages[kept:]
	if len(upToReply(fresh)) > 0 {
		return fresh, fmt.Sprintf("rewrote %s of %d", span(kept, len(old)), len(old))
	}
	if kept == 0 {
		return fresh, "dropped " + words.Count(len(old), "message")
	}
	return fresh, fmt.Sprintf("dropped %s of %d", span(kept, len(old)), len(old))
}

func span(from, to int) string {
	if from+1 == to {
		return fmt.Sprintf("message %d", to)
	}
	return fmt.Sprintf("messages %d to %d", from+1, to)
}

// promptText writes messages as one text. Each has a heading, unless the user's is the only one.
func promptText(messages []modelapi.Message) string {
	if len(messages) == 1 && messages[0].Role == modelapi.User {
		return messages[0].Text
	}
	var lines []string
	for _, m := range messages {
		switch {
		case m.Failed:
			lines = append(lines, "[error from "+m.Tool+"]")
		case m.Role == modelapi.ToolResult:
			lines = append(lines, "[result of "+m.Tool+"]")
		default:
			lines = append(lines, "["+string(m.Role)+"]")
		}
		if m.Text != "" {
			lines = append(lines, m.Text)
		}
		for _, call := range m.Calls {
			lines = append(lines, "[call of "+call.Name+"] "+call.Arguments)
		}
	}
	return strings.Join(lines, "\n")
}
