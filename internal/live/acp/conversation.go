package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/internal/base/version"
)

// A conversation is one session with one agent process.
type conversation struct {
	name     string
	folder   string
	process  *process
	wire     *wire
	rpc      *sdk.Connection
	patience Patience
	session  sdk.SessionId
	scripted bool
	// behind is set while the session lacks the conversation's history.
	behind bool
}

func (p *Provider) connect(ctx context.Context, turn Turn, folder string) (*conversation, error) {
	process, err := startProcess(p.Agents[turn.Agent].Command, p.environ(p.Agents[turn.Agent], folder), folder)
	if err != nil {
		return nil, err
	}
	c := &conversation{name: turn.conversation(), folder: folder, process: process, wire: newWire(process.stdin), patience: p.Patience.withDefaults()}
	fromWire, toSDK := io.Pipe()
	c.rpc = sdk.NewConnection(refuseRequest, c.wire, fromWire)
	c.rpc.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		c.wire.filter(toSDK, process.stdout)
		_ = toSDK.Close()
	}()

	ctx, cancel := context.WithTimeoutCause(ctx, c.patience.Start, fmt.Errorf("it opened no session within %s", c.patience.Start))
	defer cancel()
	if err := c.open(ctx, turn); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conversation) close() { c.process.stop(c.patience.Stop) }

// refuseRequest answers all that an agent can ask of us.
func refuseRequest(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	// Not reject_always, which an agent may store in the user's settings.
	for _, option := range request.Options {
		if option.Kind == sdk.PermissionOptionKindRejectOnce {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

// open loads the conversation's native session, or begins a new one.
func (c *conversation) open(ctx context.Context, turn Turn) error {
	agent, err := call[sdk.InitializeResponse](ctx, c, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "rehearse", Version: version.String()},
	})
	if err != nil {
		return err
	}
	if agent.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("it speaks version %d of ACP, and rehearse version %d", agent.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	if c.scripted = extensionOf(agent.Meta).Scripted; !c.scripted {
		c.sync() // to learn whether it answers one
	}
	meta := extension{Conversation: c.name}.meta()
	if agent.AgentCapabilities.LoadSession && turn.Native.ID != "" && turn.Native.Folder == c.folder {
		c.session = sdk.SessionId(turn.Native.ID)
		_, err := call[json.RawMessage](ctx, c, sdk.AgentMethodSessionLoad,
			sdk.LoadSessionRequest{SessionId: c.session, Cwd: c.folder, McpServers: []sdk.McpServer{}, Meta: meta})
		if err == nil {
			c.drain(ctx, c.patience.Quiet) // some agents go on replaying history after they respond
		}
		if _, declined := errors.AsType[*agentError](err); !declined {
			return err
		}
	}
	session, err := call[sdk.NewSessionResponse](ctx, c, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: c.folder, McpServers: []sdk.McpServer{}, Meta: meta})
	if err != nil {
		return err
	}
	if session.SessionId == "" {
		return errors.New("it gave its session no id")
	}
	c.session, c.behind = session.SessionId, len(turn.History) > 0
	c.drain(ctx, 0) // a greeting is no part of the first reply
	return nil
}

func (c *conversation) prompt(ctx context.Context, turn Turn) (Reply, error) {
	if err := c.wire.begin(c.session); err != nil {
		return Reply{}, fmt.Errorf("the prompt was not sent, because since the last turn %w", err)
	}
	request := c.promptRequest(turn)
	c.behind = false
	response, err := call[sdk.PromptResponse](ctx, c, sdk.AgentMethodSessionPrompt, request)
	reply := Reply{Text: c.wire.text()}
	if err != nil {
		return reply, err
	}
	idle := c.drain(ctx, c.patience.Quiet)
	if err := c.wire.breach(); err != nil {
		return reply, err
	}
	if idle {
		reply.Native = Native{ID: string(c.session), Folder: c.folder}
	}
	return reply, stopError(response.StopReason)
}

func (c *conversation) promptRequest(turn Turn) sdk.PromptRequest {
	request := sdk.PromptRequest{SessionId: c.session}
	var e extension
	if c.behind {
		request.Prompt = append(request.Prompt, historyBlock(turn.History))
		for _, earlier := range turn.History {
			e.Requests = append(e.Requests, earlier.Request)
		}
	}
	request.Prompt = append(request.Prompt, sdk.TextBlock(turn.Text))
	if e.Requests = append(e.Requests, Request{After: turn.After}); c.scripted {
		request.Meta = e.meta()
	}
	return request
}

// stopMeanings words the ways in which a turn can end badly.
var stopMeanings = map[sdk.StopReason]string{
	sdk.StopReasonMaxTokens:       "its reply was cut off at its token limit",
	sdk.StopReasonMaxTurnRequests: "it used up its model requests for one turn",
	sdk.StopReasonRefusal:         "it refused the prompt",
	sdk.StopReasonCancelled:       "it cancelled the turn",
}

func stopError(reason sdk.StopReason) error {
	if reason == sdk.StopReasonEndTurn {
		return nil
	}
	return fmt.Errorf("%s (stop reason %q)", cmp.Or(stopMeanings[reason], "it ended the turn in a way that ACP does not define"), reason)
}

// An agentError is the agent's own response to a request.
type agentError struct {
	method string
	*sdk.RequestError
}

func (e *agentError) Error() string {
	text := fmt.Sprintf("it answered %s with error %d: %s", e.method, e.Code, e.Message)
	if len(e.Data) > 0 {
		text += fmt.Sprintf(" %.500s", e.Data)
	}
	if e.Code == sdk.NewAuthRequired(nil).Code {
		text += "; log in with the agent's own command first"
	}
	return text
}

// call makes one request. It does not hand ctx to the SDK, whose writes block
// for as long as an agent does not read; stopping the process is what ends those.
func call[T any](ctx context.Context, c *conversation, method string, params any) (T, error) {
	var response T
	var raw json.RawMessage
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		raw, err = sdk.SendRequest[json.RawMessage](c.rpc, context.WithoutCancel(ctx), method, params)
	}()
	select {
	case <-done:
	case <-c.wire.broken:
		return response, c.wire.breach()
	case <-c.process.group.Done():
		if !wait(done, c.patience.Stop) { // something outside its group holds the pipe
			return response, c.process.exitError(c.patience.Stop)
		}
	case <-ctx.Done():
		if method == sdk.AgentMethodSessionPrompt {
			go c.cancel(context.WithoutCancel(ctx))
			wait(done, c.patience.Stop)
		}
		return response, context.Cause(ctx)
	}
	if err != nil {
		return response, c.explain(method)
	}
	if err := json.Unmarshal(raw, &response); err != nil {
		return response, fmt.Errorf("its response to %s is not ACP: %.200q", method, raw)
	}
	return response, nil
}

func (c *conversation) cancel(ctx context.Context) {
	// If this cannot be sent, the process is stopped all the same.
	_ = c.rpc.SendNotification(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.session})
}

// explain tells the agent's errors from those that the SDK makes up for a lost connection.
func (c *conversation) explain(method string) error {
	if breach := c.wire.breach(); breach != nil {
		return breach
	}
	if refusal := c.wire.refusal(); refusal != nil {
		return &agentError{method, refusal}
	}
	return c.process.exitError(c.patience.Stop)
}
