package ci

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/project/lint"
)

func TestSARIFHasWhatGitHubRequires(t *testing.T) {
	data, err := json.Marshal(Scan{
		Problems: []lint.Problem{
			{File: "sub/a#1/é 100%.md", Line: 1, Column: 2, Rule: "first-rule", Message: "{0} stays"},
			{File: "a:b.md", Line: 9, Column: 3, Rule: "second"},
			{File: "a:b.md", Line: 1, Column: 1, Rule: "first-rule"},
		},
		Rules: map[string]string{"first-rule": "a fault"},
		Open: func(file string) (string, string) {
			return file, map[bool]string{true: "\ufeffé😀 x \r\nmore"}[strings.HasPrefix(file, "sub")]
		},
	}.SARIF())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"uri":"sub/a%231/%C3%A9%20100%25.md","uriBaseId":"%SRCROOT%"`, `"uri":"./a:b.md"`, `"text":"{{0}} stays"`, `"ruleId":"second","ruleIndex":1`,
		`{"endColumn":5,"endLine":1,"startColumn":2,"startLine":1}`, `{"endColumn":3,"endLine":9,"startColumn":3,"startLine":9}`,
		`"fullDescription":{"text":"Finds a fault."},"help":{"text":"Finds a fault. Run`, `"id":"first-rule","shortDescription":{"text":"First rule"}`,
		`"primaryLocationLineHash":"c129715d7a2bc9a3:1"`,
	} {
		if !strings.Contains(string(data), want) {
			t.Errorf("no %s in %s", want, data)
		}
	}
}

// The sums are those that GitHub's upload action gives.
func TestLineHashes(t *testing.T) {
	want := []string{"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"}
	for _, text := range []string{" a\nb\n  \t\tc\n d", "a\r\nb \r\nc\rd"} {
		if got := lineHashes(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v", text, got)
		}
	}
	if got := lineHashes(strings.Repeat("same\n", 30)); got[1] != strings.TrimSuffix(got[0], "1")+"2" {
		t.Errorf("lines that are alike: got %v", got[:2])
	}
}
