//go:build linux

package main

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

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

func TestOurOwnMemoryDoesNotCount(t *testing.T) {
	ballast := []byte(strings.Repeat("x", 100*megabyte))
	costs, err := shell(t, "true", nil)
	if err != nil || costs[0].Peak >= int64(len(ballast)) {
		t.Errorf("got %v, %v; want far less than %d bytes", costs, err, len(ballast))
	}
	runtime.KeepAlive(ballast)
}

func TestOnlyAWholeJobIsMeasured(t *testing.T) {
	if _, err := shell(t, "echo broken >&2; exit 1", nil); err == nil || !strings.Contains(err.Error(), "it failed\n\nbroken") {
		t.Errorf("a command that fails: got %v", err)
	}
	short := errors.New("too few tests")
	if _, err := shell(t, "true", short); !errors.Is(err, short) {
		t.Errorf("a command that does too little: got %v", err)
	}
}

func TestTable(t *testing.T) {
	r := row{work: "work", ours: duration(81234), other: size(1_500_000)}
	got := table([]row{r.atMost(2, 2), r.atMost(2.01, 2), r.atLeast(1234.5678, 50, "less"), r.atLeast(49.9, 50, "less")})
	want := `| Work | rehearse | Beside | Ratio | Target | Result |
|---|---|---|---|---|---|
| work | 81.2 µs | 1.50 MB | 2.00× | at most 2× | met |
| work | 81.2 µs | 1.50 MB | 2.01× | at most 2× | **missed** |
| work | 81.2 µs | 1.50 MB | 1235× less | 50× less | met |
| work | 81.2 µs | 1.50 MB | 49.9× less | 50× less | **missed** |
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
