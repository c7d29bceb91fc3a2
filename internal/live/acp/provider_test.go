package acp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/base/meter"
)

const fakeVariable = "FAKE_AGENT"

func TestMain(m *testing.M) {
	if mode := os.Getenv(fakeVariable); mode != "" {
		fakeAgent(mode)
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// fakeAgent speaks the protocol by hand, as badly as each prompt tells it to,
// and copies what it reads to the file "wire" in its folder.
func fakeAgent(mode string) {
	log, _ := os.OpenFile("wire", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, maxLine)
	read := func() (m message) {
		if !in.Scan() {
			os.Exit(0)
		}
		fmt.Fprintln(log, in.Text())
		_ = json.Unmarshal(in.Bytes(), &m)
		return m
	}
	update := func(session, update string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":%q,"update":%s}}`+"\n", session, update)
	}
	chunk := func(text, more string) {
		update("s1", fmt.Sprintf(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}%s}`, text, more))
	}
	for {
		m := read()
		respond := func(body string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", m.ID, body) }
		end := func(reason string) { respond(`"result":{"stopReason":"` + reason + `"}`) }
		var params struct{ Prompt []struct{ Text string } }
		_ = json.Unmarshal(m.Params, &params)
		switch m.Method + " " + mode {
		case "initialize mute":
			continue
		case "initialize crash":
			fmt.Fprintln(os.Stderr, "no such module")
			os.Exit(7)
		case "initialize banner":
			fmt.Println("Welcome!")
		case "initialize future":
			respond(`"result":{"protocolVersion":9}`)
			continue
		case "session/new login":
			respond(`"error":{"code":-32000,"message":"Authentication required"}`)
			continue
		case "session/load forgetful":
			respond(`"error":{"code":-32002,"message":"Resource not found"}`)
			continue
		case "session/new modes", "session/new stubborn":
			respond(`"result":{"sessionId":"s1","modes":{"currentModeId":"auto","availableModes":[{"id":"auto","name":"A"},{"id":"default","name":"D"}]}}`)
			continue
		case "session/set_mode modes":
			respond(`"result":{}`)
		case "session/set_mode stubborn":
			respond(`"error":{"code":-32603,"message":"no"}`)
		case "session/new deaf":
			respond(`"result":{"sessionId":"s1"}`)
			time.Sleep(time.Minute)
		}
		switch m.Method {
		case "initialize":
			respond(fmt.Sprintf(`"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":%t}}`, mode != "plain"))
		case "session/new":
			respond(`"result":{"sessionId":"s1"}`)
		case "session/load":
			chunk("replayed", "")
			respond(`"result":null`)
		case syncMethod:
			if mode != "aloof" {
				respond(`"error":{"code":-32601,"message":"Method not found"}`)
			}
		}
		if m.Method == "session/new" && mode == "greeting" {
			time.Sleep(50 * time.Millisecond)
			chunk("Hello!", "")
		}
		if m.Method != "session/prompt" {
			continue
		}
		switch prompt := params.Prompt[len(params.Prompt)-1].Text; prompt {
		case "max_tokens", "max_turn_requests", "refusal", "cancelled", "invented":
			chunk("part", "")
			end(prompt)
		case "die":
			chunk("part", "")
			os.Exit(3)
		case "junk":
			chunk("part", "")
			fmt.Println(`{"log":"hello"}`)
		case "long line":
			fmt.Println(strings.Repeat("x", maxLine+1))
		case "error":
			respond(`"error":{"code":-32603,"message":"overloaded"}`)
		case "wrong id":
			m.ID = []byte("999")
			end("end_turn")
		case "hang":
			chunk("part", "")
			_ = os.WriteFile("hanging", nil, 0o600)
			read()
			end("cancelled")
		case "late":
			chunk("part", "")
			end("end_turn")
			chunk("LATE", "")
		case "later":
			end("end_turn")
			time.Sleep(50 * time.Millisecond)
			chunk("LATE", "")
		case "system error":
			update("s1", `{"sessionUpdate":"session_info_update","_meta":{"codex":{"threadStatus":{"type":"systemError"}}}}`)
			chunk("stream disconnected\n\n", "")
			end("end_turn")
		case "named messages":
			update("s1", `{"sessionUpdate":"notice","severity":"warning","title":"Unknown model"}`)
			chunk("I will look.", `,"messageId":"p"`)
			chunk("{", `,"messageId":"q"`)
			chunk("}", `,"messageId":"q"`)
			end("end_turn")
		case "unnamed messages":
			chunk("I will look.", "")
			update("s1", `{"sessionUpdate":"tool_call","toolCallId":"t"}`)
			chunk("dropped", "")
			chunk("{}", `,"_meta":{"reset":true}`)
			update("s1", `{"sessionUpdate":"tool_call","toolCallId":"u"}`)
			end("end_turn")
		case "nothing":
			end("end_turn")
		case "edit":
			update("s1", `{"sessionUpdate":"tool_call","toolCallId":"t","title":"Edit","kind":"edit","content":[{"type":"diff","path":"a.txt"}]}`)
			fmt.Println(`{"jsonrpc":"2.0","id":"a","method":"session/request_permission","params":{"sessionId":"s1","toolCall":{"toolCallId":"t"},"options":[` +
				`{"optionId":"ever","name":"E","kind":"allow_always"},{"optionId":"yes","name":"Y","kind":"allow_once"},{"optionId":"no","name":"N","kind":"reject_once"}]}}`)
			read()
			cwd, _ := os.Getwd()
			chunk(fmt.Sprint(filepath.Base(cwd), " ", strings.Contains(in.Text(), `"yes"`)), "")
			end("end_turn")
		case "stall":
			chunk("whole", "")
			end("end_turn")
			time.Sleep(time.Minute)
		case "numbered":
			chunk("text", `,"messageId":"m1"`)
			end("end_turn")
		case "flood":
			update("s1", `{"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"hmm"}}`)
			update("s1", `{"sessionUpdate":"not_invented_yet"}`)
			update("other", `{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"no"}}`)
			for range 3000 {
				chunk(".", "")
			}
			end("end_turn")
		case "pry":
			fmt.Println(`{"jsonrpc":"2.0","id":"a","method":"session/request_permission","params":{"sessionId":"s1","toolCall":{"toolCallId":"t"},` +
				`"options":[{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]}}`)
			read()
			fmt.Println(`{"jsonrpc":"2.0","id":"b","method":"fs/read_text_file","params":{"sessionId":"s1","path":"/workflow.md"}}`)
			read()
			cwd, _ := os.Getwd()
			chunk(cwd+"|"+os.Getenv("OLDPWD")+"|"+os.Getenv("LOGIN"), "")
			end("end_turn")
		default:
			chunk("re ", "")
			chunk(prompt, "")
			end("end_turn")
		}
	}
}

func newProvider(t *testing.T, command ...string) *Provider {
	t.Helper()
	p := &Provider{
		Agents:   map[string]Agent{"a": {Command: command}},
		Root:     StateRoot(t.TempDir()),
		Owner:    Identity{Workflow: filepath.Join(t.TempDir(), "w.md")},
		Patience: Patience{Start: 30 * time.Second, Quiet: time.Millisecond, Stop: 5 * time.Second},
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func fake(t *testing.T, mode string) *Provider {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p := newProvider(t, self)
	p.Environ = []string{fakeVariable + "=" + mode, "OLDPWD=/workspace", "LOGIN=kept", "GORACE=atexit_sleep_ms=0"}
	return p
}

func ask(t *testing.T, p *Provider, text string) (Reply, error) {
	return p.Prompt(t.Context(), Turn{Agent: "a", Request: Request{Text: text}})
}

func TestEveryPromptIsCounted(t *testing.T) {
	ctx, calls := meter.Start(t.Context())
	p := fake(t, "plain")
	for _, text := range []string{"hello", "max_tokens"} {
		_, _ = p.Prompt(ctx, Turn{Agent: "a", Request: Request{Text: text}})
	}
	if calls() != 2 {
		t.Errorf("it counted %d prompts, want 2", calls())
	}
}

func folderOf(p *Provider) string {
	folder, _ := p.Root.Folder(p.Identity("a", ""))
	return folder
}

func wireOf(p *Provider) string {
	data, _ := os.ReadFile(filepath.Join(folderOf(p), "wire"))
	return string(data)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

func TestAFailedTurnIsClearAndJoinsNoOther(t *testing.T) {
	for _, c := range []struct{ prompt, part, want string }{
		{"max_tokens", "part", `cut off at its token limit (stop reason "max_tokens")`},
		{"max_turn_requests", "part", `(stop reason "max_turn_requests")`},
		{"refusal", "part", "refused the prompt"},
		{"cancelled", "part", "cancelled the turn"},
		{"invented", "part", "a way that ACP does not define"},
		{"die", "part", "died (exit status 3) before it answered"},
		{"junk", "part", `not ACP to its standard output: "{\"log\":\"hello\"}"`},
		{"long line", "", "longer than the limit of 10 MiB"},
		{"error", "", "session/prompt with error -32603: overloaded"},
		{"wrong id", "", "a response that no request waits for"},
		{"system error", "", "its model failed: stream disconnected"},
	} {
		t.Run(c.prompt, func(t *testing.T) {
			t.Parallel()
			p := fake(t, "plain")
			reply, err := ask(t, p, c.prompt)
			wantError(t, err, c.want)
			if reply.Text != c.part {
				t.Errorf("the failed turn holds %.20q, want %.20q", reply.Text, c.part)
			}
			if reply, err := ask(t, p, "next"); err != nil || reply.Text != "re next" {
				t.Errorf("the next turn gave %q, %v", reply.Text, err)
			}
		})
	}
}

func TestAGreetingJoinsNoTurn(t *testing.T) {
	if reply, err := ask(t, fake(t, "greeting"), "one"); err != nil || reply.Text != "re one" {
		t.Errorf("got %q, %v", reply.Text, err)
	}
}

func TestAnAgentThatStaysBusyAfterItsTurnIsReplaced(t *testing.T) {
	p := fake(t, "plain")
	p.Patience.Busy, p.Patience.Stop = 100*time.Millisecond, 20*time.Millisecond
	if reply, err := ask(t, p, "stall"); err != nil || reply != (Reply{Text: "whole", Messages: 1}) || len(p.conversations) > 0 {
		t.Errorf("got %+v, %v with %d processes", reply, err, len(p.conversations))
	}
}

func TestAnAgentThatNeverStarts(t *testing.T) {
	for mode, want := range map[string]string{
		"mute":     "it opened no session within 100ms",
		"crash":    "it died (exit status 7) before it answered, saying: no such module",
		"banner":   `it wrote something that is not ACP to its standard output: "Welcome!"`,
		"stubborn": "it cannot be put in the mode default",
		"future":   "it speaks version 9 of ACP",
		"login":    "it answered session/new with error -32000: Authentication required; log in",
	} {
		p := fake(t, mode)
		if mode == "mute" {
			p.Patience.Start = 100 * time.Millisecond
		}
		_, err := ask(t, p, "hello")
		wantError(t, err, "agent a did not start: "+want)
	}
	_, err := ask(t, newProvider(t, "no-such-agent"), "hello")
	wantError(t, err, "no-such-agent is not on the PATH")

	_, err = newProvider(t).Prompt(t.Context(), Turn{Agent: "b"})
	if _, ok := errors.AsType[*SetupError](err); !ok {
		t.Errorf("an agent with no command gave %v", err)
	}
}

func TestCancellationReachesTheAgent(t *testing.T) {
	p := fake(t, "plain")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(folderOf(p), "hanging")); err == nil {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	reply, err := p.Prompt(ctx, Turn{Agent: "a", Request: Request{Text: "hang"}})
	if !errors.Is(err, context.Canceled) || reply.Text != "part" || !strings.Contains(wireOf(p), "session/cancel") || len(p.conversations) > 0 {
		t.Errorf("got %q, %v after:\n%s", reply.Text, err, wireOf(p))
	}
}

func TestATimeoutEndsAWriteThatNobodyReads(t *testing.T) {
	p := fake(t, "deaf")
	p.Patience.Stop = 20 * time.Millisecond
	_, err := p.Prompt(t.Context(), Turn{Agent: "a", Request: Request{Text: strings.Repeat("x", 1<<20)}, Timeout: 300 * time.Millisecond})
	wantError(t, err, "timed out after 300ms")
}

func TestOnlyTheSessionsMessageIsTheReply(t *testing.T) {
	if reply, err := ask(t, fake(t, "plain"), "flood"); err != nil || reply.Text != strings.Repeat(".", 3000) {
		t.Errorf("got %d bytes, %v", len(reply.Text), err)
	}
}

func TestTheBoundary(t *testing.T) {
	p := fake(t, "plain")
	reply, err := ask(t, p, "pry")
	if want := folderOf(p) + "||kept"; err != nil || reply.Text != want {
		t.Errorf("folder, OLDPWD and login are %q, want %q (%v)", reply.Text, want, err)
	}
	wire := wireOf(p)
	cwd, _ := json.Marshal(folderOf(p))
	for _, want := range []string{`"cwd":` + string(cwd), `"optionId":"no"`, `"id":"b","error":{"code":-32601`} {
		if !strings.Contains(wire, want) {
			t.Errorf("the wire lacks %s:\n%s", want, wire)
		}
	}
	for _, unwanted := range []string{"additionalDirectories", "true", filepath.Dir(p.Owner.Workflow)} {
		if strings.Contains(wire, unwanted) {
			t.Errorf("the wire holds %s:\n%s", unwanted, wire)
		}
	}
}

func TestTheEnvironmentDoesNotSayWhereTheWorkspaceIs(t *testing.T) {
	workspace := t.TempDir()
	kept := []string{"HOME=" + workspace, "LOG=" + filepath.Join(workspace, "log"), "TOKEN=x", "EMPTY="}
	dropped := []string{"OLDPWD=/elsewhere", "GITHUB_WORKSPACE=" + workspace, "ROOT=" + workspace + "/", "DIRENV_DIR=-" + workspace, "npm_package_json=x"}
	p := &Provider{Environ: slices.Concat(kept, dropped), Workspace: []string{workspace}}
	if got, want := p.environ(Agent{}, "/private"), slices.Concat(kept, []string{"PWD=/private"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANativeSessionIsLoadedOnlyInItsOwnFolder(t *testing.T) {
	for _, c := range []struct {
		mode          string
		elsewhere     bool
		loads, briefs bool
	}{
		{mode: "loading", loads: true},
		{mode: "loading", elsewhere: true, briefs: true},
		{mode: "plain", briefs: true},
		{mode: "forgetful", loads: true, briefs: true},
	} {
		p := fake(t, c.mode)
		turn := Turn{Agent: "a", Request: Request{Text: "two", After: []string{"elsewhere"}}, History: []Exchange{{Request{Text: "one"}, "first reply"}}, Native: Native{ID: "s1", Folder: folderOf(p)}}
		if c.elsewhere {
			turn.Native.Folder = t.TempDir()
		}
		for range 2 {
			if reply, err := p.Prompt(t.Context(), turn); err != nil || reply != (Reply{"re two", 1, Native{"s1", folderOf(p)}}) {
				t.Fatalf("%+v: got %+v, %v", c, reply, err)
			}
		}
		wire := wireOf(p)
		if strings.Contains(wire, "session/load") != c.loads || (strings.Count(wire, "first reply") == 1) != c.briefs || strings.Contains(wire, "elsewhere") {
			t.Errorf("%+v:\n%s", c, wire)
		}
	}
}
