package xmd

import (
	"io/fs"
	"regexp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// CheckEdit implements [workflow.EditChecker]. A run would not do: it may never
// reach the fault, and XMD reads a broken tag as prose without a word. Lint would
// not either, for it also objects to the wrong behaviour that an edit is there
// to bring in.
func (l *Language) CheckEdit(original fs.FS, edited workflow.Sources, name string) error {
	after, err := l.library.Document(edited.FS, name)
	if err != nil {
		return err
	}
	before, err := l.library.Document(original, name)
	if err != nil {
		return nil // the baseline reports it
	}
	if before.Syntax.Body.Start > 0 && after.Syntax.Body.Start == 0 {
		return source.Errorf(after.Syntax.File.Pos(0), "the front matter is now read as text")
	}
	// A tag that became text comes first, as it is often the cause of other faults.
	faults := func(doc *eval.Document) []*source.Error {
		return append(tagsAsText(doc.Syntax, before.Syntax), doc.Faults()...)
	}
	return gained(faults(before), faults(after))
}

// gained returns the first of the faults in after that before cannot account for.
func gained(before, after []*source.Error) error {
	had := map[string]int{}
	// Some messages end in their own position, which an edit may move.
	cause := func(fault *source.Error) string { return trailingPlace.ReplaceAllString(fault.Msg, "") }
	for _, fault := range before {
		had[cause(fault)]++
	}
	for _, fault := range after {
		if had[cause(fault)]--; had[cause(fault)] < 0 {
			return fault
		}
	}
	return nil
}

var (
	trailingPlace = regexp.MustCompile(` \([^()]*:\d+:\d+\)$`)
	tagName       = regexp.MustCompile(`</?([A-Z][A-Za-z0-9._]*)`)
)

// tagsAsText lists what is read as text in doc although it starts like a tag,
// or opens or closes an element that original uses.
func tagsAsText(doc, original *syntax.Document) (faults []*source.Error) {
	for _, prose := range doc.Prose() {
		faults = append(faults, source.Errorf(doc.Pos(prose.Span), "<%s> is read as text because %s", prose.Name, prose.Reason))
	}
	elements := map[string]bool{}
	for e := range static.Elements(original.Nodes) {
		elements[e.Name] = true
	}
	for node := range syntax.Walk(doc.Nodes) {
		text, ok := node.(*syntax.Text)
		if !ok {
			continue
		}
		for _, m := range tagName.FindAllStringSubmatchIndex(text.Text, -1) {
			if elements[text.Text[m[2]:m[3]]] {
				faults = append(faults, source.Errorf(doc.File.Pos(text.Start+m[0]), "%s> is read as text", text.Text[m[0]:m[1]]))
			}
		}
	}
	return faults
}
