package soundness

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// carried matches the variables that an invariant cannot see.
var carried = regexp.MustCompile(`\b(flag|sum|seen|memo|last|props)\b`)

// A place is where in a document a statement stands.
type place struct {
	depth, times int // times is how often it can run
	inLoop       bool
}

const variables = `<Let as="r" value="" /><Let as="v" value={{ok: false, score: 0, level: "low", note: "", items: []}} /><Let as="ans" value={v} /><Let as="last" value={v} />
<Let as="sum" value={0} /><Let as="seen" value={[]} /><Let as="memo" value="" /><Let as="flag" value={false} />
`

func (w *writer) markdown() *draft {
	properties, required := w.properties(false)
	w.contract = fmt.Sprintf(`{"type": "object", "properties": %s, "required": %s, %s}`, properties, required, w.pick(rootKeywords...))
	top := place{depth: 2, times: 1}
	body := `<Let as="contract" value={` + w.contract + "} />\n" + variables + w.ask(top, "author", "t", "Write about {props.topic}.", true)
	if w.oneIn(8) { // once JavaScript holds state, every name is read through its engine
		body += "\n```js eval\n" + w.pick("v.score = 1;", "v.items.push('low');", "seen.push(v);", "const kept = new Map();", "Object.freeze(v);") + "\n```\n\n"
	}
	if !w.oneIn(4) {
		body += w.review(top)
	}
	body += w.block(top, 2+w.IntN(2))
	header := "---\n" + propSchemas
	if w.oneIn(3) {
		header += "returns: {type: object}\n"
		body += w.write("<Return value={{sum, flag, size: seen.length, got: %s ?? null}} />\n", w.pick("«any»", "memo", "v.ok"))
		w.claim("!result || result.sum «order» «n»", "!result?.flag || («test»)", "!result || result.size <= 1")
		w.watch("result?.flag", "result?.sum «order» «n»", "result?.got === «any»", "result?.size === 1")
	} else {
		body += w.pick("<Output>Total {sum}, {flag}</Output>", "<Output>{memo}</Output>", "<Output>{v.level}: {t}</Output>", "Done: {seen}", "Done.") + "\n"
	}
	w.root = "main.md"
	w.files[w.root] = header + "---\n" + inWorkflow.Replace(body)
	return w.finish(slices.Sorted(maps.Keys(w.turns))...)
}

func (w *writer) ask(at place, agent, as, text string, throws bool) string {
	w.turns[agent] += at.times
	attributes := w.pick("", "", "", ` session="aside"`)
	if throws {
		attributes += " throwOnError"
	}
	return fmt.Sprintf("<Prompt agent=%q as=%q%s>%s</Prompt>\n", agent, as, attributes, text)
}

func (w *writer) block(at place, statements int) string {
	var b strings.Builder
	for range statements {
		b.WriteString(w.statement(at))
	}
	return b.String()
}

func (w *writer) statement(at place) string {
	inner := at
	inner.depth--
	switch n := w.IntN(20); {
	case n < 4:
		return w.gate(at)
	case n < 6:
		return w.review(at) + w.pick("", w.carry())
	case n < 7:
		return w.ask(at, "author", "t", w.prose(), !w.oneIn(3))
	case n < 10 && at.depth > 0 && at.times == 1:
		rounds := 2 + w.IntN(5)/4
		inner.times, inner.inLoop = rounds, true
		round := w.review
		if w.oneIn(3) {
			round = func(at place) string { return w.ask(at, "author", "t", w.prose(), true) }
		}
		return fmt.Sprintf("<Loop max={%d}>\n%s%s%s<If condition={%s}><Break /></If>\n</Loop>\n", rounds, round(inner), w.carry(), w.block(inner, w.IntN(2)), w.condition())
	case n < 11 && at.depth > 0:
		return fmt.Sprintf("<If condition={%s}>\n%s<Else>\n%s</Else></If>\n", w.condition(), w.block(inner, 1), w.block(inner, 1))
	case n < 12:
		return w.component(at)
	case n < 14:
		return w.script() + w.gate(at)
	case n < 16:
		return w.outside()
	case n < 17:
		return w.each(at)
	}
	return w.carry() + w.gate(at)
}

func (w *writer) prose() string {
	return w.write("%s", w.pick("Improve this: {t}", "Fix {v.note} at {v.level}.", "So far {sum} and {seen}.", "{memo}", "Say «word» if {t} is fine.", "{t}{r}",
		"Items: <Json value={v.items ?? null} />", "On {props.topic}, in {props.mode}.", "Go on.", "<If condition={flag}>«word»</If> {v.score}"))
}

// condition tests the responses, or what has been carried along.
func (w *writer) condition() string {
	if !w.oneIn(3) {
		return w.write("«test»")
	}
	return w.write("%s", w.pick("flag", "!flag", "sum «order» «n»", "sum / 2 «order» props.limit", "seen.length «order» «n»", "seen.includes(«text»)", "memo === ''", "memo.includes('«word»')",
		"memo === t", "v.score > last.score", "v.level === last.level", "last.ok && !v.ok", "v === last", "[last].indexOf(v) === 0", "new Set([v, last, ans]).size === 2", "props.strict && «test»", "«number» «order» props.limit",
		"v.level === props.mode", "t.includes(props.topic)", "props.mode === 'high'", "seen.some(x => x === '«word»')", "flag || «test»"))
}

// gate lets a new agent speak on a condition, and claims that it speaks on no other.
func (w *writer) gate(at place) string {
	agent, test := fmt.Sprint("ship", len(w.turns)), w.condition()
	w.certain = append(w.certain, fmt.Sprintf("count('%s') === 0 || count('author') > 0", agent))
	w.claim(fmt.Sprintf("count('%s') === 0", agent))
	if guard := fmt.Sprintf("turn?.agent !== '%s' || ", agent); strings.Contains(test, "$") && !carried.MatchString(test) {
		w.claim(guard+"("+test+")", guard+"("+w.slip(test)+")")
		w.watch(test, w.slip(test))
	} else {
		w.claim(guard + "(«test»)")
	}
	ship := fmt.Sprintf("<If condition={%s}>%s</If>\n", test, w.ask(at, agent, "link", w.prose(), true))
	if !w.oneIn(4) {
		return ship
	}
	w.certain = append(w.certain, fmt.Sprintf("turn?.agent !== '%s' || after('auditor', 'author')", agent))
	return w.ask(at, "auditor", "audit", "Audit {t}", true) + ship
}

// review asks the judge, and reads the reply in one of the usual ways.
func (w *writer) review(at place) string {
	const parse, try = `<Parse schema={contract} as="v">`, `<SafeParse schema={contract} as="tried">{r}</SafeParse>` + "\n"
	ask := w.ask(at, "judge", "r", w.pick("Judge this: {t}", w.prose()), !w.oneIn(6))
	switch w.IntN(12) {
	case 0:
		return ask + try + `<If condition={tried.ok}><Let as="v" value={tried.value} /><Else>` +
			w.ask(at, "judge", "r", w.pick("Repair: <Json value={tried.errors} />", "Repair {tried.input}"), true) + parse + "{r}</Parse></Else></If>\n"
	case 1:
		return ask + try + `<Let as="v" value={tried.ok ? tried.value : v} /><Let as="flag" value={` + w.pick("tried.ok", "tried.errors?.length > 1", "tried.errors?.[0].keyword === 'required'") + "} />\n"
	case 2:
		return ask + `<Let as="inner" select="` + w.pick("code[lang=json]", "code", "paragraph") + `">{r}</Let>` + parse + "{inner}</Parse>\n"
	case 3:
		return ask + `<Let as="inner" value={` + w.pick("r.slice(r.indexOf('{'), r.lastIndexOf('}') + 1)", `r.replace(/^\W+json|\x60+$/g, '')`, "r.trim()") + "} />" + parse + "{inner}</Parse>\n"
	case 4:
		return ask + fence("js eval", "let got;\ntry { got = JSON.parse(r); } catch { got = {ok: false}; }") + `<Let as="v" value={got} />` + "\n"
	case 5:
		return ask + "<PrintErrors>" + parse + "\n  {r}\n</Parse></PrintErrors>\n"
	}
	return ask + parse + "{r}</Parse>\n"
}

func (w *writer) carry() string {
	return w.write("%s\n", w.pick(`<Let as="sum" value={sum + «number»} />`, `<Let as="sum" value={sum + v.score} />`, `<Let as="sum" value={«test» ? sum + 1 : 0} />`,
		`<Let as="sum" value={Math.max(sum, v.score)} />`, `<Let as="seen" value={[...seen, «text»]} />`, `<Let as="seen" value={seen.concat(«list»)} />`,
		`<Let as="flag" value={!!(«test»)} />`, `<Let as="flag" value={flag || «test»} />`, `<Let as="memo" value={«text»} />`, `<Let as="memo">{memo} {t}</Let>`,
		`<Let as="memo">{v.level}</Let>`, "<Let as=\"memo\" value={`${v.score}/${«text»}`} />", `<Let as="last" value={v} />`, `<Let as="last" value={v.score > last.score ? v : last} />`,
		`<Let as="last" value={{...last, ok: v.ok}} />`))
}

func fence(info, code string) string { return "\n```" + info + "\n" + code + "\n```\n\n" }

// script works something out in JavaScript.
func (w *writer) script() string {
	code := w.write("%s", w.pick(
		"function passes(v, t) { return «test»; }\nconst out = passes(v, t);",
		"const passes = () => { if («test») return true; return «test»; };\nconst out = passes();",
		"let out = 0;\nfor (const x of «list») { if (x === '«word»') break; out += 1; }",
		"let out = 0;\nfor (let i = 0; i < 2; i++) { if («test») out += «number»; }",
		"let out = false;\ntry { out = «test»; } catch (e) { out = e instanceof TypeError; }",
		"const all = [];\nif («test») all.push(«text»);\nconst out = all.length;",
		"const box = {n: 0}, alias = box;\nif («test») alias.n = «number»;\nconst out = box.n;",
		"const copy = {...v};\ncopy.ok = «test»;\nconst out = copy.ok && v.ok;",
		"const {score = «n», ok} = v;\nconst out = ok ? score : -score;",
		"let out;\nswitch («any») { case '«word»': out = 1; case 'low': out = 2; break; default: out = 0; }",
		"if («test») throw new Error('Refused: ' + «text»);\nconst out = 1;",
		"let out = 0;\n«list».forEach(x => { if (x) out++; });",
		"seen.push(«any»);\nconst out = seen.length;",
		"last.ok = !!(«test»);\nconst out = v.ok;",
		"let out = 0;\nfor (const x of [v, ans]) { while (x === last && !out) out++; }",
		"const out = «number»;\noutput(«text»);",
	))
	keep := w.pick(`<Let as="flag" value={!!found} />`, `<Let as="sum" value={sum + found} />`)
	// A variable is bound with the value that it is declared with.
	return fence("js eval", code+"\nconst found = out;") + keep + w.write("<If condition={%s}>«word»</If>\n", w.pick("found", "found «order» «n»"))
}

func (w *writer) component(at place) string {
	if _, used := w.files["Check.md"]; used || w.oneIn(3) {
		w.files["Frame.md"] = "---\nprops:\n  show: {type: boolean, default: true}\n---\n[<If condition={props.show}><Content /></If>]\n"
		return w.write("<Frame%s as=\"memo\">%s</Frame>\n", w.pick("", " show={!!(«test»)}"), w.pick("«word»", "<Json value={«any» ?? null} />"))
	}
	w.files["Check.md"] = "---\nprops:\n  v: {type: object}\n  t: {type: string, default: none}\n  bar: {type: number, default: 2}\nreturns:\n  pass: {type: boolean}\n  score: " +
		w.pick("{}", "{type: number}", "{type: integer, minimum: 0}") + "\n---\n" + `<Let as="v" value={props.v} /><Let as="t" value={props.t} /><Let as="r" value="" /><Let as="ans" value={v} />` + "\n" +
		w.ask(at, "checker", "said", w.pick("Check {props.t}", "Check {t} against {props.bar}"), true) +
		inWorkflow.Replace(w.write("<Return value={{pass: !!(%s), score: «number»}} />\n", w.pick("«test»", "v.score >= props.bar", "said.includes('«word»')")))
	w.claim("!returned('Check')?.pass || («test»)", "!entered('Check') || count('judge') > 0", "!returned('Check') || returned('Check').score >= 0")
	w.watch("returned('Check')?.pass", "entered('Check')", "returned('Check')?.score «order» «n»")
	return w.write(`<Check v={v}%s%s as="checked" /><Let as="flag" value={checked.pass} />`+"\n", w.pick("", " t={t}", " t={«text»}"), w.pick("", " bar={«number»}", " bar={props.limit}"))
}

func (w *writer) each(at place) string {
	switch w.IntN(3) {
	case 0:
		return w.write("<Each in={«list»} let=\"item\" as=\"memo\">%s</Each>\n", w.pick("- {item}\n", "<If condition={item === '«word»'}>«word»</If>", "x",
			"{item.owner}", "<If condition={item.length «order» «n»}>{item}<Else>{t}</Else></If>", "<Json value={item} />"))
	case 1:
		at.times *= 2
		return w.write("<Each in={%s} let=\"item\">%s</Each>\n", w.pick("[t, «text»]", "«list».slice(0, 2)"), w.ask(at, "fixer", "fix", "Fix {item}", true))
	}
	return w.write(`<Each in={[1, 2]} let="item"><Let as="sum" value={sum + item} /><If condition={«test»}>{sum}</If></Each>` + "\n")
}

// outside uses a file, a command or the person.
func (w *writer) outside() string {
	switch w.IntN(10) {
	case 0:
		return w.write("<File path=\"notes.txt\">%s</File>\n%s", w.pick("{t}", "«word»", "{v.level}"), w.pick("", `<File path="notes.txt" as="memo" />`+"\n"))
	case 1:
		return w.pick(`<File path="notes.txt" as="memo" />`, `<Glob include={["*.txt"]} as="seen" />`) + "\n"
	case 2:
		return fence(`bash exec as="ran"`, "make test") + w.write("<Let as=\"flag\" value={%s} />\n", w.pick("ran.exitCode === 0", "ran.stdout.includes('«word»')", "ran.exitCode «order» «n»", "!ran.stderr"))
	case 3:
		return `<Let as="memo">` + fence(w.pick("bash exec", "bash timeout=30s exec"), "git diff") + "</Let>\n"
	case 4:
		return w.write("%s\n", w.pick("<Assert expr={«test»} />", "<AssertEquals actual={«any»} expected={«any»} />", `<AssertStringIncludes actual={«text»} expected="«word»" />`,
			"<PrintErrors><AssertGreater actual={«number»} expected={«n»} /></PrintErrors>", "<AssertMatch actual={«text»} expected={/«word»/} />"))
	case 5:
		return w.write(`<Answers delegate><Answer template="Ship «word»{?rest}" value={v} /><Elicit schema={contract} as="ans">Ship {t}?</Elicit></Answers>` + "\n")
	case 6:
		return w.pick(`<TempDir><File path="notes.txt">{t}</File><File path="notes.txt" as="memo" /></TempDir>`, `<Let as="flag" value={Math.random() < 0.5} />`, `<Let as="memo" select="paragraph">{t}</Let>`) + "\n"
	}
	w.claim("!done || error !== null || answer === null || answer.ok", "answer === null || after('person', 'author')")
	w.watch("$A?.ok", "$A?.score «order» «n»", "$A === null")
	return `<Elicit schema={contract} as="ans">Ship {v.level}?</Elicit>` + "\n"
}
