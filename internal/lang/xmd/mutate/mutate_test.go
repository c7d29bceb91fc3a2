package mutate_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/lang/xmd/eval"
	"github.com/rehearse/rehearse/internal/lang/xmd/mutate"
	"github.com/rehearse/rehearse/internal/workflow"
)

const (
	props = "---\nprops: {a: {type: string}, b: {type: string}, n: {type: integer}, x: {type: number}, on: {type: boolean}}\n" +
		"required: [a, b, n, x, on]\n---\n"
	callee  = "---\nprops: {first: {type: string}, count: {type: integer}, mode: {enum: [fast, slow]}}\n---\n<Prompt>Hi</Prompt>"
	verdict = `{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}`
)

func list(t testing.TB, text string) []workflow.Mutation {
	t.Helper()
	files := fstest.MapFS{"doc.md": {Data: []byte(text)}, "Callee.md": {Data: []byte(callee)}}
	for name, body := range map[string]string{
		"Ask.md":   `<Let as="all">{props.task} {props.mode} <Content /></Let><Prompt agent={props.who}>{all}</Prompt>`,
		"Relay.md": `<Ask task={props.task}><Content /></Ask><If condition={false}><Relay /></If>`,
		"Show.md":  `{props.who}<Output>{props.task} <Content /></Output>`,
	} {
		files[name] = &fstest.MapFile{Data: []byte("---\nprops: {task: {type: string}, who: {type: string}, mode: {enum: [fast, slow]}}\n---\n" + body)}
	}
	w, err := eval.NewLibrary().Load(workflow.Sources{FS: files}, "doc.md")
	if err != nil {
		t.Fatal(err)
	}
	return mutate.List(w, nil)
}

// cases gives for each body every edited body that one operator makes of it.
var cases = []struct {
	operator, body string
	want           []string
}{
	{"force-branch", `<If condition={props.on}>x</If>`, []string{`<If condition={true}>x</If>`, `<If condition={false}>x</If>`}},
	{"force-branch", `<If condition={true}>x</If>`, []string{`<If condition={false}>x</If>`}},
	{"force-branch", `<Let as="v" value={props.on ? 1 : 2} />`, []string{`<Let as="v" value={true ? 1 : 2} />`, `<Let as="v" value={false ? 1 : 2} />`}},
	{"drop-operand", `<If condition={(a ?? b) && c}>x</If>`, []string{`<If condition={(a ?? b)}>x</If>`, `<If condition={c}>x</If>`}},
	{"negate-operand", `<If condition={!a && b === 1}>x</If>`, []string{`<If condition={a && b === 1}>x</If>`, `<If condition={!a && b !== 1}>x</If>`}},
	{"negate-operand", `<If condition={"k" in a}>x</If>`, []string{`<If condition={!("k" in a)}>x</If>`}},
	{"swap-operator", `<If condition={a && b && c}>x</If>`, []string{`<If condition={(a && b) || c}>x</If>`, `<If condition={(a || b) && c}>x</If>`}},
	{"swap-operator", `<Let as="v" value={props.a || "none"} />`, nil},
	{"swap-operands", `<If condition={a < b || a === b}>x</If>`, []string{`<If condition={b < a || a === b}>x</If>`}},
	{"move-comparison", `<If condition={props.n > 3}>x</If>`, []string{`<If condition={props.n > 2}>x</If>`, `<If condition={props.n > 4}>x</If>`}},
	{"move-comparison", `<If condition={props.x >= 0.5}>x</If>`, []string{
		`<If condition={props.x >= -0.5}>x</If>`, `<If condition={props.x >= 1.5}>x</If>`, `<If condition={props.x > 0.5}>x</If>`,
	}},
	{"move-comparison", "```js eval\nconst big = a <= b;\n```\n", []string{"```js eval\nconst big = a < b;\n```\n"}},
	{"move-bound", `<Loop max={3}>x</Loop>`, []string{`<Loop max={2}>x</Loop>`, `<Loop max={4}>x</Loop>`}},
	{"move-bound", `<Loop max={1}>x</Loop>`, []string{`<Loop max={2}>x</Loop>`}},
	{"move-bound", `<Loop max={a ?? 2}>x</Loop>`, []string{`<Loop max={(a ?? 2) - 1}>x</Loop>`, `<Loop max={(a ?? 2) + 1}>x</Loop>`}},
	{"remove-break", `<Loop max={2}>a <Break /> b</Loop>`, []string{`<Loop max={2}>a  b</Loop>`}},
	{"drop-call", `a <Callee /> b`, []string{`a  b`}},
	{"drop-parse", `a <Parse schema={{}} as="v">{props.a}</Parse>`, []string{`a `}},
	{"drop-question", `a <Elicit schema={{}} as="v">Go?</Elicit>`, []string{`a `}},
	{"drop-command", "a\n```sh exec\nls\n```\nb", []string{"a\nb"}},

	// What is left must be scanned and healed as it was.
	{"remove-break", `<Loop max={2}><If condition={a}>x<Else><Break /></Else></If></Loop>`, []string{
		`<Loop max={2}><If condition={a}>x<Else><If condition={false} /></Else></If></Loop>`,
	}},
	{"drop-prompt", `**open <Prompt>x</Prompt> plain`, []string{`**open <If condition={false} /> plain`}},
	{"drop-prompt", `{pro<Prompt>x</Prompt>ps.a}`, []string{`{pro<If condition={false} />ps.a}`}},
	{"drop-value", "<Prompt>`{props.a}`</Prompt>", []string{"<Prompt>`{meta.dropped}`</Prompt>"}},
	{"drop-value", `<Let as="v">{props.a}</Let>`, []string{`<Let as="v">{meta.dropped}</Let>`}},

	{"drop-value", `{props.a} <Prompt>{props.a}, {unbound}, \{props.b}, <File path="f" />.</Prompt>`, []string{
		`{props.a} <Prompt>, {unbound}, \{props.b}, <File path="f" />.</Prompt>`, `{props.a} <Prompt>{props.a}, {unbound}, \{props.b}, .</Prompt>`,
	}},
	{"drop-value", `<Prompt text={"Do " + props.a} />`, []string{`<Prompt text={"Do " + ""} />`}},
	{"drop-value", "<Let as=\"dir\">{props.a}/tmp</Let>\n```sh exec\nls {dir}\n```\n", nil},
	{"change-agent", `<Agent name={props.a}><Prompt>x</Prompt></Agent><Agent name={props.b} />`, []string{
		`<Agent name={props.a}><Prompt agent={props.b}>x</Prompt></Agent><Agent name={props.b} />`,
	}},
	{"change-agent", `<Let as="same" value={props.a} /><Agent name={same} /><Prompt agent={props.a} />`, []string{
		`<Let as="same" value={props.a} /><Agent name={same} /><Prompt agent="other-agent" />`,
	}},
	{"change-session", `<Prompt>x</Prompt>`, []string{`<Prompt session="other-session">x</Prompt>`}},
	{"remove-throw", `<Prompt throwOnError as="v">x</Prompt>`, []string{`<Prompt as="v">x</Prompt>`}},
	{"inject-path", `<Prompt>x</Prompt><Prompt text="y" />`, []string{`<Prompt>$WORK x</Prompt><Prompt text="y" />`, `<Prompt>x</Prompt><Prompt text="$WORK y" />`}},
	{"reword", `Aside. <Prompt>Fix **{props.a}**. Push 2 ça!<Let as="v">kept</Let></Prompt>`, []string{
		`Aside. <Prompt>blah **{props.a}**. Push 2 ça!<Let as="v">kept</Let></Prompt>`, `Aside. <Prompt>Fix **{props.a}**. blah 2 blah!<Let as="v">kept</Let></Prompt>`,
	}},
	{"reword", `<Let as="rule">No push</Let><Let as="s">{"type":"object"}</Let><Prompt>Do {rule}{s}</Prompt>`, []string{
		`<Let as="rule">blah blah</Let><Let as="s">{"type":"object"}</Let><Prompt>Do {rule}{s}</Prompt>`,
		`<Let as="rule">No push</Let><Let as="s">{"type":"object"}</Let><Prompt>blah {rule}{s}</Prompt>`,
	}},
	{"reword", `<Elicit schema={{}} as="v"><If condition={a}>Go?</If></Elicit>`, []string{`<Elicit schema={{}} as="v"><If condition={a}>blah?</If></Elicit>`}},
	{"reword", `<Prompt>{props.a}</Prompt><Prompt text="Go" />`, []string{`<Prompt>blah {props.a}</Prompt><Prompt text="Go" />`, `<Prompt>{props.a}</Prompt><Prompt text="blah" />`}},
	{"reword", `<Prompt text={"Do\nit " + props.a} />`, []string{`<Prompt text={"blah\nblah " + props.a} />`}},
	{"reword", "<Prompt text={`Do ${props.a} now`} />", []string{"<Prompt text={`blah ${props.a} blah`} />"}},
	{"reword", `<Ask who="me" mode="fast" task="Fix it">No push</Ask>`, []string{
		`<Ask who="me" mode="fast" task="blah blah">No push</Ask>`, `<Ask who="me" mode="fast" task="Fix it">blah blah</Ask>`,
	}},
	{"reword", `<Let as="t" value="Fix" /><Relay task={t + " it"}>Now</Relay>`, []string{
		`<Let as="t" value="blah" /><Relay task={t + " it"}>Now</Relay>`, `<Let as="t" value="Fix" /><Relay task={t + " blah"}>Now</Relay>`,
		`<Let as="t" value="Fix" /><Relay task={t + " it"}>blah</Relay>`,
	}},
	{"reword", `<Prompt><Show who="me" task="Fix">Now</Show></Prompt>`, []string{
		`<Prompt><Show who="me" task="blah">Now</Show></Prompt>`, `<Prompt><Show who="me" task="Fix">blah</Show></Prompt>`,
	}},
	{"reword", `<Show task="Fix">Now</Show><Callee first="Unused">Unused</Callee>`, nil},
	{"swap-turns", `<Prompt>x</Prompt> and <Callee />`, []string{`<Callee /> and <Prompt>x</Prompt>`}},
	{"swap-turns", `<Prompt as="v">x</Prompt> <Callee first={v} />`, nil},
	{"approve-question", `<Elicit as="v" schema='{"type":"object","required":["cancel","then"],"properties":{"cancel":{"type":"boolean"},"then":{"enum":["stop","ship"]}}}'>Go?</Elicit>`, []string{
		`<Let as="v" value={{"cancel":false,"then":"ship"}} />`,
	}},
	{"wrong-prop", `<Callee first={props.a} count={props.n} mode="fast" />`, []string{`<Callee first={props.b} count={props.n} mode="fast" />`}},
	{"wrong-prop", `<If condition={a}><Let as="maybe" value={props.n + 1} /></If><Callee count={props.n} />`, nil},
	{"wrong-prop", `<Let as="alias" value={props.n} /><Callee count={props.n} />`, nil},
}

func TestOperators(t *testing.T) {
	for _, c := range cases {
		t.Run(c.operator, func(t *testing.T) {
			var got []string
			for _, m := range list(t, props+c.body) {
				if m.Operator == c.operator {
					text, _ := workflow.Apply(props+c.body, m.Edits)
					got = append(got, strings.TrimPrefix(text, props))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s: (-want +got)\n%s", c.body, diff)
			}
		})
	}
}

func TestWrongField(t *testing.T) {
	text := "---\nreturns: {plan: {type: string}, ok: {type: boolean}, note: {type: string}}\n---\n" +
		`<Prompt as="plan">x</Prompt><Parse schema={` + verdict + `} as="v">{plan}</Parse><Prompt as="note">y</Prompt>` +
		`<Return value={{plan, ok: v.ok, "note": note}} />`
	var got []string
	for _, m := range list(t, text) {
		if m.Operator == "wrong-field" {
			got = append(got, m.Replacement)
		}
	}
	if want := []string{"plan: note", `"note": plan`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSchemasAreFoundWhereverTheyAreSpelledOut(t *testing.T) {
	const parse = `<Prompt as="reply">x</Prompt><Parse schema={s} as="v">{reply}</Parse>`
	loosened := func(text string) (got []string) {
		for _, m := range list(t, text) {
			if m.Loosened != nil {
				got = append(got, m.Original)
			}
		}
		return got
	}
	want := []string{"ok must be present", "the value must have no other properties", "ok must be boolean"}
	for _, definition := range []string{
		`<Let as="s" value={` + verdict + `} />`,
		`<Let as="s">` + verdict + `</Let>`,
		"<Let as=\"first\" select=\"code[lang=json]\">\nSome words.\n\n```json\n" + verdict + "\n```\n</Let><Let as=\"s\" value={first} />",
		"```js eval\nconst flag = {type: 'boolean'};\nconst s = {type: 'object', properties: {ok: flag}, required: ['ok'], additionalProperties: false};\n```\n",
	} {
		if got := loosened(definition + parse); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", definition, got, want)
		}
	}
	if got := loosened(`<Parse schema={` + verdict + `} as="v">{"ok": true}</Parse>`); got != nil {
		t.Errorf("text that is no reply has its schema loosened: %q", got)
	}
}

func TestTestsAndCommentaryAreLeftAlone(t *testing.T) {
	text := props + "About {props.a} and `<Prompt>{props.b}</Prompt>`.\n\n```md\n<Loop max={2}><Break /></Loop>\n```\n" +
		`<Test name="t"><If condition={a && b}><Callee first={props.a} /></If></Test><Assert expr={props.n > 1} />`
	if got := list(t, text); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

// checkSound demands that each mutant is new, loads, and breaks no markup.
func checkSound(t *testing.T, files fs.FS, name string) int {
	t.Helper()
	library := eval.NewLibrary()
	w, err := library.Load(workflow.Sources{FS: files}, name)
	if err != nil || len(w.Root().Faults()) > 0 || len(w.Root().Syntax.Prose()) > 0 {
		return 0
	}
	original := w.Root().Syntax.File.Text
	seen := map[string]bool{original: true}
	mutations := mutate.List(w, nil)
	for _, m := range mutations {
		text, ok := workflow.Apply(original, m.Edits)
		if m.Loosened != nil {
			text += fmt.Sprint(*m.Loosened)
		}
		if !ok || seen[text] {
			t.Errorf("%s %s: the edits overlap, or give a text that was seen before", m.Pos, m.Operator)
		}
		if seen[text] = true; m.Loosened != nil {
			continue
		}
		doc, err := library.Document(source.NewTree(".").With("edited.md", text), "edited.md")
		if err != nil || len(doc.Faults()) > 0 || len(doc.Syntax.Prose()) > 0 {
			t.Errorf("%s %s: the mutant is broken (%v):\n%s", m.Pos, m.Operator, err, text)
		}
	}
	return len(mutations)
}

func TestMutantsAreSound(t *testing.T) {
	files := os.DirFS("../../../../workflows/adversarial-planning")
	names, _ := fs.Glob(files, "*.md")
	for _, name := range names {
		if checkSound(t, files, name) == 0 {
			t.Errorf("%s has no mutant", name)
		}
	}
	if len(names) == 0 {
		t.Error("there is no document")
	}
}

func FuzzList(f *testing.F) {
	for _, c := range cases {
		f.Add(c.body)
	}
	f.Add(`<Loop max={2}>a<Break /><Break />b</Loop><Prompt>{props.a}{props.a}</Prompt>`)
	f.Add(`<If condition={a) && a == (0}></If>`)
	f.Fuzz(func(t *testing.T, body string) {
		checkSound(t, fstest.MapFS{"doc.md": {Data: []byte(props + body)}, "Callee.md": {Data: []byte(callee)}}, "doc.md")
	})
}
