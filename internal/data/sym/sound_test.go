package sym

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

var nowhere source.Pos

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

var (
	someNumbers = []value.Value{0.0, minusZero, 1.0, 2.0, -1.0, 0.5, 3.0, 7.0, 1e300, math.Inf(1)}
	someTexts   = []value.Value{"", " ", "a", "b", "ab", " a ", "a\n", "😀", "😀😀", "1", "length", "\u00a0"}
	someNames   = []string{"a", "b", "c", "0", "1", "length", "constructor"}
)

func randomPrimitive(r *rand.Rand) value.Value {
	return pick(r, pick(r, someNumbers...), pick(r, someNumbers...), pick(r, someTexts...), pick(r, someTexts...), true, false, nil)
}

func randomJSON(r *rand.Rand, depth int) string {
	switch n := r.IntN(10); {
	case depth > 0 && n < 5:
		var fields []string
		for _, name := range someNames[:3] {
			if r.IntN(4) > 0 {
				fields = append(fields, fmt.Sprintf("%q:%s", pick(r, name, name, name, name, pick(r, someNames...)), randomJSON(r, depth-1)))
			}
		}
		return "{" + strings.Join(fields, ",") + "}"
	case depth > 0 && n < 7:
		var items []string
		for range r.IntN(3) {
			items = append(items, randomJSON(r, depth-1))
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return pick(r, value.JSON(randomPrimitive(r)), value.JSON(randomPrimitive(r)), pick(r, "-0", "1e999", "true", "false", "1", `"a"`))
}

// randomSchema uses every keyword, also those of which no shape makes anything.
func randomSchema(r *rand.Rand, depth int) string {
	sub := func() string { return randomSchema(r, depth-1) }
	some := func(keywords ...string) string {
		return strings.Join(slices.DeleteFunc(keywords, func(k string) bool { return r.IntN(3) > 0 && !strings.HasPrefix(k, `"type"`) }), ",")
	}
	n := r.IntN(14)
	if depth <= 0 {
		n = r.IntN(6)
	}
	switch n {
	case 0:
		return "{" + some(`"type":`+pick(r, `"number"`, `"integer"`, `["integer","null"]`), `"minimum":0`, `"maximum":`+pick(r, "2", "2.5"),
			`"exclusiveMinimum":0.5`, `"exclusiveMaximum":3`, `"multipleOf":2`, `"default":1`) + "}"
	case 1:
		return "{" + some(`"type":"string"`, `"minLength":`+pick(r, "1", "2"), `"maxLength":`+pick(r, "1", "2"), `"pattern":"^a"`, `"nullable":true`, `"default":"a"`) + "}"
	case 2:
		return "{" + some(`"type":"boolean"`, `"nullable":true`) + "}"
	case 3:
		return pick(r, `{"enum":["a","b"]}`, `{"enum":[0,1,"a",null]}`, `{"const":0}`, `{"const":true}`, `{"enum":[[],{"a":1},1]}`, `{"type":"string","enum":["a",1]}`)
	case 4:
		return pick(r, "true", "true", "false", "{}")
	case 5:
		return pick(r, `{"$ref":"#/definitions/d"}`, `{"type":"number"}`, `{"type":"string"}`)
	case 6:
		return "{" + some(`"type":"array"`, `"items":`+sub(), `"minItems":1`, `"maxItems":1`, `"uniqueItems":true`, `"contains":`+sub()) + "}"
	case 7:
		return `{"type":"array","items":[` + sub() + `],"minItems":1,"additionalItems":false}`
	case 8:
		return fmt.Sprintf(`{%q:[%s,%s]}`, pick(r, "anyOf", "oneOf", "allOf"), sub(), sub())
	case 9:
		return pick(r, `{"not":`+sub()+`}`, `{"if":`+sub()+`,"then":`+sub()+`,"else":`+sub()+`}`)
	}
	return fmt.Sprintf(`{"properties":{"a":%s,"b":%s,%q:%s},%s}`, sub(), sub(), pick(r, someNames[2:]...), sub(), some(`"type":"object"`,
		`"required":`+pick(r, `["a"]`, `["a","b"]`), `"additionalProperties":`+pick(r, "false", sub()), `"patternProperties":{"^z|^1":`+sub()+`}`, `"minProperties":1`))
}

func compileRandom(t testing.TB, r *rand.Rand) *schema.Schema {
	for {
		root := value.ObjectAt(parse(t, randomSchema(r, 2))).Clone()
		root.Set("definitions", value.ObjectOf("d", parse(t, pick(r, `{"type":"integer","maximum":1}`, `{"type":"array","items":{"$ref":"#/definitions/d"}}`))))
		if s, err := schema.Compile(root); err == nil {
			return s
		}
	}
}

// A program is a random run. It draws on its seed alike in every mode, as long as
// its decisions go alike.
type program struct {
	seed    uint64
	schemas []*schema.Schema
}

// run returns the decisions that it took, and every value that it made.
func (g program) run(p *Path, inputs []Value) (decisions string, values []Value) {
	r := rand.New(rand.NewPCG(g.seed, 0))
	values = slices.Clone(inputs)
	operand := func() Value {
		if r.IntN(5) == 0 {
			return Of(randomPrimitive(r))
		}
		return values[max(r.IntN(len(values)), r.IntN(len(values)))]
	}
	text := func() Value { return p.Text(operand()) }
	decide := func(taken bool) bool {
		decisions += fmt.Sprint(taken, " ")
		return taken
	}
	for _, input := range inputs {
		if parsed, err := p.Parse(input, nowhere); decide(err == nil) {
			decide(p.Fits(g.schemas[0], parsed, nowhere))
			values = append(values, parsed)
		}
	}
	for range 9 {
		var v Value
		switch r.IntN(20) {
		case 0, 1, 2:
			v = p.Get(operand(), pick(r, someNames...), nowhere)
		case 3, 4:
			v = p.Equals(operand(), pick(r, operand(), Of(randomPrimitive(r))))
		case 5:
			v = p.Less(operand(), pick(r, operand(), Of(pick(r, someNumbers...))))
		case 6:
			v = p.AtMost(pick(r, operand(), Of(pick(r, someNumbers...))), operand())
		case 7:
			v = p.Not(operand())
		case 8:
			v = Concat(text(), Of(pick(r, someTexts...)), text())
		case 9:
			v = pick(r, p.Trim, p.TrimStart, p.TrimEnd)(Concat(Of(pick(r, someTexts...)), text(), Of(pick(r, someTexts...))))
		case 10:
			v = p.Includes(text(), text())
		case 11:
			v = pick(r, Record, Sparse)([]string{"a", "b"}, []Value{operand(), operand()})
		case 12:
			v = List(operand(), operand())
		case 13, 14:
			v = operand()
			decide(p.Fits(pick(r, g.schemas...), v, nowhere))
		case 15:
			v = operand()
			decide(p.Is(v, Types(r.IntN(int(Thrown))), nowhere))
		case 16:
			v = p.Reading(text(), nowhere)
		case 17:
			v = p.FillDefaults(pick(r, g.schemas...), operand(), nowhere)
		case 18:
			v = p.Settle(operand())
		case 19:
			v = p.Alike(operand(), operand())
		}
		if values = append(values, v); r.IntN(2) == 0 {
			decide(p.Decide(v, nowhere))
		}
	}
	return decisions, values
}

// An outcome is one path of a program on unknown inputs.
type outcome struct {
	decisions string
	facts     []*Fact
	values    []Value
	domains   []Domain
	wordings  []Value
}

func (g program) paths(tamper func(*Op) *Op) (all []outcome) {
	p, tape := NewPath(), new(Tape)
	p.Tamper = tamper
	for more := true; more; more = tape.Next() {
		p.Undo(0)
		p.Begin(1, tape)
		var o outcome
		o.decisions, o.values = g.run(p, []Value{p.Unknown(Input{Name: "0", Source: Reply, Types: String})})
		for _, v := range o.values {
			o.domains = append(o.domains, p.Domain(v))
			o.wordings = append(o.wordings, p.Wording(p.Text(v)))
		}
		if o.facts = p.Facts(0); p.Stopped() == nil {
			all = append(all, o)
		}
	}
	return all
}

// covers returns an error unless some path does on a reply what a plain run does.
func (g program) covers(paths []outcome, reply string) error {
	inputs := func(*Input) (value.Value, bool) { return reply, true }
	decisions, values := g.run(nil, []Value{Quote(reply, Reply)})
	problem := errors.New("no path has facts that hold")
	for _, o := range paths {
		if slices.ContainsFunc(o.facts, func(f *Fact) bool { holds, _ := f.Holds(inputs); return !holds }) {
			continue
		}
		if problem = o.matches(decisions, values, inputs); problem == nil {
			break
		}
	}
	return problem
}

func (o outcome) matches(decisions string, values []Value, inputs func(*Input) (value.Value, bool)) error {
	if o.decisions != decisions {
		return fmt.Errorf("decided %s, want %s", o.decisions, decisions)
	}
	for i, v := range values {
		want, _ := v.Known()
		if got, err := Evaluate(o.values[i], inputs); err != nil || !value.StrictlyEqual(got, want) {
			return fmt.Errorf("value %d is %s (%w), want %s", i, value.JSON(got), err, value.JSON(want))
		}
		if !o.domains[i].Accepts(want) {
			return fmt.Errorf("value %d is %s, outside its domain %+v", i, value.JSON(want), o.domains[i])
		}
		var plain *Path
		wording := Sketch(plain.Wording(plain.Text(v)))
		if got, ok := o.wordings[i].Known(); ok && got != wording && !strings.Contains(wording, "undefined") { // see Sparse
			return fmt.Errorf("the wording of value %d is %q, want %q", i, got, wording)
		}
	}
	return nil
}

// firstMiss looks for a program and a reply that no path covers.
func firstMiss(t *testing.T, programs uint64, tamper func(*Op) *Op) error {
	t.Helper()
	for seed := range programs {
		r := rand.New(rand.NewPCG(seed, 1))
		g := program{seed, []*schema.Schema{compileRandom(t, r), compileRandom(t, r)}}
		if constraints := g.schemas[0].Constraints(); len(constraints) > 0 && r.IntN(2) == 0 {
			g.schemas[1], _ = g.schemas[0].Without(pick(r, constraints...).Pointer)
		}
		paths := g.paths(tamper)
		for tries := 0; tries < 30; tries++ {
			reply := randomJSON(r, 2)
			for range 30 * (tries % 2) { // half should fit, which few do by chance
				if len(g.schemas[0].Validate(parse(t, reply))) > 0 {
					reply = randomJSON(r, 2)
				}
			}
			reply = pick(r, reply, reply, reply, " "+reply+"\n", "\u00a0"+reply, value.String(pick(r, someTexts...)))
			if err := g.covers(paths, reply); err != nil {
				return fmt.Errorf("seed %d, reply %q, schemas %s and %s: %w", seed, reply, g.schemas[0].JSON(), g.schemas[1].JSON(), err)
			}
		}
	}
	return nil
}

var programs = flag.Uint64("programs", 200, "how many random programs to try")

func TestPathsCoverEveryInput(t *testing.T) {
	if err := firstMiss(t, *programs, nil); err != nil {
		t.Error(err)
	}
}

func TestPathsCoverEveryInputWithNoRules(t *testing.T) {
	opaque := func(op *Op) *Op {
		bare := *op
		bare.Bound, bare.Back, bare.Exact = nil, nil, false
		return &bare
	}
	if err := firstMiss(t, *programs/5, opaque); err != nil {
		t.Error(err)
	}
}

func TestAWrongRuleIsCaught(t *testing.T) {
	for name, rule := range map[string]func(*Path, []Value) Domain{
		"===":      func(*Path, []Value) Domain { return OfType(False) },
		"<":        func(*Path, []Value) Domain { return OfType(False) },
		"includes": func(*Path, []Value) Domain { return OfType(True) },
		"!":        func(*Path, []Value) Domain { return OfType(False) },
	} {
		planted := func(op *Op) *Op {
			if op.Name != name {
				return op
			}
			wrong := *op
			wrong.Bound = rule
			return &wrong
		}
		if firstMiss(t, 300, planted) == nil {
			t.Errorf("a wrong rule for %s went unnoticed", name)
		}
	}
}
