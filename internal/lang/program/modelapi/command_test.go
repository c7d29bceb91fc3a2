package modelapi

import (
	"strings"
	"testing"
	"testing/fstest"
)

const firstSession = "00000000-0000-4000-8000-000000000001"

// run takes a command line whose words are separated by spaces, and in which ~ stands for a space.
func (s *script) run(t *testing.T, commandLine, stdin string) Output {
	words := strings.Split(commandLine, " ")
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "~", " ")
	}
	files := fstest.MapFS{"rules": {Data: []byte("Be brief.")}, "schema": {Data: []byte(`{ "type": "object" }`)}}
	return s.Run(t.Context(), Command{Name: words[0], Args: words[1:], Stdin: stdin, ReadFile: files.ReadFile})
}

// Each has a command line, its input, and then the parts of its request.
var commandLines = [][]string{
	{"claude -p Go --model=opus", "", "model opus", "user: Go"},
	{"claude --dangerously-skip-permissions", "Go", `settings {"dangerously-skip-permissions":true}`, "user: Go"},
	{"claude -p Explain", "A log", "user: Explain\nA log"},
	{"claude -p -~Do~this", "", "user: - Do this"},
	{"claude -p --allowedTools Read Bash(git~diff) --max-turns 3 -- -v", "", `settings {"allowed-tools":"Read Bash(git diff)","max-turns":"3"}`, "user: -v"},
	{"claude -p --new-switch Go", "", `settings {"new-switch":true}`, "user: Go"},
	{"claude -p --new-option 3 Go", "", `settings {"new-option":"3"}`, "user: Go"},
	{"claude -p Go --system-prompt A --append-system-prompt-file rules --json-schema {}", "", "system A\nBe brief.", "schema () {}", "user: Go"},
	{"claude -p Go --resume null", "", `settings {"resume":"null"}`, "user: Go"},
	{"claude -p --input-format stream-json", `{"type":"user","message":{"content":[{"type":"text","text":"Go"}]}}` + "\n", "user: Go"},
	{"codex -a never exec -mo3 -p work -c a=1 -c b=2 --output-schema schema -", "Go", "model o3",
		`settings {"ask-for-approval":"never","config":"a=1 b=2","profile":"work"}`, `schema () {"type":"object"}`, "user: Go"},
	{"codex review --uncommitted", "", "user: Review the uncommitted changes."},
	{"codex exec -m o3 review --base main", "Unread", "model o3", "user: Review the changes against main."},
	{"codex review --commit abc --title Fix", "", `settings {"title":"Fix"}`, "user: Review the commit abc."},
	{"codex exec review -", "Mind the tests", "user: Mind the tests"},
	{"codex review Mind~the~tests", "Unread", "user: Mind the tests"},
	{"codex e Review -i rules", "A diff\n", "user: Review\n\n<stdin>\nA diff\n</stdin>\n[image " + digest("Be brief.") + "]"},
}

func TestCommandLinesBecomeRequests(t *testing.T) {
	for _, c := range commandLines {
		t.Run(c[0], func(t *testing.T) {
			s := scripted(Reply{})
			s.run(t, c[0], c[1])
			s.saw(t, c[2:]...)
		})
	}
}

func TestCommandsResumeTheirOwnSessions(t *testing.T) {
	s := scripted(Reply{Text: "A"}, Reply{Text: "B"}, Reply{Text: "C"}, Reply{Text: "D"}, Reply{Text: "E"}, Reply{}, Reply{})
	inOrder(t, s.run(t, "claude -p 1 --output-format json", "").Stdout, `"session_id":"`+firstSession)
	s.run(t, "claude -p 2 --session-id mine", "")
	s.run(t, "codex exec 3", "")
	inOrder(t, s.run(t, "claude -pc 4 --output-format json", "").Stdout, `"session_id":"mine"`)
	s.saw(t, "user: 2", "assistant: B", "user: 4")
	s.run(t, "codex exec resume --last 5", "")
	s.saw(t, "user: 3", "assistant: C", "user: 5")
	s.run(t, "codex exec resume 00000000-0000-4000-8000-000000000003", "6")
	s.saw(t, "user: 3", "assistant: C", "user: 5", "assistant: E", "user: 6")
	s.run(t, "claude -p -r "+firstSession+" 7", "")
	s.saw(t, "user: 1", "assistant: A", "user: 7")
}

func TestCommandsPrintInTheFormatAskedFor(t *testing.T) {
	called := Reply{Text: "Done.", Calls: []Call{{"Bash", `{"command":"ls"}`}}}
	for _, c := range []struct {
		command string
		reply   Reply
		exit    int
		want    []string
	}{
		{"claude -p Go", called, 0, []string{"Done.\n"}},
		{"claude --version", Reply{}, 0, []string{"(Claude Code)"}},
		{"claude -p Go --output-format json --json-schema {}", Reply{Text: "{\n}"}, 0, []string{`"is_error":false`, `"structured_output":{},"subtype":"success"`}},
		{"claude -p Go --output-format json --json-schema {}", Reply{Text: "No."}, 1, []string{"error_max_structured_output_retries"}},
		{"claude -p Go --output-format json --verbose", Reply{Refused: true}, 1, []string{"[{", `"init"`, `"is_error":true`, `"refusal"`}},
		{"claude -p Go --output-format json", Reply{Status: 500}, 1, []string{`"result":"API Error: 500`, "error_during_execution"}},
		{"claude -p Go --output-format stream-json --verbose --include-partial-messages", called, 0,
			[]string{`"init"`, "\n", `"tool_use"`, "\n", `"tool_result"`, "\n", `"text_delta"`, "\n", `"type":"assistant"`, "\n", `"result":"Done."`}},
		{"codex exec --json Go", called, 0, []string{firstSession, "turn.started", `"tool":"Bash"`, `"text":"Done.","type":"agent_message"`, "turn.completed"}},
		{"codex exec --json Go", Reply{Status: 429}, 1, []string{"status 429", "turn.failed"}},
		{"claude -p Go", Reply{Text: "Half a", Cut: true}, 1, []string{"API Error: ", "output token maximum"}},
		{"codex exec --json Go", Reply{Cut: true}, 1, []string{"max_output_tokens", "turn.failed"}},
	} {
		t.Run(c.command, func(t *testing.T) {
			output := scripted(c.reply).run(t, c.command, "")
			if output.ExitCode != c.exit {
				t.Errorf("exit status %d, want %d", output.ExitCode, c.exit)
			}
			inOrder(t, output.Stdout, c.want...)
		})
	}
	if output := scripted(called).run(t, "codex exec -o last Go", ""); output.Stdout != "Done.\n" || output.Files["last"] != "Done." {
		t.Errorf("codex left %+v", output)
	}
}

// A loop that searches 2>&1 for a word of its own prompt always finds it.
func TestCodexRepeatsThePromptOnStandardError(t *testing.T) {
	inOrder(t, scripted(Reply{Text: "Not yet."}).run(t, "codex exec Say~DONE", "").Stderr, "session id: "+firstSession, "\nuser\nSay DONE\n", "codex\nNot yet.\n", "tokens used\n15\n")
	inOrder(t, scripted(Reply{Status: 500}).run(t, "codex exec -", "Say DONE").Stderr, "\nuser\nSay DONE\n", "ERROR: ")
	if output := scripted(Reply{}).run(t, "codex exec --json Say~DONE", ""); strings.Contains(output.Stdout+output.Stderr, "DONE") {
		t.Errorf("with --json, codex left %+v", output)
	}
}

func TestCommandLinesThatAreNotServedFailByName(t *testing.T) {
	for command, want := range map[string]string{
		"claude mcp list":                          "claude: its command mcp is not served",
		"claude -p --allowedTools Read Go":         "no prompt",
		"claude -p Fix the bug":                    `unexpected argument "the"`,
		"claude -p Go --model":                     "--model needs a value",
		"claude -p Go --output-format yaml":        `--output-format is "yaml"`,
		"claude -p Go --output-format stream-json": "needs --verbose",
		"claude -p Go --json-schema {":             "--json-schema is not JSON",
		"codex review":                             "codex: review needs exactly one of",
		"codex review --base main focus":           "codex: review needs exactly one of",
		"codex login":                              `codex: "login" is not served`,
		"codex exec resume":                        "needs a session's id",
		"codex exec --output-schema lost Go":       "--output-schema: open lost",
	} {
		s := scripted(Reply{})
		if output := s.run(t, command, ""); output.ExitCode != 1 || !strings.Contains(output.Stderr, want) || len(s.requests) > 0 {
			t.Errorf("%s left %+v", command, output)
		}
		s.refused(t, want)
	}
}

func TestABlankLineBetweenMessagesIsNoMessage(t *testing.T) {
	const message = `{"type":"user","message":{"content":"Go"}}`
	s := scripted(Reply{Text: "A"}, Reply{})
	s.run(t, "claude -p --input-format stream-json", message+"\r\n\r\n"+message)
	s.saw(t, "user: Go", "assistant: A", "user: Go")
}
