package draft

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// goFlagsWithValue are the flags of "go run" whose value may be the next word.
var goFlagsWithValue = strings.Fields("-tags -ldflags -gcflags -asmflags -mod -modfile -p -pgo -buildmode -compiler")

// A goPackage is what "go list" says of a package.
type goPackage struct {
	Dir      string
	Standard bool
	Module   *struct {
		Main    bool
		GoMod   string
		Replace *struct{ Version string }
	}
	// IgnoredGoFiles are for other systems, on which the tests may run too.
	GoFiles, IgnoredGoFiles, CgoFiles, CFiles, HFiles, SFiles, EmbedFiles []string
}

func (p *goPackage) isUsers() bool {
	m := p.Module
	return !p.Standard && (m == nil || m.Main || m.Replace != nil && m.Replace.Version == "")
}

// buildGo turns "go run" into a build and a command, since a run has neither the
// user's caches nor the time to compile.
func (l *launch) buildGo(ctx context.Context) error {
	flags, targets, args := splitGoRun(l.command[2:])
	if len(targets) == 0 {
		return errors.New("name the package to run, as in: rehearse init -- go run .")
	}
	f := l.files
	list := exec.CommandContext(ctx, "go", slices.Concat([]string{"list", "-deps", "-buildvcs=false",
		"-json=Dir,Standard,Module,GoFiles,IgnoredGoFiles,CgoFiles,CFiles,HFiles,SFiles,EmbedFiles"}, flags, targets)...)
	var problems strings.Builder
	list.Dir, list.Stderr = f.dir, &problems
	output, err := list.Output()
	for decoder := json.NewDecoder(bytes.NewReader(output)); err == nil && decoder.More(); {
		var p goPackage
		if err = decoder.Decode(&p); p.isUsers() {
			f.addGoPackage(&p)
		}
	}
	if err != nil {
		return fmt.Errorf("go cannot list the program's packages: %w\n%s", err, strings.TrimSpace(problems.String()))
	}
	if work := f.nearest(f.dir, "go.work"); work != "" {
		f.addWorkspace(ctx, work)
	}
	if l.name = nameOf(targets[0]); l.name == "" || l.name == "main" {
		l.name = nameOf(f.dir)
	}
	// The ending suits Windows, and keeps the name from being that of a source.
	executable := l.name + ".exe"
	l.build = slices.Concat([]string{"go", "build", "-trimpath", "-buildvcs=false"}, flags, []string{"-o", executable}, targets)
	l.command = append([]string{"./" + executable}, args...)
	for _, arg := range args {
		f.addArgument(arg)
	}
	return nil
}

func splitGoRun(words []string) (flags, targets, args []string) {
	start := 0
	for ; start < len(words) && strings.HasPrefix(words[start], "-"); start++ {
		if slices.Contains(goFlagsWithValue, words[start]) {
			start++
		}
	}
	if start >= len(words) {
		return words, nil, nil
	}
	end := start + 1
	for end < len(words) && languageOf(words[start]) == golang && languageOf(words[end]) == golang {
		end++
	}
	return words[:start], words[start:end], words[end:]
}

func (f *files) addGoPackage(p *goPackage) {
	if module := f.nearest(p.Dir, "go.mod"); module != "" {
		f.listAll(filepath.Dir(module), "go.mod", "go.sum")
		if vendor := filepath.Join(filepath.Dir(module), "vendor"); isFolder(vendor) {
			f.list(&f.links, vendor)
		}
	}
	for _, name := range slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.CgoFiles, p.CFiles, p.HFiles, p.SFiles) {
		if !strings.HasSuffix(name, "_test.go") {
			f.add(filepath.Join(p.Dir, name), asCode)
		}
	}
	for _, name := range p.EmbedFiles {
		f.add(filepath.Join(p.Dir, name), asData)
	}
}

// addWorkspace adds a go.work, which is of no use without each module that it names.
func (f *files) addWorkspace(ctx context.Context, work string) {
	f.listAll(filepath.Dir(work), "go.work", "go.work.sum")
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}")
	list.Dir = f.dir
	dirs, _ := list.Output() // the build says what is missing
	for dir := range strings.Lines(string(dirs)) {
		f.listAll(strings.TrimSpace(dir), "go.mod", "go.sum")
	}
}

// listAll lists those of a folder's files that exist, and does not look into them.
func (f *files) listAll(dir string, names ...string) {
	for _, file := range lists.Filter(lists.Map(names, func(name string) string { return filepath.Join(dir, name) }), isFile) {
		f.list(&f.sources, file)
	}
}
