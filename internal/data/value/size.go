package value

// Larger reports whether a value would take more than about limit bytes as JSON.
// It looks at no more than that, however often the value holds the same part.
func Larger(v Value, limit int) bool { return roomAfter(v, limit) < 0 }

func roomAfter(v Value, room int) int {
	const leastBytes = 4
	room -= leastBytes
	switch v := v.(type) {
	case string:
		room -= len(v)
	case *Array:
		for i := 0; i < len(v.Items) && room >= 0; i++ {
			room = roomAfter(v.Items[i], room)
		}
	case *Object:
		for key, field := range v.All() {
			if room = roomAfter(field, room-len(key)); room < 0 {
				break
			}
		}
	}
	return room
}
