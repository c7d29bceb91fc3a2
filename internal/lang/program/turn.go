package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// Turn implements [modelapi.Host]. A request stays in line even if its client gives
// up on it, since the time at which that happens differs from run to run.
func (r *run) Turn(ctx context.Context, asked modelapi.Request) (modelapi.Reply, error) {
	agent := AgentIndex(r.Agents, &asked)
	connection, _ := ctx.Value(connectionKey{}).(int)
	var reply modelapi.Reply
	err := r.requests.wait(&request{
		rank: agent, connection: connection,
		key: func() string {
			prompt := r.promptOf(&asked, asked.Messages)
			return fmt.Sprint(prompt.Text, "\x00", prompt)
		},
		serve: func(ctx context.Context) (err error) {
			switch {
			case agent >= 0:
				reply, err = r.turn(ctx, r.Agents[agent].Name, &asked)
			case r.witness != nil:
				reply, err = r.turn(ctx, r.witness.Name(&asked), &asked)
			default:
				err = &providers.Halt{Err: unmatchedError{r.File, &asked}}
			}
			return err
		},
	})
	if err != nil {
		return modelapi.Reply{}, err
	}
	return reply, nil
}

// Unserved implements [modelapi.Host].
func (r *run) Unserved(err error) {
	r.requests.fail(r.failure(workflow.OverBudget, "%s", r.portable(err.Error())))
}

func (r *run) turn(ctx context.Context, agent string, asked *modelapi.Request) (modelapi.Reply, error) {
	c := r.conversations[agent]
	if c == nil {
		c = new(conversation)
		r.conversations[agent] = c
	}
	fresh, history := c.next(asked.Messages)
	prompt := r.promptOf(asked, fresh)
	prompt.Agent, prompt.History = agent, history
	prompt.OwnTools = slices.Contains(agentCommands, string(asked.API))
	if r.input.Observer != nil {
		r.input.Observer.Prompting(sym.Of(prompt.Text))
	}
	said, err := r.input.Seam.Prompt(ctx, prompt)
	if isHalt(err) {
		return modelapi.Reply{}, err
	}
	if err := r.at.writeFor(said.Writes); err != nil {
		return modelapi.Reply{}, &providers.Halt{Err: fmt.Errorf("the reply of %s cannot write its file: %w", agent, err)}
	}
	r.turns++
	if err != nil {
		c.add(asked.Messages)
		return modelapi.Reply{Number: r.turns, Text: err.Error(), Status: cmp.Or(said.Status, http.StatusBadRequest)}, nil
	}
	reply := modelapi.Reply{
		Number: r.turns, Text: said.Text, Refused: said.Refused, Cut: said.Cut,
		Calls: lists.Map(said.Calls, func(c providers.Call) modelapi.Call { return modelapi.Call(c) }),
	}
	c.add(asked.Messages, asked.Echo(reply))
	return reply, nil
}

func isHalt(err error) bool {
	_, halted := errors.AsType[*providers.Halt](err)
	return halted
}

func (r *run) promptOf(asked *modelapi.Request, messages []modelapi.Message) providers.Prompt {
	prompt := providers.Prompt{Text: r.portable(promptText(messages)), Model: r.portable(asked.Model), System: r.portable(asked.System)}
	for _, tool := range asked.Tools {
		prompt.Tools = append(prompt.Tools, providers.Tool{Name: tool.Name, Description: r.portable(tool.Description), Schema: r.portableJSON(tool.Parameters), Hosted: tool.Hosted})
	}
	prompt.ToolChoice = providers.ToolChoice(asked.ToolChoice())
	if asked.Schema != nil {
		prompt.Schema, prompt.SchemaName = r.portableJSON(asked.Schema.JSON), asked.Schema.Name
	}
	settings, _ := value.Parse(string(asked.Settings)) // there may be none
	for name, v := range value.ObjectAt(settings).All() {
		text, isText := v.(string)
		if !isText {
			text = value.JSON(v)
		}
		prompt.Settings = append(prompt.Settings, trace.Option{Name: name, Value: r.portable(text)})
	}
	return prompt
}

// portableJSON leaves a schema as it is where a mask would break it.
func (r *run) portableJSON(text json.RawMessage) string {
	if masked := r.portable(string(text)); json.Valid([]byte(masked)) {
		return masked
	}
	return string(text)
}
