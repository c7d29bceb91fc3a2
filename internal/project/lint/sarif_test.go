package lint_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/project/lint"
)

func TestSARIFKeepsTextAsText(t *testing.T) {
	report := lint.Report{Problems: []lint.Problem{
		{File: "a#1/é.flow.yaml", Rule: "first", Message: "{0} stays"},
		{File: "b.md", Rule: "second"},
		{File: "b.md", Rule: "first"},
	}}
	data, err := json.Marshal(report.SARIF())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"uri":"a%231/%C3%A9.flow.yaml"`, `"text":"{{0}} stays"`, `"rules":[{"id":"first"},{"id":"second"}]`, `"ruleId":"second","ruleIndex":1`} {
		if !strings.Contains(string(data), want) {
			t.Errorf("no %s in %s", want, data)
		}
	}
}
