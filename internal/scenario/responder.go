package scenario

import (
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Responder decides, in the script's place, which response each request gets.
// The scenario's other lines act as usual.
type Responder interface {
	// Add hears of a response as the scenario comes to its line.
	Add(Response)
	// Begin returns the host of a run. script has only what no [Response] holds:
	// the files, the documents of agent lines, and real commands.
	Begin(run RunStart, script providers.Host) providers.Host
	// End says that the run is over.
	End()
}

// A Response is what a reply, answer, result or agent line gives.
type Response struct {
	Line         int
	Kind         trace.Kind // of the request that it is for
	Conversation string     // of a reply
	Cue          providers.Cue
	// Follows marks an agent line, whose cue is only spare and endless.
	Follows bool
}

// A RunStart is a run that is about to begin.
type RunStart struct {
	Line     int
	Workflow workflow.Workflow
	// Fails, Suspends and Open say how the line wants it to end.
	Fails, Suspends, Open bool
	RealCommands          bool
}

// host returns what answers a run, and what to call after it.
func (x *execution) host(r *finishedRun, ending ending, files providers.Files) (host providers.Host, end func()) {
	host, responder := x.script.Host(files), x.options.Responder
	if responder == nil {
		return host, func() {}
	}
	return responder.Begin(RunStart{
		Line: r.pos.Line, Workflow: r.workflow, RealCommands: x.realCommands,
		Fails: ending == mustFail, Suspends: ending == mustSuspend, Open: ending == mayEndAnywhere,
	}, host), responder.End
}

// handedOver gives a step's response to the responder, and reports whether that
// leaves the step nothing to do.
func (x *execution) handedOver(s *step) bool {
	if s.response == nil || x.options.Responder == nil {
		return false
	}
	x.options.Responder.Add(*s.response)
	return !s.response.Follows
}
