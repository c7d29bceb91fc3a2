package explore

import (
	"cmp"
	"math"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A response is all that one effect may get back, but for whether it fails.
type response struct {
	kind sample.Kind
	err  error
	// text is a reply, an answer or a command's output.
	text, stderr, exitCode sym.Value
	// disk is the files as a command, or an agent that may edit, has left them.
	disk sym.Value
}

// The names of a response's inputs.
const (
	replyInput   = "reply"
	answerInput  = "answer"
	stdoutInput  = "stdout"
	stderrInput  = "stderr"
	exitInput    = "exit"
	failureInput = "failure"
	diskInput    = "disk"
	// informedInput is the reply of an agent that has the workspace.
	informedInput = "informed reply"
)

// The names of the inputs that a run starts with.
const (
	propsInput = "props"
	filesInput = "files"
)

// respond makes the response to a pending effect, of the kind that the tape says.
func (s *search) respond(pending *trace.Entry, n int) response {
	if n <= len(s.script) {
		return scripted(s.script[n-1], cmp.Or(map[trace.Kind]sym.Source{trace.Turn: sym.Reply, trace.Question: sym.Answer}[pending.Kind], sym.Output))
	}
	path, r := s.path, response{}
	expect := map[sample.Level]sym.Expect{sample.Valid: sym.Fitting, sample.Repair: sym.FitsIfJSON}[s.options.Classes]
	text := func(name, what string, from sym.Source) sym.Value {
		return path.Unknown(sym.Input{Name: name, What: what, Source: from, Types: sym.String, Expect: expect})
	}
	fail := func(what string, from sym.Source) {
		message := path.Unknown(sym.Input{Name: failureInput, What: "why " + what, Sketch: what, Source: from, Types: sym.String})
		r.kind, r.err = sample.Failure, &sym.Error{Message: message}
	}
	ways := 1
	if s.options.Classes == sample.All {
		if ways = 2; pending.Kind == trace.Command && pending.Option("timeout") != "" {
			ways = 3
		}
	}
	switch way := path.Choose(ways); pending.Kind {
	case trace.Turn:
		name, access := replyInput, providers.Access(pending.Option(trace.WorkspaceOption))
		if access != providers.NoAccess {
			name = informedInput
		}
		if access == providers.EditAccess {
			r.disk = path.Unknown(sym.Input{Name: diskInput, What: "a file that " + pending.Conversation() + " may have written", Source: sym.File, Types: sym.Object})
		}
		if r.text = text(name, "the reply of "+pending.Conversation(), sym.Reply); way == 1 {
			fail("the turn failed", sym.Reply)
		}
	case trace.Question:
		if expect != sym.Anything {
			expect = sym.Fitting // only agents are asked again
		}
		if r.text = text(answerInput, "the person's answer", sym.Answer); way == 1 {
			r.kind, r.err = sample.Silence, providers.Suspend("the question has no answer")
		}
	default:
		r.text, r.stderr = text(stdoutInput, "a command's output", sym.Output), text(stderrInput, "a command's error output", sym.Output)
		r.exitCode = path.Unknown(sym.Input{Name: exitInput, What: "a command's exit code", Sketch: "N", Source: sym.Output, Types: sym.Number})
		path.Assume(r.exitCode, sym.Counting(sym.Range{Max: math.MaxInt64})) // as on Windows, and in a script
		r.disk = path.Unknown(sym.Input{Name: diskInput, What: "a file that a command may have written", Source: sym.File, Types: sym.Object})
		switch way {
		case 1:
			fail("the command crashed", sym.Output)
		case 2:
			r.kind, r.err = sample.Failure, providers.ErrTimedOut
		}
	}
	return r
}
