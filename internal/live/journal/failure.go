package journal

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"github.com/rehearse/rehearse/internal/base/fserr"
	"github.com/rehearse/rehearse/providers"
)

// A Failure is an effect's error, reduced to what a workflow can observe of it.
// The first execution sees this form too, so it cannot differ from a later one.
type Failure struct {
	Message Text `json:"message"`
	// Op and Path are set if it was an [fs.PathError], and Message is then its cause.
	Op   string `json:"op,omitempty"`
	Path Text   `json:"path,omitempty"`
	// Causes names the well-known errors that it wrapped.
	Causes []string `json:"causes,omitempty"`
}

var causes = []struct {
	name string
	err  error
}{
	{"not-exist", fs.ErrNotExist},
	{"exist", fs.ErrExist},
	{"permission", fs.ErrPermission},
	{"invalid", fs.ErrInvalid},
	{"is-directory", syscall.EISDIR},
	{"not-directory", fserr.NotDirectory},
	{"read-only", syscall.EROFS},
	{"no-space", syscall.ENOSPC},
	{"outside", providers.ErrOutside},
	{"symlink-outside", providers.ErrSymlinkOutside},
	{"limit", providers.ErrLimit},
	{"timed-out", providers.ErrTimedOut},
}

func failureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{Message: Text(err.Error())}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Op != "" && e.Error() == err.Error() {
		f = &Failure{Message: Text(e.Err.Error()), Op: e.Op, Path: Text(e.Path)}
	}
	for _, c := range causes {
		if errors.Is(err, c.err) {
			f.Causes = append(f.Causes, c.name)
		}
	}
	return f
}

func (f *Failure) Error() string { return string(f.Message) }

// Unwrap returns the well-known errors that the original wrapped.
func (f *Failure) Unwrap() []error {
	var errs []error
	for _, c := range causes {
		if slices.Contains(f.Causes, c.name) {
			errs = append(errs, c.err)
		}
	}
	return errs
}

// err returns the failure as an error, which is nil if there was none.
func (r Result) err() error {
	switch f := r.Failure; {
	case f == nil:
		return nil
	case f.Op != "":
		return &fs.PathError{Op: f.Op, Path: string(f.Path), Err: f}
	}
	return r.Failure
}
