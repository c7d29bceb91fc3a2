package xmd_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A oneReply gives the same response to every turn and question, and notes what
// is sent.
type oneReply struct {
	workflow.World
	reply sym.Value
	sent  []sym.Value
}

func (w *oneReply) Prompt(_ context.Context, _ source.Pos, _ providers.Prompt, text sym.Value) (sym.Value, error) {
	w.sent = append(w.sent, text)
	return w.reply, nil
}

func (w *oneReply) Ask(ctx context.Context, at source.Pos, _ providers.Question, text sym.Value) (sym.Value, error) {
	return w.Prompt(ctx, at, providers.Prompt{}, text)
}

// An ending is what a run sends, and then its output, result and error.
type ending struct {
	workflow.Outcome
	values, wordings []sym.Value
	facts            []*sym.Fact
	gap              *sym.Gap
	splices          []string
}

func runOn(ctx context.Context, w workflow.Forkable, path *sym.Path, reply sym.Value) ending {
	input := workflow.Input{Seam: world{}.seam(), Path: path, FollowSources: true, Testing: true}
	outside := &oneReply{World: workflow.Direct(new(input)), reply: reply}
	input.World = outside
	var e ending
	input.Splicing = func(hole string) error {
		e.splices = append(e.splices, hole)
		return nil
	}
	e.Outcome = w.Start(input).Run(ctx)
	end := e.Ending()
	e.values = append(slices.Clone(outside.sent), end.Output, end.Result, end.Error)
	for _, text := range outside.sent {
		e.wordings = append(e.wordings, path.Wording(text))
	}
	return e
}

// everyPath runs a document on an unknown reply, in each way that it can go.
func everyPath(ctx context.Context, w workflow.Forkable) (endings []ending) {
	path, tape := sym.NewPath(), &sym.Tape{}
	for more := true; more; more = tape.Next() {
		path.Begin(1, tape)
		e := runOn(ctx, w, path, path.Unknown(sym.Input{Name: "reply", What: "the reply", Source: sym.Reply, Types: sym.String}))
		e.facts = path.Facts(0)
		if e.gap, _ = errors.AsType[*sym.Gap](path.Stopped()); !errors.Is(path.Stopped(), sym.ErrImpossible) {
			endings = append(endings, e)
		}
		path.Undo(0)
	}
	return endings
}

// differences says how a path departs from an ordinary run on a reply. It returns
// false if the reply does not lead that way.
func (e ending) differences(plain ending, reply string) (found []string, leads bool) {
	inputs := func(input *sym.Input) (value.Value, bool) { return reply, input.Name == "reply" }
	for _, fact := range e.facts {
		if holds, err := fact.Holds(inputs); err == nil && !holds {
			return nil, false
		}
	}
	if e.gap != nil {
		return nil, true
	}
	if e.Status != plain.Status || len(e.values) != len(plain.values) || e.Failure != nil && e.Failure.Cause != plain.Failure.Cause {
		return []string{describe(e.Outcome) + " in place of " + describe(plain.Outcome)}, true
	}
	for i, v := range e.values {
		got, err := sym.Evaluate(v, inputs)
		if want, _ := plain.values[i].Known(); err != nil || !value.StrictlyEqual(got, want) {
			found = append(found, value.JSON(got)+" in place of "+value.JSON(want))
		}
	}
	for i, wording := range e.wordings {
		if got, known := wording.Known(); known && got != sym.Sketch(plain.wordings[i]) {
			found = append(found, "the wording "+value.JSON(got)+" in place of "+strconv.Quote(sym.Sketch(plain.wordings[i])))
		}
	}
	return found, true
}

var hostileReplies = []string{
	"", " ", "a", "YES", " a \n", "{", "}", `\`, "{x", "x}", "x", "{x}", `\{x}`, "{r}", "{props.p}", "{x.", "a {x} b {", "```\ncode\n```", "{?a",
	"null", "true", "0", "-0", "2", "1e999", `"a"`, `"{x}"`, "[]", "[null]", `["a", 1]`, "[[1], [2, 3]]", "[1, 2, 3, 4, 5]", "{}",
	`{"ok": true, "n": 1, "s": "a", "e": "a", "list": []}`,
	`{"ok": false, "n": -0, "s": "{x}", "e": "b", "list": ["p", "{x}"]}`,
	`{"ok": true, "n": 2, "s": "", "e": "b", "list": ["a", "b", "c", "d"], "more": 1e999}`,
	`{"ok": 1, "n": 1e999, "s": null, "list": [{"a": 1}, null]}`, `{"a": {"b": 1}}`, `{"a": "text"}`,
}

const (
	replied = `<Let as="x">X</Let><Prompt as="r">go</Prompt>`
	anyJSON = replied + `<Parse schema={{}} as="v">{r}</Parse>`
	typed   = replied + `<Parse as="v" schema={{type: "object", required: ["ok", "n", "s", "e", "list"], properties: {ok: {type: "boolean"},
		n: {type: "integer", minimum: 0, maximum: 2}, s: {type: "string"}, e: {enum: ["a", "b"]}, list: {type: "array", items: {type: "string"}}}}}>{r}</Parse>`
	// A reply that is not JSON, or does not fit, is a path of its own.
	unusable = 2
)

func withProp(declared, body string) string {
	return "\n-- C.md --\n---\nprops: {p: " + declared + "}\n---\n" + `<Let as="x">inner</Let>` + body
}

// Each ordinary run must be matched by a path, to the byte. paths, if set, is how
// many there may be, and gap what stops one of them.
func TestPathsCoverEveryRun(t *testing.T) {
	tests := []struct {
		name, archive string
		paths         int
		gap           string
	}{
		{"a quote", replied + `<Prompt>a {r} b {r.length}</Prompt>`, 1, ""},
		{"trimming", replied + `<Let as="t"> {r} </Let><Prompt>[{t}] {t.a}</Prompt>`, 1, ""},
		{"select", replied + `<Let as="t" select="code">{r}</Let><Prompt>{t}</Prompt>`, 1, ""},
		{"holes of any type", anyJSON + `<Prompt>{v} {v.a} {v.a.b} {v.length}</Prompt>`, 0, ""},
		{"typed holes", typed + `<Prompt>{v.ok} {v.n} {v.s} {v.e} {v.list} {v.list.length} {v.more}</Prompt>`, unusable + 1, ""},
		{"a condition", replied + `<If condition={r}>a<Else>b</Else></If>`, 2, ""},
		{"an early hole", replied + `<C p={r} />` + withProp("{}", `<Prompt>a {props.p} b {x}</Prompt>`), 1, ""},
		{"early holes at the edges of others", replied + `<C p={r} />` +
			withProp("{}", `{props.p}x} {props.p}{x} {props.p}{props.p} {props.p}\{x} {{props.p}} {x{props.p} {props.p}{ {props.p}x{props.p}} \\{props.p}`), 1, ""},
		{"an early hole with words of its own", replied + `<C p={"{x} \\" + r + "} {x}"} />` + withProp("{}", `<Prompt>{props.p}</Prompt>`), 1, ""},
		{"early holes of any type", anyJSON + `<C p={v} />` + withProp("{}", `<Prompt>{props.p} {props.p.a} {props.p.a.b}</Prompt>`), 0, ""},
		{"a typed prop", anyJSON + `<C p={v} />` + withProp("{type: number}", `{props.p}`), 0, ""},
		{"a copied prop", typed + `<C p={v} />` + withProp("{}", `<Let as="p" value={props.p} /><Prompt>{p.n} {p.s} {p.more}</Prompt><If condition={p.n}>a</If>`), unusable + 2, ""},
		{"an absent prop", anyJSON + `<C p={{a: v?.a, l: [v?.a]}} />` + withProp("{}", `<Json value={props.p} />`), 0, ""},
		{"a default", anyJSON + `<C p={v} />` + withProp("{type: object, properties: {a: {default: 7}}}", `<Json value={props.p} />`), 0, ""},
		{"a wrong prop", replied + `<C q={r} />` + withProp("{}", ""), 1, ""},
		{"a return", anyJSON + `<C p={r} as="c" />{c}` + "\n-- C.md --\n---\nprops: {p: {}}\nreturns: {type: object}\n---\n" + `<Parse schema={{}} as="v">{props.p}</Parse><Return value={v} />`, 0, ""},
		{"a result", "---\nreturns: {type: object}\n---\n" + typed + `<Return value={v} />`, unusable + 2, ""},
		{"errors", replied + `<SafeParse schema={{type: "array"}} as="p">{r}</SafeParse><If condition={!p.ok}><Prompt>{p.input}<Each in={p.errors} let="e">- {e.message}</Each></Prompt></If>`, 3, ""},
		{"a question", `<Elicit schema={{type: "array"}} as="v">?</Elicit>{v}`, 3, ""},
		{"printed errors", `<PrintErrors>` + typed + `</PrintErrors>`, 3, ""},
		{"a list that is rendered", typed + `<Each in={v.list} let="i"><Let as="j">{i}{x} </Let><If condition={i}>{j}<Else>none</Else></If></Each>`, unusable + 1, ""},
		{"a list in a list", typed + `<Each in={v.list} let="i" as="t"><Each in={v.list} let="j">{i}{j}</Each></Each><Prompt>{t}</Prompt>`, unusable + 1, ""},
		{"a list whose body may fail", anyJSON + `<Each in={v} let="i">a<If condition={i.a}>b</If></Each>`, 0, ""},
		{"a list whose body may print an error", anyJSON + `<PrintErrors><Each in={v ?? []} let="i"><If condition={i.a}>b</If></Each></PrintErrors>`, 0, "may print an error"},
		{"a list of calls", typed + `<Each in={v.list} let="i"><C p={i}>{i}{x}</C></Each>` + withProp("{type: string}", `[{props.p}<Content />]`), unusable + 2, ""},
		{"a list of some calls", typed + `<Each in={v.list} let="i"><If condition={i}><C /></If></Each>` + withProp("{}", "c"), 0, "maxItems"},
		{"a list with effects", typed + `<Each in={v.list} let="i"><Prompt>{i}</Prompt></Each>`, unusable + 5, "maxItems"},
		{"a short list with effects", replied + `<Parse schema={{type: "array", maxItems: 5}} as="v">{r}</Parse><Each in={v} let="i"><Prompt>{i}</Prompt></Each>`, unusable + 6, ""},
		{"a list with a break", typed + `<Loop max={2}><Each in={v.list} let="i">{i}<Break /></Each></Loop>`, 0, "maxItems"},
		{"a list by chance", typed + `<Each in={v.list} let="i"><If condition={Math.random() < 2}></If></Each>`, 0, "maxItems"},
		{"a bound", typed + `<Loop max={v.n}>a</Loop>`, unusable + 3, ""},
		{"a free bound", anyJSON + `<Loop max={v}>a</Loop>`, 0, "the max of <Loop>"},
		{"a path", typed + `<File path={v.e}>{v.s}</File>`, unusable + 2, ""},
		{"a free path", replied + `<File path={r}>a</File>`, 1, "the path of <File>"},
		{"an agent", replied + `<Agent name={r}>a</Agent>`, 1, "the name of <Agent>"},
		{"a schema", replied + `<Parse schema={r} as="v">1</Parse>`, 1, "the schema of <Parse>"},
		{"scripted agents", `<TestAgent>a</TestAgent>`, 1, "<TestAgent>"},
		{"a template", replied + `<Answers><Answer template="{x}{?a}" value={1} /><Answer template="a" value={r} /><Elicit schema={{}} as="v">{r}</Elicit>{v}</Answers>`, 0, ""},
		{"an authored answer", anyJSON + `<Answers delegate={v}><Answer value={v} /><Elicit schema={{}} as="w" />{w}</Answers>`, 0, ""},
		{"a free template", replied + `<Answers><Answer value={1}>{r}</Answer>a</Answers>`, 1, "the template of <Answer>"},
		{"JSON", anyJSON + `<Json value={v} /><Json value={v?.a} />`, 0, ""},
		{"equality", anyJSON + `<Test><AssertEquals actual={v} expected={0} msg={r} /></Test><Test><AssertNotStrictEquals actual={v} expected="a" /></Test>`, 0, ""},
		{"assertions on text", anyJSON + `<Test><AssertStringIncludes actual={v}>a</AssertStringIncludes></Test><AssertMatch actual={r} expected={/^\d/} />`, 0, ""},
		{"other assertions", anyJSON + `<AssertExists actual={v} /><Assert expr={v} /><AssertLess actual={r.length} expected={3} />`, 0, ""},
		{"a prop that may be left out", anyJSON + `<C p={v?.a} /><Prompt text={typeof v === "string" ? v : undefined} />` + withProp("{default: d}", `<Json value={props.p} />`), 0, ""},
		{"a session of either agent", typed + `<Agent name="a"><Session><Prompt agent={v.e}>x</Prompt></Session></Agent>`, unusable + 2, ""},
		{"copies", typed + `<Let as="l" value={[{e: v.e}]} /><Each in={l} let="i"><If condition={l.indexOf(i) < 0}>copy</If></Each>`, 0, ""},
		{"a changed copy", typed + `<Let as="l" value={[2, 1]} /><C p={l} />{l}` + withProp("{}", `<Let as="s" value={props.p.sort()} />`), 0, ""},
		{"a frozen object", typed + `<Let as="o" value={Object.freeze({n: v.n})} /><Let as="m" value={o.n = 7} />{o.n}`, 0, ""},
		{"a pattern that moves on", typed + `<Let as="o" value={{re: /a/g}} /><Json value={[o.re.test("aa"), v.e.replace(o.re, ""), o.re.lastIndex]} />`, 0, ""},
		{"a patched built-in", typed + `<Let as="f" value={String.prototype.trim = () => "p"} /><Json value={" a".trim()} />`, 0, ""},
		{"a match and its items", typed + `<Test><AssertEquals actual={v.e.match(/a/)} expected={["a"]} /></Test>`, 0, ""},
		{"a BigInt in a prop", typed + `<C p={{big: v.ok && BigInt(v.n)}} />` + withProp("{}", ""), 0, ""},
		{"a caught overflow", typed + "\n´´´js eval\nfunction f() { f(); }\ntry { if (v.ok) f(); } catch { output('deep'); }\n´´´", 0, ""},
		{"output after a block", typed + "\n´´´js eval\nconst z = v.s;\n´´´\n<Json value={typeof output} />", unusable + 1, ""},
		{"an error that is expected", replied + `<AssertThrows message="token" as="e"><Parse schema={{}} as="v">{r}</Parse></AssertThrows><Json value={e} />`, 0, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := load(t, test.archive)
			endings := everyPath(t.Context(), w)
			if test.paths != 0 && len(endings) != test.paths {
				t.Errorf("got %d paths, want %d", len(endings), test.paths)
			}
			gap := ""
			if i := slices.IndexFunc(endings, func(e ending) bool { return e.gap != nil }); i >= 0 {
				gap = endings[i].gap.Reason
			}
			if !strings.Contains(gap, test.gap) || test.gap == "" && gap != "" {
				t.Errorf("got the gap %q, want %q", gap, test.gap)
			}
			for _, reply := range hostileReplies {
				plain, wrong := runOn(t.Context(), w, nil, sym.Quote(reply, sym.Reply)), []string{"no path"}
				for _, e := range endings {
					if found, leads := e.differences(plain, reply); leads && wrong != nil {
						wrong = found
					}
				}
				if wrong != nil {
					t.Errorf("for the reply %q: %s", reply, strings.Join(wrong, "\n"))
				}
			}
		})
	}
}

// With nothing unknown, the search's code must do what the ordinary run does.
func TestKnownValuesOnAPath(t *testing.T) {
	for _, e := range allExamples() {
		w, path := load(t, e.archive), sym.NewPath()
		want := w.Start(workflow.Input{Seam: world{}.seam(), Testing: true}).Run(t.Context())
		tape, matched := &sym.Tape{}, false
		for more := true; more && !matched; more = tape.Next() {
			path.Begin(0, tape)
			got := w.Start(workflow.Input{Seam: world{}.seam(), Testing: true, Path: path}).Run(t.Context())
			got.Result, _ = got.Symbolic.Result.Known()
			_, stopped := errors.AsType[*sym.Gap](path.Stopped())
			matched = stopped || len(got.Symbolic.Output.Inputs()) > 0 || describe(got) == describe(want)
			path.Undo(0)
		}
		if !matched {
			t.Errorf("%s: no path gives %q", e.name, describe(want))
		}
	}
}

func TestWordingOfAList(t *testing.T) {
	w := load(t, typed+`<Prompt>Fix:<Each in={v.list} let="i">[a{i}b]</Each>!</Prompt>`)
	endings := everyPath(t.Context(), w)
	e := endings[slices.IndexFunc(endings, func(e ending) bool { return e.Failure == nil })]
	for part, possible := range map[string]bool{"Fix:!": true, "[ab][ab]!": true, ":[": true, "b]!": true, "ba": false, "]]": false, "secret": false} {
		path := sym.NewPath()
		if got := path.Types(path.Includes(e.wordings[1], sym.Of(part)))&sym.True != 0; got != possible {
			t.Errorf("the wording may include %q: %t, want %t", part, got, possible)
		}
	}
}

func TestSourcesSurviveTheSecondPass(t *testing.T) {
	w := load(t, replied+`<C p={r} />`+withProp("{}", `<Prompt>{ {props.p} {x}</Prompt>`))
	e := runOn(t.Context(), w, nil, sym.Quote(`a \{x} {x} {absent}`, sym.Reply))
	if got, wording := sym.Sketch(e.values[1]), sym.Sketch(e.wordings[1]); got != "{ a {x} inner {absent} inner" || wording != "{ inner inner" {
		t.Errorf("got %q, worded %q", got, wording)
	}
	if len(e.splices) != 1 || e.splices[0] != "{x}" {
		t.Errorf("got the splices %v", e.splices)
	}
}

func TestSourcesSurviveEveryRoute(t *testing.T) {
	for name, route := range map[string]string{
		"a file":          `<File path="f">{r}</File><File path="f" as="t" />`,
		"select":          `<Let as="t" select="paragraph">{r}</Let>`,
		"a default":       `<C p={r} as="t" />`,
		"a list":          `<Each in={[r]} let="i" as="t">{i}</Each>`,
		"JSON":            `<Let as="t"><Json value={{r}} /></Let>`,
		"an answer":       `<Answers><Answer value={{r}} /><Elicit schema={{}} as="a" /></Answers><Let as="t">{a.r}</Let>`,
		"an error":        `<AssertThrows message="" as="e"><Parse schema={{}} as="v">{r}</Parse></AssertThrows><Let as="t">{e.message}</Let>`,
		"a path":          `<AssertThrows message="" as="e"><File path={r} /></AssertThrows><Let as="t">{e.message}</Let>`,
		"code with holes": "\n´´´js eval silent\nconst t = '{r}'\n´´´\n",
	} {
		w := load(t, replied+route+`<Prompt>{t}</Prompt>`+withProp("{}, q: {default: 1}", "{props.p}"))
		e := runOn(t.Context(), w, nil, sym.Quote("outside", sym.Reply))
		own := func(piece sym.Value) bool {
			return piece.Source() == 0 && strings.Contains(sym.Sketch(piece), "outside")
		}
		if sent := e.values[1]; !strings.Contains(sym.Sketch(sent), "outside") || slices.ContainsFunc(sym.Pieces(sent), own) {
			t.Errorf("through %s, %q has lost its source; the run ended in %s", name, sym.Sketch(sent), describe(e.Outcome))
		}
	}
}

// parses notes each text that has met a schema.
type parses struct {
	diary
	texts []string
}

func (p *parses) Parsed(text sym.Value, _ *schema.Schema) {
	p.texts = append(p.texts, sym.Sketch(text))
}

func TestParsedIsReported(t *testing.T) {
	var got parses
	const schema = ` schema={{type: "number"}} as="v">`
	load(t, `<Parse`+schema+`1</Parse><SafeParse`+schema+`2</SafeParse><SafeParse`+schema+`[]</SafeParse><Elicit`+schema+`3</Elicit>`).
		Start(workflow.Input{Seam: world{}.seam(), Observer: &got}).Run(t.Context())
	if !slices.Equal(got.texts, []string{"1", "2", "3"}) {
		t.Errorf("got %q", got.texts)
	}
}
