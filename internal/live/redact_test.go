package live

import (
	"slices"
	"testing"
)

func TestASecretIsKnownAsCommonToolsSpellIt(t *testing.T) {
	known := spellings(`pé "a"/b&c`)
	for tool, want := range map[string]string{
		"JSON.stringify":     `pé \"a\"/b&c`,
		"json.dumps":         `p\u00e9 \"a\"/b&c`,
		"encodeURIComponent": "p%C3%A9%20%22a%22%2Fb%26c",
		"printf | base64":    "cMOpICJhIi9iJmM=",
		"echo | base64":      "cMOpICJhIi9iJmMK",
	} {
		if !slices.Contains(known, want) {
			t.Errorf("%s writes %s, which is not among %q", tool, want, known)
		}
	}
}
