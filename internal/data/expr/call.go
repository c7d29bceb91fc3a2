package expr

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

func (w *walk) call(n *Node) sym.Value {
	callee, method := n.Kids[0], ""
	if callee.Kind == Member && callee.Op != "" {
		callee, method = callee.Kids[0], callee.Op
	}
	if w.full && callee.Kind == Name {
		if _, found, ready := w.resolve(callee.Op, callee.Path); !found && IsGlobal(callee.Op) {
			return w.callGlobal(n, strings.TrimSuffix(callee.Op+"."+method, "."), w.list(n.Kids[1:]))
		} else if found && !ready && callee.Op == "output" && method == "" && len(n.Kids) == 2 && !w.program.declared["output"] {
			if args := w.list(n.Kids[1:]); len(args) == 1 && w.beyondBasics() {
				w.output = w.text(args[0])
				return undefined
			}
			return w.giveUp()
		}
	}
	target := w.node(callee) // which as an operation of its own would lose its receiver
	if method != "" && w.state == gaveUp {
		target = w.retry(callee)
	}
	if w.state != going || w.skipping {
		return target
	}
	var args []sym.Value
	if len(n.Kids) == 2 && n.Kids[1].Kind == Name && takesCallback(method, 1) {
		args = append(args, w.callback(n.Kids[1]))
	} else {
		args = w.list(n.Kids[1:])
	}
	switch {
	case w.state != going:
		return sym.Value{}
	case method == "":
		return w.callValue(n, target, args)
	}
	return w.method(n, target, method, args)
}

func (w *walk) callValue(n *Node, function sym.Value, args []sym.Value) sym.Value {
	if f, ok := known(function).(*Func); ok {
		for i, arg := range args {
			if args[i], ok = w.path.Split(arg, w.pos); !ok || isLocalFunction(arg) {
				return w.giveUp()
			}
		}
		v, err := f.Call(args, n.Path)
		if err != nil {
			return w.throw(&Error{Message: err.Error()})
		}
		if w.path == nil && v.IsUnknown() { // the search has left the rest to goja, which will refuse
			return w.giveUp()
		}
		return v
	}
	c, ok := closureIn(function)
	if !w.beyondBasics() || !ok {
		return w.giveUp()
	}
	v := w.follow(c, args...)
	if w.state != gaveUp || slices.ContainsFunc(args, isClosure) {
		return v
	}
	w.state, w.skipping = going, false
	code, pc := calling("$0", 1, len(args)), w.parcelOfValues(append([]sym.Value{function}, args...)...)
	if pc.obstacle() == "" {
		w.split(pc)
	}
	return w.operate(n, pc, template(code), code+pc.spell(nil, nil), anything)
}

func (w *walk) method(n *Node, receiver sym.Value, name string, args []sym.Value) sym.Value {
	if re, ok := known(receiver).(*value.Regexp); ok && len(args) == 1 && (!movesOn(re) || n.Kids[0].Kids[0].regexp != nil) {
		switch safe := converts(w.path, args[0]); name {
		case "test":
			return w.builtIn(n, testsText, giving(throwingUnless(sym.OfType(sym.Boolean), safe)), receiver, args[0])
		case "exec":
			return w.builtIn(n, "$0.exec($1)", giving(throwingUnless(matches(re, false), safe)), receiver, args[0])
		}
	}
	switch owners := builtIn()[name]; {
	case owners&sym.String != 0 && w.is(receiver, sym.String):
		return w.textMethod(n, receiver, name, args)
	case owners&sym.Array != 0 && w.is(receiver, sym.Array):
		return w.listMethod(n, receiver, name, args)
	case !w.beyondBasics():
	case name == "toFixed" && w.is(receiver, numeric):
		return w.callMethod(n, throwingUnless(sym.OfType(sym.String), smallCount(args)), receiver, name, args)
	case w.within(receiver, sym.Object) && receiver.Kind() != sym.OpKind && isClosure(sym.Field(receiver, name)):
		return w.callValue(n, sym.Field(receiver, name), args)
	case w.path.Types(receiver)&(owners|sym.Other) == 0 && (w.path.Types(receiver)&sym.Object == 0 || w.path.Domain(receiver).Data):
		return w.throw(nil) // there is no such method
	}
	return w.giveUp()
}

func (w *walk) callMethod(n *Node, result sym.Domain, receiver sym.Value, name string, args []sym.Value) sym.Value {
	return w.builtIn(n, calling("$0."+name, 1, len(args)), giving(result), append([]sym.Value{receiver}, args...)...)
}

// smallCount reports whether the first argument, if any, is a count that no method refuses.
func smallCount(args []sym.Value) bool {
	if len(args) == 0 {
		return true
	}
	count, ok := known(args[0]).(float64)
	return ok && 0 <= count && count <= 100
}

func (w *walk) allConvert(args []sym.Value) bool {
	return !slices.ContainsFunc(args, func(v sym.Value) bool { return !converts(w.path, v) })
}

var (
	anyText    = sym.OfType(sym.String)
	anyPlace   = sym.Counting(sym.Range{Min: -1, Max: math.Inf(1)})
	listOfText = sym.ListOf(anyText)
)

// matches returns what a search for a regular expression gives: the whole match
// and its groups, or with all, every match.
func matches(re *value.Regexp, all bool) sym.Domain {
	d := listOfText
	if !all && strings.Contains(re.Source, "(") {
		d = sym.ListOf(sym.OfType(sym.String | sym.Undefined))
	}
	d.Items.Min = 1
	return d.Join(sym.OfType(sym.Null))
}

func (w *walk) textMethod(n *Node, text sym.Value, name string, args []sym.Value) sym.Value {
	if v, ok := w.plainTextMethod(text, name, args); ok || !w.beyondBasics() {
		return v
	}
	var re *value.Regexp
	if len(args) > 0 {
		re, _ = known(args[0]).(*value.Regexp)
	}
	result, safe := anyText, w.allConvert(args)
	safeWithPattern := safe || re != nil && w.allConvert(args[1:])
	switch name {
	case "toLowerCase", "toUpperCase", "slice", "substring", "substr", "charAt", "concat", "toString", "valueOf":
	case "padStart", "padEnd", "repeat":
		safe = safe && smallCount(args)
	case "normalize":
		safe = len(args) == 0
	case "at":
		result = sym.OfType(sym.String | sym.Undefined)
	case "startsWith", "endsWith", "includes":
		result = sym.OfType(sym.Boolean)
	case "indexOf", "lastIndexOf":
		result = anyPlace
	case "charCodeAt", "codePointAt":
		result = sym.OfType(numeric | sym.Undefined)
	case "search":
		result, safe = anyPlace, re != nil
	case "replace":
		safe = safeWithPattern
	case "replaceAll":
		safe = safe || safeWithPattern && strings.Contains(re.Flags, "g")
	case "match":
		if re == nil {
			return w.giveUp()
		}
		result, safe = matches(re, strings.Contains(re.Flags, "g")), true
	case "split":
		result, safe = splitting(re, args), safeWithPattern
		if re == nil && !safe {
			return w.giveUp()
		}
	default:
		return w.giveUp()
	}
	return w.callMethod(n, throwingUnless(result, safe), text, name, args)
}

func splitting(re *value.Regexp, args []sym.Value) sym.Domain {
	d := listOfText
	if re != nil && strings.Contains(re.Source, "(") {
		d = sym.ListOf(sym.OfType(sym.String | sym.Undefined))
	}
	if len(args) == 1 {
		if separator, _ := known(args[0]).(string); separator != "" {
			d.Items.Min = 1
		}
	}
	return d
}

// plainTextMethod evaluates the few methods that conditions mostly use.
func (w *walk) plainTextMethod(text sym.Value, name string, args []sym.Value) (v sym.Value, ok bool) {
	switch {
	case len(args) == 0 && name == "trim":
		return w.path.Trim(text), true
	case len(args) == 0 && name == "trimStart":
		return w.path.TrimStart(text), true
	case len(args) == 0 && name == "trimEnd":
		return w.path.TrimEnd(text), true
	case len(args) != 1 || !w.within(args[0], sym.String):
		return v, false
	case name == "includes":
		return w.path.Includes(text, args[0]), true
	}
	whole, isText := known(text).(string)
	part, isPart := known(args[0]).(string)
	if !isText || !isPart || !utf8.ValidString(part) {
		return v, false
	}
	switch name {
	case "startsWith":
		return sym.Computed(strings.HasPrefix(whole, part), text, args[0]), true
	case "endsWith":
		return sym.Computed(strings.HasSuffix(whole, part), text, args[0]), true
	}
	return v, false
}

// pick evaluates base[key] for a key that is unknown or no primitive. It could
// name a method, which the walk takes for a function that it cannot call.
func (w *walk) pick(n *Node, base, key sym.Value) sym.Value {
	if !w.beyondBasics() || isClosure(base) {
		return w.giveUp()
	}
	if w.is(base, sym.Nullish) {
		return w.throw(nil)
	}
	return w.builtIn(n, "$0[$1]", func(p *sym.Path, _ []sym.Value) sym.Domain {
		items, listed := base.Items()
		switch {
		case !listed || !p.Types(key).Within(numeric) || slices.ContainsFunc(items, sym.Value.IsUnknown):
			return throwingUnless(sym.OfType(sym.AnyValue), converts(p, key))
		default:
			return sym.OneOf(append(slices.Clone(value.ItemsAt(known(base))), value.Undefined{})...)
		}
	}, base, key)
}
