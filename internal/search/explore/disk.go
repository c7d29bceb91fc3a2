package explore

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// A disk is the files that one run sees.
type disk struct {
	// The files say which exist, but not what the run has written to them.
	*providers.MemoryFiles
	written []writtenFile // shared between forks, so never changed in place
	// unknown, unless it is null, is an object with the text of each file that the
	// run has not written. commanded says that a command has left them so.
	unknown   sym.Value
	commanded bool
	newDirs   []string // the temporary directories made since then; shared like written
}

type writtenFile struct {
	providers.File
	text sym.Value
}

func (d disk) clone() disk {
	d.MemoryFiles = d.Clone()
	return d
}

// forget notes that a command has run, or an agent that may edit; either can write any file.
func (d *disk) forget(now sym.Value) {
	d.written, d.unknown, d.commanded, d.newDirs = nil, now, true, nil
}

// MakeTemp notes that the directory is empty, whatever an earlier one at its path held.
func (d *disk) MakeTemp(ctx context.Context) (string, error) {
	dir, err := d.MemoryFiles.MakeTemp(ctx)
	if d.commanded {
		d.newDirs = append(slices.Clip(d.newDirs), dir)
	}
	return dir, err
}

// RemoveTemp also drops what is known of the directory.
func (d *disk) RemoveTemp(ctx context.Context, dir string) error {
	d.newDirs = lists.Filter(d.newDirs, func(other string) bool { return other != dir })
	d.written = lists.Filter(d.written, func(f writtenFile) bool { return f.Dir != dir })
	return d.MemoryFiles.RemoveTemp(ctx, dir)
}

// hides reports whether the files of a directory are unknown.
func (d *disk) hides(dir string) bool {
	return d.commanded && !slices.Contains(d.newDirs, dir) || dir == "" && d.unknown.Kind() == sym.InputKind
}

func (d *disk) key(key *sym.Key) {
	for file := range d.Written() {
		key.Text(file.Dir)
		key.Text(file.Path)
	}
	key.Int(uint64(len(d.written)))
	for _, file := range d.written {
		key.Text(file.Dir)
		key.Text(file.Path)
		key.Value(file.text)
	}
	key.Value(d.unknown)
	key.Int(uint64(len(d.newDirs)))
	for _, dir := range d.newDirs {
		key.Text(dir)
	}
}

// decided stands in for the files where the search has chosen how a call goes.
type decided struct {
	providers.Files
	err error
}

func (d decided) Read(context.Context, providers.File) (string, error)   { return "", d.err }
func (d decided) Glob(context.Context, providers.Glob) ([]string, error) { return nil, d.err }

// decide makes the next read or glob end as err says, and returns how to undo that.
func (w world) decide(err error) (undo func()) {
	files := w.host.Files
	w.host.Files = decided{files, err}
	return func() { w.host.Files = files }
}

func (w world) Read(ctx context.Context, at source.Pos, file providers.File) (sym.Value, error) {
	d, name := &w.run().disk, file.Clean()
	text, decided := sym.Value{}, true
	var outcome error
	if i := slices.IndexFunc(d.written, func(f writtenFile) bool { return f.File == name }); i >= 0 {
		text = d.written[i].text
	} else if decided = d.hides(file.Dir); decided {
		w.search.relies.onPlainFiles = true
		if text = sym.Field(d.unknown, name.Dir+name.Path); w.search.path.Is(text, ^sym.String, at) {
			outcome, w.step.lacksFile = fs.ErrNotExist, w.step.lacksFile || w.holds(ctx, file)
		}
	}
	if w.at = at; decided {
		defer w.decide(outcome)()
	}
	known, err := w.seam.Read(ctx, file)
	if !decided || err != nil {
		text = sym.Quote(known, sym.File)
	}
	return text, err
}

// holds reports whether a file is there, unless a command has taken it away.
func (w world) holds(ctx context.Context, file providers.File) bool {
	_, err := w.host.Files.Read(ctx, file)
	return err == nil
}

func (w world) Write(ctx context.Context, at source.Pos, file providers.File, text sym.Value) error {
	w.at, w.requests = at, append(w.requests, text)
	err := w.seam.Write(ctx, file, "")
	switch d, name := &w.run().disk, file.Clean(); {
	case err == nil:
		d.written = append(slices.DeleteFunc(slices.Clone(d.written), func(f writtenFile) bool { return f.File == name }), writtenFile{name, text})
		w.search.relies.onPlainFiles = w.search.relies.onPlainFiles || d.hides(file.Dir)
	case d.hides(file.Dir):
		return w.search.path.Stop(at, "%s can be written only if what is in its way has gone; give it a path of its own", file.Path)
	}
	return err
}

func (w world) Glob(ctx context.Context, at source.Pos, glob providers.Glob) (sym.Value, error) {
	d := &w.run().disk
	if w.at = at; !d.hides(glob.Dir) {
		paths, err := w.seam.Glob(ctx, glob)
		return sym.Quote(value.TextArray(paths), sym.File), err
	}
	written := lists.Map(d.written, func(f writtenFile) string { return f.Dir + f.Path })
	listing := sym.Func(fmt.Sprintf("glob %q %q %q %q", glob.Dir, glob.Include, glob.Exclude, written), "the files that a <Glob> finds", sym.Array,
		func(files value.Value) value.Value {
			paths := lists.Filter(lists.Unique(append(value.ObjectAt(files).Keys(), written...)), glob.Match)
			return value.TextArray(slices.Sorted(slices.Values(paths)))
		})
	listing.Pos, listing.Bound = at, func(path *sym.Path, _ []sym.Value) sym.Domain {
		paths := path.Meeting(listOfPaths)
		paths.Data = true
		return paths
	}
	if example, ok := ExamplePath(glob); ok {
		listing.Hints = []value.Value{example}
	}
	if s := w.search; glob.Dir == "" && !slices.ContainsFunc(s.globs, func(known providers.Glob) bool {
		return slices.Equal(known.Include, glob.Include) && slices.Equal(known.Exclude, glob.Exclude)
	}) {
		s.globs = append(s.globs, glob)
	}
	defer w.decide(nil)()
	_, err := w.seam.Glob(ctx, glob)
	return w.search.path.Apply(listing, d.unknown), err
}

var listOfPaths, _ = schema.Compile(value.ObjectOf("type", "array", "items", value.ObjectOf("type", "string")))
