package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// goja runs every function. A tracked walk goes through the plain ones as well,
// only to see what they do with each part of a reply.

// Limits on the functions that one walk goes through. Past them, it takes a
// result to depend on the whole of each argument.
const (
	maxCalls       = 512
	maxNestedCalls = 8
	maxCallResult  = 4096 // bytes or items
)

// A function is a function literal whose parameters are plain names.
type function struct {
	params []string
	body   *Node // the expression that it returns, or else its statements
}

// A callee is a function, with what its free names mean.
type callee struct {
	*function
	program *Program
	env     Env
	consts  []constant
	params  []constant
}

// callable returns the function that a node stands for, if the walk can follow it.
func (w *walk) callable(n *Node) (c callee, ok bool) {
	c = callee{n.function, w.program, w.env, w.consts, w.params}
	switch {
	case w.tracker == nil || w.realm.stateful:
		return c, false
	case n.Kind != Name:
	case w.program.declared[n.Op]:
		if code := w.program.helpers[n.Op]; code != nil && !w.program.redeclared[n.Op] {
			c.function, c.params = code.node.function, nil
		}
	default:
		v, _, _ := w.env.Lookup(n.Op, n.Path)
		if h, ok := v.(*helper); ok {
			c = callee{function: h.code.program.Root.Kids[0].Kids[0].function, program: h.code.program, env: h.captured}
		}
	}
	return c, c.function != nil
}

// apply follows a call. Its value is for the walk alone, which has given up.
func (w *walk) apply(c callee, args ...result) result {
	w.gaveUp = true
	if w.calls++; w.calls > maxCalls || w.depth == maxNestedCalls {
		return w.giveUp(w.everything(c, args)...)
	}
	inner := *w
	inner.program, inner.env, inner.consts, inner.params, inner.depth = c.program, c.env, c.consts, slices.Clip(c.params), w.depth+1
	inner.catches = w.catches || strings.Contains(c.program.Source, "catch")
	for i, name := range c.function.params {
		arg := result{value: value.Undefined{}}
		if i < len(args) {
			arg = args[i]
		}
		inner.params = append(inner.params, constant{name, arg})
	}
	r := inner.eval(c.body)
	w.calls, w.trimmed = inner.calls, inner.trimmed
	return r
}

// everything returns the taints of all that a call can see.
func (w *walk) everything(c callee, args []result) (taints []*origin.Taint) {
	for _, arg := range args {
		taints = append(taints, arg.taint)
	}
	for _, local := range slices.Concat(c.consts, c.params) {
		taints = append(taints, local.taint)
	}
	for _, n := range c.program.names {
		_, taint, _ := c.env.Lookup(n.Op, n.Path)
		taints = append(taints, taint)
	}
	return taints
}

// room returns how long a text or a list the walk may build.
func (w *walk) room(limit int) int {
	if w.depth > 0 {
		return maxCallResult
	}
	return limit
}

// hide makes the parameters that a node declares anew, or assigns to, unknown.
func (w *walk) hide(names []string) {
	for i, param := range w.params {
		if param.state == known && slices.Contains(names, param.name) {
			w.params = slices.Clone(w.params)
			w.params[i].result = result{taint: param.taint, state: unknown}
		}
	}
}

func (w *walk) callHelper(c callee, arguments []*Node) result {
	if slices.ContainsFunc(arguments, func(n *Node) bool { return n.Kind == Spread }) {
		return w.opaque(w.tracker.Derive(w.everything(c, nil)...), arguments)
	}
	return w.apply(c, lists.Map(arguments, w.eval)...)
}

// iterate follows a list's method that takes a function of one item.
func (w *walk) iterate(list result, method string, arguments []*Node) (r result, ok bool) {
	if len(arguments) != 1 || !slices.Contains([]string{"some", "every", "filter", "find", "map"}, method) {
		return r, false
	}
	c, ok := w.callable(arguments[0])
	if !ok || len(c.function.params) > 1 {
		return r, false
	}
	w.gaveUp = true
	array, _ := list.value.(*value.Array)
	switch isList := array != nil && list.state == known; {
	case isList && list.taint.Itemized():
		return w.iterateOwn(array, list.taint, method, c), true
	case !list.taint.Exact() || !isList && list.state == known:
		return r, false
	}
	items := []result{{taint: list.taint.Index(0), state: unknown}}
	if list.state == known {
		items = elements(array, list.taint)
	}
	return w.iterateReply(items, list.taint, method, c, arguments[0]), true
}

func elements(list *value.Array, taint *origin.Taint) []result {
	items := make([]result, len(list.Items))
	for i, item := range list.Items {
		items[i] = result{value: item, taint: taint.Index(i)}
	}
	return items
}

// iterateOwn goes through a list whose length the workflow chose.
func (w *walk) iterateOwn(list *value.Array, taint *origin.Taint, method string, c callee) result {
	var kept []result
	var dependence *origin.Taint
	allKnown := true
	for _, item := range elements(list, taint) {
		r := w.apply(c, item)
		if method == "map" {
			kept = append(kept, r)
			continue
		}
		dependence, allKnown = w.tracker.Derive(dependence, w.tracker.Test(r.taint)), allKnown && r.state == known
		if value.Truthy(r.value) {
			kept = append(kept, item)
		}
	}
	switch {
	case method == "some":
		return result{len(kept) > 0, dependence, stateOf(allKnown)}
	case method == "every":
		return result{len(kept) == len(list.Items), dependence, stateOf(allKnown)}
	case dependence != nil || !allKnown:
		return w.giveUp(dependence.Deciding(), taint)
	case method == "find":
		return append(kept, result{value: value.Undefined{}})[0]
	}
	return listOf(kept)
}

func stateOf(allKnown bool) state {
	if allKnown {
		return known
	}
	return unknown
}

func listOf(items []result) result {
	list := &value.Array{Items: make([]value.Value, len(items))}
	built := result{value: list}
	for i, item := range items {
		list.Items[i], built.state = item.value, max(built.state, item.state)
		built.taint = built.taint.With(strconv.Itoa(i), item.taint)
	}
	return built
}

// iterateReply goes through a list that came in a reply, and can be of any length.
func (w *walk) iterateReply(items []result, list *origin.Taint, method string, c callee, test *Node) result {
	var dependence *origin.Taint
	var kept []result
	allKnown := true
	for _, item := range items {
		r := w.apply(c, item)
		if method != "map" {
			r.taint = w.tracker.Test(r.taint).Deciding()
		}
		dependence, allKnown = w.tracker.Derive(dependence, r.taint), allKnown && r.state == known && item.state == known
		if value.Truthy(r.value) != (method == "every") {
			kept = append(kept, result{value: item.value})
		}
	}
	name, named := w.nameOf(test, c.function.params)
	switch {
	case method == "map":
		return w.giveUp(dependence, list.Field(origin.Length))
	case dependence != nil || !named:
		return w.giveUp(dependence, list)
	}
	selected := list.Select(strconv.FormatBool(method == "every") + name)
	if method == "filter" {
		return result{listOf(kept).value, selected, stateOf(allKnown)}
	}
	w.tracker.Test(selected.Field(origin.Length))
	if method == "find" {
		return result{append(kept, result{value: value.Undefined{}})[0].value, selected.Index(0), stateOf(allKnown)}
	}
	return result{value: len(kept) > 0 == (method == "some"), state: stateOf(allKnown)}
}

// nameOf tells a test from every other: by its source, and by the values of the
// names in it, which the walk must know.
func (w *walk) nameOf(test *Node, params []string) (string, bool) {
	var name strings.Builder
	name.WriteString(w.program.Text(test))
	for n := range test.All() {
		if n.Kind != Name || slices.Contains(params, n.Op) || w.program.helpers[n.Op] != nil {
			continue
		}
		r := w.name(n)
		if r.state != known && w.program.declared[n.Op] {
			return "", false
		}
		name.WriteString(value.JSON(partOf(r.value, n.Path)) + ",")
	}
	return name.String(), true
}

// partOf follows a path of fields as far as it leads.
func partOf(v value.Value, path []string) value.Value {
	for _, name := range path {
		o, _ := v.(*value.Object)
		field, ok := o.Get(name)
		if !ok {
			break
		}
		v = field
	}
	return v
}

// join follows the joining of a list whose length the workflow chose, which
// quotes its items and no more.
func (w *walk) join(list *value.Array, taint *origin.Taint, separator []result) result {
	var quoted *origin.Taint
	for _, part := range append(elements(list, taint), separator...) {
		if !primitive(part.value) {
			part.taint = w.tracker.Derive(part.taint)
		}
		quoted = origin.Join(quoted, part.taint)
	}
	w.gaveUp = true
	return result{taint: quoted, state: unknown}
}
