//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A row is one command of corpus.tsv, by column name.
type row map[string]string

func TestCorpus(t *testing.T) {
	c := openCorpus(t)
	rows := readRows(t, filepath.Join(c.dir, "corpus.tsv"))
	passed := 0
	for i, r := range rows {
		if t.Run(fmt.Sprintf("%02d_%s", i+1, r["path"]), func(t *testing.T) { r.check(t, c) }) {
			passed++
		}
	}
	t.Logf("%d of %d rows conform", passed, len(rows))
}

func readRows(t *testing.T, path string) []row {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimRight(string(data), "\n"), "\n")
	columns := strings.Split(lines[0], "\t")
	var rows []row
	for i, line := range lines[1:] {
		cells := strings.Split(line, "\t")
		if len(cells) != len(columns) {
			t.Fatalf("%s:%d: %d cells for %d columns", path, i+2, len(cells), len(columns))
		}
		r := row{}
		for j, column := range columns {
			r[column] = cells[j]
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no rows", path)
	}
	return rows
}

func (r row) number(t *testing.T, column string) int {
	t.Helper()
	n, err := strconv.Atoi(r[column])
	if err != nil {
		t.Fatalf("column %s: %v", column, err)
	}
	return n
}

var tally = regexp.MustCompile(`(?m)^(\d+) passed, (\d+) failed.*\n\z`)

func (r row) check(t *testing.T, c corpus) {
	got := c.rehearse(t, r["cwd"], append([]string{r["command"], r["path"]}, strings.Fields(r["flags"])...)...)
	tests, pass := r.number(t, "tests"), r.number(t, "pass")
	counts := tally.FindStringSubmatch(got.stdout)

	// Upstream exits 1 for wrong usage, where rehearse exits 2 and runs nothing.
	wrongUsage := got.status == 2 && r["exit"] == "1" && tests == 0 && got.stdout == ""
	if want := r.number(t, "exit"); got.status != want && !wrongUsage {
		t.Errorf("want exit status %d", want)
	}
	if tests > 0 || counts != nil {
		if want := []string{strconv.Itoa(pass), strconv.Itoa(tests - pass)}; counts == nil || !slices.Equal(counts[1:], want) {
			t.Errorf("want the last line to be %q", want[0]+" passed, "+want[1]+" failed")
		}
	}
	for clause := range strings.SplitSeq(r["note"], "; ") {
		if !got.meets(clause) {
			t.Errorf("want: %s", clause)
		}
	}
	if t.Failed() {
		t.Log(got)
	}
}

var (
	substrings = regexp.MustCompile(`^(stdout|stderr) (has|lacks):? (.+)$`)
	once       = regexp.MustCompile(`^stderr has '(.+)' once, with no path before it$`)
	oneLine    = regexp.MustCompile(`^stdout is one line: (.+)$`)
	documents  = regexp.MustCompile(`^headings in order: (.+)$|^runs (\S+) only$|^no document heading is printed$`)
	heading    = regexp.MustCompile(`(?m)^# (\S+\.md)$`)
)

// meets judges one clause of a row's note. A clause that starts with the name
// of a stream must be understood; any other may be a mere remark.
func (e exit) meets(clause string) bool {
	if m := once.FindStringSubmatch(clause); m != nil {
		return strings.Count(e.stderr, m[1]) == 1 && strings.Contains("\n"+e.stderr, "\n"+m[1])
	}
	if m := oneLine.FindStringSubmatch(clause); m != nil {
		return e.stdout == m[1]+"\n"
	}
	if m := documents.FindStringSubmatch(clause); m != nil {
		var names []string
		for _, h := range heading.FindAllStringSubmatch(e.stdout, -1) {
			names = append(names, h[1])
		}
		return strings.Join(names, ", ") == m[1]+m[2]
	}
	if m := substrings.FindStringSubmatch(clause); m != nil {
		stream := map[string]string{"stdout": e.stdout, "stderr": e.stderr}[m[1]]
		return !slices.ContainsFunc(strings.Split(m[3], " | "), func(text string) bool {
			return strings.Contains(stream, text) != (m[2] == "has")
		})
	}
	return !strings.HasPrefix(clause, "stdout") && !strings.HasPrefix(clause, "stderr")
}
