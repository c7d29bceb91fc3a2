// Package outline describes an XMD workflow as numbered steps in plain sentences.
//
// The root and each component that it uses make one group of steps, so a
// component is described once however often it is called. Text, and markup that
// only shapes text, is no step.
package outline

import (
	"fmt"
	"path"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Of returns a workflow's outline. A node's Pos is that of its element or block.
func Of(w *eval.Workflow) workflow.Outline {
	root := w.Root()
	b := &builder{workflow: w, groups: []group{{doc: root}}, starts: map[*eval.Document]*step{root: {number: 1}}}
	for i := 0; i < len(b.groups); i++ { // describing one may add more
		b.describe(b.groups[i])
	}
	o := workflow.Outline{Title: path.Base(root.Syntax.File.Name), Says: propSentences(root)}
	for _, s := range b.steps {
		if s.finish != nil {
			s.Says = append(s.Says, s.finish()...)
		}
		o.Nodes = append(o.Nodes, s.Node)
		for i, x := range s.exits {
			o.Edges = append(o.Edges, workflow.Edge{
				ID: s.ID + "." + strconv.Itoa(i), From: s.ID, To: x.to.ID, Label: x.label, Repeat: x.repeats(),
			})
		}
	}
	return o
}

// A step is a node, with the ways out of it.
type step struct {
	workflow.Node
	number int
	exits  []*exit
	// finish gives the sentences that name other steps, once all have numbers.
	finish func() []string
}

// An exit is a way out of a step. It is open until it is given the step that
// comes next.
type exit struct {
	from, to *step
	label    string
	breaks   bool // it leaves a loop early
}

func (s *step) exit(label string) *exit {
	x := &exit{from: s, label: label}
	s.exits = append(s.exits, x)
	return x
}

func (s *step) String() string { return "step " + strconv.Itoa(s.number) }

func (x *exit) repeats() bool { return x.to.number <= x.from.number }

// String says where the exit leads, as a clause.
func (x *exit) String() string {
	clause := "go to " + x.to.String()
	if x.repeats() {
		clause = "go back to " + x.to.String()
	}
	if x.breaks {
		return "leave the loop and " + clause
	}
	return clause
}

// A group is one document, under the name by which it was first called.
type group struct {
	name string // empty for the root
	doc  *eval.Document
}

type builder struct {
	workflow *eval.Workflow
	groups   []group
	starts   map[*eval.Document]*step
	steps    []*step

	// The group being described.
	group
	bindings static.Bindings
	tested   map[string]bool // the names that its conditions read
	open     []*exit         // the ways to the next step
}

// component returns the first step of a document, and sees that it is described.
func (b *builder) component(name string, doc *eval.Document) *step {
	if b.starts[doc] == nil {
		b.starts[doc] = &step{}
		b.groups = append(b.groups, group{name, doc})
	}
	return b.starts[doc]
}

func (b *builder) describe(g group) {
	b.group, b.bindings, b.tested = g, static.Bind(g.doc.Syntax), testedNames(g.doc.Syntax)
	file := g.doc.Syntax.File
	if g.name != "" {
		says := append([]string{"This is the component in " + path.Base(file.Name) + "."}, propSentences(g.doc)...)
		b.place(b.starts[g.doc], workflow.Node{Kind: workflow.CallNode, Label: g.name + " begins", Pos: file.Pos(0), Says: says})
		b.open = []*exit{b.starts[g.doc].exit("")}
	}
	b.nodes(g.doc.Syntax.Nodes, place{})
	label := "End"
	if g.name != "" {
		label = g.name + " ends"
	}
	b.place(&step{}, workflow.Node{Kind: workflow.EndNode, Label: label, Pos: file.Pos(len(file.Text)), Says: b.ending()})
}

// place numbers a step, and leads every open exit to it.
func (b *builder) place(s *step, node workflow.Node) *step {
	b.steps = append(b.steps, s)
	s.Node, s.number = node, len(b.steps)
	s.ID, s.Label, s.Group = strconv.Itoa(s.number), fmt.Sprintf("%d. %s", s.number, node.Label), b.name
	b.join(s)
	return s
}

func (b *builder) join(to *step) {
	for _, x := range b.open {
		x.to = to
	}
	b.open = nil
}

// add adds a step with one way out, which it names unless it is the next step.
func (b *builder) add(kind workflow.NodeKind, pos source.Pos, at place, label string, says ...string) *step {
	s := b.place(&step{}, workflow.Node{Kind: kind, Label: label, Pos: pos, Depth: at.depth, Says: says})
	next := s.exit("")
	b.open = []*exit{next}
	s.finish = func() []string {
		if next.to.number == s.number+1 && !next.breaks {
			return nil
		}
		return []string{"Then " + next.String() + "."}
	}
	return s
}
