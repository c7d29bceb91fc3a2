package editor

import (
	"net/http"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamledit"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/flow"
)

// A work is a graph as the page has it, and the file that it was made from.
type work struct {
	// Base is the decoded text that the edits began from, and Moves are what
	// they have renamed, moved and removed. A save changes neither.
	Base  string          `json:"base"`
	Moves []yamledit.Move `json:"moves,omitempty"`
	// Revision identifies the bytes that a save may replace. It is empty if there was no file.
	Revision string `json:"revision"`
	Graph    object `json:"graph"`
}

var errNoGraph = refuse(http.StatusBadRequest, "the request holds no graph")

// file returns the text that saving would write.
func (w work) file(name string) (*source.File, error) {
	if w.Graph.Object == nil {
		return nil, errNoGraph
	}
	text, err := yamledit.Update(&source.File{Name: name, Text: w.Base}, yamledit.Edit{Data: canonical(w.Graph.Object), Moves: w.Moves, Parse: parseAsSpelled})
	if len(text) > maxFile {
		return nil, tooLarge(name)
	}
	return &source.File{Name: name, Text: text}, err
}

// routeKeys are those of a step that hold routes, apart from its rules.
var routeKeys = []string{"next", "onFailure", "unresolved", "otherwise", "decisions"}

func parseAsSpelled(file *source.File) (*yamltree.Node, error) {
	root, err := yamltree.Parse(file)
	readWordsAsText(root)
	return root, err
}

// readWordsAsText reads commands and the names of steps as a run does, for which
// 1.10 and 0755 are text.
func readWordsAsText(root *yamltree.Node) {
	if root.Get("steps") == nil {
		return
	}
	words := []*yamltree.Node{root.Get("start")}
	for _, step := range root.Get("steps").Fields {
		for _, key := range slices.Concat(routeKeys, []string{"command", "args", "stdin"}) {
			words = append(words, step.Value.Get(key))
		}
		if rules := step.Value.Get("rules"); rules != nil {
			words = append(words, lists.Map(rules.Items, func(rule *yamltree.Node) *yamltree.Node { return rule.Get("to") })...)
		}
	}
	for _, within := range words {
		for n := range within.All() {
			if key := n.Key(); key == nil || key.Text != "max" {
				n.ReadAsText()
			}
		}
	}
}

// canonical puts keys in the catalog's order, so that what is written does not
// depend on the order in which the forms were filled in.
func canonical(graph *value.Object) *value.Object {
	catalog := flow.NewCatalog()
	orders := map[flow.Kind][]string{}
	for _, info := range catalog.Kinds {
		orders[info.Kind] = append([]string{"kind", "description"}, names(info.Options)...)
	}
	graph = ordered(graph, names(catalog.Options))
	steps := value.ObjectAt(graph, "steps")
	for name := range steps.All() {
		step := value.ObjectAt(steps, name)
		if step == nil {
			continue
		}
		kind, _ := step.Get("kind")
		step = ordered(step, orders[flow.Kind(value.String(kind))])
		for _, key := range []string{"next", "onFailure", "unresolved", "rules", "otherwise"} {
			if v, ok := step.Get(key); ok {
				step.Set(key, orderedWithin(v))
			}
		}
		decisions := value.ObjectAt(step, "decisions")
		for decision, route := range decisions.All() {
			decisions.Set(decision, orderedWithin(route))
		}
		steps.Set(name, step)
	}
	return graph
}

// orderedWithin orders the keys of rules, conditions and repeats.
func orderedWithin(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Array:
		for i, item := range v.Items {
			v.Items[i] = orderedWithin(item)
		}
	case *value.Object:
		for key, member := range v.All() {
			v.Set(key, orderedWithin(member))
		}
		return ordered(v, []string{"when", "to", "field", "op", "value", "returnTo", "max", "atLimit", "per"})
	}
	return v
}

func ordered(o *value.Object, first []string) *value.Object {
	sorted := value.NewObject(o.Len())
	for _, key := range slices.Concat(first, o.Keys()) {
		if v, ok := o.Get(key); ok {
			sorted.Set(key, v)
		}
	}
	return sorted
}

func names(options []flow.Option) []string {
	return lists.Map(options, func(o flow.Option) string { return o.Name })
}
