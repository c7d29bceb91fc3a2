package xmd_test

import (
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

func TestUndefinedPropsAreLeftOut(t *testing.T) {
	const fallback = "\n-- C.md --\n---\nrequired: [r]\nprops: {r: {}, v: {type: string, default: d}}\n---\n{props.v}"
	check(t, workflow.Input{}, []example{
		{"of a component", `<C r v={props.x} /><C r v={undefined} other={props.x} />` + fallback, "dd"},
		{"of a built-in", `<Session name={undefined}><Prompt agent={props.x} session={props.x} timeout={props.x} text={props.x} /></Session>`, "(default/ )"},
		{"a required one", `<C r={props.x} />` + fallback, " !raised …must have required property 'r'"},
		{"a required one of a built-in", `<Elicit schema={props.x} as="a">1</Elicit>`, " !…must have required property 'schema'"},
		{"of Each", `<Each in={props.x} let="i">a</Each>`, ` !raised main.md:1:1: Prop "in" on <Each /> must resolve to an array.`},
		{"of Loop", `<Loop max={props.x}>a</Loop>`, " !…not a undefined."},
		{"structure still reads null", `<Loop max={undefined}>a</Loop>`, " !…not null."},
	})
}

func TestCopiesAndIdentity(t *testing.T) {
	const changed = `<Let as="a" value={{l: []}} /><Let as="b" value={a} /><Let as="n" value={b.l.push(1)} />`
	check(t, workflow.Input{}, []example{
		{"Each copies", `<Let as="l" value={[{}, {}]} /><Each in={l} let="i"><Json value={l.indexOf(i)} /></Each>`, "-1-1"},
		{"props are copies with no eval block", "<Let as=\"l\" value={[3, 1]} /><C p={l} />{l}\n-- C.md --\n---\nprops: {p: {}}\n---\n<Let as=\"s\" value={props.p.sort()} />", "3,1"},
		{"a literal is new each time", `<Loop max={2}><Each in={[[]]} let="l"><Json value={l.push(1)} /></Each></Loop>`, "11"},
		{"Let binds the object", changed + `<AssertStrictEquals actual={a} expected={b} /><AssertStrictEquals actual={a.l} expected={b.l} />ok`, "ok"},
		{"so it is not another", changed + `<AssertNotStrictEquals actual={a} expected={b} />`, " !raised …strictly unequal…"},
		{"a match is more than its items", `<AssertNotEquals actual={"a".match(/a/)} expected={["a"]} />ok`, "ok"},
		{"what JSON cannot hold", `<Show p={{n: 1n}} />` + show, " !raised …non-serializable value (object)…"},
		{"nor can Json", `<Json value={(o => o.o = o)({})} />`, "…<Json> serialization of this value failed. -->"},
		{"text reads what JavaScript does", `<Let as="o" value={{m: "ab".match(/(?<x>b)/), s: new Set([1]), e: new Error("e"), t: {a: 1, toString: () => "t"}}} />{o.m.index}{o.m.groups.x}{o.s.size}{o.e.message}{o.t}{o.t.a}`, "1b1et1"},
		{"a block takes the name output", "<Let as=\"output\">a</Let>\n´´´js eval\noutput(typeof output);\n´´´\n<Json value={typeof output} />", "\nfunction\"function\""},
	})
}

func TestASessionBelongsToOneAgent(t *testing.T) {
	check(t, workflow.Input{}, []example{
		{"the default one", `<Session name="s"><Prompt>1</Prompt><Prompt agent="codex">2</Prompt></Session><Session name="s"><Prompt agent="a" throwOnError>3</Prompt></Session>`,
			`(default/s 1)(codex/s 2) !raised …agent "a" does not match session "s" (agent "codex")`},
		{"the nearest one", `<Agent name="a"><Session><Agent name="b"><Session><Prompt>1</Prompt></Session><Session name="t"><Prompt>2</Prompt></Session></Agent></Session></Agent>`,
			"(b/t 2) !raised …1 agent prompt(s) failed"},
	})
}

func TestASessionBelongsToOneDirectory(t *testing.T) {
	seam := world{}.seam()
	const doc = `<Prompt /><Loop max={2}><TempDir><Prompt /><Session name="s"><TempDir><Prompt /></TempDir></Session></TempDir></Loop><Session><TempDir><Prompt /></TempDir></Session>`
	load(t, doc).Start(workflow.Input{Seam: seam}).Run(t.Context())
	var got []string
	for _, e := range seam.Entries {
		if e.Kind == trace.Turn {
			got = append(got, e.Option(trace.TempDirOption))
		}
	}
	if want := []string{"", "1", "1", "2", "2", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
