package verdict

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario/changes"
)

// withoutRepeatedChanges gives each change from the goldens in the first test that
// shows it. A later test that has nothing else to say is only named there.
func withoutRepeatedChanges(items []Item) (list []Item) {
	firstToShow, alike := map[string]int{}, map[int][]string{} // by index in the list
	for _, item := range items {
		if item.Test == nil {
			list = append(list, item)
			continue
		}
		var earlier []int
		addsNothing := true
		for _, f := range item.Test.Failures {
			addsNothing = addsNothing && f.FollowsGolden
			for _, change := range f.Changes {
				first, repeat := firstToShow[change]
				if !repeat || first == len(list) {
					firstToShow[change], addsNothing = len(list), false
					continue
				}
				item.Detail = strings.Replace(item.Detail, strings.ReplaceAll(change, "\n", "\n    "), words.FirstLine(change)+", as in "+list[first].Name, 1)
				earlier = append(earlier, first)
			}
		}
		if addsNothing && len(earlier) > 0 {
			first := slices.Min(earlier)
			alike[first] = append(alike[first], item.Name)
		} else {
			list = append(list, item)
		}
	}
	for first, names := range alike {
		list[first].Result += "; the same change fails " + changes.Some(names, 4)
	}
	return list
}
