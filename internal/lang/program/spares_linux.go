package program

import (
	"io/fs"
	"os"
	"syscall"
)

// isUntouched goes by the time of a file's last change too, which no program can set.
func isUntouched(before, now fs.FileInfo) bool {
	was, is := before.Sys().(*syscall.Stat_t), now.Sys().(*syscall.Stat_t)
	return os.SameFile(before, now) && was.Ctim == is.Ctim && was.Mtim == is.Mtim && was.Mode == is.Mode && is.Nlink == 1
}
