package source_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
)

func TestNearest(t *testing.T) {
	candidates := []string{"id", "to", "kind", "workflows", "Prompt", "maxVisits"}
	for word, want := range map[string]string{
		"workflow": "workflows", "knid": "kind", "prompt": "Prompt", "max_visits": "maxVisits", "ID": "id",
		"colour": "", "x": "", "if": "", "": "",
	} {
		if got := source.Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"é\t👩\u200D💻\n\uFFFD": "é\t👩\u200D💻\n\uFFFD",
		"\x1b[2Ja\r\x00\x7f":  `\x1b[2Ja\r\x00\x7f`,
		"\u009b1m\u202Eb\xff": `\u009b1m\u202eb\xff`,
	} {
		if got := source.Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}
