package confine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

// mountReadOnly makes every mount of this thread's namespace read-only, but for some
// folders. Unlike Landlock, that also keeps a file's mode and times from being changed.
// It returns the folders, with the run's own /tmp and shared memory if it could be given them.
func mountReadOnly(spec *Spec) (writable []string, held bool, err error) {
	writable = spec.Writable
	if unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") != nil {
		return writable, false, nil
	}
	ownTmp, err := replaceTmp(spec.Tmp, spec.Needed)
	if err != nil {
		return nil, false, err
	}
	for _, dir := range writable {
		err = errors.Join(err, unix.Mount(dir, dir, "", unix.MS_BIND, ""))
	}
	if err != nil || unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}) != nil {
		return writable, false, nil
	}
	if ownTmp { // what it keeps of the real one stays read-only, being mounted apart
		writable = append(writable, Tmp)
	}
	for _, dir := range writable {
		_ = unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}) // it was writable a moment ago
	}
	// Python's multiprocessing keeps its locks there.
	inUse := slices.ContainsFunc(writable, func(dir string) bool { return strings.HasPrefix(dir, sharedMemory) })
	if !inUse && unix.Mount("tmpfs", sharedMemory, "tmpfs", 0, "") == nil {
		writable = append(writable, sharedMemory)
	}
	return writable, true, nil
}

// dropCapabilities gives up, for this thread, what it took to set up the namespaces.
func dropCapabilities() error {
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
}

// landlock confines this thread's writes to some folders, and reports whether it
// could. As far as the kernel knows how, it also keeps the thread from other
// processes, from their sockets, and from every TCP port but the keeper's.
func (k *keeping) landlock(writable []string) bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < 3 { // before that, any file could be truncated
		return false
	}
	const toFile = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	handled := unix.LandlockRulesetAttr{Handled_access_fs: toFile | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK}
	if version >= 4 && !k.namespaces {
		handled.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if version >= 6 {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if version >= 9 {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return false
	}
	defer func() { _ = unix.Close(int(ruleset)) }()

	// A rule that cannot be added only permits less.
	permit := func(kind uintptr, rule unsafe.Pointer) {
		_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, kind, uintptr(rule), 0, 0, 0)
	}
	permitPaths := func(access uint64, paths ...string) {
		for _, path := range paths {
			if fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
				permit(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}))
				_ = unix.Close(fd)
			}
		}
	}
	permitPaths(handled.Handled_access_fs, writable...)
	permitPaths(toFile, "/dev/null", "/dev/zero", "/dev/full", "/dev/tty", fmt.Sprint("/proc/self/fd/", k.streams[0]))
	if handled.Handled_access_net != 0 {
		const portRule = 2
		permit(portRule, unsafe.Pointer(&[2]uint64{handled.Handled_access_net, uint64(k.port)}))
	}
	_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	return errno == 0
}
