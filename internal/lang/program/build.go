package program

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/base/procgroup"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/program/confine"
)

const (
	buildTimeout = 10 * time.Minute
	// maxBuilt bounds, in bytes, what one build may leave, and what is remembered of all.
	maxBuilt = 512 << 20
)

// builds remembers what each version of a program's sources was built into. It
// lasts as long as the process, so a changed compiler or package cannot be missed.
type builds struct {
	mu   sync.Mutex
	list []*build // the one that was used last is last
}

type build struct {
	version [sha256.Size]byte
	size    int // under the lock of builds

	turn    chan struct{} // is full while someone builds, or looks at what follows
	done    bool
	entries []entry
	err     error
}

// contents returns what a run's copy starts with, but for the links.
func (p *Program) contents(ctx context.Context) ([]entry, error) {
	if len(p.Build) == 0 {
		return slices.Concat(p.sources.folders, p.sources.files), nil
	}
	b := p.builds.of(p.version())
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !b.done {
		b.entries, b.err = p.build(ctx)
		b.done = ctx.Err() == nil // whoever comes next may have more time
		p.builds.weigh(b)
	}
	return b.entries, b.err
}

func (p *Program) version() (version [sha256.Size]byte) {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %#v", p.Name, p.Build)
	for _, e := range slices.Concat(p.sources.folders, p.sources.files, p.sources.links) {
		_, _ = fmt.Fprintf(sum, "%q %o %d ", e.name, e.mode, len(e.data))
		sum.Write(e.data)
	}
	return [sha256.Size]byte(sum.Sum(nil))
}

func (all *builds) of(version [sha256.Size]byte) *build {
	all.mu.Lock()
	defer all.mu.Unlock()
	b := &build{version: version, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(all.list, func(b *build) bool { return b.version == version }); i >= 0 {
		b = all.list[i]
		all.list = slices.Delete(all.list, i, i+1)
	}
	all.list = append(all.list, b)
	return b
}

// weigh notes the size of a build, and forgets the oldest if there is too much.
func (all *builds) weigh(b *build) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, e := range b.entries {
		b.size += len(e.data)
	}
	total := 0
	for i, b := range slices.Backward(all.list) {
		if total += b.size; total > maxBuilt {
			all.list = slices.Delete(all.list, 0, i+1)
			return
		}
	}
}

// build runs the command in a copy, with the user's own tools, caches and network.
func (p *Program) build(ctx context.Context) ([]entry, error) {
	at, err := newPlace(p.Name)
	if err != nil {
		return nil, err
	}
	defer at.remove()
	err = at.write(p.sources.folders, p.sources.files, p.sources.links)
	for _, name := range agentCommands {
		err = errors.Join(err, writeScript(at.bin, name, script("sh", "-c", "echo a build may not start "+name+" >&2; exit 126")))
	}
	if err != nil {
		return nil, err
	}
	first := p.Build[0]
	if slices.Contains(agentCommands, first.Text) {
		return nil, source.Errorf(first.Pos, "a build may not start %s", first.Text)
	}
	file, err := exec.LookPath(inFolder(at.work, first.Text))
	if err != nil {
		return nil, missingProgram(first, err)
	}
	cmd := &exec.Cmd{Path: file, Args: textsOf(p.Build), Dir: at.work, Env: p.buildEnvironment(at)}
	if output, err := runToEnd(ctx, cmd); err != nil {
		return nil, source.Errorf(first.Pos, "the build failed: %v%s%s", err, endOf("its output", strings.ReplaceAll(output, at.copy+string(os.PathSeparator), "")), p.sources.withheldHint())
	}
	return p.built(at)
}

func runToEnd(ctx context.Context, cmd *exec.Cmd) (output string, err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer func() { _ = r.Close() }()
	cmd.Stdout, cmd.Stderr = w, w
	group, err := procgroup.Start(cmd)
	if _ = w.Close(); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, buildTimeout, fmt.Errorf("it did not end within %v", buildTimeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { group.Stop(0) })()
	go func() {
		<-group.Done()
		_ = r.SetReadDeadline(time.Now().Add(time.Second)) // a daemon may hold the pipe
	}()
	printed, _ := io.ReadAll(io.LimitReader(r, confine.MaxOutput))
	if len(printed) == confine.MaxOutput {
		group.Stop(0)
		return string(printed), fmt.Errorf("it printed more than %d MiB", confine.MaxOutput>>20)
	}
	if err = group.Wait(); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return string(printed), err
}

// built reads all that a build has left in its copy.
func (p *Program) built(at *place) (entries []entry, err error) {
	size, copied := int64(0), os.DirFS(at.copy)
	err = fs.WalkDir(copied, ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(p.sources.links, func(link entry) bool { return link.name == name }) {
			if e.IsDir() {
				return source.Errorf(p.Build[0].Pos, "the build replaced the link %s; take it out of links", name)
			}
			return nil
		}
		info, err := e.Info()
		switch {
		case err != nil:
		case e.IsDir():
			entries = append(entries, entry{name: name, mode: fs.ModeDir})
		case e.Type()&fs.ModeSymlink != 0:
			var target string
			if target, err = fs.ReadLink(copied, name); strings.HasPrefix(target, at.copy) {
				target, err = filepath.Rel(filepath.Dir(filepath.Join(at.copy, name)), target)
			}
			entries = append(entries, entry{name, fs.ModeSymlink, []byte(target)})
		case e.Type().IsRegular():
			if size += info.Size(); size > maxBuilt {
				return source.Errorf(p.Build[0].Pos, "the build left more than %d MiB; install packages beforehand, and put them under links", maxBuilt>>20)
			}
			var data []byte
			data, err = fs.ReadFile(copied, name)
			entries = append(entries, fileEntry(name, info.Mode(), data))
		}
		return err
	})
	return entries, err
}
