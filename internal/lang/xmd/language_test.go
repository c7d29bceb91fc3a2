package xmd_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/workflow"
)

// Components that several examples use.
const (
	show    = "\n-- Show.md --\n---\nprops: {p: {}}\n---\n{props.p}"
	wrap    = "\n-- Wrap.md --\n(<Content />)"
	returns = "\n-- Value.md --\n---\nreturns: {type: number}\n---\ntext<Content /><Return value={1} />"
)

func textExamples() []example {
	return []example{
		{"bindings", `<Let as="o" value={{a: {b: [1, null, 2]}, n: null, s: "s"}} />{o.a.b} {o.a} {o.n} {o.x} {o.a.b.length}`, "1,,2 [object Object] null undefined 3"},
		{"what stays verbatim", `<Let as="o" value={{s: "s"}} />{x} {o.x.y} {o.s.length} { o } {o + 1} {o[0]}`, "{x} {o.x.y} {o.s.length} { o } {o + 1} {o[0]}"},
		{"props and meta", "---\ntitle: T\nlist: [a, null, b]\nmy-key: 1e21\n---\n{meta.title} {meta.list} {meta.list.0} {meta.my-key} [{meta.x.y}{props.x}]", "T a, , b a 1e+21 []"},
		{"explicit meta", "---\nother: 1\nmeta: {a: {type: string, default: d}, b: 2}\n---\n{meta.a}{meta.b}{meta.other}", "d2"},
		{"a value with the character that hides a brace", `<Let as="x" value={"\uE000"} />{x}`, " !over budget …{x} holds the character U+E000…"},
		{"escapes", `<Let as="x">1</Let>\{x} \{props.p} \\{x} ` + "\uE000x}", `{x} {props.p} \{x} {x}`},
		{"code is not exempt", "<Let as=\"x\">1</Let>´{x}´\n´´´\n{x} <Show />\n´´´\n", "´1´\n´´´\n1 <Show />\n´´´\n"},
		{"props are interpolated twice", "<Twice p=\"{x} \\{x}\" />\n-- Twice.md --\n---\nprops: {p: {}}\n---\n{props.p}<Let as=\"x\">1</Let>|{props.p}", "{x} {x}|1 {x}"},
		{"a prop's last backslash escapes", "<Twice p={\"a\\\\\"} />\n-- Twice.md --\n---\nprops: {p: {}}\n---\n<Let as=\"x\">1</Let>{props.p}{x}", "a{x}"},
		{"an early hole completes a later one", "---\nk: a\n---\n<Let as=\"o\" value={{a: 7}} />{o.{meta.k}}", "7"},
		{"a binding's text is not scanned again", `<Let as="x">1</Let><Let as="y" value="{x}" />{y}`, "{x}"},
		{"each segment is healed alone", `**a <Let as="x" value="*y" />{x}`, "**a** *y"},
		{"nothing is trimmed but a Let's end", "<Let as=\"x\">\n  a \n</Let>[{x}]<If condition>\n b\n</If>", "[\n  a]\n b\n"},
		{"malformed tags are text", "<If condition=1>a</If> <Loop max={1}>b</Lop> <b>c</b>", "<If condition=1>a</If> <Loop max={1}>b</Lop> <b>c</b>"},
		{"a comment disables nothing", `<!-- <Show p="on" /> -->` + show, "<!-- on -->"},
		{"CRLF and a BOM", "\uFEFF---\r\nt: T\r\n---\r\n<Let as=\"x\" select=\"code\">\r\n´´´\r\n{meta.t}\r\n´´´\r\n</Let>{x}\r\n.", "T\n."},
	}
}

func controlExamples() []example {
	return []example{
		{"truthiness", `<Each in={["", 0, null, [], {}, "false"]} let="v"><If condition={v}>y<Else>n</Else> </If></Each>`, "nnnyyy"},
		{"If and Loop open no scope", `<Let as="n" value={0} /><Loop max={3}><If condition><Let as="n" value={n + 1} /></If></Loop>{n}`, "3"},
		{"Each works on a copy", `<Let as="x">0</Let><Each in={[1, 2]} let="i" as="all">{x}<Let as="x">{i}</Let>{x} </Each>{all}{x}{i}`, "01 02 0{i}"},
		{"Break ends the nearest loop", `<Loop max={2}>a<Loop max={9}>b<If condition><Break />c</If>d</Loop>e</Loop>`, "abeabe"},
		{"Break from Each and Let", `<Loop max={9}><Let as="x"><Each in={[1, 2]} let="i">{i}<Break />no</Each>no</Let>no</Loop>{x}`, "1"},
		{"Break from content", `<Loop max={9}><Wrap>a<Break />b</Wrap>c</Loop>` + wrap, "(a)"},
		{"Break inside a prompt still sends it", `<Loop max={9}><Prompt>a<Break />b</Prompt></Loop>`, "(default/ a)"},
		{"no Break out of a component", "<Loop max={2}><B /></Loop>\n-- B.md --\n<Break />", " !broken B.md:1:1: <Break> must be written inside a <Loop>.…"},
		{"select", "<Let as=\"s\" select=\"code[lang=json]\">\nx\n´´´json\n1\n´´´\n</Let><Let as=\"t\" select=\"table\">{s}!</Let>{t}", "1!"},
		{"a bad selector", `<Let as="s" select="[">x</Let>`, ` !broken main.md:1:1: <Let> cannot use its "select" prop: …`},
		{"Let keeps undefined", `<Let as="u" value={undefined} />{u}<Show p={undefined} />` + show, "undefined"},
		{"a bound from an expression", `<Loop name="n" max={1 - 1}>a</Loop>`, ` !broken main.md:1:1: Prop "max" on <Loop name="n"> must be a positive integer. Got: 0.`},
		{"a bound of the wrong type", `<Loop max="2">a</Loop>`, ` !broken main.md:1:1: Prop "max" on <Loop> must be a positive integer, not a string.`},
		{"no bound", `<Loop>a</Loop>`, ` !broken main.md:1:1: <Loop> requires a "max" prop…`},
		{"Each needs a list", `<Each in="ab" let="c">x</Each>`, ` !broken main.md:1:1: Prop "in" on <Each /> must resolve to an array.`},
		{"a reserved name", `<Each in={[]} let="class">x</Each>`, ` !broken main.md:1:1: Prop "let" on <Each /> must be a valid JavaScript binding name. Got: "class"`},
		{"two sources", `<Let as="x" value={1}>a</Let>`, " !broken main.md:1:1: <Let> has one source.…"},
		{"Else is checked first", "<If condition={nope}>a<Else>b</Else> c </If>", ` !broken main.md:1:23: <Else> must be the final substantive child of <If>. Found text "c" after </Else>.`},
		{"a buried Else", "<If condition={false}><Loop max={1}><Else>b</Else></Loop></If>", " !broken main.md:1:37: <Else> must be a direct child of <If>.…"},
		{"every fault is printed", `<PrintErrors><If condition><Else x /></If></PrintErrors>`, `<!-- ERROR: <Else> accepts no props. Got: "x". (main.md:1:28) --><!-- ERROR: <Else> must have content. Use <Else>...</Else>. (main.md:1:28) -->`},
		{"an unbound name", "a\n <If condition={x.y}>b</If>", "a\n  !unbound main.md:2:2: Failed to evaluate expression prop \"condition={x.y}\" on <If />: x is not defined"},
		{"bad syntax", "<If condition={a b}>b</If>", " !broken main.md:1:1: Failed to evaluate expression prop…"},
	}
}

func componentExamples() []example {
	return []example{
		{"nothing is inherited or leaked", "<Let as=\"x\">1</Let><C />{y}\n-- C.md --\n{x}<Let as=\"y\">2</Let>", "{x}{y}"},
		{"resolution", "<A.B /><C />\n-- A/B.md --\nab\n-- C/index.md --\nc", "abc"},
		{"resolution is lazy", `<If condition={false}><Absent /></If>ok`, "ok"},
		{"a file shadows a built-in, but no structure", "<Prompt /><If condition>b</If>\n-- Prompt.md --\na\n-- If.md --\nno", "ab"},
		{"a missing component", "<Shwo />" + show, " !broken main.md:1:1: Failed to import component Shwo: Cannot resolve component: Shwo (searched: .); did you mean <Show>?"},
		{"a broken component", "<C />\n-- C.md --\n---\nrequired: [a]\n---\n", ` !broken C.md:2:11: Failed to import component C: frontmatter declares "required" without "props"`},
		{"a cycle", "<A />\n-- A.md --\n<B />\n-- B.md --\n<A />", " !broken B.md:1:1: Cycle detected: A is already being expanded (hide set: A → B)"},
		{"content is no cycle", "<Wrap><Wrap>a</Wrap></Wrap>" + wrap, "((a))"},
		{"defaults, and the order of props", "<C b={1 + 1} a=\"x\" />\n-- C.md --\n---\nprops: {c: {default: 3}, a: {}, b: {}}\n---\n<Let as=\"k\" value={Object.entries(props).join()} />{k}", "a,x,b,2,c,3"},
		{"wrong props", "<C b />\n-- C.md --\n---\nrequired: [a]\nprops: {a: {}}\n---\n", " !broken main.md:1:1: Prop validation failed for <C />:\n  - \"/a\" must have required property 'a'\n  - \"/b\" must NOT have additional properties"},
		{"a wrong value", "<C a />\n-- C.md --\n---\nprops: {a: {type: string}}\n---\n", " !raised main.md:1:1: Prop validation failed for <C />:\n  - \"/a\" must be string"},
		{"a built-in's props", `<Prompt agent={1} />`, " !broken main.md:1:1: Prop validation failed for <Prompt />:\n  - \"/agent\" must be string"},
		{"a prop must be data", `<Show p={() => 1} />` + show, ` !raised main.md:1:1: Expression prop "p" on <Show /> evaluated to a non-serializable value (function). Props must be JSON-serializable.`},
		{"props are copies", "<Let as=\"l\" value={[1]} /><Loop max={2}><C p={l} q={[1]} /></Loop>{l}\n-- C.md --\n---\nprops: {p: {}, q: {}}\n---\n´´´js eval\nprops.p.push(2); props.q.push(3)\n´´´\n{props.p};{props.q};", "1, 2;1, 3;1, 2;1, 3;1"},
		{"as binds untrimmed text", "<C as=\"x\" />[{x}]\n-- C.md --\na\n", "[a\n]"},
		{"as must be literal", `<Show as={x} />` + show, ` !broken main.md:1:1: Prop "as" on <Show /> must be a string literal.`},
		{"content runs each time it is shown", "<C><Prompt>p</Prompt></C><Show><Absent /></Show>\n-- C.md --\n<Content /><Content />" + show, "(default/ p)(default/ p)"},
		{"projected text sees the callee's bindings", "<Let as=\"x\">1</Let><C>{x}{y}<Show p={x + y} /></C>\n-- C.md --\n<Let as=\"y\">2</Let><Content />" + show, "{x}212"},
		{"projected text sees the caller's props and meta", "<A p=\"a\" />\n-- A.md --\n---\nm: am\nprops: {p: {}}\n---\n<B p=\"b\">{props.p}{meta.m}</B>\n-- B.md --\n---\nm: bm\nprops: {p: {}}\n---\n<Content />{props.p}", "aamb"},
		{"a projected built-in works on a copy", `<Let as="x">1</Let><Wrap><Agent>{x}<Let as="y">2</Let></Agent>{y}<Let as="z">3</Let>{z}</Wrap>{z}` + wrap, "(1{y}3){z}"},
		{"content is handed on", "<Let as=\"x\">1</Let><Outer><Show p={x} /></Outer>\n-- Outer.md --\n<Wrap><Content /></Wrap>" + wrap + show, "(1)"},
		{"slots", "<C>a<If slot=\"s\" condition>b</If>c</C>\n-- C.md --\n<Content slot=\"s\" />|<Content />|<Content slot=\"t\" />", "b|ac|"},
		{"a bad slot", `<Wrap><Show slot="1" /></Wrap>` + wrap, `( !broken main.md:1:7: Invalid slot name "1": must match [a-zA-Z][a-zA-Z0-9_-]*`},
		{"Content at the root", `<Content />`, " !broken main.md:1:1: <Content /> renders the content its invocation was given…"},
		{"only Output renders, but all runs", `a<Let as="x">1</Let><Output>{x}</Output>b<Show p="c" /><Output>2</Output>` + show, "12"},
		{"a nested Output", `a<If condition={false}><Output>b</Output></If>`, " !broken main.md:1:24: <Output> must be a direct top-level child…\n  - <Output> containing \"b\""},
		{"Output takes no props", `<Output a>b</Output>`, " !broken main.md:1:1: <Output> accepts no props."},
		{"a value component", `<Value as="v" />{v}` + returns, "1"},
		{"a value needs as", `<Value />` + returns, " !broken main.md:1:1: <Value /> declares ´returns´, so it renders nothing and must be invoked with ´as´: <Value as=\"binding\" />."},
		{"Return does not stop the body", "---\nreturns: {a: {type: number}, b: {default: 2}}\n---\n<Let as=\"a\" value={1} /><Return value={{a}} /><Let as=\"a\" value={3} />", `=> {"a":1,"b":2}`},
		{"an invalid return", "---\nreturns: {type: string}\n---\n<Return value={1} />", " !raised main.md:4:1: Return validation failed for <__root__ />:\n  - (root) must be string"},
		{"a return must be JSON", "---\nreturns: {a: {}}\n---\n<Return value={{a: props.x}} />", " !raised main.md:4:1: …(root) is not JSON: undefined value at $.a"},
		{"no Return", "---\nreturns: {a: {}}\n---\n", " !broken main.md:1:1: A component that declares…\n  - no direct top-level <Return>"},
		{"Return with no returns", "<Return value={a} />", " !broken main.md:1:1: <Return> requires a document…\n  - <Return value={a} />"},
	}
}

func errorExamples() []example {
	const missing = `<!-- ERROR: Function component File error: cannot read "x": no such file. -->`
	return []example{
		{"text before a failure is output", `a<Agent>b<Let as="x">c<If /></Let></Agent>`, "ab !broken main.md:1:23: …"},
		{"PrintErrors goes on", `<PrintErrors>a<If />b</PrintErrors>`, `a<!-- ERROR: <If> requires a "condition" prop. (main.md:1:15) -->b`},
		{"a printed error binds nothing", `<PrintErrors><Let as="x">a<File path="x" /></Let>{x}</PrintErrors>`, missing + "{x}"},
		{"a printed error stops a built-in", `<Prompt>a<File path="x" /></Prompt>.`, missing + "."},
		{"documentation cannot print", `<PrintErrors><File path="x" /></PrintErrors><Output>a</Output>`, ` !raised main.md:1:14: Function component File error: cannot read "x": no such file.`},
		{"a body inherits print mode", "<PrintErrors><C /></PrintErrors>\n-- C.md --\n<If />a", "<!-- ERROR: … -->a"},
		{"a built-in recovers a failed Output", "<PrintErrors><Agent><C /></Agent>b</PrintErrors>\n-- C.md --\n<Output>a<If /></Output>", `a<!-- ERROR: Function component Agent error: <If> requires a "condition" prop. (C.md:1:10) -->b`},
		{"PrintErrors raises what is thrown", `<PrintErrors><Prompt throwOnError>fail</Prompt>a</PrintErrors>`, "<!-- ERROR: Function component Prompt error: the turn broke -->a"},
		{"a value component raises again", `<PrintErrors><Value as="v"><Assert expr={1} /></Value></PrintErrors><Value as="v"><Prompt throwOnError>fail</Prompt></Value>` + returns, " !raised main.md:1:83: the turn broke"},
		{"a cause survives that", `<Test><Value as="v"><Show p={x} /></Value></Test><Value as="v"><Show p={x} /></Value>` + returns + show, " !unbound main.md:1:64: …"},
		{"what is not supported is never printed", `<PrintErrors><Worktree>a</Worktree></PrintErrors>`, " !broken main.md:1:14: <Worktree> is not supported: …write a stand-in, Worktree.md,…"},
		{"a stand-in takes its place", "<Git.Commit />\n-- Git/Commit.md --\nok", "ok"},
		{"TypeScript", "<C />\n-- C.ts --\n", " !broken main.md:1:1: <C> is not supported: it is the TypeScript component C.ts…"},
		{"a suspension is not caught", `a<PrintErrors><Let as="x">b<Elicit schema={{}} as="y">silence</Elicit></Let></PrintErrors>`, "a !halted main.md:1:28: nobody answers"},
	}
}

func effectExamples() []example {
	const elicit = `<Elicit schema={{type: "number"}} as="a">`
	return []example{
		{"agents and sessions nest", `<Agent name="a"><Session name="s"><Prompt>1</Prompt><Session><Ask /></Session><Prompt text="3" agent="c" session="t" /></Session></Agent>` + "\n-- Ask.md --\n<Prompt>2</Prompt>", "(a/s 1)(a/s 2)(c/t 3)"},
		{"state is carried between turns", `<Let as="n" value={0} /><Loop max={3}><Prompt>say {n}</Prompt><Let as="n" value={n + 1} /></Loop>`, "012"},
		{"a reply is never scanned", `<Let as="x">1</Let><Let as="p" value="say **<If /> {x}" /><Prompt text={p} />`, "**<If /> {x}"},
		{"a failed turn fails the run at its end", `<Prompt>fail</Prompt>, <Prompt as="x">fail</Prompt>{x}.`, "partial, partial. !raised main.md:1:1: 2 agent prompt(s) failed"},
		{"selection always throws", `<Prompt agent="absent">a</Prompt>b`, " !raised main.md:1:1: no such agent"},
		{"a bad timeout", `<Prompt timeout="1h">a</Prompt>`, ` !broken main.md:1:1: <Prompt timeout> must be a duration like 500ms, 30s, or 5min, got "1h"`},
		{"a provider", `<Session name="s"><AgentProvider name="acpx" defaultAgent="d"><ApproveAll><Prompt>a</Prompt></ApproveAll></AgentProvider></Session><AgentProvider name="x" />`, `(d/ a) !broken main.md:1:132: Unknown agent provider "x"`},
		{"Parse", `<Parse schema='{"type": "array"}' as="v"><Prompt>say [1]</Prompt></Parse><Json value={{v}} />`, "{\n  \"v\": [\n    1\n  ]\n}"},
		{"Parse quotes V8", `<Parse schema={{}} as="v">third malformed reply</Parse>`, "<!-- ERROR: <Parse /> content is not JSON:\n  - (root) Unexpected token 'h', \"third malfo\"... is not valid JSON -->"},
		{"SafeParse", `<SafeParse schema={{type: "string"}} as="r"> 1</SafeParse>{r.ok}{r.input}<Each in={r.errors} let="e">;{e.keyword} {e.message}</Each>`, "false 1;type must be string"},
		{"a bad schema comes before the children", `<SafeParse schema="[]" as="r"><Prompt throwOnError>fail</Prompt></SafeParse>`, "<!-- ERROR: Function component SafeParse error: <SafeParse /> schema must be a JSON Schema object or JSON text describing one. -->"},
		{"Json of nothing", `<Json value={undefined} />`, "<!-- ERROR: Function component Json error: <Json> serialization produced no JSON text for this value. -->"},
		{"Elicit", elicit + `4</Elicit>{a}` + elicit + `"x"</Elicit>`, "4 !raised main.md:1:55: <Elicit /> received a response that failed its schema:\n  - (root) must be number"},
		{"Answers", `<Let as="w">b</Let><Answers><Answers delegate={true}><Loop max={2}>` + elicit + `a x</Elicit>{a}` + elicit + `b x</Elicit>{a}</Loop><Answer template="a {?x}" value={1} /></Answers><Answer value="2"> {w} {?x} </Answer></Answers>`, "1212"},
		{"a template reads bindings", `<Let as="o" value={{w: "b"}} /><Answers><Answer template="{no}" value={1} /><Answer template="{o.w}!" value={2} />` + elicit + `b!</Elicit>{a}</Answers>`, "2"},
		{"a wrapper binds its text", `<Agent name="a" as="x">b<Prompt>c</Prompt></Agent>[{x}]`, "[b(a/ c)]"},
		{"an eval block that is not last is interpolated", "<Let as=\"x\">4</Let>\n´´´js eval persist\nreturn {x} + 1\n´´´", "\n5"},
		{"a region lets nothing past", `<Answers><Answer template="x" value={1} />` + elicit + `4</Elicit></Answers>`, " !raised main.md:1:43: <Answers> has no matcher for this elicitation.\n  actual: \"4\"\n  tried:\n  - \"x\"\n…"},
		{"delegate reaches the person", `<Answers delegate={1 < 2}>` + elicit + `4</Elicit>{a}</Answers>`, "4"},
		{"a bad matcher skips the body", `<PrintErrors><Answers><Answer value="x" />body</Answers></PrintErrors>`, "<!-- ERROR: <Answer> value text is not JSON: … (main.md:1:23) -->"},
		{"files", `<File path="d/a.txt">**{x}</File><File path="d/b.md">b</File><File path="./d/a.txt" /><Glob include={["**/*"]} exclude={["**/*.md"]} as="g" /> {g}`, "**{x}** d/a.txt"},
		{"no way out", `<File path="a/../../x" /><File path="/x">a</File><Glob include={["../*"]} as="g" />`, `…"a/../../x" resolves outside…an absolute path is not accepted…reaches outside the working directory. -->`},
		{"failed content is not written", `<File path="a"><File path="x" /></File><Glob include={["*"]} as="g" />{g.length}`, `<!-- ERROR: Function component File error: did not write "a": its content failed to expand. … -->0`},
		{"TempDir", `<TempDir><File path="a">1</File><File path="a" /></TempDir><Glob include={["*"]} as="g" />{g.length} <TempDir />`, "10 …xmd-tempdir-…"},
		{"only Let captures a command", "<Let as=\"x\">1</Let>\n´´´sh exec\nunseen\n´´´\n<Let as=\"o\">\n´´´py exec\n{x} \\{x} {meta.x}\n´´´\n´´´sh silent exec\nunseen\n´´´\n</Let>{o}", "\n\npython -c 1 {x} {meta.x}"},
		{"a failed command", "´´´sh exec\nfalse\n´´´", " !raised main.md:1:1: Command failed (exit 3)"},
		{"a bound command", "´´´sh timeout=1s exec as=\"r\"\nfalse\n´´´\n{r.exitCode}{r.stdout}{r.stderr}", "3outerr"},
		{"a slow command", "´´´sh timeout=1min exec\nslow\n´´´", " !raised main.md:1:1: eval block timed out after 1min"},
		{"a bare timeout", "´´´sh timeout exec\nx\n´´´", " !broken main.md:1:1: ´timeout´ names no duration…"},
		{"an unknown modifier", "´´´sh loud exec\nx\n´´´", " !broken main.md:1:1: Unknown modifier: loud"},
		{"a wrapped binding", "´´´sh silent exec as=\"r\"\nx\n´´´", " !broken main.md:1:1: only the built-in ´timeout´ modifier may wrap…"},
		{"a daemon that dies", "´´´sh daemon exec\ncrash\n´´´\na", "a !raised main.md:1:1: the daemon failed: exit status 1"},
		{"eval", "<Let as=\"x\" value={2} />\n´´´js persist eval\nconst twice = n => n * x, l = [];\noutput('{x}')\n´´´\n´´´js eval\nl.push(twice(4)); return '!'\n´´´\n{l}", "\n{x}!8"},
		{"eval throws", "´´´js eval\nthrow new Error('no')\n´´´", " !raised main.md:1:1: no"},
		{"eval needs the runtime", "<PrintErrors>\n´´´js eval\nconst x = renderChildren()\n´´´\n</PrintErrors>", "\n !broken main.md:2:1: renderChildren() is not supported…"},
		{"so does yield", "´´´js eval\nyield* sleep(1)\n´´´", " !broken main.md:1:1: …"},
		{"and a service", "´´´sh service=s exec\nx\n´´´", " !broken main.md:1:1: the ´service´ modifier is not supported…"},
	}
}

func TestText(t *testing.T)       { check(t, workflow.Input{}, textExamples()) }
func TestControl(t *testing.T)    { check(t, workflow.Input{}, controlExamples()) }
func TestComponents(t *testing.T) { check(t, workflow.Input{}, componentExamples()) }
func TestErrors(t *testing.T)     { check(t, workflow.Input{}, errorExamples()) }
func TestEffects(t *testing.T)    { check(t, workflow.Input{}, effectExamples()) }
