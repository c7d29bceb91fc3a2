package editor

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/flow"
)

type renameRequest struct {
	Graph object   `json:"graph"`
	Path  []string `json:"path"` // ends in the key to rename, or the index of an enum's value
	To    string   `json:"to"`
}

// A change puts text at a path of keys and indexes.
type change struct {
	Path []any  `json:"path"`
	Text string `json:"text"`
}

// A renaming gives a new name to a step, as in "plan", to a field, as in
// "plan.risk", or to a value of a field, as in "low".
type renaming struct {
	graph    *value.Object
	from, to string
	// longer are the other names that begin with this one and a dot. What mentions them stays.
	longer  []string
	changes []change
}

// rename returns the changes that make all mentions of a name follow it, or
// refuses a name that they could not follow to.
func rename(_ *http.Request, in renameRequest) ([]change, error) {
	r := &renaming{graph: in.Graph.Object, changes: []change{}}
	var err error
	switch p := in.Path; {
	case len(p) == 2 && p[0] == "steps":
		err = r.step(p[1], in.To)
	case len(p) == 2 && p[0] == "props":
		err = r.field("props.", value.ObjectAt(r.graph, "props"), p[1], in.To)
	case len(p) == 4 && p[0] == "steps" && p[2] == "report":
		err = r.reportField(p[1], p[3], in.To)
	case len(p) == 4 && p[0] == "steps" && p[2] == "decisions":
		r.from, r.to = p[3], in.To
		r.comparisons(p[1] + ".decision")
	case len(p) == 4 && p[0] == "props" && p[2] == "enum":
		r.enumValue("props."+p[1], []any{"props", p[1]}, value.At(r.graph, "props", p[1]), p[3], in.To)
	case len(p) == 6 && p[0] == "steps" && p[2] == "report" && p[4] == "enum":
		r.enumValue(p[1]+"."+p[3], []any{"steps", p[1], "report", p[3]}, value.At(r.graph, "steps", p[1], "report", p[3]), p[5], in.To)
	}
	return r.changes, err
}

func (r *renaming) step(from, to string) error {
	if to == "props" {
		return errors.New("no step can be named props, which stands for the workflow's inputs")
	}
	if err := r.name("", value.ObjectAt(r.graph, "steps"), from, to); err != nil {
		return err
	}
	r.visit([]any{"start"}, value.At(r.graph, "start"), r.whole)
	r.visitSteps(routeKeys, r.whole)
	r.visitSteps([]string{"rules"}, func(path []any, text string) string {
		if slices.Contains(path[4:], any("to")) {
			return r.whole(path, text)
		}
		return text
	})
	if from != "props" { // its mentions mean the inputs
		r.visitFields(r.inner)
	}
	r.session()
	return nil
}

// session keeps the step in conversation with the same steps as before, since
// its session has its name unless it gives one.
func (r *renaming) session() {
	steps := value.ObjectAt(r.graph, "steps")
	own := value.ObjectAt(steps, r.from)
	if value.At(own, "kind") != string(flow.Agent) || value.At(own, "session") != nil {
		return
	}
	var following []change
	for name := range steps.All() {
		if !value.Equal(value.At(steps, name, "agent"), value.At(own, "agent")) {
			continue
		}
		switch value.At(steps, name, "session") {
		case r.from:
			following = append(following, change{[]any{"steps", name, "session"}, r.to})
		case r.to: // the new name would join two conversations
			r.changes = append(r.changes, change{[]any{"steps", r.from, "session"}, r.from})
			return
		}
	}
	r.changes = append(r.changes, following...)
}

func (r *renaming) reportField(step, from, to string) error {
	if to == "text" {
		return fmt.Errorf("no field can be named text, since %s.text is always the whole reply", step)
	}
	r.from, r.to = from, to
	r.visit([]any{"steps", step, "required"}, value.At(r.graph, "steps", step, "required"), r.whole)
	if from == "text" { // its mentions mean the whole reply
		return nil
	}
	return r.field(step+".", value.ObjectAt(r.graph, "steps", step, "report"), from, to)
}

func (r *renaming) field(owner string, fields *value.Object, from, to string) error {
	if err := r.name(owner, fields, from, to); err != nil {
		return err
	}
	r.visitFields(func(name string) string { return r.whole(nil, r.inner(name)) })
	return nil
}

// name sets out to rename a key that texts can mention.
func (r *renaming) name(owner string, siblings *value.Object, from, to string) error {
	if strings.ContainsAny(to, "{}") || strings.HasSuffix(to, "?") {
		return fmt.Errorf("a text could not mention %s, so leave out braces and a final question mark", to)
	}
	r.from, r.to = owner+from, owner+to
	for other := range siblings.All() {
		if strings.HasPrefix(other, from+".") {
			r.longer = append(r.longer, owner+other)
		}
	}
	return nil
}

func (r *renaming) enumValue(field string, path []any, schema value.Value, index, to string) {
	values := value.ItemsAt(schema, "enum")
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(values) || value.Contains(values[:i], values[i]) || value.Contains(values[i+1:], values[i]) {
		return // with a twin, the old value is still there
	}
	r.from, r.to = value.String(values[i]), to
	r.visit(append(path, "default"), value.At(schema, "default"), r.whole)
	r.comparisons(field)
}

// comparisons renames the value in each term that compares a field with it.
func (r *renaming) comparisons(field string) {
	compared := map[string]bool{} // the paths of those terms
	r.visitSteps([]string{"rules"}, func(path []any, text string) string {
		if last := len(path) - 1; path[last] == "field" && text == field {
			compared[fmt.Sprint(path[:last])] = true
		}
		return text
	})
	r.visitSteps([]string{"rules"}, func(path []any, text string) string {
		if i := slices.Index(path[3:], any("value")); i >= 0 && compared[fmt.Sprint(path[:3+i])] {
			return r.whole(path, text)
		}
		return text
	})
}

// visitFields passes the name of each field that a text or a rule reads through rewrite.
func (r *renaming) visitFields(rewrite func(name string) string) {
	slot := regexp.MustCompile(`(\\?\{\s*)([^{}]*?)(\??\s*\})`) // its opening, its name, and the rest
	r.visitSteps([]string{"prompt", "question", "args", "stdin"}, func(_ []any, text string) string {
		return slot.ReplaceAllStringFunc(text, func(written string) string {
			if written[0] == '\\' {
				return written
			}
			parts := slot.FindStringSubmatch(written)
			return parts[1] + rewrite(parts[2]) + parts[3]
		})
	})
	r.visitSteps([]string{"rules"}, func(path []any, text string) string {
		if path[len(path)-1] == "field" {
			return rewrite(text)
		}
		return text
	})
}

// A rewriter returns what the text at a path is to become.
type rewriter func(path []any, text string) string

func (r *renaming) visitSteps(keys []string, rewrite rewriter) {
	steps := value.ObjectAt(r.graph, "steps")
	for name := range steps.All() {
		for _, key := range keys {
			r.visit([]any{"steps", name, key}, value.At(steps, name, key), rewrite)
		}
	}
}

// visit passes each text within v through rewrite.
func (r *renaming) visit(path []any, v value.Value, rewrite rewriter) {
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

// whole renames a text that is just the name.
func (r *renaming) whole(_ []any, text string) string {
	if text == r.from {
		return r.to
	}
	return text
}

// inner renames a field that lies within what is renamed.
func (r *renaming) inner(field string) string {
	rest, within := strings.CutPrefix(field, r.from+".")
	if !within || slices.ContainsFunc(r.longer, func(name string) bool { return strings.HasPrefix(field+".", name+".") }) {
		return field
	}
	return r.to + "." + rest
}
