package explore_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func TestCompareNeverCallsDifferentVersionsAlike(t *testing.T) {
	t.Parallel()
	const (
		who   = "---\nprops: {who: {type: string, default: a}}\n---\n"
		twins = `<Let as="x" value={{k: 1}} /><Let as="y" value={{k: 1}} />`
	)
	// Each has two versions, by what stands for the @.
	for name, c := range map[string]struct{ root, original, edited string }{
		"the clock or chance":  {`<Let as="n" value={@} />` + act(`n > 0.5`), "Date.now()", "Math.random()"},
		"one object or two":    {twins + act(`x === @`), "x", "y"},
		"an object in a list":  {twins + act(`[x].includes(@)`), "x", "y"},
		"an assertion":         {twins + `<AssertStrictEquals actual={x} expected={@} />`, "x", "y"},
		"an error out of view": {`<Hidden text="@" /><Output>Done.</Output>`, "1", "one"},
		"a session's own agent": {
			who + `<Agent name={props.who}><Session name="s"><Prompt agent="a" as="r">Go.</Prompt></Session></Agent>` + act("@"), `r === "yes"`, "false",
		},
		"an agent that may edit": {
			who + `<File path="f">old</File><Prompt agent={props.who} as="r" throwOnError>Go.</Prompt><File path="f" as="now" />` + act("@"), `now !== "old"`, "false",
		},
	} {
		version := func(text string) explore.Subject {
			return load(t, workflow.Sources{Search: []string{"."}, Grants: workflow.Grants{"a": providers.EditAccess}, FS: fstest.MapFS{
				"main.md":   {Data: []byte(strings.Replace(c.root, "@", text, 1))},
				"Hidden.md": {Data: []byte("---\nprops: {text: {type: string}}\n---\n" + `<Output><Parse schema={{}} as="v">{props.text}</Parse></Output>`)},
			}}, "main.md")
		}
		got, err := explore.Compare(t.Context(), version(c.original), version(c.edited).Workflow, explore.Options{}, false)
		if err != nil || !got.Differs && len(got.Gaps) == 0 {
			t.Errorf("%s: the versions pass for alike (%v)", name, err)
		}
	}
}
