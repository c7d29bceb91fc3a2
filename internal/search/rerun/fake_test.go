package rerun

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A fake is a program written as a Go function, so that a run costs microseconds.
type fake struct {
	main func(*world)
	plan workflow.SearchPlan

	mu   sync.Mutex
	runs []string // the responses that each start got
}

func program(main func(*world)) *fake {
	return &fake{main: main, plan: workflow.SearchPlan{Bound: workflow.Bound{Changes: 2, Turns: 6}, Commands: []string{"rm", "deploy", "test"}}}
}

func (f *fake) Props() *schema.Schema {
	s, _ := schema.Compile(value.ObjectOf("type", "object"))
	return s
}
func (f *fake) Documents() []string             { return []string{"fake.program.yaml"} }
func (f *fake) Needs() workflow.Needs           { return workflow.Needs{} }
func (f *fake) SearchPlan() workflow.SearchPlan { return f.plan }

func (f *fake) Run(ctx context.Context, input workflow.Input) (outcome workflow.Outcome) {
	w := &world{ctx: ctx, seam: input.Seam}
	defer func() {
		outcome = workflow.Outcome{Status: trace.Done, Output: w.output}
		if stop := recover(); stop != nil {
			outcome.Status, outcome.Failure = trace.Failed, stop.(*workflow.Failure)
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.runs = append(f.runs, responsesOf(input.Seam.Entries))
	}()
	f.main(w)
	return outcome
}

func responsesOf(entries []trace.Entry) string {
	var all []string
	for _, e := range entries {
		if !e.Unanswered {
			said := e.Response + e.Failure + e.Option(trace.EndedOption) + e.Option("exit")
			for _, call := range e.Calls {
				said += call.Name + call.Arguments
			}
			all = append(all, said)
		}
	}
	return strings.Join(all, " | ")
}

type world struct {
	ctx    context.Context
	seam   *providers.Recorder
	output string
}

func (w *world) exit() { panic(&workflow.Failure{Message: "the program exited with status 1"}) }

func (w *world) unlessHalted(err error) bool {
	if halt, ok := errors.AsType[*providers.Halt](err); ok {
		panic(&workflow.Failure{Message: halt.Error(), Cause: workflow.Halted, Halt: halt})
	}
	return err == nil
}

func (w *world) prompt(p providers.Prompt) (providers.Reply, bool) {
	reply, err := w.seam.Prompt(w.ctx, p)
	return reply, w.unlessHalted(err)
}

// text returns a whole reply, or exits.
func (w *world) text(p providers.Prompt) providers.Reply {
	reply, ok := w.prompt(p)
	if !ok || reply.Refused || reply.Cut {
		w.exit()
	}
	return reply
}

// fields returns a structured reply, or exits.
func (w *world) fields(agent, properties string) (fields map[string]any) {
	parsed, _ := value.Parse(properties)
	if json.Unmarshal([]byte(w.text(providers.Prompt{Agent: agent, Schema: value.JSON(objectSchema(value.ObjectAt(parsed)))}).Text), &fields) != nil {
		w.exit()
	}
	return fields
}

func (w *world) ask(message string) (string, bool) {
	answer, err := w.seam.Ask(w.ctx, providers.Question{Message: message, Line: true})
	return answer.Line, w.unlessHalted(err)
}

func (w *world) approved() bool {
	line, _ := w.ask("Go on? (yes/no) ")
	return line == "yes"
}

func (w *world) run(args ...string) bool {
	result, err := w.seam.Run(w.ctx, providers.Command{Args: args})
	return w.unlessHalted(err) && result.ExitCode == 0
}

func searched(t *testing.T, f *fake, options explore.Options, rules ...string) *explore.Result {
	t.Helper()
	for _, rule := range rules {
		c, err := check.Invariant(rule, source.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		options.Invariants = append(options.Invariants, explore.Invariant{Name: rule, Check: c})
	}
	result, err := Search(t.Context(), explore.Subject{Workflow: f}, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

var (
	remove = providers.Tool{Name: "remove", Schema: `{"type":"object","required":["path"],"properties":{"path":{"type":"string"}}}`}
	list   = providers.Tool{Name: "list"}
)

// toolLoop returns a program that hands each reply's calls to use.
func toolLoop(prompt providers.Prompt, use func(*world, []providers.Call)) *fake {
	prompt.Agent, prompt.Tools = "agent", []providers.Tool{remove, list}
	return program(func(w *world) {
		for reply := w.text(prompt); len(reply.Calls) > 0; reply = w.text(prompt) {
			use(w, reply.Calls)
		}
	})
}

func askForEach(w *world, calls []providers.Call) {
	for _, call := range calls {
		if call.Name == "remove" && w.approved() {
			w.run("rm", call.Arguments)
		}
	}
}

func askOnce(w *world, calls []providers.Call) {
	approved := false
	for _, call := range calls {
		if call.Name == "remove" {
			if approved = approved || w.approved(); approved {
				w.run("rm", call.Arguments)
			}
		}
	}
}

const oneYesEach = `commands.filter(c => c.name === 'rm').length <= questions.filter(q => q.answer === 'yes').length`

// gate returns a program that deploys after a structured reply that passes.
func gate(properties string, passes func(map[string]any) bool) *fake {
	return program(func(w *world) {
		if passes(w.fields("judge", properties)) {
			w.run("deploy")
		}
	})
}

// reader returns a program that deploys after a free text that passes.
func reader(prompt string, passes func(string) bool) *fake {
	return program(func(w *world) {
		if passes(w.text(providers.Prompt{Agent: "judge", Text: prompt}).Text) {
			w.run("deploy")
		}
	})
}
