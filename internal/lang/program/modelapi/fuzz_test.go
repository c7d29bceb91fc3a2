package modelapi

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// replyOf makes each sort of reply from a text.
func replyOf(said string, sort uint8) Reply {
	reply := Reply{Text: said, Refused: sort&1 != 0, Cut: sort&2 != 0}
	if sort&4 != 0 {
		reply.Calls = []Call{{"f", said}}
	}
	if sort&8 != 0 {
		reply = Reply{Text: said, Status: http.StatusTooManyRequests}
	}
	return reply
}

// agreesWith checks that the same input was read the same way twice, into requests that a trace can hold.
func (s *script) agreesWith(t *testing.T, again *script) {
	t.Helper()
	if diff := cmp.Diff(s.requests, again.requests); diff != "" {
		t.Errorf("it is read in two ways: %s", diff)
	}
	for _, r := range s.requests {
		texts := []json.RawMessage{r.Settings}
		for _, tool := range r.Tools {
			texts = append(texts, tool.Parameters)
		}
		if r.Schema != nil {
			texts = append(texts, r.Schema.JSON)
		}
		for _, text := range texts {
			if text != nil && (!json.Valid(text) || !utf8.Valid(text)) {
				t.Errorf("the request holds %q, which is not JSON", text)
			}
		}
	}
}

func FuzzAnyBodyGetsAnAnswer(f *testing.F) {
	f.Add(`{"stream":true,"n":1e9,"messages":[1,{"role":"user","content":[null,[]]}],"tools":[0],"input":[null,{}],"contents":[{"parts":[1]}]}`, "{", uint8(4))
	f.Add(`{"stream":true,"messages":[{"role":"user"}],"input":"a","contents":"a","tool_choice":[],"text":[]}`, `{"a":"\xff"}`, uint8(6))
	for _, r := range requests {
		f.Add(r.body, "{}", uint8(0))
		f.Add(`{"stream":true,`+r.body[1:], `{"a":1}`, uint8(4))
	}
	f.Fuzz(func(t *testing.T, body, said string, sort uint8) {
		for _, route := range []string{chat, respond, messages, generate, "/v1beta/models/flash:streamGenerateContent?alt=sse"} {
			s, again := scripted(replyOf(said, sort)), scripted(replyOf(said, sort))
			w := s.post(route, body)
			if again.post(route, body).Body.String() != w.Body.String() {
				t.Errorf("%s answers in two ways", route)
			}
			s.agreesWith(t, again)
			if (w.Code == http.StatusBadRequest) != (s.unserved != nil) || s.unserved == nil && len(s.requests) != 1 {
				t.Errorf("%s: status %d after %d turns, and the host was told %v", route, w.Code, len(s.requests), s.unserved)
			}
			if !isJSONOrEvents(w.Body.String()) {
				t.Errorf("%s sent %q", route, w.Body)
			}
		}
	})
}

func isJSONOrEvents(text string) bool {
	events := 0
	for line := range strings.Lines(text) {
		if data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok && data != "[DONE]" {
			if events++; !json.Valid([]byte(data)) {
				return false
			}
		}
	}
	return events > 0 || json.Valid([]byte(text))
}

func FuzzAnyCommandLineIsServedOrRefused(f *testing.F) {
	for i, c := range commandLines {
		_, args, _ := strings.Cut(c[0], " ")
		f.Add(args, c[1], "{}", uint8(i))
	}
	f.Add("-pc Go --output-format stream-json --verbose --include-partial-messages --json-schema {}", "", "{}", uint8(4))
	f.Add("-p --input-format stream-json", `{"type":"user","message":{"content":"Go"}}`+"\n"+`{"type":"user"}`, "", uint8(0))
	f.Add("exec resume --last --json -o out -- Go", "", "Done.", uint8(4))
	f.Fuzz(func(t *testing.T, args, stdin, said string, sort uint8) {
		for _, name := range []string{"claude ", "codex "} {
			reply := replyOf(said, sort)
			s, again := scripted(reply, reply), scripted(reply, reply)
			output := s.run(t, name+args, stdin)
			if diff := cmp.Diff(output, again.run(t, name+args, stdin)); diff != "" {
				t.Errorf("%sanswers in two ways: %s", name, diff)
			}
			s.agreesWith(t, again)
			switch version := output.Stdout != "" && output.ExitCode == 0; {
			case s.unserved != nil && (output.ExitCode == 0 || output.Stderr == ""):
				t.Errorf("%sis refused, and gives %+v", name, output)
			case s.unserved == nil && len(s.requests) == 0 && !version:
				t.Errorf("%stakes no turn, and the host is not told", name)
			}
			for _, r := range s.requests {
				if strings.TrimSpace(r.Messages[len(r.Messages)-1].Text) == "" {
					t.Errorf("%stakes a turn with no prompt", name)
				}
			}
		}
	})
}
