package syntax_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
)

func TestASplicedTreeIsThatOfTheWholeText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	scraps := []string{"x", " ", "\n", "\n", "`", "``", "```", "\n```sh exec\n", "\n```\n", "~~~", "---\n", "<B />", `<C a="b" />`, "<A>", "</A>", `"`, "<", "/>"}
	var some func(n int, nested bool) string
	some = func(n int, nested bool) (text string) {
		for range r.IntN(n + 1) {
			if nested && r.IntN(3) == 0 {
				text += "<A>" + some(n-2, true) + "</A>"
			} else {
				text += scraps[r.IntN(len(scraps))]
			}
		}
		return text
	}
	describe := func(doc *syntax.Document) string {
		var texts []string
		for node := range syntax.Walk(doc.Nodes) {
			if text, ok := node.(*syntax.Text); ok {
				texts = append(texts, text.Text)
			}
		}
		return sketch(doc.Nodes) + strings.Join(texts, "|")
	}
	spliced := 0
	for range 60_000 {
		before := some(6, true)
		doc := mustParse(t, before)
		if doc.Prose() != nil {
			continue
		}
		start := r.IntN(len(before) + 1)
		end := min(start+r.IntN(8), len(before))
		after := before[:start] + some(2, false) + before[end:]
		if got := doc.Splice(&source.File{Text: after}, syntax.Span{Start: start, End: end}); got != nil {
			if spliced++; describe(got) != describe(mustParse(t, after)) {
				t.Fatalf("from %q to %q: got %q, want %q", before, after, describe(got), describe(mustParse(t, after)))
			}
		}
	}
	if spliced < 10_000 {
		t.Errorf("only %d edits could be spliced", spliced)
	}
}
