package eval

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

// An Original is a document whose variants share its compiled nodes. It is safe for
// concurrent use.
type Original struct {
	library *Library
	doc     *Document // nil if it has nothing to share
	nodes   map[syntax.Node]*node
}

// Original prepares a document for its variants.
func (l *Library) Original(doc *Document) *Original {
	o := &Original{library: l, nodes: map[syntax.Node]*node{}}
	// A fault's message may hold its position, which an edit moves.
	if doc.faults == nil && doc.malformed == nil && doc.Syntax.Prose() == nil {
		o.doc = &Document{Syntax: doc.Syntax, Props: doc.Props, Returns: doc.Returns, title: doc.title, meta: doc.meta}
		l.compileBody(&compiler{doc: o.doc, compiled: o.nodes})
	}
	return o
}

// Variant compiles a file that differs from the original only where the bytes of changed
// were, at the cost of that part. It returns nil if the whole must be read again.
//
// The document is only fit to be run: shared nodes keep their positions, it lists
// none of their points, and it still lists the names of the nodes that are gone.
func (o *Original) Variant(file *source.File, changed syntax.Span) *Document {
	if o.doc == nil {
		return nil
	}
	doc := new(*o.doc)
	if doc.Syntax = o.doc.Syntax.Splice(file, changed); doc.Syntax == nil {
		return nil
	}
	doc.uses, doc.points = slices.Clone(doc.uses), nil
	doc.scripts, doc.blocks, doc.binds = slices.Clip(doc.scripts), slices.Clip(doc.blocks), slices.Clip(doc.binds)
	if o.library.compileBody(&compiler{doc: doc, shared: o.nodes}); doc.faults != nil || doc.malformed != nil {
		return nil
	}
	return doc
}
