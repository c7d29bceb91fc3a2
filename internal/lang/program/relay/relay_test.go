package relay

import (
	"bytes"
	"go/build"
	"reflect"
	"slices"
	"testing"
)

func TestARelayNeedsNoPackageThatIsInitialisedLate(t *testing.T) {
	linux := build.Default
	linux.GOOS = "linux"
	pkg, err := linux.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.Imports {
		if !slices.Contains([]string{"errors", "io", "io/fs", "os", "strconv", "sync/atomic", "syscall"}, name) {
			t.Errorf("it imports %s; see with GODEBUG=inittrace=1 that this delays no relay", name)
		}
	}
}

func TestAResultArrivesWholeOrNotAtAll(t *testing.T) {
	want := Result{Stdout: string(make([]byte, 70_000)), Stderr: "\xff\n", ExitCode: 3, Files: map[string]string{"a": "", "b": "2"}, LeaveInput: true}
	var message bytes.Buffer
	if err := want.Send(&message); err != nil {
		t.Fatal(err)
	}
	for _, length := range []int{0, 3, 4, 9, message.Len() - 1} {
		if _, err := receiveResult(bytes.NewReader(message.Bytes()[:length])); err == nil {
			t.Errorf("its first %d bytes passed for a result", length)
		}
	}
	if got, err := receiveResult(&message); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got another result, and %v", err)
	}
}
