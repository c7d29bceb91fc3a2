package program

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
)

// A Witness is told what a program file would have to say of its runs. Its
// methods may be called concurrently.
type Witness interface {
	// Name returns the agent for a request that matches none.
	Name(request *modelapi.Request) string
	// Refused reports a command that may not run, by its name or its path.
	Refused(command string)
	// Waits reports that the program waits for input, with what each stream has had
	// since the last response, standard output first.
	Waits(printed []string)
}

// Witnessed returns the program with a witness to its runs.
func (p *Program) Witnessed(w Witness) *Program {
	witnessed := *p
	witnessed.witness = w
	return &witnessed
}

// tellWaits tells the witness, if there is one, that the program waits for input.
func (r *run) tellWaits() {
	if r.witness != nil {
		r.witness.Waits(lists.Map(r.streams, func(s *stream) string { return r.portable(s.From(s.seen)) }))
	}
}

// NeedsNoEntry reports whether a run has a command whatever its program file says.
func NeedsNoEntry(name string) bool {
	return slices.Contains(harmless, name) || slices.Contains(agentCommands, name)
}
