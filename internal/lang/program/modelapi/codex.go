package modelapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const codexVersion = "0.150.0"

var codexGrammar = grammar{
	aliases: map[string]string{
		"m": "model", "c": "config", "s": "sandbox", "p": "profile", "C": "cd", "i": "image", "o": "output-last-message",
		"a": "ask-for-approval", "V": "version", "h": "help", "experimental-json": "json", "yolo": "dangerously-bypass-approvals-and-sandbox",
	},
	none: strings.Fields(`json last all version help full-auto dangerously-bypass-approvals-and-sandbox skip-git-repo-check
		ephemeral oss search ignore-user-config ignore-rules uncommitted`),
	one: strings.Fields(`model config sandbox profile cd add-dir color output-schema output-last-message ask-for-approval
		enable disable local-provider base commit title`),
	many: []string{"image"},
}

// codexAction returns the subcommand that the words begin with, and the rest of them.
// It returns "" for one that is not served.
func codexAction(words []string) (action string, rest []string) {
	switch {
	case len(words) > 0 && words[0] == "review":
		return "review", words[1:]
	case len(words) == 0 || words[0] != "exec" && words[0] != "e", len(words) > 1 && (words[1] == "fork" || words[1] == "help"):
		return "", nil
	case len(words) > 1 && (words[1] == "resume" || words[1] == "review"):
		return words[1], words[2:]
	}
	return "exec", words[1:]
}

func (s *StandIn) runCodex(ctx context.Context, command Command) (Output, error) {
	args, err := codexGrammar.parse(command.Args, func(words []string) int {
		action, rest := codexAction(words)
		if action == "resume" {
			return 4 // exec resume ID PROMPT
		}
		return len(words) - len(rest) + 1
	})
	action, words := codexAction(args.words)
	switch {
	case err != nil:
		return Output{}, err
	case args.has("version"):
		return Output{Stdout: "codex-cli " + codexVersion + "\n"}, nil
	case action == "" || args.has("help"):
		return Output{}, fmt.Errorf("%.100q is not served; only exec, exec resume and review are", strings.Join(command.Args, " "))
	}
	var current session
	switch action {
	case "resume":
		current, words, err = s.resumeCodex(args, words)
	case "review":
		words, err = reviewWords(args, words)
		if err == nil && words[0] != "-" {
			command.Stdin = "" // a review reads it only when told to
		}
	}
	if err != nil {
		return Output{}, err
	}
	request, err := codexRequest(command, args)
	if err != nil {
		return Output{}, err
	}
	prompt, err := codexPrompt(command, args, strings.Join(words, " "))
	if err != nil {
		return Output{}, err
	}
	reply, err := s.converse(ctx, &current, request, prompt)
	if err != nil {
		return Output{}, err
	}
	return codexOutput(prompt, reply, current.id, args), nil
}

// resumeCodex takes the session's id, if there is one, off the front of words.
func (s *StandIn) resumeCodex(args arguments, words []string) (session, []string, error) {
	id := ""
	if !args.has("last") {
		if len(words) == 0 {
			return session{}, nil, errors.New("resume needs a session's id, or --last")
		}
		id, words = words[0], words[1:]
	}
	found, known := s.resume(Codex, id)
	if !known && id != "" {
		args.flags["resume"] = []string{id} // one from before the run is seen in the trace
	}
	return found, words, nil
}

// reviewWords returns the prompt of a review: its own, or one that says what its flags select.
func reviewWords(args arguments, words []string) ([]string, error) {
	for flag, subject := range map[string]string{"uncommitted": "uncommitted changes", "base": "changes against ", "commit": "commit "} {
		if args.has(flag) {
			words = append(words, "Review the "+subject+args.last(flag)+".")
			delete(args.flags, flag)
		}
	}
	if len(words) != 1 {
		return nil, errors.New("review needs exactly one of --uncommitted, --base, --commit and a prompt, or the real command would refuse it")
	}
	return words, nil
}

func codexRequest(command Command, args arguments) (Request, error) {
	request := Request{
		API: Codex, Model: args.last("model"),
		Settings: settings(args.object(), "model", "json", "color", "last", "image", "output-schema", "output-last-message"),
	}
	schema, err := args.file(command, "output-schema")
	if err == nil && args.has("output-schema") {
		request.Schema, err = parseSchema("output-schema", schema)
	}
	return request, err
}

func codexPrompt(command Command, args arguments, prompt string) (string, error) {
	if prompt == "" || prompt == "-" {
		prompt = command.Stdin
	} else if strings.TrimSpace(command.Stdin) != "" {
		prompt += "\n\n<stdin>\n" + strings.TrimSuffix(command.Stdin, "\n") + "\n</stdin>"
	}
	if strings.TrimSpace(prompt) == "" {
		return "", errNoPrompt
	}
	for _, paths := range args.flags["image"] {
		for path := range strings.SplitSeq(paths, ",") {
			data, err := command.ReadFile(path)
			if err != nil {
				return "", fmt.Errorf("--image: %w", err)
			}
			prompt += "\n" + attachment("image", digest(string(data)))
		}
	}
	return prompt, nil
}

// codexOutput puts the whole exchange on standard error, as the command does. A script
// that searches both streams therefore finds the words of its own prompt.
func codexOutput(prompt string, reply Reply, thread string, args arguments) (output Output) {
	transcript := fmt.Sprintf("OpenAI Codex v%s\n--------\nsession id: %s\n--------\nuser\n%s\n", codexVersion, thread, prompt)
	events := line(object{"type": "thread.started", "thread_id": thread}) + line(object{"type": "turn.started"})
	failure := ""
	if reply.Status != 0 {
		failure = fmt.Sprintf("unexpected status %d: %s", reply.Status, reply.Text)
	} else if reply.Cut { // the command takes an incomplete response for a broken stream
		failure = "stream disconnected before completion: max_output_tokens"
	}
	if failure != "" {
		events += line(object{"type": "error", "message": failure}) + line(object{"type": "turn.failed", "error": object{"message": failure}})
		output = Output{Stderr: transcript + "ERROR: " + failure + "\n", ExitCode: 1}
	} else {
		completed := func(i int, item object) string {
			return line(object{"type": "item.completed", "item": item.with(object{"id": fmt.Sprint("item_", i)})})
		}
		for i, call := range reply.Calls {
			events += completed(i, object{"type": "mcp_tool_call", "server": "tools", "tool": call.Name, "arguments": call.object(), "status": "completed"})
		}
		events += completed(len(reply.Calls), object{"type": "agent_message", "text": reply.Text}) +
			line(object{"type": "turn.completed", "usage": object{"input_tokens": inputTokens, "cached_input_tokens": 0, "output_tokens": outputTokens}})
		output = Output{Stdout: reply.Text + "\n", Stderr: fmt.Sprintf("%scodex\n%s\ntokens used\n%d\n", transcript, reply.Text, inputTokens+outputTokens)}
		if args.has("output-last-message") {
			output.Files = map[string]string{args.last("output-last-message"): reply.Text}
		}
	}
	if args.has("json") {
		output.Stdout, output.Stderr = events, ""
	}
	return output
}
