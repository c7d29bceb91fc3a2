package receipt

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
)

// NotASignature is what every reader of a receipt should know.
const NotASignature = "A receipt is a record, not a signature: whoever can write the file can forge it."

// SummaryHeading begins every Markdown summary. A proof knows its own output by
// it, which would otherwise count as a document added since.
const SummaryHeading = "## rehearse: "

// Read reads the receipt in a file into one of the types that embed [Common].
// It refuses one that is not whole.
func Read(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var fields map[string]json.RawMessage
	var common Common
	data = []byte(source.Text(string(data)))
	if err := json.Unmarshal(data, &fields); err != nil {
		return fmt.Errorf("it is not a whole receipt: %w", err)
	}
	for _, name := range []string{
		"version", "kind", "tool_version", "commit", "time", "status", "scope", "expectation",
		"source_hashes", "source_inputs_unchanged", "model_calls", "untested_boundaries",
	} {
		if v, ok := fields[name]; !ok || string(v) == "null" {
			return fmt.Errorf("it is not a whole receipt: it has no %s", name)
		}
		if v := string(fields[name]); name == "version" && v != fmt.Sprint(Version) {
			return fmt.Errorf("its version is %s, and this rehearse reads only version %d", source.Printable(v), Version)
		}
	}
	for _, target := range []any{&common, into} {
		if err := json.Unmarshal(data, target); err != nil {
			return fmt.Errorf("it is not a whole receipt: %w", err)
		}
	}
	return nil
}

// Root returns the folder under which [NewFolder] made a run's folder, or "" if
// that folder has been moved.
func Root(folder string) string {
	root, ok := strings.CutSuffix(filepath.Dir(folder), filepath.FromSlash(runsFolder))
	if !ok {
		return ""
	}
	return filepath.Clean(root)
}

// A Change is how a file differs from what it was.
type Change struct {
	Path string     `json:"path"`
	Kind ChangeKind `json:"change"`
}

// A ChangeKind is a kind of change.
type ChangeKind string

// The kinds of change.
const (
	Changed ChangeKind = "changed"
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
)

func (c Change) String() string { return string(c.Kind) + " " + c.Path }

// Changes compares two sets of hashes, and is sorted by path.
func Changes(then, now map[string]string) []Change {
	changes, both := []Change{}, map[string]string{}
	maps.Copy(both, then)
	maps.Copy(both, now)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		old, was := then[name]
		switch current, is := now[name]; {
		case !was:
			changes = append(changes, Change{name, Added})
		case !is:
			changes = append(changes, Change{name, Removed})
		case old != current:
			changes = append(changes, Change{name, Changed})
		}
	}
	return changes
}

// Differences lists where two runs of the same work disagree on what it covers.
// The order of the boundaries means nothing.
func Differences(then, now *Common) (differences []string) {
	compare := func(name, was, is string) {
		if was != is {
			differences = append(differences, fmt.Sprintf("%s: was %s, is now %s", name, was, is))
		}
	}
	compare("the scope", then.Scope, now.Scope)
	compare("the expectation", then.Expectation, now.Expectation)
	lacking := func(label string, boundaries, others []string) {
		for _, boundary := range boundaries {
			if !slices.Contains(others, boundary) {
				differences = append(differences, label+": "+boundary)
			}
		}
	}
	lacking("not tested, though the receipt does not say so", now.UntestedBoundaries, then.UntestedBoundaries)
	lacking("no longer untested", then.UntestedBoundaries, now.UntestedBoundaries)
	return differences
}
