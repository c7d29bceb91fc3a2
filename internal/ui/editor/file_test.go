package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"

	"github.com/google/go-cmp/cmp"
)

func TestSavingChangesOnlyTheEditedLineHoweverTheFileWasWritten(t *testing.T) {
	for name, spell := range map[string]func(string) string{
		"clean":            func(s string) string { return s },
		"UTF-16":           func(s string) string { return source.EncodeLike("\xFF\xFE", strings.ReplaceAll(s, "\n", "\r\n")) },
		"CRLF and BOM":     func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"mixed endings":    func(s string) string { return strings.Replace(s, "\n", "\r\n", 5) },
		"no final newline": strings.TrimSpace,
		"wide indentation": func(s string) string { return strings.ReplaceAll(s, "\n  ", "\n      ") },
	} {
		text := strings.Replace(shipChange(t), "timeout: 5m", "timeout:  5m\t# é, on a good day", 1)
		f := newFixture(t, map[string]string{graphName: spell(text)})
		saved := call[work](f, "PUT", "file", f.edited(`"5m"`, `"9m"`))
		if diff := cmp.Diff(spell(strings.Replace(text, "5m", "9m", 1)), f.read(graphName)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if now := call[opened](f, "GET", "file", nil).Saved; now.Revision != saved.Revision || now.Base != saved.Base {
			t.Errorf("%s: the page would take its own save for a stranger's", name)
		}
	}
}

func TestNewKeysAreWrittenInTheUsualOrder(t *testing.T) {
	f := newFixture(t, nil)
	call[work](f, "PUT", "file", f.edited(`{`, `{"steps":{"a":{"otherwise":{"atLimit":"a","max":1,"returnTo":"a"},
		"rules":[{"to":"a","when":{"any":[{"value":"1","op":"eq","field":"props.x"}]}}],"kind":"decision"}},"start":"a",`))
	want := `version: 1
start: a

steps:
  a:
    kind: decision
    rules:
      - when:
          any:
            - {field: props.x, op: eq, value: "1"}
        to: a
    otherwise: {returnTo: a, max: 1, atLimit: a}
`
	if diff := cmp.Diff(want, f.read(graphName)); diff != "" {
		t.Error(diff)
	}
}

func TestAFileThatChangedOrAppearedIsNeverOverwritten(t *testing.T) {
	for _, files := range []map[string]string{nil, {graphName: shipChange(t)}} {
		f := newFixture(t, files)
		w := f.edited(`"version":1`, `"version":2`)
		f.write(graphName, "theirs: [")
		f.refuses("PUT", "file", w, 409, "has changed on disk")
		f.write("ship-copy-1.flow.yaml", "another")
		for range 2 {
			const want = "ship-copy-2.flow.yaml"
			if got := call[string](f, "POST", "copy", w); got != want || !strings.Contains(f.read(want), "version: 2") {
				t.Errorf("the copy is %s, want %s", got, want)
			}
		}
		if got := f.read(graphName); got != "theirs: [" {
			t.Errorf("the file now holds %q", got)
		}
		f.must(os.Remove(filepath.Join(f.config.Root, graphName)))
		if call[work](f, "PUT", "file", w); !strings.Contains(f.read(graphName), "version: 2") {
			t.Error("a file that was deleted is not written again")
		}
	}
}

func TestAFileThatNoFormCanShowIsRefusedWithItsPlace(t *testing.T) {
	f := newFixture(t, nil)
	for text, want := range map[string]string{
		"a: 1\n\tb: 2":                 "ship.flow.yaml:2:",
		"- a":                          "ship.flow.yaml:1:1: a step graph is a map",
		strings.Repeat("#", maxFile+1): "limit of 1 MiB",
	} {
		f.write(graphName, text)
		if _, err := New(f.config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
