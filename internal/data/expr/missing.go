package expr

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
)

// What upstream's JavaScript has and goja lacks is refused by name. No catch sees such
// a refusal and no typeof hides it, since the code would then take another way than upstream.

// hostNames are the globals of that sort.
var hostNames = strings.Fields("env render renderChildren useContent fetch sleep spawn call resource useScope createChannel createSignal " +
	"each when suspend Sample Elicitation Deno process require Buffer setTimeout setInterval clearTimeout clearInterval queueMicrotask " +
	"Intl Temporal URL URLSearchParams TextEncoder TextDecoder atob btoa crypto performance navigator AbortController Blob Headers " +
	"Request Response FormData WeakRef FinalizationRegistry SharedArrayBuffer Atomics WebAssembly DisposableStack")

// hostMembers are the properties of that sort, by their owners.
var hostMembers = [...]struct{ owner, names string }{
	{"RegExp", "$1 $2 $3 $4 $5 $6 $7 $8 $9 lastMatch lastParen leftContext rightContext"},
	{"Array", "fromAsync"},
	{"ArrayBuffer.prototype", "resize"},
}

// Missing returns the refusal of a global that only upstream's runtime has, or nil.
func Missing(name string) *Error {
	if slices.Contains(hostNames, name) {
		return needsRuntime(name)
	}
	return nil
}

func needsRuntime(what string) *Error {
	if what == "env" {
		return &Error{Unsupported: true, Message: "`env` is not supported; use each binding by its own name"}
	}
	return &Error{Unsupported: true, Message: "`" + what + "` needs upstream's TypeScript runtime, which rehearse " +
		"does not have; keep the block to pure JavaScript, or test with a stand-in component"}
}

// missingFlag returns the refusal of a regular expression's flags, or nil.
func missingFlag(flags string) *Error {
	at := strings.IndexAny(flags, "dv")
	if at < 0 || strings.Trim(flags, "dgimsuvy") != "" {
		return nil
	}
	advice := map[byte]string{'d': "use the match's index", 'v': "use u, and a lookahead in place of a set operation"}[flags[at]]
	return &Error{Unsupported: true, Message: "the regular expression flag `" + flags[at:at+1] + "` is not supported; " + advice}
}

func refusals() []patch {
	all := []patch{{"ocale", (*bridge).refuseLocales}}
	for _, name := range hostNames {
		all = append(all, patch{name, func(js *bridge) { js.refuse(js.vm.GlobalObject(), name, name) }})
	}
	for _, m := range hostMembers {
		for name := range strings.FieldsSeq(m.names) {
			all = append(all, patch{name, func(js *bridge) { js.refuse(js.global(m.owner), name, m.owner+"."+name) }})
		}
	}
	return all
}

// refuse stops the evaluation when a property is read, until the code gives it a value.
func (js *bridge) refuse(o *goja.Object, name, what string) {
	if o.Get(name) != nil {
		return
	}
	get := func(goja.FunctionCall) goja.Value { panic(needsRuntime(what)) }
	set := func(call goja.FunctionCall) goja.Value {
		js.define(o, name, call.Argument(0))
		return nil
	}
	_ = o.DefineAccessorProperty(name, js.vm.ToValue(get), js.vm.ToValue(set), goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// refuseLocales stops the methods that need Intl, for which goja would silently
// give other text than V8.
func (js *bridge) refuseLocales() {
	refuse := func(goja.FunctionCall) { panic(needsRuntime("Intl")) }
	js.guard(js.global("Number.prototype"), "toLocaleString", refuse)
	js.guard(js.global("BigInt.prototype"), "toLocaleString", refuse)
	for _, method := range []string{"toLocaleString", "toLocaleDateString", "toLocaleTimeString"} {
		js.guard(js.global("Date.prototype"), method, refuse)
	}
	isEnglish := func(locale goja.Value) bool {
		return goja.IsUndefined(locale) || strings.HasPrefix(locale.String()+"-", "en-")
	}
	js.guard(js.global("String.prototype"), "localeCompare", func(call goja.FunctionCall) {
		if !isEnglish(call.Argument(1)) || !goja.IsUndefined(call.Argument(2)) {
			refuse(call)
		}
	})
	for _, method := range []string{"toLocaleLowerCase", "toLocaleUpperCase"} {
		js.guard(js.global("String.prototype"), method, func(call goja.FunctionCall) {
			if !isEnglish(call.Argument(0)) {
				refuse(call)
			}
		})
	}
}
