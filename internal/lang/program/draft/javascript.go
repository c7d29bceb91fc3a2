package draft

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
)

var scriptImport = lazy.Regexp(`\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']`)

// addScriptImports adds the modules that JavaScript in dir loads, and what tells Node how.
func (f *files) addScriptImports(dir, content string) {
	f.addManifest(dir)
	f.addPackages(existing(filepath.Join(f.dir, "node_modules")))
	for _, match := range scriptImport().FindAllStringSubmatch(content, -1) {
		name := match[1]
		if strings.HasPrefix(name, ".") {
			f.addScriptModule(filepath.Join(dir, name))
			continue
		}
		parts := strings.SplitAfter(name, "/")
		if name = parts[0]; strings.HasPrefix(name, "@") && len(parts) > 1 {
			name += parts[1]
		}
		f.addPackages(f.nearest(dir, filepath.Join("node_modules", name)))
	}
}

// existing returns the first of some files that exists, or "".
func existing(files ...string) string { return lists.Find(files, exists) }

// nearest finds a name in a folder or above it, or returns "".
func (f *files) nearest(dir, name string) string {
	return existing(lists.Map(f.upwards(dir), func(dir string) string { return filepath.Join(dir, name) })...)
}

// A manifest is what matters of a package.json.
type manifest struct {
	Type, Main string
	Imports    json.RawMessage
	Scripts    map[string]string
}

func readManifest(file string) (m manifest) {
	data, _ := os.ReadFile(file) // Node says what is wrong with it
	_ = json.Unmarshal(data, &m)
	return m
}

// addManifest adds the package.json that holds for a folder. One further up is
// left out unless it changes how modules load, since it would move the project.
func (f *files) addManifest(dir string) {
	file := f.nearest(dir, "package.json")
	if file == "" || f.seen[file] {
		return
	}
	if m := readManifest(file); isWithin(file, f.dir) || m.Type == "module" || m.Imports != nil {
		f.seen[file] = true
		f.list(&f.sources, file)
		f.scan(filepath.Join(filepath.Dir(file), "imports.json"), string(m.Imports), unknown)
		f.add(filepath.Join(filepath.Dir(file), "tsconfig.json"), asData)
	}
}

// addScriptModule adds the file that a module's path stands for, and reports whether there is one.
func (f *files) addScriptModule(module string) bool {
	if main := readManifest(filepath.Join(module, "package.json")).Main; main != "" {
		module = filepath.Join(module, main)
	}
	candidates := []string{module}
	for _, stem := range []string{module, filepath.Join(module, "index"), strings.TrimSuffix(module, filepath.Ext(module))} {
		for _, ending := range []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".jsx", ".json"} {
			candidates = append(candidates, stem+ending)
		}
	}
	file := lists.Find(candidates, isFile)
	if file != "" {
		f.add(file, asCode)
	}
	return file != ""
}

// addPackageScripts adds what a package manager needs to run one of the package's scripts.
func (f *files) addPackageScripts(command []string) {
	f.addScriptImports(f.dir, "")
	scripts := readManifest(f.path("package.json")).Scripts
	for _, word := range command {
		f.scan(f.path("package.json"), scripts[word], otherCode)
	}
}
