package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/memory"
	"github.com/rehearse/rehearse/internal/data/value"
)

// The watch on the heap comes too late for a built-in that takes all its memory at
// once, and cannot stop one that is running. So each that can give far more than it
// is given has a guard, which refuses such a call beforehand.

const usualMemory = 192 << 20

// maxMemory bounds one evaluation. The others bound one string, in UTF-16 units, and
// one list, and leave room for the copies that working on them takes.
var (
	maxMemory = memoryLimit()
	maxText   = maxMemory / 6
	maxItems  = maxMemory / 48
)

// By default a pattern such as /(.|\n)*/ gives up on some 15 kB of text, and goja has no setting for that.
func init() { regexp2.DefaultOptimizationOptions.MaxBacktrackingStackSize = maxItems }

// outOfRoomToBacktrack is the message of the error that goja throws past that.
const outOfRoomToBacktrack = "regexp2: maximum backtracking stack size exceeded"

func memoryLimit() int {
	if room, capped := memory.Room(); capped {
		return int(min(max(room/5, 8<<20), usualMemory))
	}
	return usualMemory
}

func outOfMemory() *Error {
	message := fmt.Sprintf("JavaScript used more than the limit of %d MiB", usualMemory>>20)
	if maxMemory < usualMemory {
		message += fmt.Sprintf(", which the cap on this process's memory has lowered to %d MiB", maxMemory>>20)
	}
	return &Error{Message: message, OverBudget: true}
}

// within stops the evaluation if a size is over a limit, or if the watch has asked for
// that. JavaScript cannot catch it, since Node would have gone on.
func (js *bridge) within(size float64, limit int) {
	if js.stopped.Load() || size > float64(limit) {
		panic(outOfMemory())
	}
}

// lengthOf returns the length of a string, a list or the like, without building a string.
func lengthOf(v goja.Value) float64 {
	switch v := v.(type) {
	case goja.String:
		return float64(v.Length())
	case *goja.Object:
		if length := v.Get("length"); length != nil {
			return length.ToFloat()
		}
	}
	return 0
}

// textOf returns String(v), without building the string.
func textOf(v goja.Value) goja.String {
	text, ok := v.ToString().(goja.String)
	if !ok {
		text = goja.StringFromUTF16(value.Units(v.String()))
	}
	return text
}

// A bound is the check of some methods, which it is given the calls of.
type bound struct {
	owner, methods string
	check          func(*bridge, goja.FunctionCall)
}

func bounds() []bound {
	return []bound{
		{"String.prototype", "repeat", (*bridge).checkRepeat},
		{"String.prototype", "padStart padEnd", func(js *bridge, call goja.FunctionCall) { js.within(call.Argument(0).ToFloat(), maxText) }},
		{"String.prototype", "concat", func(js *bridge, call goja.FunctionCall) { js.within(totalLength(call), maxText) }},
		{"String.prototype", "split", (*bridge).checkSplit},
		{"String.prototype", "match", (*bridge).checkMatch},
		{"String.prototype", "replace", func(js *bridge, call goja.FunctionCall) { js.checkReplace(call, false) }},
		{"String.prototype", "replaceAll", func(js *bridge, call goja.FunctionCall) { js.checkReplace(call, true) }},
		{"String.prototype", "normalize toUpperCase", (*bridge).checkNothing},
		{"String", "raw", (*bridge).checkRaw},
		{"globalThis", "encodeURI encodeURIComponent escape", (*bridge).checkNothing},
		{"Array.prototype", "concat", (*bridge).checkConcat},
		{"Array.prototype", "flat", (*bridge).checkFlat},
		{"Array.prototype", "fill copyWithin keys values entries map flatMap slice splice sort toSorted toReversed toSpliced with", (*bridge).checkReceiver},
		{"Array", "from", (*bridge).checkLists},
		{"Iterator", "from", (*bridge).checkLists},
		{"Object", "keys values entries assign getOwnPropertyNames", (*bridge).checkKeys},
		{"Function.prototype", "apply", func(js *bridge, call goja.FunctionCall) { js.checkArguments(call.Argument(1)) }},
		{"Reflect", "apply", func(js *bridge, call goja.FunctionCall) { js.checkArguments(call.Argument(2)) }},
		{"Reflect", "construct", func(js *bridge, call goja.FunctionCall) { js.checkArguments(call.Argument(1)) }},
		{"BigInt", "asIntN asUintN", func(js *bridge, call goja.FunctionCall) { js.within(call.Argument(0).ToFloat(), maxText) }},
		{"ArrayBuffer.prototype", "transfer transferToFixedLength", func(js *bridge, call goja.FunctionCall) { js.within(call.Argument(0).ToFloat(), maxText) }},
	}
}

// checkNothing is for a method whose result is a few times its input at most. Every
// guard checks the result, so such calls cannot be chained.
func (js *bridge) checkNothing(goja.FunctionCall) {}

func (js *bridge) checkReceiver(call goja.FunctionCall) { js.within(lengthOf(call.This), maxItems) }

func (js *bridge) checkLists(call goja.FunctionCall) { js.within(lengthOf(call.Argument(0)), maxItems) }

func (js *bridge) checkKeys(call goja.FunctionCall) {
	for _, arg := range call.Arguments {
		if goja.IsString(arg) {
			js.within(lengthOf(arg), maxItems/4)
		}
	}
}

// checkArguments throws as Node does, whose stack has room for far fewer.
func (js *bridge) checkArguments(list goja.Value) {
	if lengthOf(list) > float64(maxItems/4) {
		js.throw("RangeError", stackExceeded)
	}
}

func (js *bridge) checkRepeat(call goja.FunctionCall) {
	if count := call.Argument(0).ToFloat(); !math.IsInf(count, 0) {
		js.within(count*lengthOf(textOf(call.This)), maxText)
	}
}

func (js *bridge) checkRaw(call goja.FunctionCall) {
	js.within(totalLength(call), maxText)
	if template, ok := call.Argument(0).(*goja.Object); ok {
		js.within(lengthOf(template.Get("raw")), maxItems)
	}
}

// totalLength adds up the lengths of a call's receiver and of its arguments.
func totalLength(call goja.FunctionCall) float64 {
	total := lengthOf(call.This)
	for _, arg := range call.Arguments {
		total += lengthOf(arg)
	}
	return total
}

func (js *bridge) checkConcat(call goja.FunctionCall) {
	total := lengthOf(call.This)
	for _, arg := range call.Arguments {
		if list := asList(arg); list != nil {
			total += lengthOf(list)
		}
	}
	js.within(total, maxItems)
}

func itemAt(list *goja.Object, i int) goja.Value { return list.Get(strconv.Itoa(i)) }

func asList(v goja.Value) *goja.Object {
	if o, ok := v.(*goja.Object); ok && o.ClassName() == "Array" {
		return o
	}
	return nil
}

func (js *bridge) checkFlat(call goja.FunctionCall) {
	levels := 1.0
	if !goja.IsUndefined(call.Argument(0)) {
		levels = call.Argument(0).ToFloat()
	}
	var items float64
	var descend func(list *goja.Object, depth int)
	descend = func(list *goja.Object, depth int) {
		if depth > maxDepth {
			js.throw("RangeError", stackExceeded)
		}
		items += lengthOf(list)
		js.within(items, maxItems)
		for i := 0; float64(depth) < levels && float64(i) < lengthOf(list); i++ {
			if inner := asList(itemAt(list, i)); inner != nil {
				descend(inner, depth+1)
			}
		}
	}
	if list := asList(call.This); list != nil {
		descend(list, 0)
	}
}

// matchCost is how many list items take as much memory as goja needs for each match.
const matchCost = 4

// countMatches stops counting at most.
var countMatches = ownScript(`(text, pattern, most) => {
	const re = new RegExp(pattern, pattern.flags.replace(/[gy]/g, "") + "g");
	let count = 0;
	for (let match; count < most && (match = re.exec(text)); count += match.length) {
		if (match[0] === "") re.lastIndex += re.unicode && text.codePointAt(re.lastIndex) > 0xffff ? 2 : 1;
	}
	return count;
}`)

// matches returns how often a string or a regular expression is found in a text, counting
// each group. It refuses a text in which that is too often.
func (js *bridge) matches(text goja.String, pattern goja.Value, all bool) (count float64) {
	switch re, ok := pattern.(*goja.Object); {
	case !ok || re.ClassName() != "RegExp":
		if count = 1; all {
			count = float64(strings.Count(text.String(), pattern.String()))
		}
	case all || re.Get("global").ToBoolean():
		count = js.call(countMatches(), text, re, js.vm.ToValue(maxItems/matchCost+1)).ToFloat()
	default:
		count = 1
	}
	js.within(count*matchCost, maxItems)
	return count
}

func (js *bridge) checkSplit(call goja.FunctionCall) {
	text, separator, limit := textOf(call.This), call.Argument(0), call.Argument(1)
	switch {
	case text.Length()*matchCost <= maxItems:
	case !goja.IsString(separator):
		js.matches(text, separator, true)
	case !goja.IsNumber(limit) || limit.ToFloat() < 0 || limit.ToFloat() > float64(maxItems):
		js.within(float64(strings.Count(text.String(), separator.String())), maxItems/2)
	}
}

func (js *bridge) checkMatch(call goja.FunctionCall) {
	if text := textOf(call.This); text.Length()*matchCost > maxItems {
		js.matches(text, call.Argument(0), false)
	}
}

func (js *bridge) checkReplace(call goja.FunctionCall, all bool) {
	text := textOf(call.This)
	size := float64(text.Length())
	var each, copies float64 // what is added for each match, and how often the matches are repeated
	if _, isFunction := goja.AssertFunction(call.Argument(1)); !isFunction {
		with := textOf(call.Argument(1)).String()
		each = float64(len(with)) + size*float64(strings.Count(with, "$`")+strings.Count(with, "$'"))
		copies = float64(strings.Count(with, "$"))
	}
	if (size+1)*each+size*copies > float64(maxText) || size*matchCost > float64(maxItems) {
		count := js.matches(text, call.Argument(0), all)
		js.within(count*each+min(count, 1)*copies*size, 2*maxText)
	}
}

// boundJoin counts the text of a list, and of the lists in it, each of which is joined in turn.
func (js *bridge) boundJoin(prototype *goja.Object) {
	var size float64
	var depth int
	js.wrap(prototype, "join", func(call goja.FunctionCall, join method) goja.Value {
		if depth == 0 {
			size = 0
		}
		depth++
		defer func() { depth-- }()
		if depth > maxDepth {
			js.throw("RangeError", stackExceeded)
		}
		length, separator := lengthOf(call.This), 1.0
		if !goja.IsUndefined(call.Argument(0)) {
			separator = lengthOf(textOf(call.Argument(0)))
		}
		js.within(length, maxText)
		size += max(length-1, 0) * separator
		for i, list := 0, asList(call.This); list != nil && float64(i) < length && size <= float64(maxText); i++ {
			if text, ok := itemAt(list, i).(goja.String); ok {
				size += lengthOf(text)
			}
		}
		js.within(size, maxText)
		return join(call)
	})
}

// boundStringify has JSON.stringify call a replacer that counts what it will write.
func (js *bridge) boundStringify() {
	js.wrap(js.global("JSON"), "stringify", func(call goja.FunctionCall, stringify method) goja.Value {
		replace, replaces := goja.AssertFunction(call.Argument(1))
		var size float64
		var open []goja.Value
		counter := js.vm.ToValue(func(part goja.FunctionCall) goja.Value {
			v := part.Argument(1)
			if replaces {
				v = must(replace(part.This, part.Arguments...))
			}
			for len(open) > 0 && open[len(open)-1] != part.This {
				open = open[:len(open)-1]
			}
			if size += 2 + lengthOf(part.Argument(0))/2; !goja.IsUndefined(call.Argument(2)) {
				size += 2 * float64(len(open))
			}
			if _, isObject := v.(*goja.Object); !isObject {
				size += lengthOf(v)
			} else if open = append(open, v); len(open) > maxDepth {
				js.throw("RangeError", stackExceeded)
			}
			js.within(size, maxText)
			return v
		})
		text := stringify(goja.FunctionCall{This: call.This, Arguments: []goja.Value{call.Argument(0), counter, call.Argument(2)}})
		if keys := asList(call.Argument(1)); keys != nil { // which select a part of what was counted
			js.within(lengthOf(keys), maxItems)
			return stringify(call)
		}
		return text
	})
}

const buffers = "ArrayBuffer Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array " +
	"Int32Array Uint32Array Float16Array Float32Array Float64Array BigInt64Array BigUint64Array"

func (js *bridge) boundBuffer(class string) {
	original := js.global(class)
	construct, _ := goja.AssertConstructor(original)
	width := 1.0
	if bytes := original.Get("BYTES_PER_ELEMENT"); bytes != nil {
		width = bytes.ToFloat()
		js.boundJoin(js.global(class + ".prototype"))
	}
	bounded := js.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		if size, isList := call.Argument(0).(*goja.Object); isList {
			js.within(lengthOf(size), maxItems)
		} else {
			js.within(call.Argument(0).ToFloat()*width, maxText)
		}
		return must(construct(call.NewTarget, call.Arguments...))
	}).ToObject(js.vm)
	_ = bounded.SetPrototype(original) // for its static methods
	_ = bounded.Set("prototype", original.Get("prototype"))
	js.define(js.global(class+".prototype"), "constructor", bounded)
	js.define(js.vm.GlobalObject(), class, bounded)
}
