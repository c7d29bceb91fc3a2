package xmd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

func reload(m workflow.Mutation, name, text string) workflow.FrontEnd {
	return m.Reload(nil, &source.File{Name: name, Text: text})
}

func TestAReloadedMutantRunsAsIfItWereParsed(t *testing.T) {
	const (
		root = `<Agent name="a"><Prompt as="one" throwOnError>First, in ´code´. Second.</Prompt>
<Loop max={2}><If condition={one.length > 3 && one !== "x"}><Prompt>Then {one}.</Prompt><Else><Break /></Else></If></Loop>
<Each in={[1, 2]} let="n"><Prompt>Item {n}.</Prompt><Prompt agent="b">Again {n}.</Prompt></Each>
<Part><Prompt slot="top">On top {one}.</Prompt><Let as="w" slot="top">word</Let><Prompt>Below.</Prompt></Part>
</Agent>
<Answers><Answer value={{ok: true}} /><Prompt>Asked.</Prompt><Elicit schema={{type: "object"}} as="v">Well {one}?</Elicit></Answers>
´´´sh exec
echo done
´´´
<Output>{one} {v.ok}</Output>`
		part = `<Prompt>Before.</Prompt><Content slot="top" /><Content /><Prompt>After.</Prompt>`
	)
	archive := func(texts map[string]string) string { return texts["main.md"] + "\n-- Part.md --\n" + texts["Part.md"] }
	conduct := func(frontEnd workflow.FrontEnd, texts map[string]string) string {
		seam := world{}.seam()
		outcome := testkit.Must(frontEnd.Load(sources(archive(texts)), "main.md"))(t).Run(t.Context(), workflow.Input{Seam: seam})
		return (&trace.Trace{Entries: seam.Entries, Outcome: outcome.Trace()}).String()
	}
	conducts := map[string]bool{}
	for _, name := range []string{"main.md", "Part.md"} {
		texts := map[string]string{"main.md": strings.ReplaceAll(root, "´", "`"), "Part.md": part}
		original := texts[name]
		for _, m := range testkit.Must(xmd.New().Mutations(sources(archive(texts)), name))(t) {
			if m.Edits == nil {
				continue
			}
			texts[name], _ = workflow.Apply(original, m.Edits)
			want := conduct(xmd.New(), texts)
			if got := conduct(reload(m, name, texts[name]), texts); got != want {
				t.Fatalf("%s at %s: got\n%s\nwant\n%s", m.Operator, m.Pos, got, want)
			}
			conducts[want] = true
		}
	}
	if len(conducts) < 40 {
		t.Errorf("the mutants ran in only %d ways", len(conducts))
	}
}

func TestReloadingCostsOneElement(t *testing.T) {
	allocations := func(prompts int) float64 {
		text := "<Loop max={2}>" + strings.Repeat(`<Prompt agent="a">Go on.</Prompt>`+"\n", prompts) + "</Loop>"
		all := testkit.Must(xmd.New().Mutations(sources(text), "main.md"))(t)
		m := all[slices.IndexFunc(all, func(m workflow.Mutation) bool { return m.Operator == workflow.Reword })]
		return testing.AllocsPerRun(1, func() {
			m.Edits[0].With += "a" // so that no cache has seen it
			edited, _ := workflow.Apply(text, m.Edits)
			testkit.Must(reload(m, "main.md", edited).Load(sources(edited), "main.md"))(t)
		})
	}
	if few, many := allocations(2), allocations(200); many > 1.2*few {
		t.Errorf("%v allocations for a mutant of 2 prompts, and %v for one of 200", few, many)
	}
}
