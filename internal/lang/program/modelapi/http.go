package modelapi

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// maxBody is the most bytes in a request, once it is decompressed.
const maxBody = 64 << 20

// An exchange is one HTTP request in one API's format.
type exchange interface {
	request() (Request, error)
	// respond sends a reply that is no failure.
	respond(w http.ResponseWriter, reply Reply)
	failure(status int, message string) object
}

// ServeHTTP serves the four HTTP APIs.
func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	what := r.Method + " " + r.URL.Path
	var err error
	if own, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr); r.URL.Host != "" && (own == nil || r.URL.Host != own.String()) {
		what, err = "a request to "+r.URL.Host, errors.New("a run reaches no real service; the program must take its base URL from the environment, as the SDKs do by default")
	} else {
		err = s.serve(w, r)
	}
	if err != nil {
		// No client retries a 400, and each finds the message in this form.
		sendJSON(w, http.StatusBadRequest, anthropicFailure(http.StatusBadRequest, s.refuse(what, err)))
	}
}

func (s *StandIn) serve(w http.ResponseWriter, r *http.Request) error {
	route := path.Clean(r.URL.Path)
	if id := path.Base(route); r.Method == http.MethodGet && path.Base(path.Dir(route)) == "responses" {
		return s.sendStoredResponse(w, id)
	}
	open := s.opener(route, r.URL.Query())
	startsConversation := path.Base(route) == "conversations"
	if r.Method != http.MethodPost || open == nil && !startsConversation {
		return unservedRoute(route)
	}
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	if startsConversation {
		s.startConversation(w, body)
		return nil
	}
	ex := open(body)
	request, err := ex.request()
	if err != nil {
		return err
	}
	reply, err := s.turn(r.Context(), request)
	switch {
	case err != nil:
		return err
	case reply.Status != 0:
		// A retry is a turn like any other, so there is no point in waiting for it.
		w.Header().Set("Retry-After-Ms", "1")
		sendJSON(w, reply.Status, ex.failure(reply.Status, reply.Text))
	default:
		ex.respond(w, reply)
	}
	return nil
}

// opener finds a route's API by the end of its path, since clients differ on
// what comes before: /v1, /v1beta, an Azure deployment or nothing.
func (s *StandIn) opener(route string, query url.Values) func(body *value.Object) exchange {
	model, action := path.Base(route), ""
	if i := strings.LastIndex(model, ":"); i >= 0 {
		model, action = model[:i], model[i+1:]
	}
	switch {
	case strings.HasSuffix(route, "/chat/completions"):
		return func(body *value.Object) exchange { return chatExchange{body} }
	case strings.HasSuffix(route, "/responses"):
		return func(body *value.Object) exchange { return &responsesExchange{standIn: s, body: body} }
	case strings.HasSuffix(route, "/messages") && !strings.Contains(route, "/threads/"):
		return func(body *value.Object) exchange { return &messagesExchange{s, body} }
	case action == "generateContent", action == "streamGenerateContent":
		return func(body *value.Object) exchange {
			return geminiExchange{body: body, model: model, stream: action != "generateContent", events: query.Get("alt") == "sse"}
		}
	}
	return nil
}

// unservedRoute says what a well-known route is for. Its answer would steer the
// program in a way that no scenario chose, so none is made up.
func unservedRoute(route string) error {
	name := "this route"
	for _, known := range [][2]string{
		{"count_tokens", "counting tokens"}, {"countTokens", "counting tokens"}, {"input_tokens", "counting tokens"},
		{"embed", "making embeddings"}, {"Embed", "making embeddings"}, {":", name}, {"/models", "listing models"},
	} {
		if strings.Contains(route, known[0]) {
			name = known[1]
			break
		}
	}
	return fmt.Errorf("%s is not served; rehearse stands in for Chat Completions, Responses, Messages and generateContent", name)
}

func readBody(w http.ResponseWriter, r *http.Request) (body *value.Object, err error) {
	reader := r.Body
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		reader, err = gzip.NewReader(reader)
	case "deflate":
		reader, err = zlib.NewReader(reader)
	default:
		err = fmt.Errorf("it is compressed with %s, and only gzip and deflate are read", encoding)
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(http.MaxBytesReader(w, reader, maxBody))
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, fmt.Errorf("the body is larger than the limit of %d MiB", maxBody>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the body: %w", err)
	}
	parsed, err := value.Parse(string(data))
	if err != nil {
		return nil, fmt.Errorf("the body is not JSON: %w", err)
	}
	body, ok := parsed.(*value.Object)
	if !ok {
		return nil, errors.New("the body is not a JSON object")
	}
	return body, nil
}
