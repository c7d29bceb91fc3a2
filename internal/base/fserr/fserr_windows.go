// Package fserr holds errors of the file system that mean the same on every system.
package fserr

import "syscall"

// NotDirectory says that a name in the middle of a path is a file. It matches
// [syscall.ENOTDIR], but is not that error, which on Windows is the one for a
// missing folder and so matches fs.ErrNotExist.
const NotDirectory = notDirectory("not a directory")

type notDirectory string

func (e notDirectory) Error() string      { return string(e) }
func (notDirectory) Is(target error) bool { return target == syscall.ENOTDIR }
