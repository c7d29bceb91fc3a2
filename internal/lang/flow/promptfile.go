package flow

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// prompt reads an agent step's prompt, from the graph or from the file that it names.
func (p *parser) prompt(s *Step) Template {
	inline, at := s.get("prompt"), s.get("promptFile")
	switch {
	case inline.blank() && at.blank():
		p.errorf(inline, ruleMissingKey, `this agent step needs "prompt": the text to send, or "promptFile": the file that holds it`)
	case at.blank():
	case !inline.blank():
		p.errorf(at, ruleBadValue, `give either "prompt" or "promptFile", not both`)
	default:
		return p.promptFrom(at)
	}
	return p.template(inline)
}

func (p *parser) promptFrom(at Place) Template {
	t, written := Template{Place: at}, p.text(at)
	if written == "" {
		return t
	}
	name := path.Join(path.Dir(p.File.Name), written)
	if path.IsAbs(written) || strings.ContainsAny(written, `\:`) || levelsAbove(name) > levelsAbove(p.File.Name) {
		p.errorf(at, rulePromptFile, "%q does not lie inside the project; give a path from this graph's folder, with slashes", written)
		return t
	}
	t.File = name
	file, err := source.Read(p.files, name)
	p.prompts.WriteString(promptState(file, err))
	switch {
	case err != nil:
		p.errorf(at, rulePromptFile, "%v; the path starts from this graph's folder", err)
	case strings.TrimSpace(file.Text) == "":
		p.errorf(at, rulePromptFile, "%s is empty; write the prompt in it", name)
	default:
		t.Text = file.Text
	}
	return t
}

// levelsAbove counts the folders by which a clean name leaves the project.
func levelsAbove(name string) (levels int) {
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." {
			levels++
		}
	}
	return levels
}

// promptState tells one reading of a file from any other.
func promptState(file *source.File, err error) string {
	if err != nil {
		return fmt.Sprintf("%q", err)
	}
	return fmt.Sprintf("%d:%s", len(file.Text), file.Text)
}

// PromptFiles lists the files that hold the graph's prompts.
func (g *Graph) PromptFiles() (files []workflow.NamedFile) {
	for _, s := range g.Steps {
		if s.Prompt.File != "" {
			files = append(files, workflow.NamedFile{Name: s.Prompt.File, Pos: s.Prompt.Pos})
		}
	}
	return files
}

// promptsIn returns what promptsRead would be if the graph were parsed among other files.
func (g *Graph) promptsIn(files fs.FS) string {
	var state strings.Builder
	for _, named := range g.PromptFiles() {
		state.WriteString(promptState(source.Read(files, named.Name)))
	}
	return state.String()
}

// rewriting returns the edits that give a template another text. A prompt that lies
// in a file moves into the graph, so that the file's other readers keep theirs.
func rewriting(s *Step, t *Template, text string) []workflow.Edit {
	// A text cannot be left empty, and a space is as good as nothing.
	written := value.JSON(cmp.Or(text, " "))
	if t.File == "" {
		return []workflow.Edit{replacing(t.Place, written)}
	}
	var edits []workflow.Edit
	for _, f := range s.node.Fields {
		switch f.Key.Text {
		case "promptFile":
			edits = append(edits, replacing(Place{node: f.Key}, "prompt"), replacing(t.Place, written))
		case "prompt": // it is blank, and a key cannot be given twice
			edits = append(edits, replacing(Place{node: f.Key}, "promptFile"))
		}
	}
	return edits
}
