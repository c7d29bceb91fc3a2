package value_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func TestMisshapenValuesReadAsEmpty(t *testing.T) {
	v := testkit.Must(value.Parse(`{"a": {"list": [1, 2], "text": "x"}}`))(t)
	if value.As[string](v, "a", "text") != "x" || len(value.ItemsAt(v, "a", "list")) != 2 || value.ObjectAt(v, "a").Len() != 2 {
		t.Error("what is there is not found")
	}
	for _, keys := range [][]string{{"b"}, {"b", "c"}, {"a", "text", "length"}, {"a", "list", "0"}} {
		if got := value.At(v, keys...); got != nil {
			t.Errorf("at %q is %v, want nil", keys, got)
		}
	}
	if value.As[string](v, "a") != "" || value.ItemsAt(v, "a") != nil || value.ObjectAt(v, "a", "list") != nil {
		t.Error("a value of another type does not read as empty")
	}
}
