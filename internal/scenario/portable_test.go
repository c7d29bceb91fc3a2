package scenario

import (
	"testing"

	"github.com/rehearse/rehearse/trace"
)

func TestWindowsPathsGiveTheSameGolden(t *testing.T) {
	const root, work, temp = `C:\Zoé\my project`, `C:\Zoé\my project\.local\work`, `C:\Zoé\my project\.local\tmp`
	for text, want := range map[string]string{
		temp + `\xmd-tempdir-1`:               "$TMP/xmd-tempdir-1",
		"in " + work + ", under " + root:      "in $WORK, under $ROOT",
		`["C:\\Zoé\\my project\\a.md"]`:       `["$ROOT/a.md"]`,
		`"C:\\Zoé\\my project\n"`:             `"$ROOT\n"`,
		`"C:/Zoé/my project/.local/work\n"`:   `"$WORK\n"`,
		"file:///C:/Zoé/my project/README.md": "file://$ROOT/README.md",
		`C:\Zoé\notes`:                        `C:\Zoé\notes`,
	} {
		if got := Portable(&trace.Trace{Outcome: trace.Outcome{Result: text}}, work, temp, root).Outcome.Result; got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
