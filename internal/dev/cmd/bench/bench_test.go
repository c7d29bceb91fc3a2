//go:build linux

package main

import (
	"errors"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

const spinTime = 100 * time.Millisecond

// The test binary stands in for the meter, and for a worker that uses the CPU.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == meterArg:
		main()
	case len(os.Args) > 1 && os.Args[1] == "spin":
		spin()
	default:
		m.Run()
	}
}

func spin() {
	for used := (syscall.Rusage{}); time.Duration(used.Utime.Nano()+used.Stime.Nano()) < spinTime; {
		if syscall.Getrusage(syscall.RUSAGE_SELF, &used) != nil {
			os.Exit(1)
		}
	}
}

func shell(t *testing.T, script string, check error) ([]cost, error) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{scratch: t.TempDir()}
	return b.measure(t.Context(), 1, job{args: []string{testkit.NeedProgram(t, "sh"), "-c", script, self}, check: func([]byte) error { return check }})
}

func TestWorkersCountThoughNobodyWaitsForThem(t *testing.T) {
	costs, err := shell(t, `"$0" spin &`, nil)
	if err != nil || costs[0].CPU < spinTime {
		t.Errorf("got %v, %v; want at least %v of CPU", costs, err, spinTime)
	}
}

func TestAChildsTimeIsOurOwnAndAGrandchildsIsNot(t *testing.T) {
	self, b := testkit.Must(os.Executable())(t), &bench{scratch: t.TempDir()}
	script := `"$0" spin; sh -c '"$0" spin; "$0" spin; :' "$0"; :`
	costs, err := b.measure(t.Context(), 1, job{
		args: []string{testkit.NeedProgram(t, "sh"), "-c", script, self}, env: []string{splitVariable + "=1"}, check: func([]byte) error { return nil },
	})
	if err != nil || costs[0].Own <= 0 || costs[0].CPU-costs[0].Own < 2*spinTime {
		t.Errorf("got %+v, %v; want some CPU of our own, and at least %v besides", costs, err, 2*spinTime)
	}
}

func TestOurOwnMemoryDoesNotCount(t *testing.T) {
	ballast := []byte(strings.Repeat("x", 100*megabyte))
	costs, err := shell(t, "true", nil)
	if err != nil || costs[0].Peak >= int64(len(ballast)) {
		t.Errorf("got %v, %v; want far less than %d bytes", costs, err, len(ballast))
	}
	runtime.KeepAlive(ballast)
}

func TestOnlyAWholeJobIsMeasured(t *testing.T) {
	if _, err := shell(t, "echo broken >&2; exit 1", nil); err == nil || !strings.Contains(err.Error(), "it failed: exit status 1, want 0\n\nbroken") {
		t.Errorf("a command that fails: got %v", err)
	}
	short := errors.New("too few tests")
	if _, err := shell(t, "true", short); !errors.Is(err, short) {
		t.Errorf("a command that does too little: got %v", err)
	}
}

func TestTable(t *testing.T) {
	got := table([]row{
		{"whole", cost{CPU: 81234, Peak: 1_500_000}, versus("peer", 100*time.Millisecond, 81234)},
		{"part", cost{CPU: 2 * time.Second}, "a tenth: " + cost{CPU: time.Millisecond, Peak: 999_000}.String()},
	})
	want := `| Work | CPU | Memory | Beside |
|---|---|---|---|
| whole | 81.2 µs | 1.50 MB | peer: 100 ms (1231×) |
| part | 2.00 s |  | a tenth: 1.00 ms, 999 kB |
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyPicksSections(t *testing.T) {
	sections, err := new(bench).sections(regexp.MustCompile("explore|^turns"))
	names := lists.Map(sections, func(s section) string { return s.name })
	if diff := cmp.Diff([]string{"turns", "scaling/explore-steps", "scaling/explore-prompts"}, names); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := new(bench).sections(regexp.MustCompile("nothing")); err == nil || !strings.Contains(err.Error(), "they are turns, project") {
		t.Errorf("a name that no section has: got %v", err)
	}
}
