package modelapi

import (
	"net/http"
	"testing"
)

// The real SDKs read these replies in internal/dev/clients.
func TestRepliesComeInEachAPIsOwnForm(t *testing.T) {
	const streamGenerate = "/v1beta/models/flash:streamGenerateContent"
	calls, cutCall := Reply{Calls: []Call{{"f", `{"a":1}`}, {"g", ""}}}, Reply{Cut: true, Calls: []Call{{"f", `{"a":`}}}
	for name, c := range map[string]struct {
		route, fields string
		reply         Reply
		want          []string
	}{
		"chat text":             {chat, `"n":2`, Reply{Text: "<é>"}, []string{`"finish_reason":"stop","index":0`, `"content":"<é>"`, `"index":1`, `"total_tokens":15`}},
		"chat calls":            {chat, "", calls, []string{`"tool_calls"`, `"content":null`, `"arguments":"{\"a\":1}"`, `"call_1_1"`, `"arguments":"{}"`, `"call_1_2"`}},
		"chat function":         {chat, `"functions":[]`, calls, []string{`"finish_reason":"function_call"`, `"function_call":{"arguments"`}},
		"chat refusal":          {chat, "", Reply{Refused: true}, []string{`"content":null,"refusal":"I can't`}},
		"chat cut":              {chat, "", cutCall, []string{`"length"`, `"arguments":"{\"a\":"`}},
		"chat failure":          {chat, "", Reply{Status: 429}, []string{`"code":"rate_limit_exceeded","message":"Too Many Requests"`}},
		"chat stream":           {chat, `"stream":true,"stream_options":{"include_usage":true}`, Reply{Text: "ééé!"}, []string{`"role"`, `"éé"`, `"é!"`, `"stop"`, `"choices":[]`, `"usage"`, "[DONE]"}},
		"chat forced":           {chat, `"tools":[{"function":{"name":"f","parameters":{}}}],"tool_choice":{"function":{"name":"f"}}`, Reply{Text: "{}"}, []string{`"content":null`, `"arguments":"{}","name":"f"`}},
		"responses cut":         {respond, `"stream":true`, Reply{Text: "ab", Cut: true}, []string{"response.created", `"delta":"a"`, `"delta":"b"`, "event: response.incomplete", `"max_output_tokens"`}},
		"responses call":        {respond, `"reasoning":{"effort":"low"}`, calls, []string{`"type":"reasoning"`, `"call_id":"call_1_1"`, `"call_id":"call_1_2"`}},
		"responses custom tool": {respond, `"tools":[{"type":"custom","name":"f"}]`, Reply{Calls: []Call{{"f", "ls"}}}, []string{`"input":"ls"`, `"custom_tool_call"`}},
		"responses refusal":     {respond, "", Reply{Refused: true, Text: "No."}, []string{`{"refusal":"No.","type":"refusal"}`}},
		"messages thinking":     {messages, `"thinking":{"type":"enabled"}`, Reply{Text: "a"}, []string{`"type":"thinking"`, `"text":"a"`, `"end_turn"`}},
		"messages refusal":      {messages, "", Reply{Refused: true}, []string{`"content":[]`, `"stop_reason":"refusal"`}},
		"messages cut":          {messages, "", cutCall, []string{`"input":{}`, `"max_tokens"`}},
		"messages failure":      {messages, "", Reply{Status: 529, Text: "Busy."}, []string{`"message":"Busy.","type":"overloaded_error"`}},
		"messages stream": {messages, `"stream":true`, calls, []string{"event: message_start", `"input":{}`, `"partial_json":"{\"a"`, "content_block_stop",
			`"index":1`, `"stop_reason":"tool_use"`, `"output_tokens":5`, "event: message_stop"}},
		"gemini calls":   {generate, "", calls, []string{`{"args":{"a":1},"name":"f"}`, `"name":"g"`, `"STOP"`}},
		"gemini refusal": {generate, "", Reply{Refused: true}, []string{`[{"finishReason":"SAFETY"`}},
		"gemini choice":  {generate, `"generationConfig":{"responseMimeType":"text/x.enum"}`, Reply{Text: `"A"`}, []string{`"text":"A"`}},
		"gemini failure": {generate, "", Reply{Status: 503}, []string{`"code":503`, `"UNAVAILABLE"`}},
		"gemini events":  {streamGenerate + "?alt=sse", "", Reply{Text: "ab", Cut: true}, []string{"data: ", `"a"`, "\n\ndata: ", `"b"`, `"MAX_TOKENS"`}},
		"gemini array":   {streamGenerate, "", Reply{Text: "ab"}, []string{`[{"candidates"`, `"a"`, `,{"candidates"`, `"b"`}},
	} {
		t.Run(name, func(t *testing.T) {
			w := scripted(c.reply).post(c.route, hello(c.fields))
			if want := max(c.reply.Status, http.StatusOK); w.Code != want {
				t.Errorf("status %d, want %d", w.Code, want)
			}
			inOrder(t, w.Body.String(), c.want...)
		})
	}
}

// hello returns a request that all four APIs take.
func hello(fields string) string {
	if fields != "" {
		fields += ","
	}
	return `{` + fields + `"messages":[{"role":"user","content":"Hi"}],"input":"Hi","contents":"Hi"}`
}

func TestAReplyThatNoServiceCouldSendFailsTheRun(t *testing.T) {
	s := scripted(Reply{Calls: []Call{{"f", "7"}}}, Reply{Calls: []Call{{"shell", "{}"}}})
	s.post(messages, hello(""))
	s.refused(t, "arguments for f are not a JSON object")
	s.post(respond, hello(`"tools":[{"type":"shell"}]`))
	s.refused(t, "shell, which is one of the service's own tools")
}

func TestTheEndOfARunIsNoFaultOfTheRequest(t *testing.T) {
	s := scripted()
	if w := s.post(chat, hello("")); w.Code != http.StatusBadRequest || s.unserved != nil {
		t.Errorf("status %d, and the host was told %v", w.Code, s.unserved)
	}
}

func TestAReplyIsKnownWhenItComesBack(t *testing.T) {
	echo := Request{API: Messages, Schema: &Schema{Name: "f", Tool: true}}.Echo(Reply{Text: `{"b": 1, "a": 2}`})
	for arguments, want := range map[string]bool{`{"a":2,"b":1}`: true, `{"a":2,"b":2}`: false} {
		if got := echo.Equal(Message{Role: Assistant, Calls: []Call{{"f", arguments}}}); got != want {
			t.Errorf("%+v equals %s: %t", echo, arguments, got)
		}
	}
	if (Message{Role: User, Text: "{ }"}).Equal(Message{Role: User, Text: "{}"}) {
		t.Error("an edit to a prompt went unseen")
	}
}
