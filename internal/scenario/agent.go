package scenario

import (
	"context"
	"fmt"
	"path"

	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/xmd"
	"github.com/rehearse/rehearse/providers"
)

func (p *parser) agent(l *line, s *step) {
	operands := l.want(2, 2)
	conversation := l.conversation(operands[0])
	tree, name, err := p.behaviourDocument(operands[1].text)
	language := xmd.New()
	if err == nil {
		_, err = language.Behavior(tree, name)
	}
	if err != nil {
		l.fail(operands[1], "%v", err)
	}
	s.demands = true // its templates check the prompts
	s.cues = func(script *providers.Script) {
		reply, _ := language.Behavior(tree, name) // the same tree has just loaded it
		script.Follow(conversation, func(ctx context.Context, prompt providers.Prompt) (providers.Reply, error) {
			text, err := reply(ctx, prompt.Text)
			if err != nil {
				return providers.Reply{}, &providers.Halt{Err: strayed{fmt.Errorf("%s does not follow %s: %w", conversation, operands[1].text, err)}}
			}
			return providers.Reply{Text: text}, nil
		})
	}
}

// strayed makes a behaviour document's refusal a failure of the script. As a
// failed turn it could pass for the workflow's own error.
type strayed struct{ error }

func (strayed) Is(target error) bool { return target == providers.ErrScript }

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

// Script returns a script that holds all of the scenario's replies, agents,
// answers and results.
func (s *Scenario) Script() *providers.Script {
	script := new(providers.Script)
	for _, step := range s.steps {
		if step.cues != nil {
			step.cues(script)
		}
	}
	return script
}
