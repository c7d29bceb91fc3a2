package eval

import (
	"math"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// dataFault says why a value is not JSON as it stands, or returns "".
func dataFault(v value.Value) string {
	if what, path := findNonData(v); what != "" {
		return what + " at $" + path
	}
	return ""
}

var dataFaultOp = sym.Func("why it is not JSON", "the reason why a value is not JSON", sym.String, func(v value.Value) value.Value { return dataFault(v) })

func findNonData(v value.Value) (what, path string) {
	switch v := v.(type) {
	case nil, bool, string:
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return "non-finite number", ""
		}
	case *value.Array:
		for i, item := range v.Items {
			if what, path := findNonData(item); what != "" {
				return what, "[" + strconv.Itoa(i) + "]" + path
			}
		}
	case *value.Object:
		for key, field := range v.All() {
			if _, undefined := field.(value.Undefined); undefined {
				return "undefined value", "." + key
			}
			if what, path := findNonData(field); what != "" {
				return what, "." + key + path
			}
		}
	default:
		if kind := value.TypeOf(v); kind != "object" {
			return "non-JSON " + kind, ""
		}
		return "non-plain object", ""
	}
	return "", ""
}
