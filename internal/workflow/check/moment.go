package check

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/origin"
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

	// The search sets these: the taint of Next's request, who tracks it, who hears
	// of each query, and who hears of each operand that is evaluated.
	NextTaint *origin.Taint
	Tracker   *origin.Tracker
	Asked     func(q Query, path []string, since int)
	Reached   func(c *Check, operand int)
	// Quoted is set when a check reads text in which a reply is quoted.
	Quoted bool

	functions map[string]*expr.Func
	realm     expr.Realm
	// The value of turn is made once for all the checks that are evaluated before it.
	turnOf    trace.Entry
	turnValue *value.Object
	turnTaint *origin.Taint
}

// Lookup implements [expr.Env].
func (m *Moment) Lookup(name string, path []string) (value.Value, *origin.Taint, bool) {
	switch name {
	case "said", "count", "after", "entered", "returned", "file":
		return m.function(name), nil, true
	case "answer":
		fact := m.ask(Query{Function: "said", A: Person}, path)
		return fact.Value, fact.Taint, true
	case "turn":
		if m.Next == nil || m.Next.Kind != trace.Turn {
			return nil, nil, true
		}
		v, taint := m.turn()
		m.Quoted = m.Quoted || taint != nil && len(path) > 0 && path[0] == "prompt"
		return v, taint, true
	case "done", "result", "output", "error":
		v, taint := m.ending(name)
		return v, taint, true
	case "turns":
		return m.list(trace.Turn, turnValue), nil, true
	case "questions":
		return m.list(trace.Question, questionValue), nil, true
	case "vars":
		if m.Vars == nil {
			return value.NewObject(0), nil, true
		}
		return m.Vars(), nil, true
	}
	return nil, nil, false
}

func (m *Moment) turn() (value.Value, *origin.Taint) {
	if e, was := m.Next, &m.turnOf; m.turnValue == nil || e.Request != was.Request || e.Agent != was.Agent || e.Session != was.Session {
		m.turnOf, m.turnValue = *e, value.ObjectOf("agent", e.Agent, "session", e.Session, "prompt", e.Request)
		m.turnTaint = (*origin.Taint)(nil).With("prompt", origin.Wording(m.NextTaint))
	}
	return m.turnValue, m.turnTaint
}

func (m *Moment) ending(name string) (value.Value, *origin.Taint) {
	switch end := m.End; {
	case name == "done":
		return end != nil, nil
	case end == nil && name == "output":
		return "", nil
	case end == nil:
	case name == "output":
		m.Quoted = m.Quoted || end.OutputTaint != nil
		return end.Output, origin.Wording(end.OutputTaint)
	case name == "result" && end.HasResult:
		return end.Result, end.ResultTaint
	case name == "error" && end.Status == trace.Failed && end.Failure != nil:
		return end.Failure.Message, origin.Wording(end.OutputTaint)
	}
	return nil, nil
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
		f = &expr.Func{Call: func(args []value.Value, path []string) (value.Value, *origin.Taint, error) {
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

func (m *Moment) call(function string, args []value.Value, path []string) (value.Value, *origin.Taint, error) {
	var words [2]string
	ok := len(args) == arity(function)
	for i := 0; ok && i < len(args); i++ {
		words[i], ok = args[i].(string)
	}
	if !ok {
		return nil, nil, fmt.Errorf("%s takes %s", function, [...]string{1: "one string", 2: "two strings"}[arity(function)])
	}
	if function != "file" {
		fact := m.ask(Query{function, words[0], words[1]}, path)
		return fact.Value, fact.Taint, nil
	}
	if m.File != nil {
		if text, ok := m.File(words[0]); ok {
			return text, nil, nil
		}
	}
	return nil, nil, nil
}

func (m *Moment) list(kind trace.Kind, item func(*trace.Entry) value.Value) *value.Array {
	list := &value.Array{}
	for i := range m.Entries {
		if e := &m.Entries[i]; e.Kind == kind {
			list.Items = append(list.Items, item(e))
		}
	}
	return list
}

func responded(e *trace.Entry) bool { return !e.Unanswered && e.Failure == "" }

func turnValue(e *trace.Entry) value.Value {
	var reply value.Value
	if responded(e) {
		reply = e.Response
	}
	return value.ObjectOf("agent", e.Agent, "session", e.Session, "prompt", e.Request, "reply", reply)
}

func questionValue(e *trace.Entry) value.Value {
	var answer value.Value
	if responded(e) {
		answer = (&Response{Text: e.Response}).Value()
	}
	return value.ObjectOf("message", e.Request, "schema", (&Response{Text: e.Option("schema")}).Value(), "answer", answer)
}
