package expr

import (
	"context"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
)

type survey struct{}
type parcel struct{}
type rule = func(p *sym.Path, args []sym.Value) sym.Domain

func surveyOnce(string, bool) func() *survey                        { return nil }
func (*parcel) obstacle() string                                    { return "x" }
func (w *walk) parcelOf(*Node) *parcel                              { return nil }
func (w *walk) parcelOfProgram() *parcel                            { return nil }
func (w *walk) release()                                            {}
func (w *walk) opaque(*Node) sym.Value                              { return w.giveUp() }
func (w *walk) pick(*Node, sym.Value, sym.Value) sym.Value          { return w.giveUp() }
func (w *walk) number(*Node, sym.Value) sym.Value                   { return w.giveUp() }
func (w *walk) calculation(*Node, string, ...sym.Value) sym.Value   { return w.giveUp() }
func (w *walk) builtIn(*Node, string, rule, ...sym.Value) sym.Value { return w.giveUp() }
func converting(a, b sym.Types) rule                                { return nil }
func converts(*sym.Path, sym.Value) bool                            { return false }
func throwingUnless(d sym.Domain, _ bool) sym.Domain                { return d }
func globalValue(string) (sym.Value, bool)                          { return sym.Value{}, false }
func withoutGlobal(flags string) string                             { return strings.ReplaceAll(flags, "g", "") }
func template(src string) *Program                                  { p, _ := Compile(src); return p }
func isFunc(v sym.Value) bool                                       { _, ok := known(v).(*Func); return ok }

func (w *walk) call(n *Node) sym.Value {
	if n.Kids[0].Kind == Name {
		if f, ok := known(w.eval(n.Kids[0])).(*Func); ok {
			if args := w.list(n.Kids[1:]); w.state == going {
				v, err := f.Call(args, n.Path)
				if err != nil {
					return w.throw(&Error{Message: err.Error()})
				}
				return v
			}
		}
	}
	return w.giveUp()
}

func (r *Realm) search(ctx context.Context, p *Program, env Env, pos source.Pos) (Block, error) {
	w := walk{ctx: ctx, realm: r, path: r.Path, pos: pos, scope: scope{program: p, env: env}, full: true}
	if block := w.run(); w.state == going {
		return block, nil
	}
	for _, n := range p.names {
		if v, _ := env.Lookup(n.Op, n.Path); !isKnown(v) {
			return Block{}, r.Path.Stop(pos, "JavaScript computes with an unknown")
		}
	}
	return r.runKnown(ctx, p, env, pos)
}
