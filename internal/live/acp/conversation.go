package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/bits"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/internal/base/version"
	"github.com/rehearse/rehearse/providers"
)

// A conversation is one session with one agent process.
type conversation struct {
	name     string
	grant    grant
	process  *process
	wire     *wire
	rpc      *sdk.Connection
	patience Patience
	session  sdk.SessionId
	scripted bool
	adapter  adapter
	warn     func(error)
	// unbound is set if the agent has no mode in which it is known to ask.
	unbound bool
	// briefing goes before the first prompt, if the agent will not find its instructions by itself.
	briefing string
	// behind is set while the session lacks the conversation's history.
	behind bool
}

func (p *Provider) connect(ctx context.Context, turn Turn, grant grant, projection *Projection) (*conversation, error) {
	agent := p.Agents[turn.Agent]
	environ := p.environ(agent, grant.dir)
	if agent.Provider == "gemini" && grant.access == providers.NoAccess {
		environ = append(environ, "GEMINI_CLI_TRUST_WORKSPACE=true") // or it reads no skill; the folder is ours, never the user's
	}
	process, err := startProcess(agent.Command, environ, grant.dir)
	if err != nil {
		return nil, err
	}
	c := &conversation{name: turn.conversation(), grant: grant, process: process, wire: newWire(process.stdin), patience: p.Patience.withDefaults(), warn: p.Warn}
	fromWire, toSDK := io.Pipe()
	c.rpc = sdk.NewConnection(c.answer, c.wire, fromWire)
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
	if !c.scripted && (grant.access != providers.NoAccess || !c.adapter.reads(agent.Provider)) {
		c.briefing = projection.briefing(grant.folder)
	}
	return c, nil
}

func (c *conversation) close() {
	c.process.stop(c.patience.Stop)
	c.showWarnings()
}

// showWarnings passes on those that the wire has gathered, and some more.
func (c *conversation) showWarnings(more ...string) {
	for _, text := range append(c.wire.takeWarnings(), more...) {
		if c.warn != nil {
			c.warn(fmt.Errorf("agent %s: %s", c.name, text))
		}
	}
}

// open loads the conversation's native session, or begins a new one.
func (c *conversation) open(ctx context.Context, turn Turn) error {
	agent, err := call[sdk.InitializeResponse](ctx, c, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "rehearse", Version: version.String()},
		// Without this, adapters put their warnings in the reply.
		ClientCapabilities: sdk.ClientCapabilities{Session: &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}}},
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
	c.adapter = adapterOf(agent.AgentInfo)
	modes, err := c.openSession(ctx, turn, agent.AgentCapabilities)
	if err != nil {
		return err
	}
	if err := c.setMode(ctx, modes); err != nil {
		return err
	}
	c.drain(ctx, 0) // a greeting is no part of the first reply
	return nil
}

func (c *conversation) openSession(ctx context.Context, turn Turn, can sdk.AgentCapabilities) (*sdk.SessionModeState, error) {
	meta := extension{Conversation: c.name}.meta()
	maps.Copy(meta, c.adapter.meta)
	var further []string
	if c.grant.access != providers.NoAccess && can.SessionCapabilities.AdditionalDirectories != nil {
		further = []string{c.grant.folder}
	}
	if can.LoadSession && turn.Native.ID != "" && turn.Native.Folder == c.grant.dir {
		c.session = sdk.SessionId(turn.Native.ID)
		loaded, err := call[sdk.LoadSessionResponse](ctx, c, sdk.AgentMethodSessionLoad,
			sdk.LoadSessionRequest{SessionId: c.session, Cwd: c.grant.dir, AdditionalDirectories: further, McpServers: []sdk.McpServer{}, Meta: meta})
		if err == nil {
			c.drain(ctx, c.patience.Quiet) // some agents go on replaying history after they respond
		}
		if _, declined := errors.AsType[*agentError](err); !declined {
			return loaded.Modes, err
		}
	}
	session, err := call[sdk.NewSessionResponse](ctx, c, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: c.grant.dir, AdditionalDirectories: further, McpServers: []sdk.McpServer{}, Meta: meta})
	if err != nil {
		return nil, err
	}
	if session.SessionId == "" {
		return nil, errors.New("it gave its session no id")
	}
	c.session, c.behind = session.SessionId, len(turn.History) > 0
	return session.Modes, nil
}

func (c *conversation) prompt(ctx context.Context, turn Turn) (Reply, error) {
	if err := c.wire.begin(c.session, c.adapter.isNotice); err != nil {
		return Reply{}, fmt.Errorf("the prompt was not sent, because since the last turn %w", err)
	}
	request := c.promptRequest(turn)
	c.behind, c.briefing = false, ""
	response, err := call[sdk.PromptResponse](ctx, c, sdk.AgentMethodSessionPrompt, request)
	idle := false
	if err == nil {
		idle, err = c.hearOut(ctx, c.wire.received())
	}
	heard := c.wire.end()
	defer c.showWarnings()
	messages := heard.texts()
	reply := Reply{Text: strings.Join(messages, ""), Messages: len(messages)}
	if turn.LastMessage && len(messages) > 0 {
		reply.Text = messages[len(messages)-1]
	}
	if err := cmp.Or(err, c.wire.breach()); err != nil {
		return reply, err
	}
	if heard.failed {
		if heard.notice == "" && len(messages) > 0 { // the error came as the last message
			heard.notice, reply.Text = messages[len(messages)-1], ""
		}
		return reply, fmt.Errorf("its model failed: %.500s", cmp.Or(strings.TrimSpace(heard.notice), "it gave no reason"))
	}
	if idle {
		reply.Native = Native{ID: string(c.session), Folder: c.grant.dir}
	}
	err = stopError(response.StopReason)
	switch {
	case response.StopReason == sdk.StopReasonCancelled && heard.denied != "":
		err = fmt.Errorf("%w after %s", err, heard.denied)
	case err == nil && strings.TrimSpace(reply.Text) == "":
		c.showWarnings(strings.TrimSuffix(fmt.Sprintf("its turn ended with no text: %.500s", strings.TrimSpace(heard.notice)), ": "))
	}
	return reply, err
}

func (c *conversation) promptRequest(turn Turn) sdk.PromptRequest {
	request := sdk.PromptRequest{SessionId: c.session}
	var e extension
	if c.briefing != "" {
		request.Prompt = append(request.Prompt, sdk.TextBlock(c.briefing))
	}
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
	if err := c.await(ctx, method, done); err != nil {
		return response, err
	}
	if err != nil {
		return response, c.explain(method)
	}
	if err := json.Unmarshal(raw, &response); err != nil {
		return response, fmt.Errorf("its response to %s is not ACP: %.200q", method, raw)
	}
	return response, nil
}

// await waits until a request is done, and says now and then that the agent is silent.
func (c *conversation) await(ctx context.Context, method string, done <-chan struct{}) error {
	ticker := time.NewTicker(c.patience.Silence)
	defer ticker.Stop()
	for checked, silence := time.Now(), time.Duration(0); ; {
		select {
		case <-done:
			return nil
		case <-c.wire.broken:
			return c.wire.breach()
		case <-c.process.group.Done():
			if !wait(done, c.patience.Stop) { // something outside its group holds the pipe
				return c.process.exitError(c.patience.Stop)
			}
			return nil
		case <-ctx.Done():
			if method == sdk.AgentMethodSessionPrompt {
				go c.cancel(context.WithoutCancel(ctx))
				wait(done, c.patience.Stop)
			}
			return context.Cause(ctx)
		case now := <-ticker.C:
			if silence += c.patience.Silence; c.wire.spokeSince(checked) {
				silence = 0
			}
			checked = now
			if c.showWarnings(); silence > 0 && bits.OnesCount(uint(silence/c.patience.Silence)) == 1 { // ever less often
				c.showWarnings(fmt.Sprintf("it has been silent for %s", silence))
			}
		}
	}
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
