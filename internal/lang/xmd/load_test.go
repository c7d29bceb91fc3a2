package xmd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

func TestBadFrontMatter(t *testing.T) {
	for matter, want := range map[string]string{
		"a: [":                                  "main.md:…",
		"just words":                            "main.md:2:1: front matter must be a map…",
		"day: 2024-01-02":                       "main.md:2:6: front matter must be JSON data…put it in quotes",
		"n: .inf":                               "main.md:2:1: front matter must be JSON data: non-finite number at $.n",
		"props: [a]":                            `main.md:2:8: "props" must be a map…`,
		"props: {a: string}":                    `main.md:2:9: prop "a" must declare a JSON Schema object or boolean`,
		"props: {as: {}}":                       `main.md:2:9: "as" is a reserved prop name…`,
		"props: {type: string}":                 `main.md:2:15: root props schema must declare type: "object"`,
		"props: {a: {typo: 1}}":                 "main.md:2:1: invalid props schema: strict mode: unknown keyword…",
		"props: {a: {}}\nrequired: [b]":         `main.md:3:12: frontmatter "required" names "b", which no prop declares`,
		"props: {type: object}\nrequired: [b]":  `main.md:3:11: frontmatter declares "required" alongside a full "props" schema…`,
		"returns: {$schema: x, type: string}":   `main.md:2:20: returns "$schema" must be draft-07…`,
		"returns: {a: {$ref: 'other.json#/a'}}": "main.md:2:1: invalid return schema: can't resolve reference…",
	} {
		_, err := xmd.New().Load(sources("---\n"+matter+"\n---\n"), "main.md")
		if err == nil || !like(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", matter, err, want)
		}
	}
}

func TestSection(t *testing.T) {
	files := sources("intro\n\n# Title\n\n## A\n\na\n\n## B\n\n<If condition={x}>\n## not a heading\n</If>")
	for target, want := range map[string]string{"A": "intro\n\n# Title\n\n## A\n\na\n\n", "B": "intro…## B\n\n !unbound main.md:11:1: …"} {
		w, err := xmd.New().Load(files, "main.md#"+target)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(w.(workflow.Forkable).Start(workflow.Input{}).Run(t.Context())); !like(got, want) {
			t.Errorf("#%s gave %q, want %q", target, got, want)
		}
	}
	if _, err := xmd.New().Load(files, "main.md#C"); err == nil || !strings.HasPrefix(err.Error(), "main.md: ") {
		t.Errorf("a section that is absent gave %v", err)
	}
}

func TestRootProps(t *testing.T) {
	w := load(t, "---\nrequired: [a]\nprops: {a: {type: string}, b: {default: 2}}\n---\n<Let as=\"x\" value={props.a + props.b} />")
	m := w.Start(workflow.Input{Props: value.ObjectOf("a", "1")})
	m.Run(t.Context())
	if got, want := value.JSON(m.Vars()), `{"props":{"a":"1","b":2},"x":"12"}`; got != want {
		t.Errorf("Vars() = %s, want %s", got, want)
	}
	if got := describe(w.Start(workflow.Input{}).Run(t.Context())); !like(got, " !broken main.md:1:1: Prop validation failed for <__root__ />:…") {
		t.Errorf("with no props: %q", got)
	}
}

// A diary writes down what an observer is told.
type diary struct {
	events []string
	points []*workflow.Point
}

func (d *diary) Reach(p *workflow.Point) {
	d.events, d.points = append(d.events, p.Label), append(d.points, p)
}
func (d *diary) Enter(name string) { d.events = append(d.events, "enter "+name) }
func (d *diary) Return(name string, v sym.Value) {
	known, _ := v.Known()
	d.events = append(d.events, "return "+name+" "+value.JSON(known))
}
func (*diary) Prompting(sym.Value)              {}
func (*diary) Extracted(sym.Value)              {}
func (*diary) Parsed(sym.Value, *schema.Schema) {}

func TestObserverAndPoints(t *testing.T) {
	w := load(t, `<Loop max={1}><If condition={false}><Break /></If></Loop><Show p="a" /><Value as="v" /><Test><Prompt /></Test><Output>b</Output>`+show+returns)
	var d diary
	w.Start(workflow.Input{Observer: &d}).Run(t.Context())
	want := []string{
		"enter main", "<Loop>", "<If false>", "the else branch of <If false>", "<Loop> running out of rounds",
		"<Show>", "enter Show", `return Show "a"`, "<Value v>", "enter Value", "<Content>", "<Return>", "return Value 1",
		"<Test>", "<Output>", `return main "b"`,
	}
	if diff := cmp.Diff(want, d.events); diff != "" {
		t.Error(diff)
	}
	var unreached []string
	for _, p := range w.Points() {
		if !slices.ContainsFunc(d.points, func(q *workflow.Point) bool { return *q == p }) {
			unreached = append(unreached, fmt.Sprint(p.Pos, " ", p.Kind))
		}
	}
	if diff := cmp.Diff([]string{"main.md:1:15 branch", "main.md:1:37 loop-exit"}, unreached); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"main.md", "Show.md", "Value.md"}, w.Documents()); diff != "" {
		t.Error(diff)
	}
}

func TestPointsOutliveEdits(t *testing.T) {
	language := xmd.New()
	reached := func(root string) []*workflow.Point {
		w, err := language.Load(sources(root+wrap), "main.md")
		if err != nil {
			t.Fatal(err)
		}
		var d diary
		w.(workflow.Forkable).Start(workflow.Input{Observer: &d}).Run(t.Context())
		return d.points
	}
	before := reached("<Wrap />")
	for i := range 50 {
		if edited := reached(fmt.Sprint("<Wrap />", i)); edited[0] == before[0] || edited[1] != before[1] {
			t.Fatal("only the edited document's points should change")
		}
	}
	if !slices.Equal(reached("<Wrap />"), before) {
		t.Error("the unedited document was compiled again")
	}
}

func TestPrinted(t *testing.T) {
	o := load(t, `<File path="a" /><PrintErrors><File path="b" /></PrintErrors>`).Start(workflow.Input{Seam: world{}.seam()}).Run(t.Context())
	if o.Failure != nil || len(o.Printed) != 1 || o.Printed[0].Pos.Column != 1 {
		t.Errorf("got %v and %v, want the first error alone to be listed", o.Failure, o.Printed)
	}
}

func TestLoosened(t *testing.T) {
	const contract = `{"type":"object","additionalProperties":false}`
	files := sources("<Elicit schema='" + contract + "' as=\"a\">{\"x\":1}</Elicit>{a.x}\n<Elicit schema='" + contract + `' as="a">{"x":1}</Elicit>`)
	files.Loosened = &workflow.Loosening{Pos: source.Pos{File: "main.md", Line: 1, Column: 1}, Pointer: "/additionalProperties"}
	w, err := xmd.New().Load(files, "main.md")
	if err != nil {
		t.Fatal(err)
	}
	seam := world{}.seam()
	if got := describe(w.(workflow.Forkable).Start(workflow.Input{Seam: seam}).Run(t.Context())); !like(got, "1\n !raised main.md:2:1: …") {
		t.Errorf("got %q, want the second question alone to fail", got)
	}
	if got := seam.Entries[1].Option("schema"); got != contract {
		t.Errorf("the person was shown %s", got)
	}
}

func TestWhatCrossesTheSeam(t *testing.T) {
	var stopped []string
	seam := world{&stopped}.seam()
	m := load(t, "´´´sh daemon exec\nouter\n´´´\n"+`<Agent name="a"><Session name="s"><Session>`+"\n´´´sh daemon exec\ninner\n´´´\n"+
		`<AskPermission><Prompt timeout="2s">p</Prompt></AskPermission></Session></Session></Agent><Elicit schema={{}} as="x">silence</Elicit>`).Start(workflow.Input{Seam: seam})
	m.Run(t.Context())
	var got []string
	for _, e := range seam.Entries {
		got = append(got, fmt.Sprint(e.Kind, " ", e.Subject, e.Options))
	}
	want := []string{
		"provider [{default-agent codex} {permission-mode approve-reads}]", "command [{daemon true}]", "agent a[]", "session s[]",
		"command [{daemon true}]", "agent a[]", "turn [{timeout 2s} {permission-mode ask}]", "question [{schema {}}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if m.Fork(nil) != nil || !slices.Equal(stopped, []string{"stop inner"}) {
		t.Errorf("a halted run should keep its daemon, and not fork; stopped %q", stopped)
	}
	if err := m.Close(); err != nil || len(stopped) != 2 {
		t.Errorf("Close gave %v and stopped %q", err, stopped)
	}
}

func TestLimits(t *testing.T) {
	doubling := "<Twice>" + strings.Repeat("<Twice>", 40) + strings.Repeat("</Twice>", 41) + "\n-- Twice.md --\n<Content /><Content />"
	check(t, workflow.Input{MaxSteps: 100_000}, []example{
		{"steps", `<PrintErrors><Loop max={1e15}><Let as="x">a</Let></Loop></PrintErrors>`, " !over budget main.md:1:…: the run took more than 100000 steps…"},
		{"content", doubling, " !over budget …steps…"},
		{"a string", `<Let as="s">ab</Let><Loop max={99}><Let as="s">{s}{s}</Let></Loop>`, " !over budget main.md:1:36: the rendered text grew past 32 MiB…"},
		{"a string in JavaScript", `<Let as="s">ab</Let><Loop max={99}><Let as="s" value={s + s} /></Loop>`, " !over budget main.md:1:36: …"},
		{"a list", `<Let as="l" value={[]} /><Loop max={99}><Let as="l" value={[l, l]} /></Loop>{l}`, " !over budget main.md:1:41: a value is larger than…"},
		{"a list of new strings", `<Let as="s">a</Let><Loop max={22}><Let as="s">{s}{s}</Let></Loop><Let as="l" value={[]} /><Loop max={999}><Let as="l" value={[...l, s + l.length]} /></Loop>`, " !over budget main.md:1:107: a value is larger than…"},
		{"text in all", `<Let as="s">a</Let><Loop max={20}><Let as="s">{s}{s}</Let></Loop><Loop max={999}><Let as="t">{s}</Let></Loop>`, " !over budget main.md:1:82: the run handled more than 256 MiB…"},
		{"JSON", `<SafeParse schema={{}} as="x">` + strings.Repeat(`{"a":`, 2000) + `</SafeParse>`, " !over budget main.md:1:1: <SafeParse /> cannot read this: …"},
		{"a reply", `<Let as="s">a</Let><Loop max={24}><Let as="s">{s}{s}</Let></Loop><Prompt>{s}</Prompt>`, " !over budget main.md:1:66: the reply is larger than the limit of 16 MiB"},
		{"through a value component", `<Value as="v"><Loop max={1e9}></Loop></Value>` + returns, " !over budget main.md:1:15: …"},
	})
}

func TestManyBindings(t *testing.T) {
	var document strings.Builder
	for i := range 100 {
		fmt.Fprintf(&document, `<Let as="v%d" value={%d} />`, i%70, i)
	}
	check(t, workflow.Input{}, []example{{"indexed", document.String() + `{v0} {v29} {v30} {v69} {v70}`, "70 99 30 69 {v70}"}})
}

func TestManual(t *testing.T) {
	page, err := source.Read(source.NewTree("../../../docs"), "language.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(page.Text, "```markdown\n")
	document, rest, _ := strings.Cut(rest, "```\n")
	quoted := strings.Split(rest, "`")
	var script providers.Script
	script.Reply("reviewer", providers.Cue{Text: quoted[1], When: []string{"caching"}})
	seam := &providers.Recorder{Host: script.Host(nil)}
	if got := describe(load(t, document).Start(workflow.Input{Seam: seam}).Run(t.Context())); got != quoted[3] {
		t.Errorf("the example renders %q, not %q", got, quoted[3])
	}
}
