package eval

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Library compiles documents, and remembers them by content. It is safe for
// concurrent use.
type Library struct {
	kinds                  map[string]*kind
	root, component, block *kind
	schemas                schemaCache
	stacks                 sync.Pool // of *stacks

	mu sync.Mutex
	// versions holds, for each name, the first text seen and then the latest few.
	// The first stays, so that a file keeps its points while its mutants come
	// and go.
	versions map[string][]*Document
	size     int // of the first versions, in bytes
}

const (
	maxVersions    = 8
	maxLibrarySize = 64 << 20
)

// NewLibrary returns an empty library.
func NewLibrary() *Library {
	l := &Library{
		kinds:     structuralKinds(),
		root:      &kind{step: stepRoot, role: componentRole},
		component: &kind{step: stepComponent, catch: catchComponent, role: componentRole},
		block:     &kind{step: stepBlock},
		versions:  map[string][]*Document{},
	}
	for _, family := range []map[string]*kind{agentKinds(), dataKinds(), fileKinds(), testKinds(), assertionKinds(), testAgentKinds()} {
		maps.Copy(l.kinds, family)
	}
	for _, k := range l.kinds {
		if k.builtin != nil && k.catch == nil {
			k.catch = catchBuiltin
		}
	}
	return l
}

// A Document is a compiled file. It is immutable.
type Document struct {
	Syntax  *syntax.Document
	Props   *schema.Schema
	Returns *schema.Schema // nil unless it is a value component

	title     string // its name as a root
	meta      *value.Object
	self      *node    // the body as one node
	selective bool     // only <Output> regions render, if anything does
	malformed *failure // why none of it can run
	uses      []string // the names that a file may supply, sorted
	points    []*workflow.Point
	faults    []*failure
	scripts   []scriptAttr
	blocks    []*node  // the eval blocks that can be compiled before a run
	binds     []string // the names that its elements and commands may bind
	// writesCode says that it has an eval block whose text is interpolated first.
	writesCode bool
}

type scriptAttr struct {
	node *node
	attr *attr
}

// Document reads and compiles one file. name may end in "#Section".
func (l *Library) Document(fsys fs.FS, name string) (*Document, error) {
	file, err := source.Read(fsys, name)
	section, hasSection := "", false
	if errors.Is(err, fs.ErrNotExist) {
		var base string
		if base, section, hasSection = strings.Cut(name, "#"); hasSection {
			file, err = source.Read(fsys, base)
		}
	}
	if err != nil {
		return nil, err
	}
	if doc := l.recall(name, file); doc != nil {
		return doc, nil
	}
	tree, err := syntax.Parse(file)
	if err == nil && hasSection {
		tree, err = selectSection(tree, section)
	}
	if err != nil {
		return nil, err
	}
	doc, err := l.compile(tree)
	if err != nil {
		return nil, err
	}
	return l.remember(name, doc), nil
}

func selectSection(tree *syntax.Document, section string) (*syntax.Document, error) {
	start := tree.Body.Start
	var elements []markdown.Range
	for _, s := range tree.Nodes {
		if element, ok := s.(*syntax.Element); ok {
			elements = append(elements, markdown.Range{Start: element.Start - start, End: element.End - start})
		}
	}
	kept, err := markdown.Section(tree.Source(tree.Body), elements, section)
	if err != nil {
		return nil, source.Errorf(source.Pos{File: tree.File.Name}, "%s", err)
	}
	parts := make([]syntax.Span, len(kept))
	for i, r := range kept {
		parts[i] = syntax.Span{Start: start + r.Start, End: start + r.End}
	}
	return tree.Only(parts)
}

func (l *Library) compile(tree *syntax.Document) (*Document, error) {
	doc := &Document{Syntax: tree, title: strings.TrimSuffix(path.Base(tree.File.Name), ".md")}
	if err := l.readFrontMatter(doc); err != nil {
		return nil, err
	}
	l.compileBody(&compiler{doc: doc})
	return doc, nil
}

func (l *Library) compileBody(c *compiler) {
	doc, name := c.doc, c.doc.Syntax.File.Name
	c.kinds, c.block = l.kinds, l.block
	doc.self = &node{id: nodeID(name, -1), pos: source.Pos{File: name, Line: 1, Column: 1}, name: "__root__"}
	doc.self.content = lists.Map(doc.Syntax.Nodes, c.node)
	doc.malformed = checkBody(doc)
	doc.selective = doc.Returns != nil || slices.ContainsFunc(doc.self.content, func(n *node) bool { return n.name == "Output" })
	if doc.selective {
		doc.self.content = slices.DeleteFunc(doc.self.content, func(n *node) bool { return n.text != nil })
	}
	slices.Sort(doc.uses)
	doc.uses = slices.Compact(doc.uses)
	slices.SortStableFunc(doc.points, func(a, b *workflow.Point) int { return a.Pos.Compare(b.Pos) })
}

func (l *Library) recall(name string, file *source.File) *Document {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.known(name, file)
}

func (l *Library) known(name string, file *source.File) *Document {
	versions := l.versions[name]
	for i, doc := range versions {
		if had := doc.Syntax.File; had.Text == file.Text && had.CRLF == file.CRLF && had.BOM == file.BOM {
			if i > 1 {
				copy(versions[2:i+1], versions[1:i])
				versions[1] = doc
			}
			return doc
		}
	}
	return nil
}

// remember returns doc, or its twin if another goroutine was quicker.
func (l *Library) remember(name string, doc *Document) *Document {
	l.mu.Lock()
	defer l.mu.Unlock()
	if twin := l.known(name, doc.Syntax.File); twin != nil {
		return twin
	}
	versions := l.versions[name]
	if versions == nil {
		if l.size += len(doc.Syntax.File.Text); l.size > maxLibrarySize {
			clear(l.versions)
			l.size = len(doc.Syntax.File.Text)
		}
	}
	versions = slices.Insert(versions, min(1, len(versions)), doc)
	l.versions[name] = versions[:min(len(versions), maxVersions)]
	return doc
}
