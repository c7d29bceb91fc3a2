package mutants

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/explore"
	"github.com/rehearse/rehearse/internal/invariants"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/schema"
	"github.com/rehearse/rehearse/internal/source"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A start is a root document, and all that a run of it begins with.
type start struct {
	document     string
	search       []string
	props        *value.Object
	stopAfter    *int
	defaultAgent string
	// files is the working directory. If it is nil, that is the project's root,
	// in which a file that is missing is invented.
	files map[string]string
	// varied names the prop that was changed to make this start from another.
	varied string

	workflow workflow.Workflow
}

// key is the same for starts from which runs go alike.
func (s *start) key() string {
	stopAfter := -1
	if s.stopAfter != nil {
		stopAfter = *s.stopAfter
	}
	props := value.ToGo(s.workflow.Props().FillDefaults(s.props.Clone()))
	return fmt.Sprintf("%q %q %#v %d %q %#v", s.document, s.search, props, stopAfter, s.defaultAgent, s.files)
}

// with returns the start with other props, or nil if the root refuses them.
func (s *start) with(props *value.Object, varied string) *start {
	if _, issues := s.workflow.Props().Complete(props); len(issues) > 0 {
		return nil
	}
	other := *s
	other.props, other.varied = props, varied
	return &other
}

// distinct removes the starts that repeat an earlier one, and those that are nil.
func distinct(starts []*start) []*start {
	seen := map[string]bool{}
	return slices.DeleteFunc(starts, func(s *start) bool {
		if s == nil {
			return true
		}
		key := s.key()
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// scenarioStarts returns what the scenarios' runs start from, the roots with the
// fewest documents first, since their paths are the shortest.
func (l *Lab) scenarioStarts() (starts []*start) {
	for _, t := range l.tests {
		if t.Scenario == nil {
			continue
		}
		for _, run := range t.Scenario.Runs {
			s := &start{
				document: run.Document, search: t.Unit.Search, props: run.Props, stopAfter: run.StopAfter,
				defaultAgent: run.DefaultAgent, files: map[string]string{},
			}
			if maps.Copy(s.files, t.Unit.Scenario.Files); s.load(l) == nil {
				starts = append(starts, s)
			}
		}
	}
	starts = distinct(starts)
	slices.SortStableFunc(starts, func(a, b *start) int { return len(a.workflow.Documents()) - len(b.workflow.Documents()) })
	return starts
}

// ownStart makes a document a root, and names the props that it had to invent.
func (l *Lab) ownStart(document string, given *value.Object) (s *start, invented []string, err error) {
	s = &start{document: document, search: l.Suite.Project.Sources().Search}
	if err := s.load(l); err != nil {
		return nil, nil, err
	}
	s.props, invented = explore.InventProps(s.workflow.Props(), given)
	return s, invented, nil
}

func (s *start) load(l *Lab) (err error) {
	s.workflow, err = l.Suite.Language.Load(workflow.Sources{FS: l.Suite.Project.Tree, Search: s.search}, s.document)
	return err
}

// subject returns the start as the search takes it.
func (s *start) subject(ctx context.Context, root string) (subject explore.Subject, err error) {
	subject = explore.Subject{Workflow: s.workflow, Props: s.props, StopAfter: s.stopAfter, DefaultAgent: s.defaultAgent}
	if s.files == nil {
		subject.Files = providers.NewMemoryFiles(scenario.WorkDir, inventedFiles{providers.DiskFiles{Dir: root}})
		return subject, nil
	}
	subject.Files, err = invariants.Files(ctx, s.files)
	return subject, err
}

// inventedFiles gives a text to each file that is missing, since a path among
// invented props names none, and a run that fails at once shows nothing.
type inventedFiles struct{ providers.Files }

func (f inventedFiles) Read(ctx context.Context, file providers.File) (string, error) {
	text, err := f.Files.Read(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return inventedText(file.Path), nil
	}
	return text, err
}

func inventedText(path string) string { return "Invented text of " + path + ".\n" }

// switched returns the start with each prop in turn set another way: a flag
// turned, another choice taken, an optional one given. A branch that only a prop
// picks is out of every search's reach otherwise.
func (s *start) switched() (starts []*start) {
	contract := s.workflow.Props()
	current, _ := contract.FillDefaults(s.props.Clone()).(*value.Object)
	for name, part := range objectAt(contract, contract.Value(), "properties").All() {
		v, given := current.Get(name)
		for _, other := range alternatives(contract, part, name, given) {
			if !given || !value.Equal(v, other) {
				props := s.props.Clone()
				props.Set(name, other)
				starts = append(starts, s.with(props, name))
			}
		}
	}
	return starts
}

func alternatives(contract *schema.Schema, part value.Value, name string, given bool) []value.Value {
	keywords, _ := contract.Resolve(part).(*value.Object)
	if choices, _ := keywords.Get("enum"); choices != nil {
		if list, ok := choices.(*value.Array); ok {
			return list.Items
		}
	}
	kind, _ := keywords.Get("type")
	if kind == "boolean" {
		return []value.Value{true, false}
	}
	if example, ok := contract.Example(part, "example-"+name); ok && (!given || kind == "array") {
		return []value.Value{example}
	}
	return nil
}

func objectAt(contract *schema.Schema, part value.Value, keyword string) *value.Object {
	keywords, _ := contract.Resolve(part).(*value.Object)
	v, _ := keywords.Get(keyword)
	object, _ := v.(*value.Object)
	return object
}

// apart returns the start with no text among its props that equals another, or
// stands in a document. Two props that a scenario happens to make equal would
// otherwise pass for one.
func (s *start) apart(fsys fs.FS) *start {
	var documents []string
	for _, name := range s.workflow.Documents() {
		if file, err := source.Read(fsys, name); err == nil {
			documents = append(documents, file.Text)
		}
	}
	contract := s.workflow.Props()
	filled, _ := value.Parse(value.JSON(contract.FillDefaults(s.props.Clone()))) // a deep copy
	props, _ := filled.(*value.Object)
	seen := map[string]bool{}
	eachText(props, "", func(path, text string, set func(string)) {
		_, isFile := s.files[text]
		if !isFile && (seen[text] || slices.ContainsFunc(documents, func(d string) bool { return strings.Contains(d, text) })) {
			if set("distinct" + path); len(contract.Validate(props)) > 0 {
				set(text)
			}
		}
		seen[text] = true
	})
	return s.with(props, s.varied)
}

// eachText visits the strings inside an object or a list.
func eachText(v value.Value, path string, visit func(path, text string, set func(string))) {
	step := func(key string, part value.Value, set func(string)) {
		if text, ok := part.(string); ok {
			visit(path+"-"+key, text, set)
		}
		eachText(part, path+"-"+key, visit)
	}
	switch v := v.(type) {
	case *value.Object:
		for _, key := range v.Keys() {
			field, _ := v.Get(key)
			step(key, field, func(text string) { v.Set(key, text) })
		}
	case *value.Array:
		for i, item := range v.Items {
			step(fmt.Sprint(i+1), item, func(text string) { v.Items[i] = text })
		}
	}
}
