package editor

import (
	"errors"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamledit"
)

// An object is JSON whose keys keep their order, and whose numbers their spelling.
type object struct{ *value.Object }

// numeralKey is the only key of the map that a [yamledit.Numeral] travels as. The page's numbers.js has it too.
const numeralKey = "\x00numeral"

func (o object) MarshalJSON() ([]byte, error) {
	return []byte(value.JSON(replacing(o.Object, func(v value.Value) value.Value {
		if numeral, ok := v.(yamledit.Numeral); ok {
			return value.ObjectOf(numeralKey, string(numeral))
		}
		return nil
	}))), nil
}

func (o *object) UnmarshalJSON(data []byte) error {
	v, err := value.Parse(string(data))
	v = replacing(v, func(v value.Value) value.Value {
		if text, ok := value.At(v, numeralKey).(string); ok {
			return yamledit.Numeral(text)
		}
		return nil
	})
	if o.Object, _ = v.(*value.Object); err == nil && o.Object == nil {
		return errors.New("expected an object")
	}
	return err
}

// replacing copies v, but for the parts that substitute returns something for.
func replacing(v value.Value, substitute func(value.Value) value.Value) value.Value {
	if other := substitute(v); other != nil {
		return other
	}
	switch v := v.(type) {
	case *value.Array:
		return value.NewArray(lists.Map(v.Items, func(item value.Value) value.Value { return replacing(item, substitute) })...)
	case *value.Object:
		copied := value.NewObject(v.Len())
		for key, member := range v.All() {
			copied.Set(key, replacing(member, substitute))
		}
		return copied
	}
	return v
}
