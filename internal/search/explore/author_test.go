package explore_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/search/explore"
)

// An author writes random workflows: nested loops, components, projected content,
// repairs, counters, state carried between rounds, spreads and ternaries.
type author struct {
	*rand.Rand
	effects int // how many more parsed responses the longest path may take
	// special is the workflow's one condition on a number or a text. More would
	// only multiply the classes.
	special string
}

const prelude = `<Let as="k" value={0} /><Let as="v" value={{ok: false, n: 0, s: ""}} /><Let as="w" value={v} />
<Let as="flag" value={false} /><Let as="note" value="" /><Let as="tried" value={{ok: true}} />
<Let as="shape" value={{type: "object", additionalProperties: false, required: ["ok", "n", "s"],
	properties: {ok: {type: "boolean"}, n: {type: "integer"}, s: {type: "string"}}}} />`

// pause is a turn with one class of reply. It costs no paths, and it puts a
// state, where runs could merge wrongly, between a write and a read.
const pause = `<Prompt agent="b" as="aside" throwOnError>Wait.</Prompt>`

// frame shows its content once or twice, with a state inside.
const frame = "---\nprops:\n  twice: {type: boolean}\n---\n" + pause + `<Content slot="top" /><Content /><If condition={props.twice}><Content /></If>`

func (a *author) pick(options ...string) string { return options[a.IntN(len(options))] }

func (a *author) condition() string {
	one := func() string {
		return a.pick("v.ok", "!v.ok", "w.ok", "flag", "k > 0", "k % 2 === 0", "tried.ok", "w.ok === v.ok", a.special)
	}
	return a.pick(one(), one()+" && "+one(), one()+" || "+one(), "("+one()+" ? "+one()+" : flag)")
}

// A setting is where in a workflow a statement stands.
type setting struct {
	depth, times    int
	inLoop, mayCall bool
}

func (a *author) block(at setting) string {
	var b strings.Builder
	for range 2 + a.IntN(2) {
		b.WriteString(a.statement(at))
	}
	return b.String()
}

func (a *author) spend(effects int) bool {
	if a.effects < effects {
		return false
	}
	a.effects -= effects
	return true
}

func (a *author) response(at setting) string {
	const ask, try = `<Prompt agent="a" as="r" throwOnError>About {note}</Prompt>`, `<SafeParse as="tried" schema={shape}>{r}</SafeParse>`
	switch n := a.IntN(6); {
	case n == 0 && a.spend(2*at.times):
		return `<Loop max={2}>` + ask + try + `<If condition={tried.ok}><Let as="v" value={tried.value} /><Break /></If>` +
			`<Let as="note"><Json value={tried.errors} /></Let></Loop>`
	case !a.spend(at.times):
		return pause
	case n == 1:
		return ask + try + `<Let as="w" value={tried.value ?? w} />`
	case n == 2:
		return `<Elicit as="w" schema={shape}>Really {v.s}?</Elicit>`
	case n == 3 && at.mayCall:
		return `<Part given={{...w, ok: ` + a.pick("flag", "v.ok") + `}} as="part" /><Let as="w" value={part.got} /><Let as="flag" value={part.flag} />`
	}
	return ask + `<Parse as="v" schema={shape}>{r}</Parse>`
}

func (a *author) statement(at setting) string {
	inner := at
	inner.depth--
	switch n := a.IntN(16); {
	case n < 3:
		return a.response(at) + a.assignment()
	case n < 5:
		return a.pick(pause, `<Prompt agent="b" as="note">Note {w.s} {k}</Prompt>`)
	case (n == 5 || n == 15) && at.mayCall:
		return `<Frame twice={!!(` + a.condition() + `)}><If slot="top" condition={` + a.condition() + `}>top {v.s}</If>` +
			a.pick(pause, "") + `<If condition={` + a.condition() + `}>shown</If></Frame>`
	case n < 8 && at.depth > 0:
		return `<If condition={` + a.condition() + `}>` + a.block(inner) + a.pick("", `<Else>`+a.assignment()+`</Else>`) + `</If>`
	case n < 10 && at.depth > 0:
		inner.times, inner.inLoop = 2*at.times, true
		return `<Loop max={2}>` + a.block(inner) + `</Loop>`
	case n == 10 && at.inLoop:
		return `<If condition={` + a.condition() + `}><Break /></If>`
	case n == 11 && at.depth > 0:
		return `<Each in={[1]} let="i">` + a.block(inner) + `</Each>`
	}
	return a.assignment()
}

func (a *author) assignment() string {
	return a.pick(`<Let as="k" value={k + 1} />`, `<Let as="k" value={v.ok ? k + 1 : k} />`, `<Let as="w" value={v} />`,
		`<Let as="w" value={{...w, ok: v.ok}} />`, `<Let as="flag" value={!!(`+a.condition()+`)} />`, `<Let as="v" value={flag ? w : v} />`,
		`<Let as="note">{note}{v.s}</Let>`, `<File path="f">{k}</File><File path="f" as="note" />`, "{v.s}")
}

// observed returns some of the variables for a workflow to end with. One that
// ended with all would merge nothing.
func (a *author) observed() (fields []string) {
	for _, field := range []string{"k", "flag", "w.ok", "v.ok", "tried.ok", "note", "v.s"} {
		if a.IntN(2) == 0 {
			fields = append(fields, field)
		}
	}
	return fields
}

func generated(t *testing.T, seed uint64, effects int) (explore.Subject, string) {
	a := &author{Rand: rand.New(rand.NewPCG(seed, 1)), effects: 1}
	a.special = a.pick("v.n > 2", "w.n === 2", "!w.s", "flag", "!flag", "k === 1", "!w.ok", "!tried.ok")
	part := "---\nprops:\n  given: {type: object}\nreturns:\n  got: {type: object}\n  flag: {type: boolean}\n---\n" + prelude + pause +
		`<Let as="w" value={props.given} />` + a.block(setting{depth: 1, times: 1}) + `<Return value={{got: v.ok ? v : w, flag}} />`
	a.effects = effects
	top := setting{depth: 2, times: 1, mayCall: true}
	body, fields := prelude+a.response(top)+a.assignment()+a.block(top)+a.assignment()+pause, a.observed()
	root := a.pick("---\nreturns: {type: array}\n---\n"+body+`<Return value={[`+strings.Join(fields, ", ")+`]} />`,
		body+"{"+strings.Join(fields, "} {")+"}")
	return document(t, root, "Part", part, "Frame", frame), root + "\n\n" + part
}
