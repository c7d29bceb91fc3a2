package expr

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An Env supplies the names that a program can use.
type Env interface {
	// Lookup returns the whole value of a name. path lists the fields that lead
	// to the part which the program reads; it never changes.
	Lookup(name string, path []string) (sym.Value, bool)
}

// A Func is a function that an [Env] offers. It must have no side effects.
type Func struct {
	// Call's path is as for [Env.Lookup]. Its arguments are known.
	Call func(args []sym.Value, path []string) (sym.Value, error)
}

// A Realm is the JavaScript world of one run. The zero value is ready to use,
// with a fixed clock and fixed randomness.
//
// As long as JavaScript only turns data into data, a realm holds nothing between
// evaluations. Once it changes an object in place, draws a random number or hands
// out something like a function, the realm is [Realm.Stateful] for good.
type Realm struct {
	// Path is set in a search. The clock and random numbers are then unknown.
	Path *sym.Path
	// RealTime gives Date and Math.random the real clock and real randomness,
	// unless Now and Random say otherwise.
	RealTime bool
	Now      func() time.Time
	Random   func() float64
	// TimeLimit bounds one evaluation; zero means [DefaultTimeLimit].
	TimeLimit time.Duration
	// Checking says that the realm evaluates a few conditions about a run. It then does
	// without an engine of its own where it can, since one costs more than most runs.
	Checking bool

	js       *bridge
	stateful bool
	absorbed sym.Source // of all that may have gone into that state
	altered  bool       // a search has run code that may have changed what built-ins do
	cases    int        // into which a search has split the run since it had state
	gojaOnly bool       // for the test that compares the two paths
}

// Stateful reports whether JavaScript holds state that bindings do not show.
func (r *Realm) Stateful() bool { return r.stateful }

// hasOddList reports whether JavaScript has handed out an array that is more than
// its items. Only goja can then tell what code makes of a list.
func (r *Realm) hasOddList() bool { return r.stateful && r.js.oddList }

// Fork returns a realm for a copy of the run. It must not be stateful. The two
// share an engine until one leaves state in it, so they must take turns.
func (r *Realm) Fork() Realm { return *r }

// Current returns a value as it is now. JavaScript may have changed an object
// since it was bound, so read bindings through Current.
func (r *Realm) Current(v sym.Value) sym.Value {
	if !r.stateful || r.js.abandoned {
		return v
	}
	if old, ok := v.Known(); ok {
		if primitive(old) || isLocalFunction(v) { // which the engine has never seen
			return v
		}
		if now := r.js.current(old); !value.Same(now, old) {
			return sym.Computed(now, v, sym.Quote(nil, r.absorbed))
		}
		return v
	}
	changed := func(old value.Value) bool { return !value.Same(r.js.current(old), old) || contains(old, r.hasMoved) }
	if mayShare(v, changed) {
		what, at := sym.Describe(v)
		_ = r.Path.Stop(at, "JavaScript changes an object in place that %s may share; build a new object instead", what)
	}
	return v
}

// mayShare reports whether an unknown value is worked out from a known object that passes
// a test. It may then hold that very object.
func mayShare(v sym.Value, test func(value.Value) bool) (may bool) {
	v.Walk(func(unknown sym.Value) bool {
		may = may || slices.ContainsFunc(unknown.Parts(), func(part sym.Value) bool {
			object, ok := part.Known()
			return ok && !primitive(object) && helperIn(part) == nil && test(object)
		})
		return !may
	})
	return may
}

// hasMoved reports whether a value is a regular expression that keeps a place.
func (r *Realm) hasMoved(v value.Value) bool {
	_, isRegexp := v.(*value.Regexp)
	return isRegexp && r.holds(v) && moved(r.js.twins[v])
}

// A Binding is a name that a block declared.
type Binding struct {
	Name  string
	Value sym.Value
}

// A Block is what running an eval block gave.
type Block struct {
	Bindings []Binding
	Output   sym.Value // a text; for an expression, inside this package, its value
}

// Eval evaluates an expression at pos. An error is an [*Error], the cause of the
// context's end, or what has stopped the path.
func (r *Realm) Eval(ctx context.Context, p *Program, env Env, pos source.Pos) (sym.Value, error) {
	block, err := r.Exec(ctx, p, env, pos)
	return block.Output, err
}

// Exec runs an eval block at pos. Errors are as for [Realm.Eval].
func (r *Realm) Exec(ctx context.Context, p *Program, env Env, pos source.Pos) (Block, error) {
	if r.Path != nil {
		return r.search(ctx, p, env, pos)
	}
	return r.runKnown(ctx, p, env, pos)
}

// runKnown runs a program whose inputs are all known.
func (r *Realm) runKnown(ctx context.Context, p *Program, env Env, pos source.Pos) (Block, error) {
	if !r.gojaOnly && !r.hasOddList() && (!r.stateful || !r.js.reflected) {
		w := walk{realm: r, pos: pos, scope: scope{program: p, env: env}}
		if block := w.run(); w.state == going {
			return block, nil
		} else if w.state == threw && !p.block {
			return Block{}, w.thrown
		}
	}
	bound := make(bindings, 0, len(p.names))
	var read sym.Source
	for _, n := range p.names {
		if v, ok := env.Lookup(n.Op, n.Path); ok && !slices.Contains(p.exports, n.Op) {
			bound, read = append(bound, Binding{n.Op, v}), read|partOf(v, n.Path).Source()
		}
	}
	if r.Checking && !r.stateful && !r.gojaOnly {
		if verdict, ok := r.walkToVerdict(ctx, p, bound, pos); ok {
			return verdict, nil
		}
	}
	return r.onGoja(ctx, p, env, pos, bound, read)
}

// walkToVerdict evaluates a pure condition by a full walk, as a search would.
func (r *Realm) walkToVerdict(ctx context.Context, p *Program, bound bindings, pos source.Pos) (Block, bool) {
	w := walk{ctx: ctx, realm: r, pos: pos, scope: scope{program: p, env: bound}, full: true}
	defer w.release()
	block := w.run()
	_, isVerdict := known(block.Output).(bool)
	return block, isVerdict && w.state == going && !p.block && (w.scratch == nil || !w.scratch.stateful)
}

// partOf follows a path of fields as far as it is sure to lead.
func partOf(v sym.Value, path []string) sym.Value {
	for _, name := range path {
		if v.Kind() != sym.RecordKind || !slices.Contains(v.Keys(), name) {
			break
		}
		v = sym.Field(v, name)
	}
	return v
}

type bindings []Binding

func (list bindings) Lookup(name string, _ []string) (sym.Value, bool) {
	for _, b := range list {
		if b.Name == name {
			return b.Value, true
		}
	}
	return sym.Value{}, false
}

// withSource returns an error whose message has a source.
func withSource(err error, from sym.Source) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || from == 0 {
		return err
	}
	marked := *e
	marked.cause = &sym.Error{Message: sym.Computed(e.Message, sym.Quote(nil, from))}
	return &marked
}

// Match reports whether a regular expression matches text.
func (r *Realm) Match(ctx context.Context, re *value.Regexp, text string) (bool, error) {
	block, err := r.runKnown(ctx, template("new RegExp(re).test(text)"), bindings{{"re", sym.Of(re)}, {"text", sym.Of(text)}}, source.Pos{})
	return known(block.Output) == true, err
}
