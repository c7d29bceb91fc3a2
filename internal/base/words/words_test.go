package words_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/base/words"
)

func ExampleCount() {
	fmt.Println(words.Count(0, "visit"), words.Count(1, "visit"), words.Count(2, "visit"))
	// Output: 0 visits 1 visit 2 visits
}

func ExampleList() {
	fmt.Println(words.List([]string{"a"}, "or"))
	fmt.Println(words.List([]string{"a", "b", "c"}, "or"))
	// Output:
	// a
	// a, b or c
}

func TestShortForms(t *testing.T) {
	for got, want := range map[string]string{
		words.Large(big.NewInt(156)):                                 "156",
		words.Large(big.NewInt(6669061)):                             "6,669,061",
		words.Large(new(big.Int).Lsh(big.NewInt(1), 99)):             "6.3e29",
		words.Excerpt(" one\n\ttwo ", 7):                             "one two",
		words.Excerpt("déjà vu again", 7):                            "déjà v…",
		words.FirstLine("one\ntwo\n"):                                "one",
		words.Few([]string{"a", "b"}, 1):                             "a and b",
		words.Few([]string{"a", "b", "c"}, 1):                        "a and 2 more",
		fmt.Sprint(slices.Collect(words.Occurrences("aaaaa", "aa"))): "[0 2]",
		words.OneLine(" a\n\tb "):                                    "a b",
		words.Clip("déjà", 6, "…"):                                   "déjà",
		words.Clip("déjà", 5, "…"):                                   "déj…",
		words.Slug("UserCheckpoint: no ../answer"):                   "user-checkpoint-no-answer",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
