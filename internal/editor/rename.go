package editor

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/value"
)

type renameRequest struct {
	Graph object `json:"graph"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// A change puts text at a path of keys and indexes.
type change struct {
	Path []any  `json:"path"`
	Text string `json:"text"`
}

type renaming struct {
	renameRequest
	slot    *regexp.Regexp
	changes []change
}

// rename returns the changes that make all mentions of a step follow its new
// name. Being changes, they leave alone whatever was typed in the meantime.
func rename(_ *http.Request, in renameRequest) ([]change, error) {
	r := &renaming{in, regexp.MustCompile(`\\?\{\s*` + regexp.QuoteMeta(in.From) + `\.`), []change{}}
	start, _ := in.Graph.Get("start")
	r.visit([]any{"start"}, start, r.target)
	steps := objectAt(in.Graph.Object, "steps")
	for name := range steps.All() {
		for key, v := range objectAt(steps, name).All() {
			switch path := []any{"steps", name, key}; key {
			case "prompt", "question", "args":
				r.visit(path, v, r.template)
			case "next", "unresolved", "otherwise", "decisions":
				r.visit(path, v, r.target)
			case "rules":
				r.visit(path, v, r.inRule)
			}
		}
	}
	return r.changes, nil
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

func (r *renaming) target(_ []any, name string) string {
	if name == r.From {
		return r.To
	}
	return name
}

func (r *renaming) template(_ []any, text string) string {
	return r.slot.ReplaceAllStringFunc(text, func(opening string) string {
		if opening[0] == '\\' {
			return opening
		}
		return strings.TrimSuffix(opening, r.From+".") + r.To + "."
	})
}

func (r *renaming) inRule(path []any, text string) string {
	switch path[len(path)-1] {
	case "to", "returnTo", "atLimit":
		return r.target(path, text)
	case "field":
		if field, ok := strings.CutPrefix(text, r.From+"."); ok {
			return r.To + "." + field
		}
	}
	return text
}
