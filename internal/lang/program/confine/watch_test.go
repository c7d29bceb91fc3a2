package confine

import "testing"

func TestOnlyWorkAfterARequestMakesAProgramRestless(t *testing.T) {
	w := newBox().Watch()
	w.ran = 2 * restlessTime // it was slow to start
	if pause := w.Pause(); pause != gap || w.ran != 0 {
		t.Errorf("at its request it pauses %v and counts %v, want %v and 0", pause, w.ran, gap)
	}
	w.ran = restlessTime
	if pause := w.Pause(); pause <= gap || w.ran != restlessTime {
		t.Errorf("later it pauses %v and counts %v", pause, w.ran)
	}
}
