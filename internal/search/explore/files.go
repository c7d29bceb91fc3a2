package explore

import (
	"context"
	"io/fs"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// usualFiles returns the text, by path, of each file of the working directory that
// some facts are about or that a run searches for.
func (s *search) usualFiles(ctx context.Context, facts []*sym.Fact) *value.Object {
	var paths []string
	for _, f := range facts {
		if f.Of.Kind() == sym.FieldKind && f.Of.Parts()[0].Kind() == sym.InputKind && f.Of.Source() == sym.File {
			paths = append(paths, f.Of.Name())
		}
	}
	files, usual := s.runners[0].subject.Files, value.NewObject(len(paths))
	for _, glob := range s.globs {
		const most = 100
		found, _ := files.Glob(ctx, glob) // the replay will meet the same error
		paths = append(paths, found[:min(len(found), most)]...)
	}
	for _, path := range lists.Unique(paths) {
		if text, err := files.Read(ctx, providers.File{Path: path}); err == nil {
			usual.Set(path, text)
		}
	}
	return usual
}

// withFiles returns a working directory in which the usual files are as chosen, and
// names those that differ.
func withFiles(files *providers.MemoryFiles, usual, chosen *value.Object) (*providers.MemoryFiles, []string) {
	changed := lists.Filter(lists.Unique(append(usual.Keys(), chosen.Keys()...)), func(path string) bool {
		was, had := value.At(usual, path).(string)
		text, has := value.At(chosen, path).(string)
		return had != has || text != was
	})
	if changed == nil {
		return files, nil
	}
	return providers.NewMemoryFiles(files.Root(), chosenFiles{files, usual, chosen}), changed
}

type chosenFiles struct {
	providers.Files
	usual, chosen *value.Object
}

func (f chosenFiles) has(path string) bool {
	_, has := value.At(f.chosen, path).(string)
	return has
}

func (f chosenFiles) lacks(path string) bool { return value.At(f.usual, path) != nil && !f.has(path) }

func (f chosenFiles) Read(ctx context.Context, file providers.File) (string, error) {
	switch path := file.Clean().Path; {
	case f.has(path):
		return value.As[string](f.chosen, path), nil
	case f.lacks(path):
		return "", fs.ErrNotExist
	}
	return f.Files.Read(ctx, file)
}

func (f chosenFiles) Glob(ctx context.Context, glob providers.Glob) ([]string, error) {
	paths, err := f.Files.Glob(ctx, glob)
	added := lists.Filter(f.chosen.Keys(), func(path string) bool { return f.has(path) && glob.Match(path) })
	return slices.Compact(slices.Sorted(slices.Values(append(slices.DeleteFunc(paths, f.lacks), added...)))), err
}
