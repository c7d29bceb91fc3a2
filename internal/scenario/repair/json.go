package repair

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A jsonText is a text that holds JSON, whose fields can change while its layout stays.
type jsonText struct {
	text  string
	start int         // of the JSON
	value value.Value // as it was found
}

// findJSON finds the value that a response is, or the object that it holds amid prose.
func findJSON(text string) (*jsonText, bool) {
	if v, err := value.Parse(text); err == nil {
		return &jsonText{text, len(text) - len(strings.TrimLeft(text, jsonSpace)), v}, true
	}
	fence := max(strings.Index(text, "```"), 0)
	start, end := fence+strings.Index(text[fence:], "{"), strings.LastIndex(text, "}")
	if start < fence || end < start {
		return nil, false
	}
	v, err := value.Parse(text[start : end+1])
	return &jsonText{text, start, v}, err == nil
}

const jsonSpace = " \t\r\n"

// A member is a field or an item, with the offsets of its parts.
type member struct {
	name string
	// after is the end of the bracket or the member before it.
	after, start, nameEnd, valueStart, end int
}

// members lists those of the object or array that starts at an offset.
func (t *jsonText) members(start int) (members []member) {
	decoder := json.NewDecoder(strings.NewReader(t.text[start:]))
	offset := func() int { return start + int(decoder.InputOffset()) }
	bracket, _ := decoder.Token() // after an error there is no more
	for decoder.More() {
		m := member{name: strconv.Itoa(len(members)), after: start + 1}
		if len(members) > 0 {
			m.after = members[len(members)-1].end
		}
		m.start = len(t.text) - len(strings.TrimLeft(t.text[m.after:], ","+jsonSpace))
		if bracket == json.Delim('{') {
			name, _ := decoder.Token()
			m.name, _ = name.(string)
			m.nameEnd = offset()
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil
		}
		m.end = offset()
		m.valueStart = m.end - len(raw)
		members = append(members, m)
	}
	return members
}

// find returns the member at a path, and all those beside it.
func (t *jsonText) find(path []string) (found member, all []member, ok bool) {
	found.valueStart = t.start
	for _, name := range path {
		all = t.members(found.valueStart)
		i := slices.IndexFunc(all, func(m member) bool { return m.name == name })
		if i < 0 {
			return member{}, nil, false
		}
		found = all[i]
	}
	return found, all, true
}

func (t *jsonText) at(path []string) value.Value {
	m, _, _ := t.find(path)
	v, _ := value.Parse(t.text[m.valueStart:m.end]) // nil if it is not there
	return v
}

func (t *jsonText) replace(start, end int, with string) {
	t.text = t.text[:start] + with + t.text[end:]
}

// add puts a field at the end of an object, laid out like the one before it.
func (t *jsonText) add(path []string, name string, v value.Value) bool {
	object, _, ok := t.find(path)
	members := t.members(object.valueStart)
	if !ok || slices.ContainsFunc(members, func(m member) bool { return m.name == name }) {
		return false
	}
	at, gap, colon := object.valueStart+1, "", ":"
	if len(members) > 0 {
		last := members[len(members)-1]
		at, gap, colon = last.end, t.text[last.after:last.start], t.text[last.nameEnd:last.valueStart]
		if len(members) == 1 && gap == "" {
			gap = strings.TrimLeft(colon, jsonSpace)[1:]
		}
		if len(members) == 1 {
			gap = "," + gap
		}
	}
	t.replace(at, at, gap+value.JSON(name)+colon+value.JSON(v))
	return true
}

func (t *jsonText) rename(path []string, name string) {
	if m, _, ok := t.find(path); ok {
		t.replace(m.start, m.nameEnd, value.JSON(name))
	}
}

func (t *jsonText) remove(path []string) bool {
	switch m, all, ok := t.find(path); {
	case !ok:
		return false
	case m == all[0] && len(all) > 1:
		t.replace(m.start, all[1].start, "")
	default:
		t.replace(m.after, m.end, "")
	}
	return true
}
