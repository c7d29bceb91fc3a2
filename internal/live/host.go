package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// waitingForAnswer is the reason that a scenario gives too.
const waitingForAnswer = "waiting for a person's answer"

const automationStopped = "automation is stopped"

// A liveHost answers the effects that the journal cannot, during one execution.
type liveHost struct {
	// Script only names agents and sessions, so that a live trace names them as a scenario's does.
	providers.Script
	providers.DiskFiles
	run       *Run
	execution *journal.Execution
	provider  *acp.Provider
	person    providers.Person
	answer    *Answer // until it is spent
	refused   error
	joined    string            // says so, if the latest reply was several messages
	authority *authority.Guard  // nil if the project turns the check off
	printed   *workflow.Failure // the first error outside <PrintErrors>
}

func (w *liveHost) host() providers.Host {
	shell := providers.LocalShell{Dir: w.Dir, Env: w.run.store.Environ}
	return providers.Host{Agents: w, Person: w, Shell: shell, Files: w, Brake: w}
}

// setAnswer keeps an answer only if the run waits for it.
func (w *liveHost) setAnswer(answer *Answer, q *Question) {
	w.execution.Retry = q != nil && q.Kind == Reply // nothing was sent anywhere
	if answer == nil {
		return
	}
	switch w.refused = answer.misfit(q); {
	case w.refused != nil:
	case q.Kind == Unresolved:
		w.execution.Retry, w.execution.GiveUp = names(answer.Text, retry), names(answer.Text, MoveOn)
	default:
		w.answer = answer
	}
}

// admitUnlessStopped holds back a step whose route was taken before automation was
// stopped, and which the executor of that time did not get to.
func (w *liveHost) admitUnlessStopped(kind trace.Kind) error {
	if automated := kind == trace.Command || kind == trace.Turn && !w.run.Spec.ByHand; automated && w.run.stopped() {
		return providers.Suspend(automationStopped)
	}
	return nil
}

func (w *liveHost) takeAnswer() (text string, given bool) {
	if w.answer == nil {
		return "", false
	}
	text, w.answer = w.answer.Text, nil
	return text, true
}

// Ask implements [providers.Person].
func (w *liveHost) Ask(ctx context.Context, q providers.Question) (providers.Answer, error) {
	waiting := providers.Suspend(waitingForAnswer)
	text, given := w.takeAnswer()
	if !given {
		if w.person == nil || len(q.Offered) == 0 && len(q.Withheld) > 0 {
			return providers.Answer{}, waiting
		}
		answer, err := w.person.Ask(ctx, q)
		if err != nil {
			return providers.Answer{}, waiting
		}
		text = answer.JSON
	}
	text, err := CheckAnswer(q, text)
	if err != nil {
		w.refused = err
		return providers.Answer{}, waiting
	}
	return providers.Answer{JSON: text}, nil
}

// Prompt implements [providers.Agents].
func (w *liveHost) Prompt(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
	if w.run.Spec.ByHand {
		return w.replyByHand()
	}
	reply, err := w.provider.Prompt(ctx, w.turn(prompt))
	if w.joined = ""; reply.Messages > 1 && !prompt.LastMessage {
		w.joined = fmt.Sprintf("the reply of %s is %d messages joined, which may be why it does not parse; ask for one message, or use a step graph, which takes the last", prompt.Agent, reply.Messages)
	}
	// An expired login must not cost a run the replies and answers that it has, and a
	// graph must not take it for a bad turn and go on to an end.
	if _, unsent := errors.AsType[*acp.SetupError](err); unsent || errors.Is(err, acp.ErrNotStarted) && (w.hasWorkToLose() || w.run.store.stepHasRoute(w.run.Spec, &w.run.journal.History, "onFailure")) {
		return providers.Reply{}, &providers.Halt{Err: err}
	}
	if err != nil && w.run.store.agentLacksRoom(err) {
		return providers.Reply{}, turnWithoutRoom(err)
	}
	if reply.Native != (acp.Native{}) {
		w.execution.InSession(journal.Native(reply.Native))
	}
	return providers.Reply{Text: reply.Text}, err
}

// explainJoin names the likely cause of an error, if that is a reply which does not
// parse. The error cannot, since it may reach a prompt and must read as xmd's does.
func (w *liveHost) explainJoin(f *workflow.Failure) {
	if f != nil && w.joined != "" && w.provider.Warn != nil && strings.Contains(f.Message, "is not JSON") {
		w.provider.Warn(errors.New(w.joined))
		w.joined = ""
	}
}

func (w *liveHost) hasWorkToLose() bool {
	past, _ := w.execution.Past()
	return slices.ContainsFunc(past, func(e journal.Effect) bool {
		return workflow.IsRequest(e.Kind) && e.Result.Failure == nil
	})
}

func (w *liveHost) replyByHand() (providers.Reply, error) {
	text, given := w.takeAnswer()
	if strings.TrimSpace(text) != "" {
		return providers.Reply{Text: text}, nil
	}
	if given {
		w.refused = errEmptyAnswer
	}
	return providers.Reply{}, providers.Suspend("waiting for a reply typed by hand")
}

// turn adds to a prompt what the journal knows of its conversation.
func (w *liveHost) turn(prompt providers.Prompt) acp.Turn {
	turn := acp.Turn{Agent: prompt.Agent, Session: prompt.Session.Name, Request: acp.Request{Text: prompt.Text}, Timeout: prompt.Timeout}
	turn.Workspace, turn.LastMessage = w.run.Spec.allowed(prompt.Workspace), prompt.LastMessage
	past, current := w.execution.Past()
	turn.TempDir = current.Entry().Option(trace.TempDirOption)
	for _, e := range past {
		switch {
		case e.Kind != trace.Turn || e.Agent != current.Agent:
		case e.Session != current.Session, e.Entry().Option(trace.TempDirOption) != turn.TempDir:
			turn.After = append(turn.After, string(e.Session))
		default:
			turn.History = append(turn.History, acp.Exchange{Request: acp.Request{Text: string(e.Request), After: turn.After}, Reply: string(e.Result.Text)})
			turn.After, turn.Native = nil, acp.Native(*cmp.Or(e.Result.Native, new(journal.Native)))
		}
	}
	if current.Retried {
		turn.Native = acp.Native{} // it may hold the lost attempt, which the workflow never saw
	}
	return turn
}

// Stopped implements [providers.Brake].
func (w *liveHost) Stopped(context.Context, providers.Progress) (bool, error) {
	return w.run.stopped(), nil
}

// MakeTemp keeps temporary directories in the run's folder, where they last as long as it does.
func (w *liveHost) MakeTemp(ctx context.Context) (string, error) {
	temp, err := w.run.store.Root.Make(runsFolder, w.run.Spec.ID, tempFolder)
	if err == nil {
		temp, err = providers.DiskFiles{Temp: temp}.MakeTemp(ctx)
	}
	return temp, haltIfFull(err)
}

// Write implements [providers.Files].
func (w *liveHost) Write(ctx context.Context, file providers.File, text string) error {
	return haltIfFull(w.DiskFiles.Write(ctx, file, text))
}
