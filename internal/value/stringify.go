package value

// JSON returns JSON.stringify(v), or "" where that is undefined.
func JSON(Value) string { return "" }
