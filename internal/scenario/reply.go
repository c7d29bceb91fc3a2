package scenario

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func (p *parser) reply(l *line, s *step) {
	cue := p.cue(l, s, 1, "fail", turnFailure)
	l.programFlags(&cue)
	cue.Writes = p.writes(l)
	conversation := cmp.Or(p.merged, l.conversation(l.want(1, 2)[0]))
	p.conversations = append(p.conversations, conversation)
	s.response, s.continues = &Response{Line: s.pos.Line, Kind: trace.Turn, Conversation: conversation, Cue: cue}, l.has("also")
	s.cues = func(script *providers.Script, _ workflow.AgentLoader) { script.Reply(conversation, s.response.Cue) }
}

// writes reads the files that the agent of a reply writes.
func (p *parser) writes(l *line) (writes []providers.FileWrite) {
	for _, flag := range l.flags["writes"] {
		at := strings.LastIndex(flag.text, "=")
		if at <= 0 || at == len(flag.text)-1 {
			l.fail(flag, "-writes takes PATH=FILE: the path that the agent writes, and the file of the archive that holds the text")
			return nil
		}
		name := path.Clean(flag.text[:at])
		if !safeName(name) || name == "." {
			l.fail(flag, "%q is not a file inside the working directory", flag.text[:at])
		}
		flag.text = flag.text[at+1:]
		writes = append(writes, providers.FileWrite{Path: name, Text: p.file(l, flag)})
	}
	return writes
}

// programFlags reads the flags of a reply that only a program can be given.
func (l *line) programFlags(cue *providers.Cue) {
	for _, pair := range [][2]string{
		{"fail", "call"}, {"fail", "refuse"}, {"fail", "cut"}, {"refuse", "call"}, {"refuse", "cut"},
		{"also", "fail"}, {"also", "refuse"}, {"also", "times"}, {"also", "spare"}, {"also", "always"},
	} {
		l.exclude(pair[0], pair[1])
	}
	cue.Refused, cue.Cut, cue.Status = l.has("refuse"), l.has("cut"), l.number("status", 0)
	switch {
	case !l.has("status"):
	case !l.has("fail"):
		l.fail(l.flag("status"), "-status goes with -fail")
	case cue.Status < 400 || cue.Status > 599:
		l.fail(l.flag("status"), "-status takes the HTTP status of an error, from 400 to 599")
	}
	if tool := l.flag("call"); l.has("call") {
		if tool.text == "" {
			l.fail(tool, "-call needs the name of a tool")
		}
		cue.Text, cue.Calls = "", []providers.Call{{Name: tool.text, Arguments: cue.Text}}
	}
}

// join adds a line with -also to the step before it, which may be nil.
func (s *step) join(also *step) error {
	more := also.response
	if s == nil || s.word != "reply" || s.response.Conversation != more.Conversation || s.guard != also.guard {
		return source.Errorf(also.pos, "-also adds to the reply before it, so it must follow a reply of %s, with the same conditions", more.Conversation)
	}
	cue := &s.response.Cue
	switch {
	case cue.Failure != "" || cue.Refused:
		return source.Errorf(also.pos, "-also cannot add to a reply that fails or refuses")
	case cue.Cut:
		return source.Errorf(also.pos, "nothing follows a cut; put -cut on the reply's last line")
	case len(more.Cue.Calls) == 0 && cue.Text != "":
		return source.Errorf(also.pos, "the reply already has its text; add a tool call with -also -call TOOL")
	}
	cue.Text, cue.Cut = cmp.Or(cue.Text, more.Cue.Text), more.Cue.Cut
	cue.Calls, cue.When = slices.Concat(cue.Calls, more.Cue.Calls), slices.Concat(cue.When, more.Cue.When)
	cue.Writes = slices.Concat(cue.Writes, more.Cue.Writes)
	s.also, s.variable = append(s.also, also), s.variable || also.variable
	s.demands = len(cue.When) > 0 && !cue.Spare && !cue.Always
	return nil
}

// forProgram reports whether a reply is one that only a program can be given.
func forProgram(reply providers.Reply) bool {
	return len(reply.Calls) > 0 || reply.Refused || reply.Cut || reply.Status != 0
}

const programsOnly = "-call, -refuse, -cut and -status are for programs"

// textOnly stops a workflow that reads only text at a reply with more to it. It
// would take a refusal or a cut for a whole reply.
type textOnly struct{ providers.Agents }

func (t textOnly) Prompt(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
	reply, err := t.Agents.Prompt(ctx, prompt)
	if forProgram(reply) {
		return providers.Reply{}, &providers.Halt{Err: fmt.Errorf("the reply of %s can only be text here; %s", prompt.Agent, programsOnly)}
	}
	return reply, err
}
