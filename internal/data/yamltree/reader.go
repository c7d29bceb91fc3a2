package yamltree

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A Problem is a value that is not what its format asks for.
type Problem struct {
	Pos  source.Pos
	Path string // see [Node.Path]
	Msg  string
}

// A Reader takes typed values from nodes, and notes every problem instead of
// stopping at the first. Its zero value is ready to use.
//
// Each method returns a zero value for a node of the wrong kind. It does so too,
// with no problem noted, for a nil node: keys are optional unless read with Require.
type Reader struct{ Problems []Problem }

// Errorf notes a problem at n.
func (r *Reader) Errorf(n *Node, format string, args ...any) {
	p := Problem{Path: n.Path(), Msg: fmt.Sprintf(format, args...)}
	if n != nil {
		p.Pos = n.Pos
	}
	r.Problems = append(r.Problems, p)
}

// Err joins the problems, as [*source.Error] values in the order of the file, or returns nil.
func (r *Reader) Err() error {
	var errs []error
	for _, p := range slices.SortedStableFunc(slices.Values(r.Problems), func(a, b Problem) int { return a.Pos.Compare(b.Pos) }) {
		if p.Path != "" {
			p.Msg = source.Printable(p.Path) + ": " + p.Msg
		}
		errs = append(errs, &source.Error{Pos: p.Pos, Msg: p.Msg})
	}
	return errors.Join(errs...)
}

// String reads text. A number or boolean must be quoted to count as text.
func (r *Reader) String(n *Node) string {
	switch {
	case n == nil:
	case n.Kind == String:
		return n.Text
	case n.Kind == Number || n.Kind == Bool || n.Flow:
		r.Errorf(n, "expected text, found %s; put it in quotes", describe(n))
	default:
		r.mismatch(n, "text")
	}
	return ""
}

// OneOf reads text that must be one of choices.
func (r *Reader) OneOf(n *Node, choices ...string) string {
	switch {
	case n == nil:
	case n.Kind != String:
		r.mismatch(n, "one of "+strings.Join(choices, ", "))
	case !slices.Contains(choices, n.Text):
		r.Errorf(n, "unknown value %q; %s", n.Text, suggest(n.Text, choices))
	default:
		return n.Text
	}
	return ""
}

// Int reads a whole number that fits in 32 bits.
func (r *Reader) Int(n *Node) int {
	if n == nil {
		return 0
	}
	switch f, ok := n.scalar.(float64); {
	case !ok || f != math.Trunc(f):
		r.mismatch(n, "a whole number")
	case math.Abs(f) > math.MaxInt32:
		r.Errorf(n, "%s is past the limit of %d", n.Text, math.MaxInt32)
	default:
		return int(f)
	}
	return 0
}

// Bool reads true or false.
func (r *Reader) Bool(n *Node) bool { return r.is(n, Bool) && n.scalar == true }

// Duration reads a positive length of time, such as 90s or 1h30m.
func (r *Reader) Duration(n *Node) time.Duration {
	if n == nil {
		return 0
	}
	d, err := time.ParseDuration(n.Text)
	if err != nil || d <= 0 {
		r.mismatch(n, "a positive duration such as 30s or 5m")
		return 0
	}
	return d
}

// List reads a list. A key with no value reads as an empty one.
func (r *Reader) List(n *Node) []*Node {
	if n == nil || n.Kind == Null || !r.is(n, List) {
		return nil
	}
	return n.Items
}

// Strings reads a list of text.
func (r *Reader) Strings(n *Node) []string {
	var list []string
	for _, item := range r.List(n) {
		list = append(list, r.String(item))
	}
	return list
}

// Fields reads a map whose keys the user chooses. A key with no value reads as an empty one.
func (r *Reader) Fields(n *Node) []Field {
	if n == nil || n.Kind == Null || !r.is(n, Map) {
		return nil
	}
	return n.Fields
}

// Map checks that n is a map with none but the known keys, and returns it for
// [Node.Get] and Require. Any other kind but Null gives nil.
func (r *Reader) Map(n *Node, known ...string) *Node {
	if n == nil || n.Kind != Null && !r.is(n, Map) {
		return nil
	}
	for _, f := range n.Fields {
		if !slices.Contains(known, f.Key.Text) {
			r.Errorf(f.Key, "unknown key %q; %s", f.Key.Text, suggest(f.Key.Text, known))
		}
	}
	return n
}

// Require is like [Node.Get], but notes a problem if the map lacks the key.
func (r *Reader) Require(n *Node, key string) *Node {
	v := n.Get(key)
	if v == nil && n != nil && (n.Kind == Map || n.Kind == Null) {
		r.Errorf(n, "the key %q is missing; add it", key)
	}
	return v
}

func (r *Reader) is(n *Node, kind Kind) bool {
	if n != nil && n.Kind != kind {
		r.mismatch(n, kind.String())
	}
	return n != nil && n.Kind == kind
}

func (r *Reader) mismatch(n *Node, want string) {
	r.Errorf(n, "expected %s, found %s", want, describe(n))
}

func describe(n *Node) string {
	switch n.Kind {
	case String:
		return fmt.Sprintf("the text %.40q", n.Text)
	case Number, Bool:
		return fmt.Sprintf("%.40s", n.Text)
	}
	return n.Kind.String()
}

func suggest(word string, known []string) string {
	if len(known) == 0 {
		return "remove it"
	}
	return source.Suggest("%q", word, known, "use one of "+strings.Join(known, ", "))
}
