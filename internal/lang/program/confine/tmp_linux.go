package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// replaceTmp puts a folder in the place of this thread's /tmp, and reports whether it
// could. Of the real one, there remain the entries that hold a needed path.
func replaceTmp(with string, needed []string) (replaced bool, _ error) {
	if info, err := os.Lstat(Tmp); with == "" || err != nil || !info.IsDir() {
		return false, nil
	}
	kept := map[string]*os.File{} // opened now, since they are about to be covered
	for _, path := range needed {
		rest, isInside := strings.CutPrefix(path, Tmp+"/")
		if name, _, _ := strings.Cut(rest, "/"); isInside && filepath.IsLocal(name) && name != "." && kept[name] == nil {
			if entry, err := os.OpenFile(filepath.Join(Tmp, name), unix.O_PATH, 0); err == nil {
				defer func() { _ = entry.Close() }()
				kept[name] = entry
			}
		}
	}
	if unix.Mount(with, Tmp, "", unix.MS_BIND, "") != nil {
		return false, nil
	}
	for name, entry := range kept {
		if err := mountAt(filepath.Join(Tmp, name), entry); err != nil {
			return false, fmt.Errorf("cannot keep %s in the run's %s: %w", name, Tmp, err)
		}
	}
	return true, nil
}

// mountAt shows an open file or folder at a path that does not exist yet.
func mountAt(path string, entry *os.File) error {
	info, err := entry.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(path, 0o700)
	} else {
		err = os.WriteFile(path, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return unix.Mount(fmt.Sprint("/proc/self/fd/", entry.Fd()), path, "", unix.MS_BIND|unix.MS_REC, "")
}
