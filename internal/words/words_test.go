package words_test

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/words"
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
