package mutants

import (
	"context"
	"errors"
	"io/fs"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/providers"
)

// inventedFiles makes up the files that a run looks for and would not find. A run
// that fails at its first read, or reads nothing, says little of the workflow.
type inventedFiles struct{ providers.Files }

func inventedText(path string) string { return "Invented text of " + path + ".\n" }

func (f inventedFiles) Read(ctx context.Context, file providers.File) (string, error) {
	text, err := f.Files.Read(ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return inventedText(file.Path), nil
	}
	return text, err
}

func (f inventedFiles) Glob(ctx context.Context, search providers.Glob) ([]string, error) {
	found, err := f.Files.Glob(ctx, search)
	if err != nil || len(found) > 0 {
		return found, err
	}
	if path, ok := explore.ExamplePath(search); ok {
		return []string{path}, nil
	}
	return nil, nil
}
