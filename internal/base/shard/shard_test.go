package shard

import "testing"

func TestEachItemHasOneShard(t *testing.T) {
	for item := range 20 {
		owners := 0
		for i := 1; i <= 3; i++ {
			if (Shard{i, 3}).Has(item) {
				owners++
			}
		}
		if owners != 1 || !(Shard{}).Has(item) {
			t.Errorf("item %d has %d shards", item, owners)
		}
	}
}

func TestSet(t *testing.T) {
	var s Shard
	if err := s.Set("2/4"); err != nil || s.String() != "2/4" {
		t.Errorf("got %v, %v", s, err)
	}
	for _, text := range []string{"", "2", "0/0", "0/2", "3/2", "-1/2", "1/2/3", "a/b"} {
		if s.Set(text) == nil {
			t.Errorf("it accepts %q", text)
		}
	}
}
