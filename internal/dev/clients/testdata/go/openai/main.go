// Command openai calls Chat Completions from two goroutines, and streams Responses.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
)

const ticket = "Orders 7 and 8 are late."

var client = openai.NewClient()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ask(system string) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{
		Model:    "gpt-4.1",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system), openai.UserMessage(ticket)},
	}
}

func streamed(request openai.ChatCompletionNewParams) (openai.ChatCompletionChoice, error) {
	var whole openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(context.Background(), request)
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	if err := stream.Err(); err != nil {
		return openai.ChatCompletionChoice{}, err
	}
	return whole.Choices[0], nil
}

func object(name, kind string) map[string]any {
	return map[string]any{"type": "object", "properties": map[string]any{name: map[string]any{"type": kind}}}
}

func main() {
	var title string
	var sorting struct{ Urgent bool }
	var both sync.WaitGroup
	both.Go(func() {
		stream := client.Responses.NewStreaming(context.Background(), responses.ResponseNewParams{
			Model: "gpt-4.1", Instructions: openai.String("You write titles."), Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(ticket)},
		})
		for stream.Next() {
			if event := stream.Current(); event.Type == "response.output_text.delta" {
				title += event.Delta
			}
		}
		check(stream.Err())
	})
	both.Go(func() {
		request := ask("You sort tickets.")
		request.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "sorting", Schema: object("urgent", "boolean")},
		}
		reply, err := client.Chat.Completions.New(context.Background(), request)
		check(err)
		check(json.Unmarshal([]byte(reply.Choices[0].Message.Content), &sorting))
	})
	both.Wait()
	fmt.Printf("%s; urgent: %t\n", title, sorting.Urgent)

	support := ask("You answer politely.")
	support.Tools = append(support.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name: "look_up", Description: openai.String("Finds an order."), Parameters: object("id", "integer"),
	}))
	reply, err := streamed(support)
	check(err)
	support.Messages = append(support.Messages, reply.Message.ToParam())
	for _, call := range reply.Message.ToolCalls {
		var order struct{ ID int }
		check(json.Unmarshal([]byte(call.Function.Arguments), &order))
		support.Messages = append(support.Messages, openai.ToolMessage(fmt.Sprintf("order %d has shipped", order.ID), call.ID))
	}
	reply, err = streamed(support)
	check(err)
	fmt.Println(reply.Message.Content)

	for range 3 {
		review, err := streamed(ask("You review."))
		if failure, ok := errors.AsType[*openai.Error](err); ok {
			fmt.Println("failed", failure.StatusCode)
		} else if review.Message.Refusal != "" {
			fmt.Println("refused")
		} else if review.FinishReason == "length" {
			fmt.Println("cut")
		}
	}
}
