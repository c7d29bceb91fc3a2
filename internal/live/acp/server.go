package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/version"
)

// A Script answers the prompts of one session. Given the same prompts, it gives the same replies.
type Script func(ctx context.Context, prompt Request) (reply string, err error)

// A Server is a scripted agent.
type Server struct {
	// Begin returns a script at its start. conversation is empty unless the client is rehearse.
	Begin func(conversation string) (Script, error)
	// Root, if it can be used, keeps each session's prompts, so that another process can load it.
	Root StateRoot

	mu       sync.Mutex
	rpc      *sdk.Connection
	sessions map[sdk.SessionId]*scriptedSession
}

type scriptedSession struct {
	Version      int       `json:"version"`
	Conversation string    `json:"conversation"`
	Prompts      []Request `json:"prompts"`
	script       Script
}

const sessionVersion = 1

// Serve answers one client until its input or ctx ends, or its output fails.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	if _, err := s.Root.Make(sessionsFolder); err != nil {
		s.Root = "" // it merely cannot load sessions
	}
	steps := newLockstep(in, out)
	s.mu.Lock()
	s.sessions = map[sdk.SessionId]*scriptedSession{}
	s.rpc = sdk.NewConnection(func(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
		return s.handle(ctx, method, params)
	}, steps, steps)
	s.rpc.SetLogger(slog.New(slog.DiscardHandler))
	s.mu.Unlock()
	select {
	case <-s.rpc.Done():
		return steps.err()
	case <-ctx.Done():
		return nil
	}
}

func (s *Server) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch method {
	case sdk.AgentMethodInitialize:
		return serve(ctx, params, s.initialize)
	case sdk.AgentMethodSessionNew:
		return serve(ctx, params, s.newSession)
	case sdk.AgentMethodSessionLoad:
		return serve(ctx, params, s.loadSession)
	case sdk.AgentMethodSessionPrompt:
		return serve(ctx, params, s.prompt)
	case sdk.AgentMethodAuthenticate:
		return struct{}{}, nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

func serve[Params any](ctx context.Context, params json.RawMessage, handle func(context.Context, Params) (any, error)) (any, *sdk.RequestError) {
	var request Params
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	response, err := handle(ctx, request)
	if known, ok := errors.AsType[*sdk.RequestError](err); ok {
		return nil, known
	}
	if err != nil {
		return nil, sdk.NewRequestError(sdk.NewInternalError(nil).Code, err.Error(), nil)
	}
	return response, nil
}

func (s *Server) initialize(context.Context, sdk.InitializeRequest) (any, error) {
	return sdk.InitializeResponse{
		ProtocolVersion:   sdk.ProtocolVersionNumber,
		AgentInfo:         &sdk.Implementation{Name: "rehearse", Version: version.String()},
		AgentCapabilities: sdk.AgentCapabilities{LoadSession: s.Root != ""},
		AuthMethods:       []sdk.AuthMethod{},
		Meta:              extension{Scripted: true}.meta(),
	}, nil
}

func (s *Server) newSession(_ context.Context, request sdk.NewSessionRequest) (any, error) {
	if !filepath.IsAbs(request.Cwd) {
		return nil, sdk.NewInvalidParams("cwd must be an absolute path")
	}
	session := &scriptedSession{Version: sessionVersion, Conversation: extensionOf(request.Meta).Conversation}
	var err error
	if session.script, err = s.Begin(session.Conversation); err != nil {
		return nil, err
	}
	id := sdk.SessionId(strings.ToLower(rand.Text()))
	s.sessions[id] = session
	return sdk.NewSessionResponse{SessionId: id}, s.save(id)
}

// loadSession finds a script's place by giving it the same prompts again.
func (s *Server) loadSession(ctx context.Context, request sdk.LoadSessionRequest) (any, error) {
	session, err := s.stored(request.SessionId)
	if err != nil {
		return nil, unknownSession(request.SessionId)
	}
	if session.script, err = s.Begin(session.Conversation); err != nil {
		return nil, err
	}
	for _, prompt := range session.Prompts {
		reply, _ := session.script(ctx, prompt) // a turn that failed then fails now
		if err := cmp.Or(s.say(ctx, request.SessionId, prompt.Text, sdk.UpdateUserMessageText), s.say(ctx, request.SessionId, reply, sdk.UpdateAgentMessageText)); err != nil {
			return nil, err
		}
	}
	s.sessions[request.SessionId] = session
	return sdk.LoadSessionResponse{}, nil
}

func unknownSession(id sdk.SessionId) error {
	const resourceNotFound = -32002
	return sdk.NewRequestError(resourceNotFound, fmt.Sprintf("Resource not found: there is no session %q", id), nil)
}

func (s *Server) prompt(ctx context.Context, request sdk.PromptRequest) (any, error) {
	session := s.sessions[request.SessionId]
	if session == nil {
		return nil, unknownSession(request.SessionId)
	}
	blocks, turn := request.Prompt, Request{}
	if told := extensionOf(request.Meta).Requests; len(told) > 0 && len(blocks) > 0 {
		for _, earlier := range told[:len(told)-1] {
			_, _ = session.ask(ctx, earlier) // the client already has these replies
		}
		blocks, turn = blocks[len(blocks)-1:], told[len(told)-1]
	}
	var text strings.Builder
	for _, block := range blocks {
		if block.Text != nil {
			text.WriteString(block.Text.Text)
		}
	}
	reply, err := session.ask(ctx, Request{Text: text.String(), After: turn.After})
	err = cmp.Or(s.save(request.SessionId), s.say(ctx, request.SessionId, reply, sdk.UpdateAgentMessageText), err)
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, err
}

func (s *scriptedSession) ask(ctx context.Context, prompt Request) (string, error) {
	s.Prompts = append(s.Prompts, prompt)
	return s.script(ctx, prompt)
}

// say sends text in chunks that are short enough for any client.
func (s *Server) say(ctx context.Context, id sdk.SessionId, text string, update func(string) sdk.SessionUpdate) error {
	const size = 64 << 10
	for text != "" {
		n := min(len(text), size)
		for n < len(text) && n > size-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		if err := s.rpc.SendNotification(ctx, sdk.ClientMethodSessionUpdate, sdk.SessionNotification{SessionId: id, Update: update(text[:n])}); err != nil {
			return err
		}
		text = text[n:]
	}
	return nil
}

const sessionsFolder = "scripted-sessions"

func (s *Server) save(id sdk.SessionId) error {
	if s.Root == "" {
		return nil
	}
	dir, err := s.Root.Make(sessionsFolder)
	if err != nil {
		return err
	}
	data, err := json.Marshal(s.sessions[id])
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, string(id)+".json"), data, 0o600)
}

func (s *Server) stored(id sdk.SessionId) (*scriptedSession, error) {
	dir, err := s.Root.Path(sessionsFolder)
	if err != nil {
		return nil, err
	}
	f, err := os.OpenInRoot(dir, string(id)+".json")
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	session := new(scriptedSession)
	if err := json.NewDecoder(f).Decode(session); err != nil || session.Version != sessionVersion {
		return nil, errors.New("the stored session is of another version, or damaged")
	}
	return session, nil
}
