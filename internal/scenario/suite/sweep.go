package suite

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
)

// CheckSweep is the name of a sweep's check.
const CheckSweep = "sweep"

// A passage is a stretch of a document that is not commentary.
type passage struct {
	file *source.File
	syntax.Span
}

// sweep looks for a claim's forbidden terms in the documents under test. Neither
// case nor the way in which lines are wrapped hides one.
func sweep(p *project.Project, fsys fs.FS, claim *project.Claim) (checks []scenario.Check) {
	passages, err := livePassages(p, fsys)
	if err != nil {
		return []scenario.Check{failure(CheckSweep, claim.Pos, scenario.Errored, err.Error())}
	}
	for _, term := range claim.Forbid {
		pattern := regexp.MustCompile("(?i)" + strings.Join(strings.Fields(regexp.QuoteMeta(term.Value)), `\s+`))
		for _, passage := range passages {
			for _, match := range pattern.FindAllStringIndex(passage.file.Text[passage.Start:passage.End], -1) {
				pos := passage.file.Pos(passage.Start + match[0])
				checks = append(checks, failure(CheckSweep, pos, scenario.Failed, fmt.Sprintf("%q is forbidden by the claim %s (%s)\n  | %s",
					term.Value, claim.ID, term.Pos, strings.TrimSpace(passage.file.Line(pos.Line)))))
			}
		}
	}
	if len(checks) == 0 {
		return []scenario.Check{{Name: CheckSweep, Pos: claim.Pos, Status: scenario.Passed}}
	}
	slices.SortStableFunc(checks, func(a, b scenario.Check) int { return a.Pos.Compare(b.Pos) })
	return checks
}

func livePassages(p *project.Project, fsys fs.FS) ([]passage, error) {
	names, err := p.Documents()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there is no document to sweep in %s", strings.Join(p.Workflows, ", "))
	}
	var graphs []passage
	var docs []*syntax.Document
	for _, name := range names {
		if strings.EqualFold(path.Ext(name), ".md") {
			doc, err := parseDocument(fsys, name)
			if err != nil {
				return nil, err
			}
			docs = append(docs, doc)
		} else if graphs, err = appendGraph(graphs, fsys, name); err != nil {
			return nil, err
		}
	}
	// Each pass may find further components whose text is used.
	for used := (map[string]bool{}); ; {
		s := &sweeper{passages: slices.Clip(graphs), used: used}
		before := len(used)
		for _, doc := range docs {
			s.document(doc)
		}
		if len(used) == before {
			return s.passages, nil
		}
	}
}

// appendGraph adds all of a step graph but its comments.
func appendGraph(passages []passage, fsys fs.FS, name string) ([]passage, error) {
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
				passages = append(passages, passage{file, syntax.Span{Start: n.Start, End: n.End}})
			}
		}
	}
	return passages, nil
}

// A sweeper tells a document's markup, front matter and prompts from its
// commentary. Text counts as a prompt wherever it could become part of one.
type sweeper struct {
	passages []passage
	file     *source.File
	// used holds the components whose rendered text is captured or sent.
	used map[string]bool
}

func (s *sweeper) add(start, end int) {
	s.passages = append(s.passages, passage{s.file, syntax.Span{Start: start, End: end}})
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
