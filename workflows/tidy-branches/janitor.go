package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
)

const (
	janitorRole = "You tidy git branches. Look at a branch's unmerged commits before you delete it, and end with a short summary."
	maxRounds   = 4
)

// A janitor is the agent that looks into the candidates.
type janitor struct {
	client  *openai.Client
	answers *bufio.Scanner
	base    string
	stale   []string
	deleted []string
}

func branchTool(name, description string) openai.ChatCompletionToolUnionParam {
	return openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name: name, Description: openai.String(description),
		Parameters: openai.FunctionParameters{
			"type": "object", "required": []string{"branch"},
			"properties": map[string]any{"branch": map[string]any{"type": "string"}},
		},
	})
}

// work returns the agent's summary.
func (j *janitor) work(ctx context.Context) (string, error) {
	params := openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage(janitorRole),
			openai.UserMessage("The candidates are: " + strings.Join(j.stale, ", ")),
		},
		Tools: []openai.ChatCompletionToolUnionParam{
			branchTool("unmerged_commits", "List the commits that only this branch has."),
			branchTool("delete_branch", "Delete a branch, if the user agrees."),
		},
	}
	for range maxRounds {
		message, err := complete(ctx, j.client, params)
		if err != nil {
			return "", err
		}
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			result, err := j.use(ctx, call.Function.Name, call.Function.Arguments)
			if err != nil {
				result = "Error: " + err.Error()
			}
			params.Messages = append(params.Messages, openai.ToolMessage(result, call.ID))
		}
	}
	return "", fmt.Errorf("the agent was not done after %d rounds", maxRounds)
}

func (j *janitor) use(ctx context.Context, tool, arguments string) (string, error) {
	var args struct{ Branch string }
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		return "", err
	}
	if !slices.Contains(j.stale, args.Branch) || slices.Contains(j.deleted, args.Branch) {
		return "", fmt.Errorf("%q is not a candidate", args.Branch)
	}
	switch tool {
	case "unmerged_commits":
		return git(ctx, "log", "--oneline", j.base+".."+args.Branch)
	case "delete_branch":
		return j.delete(ctx, args.Branch)
	}
	return "", fmt.Errorf("there is no tool %q", tool)
}

func (j *janitor) delete(ctx context.Context, branch string) (string, error) {
	fmt.Printf("Delete %s? (yes/no) ", branch)
	if !j.answers.Scan() || strings.TrimSpace(j.answers.Text()) != "yes" {
		return "The user wants to keep it.", nil
	}
	if _, err := git(ctx, "branch", "-D", "--", branch); err != nil {
		return "", err
	}
	j.deleted = append(j.deleted, branch)
	return "Deleted.", nil
}
