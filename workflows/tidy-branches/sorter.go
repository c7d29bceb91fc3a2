package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/openai/openai-go/v3"
)

const sorterRole = "You sort git branches. Name those that look finished or abandoned, and say whether you are sure."

// pickStale returns the branches that are worth a closer look.
func pickStale(ctx context.Context, client *openai.Client, base, branches string) ([]string, error) {
	message, err := complete(ctx, client, openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage(sorterRole),
			openai.UserMessage("Work is merged into " + base + ". The branches are:\n" + branches),
		},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: "candidates", Strict: openai.Bool(true), Schema: json.RawMessage(`{
				"type": "object", "additionalProperties": false, "required": ["stale", "sure"],
				"properties": {"stale": {"type": "array", "items": {"type": "string"}}, "sure": {"type": "boolean"}}}`)},
		}},
	})
	if err != nil {
		return nil, err
	}
	var candidates struct {
		Stale []string
		Sure  bool
	}
	if err := json.Unmarshal([]byte(message.Content), &candidates); err != nil {
		return nil, fmt.Errorf("the list of candidates is not JSON: %w", err)
	}
	if !candidates.Sure {
		return nil, nil
	}
	return slices.DeleteFunc(candidates.Stale, func(branch string) bool { return branch == base }), nil
}

// complete returns the model's message, unless it is a refusal or only a part of one.
func complete(ctx context.Context, client *openai.Client, params openai.ChatCompletionNewParams) (*openai.ChatCompletionMessage, error) {
	params.Model = model
	completion, err := client.Chat.Completions.New(ctx, params)
	switch {
	case err != nil:
		return nil, err
	case len(completion.Choices) == 0:
		return nil, errors.New("the model gave no reply")
	case completion.Choices[0].Message.Refusal != "":
		return nil, fmt.Errorf("the model refused: %s", completion.Choices[0].Message.Refusal)
	case completion.Choices[0].FinishReason == "length":
		return nil, errors.New("the model's reply was cut off")
	}
	return &completion.Choices[0].Message, nil
}
