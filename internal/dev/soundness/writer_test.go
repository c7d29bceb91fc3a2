package soundness

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A draft is a generated workflow, and what its writer claims of it.
type draft struct {
	root  string
	files map[string]string
	// contract is the schema of the judge's replies and of answers. fields has those of its properties.
	contract string
	fields   map[string]string
	// certain holds bounds on turns and rules of order that are true by construction.
	certain []string
	// likely holds what an author might claim, rightly or nearly so.
	likely []string
	// atoms holds conditions on a run, from which false claims are put together.
	atoms []string
	// values holds expressions, to which false claims deny the value that they had.
	values []string
}

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) pick(options ...string) string { return options[d.IntN(len(options))] }

// A writer expands the grammar below. It keeps to a few words and numbers in each
// workflow, so that its tests bear on one another.
type writer struct {
	dice
	draft
	words, numbers []string
	turns          map[string]int // the most that each agent can take
}

func newWriter(seed, attempt uint64) *writer {
	w := &writer{dice: newDice(seed, attempt), turns: map[string]int{}}
	w.files, w.fields = map[string]string{}, map[string]string{}
	for range 2 {
		w.words = append(w.words, w.pick("YES", "yes", "NO", "LGTM", "done", "low", "high", "a b", "ß", "7", "true", "null"))
		w.numbers = append(w.numbers, w.pick("0", "1", "2", "3", "5", "8", "10", "0.5", "2.5"))
	}
	return w
}

// grammar maps each symbol to its forms, with " ¦ " between them. The first few are the
// shortest. $T, $R, $V and $A stand for the author's text, the judge's text, that
// parsed, and the person's answer, which a workflow and an invariant spell differently.
var grammar = map[string][]string{
	"text": forms(`$T ¦ $T ¦ $V.note ¦ $V.level ¦ $T ¦ $R ¦ «text».trim() ¦ «text».toLowerCase() ¦ «text».toUpperCase() ¦ «text».trim().toUpperCase()
		¦ «text».trimEnd() ¦ «text».split('\n')[0] ¦ «text».split(' ').at(-1) ¦ «text».slice(0, 3) ¦ «text».slice(-2) ¦ «text».replace('«word»', '')
		¦ «text».replaceAll(' ', '') ¦ «text».replace(/\W/g, '') ¦ («text» + '«word»') ¦ ('«word»' + «text») ¦ («text» + «text») ¦ String(«any») ¦ ('' + «number»)
		¦ («text» ?? '«word»') ¦ («text» || '«word»') ¦ «list».join(',') ¦ «list».join('') ¦ «list»[0] ¦ «text»[0] ¦ «text».charAt(1) ¦ JSON.stringify(«any»)
		¦ («text».match(/(\w+): (\w+)/)?.[2] ?? '') ¦ «number».toFixed(1) ¦ (typeof «any») ¦ «text».padStart(3) ¦ («test» ? '«word»' : «text»)`),
	"number": forms(`$V.score ¦ $V.score ¦ $T.length ¦ $V.score ¦ $A.score ¦ «text».length ¦ «list».length ¦ («number» + «n») ¦ («number» - «n») ¦ («n» - «number»)
		¦ («number» * «n») ¦ («number» / «n») ¦ («n» / «number») ¦ («number» % 2) ¦ (-«number») ¦ («number» + «number») ¦ («number» - «number») ¦ («number» * «number»)
		¦ Math.round(«number») ¦ Math.floor(«number») ¦ Math.ceil(«number») ¦ Math.trunc(«number») ¦ Math.abs(«number») ¦ Math.min(«number», «n») ¦ Math.max(«number», «n»)
		¦ Number(«any») ¦ parseInt(«text») ¦ parseFloat(«text») ¦ («number» ?? «n») ¦ («number» || «n») ¦ «text».indexOf('«word»') ¦ (+«any») ¦ («number» | 0)
		¦ «list».reduce((a, b) => a + b, 0) ¦ Object.keys($V).length ¦ ($V.meta?.depth ?? 0) ¦ «list».indexOf('«word»') ¦ Math.max(...«list»)`),
	"list": forms(`$V.items ¦ $V.items ¦ $T.split(' ') ¦ $V.items ¦ «text».split(',') ¦ «text».split('') ¦ («list» ?? []) ¦ «list».filter(x => x !== '«word»')
		¦ «list».filter(Boolean) ¦ «list».map(x => x + 1) ¦ «list».slice(1) ¦ «list».slice(0, 1) ¦ [...«list», «text»] ¦ «list».concat(«list») ¦ [«text», «text»] ¦ [«number»]
		¦ Object.keys($V) ¦ Object.values($V) ¦ [...new Set(«list»)] ¦ [...«list»].sort() ¦ «list».flat()`),
	"any": forms(`$V.ok ¦ $V.extra ¦ $V.score ¦ $V.level ¦ $V.note ¦ $V.meta ¦ $V.meta?.owner ¦ $V.items?.[0] ¦ $V.items?.[1] ¦ $A.ok ¦ $A.level ¦ «text» ¦ «number» ¦ «list»
		¦ ({ok: true, ...$V}).ok ¦ ({...$V, ...$V.meta}).score ¦ $V[$V.level]`),
	"test": forms(`$V.ok ¦ $T.includes('«word»') ¦ $V.score «order» «n» ¦ $V.level === '«level»' ¦ $T === '«word»' ¦ !$V.ok ¦ $A.ok ¦ $V.ok === false ¦ $V.level !== '«level»'
		¦ «text» === '«word»' ¦ «text» !== '«word»' ¦ «text».includes('«word»') ¦ !«text».includes('«word»') ¦ «text».startsWith('«word»') ¦ «text».endsWith('«word»')
		¦ /«word»/i.test(«text») ¦ /^«word»$/m.test(«text») ¦ /\b«word»\b/.test(«text») ¦ /^\d+$/.test(«text») ¦ «text» === '' ¦ !«text» ¦ «text» === «text» ¦ «text».includes(«text»)
		¦ «text» < '«word»' ¦ «number» «order» «n» ¦ «number» «order» «n» ¦ «number» «order» «n» ¦ «n» «order» «number» ¦ !(«number» «order» «n») ¦ «number» === «n» ¦ «number» !== «n»
		¦ «number» «order» «number» ¦ Number.isInteger(«number») ¦ Number.isNaN(«number») ¦ !«number» ¦ «list».length «order» «n» ¦ «list».includes('«word»')
		¦ «list».some(x => x === '«word»') ¦ «list».every(x => x «order» «n») ¦ «list».every(x => typeof x === 'string') ¦ «list».find(x => x) === undefined ¦ ['«word»', '«level»'].includes(«any»)
		¦ «any» ¦ !«any» ¦ «any» == null ¦ «any» === undefined ¦ «any» == «n» ¦ «any» == '«word»' ¦ «any» «order» «n» ¦ typeof «any» === '«type»' ¦ Array.isArray(«any») ¦ '«field»' in $V
		¦ («test» && «test») ¦ («test» || «test»)`),
	"order": forms(`< ¦ <= ¦ > ¦ >=`),
	"level": forms(`low ¦ high ¦ mid`),
	"type":  forms(`string ¦ number ¦ object ¦ boolean ¦ undefined`),
	"field": forms(`ok ¦ score ¦ note ¦ extra ¦ meta ¦ level`),
}

func forms(text string) []string {
	all := strings.Split(text, "¦")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// expand replaces each «symbol», nesting at most depth deep.
func (w *writer) expand(text string, depth int) string {
	before, rest, found := strings.Cut(text, "«")
	if !found {
		return text
	}
	symbol, after, _ := strings.Cut(rest, "»")
	options := grammar[symbol]
	switch {
	case symbol == "word":
		options = w.words
	case symbol == "n":
		options = w.numbers
	case depth <= 0 || w.oneIn(4):
		options = options[:min(len(options), 5)]
	}
	return before + w.expand(w.pick(options...), depth-1) + w.expand(after, depth)
}

func (w *writer) write(format string, args ...any) string {
	return w.expand(fmt.Sprintf(format, args...), 2+w.IntN(2))
}

var (
	inWorkflow  = strings.NewReplacer("$T", "t", "$R", "r", "$V", "v", "$A", "ans")
	inInvariant = strings.NewReplacer("$T", "reply('author')", "$R", "reply('judge')", "$V", "said('judge')", "$A", "answer")
)

// slips lists small changes that turn a test into one that is nearly the same.
var slips = [][2]string{
	{" >= ", " > "}, {" > ", " >= "}, {" <= ", " < "}, {" < ", " <= "}, {".trim()", ""}, {".toLowerCase()", ""}, {".toUpperCase()", ""},
	{"startsWith", "includes"}, {"includes", "startsWith"}, {"/i.", "/."}, {"/m.", "/."}, {"Math.round", ""}, {"Math.floor", "Math.round"}, {"Math.abs", ""},
	{" || ", " && "}, {" == ", " === "}, {" ?? ", " || "}, {"some", "every"}, {"$V.ok", "($V.ok === true)"}, {"$T", "$T.trim()"}, {"$V.score", "Math.floor($V.score)"},
}

func (w *writer) slip(test string) string {
	for _, i := range w.Perm(len(slips)) {
		if strings.Contains(test, slips[i][0]) {
			return strings.Replace(test, slips[i][0], slips[i][1], 1)
		}
	}
	return test
}

var fieldNames = []string{"ok", "score", "level", "note", "items", "meta"}

// fieldSchemas has every keyword. The first few of each field have one plain type.
var fieldSchemas = map[string][]string{
	"ok": forms(`{"type": "boolean"} ¦ {"type": "boolean"} ¦ {"type": "boolean", "default": true} ¦ {"type": ["boolean", "null"]} ¦ {"enum": [true, false, "false", 0]}
		¦ {"const": true} ¦ {} ¦ {"not": {"const": false}}`),
	"score": forms(`{"type": "integer"} ¦ {"type": "number", "minimum": 0, "maximum": 10} ¦ {"type": "integer", "exclusiveMinimum": 0, "exclusiveMaximum": 5.5} ¦ {"type": "number"}
		¦ {"type": "number", "multipleOf": 0.5, "minimum": -1} ¦ {"type": ["number", "null"], "minimum": 1, "maximum": 8} ¦ {"anyOf": [{"type": "integer", "maximum": 3}, {"type": "string"}]} ¦ {"enum": [0, 1, 2.5, 8]}
		¦ {"anyOf": [{"type": "integer", "maximum": 1}, {"type": "number", "minimum": 5}]} ¦ {"type": "number", "oneOf": [{"minimum": 2}, {"maximum": 5}]}
		¦ {"allOf": [{"type": "number"}, {"not": {"type": "integer"}}]} ¦ {"type": "number", "if": {"minimum": 3}, "then": {"multipleOf": 2}, "else": {"minimum": 0}}`),
	"level": forms(`{"enum": ["low", "high"]} ¦ {"type": "string", "enum": ["low", "mid", "high"]} ¦ {"enum": ["low", "high", null]} ¦ {"type": "string"}
		¦ {"oneOf": [{"const": "low"}, {"const": "high"}, {"type": "number"}]} ¦ {"type": "string", "not": {"enum": ["mid"]}} ¦ {"type": "string", "pattern": "low|high"}`),
	"note": forms(`{"type": "string"} ¦ {"type": "string", "minLength": 1} ¦ {"type": "string", "maxLength": 2} ¦ {"type": "string", "minLength": 2, "maxLength": 3}
		¦ {"type": "string", "pattern": "^[a-zA-Z]*$"} ¦ {"type": "string", "format": "email"} ¦ {"type": ["string", "null"], "default": "none"} ¦ {"type": "string", "nullable": true, "minLength": 1}`),
	"items": forms(`{"type": "array", "items": {"type": "string"}} ¦ {"type": "array", "items": {"type": "string"}, "maxItems": 2} ¦ {"type": "array", "items": {"type": "number"}, "minItems": 1}
		¦ {"type": "array", "items": {"enum": ["low", "high"]}, "uniqueItems": true, "maxItems": 2} ¦ {"type": "array", "items": [{"type": "string"}, {"type": "number"}], "minItems": 2, "maxItems": 2}
		¦ {"type": "array", "items": [{"type": "string"}], "minItems": 1, "additionalItems": false} ¦ {"type": "array", "contains": {"type": "string"}}`),
	"meta": forms(`{"type": "object"} ¦ {"type": "object", "properties": {"owner": {"type": "string"}, "depth": {"type": "integer"}}, "required": ["owner"]}
		¦ {"type": "object", "additionalProperties": {"type": "number"}} ¦ {"type": "object", "patternProperties": {"^o": {"type": "string"}}, "additionalProperties": false}
		¦ {"type": "object", "minProperties": 1, "maxProperties": 1} ¦ {"type": "object", "propertyNames": {"maxLength": 5}} ¦ {"type": "object", "properties": {"owner": false}}`),
}

var rootKeywords = forms(`"additionalProperties": false ¦ "additionalProperties": false ¦ "additionalProperties": {"type": "string"} ¦ "title": "Review" ¦ "title": "Review"
	¦ "if": {"properties": {"ok": {"const": true}}}, "then": {"properties": {"score": {"type": "number", "minimum": 3}}}, "else": {"properties": {"note": {}}, "required": ["note"]}
	¦ "oneOf": [{"properties": {"level": {"const": "low"}}}, {"properties": {"ok": {"const": true}}}]
	¦ "anyOf": [{"properties": {"extra": {}}, "required": ["extra"]}, {"properties": {"ok": {"const": false}}}] ¦ "dependencies": {"extra": ["meta"], "meta": {"properties": {"ok": {"const": true}}}}
	¦ "not": {"properties": {"extra": {}}, "required": ["extra"]} ¦ "patternProperties": {"^ex": {"type": "number"}}, "additionalProperties": false
	¦ "definitions": {"low": {"type": "object", "properties": {"score": {"type": "number", "maximum": 5}}}}, "allOf": [{"$ref": "#/definitions/low"}]`)

// properties picks a schema for each field, from the first few if plain is set. It
// returns them as JSON, and the list of those that are required.
func (w *writer) properties(plain bool) (properties, required string) {
	var all, needed []string
	for _, name := range fieldNames {
		options := fieldSchemas[name]
		if plain || w.oneIn(2) {
			options = options[:3]
		}
		w.fields[name] = w.pick(options...)
		if all = append(all, fmt.Sprintf("%q: %s", name, w.fields[name])); !w.oneIn(4) {
			needed = append(needed, `"`+name+`"`)
		}
	}
	return "{" + strings.Join(all, ", ") + "}", "[" + strings.Join(needed, ", ") + "]"
}

const propSchemas = `props:
  limit: {type: number, default: 3}
  mode: {enum: [low, high], default: low}
  topic: {type: string, default: caching}
  strict: {type: boolean, default: true}
`

// claim adds invariants that an author might write.
func (w *writer) claim(invariants ...string) {
	for _, invariant := range invariants {
		w.likely = append(w.likely, inInvariant.Replace(w.expand(invariant, 2)))
	}
}

// watch adds conditions from which to put false claims together.
func (w *writer) watch(atoms ...string) {
	for _, atom := range atoms {
		w.atoms = append(w.atoms, inInvariant.Replace(w.expand(atom, 2)))
	}
}

// finish adds what can be said of a workflow in either language.
func (w *writer) finish(agents ...string) *draft {
	for _, agent := range agents {
		if most := w.turns[agent]; most > 0 {
			w.certain = append(w.certain, fmt.Sprintf("count('%s') <= %d", agent, most))
			w.claim(fmt.Sprintf("count('%s') < %d", agent, most))
			w.watch(fmt.Sprintf("after('%s', '%s')", agent, w.pick("author", "judge", "person")))
		}
	}
	w.claim(w.pick("!turn?.wording.includes('«word»')", "!turn?.prompt.includes('«word»')", "!error?.includes('«word»')", "!output.includes('«word»')",
		"!done || error !== null || count('judge') > 0", "turn?.agent !== 'judge' || turn.prompt.includes($T)", "!done || error !== null || («test»)"))
	w.watch("«test»", "«test»", "«test»", "«test»", "turn?.wording.includes('«word»')", "turn?.prompt.includes($T)", "turn?.wording === turn?.prompt", "turn?.prompt.length > 20",
		"output.includes('«word»')", "output.trim() === ''", "error?.includes('JSON')", "error === null", "said('author') === $T", "typeof said('author') === '«type»'")
	for _, symbol := range []string{"«number»", "«number»", "«text»", "«any»"} {
		w.values = append(w.values, inInvariant.Replace(w.write("%s", symbol)))
	}
	return &w.draft
}
