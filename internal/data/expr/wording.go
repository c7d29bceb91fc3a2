package expr

import (
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

var (
	readOfNothing = regexp.MustCompile(`^Cannot read property '(.*)' of (undefined|null)(?: or null)?$`)
	notCallable   = regexp.MustCompile(`^(Object has no member|Value is not an object|Not a function)`)
	gojaPosition  = regexp.MustCompile(` at \d+:\d+$`)
	leadingName   = regexp.MustCompile(`^[\w$]+`)
)

// describe words a thrown value as V8 would.
func describe(thrown goja.Value) (e *Error) {
	e = &Error{Message: "[object Object]"}
	defer func() { _ = recover() }() // its toString may throw in turn
	o, ok := thrown.(*goja.Object)
	if !ok || o.ClassName() != "Error" {
		e.Message = exportText(thrown)
		return e
	}
	e.Message = exportText(o.Get("message"))
	switch o.Get("name").String() {
	case "ReferenceError":
		if name, ok := strings.CutSuffix(e.Message, " is not defined"); ok {
			return notDefined(name)
		}
	case "RangeError":
		if e.Message == outOfRoomToBacktrack {
			return outOfMemory()
		}
	case "TypeError":
		e.Message = typeErrorWording(e.Message)
	}
	return e
}

func typeErrorWording(message string) string {
	switch {
	case message == "No initial value":
		return "Reduce of empty array with no initial value"
	case strings.HasPrefix(message, "Could not convert &{"): // goja goes on with addresses
		return "Cannot convert object to primitive value"
	}
	return readOfNothing.ReplaceAllString(message, "Cannot read properties of $2 (reading '$1')")
}

// reword gives a caught error V8's words, and throws on one that V8 would not have had.
func reword(thrown goja.Value) {
	if o, ok := thrown.(*goja.Object); ok && o.ClassName() == "Error" && goja.IsString(o.Get("message")) {
		switch message := o.Get("message").String(); {
		case message == outOfRoomToBacktrack:
			panic(outOfMemory())
		case typeErrorWording(message) != message:
			_ = o.Set("message", typeErrorWording(message))
		}
	}
}

func notDefined(name string) *Error {
	if refusal := Missing(name); refusal != nil {
		return refusal
	}
	return &Error{Message: name + " is not defined", Unbound: true}
}

// explain is [describe], with the messages in which V8 quotes the source.
func (p *Program) explain(exception *goja.Exception, bound bindings) *Error {
	e := describe(exception.Value())
	if name, ok := strings.CutPrefix(e.Message, "Cannot assign to read only property "); ok && p.block {
		if _, isBound := bound.Lookup(strings.Trim(name, "'"), nil); isBound {
			e.Message = "Assignment to constant variable."
		}
	}
	if stack := exception.Stack(); len(stack) > 0 && notCallable.MatchString(e.Message) {
		if callee := p.calleeAt(stack[0].Position().Line, stack[0].Position().Column); callee != "" {
			e.Message = callee + " is not a function"
		}
	}
	return e
}

// calleeAt returns what is called by the parenthesis at one of goja's positions, or "".
func (p *Program) calleeAt(line, column int) string {
	at := p.offset(line, column)
	for n := range p.Root.All() {
		if n.Kind != Call {
			continue
		}
		if callee := n.Kids[0]; callee.End <= at && at < n.End && strings.Trim(p.Source[callee.End:at], " \t\n?.)") == "" {
			return p.Text(callee)
		}
	}
	return ""
}

// offset turns one of goja's positions into an offset in the source.
func (p *Program) offset(line, column int) int {
	if line <= 1 {
		return column - 1 - p.prefix
	}
	lines := strings.SplitAfterN(p.Source, "\n", line)
	return len(p.Source) - len(lines[len(lines)-1]) + column - 1
}

// syntaxWording words a fault that goja's parser found in text.
func syntaxWording(fault *parser.Error, text string) string {
	token, unexpected := strings.CutPrefix(fault.Message, "Unexpected token ")
	switch {
	case token == "ILLEGAL":
		return "Invalid or unexpected token"
	case unexpected:
		return "Unexpected token '" + token + "'"
	case fault.Message == "Unexpected identifier":
		if name := leadingName.FindString(text[min(max(fault.Offset, 0), len(text)):]); name != "" {
			return fault.Message + " '" + name + "'"
		}
	}
	return fault.Message
}

// compilerWording words a fault that only goja's compiler finds.
func compilerWording(err error) string {
	return gojaPosition.ReplaceAllString(strings.TrimPrefix(err.Error(), "SyntaxError: "), "")
}
