package repair_test

import (
	"strings"
	"testing"
)

func TestAnExpectationThatNowReadsAnotherTurnIsNamed(t *testing.T) {
	const added = `<Prompt agent="z" throwOnError>Look up the customer.</Prompt>` + "\n"
	for _, c := range []struct {
		name, pick string
		edit       []string
		named      bool
	}{
		{"a step before it", "turns[1]", []string{one, added + one}, true},
		{"a step after it", "turns[1]", []string{three, three + added}, false},
		{"a step removed", "turns[1]", []string{two, "", "{y}", "{x}"}, true},
		{"a new last step", "turns.at(-1)", []string{three, three + added}, true},
		{"a new last step, by length", "turns[turns.length - 1]", []string{three, three + added}, true},
		{"the same last step", "turns.at(-1)", []string{one, added + one}, false},
	} {
		for _, script := range []string{chainScript, strings.TrimSuffix(chainScript, "golden\n")} {
			e := example{workflow: chain, edit: c.edit, script: script + "expect '!" + c.pick + `.prompt.includes("secret")'` + "\n"}
			dir, _ := e.edited(t, func(script string) string { return script })
			actions, reasons := repairTwice(t, dir)
			if reasons != "" || strings.Contains(actions, "check the expect on "+c.pick) != c.named {
				t.Errorf("%s: want it named: %v; got\n%s%s", c.name, c.named, actions, reasons)
			}
		}
	}
}
