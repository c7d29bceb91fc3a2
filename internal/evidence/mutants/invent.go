package mutants

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/glob"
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
	set, err := glob.Compile(search.Include, search.Exclude)
	if err != nil {
		return nil, err
	}
	for _, pattern := range search.Include {
		name := regexp.MustCompile(`\{([^,{}]*)[^{}]*\}`).ReplaceAllString(pattern, "$1")
		if name = strings.NewReplacer("**/", "", "**", "example", "*", "example", "?", "x").Replace(name); set.Match(name) {
			return []string{name}, nil
		}
	}
	return nil, nil
}
