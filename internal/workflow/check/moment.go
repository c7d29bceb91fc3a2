package check

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// A Moment is a point in a run at which checks are evaluated: before an effect, or
// at the end. One Moment may be updated and used all through a run.
type Moment struct {
	State *State
	Next  *trace.Entry      // the effect about to happen, if any
	End   *workflow.Outcome // set once the run has ended or is suspended

	// Entries, Vars and File serve expectations only.
	Entries []trace.Entry
	Vars    func() *value.Object
	File    func(path string) (text string, ok bool)

	// Path is set by the search. Asked hears of each query, and Reached of each
	// operand that is evaluated.
	Path    *sym.Path
	Asked   func(q Query, path []string, since int)
	Reached func(c *Check, operand int)

	check     *Check // that is being evaluated
	functions map[string]*expr.Func
	realm     expr.Realm
}

// Lookup implements [expr.Env].
func (m *Moment) Lookup(name string, path []string) (sym.Value, bool) {
	switch name {
	case "said", "reply", "count", "after", "entered", "returned", "file":
		return sym.Of(m.function(name)), true
	case "answer":
		return m.said(Person), true
	case "turn":
		return m.turn(), true
	case "done", "result", "output", "error":
		return m.ending(name), true
	case "turns":
		return sym.Of(m.turns()), true
	case "command":
		return m.command(), true
	case commandsQuery, questionsQuery, callsQuery:
		return m.history(name, path), true
	case "vars":
		if m.Vars == nil {
			return sym.Of(value.NewObject(0)), true
		}
		return sym.Of(m.Vars()), true
	}
	return sym.Value{}, false
}

// TurnFields lists the fields of turn.
func TurnFields() []string { return []string{"agent", "session", "prompt", "workspace", "wording"} }

func (m *Moment) turn() sym.Value {
	e := m.Next
	if e == nil || e.Kind != trace.Turn {
		return sym.Value{}
	}
	prompt := m.State.prompt
	if m.Path.Types(prompt) != sym.String {
		prompt = sym.Of(e.Request)
	}
	fields := []sym.Value{sym.Of(e.Agent), sym.Of(e.Session), prompt, sym.Of(workspaceOf(e))}
	if m.check.ReadsWording() {
		fields = append(fields, m.Path.Wording(prompt))
	}
	return sym.Record(TurnFields()[:len(fields)], fields)
}

// workspaceOf returns a turn's grant, or null.
func workspaceOf(e *trace.Entry) value.Value {
	if access := e.Option(trace.WorkspaceOption); access != "" {
		return access
	}
	return nil
}

func (m *Moment) ending(name string) sym.Value {
	switch end := m.End; {
	case name == "done":
		return sym.Of(end != nil)
	case end == nil && name == "output":
		return sym.Of("")
	case end == nil:
	case name == "output":
		return end.Ending().Output
	case name == "result" && end.HasResult:
		return end.Ending().Result
	case name == "error" && end.Status == trace.Failed:
		return end.Ending().Error
	}
	return sym.Value{}
}

// said returns a conversation's latest reply, parsed if it is JSON.
func (m *Moment) said(conversation string) sym.Value {
	fact := m.ask(Query{Function: "reply", A: conversation}, nil)
	if fact.response == nil {
		return sym.Value{}
	}
	return fact.response.reading(m.Path, m.check.Pos)
}

func (m *Moment) ask(q Query, path []string) Fact {
	fact := m.State.Fact(q)
	if m.Asked != nil {
		m.Asked(q, path, fact.Since)
	}
	return fact
}

func (m *Moment) function(name string) *expr.Func {
	f := m.functions[name]
	if f == nil {
		f = &expr.Func{Call: func(args []sym.Value, path []string) (sym.Value, error) {
			return m.call(name, args, path)
		}}
		if m.functions == nil {
			m.functions = map[string]*expr.Func{}
		}
		m.functions[name] = f
	}
	return f
}

func arity(function string) int {
	if function == "after" {
		return 2
	}
	return 1
}

func (m *Moment) call(function string, args []sym.Value, path []string) (sym.Value, error) {
	var words [2]string
	ok := len(args) == arity(function)
	for i := 0; ok && i < len(args); i++ {
		word, err := m.Path.Require(args[i], "the argument of "+function, m.check.Pos)
		if err != nil {
			return sym.Value{}, err
		}
		words[i], ok = word.(string)
	}
	switch {
	case !ok:
		return sym.Value{}, fmt.Errorf("%s takes %s", function, [...]string{1: "one string", 2: "two strings"}[arity(function)])
	case function == "said":
		return m.said(words[0]), nil
	case function != "file":
		return m.ask(Query{function, words[0], words[1]}, path).Value, nil
	case m.File != nil:
		if text, ok := m.File(words[0]); ok {
			return sym.Of(text), nil
		}
	}
	return sym.Value{}, nil
}

func (m *Moment) turns() *value.Array {
	list := &value.Array{}
	for i := range m.Entries {
		e := &m.Entries[i]
		if e.Kind != trace.Turn {
			continue
		}
		var reply value.Value
		if responded(e) {
			reply = saidIn(e)
		}
		list.Items = append(list.Items, value.ObjectOf("agent", e.Agent, "session", e.Session, "prompt", e.Request, "workspace", workspaceOf(e), "reply", reply))
	}
	return list
}
