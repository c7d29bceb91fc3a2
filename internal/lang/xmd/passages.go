package xmd

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Passages implements [workflow.Sweeper].
func (l *Language) Passages(fsys fs.FS, names []string) (_ []workflow.Passage, err error) {
	docs := make([]*syntax.Document, len(names))
	for i, name := range names {
		if docs[i], err = parse(fsys, name); err != nil {
			return nil, err
		}
	}
	// Each pass may find further components whose text is used.
	for used := (map[string]bool{}); ; {
		s, before := &sweeper{used: used}, len(used)
		for _, doc := range docs {
			s.document(doc)
		}
		if len(used) == before {
			return s.passages, nil
		}
	}
}

// A sweeper tells a document's markup, front matter and prompts from its
// commentary. Text counts as a prompt wherever it could become part of one.
type sweeper struct {
	passages []workflow.Passage
	file     *source.File
	// used holds the components whose rendered text is captured or sent.
	used map[string]bool
}

func (s *sweeper) add(start, end int) {
	s.passages = append(s.passages, workflow.Passage{File: s.file, Start: start, End: end})
}

func (s *sweeper) document(doc *syntax.Document) {
	s.file = doc.File
	s.add(doc.FrontMatter.Start, doc.FrontMatter.End)
	// Beside <Output> or <Return>, the rest of a body is never rendered.
	silent := slices.ContainsFunc(doc.Nodes, func(n syntax.Node) bool {
		e, ok := n.(*syntax.Element)
		return ok && (e.Name == "Output" || e.Name == "Return")
	})
	stem := strings.TrimSuffix(strings.TrimSuffix(doc.File.Name, ".md"), "/index")
	s.nodes(doc.Nodes, !silent && s.used[path.Base(stem)])
}

func (s *sweeper) nodes(nodes []syntax.Node, used bool) {
	for _, node := range nodes {
		element, isElement := node.(*syntax.Element)
		if _, isText := node.(*syntax.Text); !isElement && (used || !isText) {
			s.add(node.Bytes().Start, node.Bytes().End)
		}
		if !isElement {
			continue
		}
		s.add(element.Start, element.Inner.Start)
		captured := used || element.Attr("as") != nil
		if captured {
			s.used[element.Name[strings.LastIndexByte(element.Name, '.')+1:]] = true
		}
		s.nodes(element.Children, captured || !onlyEncloses(element.Name))
	}
}

// onlyEncloses reports whether an element renders its children where it stands.
func onlyEncloses(name string) bool {
	switch name {
	case "If", "Else", "Loop", "Each", "PrintErrors", "Answers", "TempDir",
		"Agent", "Session", "AgentProvider", "ApproveAll", "AskPermission":
		return true
	}
	return false
}

func parse(fsys fs.FS, name string) (*syntax.Document, error) {
	file, err := source.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	return syntax.Parse(file)
}
