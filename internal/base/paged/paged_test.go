package paged_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/base/paged"
)

func TestCopiesChangeApartAsSlicesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lists := []paged.List[int]{{}, paged.Make[int](0), paged.Make[int](32), paged.Make[int](100)}
	models := [][]int{nil, nil, make([]int, 32), make([]int, 100)}
	for n := range 20_000 {
		i := random.IntN(len(lists))
		switch roll, at := random.IntN(400), random.IntN(len(models[i])+1); {
		case roll == 0:
			lists, models = append(lists, lists[i].Clone()), append(models, slices.Clone(models[i]))
		case roll < 3:
			lists[i].Truncate(at)
			models[i] = models[i][:at]
		case roll < 200 && at < len(models[i]):
			lists[i].Set(at, n)
			models[i][at] = n
		default:
			lists[i].Append(n)
			models[i] = append(models[i], n)
		}
	}
	for i, want := range models {
		got := make([]int, lists[i].Len())
		for j := range got {
			got[j] = *lists[i].At(j)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("list %d: got %v, want %v", i, got, want)
		}
	}
}
