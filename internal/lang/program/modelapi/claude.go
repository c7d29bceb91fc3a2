package modelapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

var claudeGrammar = grammar{
	aliases: map[string]string{
		"p": "print", "c": "continue", "r": "resume", "d": "debug", "n": "name", "w": "worktree", "v": "version", "h": "help",
		"allowedTools": "allowed-tools", "disallowedTools": "disallowed-tools",
	},
	none: strings.Fields(`print continue verbose version help bare fork-session dangerously-skip-permissions strict-mcp-config
		allow-dangerously-skip-permissions include-partial-messages no-session-persistence disable-slash-commands replay-user-messages`),
	one: strings.Fields(`model fallback-model output-format input-format json-schema system-prompt system-prompt-file
		append-system-prompt append-system-prompt-file permission-mode permission-prompt-tool max-turns max-budget-usd
		max-thinking-tokens effort session-id settings setting-sources agent agents plugin-dir debug-file name`),
	optional: strings.Fields("resume debug worktree from-pr"),
	many:     strings.Fields("allowed-tools disallowed-tools tools add-dir mcp-config betas file"),
}

var claudeSubcommands = strings.Fields("agents auth config doctor install mcp plugin setup-token update")

// runClaude serves claude with or without -p, since it prints whenever it has no terminal.
func (s *StandIn) runClaude(ctx context.Context, command Command) (Output, error) {
	if len(command.Args) > 0 && slices.Contains(claudeSubcommands, command.Args[0]) {
		return Output{}, fmt.Errorf("its command %s is not served; only a prompt is", command.Args[0])
	}
	args, err := claudeGrammar.parse(command.Args, func([]string) int { return 1 })
	if err != nil {
		return Output{}, err
	}
	if args.has("version") {
		return Output{Stdout: "2.1.0 (Claude Code)\n"}, nil
	}
	var current session
	if args.has("resume") || args.has("continue") {
		var known bool
		if current, known = s.resume(Claude, args.last("resume")); known {
			delete(args.flags, "resume") // one from before the run stays, to be seen in the trace
		}
	}
	if args.has("fork-session") || args.has("session-id") {
		current.id = args.last("session-id")
	}
	request, err := claudeRequest(command, args)
	if err != nil {
		return Output{}, err
	}
	prompts, err := claudePrompts(command, args)
	if err != nil {
		return Output{}, err
	}
	var events []object
	for _, prompt := range prompts {
		reply, err := s.converse(ctx, &current, request, prompt)
		if err != nil {
			return Output{}, err
		}
		for _, event := range claudeEvents(request, reply, args) {
			events = append(events, event.with(object{"session_id": current.id}))
		}
	}
	return claudeOutput(events, args), nil
}

func claudeRequest(command Command, args arguments) (request Request, err error) {
	switch format := args.last("output-format"); {
	case args.has("help"):
		return request, errors.New("--help is not served")
	case !slices.Contains([]string{"", "text", "json", "stream-json"}, format):
		return request, fmt.Errorf("--output-format is %q; it must be text, json or stream-json", format)
	case format == "stream-json" && !args.has("verbose"):
		return request, errors.New("--output-format stream-json needs --verbose, or the real command would refuse it")
	}
	system, err := args.file(command, "system-prompt-file")
	if err != nil {
		return request, err
	}
	appended, err := args.file(command, "append-system-prompt-file")
	if err != nil {
		return request, err
	}
	request = Request{
		API: Claude, Model: args.last("model"),
		System: joinLines([]string{args.last("system-prompt"), system, args.last("append-system-prompt"), appended}),
		Settings: settings(args.object(), "print", "model", "json-schema", "output-format", "input-format", "verbose", "debug", "debug-file",
			"include-partial-messages", "continue", "session-id", "system-prompt", "system-prompt-file", "append-system-prompt", "append-system-prompt-file"),
	}
	if args.has("json-schema") {
		request.Schema, err = parseSchema("json-schema", args.last("json-schema"))
	}
	return request, err
}

// claudePrompts returns one prompt, or for a stream of input one for each message.
func claudePrompts(command Command, args arguments) (prompts []string, err error) {
	if args.last("input-format") != "stream-json" {
		prompts = []string{joinLines(append(args.words, command.Stdin))}
	} else {
		for input := range strings.Lines(strings.TrimSpace(command.Stdin)) {
			if strings.TrimSpace(input) == "" {
				continue
			}
			event, err := value.Parse(input)
			if err != nil || text(event, "type") != "user" {
				return nil, fmt.Errorf("only user messages are served as input, and it got %.100q", input)
			}
			prompts = append(prompts, content(value.At(event, "message", "content")))
		}
	}
	if len(prompts) == 0 || slices.ContainsFunc(prompts, func(p string) bool { return strings.TrimSpace(p) == "" }) {
		return nil, errNoPrompt
	}
	return prompts, nil
}

// claudeEvents returns all that one turn would stream. The command runs its
// tools itself, so a call comes with an empty result and before the text.
func claudeEvents(request Request, reply Reply, args arguments) []object {
	model := cmp.Or(request.Model, "default")
	events := []object{{
		"type": "system", "subtype": "init", "model": model, "cwd": ".", "tools": []string{}, "mcp_servers": []object{},
		"permissionMode": cmp.Or(args.last("permission-mode"), "default"),
	}}
	say := func(part Reply) {
		message, stream := anthropicMessage(model, part, false)
		if args.has("include-partial-messages") {
			for _, event := range stream {
				events = append(events, object{"type": "stream_event", "event": event, "parent_tool_use_id": nil})
			}
		}
		events = append(events, object{"type": "assistant", "message": message, "parent_tool_use_id": nil})
	}
	if len(reply.Calls) > 0 {
		say(Reply{Number: reply.Number, Calls: reply.Calls})
		var results []object
		for i := range reply.Calls {
			results = append(results, object{"type": "tool_result", "tool_use_id": reply.id("toolu", i), "content": ""})
		}
		events = append(events, object{"type": "user", "message": object{"role": "user", "content": results}, "parent_tool_use_id": nil})
		reply.Calls = nil
	}
	if reply.Status != 0 {
		reply.Text = fmt.Sprintf("API Error: %d %s", reply.Status, reply.Text)
	}
	say(reply)
	return append(events, claudeResult(request, reply))
}

const claudeCutOff = "API Error: Claude's response exceeded the output token maximum."

func claudeResult(request Request, reply Reply) object {
	result := object{
		"type": "result", "subtype": "success", "is_error": reply.Refused, "result": reply.Text, "stop_reason": anthropicStopReason(reply),
		"num_turns": 1, "duration_ms": 1000, "duration_api_ms": 1000, "total_cost_usd": 0.01, "usage": anthropicUsage(),
		"modelUsage": object{}, "permission_denials": []object{},
	}
	failed := object{"is_error": true, "errors": []string{reply.Text}}
	switch {
	case reply.Status != 0:
		return result.with(failed).with(object{"subtype": "error_during_execution"})
	case request.Schema == nil && reply.Cut: // the command never passes on half a reply
		return result.with(object{"is_error": true, "result": claudeCutOff, "api_error": "max_output_tokens"})
	case request.Schema == nil || reply.Refused:
		return result
	case reply.Cut || !json.Valid([]byte(reply.Text)):
		return result.with(failed).with(object{"subtype": "error_max_structured_output_retries"})
	}
	return result.with(object{"structured_output": json.RawMessage(reply.Text)})
}

func claudeOutput(events []object, args arguments) (output Output) {
	result := events[len(events)-1]
	switch format := args.last("output-format"); {
	case format == "stream-json":
		output.Stdout = strings.Join(lists.Map(events, func(event object) string { return line(event) }), "")
	case format == "json" && args.has("verbose"):
		output.Stdout = line(events)
	case format == "json":
		output.Stdout = line(result)
	default:
		output.Stdout = strings.TrimSuffix(fmt.Sprint(result["result"]), "\n") + "\n"
	}
	if result["is_error"] == true {
		output.ExitCode = 1
	}
	return output
}
