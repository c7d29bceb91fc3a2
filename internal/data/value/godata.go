package value

import (
	"encoding/json"
	"fmt"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// FromGo converts whatever encoding/json can write. A struct keeps the order of
// its fields and a map has its keys sorted. A [Value] is returned as it is.
func FromGo(data any) (Value, error) {
	switch data.(type) {
	case nil, Undefined, bool, float64, string, *Array, *Object, *Regexp, Foreign:
		return data, nil
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, fmt.Errorf("not JSON data: %w", err)
	}
	return Parse(string(text))
}

// ToGo returns what encoding/json would decode from the JSON of v: nil, a bool,
// a float64, a string, a []any or a map[string]any. Undefined gives nil.
func ToGo(v Value) any {
	v, ok := Copy(v)
	if !ok {
		return nil
	}
	return plainToGo(v)
}

func plainToGo(v Value) any {
	switch v := v.(type) {
	case *Array:
		return lists.Map(v.Items, plainToGo)
	case *Object:
		fields := make(map[string]any, v.Len())
		for key, item := range v.All() {
			fields[key] = plainToGo(item)
		}
		return fields
	}
	return v
}
