package draft

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/lang/program"
)

// A language is that of a source file.
type language int

const (
	unknown language = iota // and no code at all
	javaScript
	python
	shell
	golang
	otherCode
	binary
)

func languageOf(file string) language {
	switch filepath.Ext(file) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return javaScript
	case ".py":
		return python
	case ".sh", ".bash", ".zsh":
		return shell
	case ".go":
		return golang
	case ".rb", ".php", ".pl":
		return otherCode
	}
	return unknown
}

// languageOfCommand returns the language that an interpreter reads.
func languageOfCommand(command string) language {
	switch name := path.Base(command); {
	case pythonName().MatchString(name):
		return python
	case slices.Contains([]string{"node", "tsx", "bun", "deno"}, name):
		return javaScript
	case slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, name):
		return shell
	case slices.Contains([]string{"ruby", "php", "perl"}, name):
		return otherCode
	}
	return unknown
}

var (
	commentLine = lazy.Regexp(`(?m)^[ \t]*(//|#)( .*)?$`)
	pathWord    = lazy.Regexp(`[\pL\pN_@.+/-]*[\pL\pN_/-]`)
	// literal matches a short string. Its quotes are not paired, since an apostrophe would upset that.
	literal = lazy.Regexp("[\"'`]([\\pL\\pN_.][\\pL\\pN_@.+/ -]{0,100})[\"'`]")
	// writesTo matches what stands before a file that is only written.
	writesTo = lazy.Regexp(`(?:[^=-]>|\btee(?: -a)?|(?i:write|append)File(?:Sync)?\(|os\.Create\()\s*["']?$`)
	// opensToWrite matches what stands after one, in Python.
	opensToWrite = lazy.Regexp(`^["'](?:, *["'][wa]b?["']|\)\.write_text)`)
)

// scan takes in a file's text, and adds the files that it names.
func (f *files) scan(file, content string, language language) {
	isSettings := slices.Contains([]string{".json", ".yaml", ".yml", ".toml"}, filepath.Ext(file))
	if language != unknown {
		content = commentLine().ReplaceAllString(content, "")
	}
	f.text.add(file, content, language)
	switch dir := filepath.Dir(file); language {
	case javaScript:
		f.addScriptImports(dir, content)
	case python:
		f.addPythonImports(dir, content)
	case unknown:
		if !isSettings || slices.Contains(f.text.inputs, file) {
			return
		}
	}
	onlyWritten := func(start, end int) bool {
		return writesTo().MatchString(content[max(0, start-30):start]) || opensToWrite().MatchString(content[end:min(len(content), end+20)])
	}
	tried := map[string]bool{}
	try := func(start, end int) {
		word := content[start:end]
		// The rest of "prompts/step-$n.md" is computed, and a file that is written needs only its folder.
		if end < len(content) && strings.ContainsRune("${*%", rune(content[end])) || onlyWritten(start, end) {
			word = path.Dir(word + "x")
		}
		if !tried[word] {
			tried[word] = true
			f.addNamed(filepath.Dir(file), word)
		}
	}
	for _, at := range pathWord().FindAllStringIndex(content, -1) {
		if word := content[at[0]:at[1]]; strings.ContainsAny(word, "./") && !strings.HasPrefix(word, "//") {
			// "$dir/x" and `${dir}/x` start at a folder of the program's.
			if slash := strings.IndexByte(word, '/'); slash == 0 || slash > 0 && at[0] > 0 && content[at[0]-1] == '$' {
				at[0] += slash + 1
			}
			try(at[0], at[1])
		}
	}
	if language != unknown {
		for _, at := range literal().FindAllStringSubmatchIndex(content, -1) {
			try(at[2], at[3])
		}
	}
}

// addNamed adds what a path means from the folder of the file that has it, from
// those above that, or from the working directory.
func (f *files) addNamed(from, word string) {
	if word == "" || filepath.IsAbs(word) || slices.Contains(program.ByProducts, word) && word != "node_modules" || strings.HasPrefix(word, ".git/") {
		return
	}
	for _, dir := range append(f.upwards(from), f.dir) {
		file := filepath.Join(dir, word)
		if dir != from && !isWithin(dir, f.dir) || !exists(file) || isFolder(file) && filepath.Base(file) == "testdata" {
			continue
		}
		if languageOf(file) != unknown {
			f.add(file, asCode)
		} else {
			f.add(file, asData)
		}
	}
}

// scanBinary adds the files here whose names a compiled program holds. It has the
// name of any folder by chance, so one counts only with a slash or a file after it.
func (f *files) scanBinary(file, content string) {
	f.text.add(file, content, binary)
	entries, _ := os.ReadDir(f.dir) // a run says what it misses
	for _, e := range entries {
		name := e.Name()
		switch {
		case languageOf(name) != unknown || strings.HasPrefix(name, ".") || name == "go.mod" || name == "testdata":
		case !e.IsDir() && strings.Contains(name, ".") && strings.Contains(content, name):
			f.add(f.path(name), asData)
		case e.IsDir():
			inner, _ := filesUnder(f.path(name))
			if slices.ContainsFunc(inner[:min(len(inner), 20)], func(file string) bool {
				return languageOf(file) == unknown && filepath.Ext(file) != "" && strings.Contains(content, filepath.Base(file))
			}) {
				f.add(f.path(name), asData)
			}
		}
	}
}
