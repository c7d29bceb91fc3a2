package soundness

import (
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/lang"
)

// Each of these was once proved, though a run breaks it.
func TestWhatWasOnceWronglyProved(t *testing.T) {
	const (
		ask   = `<Prompt agent="author" as="t" throwOnError>Write.</Prompt>`
		judge = `<Prompt agent="judge" as="r" throwOnError>Judge.</Prompt>` +
			`<Parse as="v" schema={{type: "object", additionalProperties: false, required: ["ok"], properties: {ok: {type: "boolean"}}}}>{r}</Parse>`
		// The two branches leave equal values, but only in the second are x and y one list.
		shared = `<Let as="x" value={[]} />` + ask + `<If condition={t === 'low'}><Let as="y" value={[]} /><Else><Let as="y" value={x} /></Else></If>` + ask
		never  = "count('ship') === 0"
	)
	shipIf := func(test string) string {
		return `<If condition={` + test + `}><Prompt agent="ship" throwOnError>Ship.</Prompt></If>`
	}
	for name, c := range map[string]struct{ document, invariant string }{
		"a change shows through another name": {shared + fence("js eval", "y.push(1);") + shipIf("x.length"), never},
		"a set tells lists apart":             {shared + shipIf("new Set([x, y]).size === 1"), never},
		"indexOf tells lists apart":           {shared + shipIf("[x].indexOf(y) === 0"), never},
		"Object.is tells lists apart":         {shared + shipIf("Object.is(x, y)"), never},
		"== tells lists apart":                {shared + shipIf("x == y"), never},
		"a switch tells lists apart":          {shared + fence("js eval", "let n = 0; switch (x) { case y: n = 1; }\nconst same = n;") + shipIf("same"), never},
		"a reply with few values is itself":   {judge + `<Let as="w" value={v} />` + shipIf("new Set([v, w]).size === 1"), never},
		"a reply is found in a list":          {judge + `<Let as="all" value={[v]} />` + shipIf("all.indexOf(v) === 0"), never},
		"a loop finds a reply": {
			judge + `<Let as="w" value={v} />` + fence("js eval", "let n = 0; while (v === w && !n) n++;\nconst same = n;") + shipIf("same"), never,
		},
		"a reply is not its copy":            {judge + `<Let as="w" value={JSON.parse(r)} />` + shipIf("Object.is(v, v) && !Object.is(v, w)"), never},
		"no schema makes a reply valid JSON": {ask + fence("js eval", "let n = 0; try { JSON.parse(t); } catch { n = 1; }\nconst prose = n;") + shipIf("prose"), never},
		"an invariant assumes nothing":       {ask, "!done || JSON.parse(reply('author')) !== undefined"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := handWritten(c.document, c.invariant)
			tr.search(t.Context(), tr.options(), tr.claims)
			if tr.attack(t.Context(), tr.claims); tr.claims[0].brokenBy == nil {
				t.Fatal("no run breaks it")
			}
			if tr.claims[0].proved {
				t.Errorf("%s, but this run breaks it:\n%v", tr.claims[0].status, tr.claims[0].brokenBy)
			}
		})
	}
}

func TestAFileHasOneWordingAfterACommand(t *testing.T) {
	tr := handWritten(strings.Join([]string{
		`<Prompt agent="author" as="t" throwOnError>Write.</Prompt><File path="draft.txt">{t}</File>`, fence("bash silent exec", "make"),
		`<File path="draft.txt" as="kept" /><Prompt agent="ship">{kept}</Prompt>`,
	}, ""), "turn?.agent !== 'ship' || turn.wording === turn.prompt")
	tr.search(t.Context(), tr.options(), tr.claims)
	if tr.attack(t.Context(), tr.claims); tr.claims[0].proved == (tr.claims[0].brokenBy != nil) {
		t.Errorf("the search says %s, but the run that breaks it is %v", tr.claims[0].status, tr.claims[0].brokenBy)
	}
}

// handWritten returns a trial of one document with valid responses.
func handWritten(document, invariant string) *trial {
	tr := &trial{level: valid, draft: &draft{
		root: "main.md", files: map[string]string{"main.md": document}, fields: map[string]string{"ok": `{"type": "boolean"}`},
		contract: `{"type": "object", "additionalProperties": false, "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}`,
	}}
	tr.workflow, tr.arsenal = must(lang.New().Load(sourcesOf(tr.files), tr.root)), newArsenal(tr.draft, newDice(0, 0))
	tr.add(invariant, likely)
	return tr
}
