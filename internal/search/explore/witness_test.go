package explore_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/explore"
)

func TestEachBrokenInvariantGetsACounterexample(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/broken.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			text := strings.TrimSpace(string(file.Data))
			last := strings.LastIndexByte(text, '\n')
			v := search(t, document(t, text[:last]), explore.Options{}, text[last+1:]).Verdicts[0]
			if v.Status != explore.Violated || v.Counterexample == nil {
				t.Errorf("it is %s: %s", v.Status, v.Reason)
			}
		})
	}
}

const (
	askForText = `<Prompt agent="r" as="t" throwOnError>Review.</Prompt>` + "\n"
	publish    = `<Prompt agent="pub" throwOnError>Publish.</Prompt>`
)

func TestAnUnknownVerdictNamesTheOperationAndItsPlace(t *testing.T) {
	root := askForText + `<If condition={/^ok$/.test(t)}>` + publish + `</If>`
	v := search(t, document(t, root), explore.Options{}, "count('pub') === 0 || reply('r').length < 9").Verdicts[0]
	if v.Status != explore.Unknown || !strings.HasPrefix(v.Reason, "main.md:2:16: the search cannot follow `/^ok$/.test(t)`") {
		t.Errorf("it is %s: %s", v.Status, v.Reason)
	}
}

func TestAViolationIsPreferredToAnError(t *testing.T) {
	v := search(t, document(t, askForText+publish), explore.Options{}, "count('pub') === 0 || said('r').notes.length < 3").Verdicts[0]
	if v.Status != explore.Violated {
		t.Errorf("it is %s: %s", v.Status, v.Reason)
	}
}

func TestATourTakesBothSidesOfATestOnTextAndOfAProp(t *testing.T) {
	root := "---\nprops: {dry: {type: boolean, default: false}}\n---\n" + askForText + `<If condition={/ship it/i.test(t) && !props.dry}>` + publish + `</If>`
	var told []string
	for _, path := range search(t, document(t, root), explore.Options{Tour: true}).Tour {
		told = append(told, path.Responses[0].Text+" "+value.JSON(path.Props))
	}
	if got, want := strings.Join(told, " | "), "R reply 1. {} | ship it {}"; got != want {
		t.Errorf("the tour is %s, want %s", got, want)
	}
}

func TestAComparisonClaimsOnlyADifferenceThatARunShows(t *testing.T) {
	gate := func(condition string) explore.Subject {
		return document(t, askForText+`<If condition={`+condition+`}>`+publish+`</If>`)
	}
	for edited, differs := range map[string]bool{`/^o+k/.test(t)`: true, `/^(ok)/.test(t)`: false} {
		for _, whole := range []bool{false, true} {
			c, err := explore.Compare(t.Context(), gate(`/^ok/.test(t)`), gate(edited).Workflow, explore.Options{}, whole)
			if err != nil || c.Differs != differs || (c.Witness != nil) != (differs && whole) || !differs && len(c.Gaps) == 0 {
				t.Errorf("%s: got %+v, %v", edited, c, err)
			}
		}
	}
}
