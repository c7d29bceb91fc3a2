package modelapi

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

const (
	chat     = "/v1/chat/completions"
	respond  = "/v1/responses"
	messages = "/v1/messages"
	generate = "/v1beta/models/flash:generateContent"
)

var requests = map[string]struct {
	route, body string
	want        []string
}{
	"chat with parts": {"/openai/deployments/d/chat/completions?api-version=1", `{"model":"m","temperature":0,"stream":false,"user":"u-81","stop":[],
			"messages":[{"role":"developer","content":"A"},{"role":"system","content":[{"type":"text","text":"B"}]},
			{"role":"user","name":"Ann","content":[{"type":"text","text":"Look."},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA","detail":"low"}},
			{"type":"file","file":{"filename":"a.pdf","file_data":"BBBB"}}]},{"role":"system","content":"C"}],
			"response_format":{"type":"json_schema","json_schema":{"name":"s","description":"D","schema":{"type":"object"}}}}`,
		[]string{"model m", `settings {"temperature":0}`, "system A\nB", `schema (s) {"type":"object","description":"D"}`,
			"user: Ann: Look.", "[image image/png sha256:63c1dd951ffe low]", "[file a.pdf sha256:4a8d8134f29b]", "system: C"}},
	"chat results in the order of their calls": {chat, `{"tool_choice":"required","tools":[{"type":"function","function":{"name":"f","description":"F","parameters":{}}}],
			"messages":[{"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"f","arguments":"1"}},{"id":"b","function":{"name":"g","arguments":"2"}}]},
			{"role":"tool","tool_call_id":"b","content":"two"},{"role":"tool","tool_call_id":"a","content":"one"}]}`,
		[]string{`settings {"tool_choice":"required"}`, "offers f (F) {}", "forces f {}", "assistant:", "calls f 1", "calls g 2", "f gave one", "g gave two"}},
	"chat before tools": {chat, `{"functions":[{"name":"f"}],"response_format":{"type":"json_object"},
			"messages":[{"role":"assistant","function_call":{"name":"f","arguments":"{}"}},{"role":"function","name":"f","content":"x"}]}`,
		[]string{"offers f ()", `schema () {"type":"object"}`, "assistant:", "calls f {}", "f gave x"}},
	"responses": {"/responses", `{"instructions":"A","previous_response_id":"from-props","text":{"verbosity":"low","format":{"type":"json_schema","name":"s","schema":{}}},
			"tools":[{"type":"web_search"},{"type":"mcp","server_label":"wiki","authorization":"secret"}],
			"input":[{"role":"system","content":"B"},{"role":"user","content":[{"type":"input_file","file_id":"file-1"}]},{"type":"reasoning","id":"r"},
			{"type":"message","id":"m","role":"assistant","content":[{"type":"output_text","text":"Wait."}]},
			{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":[{"type":"input_text","text":"x"}]}]}`,
		[]string{`settings {"previous_response_id":"from-props","text":{"verbosity":"low"}}`, "system A\nB", `hosts web_search {"type":"web_search"}`,
			`hosts wiki {"type":"mcp","server_label":"wiki"}`, "schema (s) {}", "user: [file file-1]", "assistant: Wait.", "calls f {}", "f gave x"}},
	"messages": {"/messages?beta=true", `{"system":[{"type":"text","text":"A","cache_control":{"type":"ephemeral"}}],"thinking":{"type":"adaptive"},
			"output_config":{"effort":"low","format":{"schema":{"title":"T"}}},
			"messages":[{"role":"user","content":[{"type":"document","source":{"type":"text","data":"Terms."}},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Hm."},{"type":"tool_use","id":"a","name":"f","input":{"b":1, "a":2}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"x"},{"type":"text","text":"Again."}]}]}`,
		[]string{`settings {"output_config":{"effort":"low"},"thinking":{"type":"adaptive"}}`, "system A", `schema (T) {"title":"T"}`,
			"user: [document Terms.]", "[image image/png sha256:63c1dd951ffe]", "assistant:", `calls f {"b":1,"a":2}`, "f failed x", "user: Again."}},
	"messages with Vercel's tool for the schema": {messages, `{"tool_choice":{"type":"any"},"tools":[{"name":"f","input_schema":{}},{"name":"json","input_schema":{}}],
			"messages":[{"role":"user","content":"Hi"}]}`,
		[]string{`settings {"tool_choice":{"type":"any"}}`, "offers f () {}", "offers json () {}", "forces json {}", "user: Hi"}},
	"gemini's own schemas": {generate, `{"contents":{"parts":{"text":"Hi"}},"system_instruction":{"parts":[{"text":"A"}]},
			"generation_config":{"top_k":1,"response_mime_type":"application/json","response_schema":{"type":"OBJECT","properties":{
			"type":{"type":"STRING","enum":["A"],"nullable":true},"a_b":{"type":"ARRAY","max_items":"2","items":{"anyOf":[{"type":"INTEGER"}]}}}}}}`,
		[]string{"model flash", `settings {"topK":1}`, "system A", `schema () {"type":"object","properties":{"type":{"type":["string","null"],"enum":["A",null]},` +
			`"a_b":{"type":"array","maxItems":2,"items":{"anyOf":[{"type":"integer"}]}}}}`, "user: Hi"}},
	"gemini with a streamed reply in its history": {generate, `{"tools":[{"googleSearch":{}},{"functionDeclarations":[{"name":"f","parameters":{"type":"OBJECT"}}]}],
			"contents":[{"role":"user","parts":[{"inline_data":{"mime_type":"image/png","data":"AAAA"}}]},{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"Wa"}]},
			{"role":"model","parts":[{"text":"it."},{"functionCall":{"name":"f"},"thoughtSignature":"x"}]},{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"a_b":1}}}]}]}`,
		[]string{"model flash", "hosts googleSearch {}", `offers f () {"type":"object"}`, "user: [file image/png sha256:63c1dd951ffe]", "assistant: Wait.", "calls f {}", `f gave {"a_b":1}`}},
}

func TestRequestsLoseTheirFormatAndNothingElse(t *testing.T) {
	for name, c := range requests {
		t.Run(name, func(t *testing.T) {
			s := scripted(Reply{})
			s.post(c.route, c.body)
			s.saw(t, c.want...)
		})
	}
}

func TestResponsesFillInWhatTheyReferTo(t *testing.T) {
	s := scripted(Reply{Calls: []Call{{"f", ""}}}, Reply{Text: "Done."}, Reply{}, Reply{Text: "One."}, Reply{})
	s.post(respond, `{"instructions":"Once.","input":"Go."}`)
	s.post(respond, `{"previous_response_id":"resp_1_1","input":[{"type":"function_call_output","call_id":"call_1_1","output":"x"}]}`)
	s.saw(t, "user: Go.", "assistant:", "calls f {}", "f gave x")
	s.post(respond, `{"store":false,"input":[{"type":"item_reference","id":"msg_2_1"}]}`)
	s.saw(t, "assistant: Done.")
	inOrder(t, s.send(httptest.NewRequest(http.MethodGet, respond+"/resp_2_1", nil)).Body.String(), `"text":"Done."`)

	inOrder(t, s.post("/v1/conversations", `{"items":[{"role":"user","content":"Zero."}]}`).Body.String(), `"id":"conv_1"`)
	s.post(respond, `{"conversation":"conv_1","input":"1"}`)
	s.post(respond, `{"conversation":{"id":"conv_1"},"input":"2"}`)
	s.saw(t, "user: Zero.", "user: 1", "assistant: One.", "user: 2")

	s.post(respond, `{"previous_response_id":"resp_3_1","input":"More."}`)
	s.refused(t, `"resp_3_1", which this run has not stored`)
}

func TestAThreadOfMessagesHoldsItsHistoryAndSetup(t *testing.T) {
	s := scripted(Reply{Calls: []Call{{"f", ""}}}, Reply{})
	s.post(messages, hello(`"thread":{"type":"create"},"system":"A","tools":[{"name":"f","input_schema":{}}]`))
	s.post(messages, `{"thread":{"type":"continue","previous_message_id":"msg_1_1"},
		"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1_1","content":"x"}]}]}`)
	s.saw(t, "system A", "offers f () {}", "user: Hi", "assistant:", "calls f {}", "f gave x")
	s.post(messages, hello(`"thread":{"type":"continue","previous_message_id":"lost"}`))
	s.refused(t, `"lost", which this run has not stored`)
}

func TestWhatIsNotServedFailsByName(t *testing.T) {
	for _, c := range [][4]string{
		{"POST", "/v1/messages/count_tokens", "{}", "POST /v1/messages/count_tokens: counting tokens is not served"},
		{"POST", "/v1/responses/input_tokens", "{}", "counting tokens is not served"},
		{"POST", "/v1beta/models/flash:countTokens", "{}", "counting tokens is not served"},
		{"GET", "/v1/models", "", "GET /v1/models: listing models is not served"},
		{"POST", "/v1/embeddings", "{}", "making embeddings is not served"},
		{"POST", "/v1beta/models/imagen:predict", "{}", "this route is not served"},
		{"POST", "/v1/threads/t/messages", "{}", "this route is not served"},
		{"GET", chat, "", "this route is not served"},
		{"CONNECT", "service.test:443", "", "a request to service.test:443: a run reaches no real service"},
		{"POST", "http://service.test" + chat, `{"messages":[{"role":"user"}]}`, "a request to service.test"},
		{"POST", chat, "{", "the body is not JSON"},
		{"POST", chat, "[]", "not a JSON object"},
		{"POST", chat, `{"model":"m"}`, "no messages"},
		{"POST", messages, `{"max_tokens":1,"messages":[]}`, "no messages"},
		{"POST", chat, `{"messages":[{"role":"human"}]}`, `the role "human"`},
		{"POST", chat, `{"messages":[{"role":"tool","tool_call_id":"a"}]}`, `"a" answers no call`},
		{"POST", messages, `{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f"}]},{"role":"user","content":"Hi"}]}`, "the call to f has no result"},
	} {
		s := scripted()
		w := s.send(httptest.NewRequest(c[0], c[1], strings.NewReader(c[2])))
		s.refused(t, c[3])
		if w.Code != http.StatusBadRequest || len(s.requests) > 0 {
			t.Errorf("%q gave status %d and %d turns", c, w.Code, len(s.requests))
		}
	}
}

func TestCompressedBodies(t *testing.T) {
	send := func(encoding, text string, times int) *script {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		fmt.Fprint(w, text)
		testkit.Check(t, w.Close())
		s, request := scripted(Reply{}), httptest.NewRequest(http.MethodPost, respond, bytes.NewReader(bytes.Repeat(packed.Bytes(), times)))
		request.Header.Set("Content-Encoding", encoding)
		s.send(request)
		return s
	}
	send("gzip", `{"input":"Hi"}`, 1).saw(t, "user: Hi")
	send("gzip", strings.Repeat(" ", 1<<20), 65).refused(t, "larger than the limit of 64 MiB")
	send("deflate", "{}", 1).refused(t, "cannot read the body")
	send("zstd", "{}", 1).refused(t, "compressed with zstd")
}
