package yamledit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

func read(t testing.TB, text string) *value.Object {
	t.Helper()
	root, err := yamltree.Parse(&source.File{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return DataOf(root).(*value.Object)
}

func update(file *source.File, data *value.Object, moves ...Move) (string, error) {
	return Update(file, Edit{data, moves, yamltree.Parse})
}

// Moves are written "path>to", with dots in the path.
func TestCommentsGoWhereTheMovesSay(t *testing.T) {
	for name, c := range map[string]struct{ before, moves, after string }{
		"renamed and changed": {"m:\n    # why\n    a:\n        k: 1 # one\n", "m.a>b m.b.k>l", "m:\n    # why\n    b:\n        l: 3 # one\n"},
		"names exchanged":     {"m:\n  a: 1 # one\n  b: 1 # two\n", "m.a>c m.b>a m.c>b", "m:\n  b: 1 # one\n  a: 1 # two\n"},
		"old name used again": {"m:\n  a: 1 # one\n", "m.a>b", "m:\n  b: 2 # one\n  a: 1\n"},
		"moved and changed":   {"l:\n# first\n- a # one\n# second\n- b\n", "l.0>1", "l:\n# second\n- a\n# first\n- b # one\n"},
		"moved past a new":    {"l:\n- a # one\n", "l.1>0", "l:\n- b\n- a # one\n"},
		"moved and back":      {"l:\n\n# first\n- a # one\n\n- [b,c]\n", "l.0>1 l.0>1", "l:\n\n# first\n- a # one\n\n- [b,c]\n"},
		"removed":             {"l:\n- a\n# part two\n\n# never\n- b\n- c # three\n", "l.1>", "l:\n- a\n# part two\n\n- c # three\n"},
		"removed and added":   {"l:\n  # never\n  - a # one\n", "l.0>", "l:\n  - b\n"},
		"less deep":           {"w:\n  all:\n    # why\n    - f: a # one\n    - f: b # gone\n", "w.all.1>", "w:\n  f: a\n  # why\n  # one\n"},
		"in brackets":         {"l: [\n  # first\n  a, # one\n  b # two\n ]\n", "l.0>1", "l: [\n  b, # two\n  # first\n  a # one\n ]\n"},
		"nowhere":             {"a: 1 # one\n", "x.y>z a.b> l.9>", "a: 2 # one\n"},
	} {
		var moves []Move
		for move := range strings.FieldsSeq(c.moves) {
			path, to, _ := strings.Cut(move, ">")
			moves = append(moves, Move{strings.Split(path, "."), to})
		}
		if got, err := update(&source.File{Text: c.before}, read(t, c.after), moves...); err != nil || got != c.after {
			t.Errorf("%s: got %v\n%s\nwant\n%s", name, err, got, c.after)
		}
	}
}

// Each case must turn before into after, knowing only the data that after holds.
func TestUpdateTouchesOnlyWhatChanged(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"scalar":              {"# top\na:   'x'  # one\nb:   1   # two\n# end", "# top\na:   'x'  # one\nb:   2   # two\n# end"},
		"new key":             {"a: 1 # one\n# two\nc: 3\n", "a: 1 # one\nb: [x, \"y, z\"]\n# two\nc: 3\n"},
		"empty value":         {"a: # why\nb:\n", "a: 1 # why\nb: x\n"},
		"removed key":         {"a: 1\n\n# part two\nb: 2 # gone\nc: 3\n", "a: 1\n\n# part two\nc: 3\n"},
		"removed last":        {"m:\n  a: 1\n\n  b: 2\nz: 1\n", "m:\n  a: 1\nz: 1\n"},
		"first key of item":   {"l:\n  - a: 1\n    b: 2 # two\n", "l:\n  - b: 2 # two\n"},
		"flow":                {"a: { x: 'q',   v: [1,2] } # c\n", "a: { x: 'q',   v: [1,3], z: \"no\" } # c\n"},
		"json":                {"{\n  \"a\": 1, # one\n  \"b\": 2\n}\n", "{\n  \"a\": 5, # one\n  \"b\": 2,\n  c: 3\n}\n"},
		"block scalar":        {"a: | # why\n  # text\nb: >\n  folded\n  text\n", "a: |- # why\n  one\n\n  two\nb: >\n  folded\n  text\n"},
		"scalar to map":       {"to: a # why\n", "to: {returnTo: a, max: 1} # why\n"},
		"nested deeper":       {"w:\n  f: a # why\n  op: eq\n", "w:\n  all:\n    - {f: a, op: eq}\n  # why\n"},
		"emptied":             {"l: # why\n  - a\n", "l: [] # why\n"},
		"alias kept":          {"a: &x {k: 1}\nb: *x\nc: 1\n", "a: &x {k: 1}\nb: *x\nc: 2\n"},
		"anchor changed":      {"a: &x {k: 1} # one\nb: *x # two\n", "a: &x {k: 2} # one\nb: {k: 1} # two\n"},
		"merge":               {"a: &x {k: 1}\nb:\n  <<: *x\n  l: 2\n", "a: &x {k: 1}\nb: {k: 1, l: 3}\n"},
		"stray CR":            {"a: 1 # one\rb: 2\nc: 3\n", "a: 5 # one\nb: 2\nc: 3\n"},
		"stray CR in a block": {"m:\r  # why\r  a: 1\r\n  b: 2\n", "m:\n  # why\n  a: 1\n  b: 3\n"},
		"only comments":       {"# mine\n", "# mine\na: \"1\"\n\nm:\n  l:\n    - w: {k: 1}\n      t: \"a: b\"\n"},
	} {
		got, err := update(&source.File{Text: c.before}, read(t, c.after))
		if err != nil || got != c.after {
			t.Errorf("%s: got %v\n%s\nwant\n%s", name, err, got, c.after)
		}
	}
}

func TestAKeyWithNoColonIsRefused(t *testing.T) {
	_, err := update(&source.File{Name: "f", Text: "? a\nb: 1\n"}, read(t, "a: 1"))
	if err == nil || !strings.HasPrefix(err.Error(), "f:1:3: no colon") {
		t.Errorf("got %v", err)
	}
}

const sample = `# head
version: 1 # one
base: &base {kind: end}
steps:
  # first
  a:
    text: |
      one
      two
        # deep
    args: [x, 'y',
      z]
    none:

  b:
    rules:
    - when: {all: [{f: 1}, {f: 2}]}
      # why
      to:
        back: a
    -
    - - nested
  c: *base
  "é": {<<: *base, more: 1}
# tail`

// disturb changes one place in v.
func disturb(random *rand.Rand, v value.Value) value.Value {
	texts := []string{"", "a", "1", "null", "a: b", "x\ny\n", " x\n\n", "- a", "#", "é\t\x1b\u2028", "<b>", "*a", "--flag", "-", "a #b", "<<", "? a", "'"}
	text := texts[random.IntN(len(texts))]
	entries := entriesOf(v)
	if len(entries) == 0 || random.IntN(12) == 0 {
		return []value.Value{text, text, 1.5, nil, value.NewArray(text, v), value.ObjectOf(text, v)}[random.IntN(6)]
	}
	switch i := random.IntN(len(entries)); random.IntN(9) {
	case 0:
		entries = append(entries[:i], entries[i+1:]...)
	case 1:
		entries = append(entries, entry{key: text, value: disturb(random, nil)})
	case 2:
		entries[0], entries[i] = entries[i], entries[0]
	case 3:
		entries[i].key = text
	default:
		entries[i].value = disturb(random, entries[i].value)
	}
	object, list := value.NewObject(0), value.NewArray()
	for _, en := range entries {
		object.Set(en.key, en.value)
		list.Items = append(list.Items, en.value)
	}
	if _, isList := v.(*value.Array); isList {
		return list
	}
	return object
}

func TestAnySeriesOfEditsCanBeWritten(t *testing.T) {
	for seed := range uint64(400) {
		random, text := rand.New(rand.NewPCG(seed, 0)), sample
		for range 4 {
			data, ok := disturb(random, read(t, text)).(*value.Object)
			if !ok || data.Len() == 0 {
				continue
			}
			// Even moves that do not fit the data must not spoil it.
			moves := []Move{{[]string{"steps", "a"}, "b"}, {[]string{"steps", "b", "rules", "0"}, ""}, {[]string{"steps", "a", "args", "0"}, "2"}, {[]string{"steps", "c", "kind"}, "k"}}
			got, err := update(&source.File{Text: text}, data, moves[random.IntN(len(moves)+1):]...)
			if err != nil || !value.Equal(read(t, got), data) || !strings.Contains(got, "# head") || !strings.Contains(got, "# tail") {
				t.Fatalf("seed %d: %v\nwriting %s\ninto\n%s\ngave\n%s", seed, err, value.JSON(data), text, got)
			}
			text = got
		}
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add(sample, uint64(1))
	f.Add("a: [b: c, d: ]\nl:\n-\n- &x\nn: &y\ne: !!map\n  &f g: |+\n\n", uint64(2))
	f.Add("0:\r:", uint64(25))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file, err := source.Decode("f", text)
		if err != nil {
			return
		}
		root, err := yamltree.Parse(file)
		if err != nil {
			return
		}
		old := DataOf(root)
		if data, ok := disturb(rand.New(rand.NewPCG(seed, 0)), old).(*value.Object); ok {
			_, _ = update(file, data) // it may refuse, but not panic
		}
	})
}
