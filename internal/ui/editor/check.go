package editor

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/ui/diagram"
	"github.com/rehearse/rehearse/internal/workflow"
)

type checkRequest struct {
	work
	Step string `json:"step"` // the one whose form is open
}

// checked is all that the page says about a graph.
type checked struct {
	Text     string      `json:"text"`
	Problems []problem   `json:"problems,omitempty"`
	Runnable bool        `json:"runnable"`
	Diagram  string      `json:"diagram"`
	Routes   []routeView `json:"routes,omitempty"`
	// Fields are those that Step may read. For all steps together, they would
	// grow with the square of the graph.
	Step   string       `json:"step"`
	Fields []*fieldView `json:"fields,omitempty"`
	// ReadsAs has the sentences for each of Step's routes, by its path.
	ReadsAs map[string]string `json:"readsAs,omitempty"`
}

type problem struct {
	Path     string            `json:"path"`
	Step     string            `json:"step"`
	Severity workflow.Severity `json:"severity"`
	Message  string            `json:"message"`
}

type routeView struct {
	Path  string `json:"path"`
	From  string `json:"from"`
	Label string `json:"label"`
	Words string `json:"words"`
	Count string `json:"count,omitempty"` // of a repeat: "1 repeat, 2 visits"
}

type fieldView struct {
	Name   string        `json:"name"`
	Type   flow.Type     `json:"type"`
	Values []value.Value `json:"values,omitempty"`
	Item   *fieldView    `json:"item,omitempty"`
}

func (s *Server) check(_ *http.Request, in checkRequest) (*checked, error) {
	file, err := in.file(s.config.Document)
	if err != nil {
		return nil, err
	}
	g := s.parse(file)
	c := &checked{Text: file.Text, Runnable: g.Err() == nil, Diagram: picture(g), Step: in.Step}
	for _, p := range g.Problems {
		if len(g.Steps) == 0 && in.Base == "" && (p.Path == "start" || p.Path == "steps") {
			continue // the page of a new graph says how to begin
		}
		c.Problems = append(c.Problems, problem{p.Path, stepAt(g, p.Path), p.Severity, p.Message})
	}
	for _, step := range g.Steps {
		for _, r := range step.Routes() {
			c.Routes = append(c.Routes, viewOfRoute(r))
		}
	}
	if step := g.Step(in.Step); step != nil {
		c.Fields = lists.Map(g.Upstream(step), viewOfField)
		c.ReadsAs = readsAs(step)
	}
	return c, nil
}

// parse reads a graph with its prompt files as they are now.
func (s *Server) parse(file *source.File) *flow.Graph {
	return flow.Parse(source.NewTree(s.config.Root), file)
}

// picture leaves out the tooltips' sentences, so that typing in a prompt does
// not change it and the page need not draw it again.
func picture(g *flow.Graph) string {
	outline := g.Outline()
	for i := range outline.Nodes {
		outline.Nodes[i].Says = nil
	}
	return diagram.SVG(outline, nil)
}

// stepAt returns the step that a path lies in. Its name may hold dots.
func stepAt(g *flow.Graph, path string) string {
	name, ok := strings.CutPrefix(path, "steps.")
	for ok && g.Step(name) == nil {
		dot := strings.LastIndexByte(name, '.')
		name, ok = name[:max(dot, 0)], dot >= 0
	}
	if !ok {
		return ""
	}
	return name
}

func readsAs(step *flow.Step) map[string]string {
	sentences := map[string]string{}
	for i, rule := range step.Rules {
		sentences[fmt.Sprintf("%s.rules.%d", step.Path, i)] = rule.ReadsAs()
	}
	for _, r := range step.Routes() {
		if sentences[r.Path] == "" {
			sentences[r.Path] = r.ReadsAs()
		}
	}
	return sentences
}

func viewOfRoute(r *flow.Route) routeView {
	view := routeView{Path: r.Path, Label: r.Label, Words: r.Words()}
	if r.From != nil {
		view.From = r.From.Name
	}
	if r.Max > 0 {
		view.Count = words.Repeats(r.Max)
	}
	return view
}

func viewOfField(f *flow.Field) *fieldView {
	if f == nil {
		return nil
	}
	return &fieldView{f.Name, f.Type, f.Values, viewOfField(f.Item)}
}
