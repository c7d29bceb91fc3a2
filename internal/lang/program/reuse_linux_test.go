package program

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/providers"
)

func TestAKeeperCarriesNothingToItsNextRun(t *testing.T) {
	needGuard(t, "processes")
	needGuard(t, "network")
	confine.Release()
	const script = `shopt -s nullglob; echo $PPID /dev/shm/*; echo > /dev/shm/left; read -p 'ok? ' a </dev/tty; echo $a
		while read -r name value; do [[ $name = Seccomp_filters: || $name = CapEff: ]] && echo $value; done </proc/self/status
		mapfile sockets </proc/net/tcp; echo ${#sockets[@]} /proc/self/fd/*; notify`
	tree := shellProgram(t, "asks: 'ok\\? '\ncommands: [notify]", script)
	first := runWith(t, New(), tree, nil)
	runScript(t, "allow: [sleep]", "sleep 600 & rm refused")
	runWith(t, New(), tree, nil).want(t, first.Output, first.entries[1].Request, "notify")
}

func TestAKeeperThatDiedBetweenRunsCostsNoGuard(t *testing.T) {
	needGuard(t, "network")
	confine.Release()
	keeper := testkit.Must(strconv.Atoi(strings.TrimSpace(runScript(t, "", "echo $PPID").Output)))(t)
	testkit.Check(t, syscall.Kill(keeper, syscall.SIGKILL))
	for _, guard := range runScript(t, "", "").Guards {
		if guard.Name == "network" && guard.Held {
			return
		}
	}
	t.Error("the next run had no network of its own")
}

func TestACommandInSharedMemoryIsRefusedToo(t *testing.T) {
	needGuard(t, "commands by path")
	needGuard(t, "network") // which brings shared memory of its own
	r := runScript(t, "allow: [cp]", "cp src/tool /dev/shm/tool && /dev/shm/tool; exit 0", "src/tool", "#!/bin/sh\necho started")
	if r.Failure == nil || r.Output != "" || !strings.Contains(r.Failure.Message, "/dev/shm/tool, and was refused") {
		t.Errorf("got %v and %q", r.Failure, r.Output)
	}
}

func TestALargeExecutableMovesOnOnlyIfItIsUntouched(t *testing.T) {
	needGuard(t, "processes")
	release, language := KeepWarm(), New()
	padding := strings.Repeat("#\n", minSpareSize/2)
	tree := shellProgram(t, "build: [cp, src/one, tool]\nallow: [cp]", "./tool; [[ ! -e spoil ]] || cp -p src/two tool",
		"src/one", "#!/bin/sh\necho one; exit\n"+padding, "src/two", "#!/bin/sh\necho two; exit\n"+padding)
	for _, run := range []struct {
		given  map[string]string
		spares int
	}{{nil, 3}, {nil, 3}, {map[string]string{"spoil": ""}, 2}, {nil, 3}} {
		runWith(t, language, tree, providers.DiskFiles{Dir: testkit.WriteTree(t, run.given)}).want(t, "one\n")
		if kept := testkit.Must(os.ReadDir(spares.dir))(t); len(kept) != run.spares {
			t.Errorf("%d files are kept, want %d", len(kept), run.spares)
		}
	}
	dir := spares.dir
	if release(); exists(dir) {
		t.Errorf("%s is left", dir)
	}
}

func TestAProgramGetsNoFileThatRehearseInherited(t *testing.T) {
	if unix.CloseRange(math.MaxInt32, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC) != nil {
		t.Skip("this kernel is older than 5.11")
	}
	file := testkit.Must(os.Create(t.TempDir() + "/log"))(t)
	inherited := testkit.Must(unix.FcntlInt(file.Fd(), unix.F_DUPFD, 100))(t)
	defer func() { testkit.Check(t, errors.Join(unix.Close(inherited), file.Close())) }()
	confine.Release()
	runScript(t, "", "echo >&"+strconv.Itoa(inherited)+" || echo closed").want(t, "closed\n")
}
