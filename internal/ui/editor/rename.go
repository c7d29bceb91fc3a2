package editor

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

type renameRequest struct {
	Graph object   `json:"graph"`
	Path  []string `json:"path"` // ends in the key to rename
	To    string   `json:"to"`
}

// A change puts text at a path of keys and indexes.
type change struct {
	Path []any  `json:"path"`
	Text string `json:"text"`
}

// A renaming gives a new name to a step, as in "plan", or to a field, as in "plan.risk".
type renaming struct {
	from, to string
	isStep   bool
	slot     *regexp.Regexp // what may be a field in a text: its opening, its name, and the rest
	changes  []change
}

// rename returns the changes that make all mentions of a step, a prop or a field
// of a report follow its new name. Being changes, they leave alone whatever was
// typed in the meantime.
func rename(_ *http.Request, in renameRequest) ([]change, error) {
	r := &renaming{slot: regexp.MustCompile(`(\\?\{\s*)([^{}]*?)(\??\s*\})`), changes: []change{}}
	switch p := in.Path; {
	case len(p) == 2 && p[0] == "steps" && p[1] != "props": // a name that no step may have
		r.from, r.to, r.isStep = p[1], in.To, true
	case len(p) == 2 && p[0] == "props":
		r.from, r.to = "props."+p[1], "props."+in.To
	case len(p) == 4 && p[0] == "steps" && p[2] == "report":
		r.from, r.to = p[1]+"."+p[3], p[1]+"."+in.To
		required := value.At(in.Graph.Object, "steps", p[1], "required")
		r.visit([]any{"steps", p[1], "required"}, required, func(_ []any, name string) string { return replaced(name, p[3], in.To) })
	default:
		return r.changes, nil
	}
	if len(in.Path) == 4 && in.Path[3] == "text" { // its mentions mean the whole reply
		return r.changes, nil
	}
	r.visitGraph(in.Graph.Object)
	return r.changes, nil
}

func (r *renaming) visitGraph(graph *value.Object) {
	start, _ := graph.Get("start")
	r.visit([]any{"start"}, start, r.target)
	steps := value.ObjectAt(graph, "steps")
	for name := range steps.All() {
		for key, v := range value.ObjectAt(steps, name).All() {
			switch path := []any{"steps", name, key}; key {
			case "prompt", "question", "args", "stdin":
				r.visit(path, v, r.template)
			case "next", "onFailure", "unresolved", "otherwise", "decisions":
				r.visit(path, v, r.target)
			case "rules":
				r.visit(path, v, r.inRule)
			}
		}
	}
}

// visit passes each text within v through rewrite.
func (r *renaming) visit(path []any, v value.Value, rewrite func(path []any, text string) string) {
	switch v := v.(type) {
	case *value.Object:
		for key, member := range v.All() {
			r.visit(append(slices.Clip(path), key), member, rewrite)
		}
	case *value.Array:
		for i, item := range v.Items {
			r.visit(append(slices.Clip(path), i), item, rewrite)
		}
	case string:
		if text := rewrite(path, v); text != v {
			r.changes = append(r.changes, change{path, text})
		}
	}
}

func replaced(name, from, to string) string {
	if name == from {
		return to
	}
	return name
}

func (r *renaming) target(_ []any, name string) string {
	if !r.isStep {
		return name
	}
	return replaced(name, r.from, r.to)
}

func (r *renaming) field(name string) string {
	if inner, ok := strings.CutPrefix(name, r.from+"."); ok {
		return r.to + "." + inner
	}
	if r.isStep {
		return name
	}
	return replaced(name, r.from, r.to)
}

func (r *renaming) template(_ []any, text string) string {
	return r.slot.ReplaceAllStringFunc(text, func(written string) string {
		if written[0] == '\\' {
			return written
		}
		parts := r.slot.FindStringSubmatch(written)
		return parts[1] + r.field(parts[2]) + parts[3]
	})
}

func (r *renaming) inRule(path []any, text string) string {
	switch path[len(path)-1] {
	case "to", "returnTo", "atLimit", "per":
		return r.target(path, text)
	case "field":
		return r.field(text)
	}
	return text
}
