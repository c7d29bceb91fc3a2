package confine

import (
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A keeperProcess is a keeper, as rehearse sees it.
type keeperProcess struct {
	*os.Process
	orders     *os.File
	namespaces bool
}

// idleKeepers wait for another run. To start one costs more than all the rest of a run.
var idleKeepers struct {
	sync.Mutex
	list []*keeperProcess
}

// idleKeeper returns a keeper that has no run, or nil.
func idleKeeper(namespaces bool) *keeperProcess {
	idleKeepers.Lock()
	defer idleKeepers.Unlock()
	i := slices.IndexFunc(idleKeepers.list, func(k *keeperProcess) bool { return k.namespaces == namespaces })
	if i < 0 {
		return nil
	}
	k := idleKeepers.list[i]
	idleKeepers.list = slices.Delete(idleKeepers.list, i, i+1)
	return k
}

func (k *keeperProcess) rest() {
	idleKeepers.Lock()
	defer idleKeepers.Unlock()
	idleKeepers.list = append(idleKeepers.list, k)
}

// Release ends the keepers that have no run. They would end with this process
// anyway, but their programs' CPU time would then not count as its children's.
func Release() {
	idleKeepers.Lock()
	list := idleKeepers.list
	idleKeepers.list = nil
	idleKeepers.Unlock()
	for _, k := range list {
		k.dismiss()
	}
}

func startKeeper(namespaces bool) (*keeperProcess, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = null.Close() }()
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()

	args, attributes := []string{"rehearse", keeperFlag}, &syscall.SysProcAttr{Setsid: true}
	if namespaces {
		args = append(args, namespacesFlag)
		attributes.Cloneflags = unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	process, err := os.StartProcess("/proc/self/exe", args, &os.ProcAttr{Dir: "/", Env: keeperEnv(), Files: []*os.File{null, null, null, theirs}, Sys: attributes})
	if err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &keeperProcess{process, ours, namespaces}, nil
}

func (k *keeperProcess) dismiss() {
	_ = k.orders.Close() // which is its signal
	_, _ = k.Wait()
}
