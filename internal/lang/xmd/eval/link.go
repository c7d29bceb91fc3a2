package eval

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Resolution says what an element's name stands for.
type Resolution struct {
	Kind ResolutionKind
	File string // of a Component, or of a TypeScript one
	// Advice says what to do about a name that is Missing or Unsupported.
	Advice string
}

// A ResolutionKind sorts names.
type ResolutionKind uint8

// The kinds of resolution.
const (
	Missing ResolutionKind = iota
	Structural
	Component
	Builtin
	Unsupported
)

// Resolve looks a name up as a run would: first the structural elements, then
// the files in each search folder, then the built-ins.
func (l *Library) Resolve(sources workflow.Sources, name string) Resolution {
	k := l.kinds[name]
	if k != nil && k.builtin == nil {
		return Resolution{Kind: Structural}
	}
	base := strings.ReplaceAll(name, ".", "/")
	for _, dir := range searchPath(sources) {
		stem := path.Join(dir, base)
		for _, ending := range []string{".md", ".ts", "/index.md", "/index.ts"} {
			file := stem + ending
			if info, err := fs.Stat(sources.FS, file); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if strings.HasSuffix(ending, ".ts") {
				return Resolution{Kind: Unsupported, File: file, Advice: "it is the TypeScript component " + file + ", which needs xmd's runtime; " + standIn(base)}
			}
			return Resolution{Kind: Component, File: file}
		}
	}
	if k != nil {
		return Resolution{Kind: Builtin}
	}
	if why := whyUnsupported(name); why != "" {
		return Resolution{Kind: Unsupported, Advice: why + "; " + standIn(base)}
	}
	if name == "Parallel" {
		return Resolution{Advice: "steps run one at a time, so write them one after another"}
	}
	return Resolution{Advice: l.adviseOnMissing(sources, name)}
}

func searchPath(sources workflow.Sources) []string {
	if len(sources.Search) == 0 {
		return []string{"components", "."}
	}
	return sources.Search
}

func standIn(base string) string {
	return "write a stand-in, " + base + ".md, in a folder listed under components in rehearse.yaml or given with --component-dir"
}

// whyUnsupported knows the components that upstream has and rehearse has not.
func whyUnsupported(name string) string {
	switch family, _, _ := strings.Cut(name, "."); family {
	case "Fetch":
		return "it reaches the network, and a rehearsal never does"
	case "WebForm":
		return "it opens xmd's browser form, where <Elicit> would ask through the seam"
	case "Sample", "OllamaProvider", "AnthropicProvider":
		return "it calls a model directly, where <Prompt> would go through the seam"
	case "Execution", "CollectOutput", "CollectJournal", "DiagnosticJournal", "WorkflowRun":
		return "it runs a document inside xmd's own runtime, as a scenario does here"
	case "Repository", "Worktree", "Dir", "Git", "PullRequest", "Issue", "IssueTracker":
		return "it belongs to the workspace of `xmd workflow`"
	}
	if name == "Session.Launch" {
		return "it hands the terminal to an agent's own interface"
	}
	return ""
}

// A target is a name's resolution, with its document or the reason for none.
type target struct {
	Resolution
	doc *Document
	err error
}

// unresolved returns the error of an element whose name stands for nothing that runs.
func (w *Workflow) unresolved(n *node, t target) *failure {
	if t.Kind == Unsupported {
		return n.unsupported("<%s> is not supported: %s", n.name, t.Advice)
	}
	e := n.misuse("Failed to import component %s: Cannot resolve component: %[1]s (searched: %s)", n.name, strings.Join(w.sources.Search, ", "))
	e.advice = "; " + t.Advice
	return e
}

// adviseOnMissing suggests the name that was meant, or else where to put the file.
func (l *Library) adviseOnMissing(sources workflow.Sources, name string) string {
	known := slices.Sorted(maps.Keys(l.kinds))
	for _, dir := range searchPath(sources) {
		entries, _ := fs.ReadDir(sources.FS, path.Clean(dir)) // a folder that is absent suggests nothing
		for _, entry := range entries {
			if component, ok := strings.CutSuffix(entry.Name(), ".md"); ok {
				known = append(known, component)
			}
		}
	}
	return source.Suggest("<%s>", name, known, "add "+strings.ReplaceAll(name, ".", "/")+".md there, or put the tag in backticks if it is only mentioned")
}

// loadFailure points into the file that an element needs, at what keeps it from
// loading, or else at the element.
func loadFailure(n *node, prefix string, err error) *failure {
	located, ok := errors.AsType[*source.Error](err)
	if !ok {
		return n.misuse("%s%s", prefix, err)
	}
	e := n.misuse("%s%s", prefix, located.Msg)
	if located.Pos.Line > 0 {
		e.Pos = located.Pos
	}
	return e
}

// A Workflow is a root document, linked to every component that it can reach.
// A component that is missing or broken fails only the run that reaches it.
type Workflow struct {
	library *Library
	sources workflow.Sources
	root    *Document
	docs    []*Document
	targets map[string]target
	names   []string // of docs, and of the files that did not load
	// shadows says that a file replaces a built-in.
	shadows  bool
	bindable func() []string // see listBindable
}

// Load links a root document. name may end in "#Section".
func (l *Library) Load(sources workflow.Sources, name string) (*Workflow, error) {
	return l.LoadWith(nil, sources, name)
}

// LoadWith is like Load, but a variant, if there is one, stands for its file.
func (l *Library) LoadWith(variant *Document, sources workflow.Sources, name string) (*Workflow, error) {
	document := func(name string) (*Document, error) {
		if variant != nil && name == variant.Syntax.File.Name {
			return variant, nil
		}
		return l.Document(sources.FS, name)
	}
	root, err := document(name)
	if err != nil {
		return nil, err
	}
	sources.Search = searchPath(sources)
	w := &Workflow{
		library: l, sources: sources, root: root, targets: map[string]target{},
		docs: []*Document{root}, names: []string{root.Syntax.File.Name},
	}
	for i := 0; i < len(w.docs); i++ {
		for _, name := range w.docs[i].uses {
			if _, linked := w.targets[name]; !linked {
				w.link(name, document)
			}
		}
	}
	w.bindable = sync.OnceValue(w.listBindable)
	return w, nil
}

func (w *Workflow) link(name string, document func(file string) (*Document, error)) {
	t := target{Resolution: w.library.Resolve(w.sources, name)}
	w.shadows = w.shadows || t.Kind != Builtin && w.library.kinds[name] != nil
	if t.Kind == Component {
		t.doc, t.err = document(t.File)
		if !slices.Contains(w.names, t.File) {
			w.names = append(w.names, t.File)
		}
		if t.doc != nil && !slices.Contains(w.docs, t.doc) {
			w.docs = append(w.docs, t.doc)
		}
	}
	w.targets[name] = t
}

// Root returns the root document.
func (w *Workflow) Root() *Document { return w.root }

// Component returns the document that an element's name invokes, or nil.
func (w *Workflow) Component(name string) *Document { return w.targets[name].doc }

// Props implements [workflow.Workflow].
func (w *Workflow) Props() *schema.Schema { return w.root.Props }

// Documents implements [workflow.Workflow].
func (w *Workflow) Documents() []string { return slices.Clone(w.names) }

// Points implements [workflow.Outlined].
func (w *Workflow) Points() []workflow.Point {
	var points []workflow.Point
	for _, doc := range w.docs {
		for _, point := range doc.points {
			points = append(points, *point)
		}
	}
	return points
}

// listBindable returns, sorted, every name that a run may bind, or nil if code
// that is written during the run may bind any.
func (w *Workflow) listBindable() []string {
	names := []string{"props"}
	for _, doc := range w.docs {
		if doc.writesCode {
			return nil
		}
		names = append(names, doc.binds...)
		for _, n := range doc.blocks {
			names = append(names, outputName)
			if program, e := n.block.script(); e == nil {
				names = append(names, program.Exports()...)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// Grants implements [workflow.Granting]. A document may compute an agent's name, so these are all of the project's.
func (w *Workflow) Grants() workflow.Grants { return w.sources.Grants }
