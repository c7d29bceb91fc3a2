package ecma

import (
	"regexp"
	"testing"
)

func TestTranslateRefusesInV8sWords(t *testing.T) {
	for pattern, want := range map[string]string{
		`a\-b`:           "Invalid escape",
		`(a)\2`:          "Invalid escape",
		`a\`:             `\ at end of pattern`,
		`\00`:            "Invalid decimal escape",
		`\u{110000}`:     "Invalid Unicode escape",
		`*a`:             "Nothing to repeat",
		`{1}`:            "Nothing to repeat",
		`{`:              "Lone quantifier brackets",
		`a]`:             "Lone quantifier brackets",
		`a{,2}`:          "Incomplete quantifier",
		`a{2,1}`:         "numbers out of order in {} quantifier",
		`(?=a)*`:         "Invalid quantifier",
		`(a`:             "Unterminated group",
		`a)`:             "Unmatched ')'",
		`(?i)a`:          "Invalid group",
		`(?<1>a)`:        "Invalid capture group name",
		`(?<n>a)(?<n>b)`: "Duplicate capture group name",
		`\k<n>`:          "Invalid named capture referenced",
		`[a`:             "Unterminated character class",
		`[z-a]`:          "Range out of order in character class",
		`[\w-.]`:         "Invalid character class",
		`\p{Greek}`:      "Invalid property name",
	} {
		if _, _, err := Translate(pattern); err == nil || err.Error() != want {
			t.Errorf("/%s/: got %v, want %s", pattern, err, want)
		}
	}
}

func TestTranslateKnowsWhatGoCannotSay(t *testing.T) {
	for pattern, want := range map[string]bool{
		`^[\w\-]+?\b.$`: true, `(?<n>a)|(?<n>b)`: true, `[]|[^]`: true,
		`(?<!a)b`: false, `(a)\1`: false, `\p{L}`: false, `a{0,1001}`: false, `(?i:a)`: false,
	} {
		if _, exact, err := Translate(pattern); err != nil || exact != want {
			t.Errorf("/%s/: exact is %v, error %v", pattern, exact, err)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{`^[a-z\s]{2,}(x|\u{1F600})?$`, `(?<n>.)\k<n>(?=\p{L})`, `[^\ud83d\ude00-\u{1F60F}]\cA`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		translation, _, err := Translate(pattern)
		if err != nil {
			return
		}
		// Go has limits on size, but the translation must be sound syntax.
		if _, err := regexp.Compile(translation); err != nil && !regexp.MustCompile("repeat count|too large|nests too").MatchString(err.Error()) {
			t.Fatalf("%s: %v", translation, err)
		}
		for range Samples(pattern, 3) {
			break
		}
	})
}
