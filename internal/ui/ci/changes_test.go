package ci

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

func TestASummaryDropsRepeatsAndNoDistinctChange(t *testing.T) {
	var page Page
	for i := range 200 {
		edit := changes.Replacement("", "old", fmt.Sprintf("new%d. %s", i, strings.Repeat("word ", 150)))
		page.Changes = append(page.Changes, changes.Change{Summary: fmt.Sprintf("prompt %d changed", i), Scenarios: []string{"s"}, Diff: []changes.Edit{edit}})
		detail := fmt.Sprintf("s%d.txtar:1:1: golden: the same change\nAccept s%d.golden.", i, i)
		page.Items = append(page.Items, verdict.Item{Name: fmt.Sprint("s", i), State: verdict.Failed, Result: "failed golden", Detail: detail})
	}
	page.Items = append(page.Items, verdict.Item{Name: "last", State: verdict.Failed, Result: "failed expect"})
	text := string(page.Markdown())
	for i := range page.Changes {
		if !strings.Contains(text, fmt.Sprintf("prompt %d changed", i)) || !strings.Contains(text, fmt.Sprintf("{+new%d. ", i)) {
			t.Fatalf("change %d is missing", i)
		}
	}
	if len(text) > 65_536 || strings.Count(text, "the same change") != 1 || !strings.Contains(text, "failed expect") {
		t.Errorf("got %d bytes, which end in:\n%s", len(text), text[len(text)-1000:])
	}
}
