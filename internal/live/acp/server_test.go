package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/providers"
)

func counting(string) (Script, error) {
	n := 0
	return func(_ context.Context, prompt Request) (string, error) {
		if n++; prompt.Text == "fail" {
			return "", errors.New("no such reply")
		}
		return fmt.Sprintf("%d:%s", n, prompt.Text), nil
	}, nil
}

// pipe gives a new server all its input at once, as a shell's pipe would.
func pipe(t *testing.T, root string, lines ...string) string {
	t.Helper()
	var out strings.Builder
	server := &Server{Begin: counting, Root: StateRoot(root)}
	if err := server.Serve(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func TestTheServerKeepsItsPlaceAcrossProcesses(t *testing.T) {
	root := t.TempDir()
	where := fmt.Sprintf(`"cwd":%q,"mcpServers":[]`, root)
	id := regexp.MustCompile(`"sessionId":"\w+"`).FindString(pipe(t, root, request("session/new", "{"+where+"}")))
	load := request("session/load", "{"+id+","+where+"}")
	prompt := func(text string) string {
		return request("session/prompt", `{`+id+`,"prompt":[{"type":"text","text":"`+text+`"}]}`)
	}
	pipe(t, root, load, prompt("a"))
	got := pipe(t, root, load, prompt("fail"), prompt("b"))
	if !regexp.MustCompile(`(?s)user_message_chunk.*"1:a".*"result".*no such reply.*"3:b".*end_turn`).MatchString(got) {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheServerAnswersBadRequests(t *testing.T) {
	for line, want := range map[string]string{
		"junk":                    "-32700",
		request("invented", "{}"): "-32601",
		request("session/new", `{"cwd":"here","mcpServers":[]}`):                  "cwd must be an absolute path",
		request("session/prompt", `{"sessionId":"x","prompt":[]}`):                "there is no session",
		request("session/load", `{"sessionId":"../x","cwd":"/","mcpServers":[]}`): "there is no session",
		request("session/prompt", `7`):                                            "-32602",
	} {
		if got := pipe(t, t.TempDir(), line); !strings.Contains(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", line, got, want)
		}
	}
}

const chunkLine = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"hi"}}}}`

func TestAReplyHasALimit(t *testing.T) {
	w := newWire(io.Discard)
	_ = w.begin("s", nil)
	w.heard.add("", strings.Repeat("x", providers.MaxText-len("hi")), false)
	w.filter(io.Discard, strings.NewReader(chunkLine+"\n"+chunkLine))
	if wantError(t, w.breach(), "limit of 16 MiB"); w.received() != providers.MaxText {
		t.Errorf("it kept %d bytes", w.received())
	}
}

func FuzzWire(f *testing.F) {
	f.Add(chunkLine)
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn"}}`)
	f.Fuzz(func(t *testing.T, output string) {
		w := newWire(io.Discard)
		_ = w.begin("s", nil)
		_, _ = w.Write([]byte(request("session/prompt", "{}")))
		w.end()
		w.filter(io.Discard, strings.NewReader(`{"jsonrpc":"2.0","id":1,"result":{}}`+"\n"+output))
		if len(w.heard.texts()) > 0 {
			t.Fatalf("%q joined a turn that had ended", w.heard.texts())
		}
	})
}

func TestTheServerLeavesTheModeOfTheStateRootAlone(t *testing.T) {
	root := t.TempDir()
	before, _ := os.Stat(root)
	pipe(t, root)
	if after, _ := os.Stat(root); after.Mode() != before.Mode() {
		t.Errorf("%v became %v", before.Mode(), after.Mode())
	}
	if out := pipe(t, "relative", request("initialize", `{"protocolVersion":1}`)); strings.Contains(out, `"loadSession":true`) {
		t.Errorf("with no usable root it promised to load sessions: %s", out)
	}
}
