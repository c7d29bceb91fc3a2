// Command anthropic calls Messages from two goroutines, with a schema in a forced tool.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/anthropics/anthropic-sdk-go"
)

var client = anthropic.NewClient()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ask(system string) anthropic.MessageNewParams {
	return anthropic.MessageNewParams{
		Model: "claude-opus-5", MaxTokens: 1024, System: []anthropic.TextBlockParam{{Text: system}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Orders 7 and 8 are late."))},
	}
}

func streamed(request anthropic.MessageNewParams) (whole anthropic.Message, err error) {
	stream := client.Messages.NewStreaming(context.Background(), request)
	for stream.Next() {
		check(whole.Accumulate(stream.Current()))
	}
	return whole, stream.Err()
}

func tools(name, field, kind string) []anthropic.ToolUnionParam {
	schema := anthropic.ToolInputSchemaParam{Properties: map[string]any{field: map[string]any{"type": kind}}}
	return []anthropic.ToolUnionParam{anthropic.ToolUnionParamOfTool(schema, name)}
}

func main() {
	var title string
	var sorting struct{ Urgent bool }
	var both sync.WaitGroup
	both.Go(func() {
		reply, err := streamed(ask("You write titles."))
		check(err)
		title = reply.Content[0].Text
	})
	both.Go(func() {
		request := ask("You sort tickets.")
		request.Tools, request.ToolChoice = tools("sorting", "urgent", "boolean"), anthropic.ToolChoiceParamOfTool("sorting")
		reply, err := client.Messages.New(context.Background(), request)
		check(err)
		check(json.Unmarshal(reply.Content[0].Input, &sorting))
	})
	both.Wait()
	fmt.Printf("%s; urgent: %t\n", title, sorting.Urgent)

	support := ask("You answer politely.")
	support.Tools = tools("look_up", "id", "integer")
	reply, err := streamed(support)
	check(err)
	var results []anthropic.ContentBlockParamUnion
	for _, block := range reply.Content {
		if call, ok := block.AsAny().(anthropic.ToolUseBlock); ok {
			var order struct{ ID int }
			check(json.Unmarshal(call.Input, &order))
			results = append(results, anthropic.NewToolResultBlock(call.ID, fmt.Sprintf("order %d has shipped", order.ID), false))
		}
	}
	support.Messages = append(support.Messages, reply.ToParam(), anthropic.NewUserMessage(results...))
	reply, err = streamed(support)
	check(err)
	fmt.Println(reply.Content[0].Text)

	for range 3 {
		review, err := streamed(ask("You review."))
		if failure, ok := errors.AsType[*anthropic.Error](err); ok {
			fmt.Println("failed", failure.StatusCode)
		} else {
			fmt.Println(map[anthropic.StopReason]string{"refusal": "refused", "max_tokens": "cut"}[review.StopReason])
		}
	}
}
