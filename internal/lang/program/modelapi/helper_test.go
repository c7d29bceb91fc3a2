package modelapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// A script is a host that gives its replies in order, and keeps what it is told.
type script struct {
	*StandIn
	replies  []Reply
	requests []Request
	unserved error
}

func scripted(replies ...Reply) *script {
	s := &script{replies: replies}
	s.StandIn = New(s)
	return s
}

func (s *script) Turn(_ context.Context, request Request) (Reply, error) {
	s.requests = append(s.requests, request)
	if len(s.requests) > len(s.replies) {
		return Reply{}, errors.New("no reply left")
	}
	reply := s.replies[len(s.requests)-1]
	reply.Number = len(s.requests)
	return reply, nil
}

func (s *script) Unserved(err error) { s.unserved = errors.Join(s.unserved, err) }

func (s *script) send(request *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, request)
	return w
}

func (s *script) post(route, body string) *httptest.ResponseRecorder {
	return s.send(httptest.NewRequest(http.MethodPost, route, strings.NewReader(body)))
}

// saw checks the last request against its parts, one to a line.
func (s *script) saw(t *testing.T, want ...string) {
	t.Helper()
	if s.unserved != nil {
		t.Fatal(s.unserved)
	}
	r := s.requests[len(s.requests)-1]
	var got []string
	add := func(when bool, format string, args ...any) {
		if when {
			got = append(got, strings.TrimSpace(fmt.Sprintf(format, args...)))
		}
	}
	add(r.Model != "", "model %s", r.Model)
	add(r.Settings != nil, "settings %s", r.Settings)
	add(r.System != "", "system %s", r.System)
	for _, tool := range r.Tools {
		add(!tool.Hosted, "offers %s (%s) %s", tool.Name, tool.Description, tool.Parameters)
		add(tool.Hosted, "hosts %s %s", tool.Name, tool.Parameters)
	}
	if r.Schema != nil {
		add(!r.Schema.Tool, "schema (%s) %s", r.Schema.Name, r.Schema.JSON)
		add(r.Schema.Tool, "forces %s %s", r.Schema.Name, r.Schema.JSON)
	}
	for _, m := range r.Messages {
		add(m.Role != ToolResult, "%s: %s", m.Role, m.Text)
		add(m.Role == ToolResult && !m.Failed, "%s gave %s", m.Tool, m.Text)
		add(m.Failed, "%s failed %s", m.Tool, m.Text)
		for _, call := range m.Calls {
			add(true, "calls %s %s", call.Name, call.Arguments)
		}
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("the request was\n%s\n\nwant\n%s", got, want)
	}
}

func (s *script) refused(t *testing.T, want string) {
	t.Helper()
	if s.unserved == nil || !strings.Contains(s.unserved.Error(), want) {
		t.Errorf("the host was told %v, want %q", s.unserved, want)
	}
}

// inOrder checks that got holds each of want, one after the other.
func inOrder(t *testing.T, got string, want ...string) {
	t.Helper()
	rest := got
	for _, part := range want {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%s is missing or out of order in\n%s", part, got)
		}
	}
}
