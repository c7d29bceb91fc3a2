package lists

import (
	"slices"
	"testing"
)

func TestEachKeepsTheOrderAndLeavesItsInput(t *testing.T) {
	items := []int{3, 2, 3, 4, 2}
	even := func(n int) bool { return n%2 == 0 }
	if got := Filter(items, even); !slices.Equal(got, []int{2, 4, 2}) {
		t.Errorf("Filter gives %v", got)
	}
	if got := Unique(items); !slices.Equal(got, []int{3, 2, 4}) {
		t.Errorf("Unique gives %v", got)
	}
	if found, n := Find(items, even), Count(items, even); found != 2 || n != 3 {
		t.Errorf("Find gives %d and Count %d", found, n)
	}
	if !slices.Equal(items, []int{3, 2, 3, 4, 2}) {
		t.Errorf("the input is now %v", items)
	}
}

func TestWhenNothingMatches(t *testing.T) {
	never := func(int) bool { return false }
	if Filter([]int{1}, never) != nil || Find([]int{1}, never) != 0 || Count([]int{1}, never) != 0 {
		t.Error("want nil and zeros")
	}
}
