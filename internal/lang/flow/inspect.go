package flow

import (
	"io/fs"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Inspect implements [workflow.Inspector].
func (l *Language) Inspect(fsys fs.FS, name string) (c workflow.Contents, err error) {
	g, err := l.load(workflow.Sources{FS: fsys}, name)
	if g != nil {
		c.PromptFiles = g.PromptFiles()
	}
	if err != nil {
		return c, err
	}
	for _, s := range g.Steps {
		c.RunsCommands = c.RunsCommands || s.Kind == Check
		for _, rule := range s.Rules {
			c.ComparedWith = appendConstants(c.ComparedWith, rule.When)
		}
	}
	return c, nil
}

func appendConstants(constants []value.Value, c *Condition) []value.Value {
	for _, member := range c.Members {
		constants = appendConstants(constants, member)
	}
	switch v := c.Value.(type) {
	case *value.Array:
		return append(constants, v.Items...)
	case string, float64:
		return append(constants, v)
	}
	return constants
}

// Passages implements [workflow.Sweeper]: all of a graph but its comments, and its prompt files.
func (l *Language) Passages(fsys fs.FS, names []string) (passages []workflow.Passage, err error) {
	swept := map[string]bool{}
	for _, name := range names {
		contents, _ := l.Inspect(fsys, name) // a graph with errors is swept too
		for _, named := range contents.PromptFiles {
			file, err := source.Read(fsys, named.Name)
			if err != nil {
				return nil, err
			}
			if !swept[file.Name] {
				passages, swept[file.Name] = append(passages, workflow.Passage{File: file, End: len(file.Text)}), true
			}
		}
		file, err := source.Read(fsys, name)
		if err != nil {
			return nil, err
		}
		root, err := yamltree.Parse(file)
		if err != nil {
			return nil, err
		}
		for node := range root.All() {
			for _, n := range []*yamltree.Node{node.Key(), node} {
				if n != nil && n.Kind == yamltree.String {
					passages = append(passages, workflow.Passage{File: file, Start: n.Start, End: n.End})
				}
			}
		}
	}
	return passages, nil
}
