package lang_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/rehearse/rehearse/internal/lang"
)

func TestEveryRuleOfTheManualIsDescribed(t *testing.T) {
	manual, err := os.ReadFile("../../docs/lint.md")
	rows := regexp.MustCompile(`(?m)^\| (.*) \| (error|warning) \|`).FindAllSubmatch(manual, -1)
	if err != nil || len(rows) == 0 {
		t.Fatal("the manual lists no rule:", err)
	}
	rules := lang.Rules()
	for _, row := range rows {
		for _, name := range regexp.MustCompile(`[a-z-]+`).FindAll(row[1], -1) {
			if rules[string(name)] == "" {
				t.Errorf("rules.go does not say what %s finds", name)
			}
		}
	}
}
