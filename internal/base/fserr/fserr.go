//go:build !windows

// Package fserr holds errors of the file system that mean the same on every system.
package fserr

import "syscall"

// NotDirectory says that a name in the middle of a path is a file.
const NotDirectory = syscall.ENOTDIR
