package explore_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

func TestRunsThatBeginAlikeDifferAsTheyWouldAlone(t *testing.T) {
	const text = `<File path="note">right</File>
<Prompt agent="a" as="x" throwOnError>One.</Prompt>
<If condition={x !== "right"}><File path="note">left</File><Prompt agent="b" throwOnError>Two.</Prompt></If>
<Prompt agent="a" as="y" throwOnError>Three.</Prompt>
<If condition={y === "on"}><Prompt agent="c" throwOnError><File path="note" /></Prompt></If>
<If condition={props.loud}>LOUD</If>
done`
	const props = "---\nprops: {loud: {type: boolean, default: false}}\n---\n"
	for name, original := range map[string]string{
		"that fork":      props + text,
		"that cannot be": props + "```js eval\nlet n = 0;\nconst next = () => ++n;\n```\n" + `<Let as="m" value={next()} />` + text,
	} {
		var runs []*explore.Run
		var all []int
		result := search(t, document(t, original), explore.Options{Examples: 100, Tour: true})
		for _, o := range result.Outcomes {
			runs = append(runs, o.Example.Replay(t.Context()))
		}
		for _, path := range result.Tour {
			runs = append(runs, path.Replay(t.Context()))
		}
		for i := range runs {
			all = append(all, i)
		}
		set := explore.NewRunSet(runs...)
		for _, edit := range [][2]string{{"", ""}, {"Two", "2"}, {"Three", "3"}, {`"y" throwOnError`, `"y"`}, {">left<", ">L<"}, {"LOUD", "L"}, {"done", ""}} {
			edited := document(t, strings.Replace(original, edit[0], edit[1], 1)).Workflow
			want := slices.DeleteFunc(slices.Clone(all), func(i int) bool {
				return explore.NewRunSet(runs[i]).Differing(t.Context(), edited, 0, []int{0}) == nil
			})
			if (len(want) == 0) != (edit[0] == "") || len(want) == len(runs) {
				t.Errorf("runs %s, %q: %d of %d differ", name, edit, len(want), len(runs))
			}
			for from := range all {
				got := set.Differing(t.Context(), edited, 0, all[from:])
				if slices.Sort(got); !slices.Equal(got, slices.DeleteFunc(slices.Clone(want), func(i int) bool { return i < from })) {
					t.Errorf("runs %s, %q, from %d: got %v of %v", name, edit, from, got, want)
				}
			}
		}
	}
}
