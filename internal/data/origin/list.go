package origin

import (
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// selectionStep begins the step from a list to those of its items that pass one
// test. No field is spelt so, since "~" is escaped in a path.
const selectionStep = "/~?"

// Selection splits a reference to the items of a list that pass a test, or to how
// many they are. For any other reference, test is empty and list is r.
func (r Ref) Selection() (list Ref, test string, count bool) {
	path, test, _ := strings.Cut(r.Path, selectionStep)
	test, count = strings.CutSuffix(test, "/"+Length)
	return Ref{r.Site, path}, test, count
}

// Exact reports whether the value is a part of a response, and nothing else.
func (t *Taint) Exact() bool { return t != nil && t.form == exact }

// Itemized reports whether the workflow fixed the length of a list, so that only
// its items can depend on a response.
func (t *Taint) Itemized() bool { return t == nil || t.form == record && t.spread == nil }

// Select returns the taint of those items of an [Taint.Exact] list that pass a
// test. The test must look at one item alone and leave no doubt; its name tells
// it from other tests. However long a list is, a few of its items then witness
// all that is asked about it, and so short lists can stand for all.
func (t *Taint) Select(test string) *Taint {
	list, earlier, _ := t.refs[0].Selection()
	list.Path += selectionStep + strconv.FormatUint(Mix(HashText(earlier), HashText(test)), 36)
	return newTaint(exact, []Ref{list}, "")
}

// Includes returns the taint of looking for an untainted primitive in a list.
func (tr *Tracker) Includes(list *Taint, wanted value.Value, pos source.Pos) (dependence *Taint) {
	switch {
	case tr == nil || list == nil:
	case list.Exact():
		tr.Compare(list.Index(0), wanted, false, pos)
		tr.Test(list.Select("is " + value.JSON(wanted)).Field(Length))
	case list.Itemized():
		for _, item := range list.fields {
			dependence = tr.Derive(dependence, tr.Compare(item.taint, wanted, false, pos))
		}
	default:
		dependence = tr.Compare(list, wanted, false, pos)
	}
	return dependence
}
