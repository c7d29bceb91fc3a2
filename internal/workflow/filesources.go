package workflow

import (
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow/commandline"
	"github.com/rehearse/rehearse/providers"
)

// fileSources follows outside text through the disk. A file is the project's own
// only until a command runs or an agent may edit, since either may write any file.
// It goes by the run's effects alone, so a resumed run judges as the first did.
type fileSources struct {
	known   map[providers.File]knownText
	changes int        // how often any file may have changed
	writers sym.Source // who may have changed any file
	namers  sym.Source // who may have chosen the name of one
	heard   sym.Source // who has responded so far
}

// A knownText is a file as it was last read or written.
type knownText struct {
	sym.Value
	changes int // of the run, until then
}

// mayChange notes that any file may now hold a writer's text.
func (f *fileSources) mayChange(writer sym.Source) {
	f.writers, f.namers = f.writers|writer, f.namers|writer
	f.changes++
}

func (f *fileSources) remember(file providers.File, text sym.Value) {
	if f.known == nil {
		f.known = map[providers.File]knownText{}
	}
	f.known[file.Clean()] = knownText{text, f.changes}
}

func (f *fileSources) wrote(file providers.File, text sym.Value) {
	f.namers |= f.heard // a path does not say where it came from
	f.remember(file, text)
}

// read returns a file's text with its sources.
func (f *fileSources) read(file providers.File, text string) sym.Value {
	before, ok := f.known[file.Clean()]
	switch {
	case !ok || sym.Sketch(before.Value) != text:
	case before.changes == f.changes:
		return before.Value
	default: // which pieces are quotes is forgotten, since the search cannot know that either
		return sym.Computed(text, before.Value)
	}
	now := sym.Quote(text, sym.File)
	if outside := f.writers | before.Source()&sym.Response; outside != 0 { // a change may have kept any part
		now = sym.Computed(text, before.Value, sym.Quote(text, sym.File|outside))
	}
	f.remember(file, now)
	return now
}

// mayBeNamedFromOutside leaves out plain names, so that a workflow can run the scripts that it lists.
func (f *fileSources) mayBeNamedFromOutside(path string) bool {
	return f.namers != 0 && !commandline.IsPlainWord(path)
}

// listed returns a path that a search for files has found, with its sources.
func (f *fileSources) listed(path string) sym.Value {
	if f.mayBeNamedFromOutside(path) {
		return sym.Computed(path, sym.Quote(path, sym.File|f.namers))
	}
	return sym.Quote(path, sym.File)
}
