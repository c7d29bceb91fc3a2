package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

func (p *parser) agent(l *line, s *step) {
	operands := l.want(2, 2)
	conversation := cmp.Or(p.merged, l.conversation(operands[0]))
	p.conversations = append(p.conversations, conversation)
	tree, name, err := p.behaviourDocument(operands[1].text)
	if err != nil {
		l.fail(operands[1], "%v", err)
	}
	s.loadAgent = func(language workflow.AgentLoader) (workflow.Replier, error) {
		reply, err := language.Behavior(tree, name)
		if err != nil {
			at := *l // runs share the line
			at.fail(operands[1], "%v", err)
			return nil, at.err
		}
		return reply, nil
	}
	s.response = &Response{Line: s.pos.Line, Kind: trace.Turn, Conversation: conversation, Cue: providers.Cue{Always: true}, Follows: true}
	s.cues = func(script *providers.Script, language workflow.AgentLoader) {
		reply, err := s.loadAgent(language)
		if err != nil {
			reply = func(context.Context, string) (string, error) { return "", err }
		}
		script.Follow(conversation, func(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
			text, err := reply(ctx, prompt.Text)
			if err != nil {
				return providers.Reply{}, &providers.Halt{Err: offScript{fmt.Errorf("%s does not follow %s: %w", conversation, operands[1].text, err)}}
			}
			return providers.Reply{Text: text}, nil
		})
	}
}

// LoadAgents reads the documents that the agent lines name, and returns their faults.
func (s *Scenario) LoadAgents(language workflow.AgentLoader) (err error) {
	for _, step := range s.steps {
		if step.loadAgent != nil {
			_, fault := step.loadAgent(language)
			err = errors.Join(err, fault)
		}
	}
	return err
}

// offScript makes a behaviour document's refusal a failure of the script. As a
// failed turn it could pass for the workflow's own error.
type offScript struct{ error }

func (offScript) Is(target error) bool { return target == providers.ErrScript }

// behaviourDocument finds a document in the archive, among the shared files, or
// as a run line would.
func (p *parser) behaviourDocument(written string) (*source.Tree, string, error) {
	tree, name := p.project.Tree, path.Clean(written)
	if _, ok := p.archive[name]; ok {
		for other, text := range p.archive {
			tree = tree.With(path.Join(p.File, other), text)
		}
		return tree, path.Join(p.File, name), nil
	}
	shared := path.Join(project.SharedDir, name)
	if _, err := tree.Stat(shared); err == nil {
		return tree, shared, nil
	}
	name, err := p.project.Resolve(written)
	if err != nil {
		return nil, "", fmt.Errorf("no file %q in the archive or in %s, and %w", written, project.SharedDir, err)
	}
	return tree, name, nil
}

// Replies returns a script that holds a file's reply and agent lines. It reads
// no other, so the file need not run anything. If merged is set, all the lines
// are for that one conversation.
func Replies(p *project.Project, language workflow.AgentLoader, file *source.File, merged string) (*providers.Script, error) {
	reader, lines, errs := newParser(p, file)
	reader.merged = merged
	for i, text := range lines {
		if words := strings.Fields(text); len(words) > 0 && (words[0] == "reply" || words[0] == "agent") {
			errs = append(errs, reader.addLine(source.Pos{File: file.Name, Line: i + 1}, text))
		}
	}
	if err := errors.Join(append(errs, reader.LoadAgents(language))...); err != nil {
		return nil, err
	}
	if len(reader.steps) == 0 {
		return nil, source.Errorf(source.Pos{File: file.Name}, "it has no reply or agent line, so there is nothing to answer with")
	}
	script := new(providers.Script)
	for _, step := range reader.steps {
		if forProgram(step.response.Cue.Reply()) {
			return nil, source.Errorf(step.pos, "an agent can only reply with text; %s", programsOnly)
		}
		if len(step.response.Cue.Writes) > 0 {
			return nil, source.Errorf(step.pos, "a scripted agent writes no file; -writes is for rehearse test")
		}
		step.cues(script, language)
	}
	return script, nil
}
