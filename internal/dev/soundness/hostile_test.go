package soundness

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/providers"
)

// An arsenal holds the values that may upset one workflow, made from its constants.
type arsenal struct {
	contract *schema.Schema
	texts    []value.Value
	numbers  []value.Value
	anything []value.Value
	fitting  map[string][]value.Value // for each field
}

var (
	quotedWord = regexp.MustCompile(`(?:[(\[ ]'|value: "|[(!{ ]/\^?(?:\\b)?)([\pL\d ]{1,5})(?:['"/$]|\\b)`)
	numeral    = regexp.MustCompile(`[ (](\d+(?:\.\d+)?)`)
	schemas    sync.Map
)

func compiled(text string) *schema.Schema {
	if s, ok := schemas.Load(text); ok {
		return s.(*schema.Schema)
	}
	s := must(schema.Compile(must(value.Parse(text))))
	if len(text) < 200 { // a field's, of which there are few
		schemas.Store(text, s)
	}
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func constants(pattern *regexp.Regexp, text string) []string {
	found := map[string]bool{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return slices.Sorted(maps.Keys(found))
}

func newArsenal(d *draft, dice dice) *arsenal {
	a := &arsenal{contract: compiled(d.contract), fitting: map[string][]value.Value{}}
	text := d.files[d.root] + d.files["Check.md"]
	words := append(constants(quotedWord, text), "low", "high")
	for _, s := range []string{"", " ", "\n", "mid", "😀😀", "😀", "x", "0", "-1", "2.5", "{memo}", "{t}", "İ", "a@b.c", "caching", "[]", `"YES"`, "length", "ok", "a, b,", "Error: no"} {
		a.texts = append(a.texts, s)
	}
	for _, word := range words {
		for _, s := range []string{word, word, word, strings.ToLower(word), strings.ToUpper(word), " " + word + "\n", "\u00a0" + word, word + ".", "not " + word,
			word + "\n" + dice.pick(words...), dice.pick(words...) + " " + word, word + word, word[:len(word)/2/2*2], "Verdict: " + word} {
			a.texts = append(a.texts, s)
		}
	}
	a.numbers = []value.Value{-1.0, must(value.Parse("-0")), 1e21, 1e308, -1e308, 0.1, 9007199254740992.0}
	for _, digits := range constants(numeral, text) {
		n := must(strconv.ParseFloat(digits, 64))
		a.numbers = append(a.numbers, n, n, n+1, n-1, n-0.5, n+0.4, n*2, -n)
	}
	some := func(values []value.Value) value.Value { return values[dice.IntN(len(values))] }
	a.anything = []value.Value{nil, true, false, "false", 0.0, "low", "high", "mid", "😀😀", "", value.NewArray(), value.NewObject(0), value.NewArray("low", "high"), value.NewArray(value.NewArray())}
	for range 3 {
		a.anything = append(a.anything, value.NewArray(some(a.texts)), value.NewArray(some(a.texts), some(a.texts)), value.NewArray(some(a.texts), some(a.numbers), nil),
			value.NewArray(some(a.numbers)), value.NewArray(some(a.numbers), some(a.numbers), some(a.numbers)), value.ObjectOf("owner", some(a.texts)),
			value.ObjectOf("owner", some(a.texts), "depth", some(a.numbers)), value.ObjectOf(dice.pick("score", "depth", "length", "toString"), some(a.numbers)))
		for range 5 {
			a.anything = append(a.anything, some(a.texts), some(a.numbers))
		}
	}
	for name, field := range d.fields {
		s := compiled(field)
		a.fitting[name] = slices.DeleteFunc(slices.Clone(a.anything), func(v value.Value) bool { return len(s.Validate(v)) > 0 })
	}
	return a
}

// A level says how badly the responses of a run behave, in the words of --classes.
type level string

const (
	valid  level = "valid"
	repair level = "repair"
	all    level = "all"
)

// An adversary is the whole world of one run.
type adversary struct {
	providers.Files
	*arsenal
	dice
	level level
	// strayed is set if it could not keep to its level, so that the run shows nothing.
	strayed bool
	latest  string
}

func (a *adversary) some(values []value.Value) value.Value { return values[a.IntN(len(values))] }

func (a *adversary) text() string {
	if a.latest == "" || !a.oneIn(5) {
		a.latest = strings.ToValidUTF8(a.some(a.texts).(string), "")
	}
	return a.latest
}

func (a *adversary) misbehaves(oneIn int) bool { return a.level == all && a.oneIn(oneIn) }

func (a *adversary) props() *value.Object {
	props := value.NewObject(0)
	if a.oneIn(2) {
		props = value.ObjectOf("limit", a.some(a.numbers), "mode", a.pick("low", "high"), "topic", a.text(), "strict", a.oneIn(2))
	}
	return props
}

// report returns JSON that fits the contract, or if it may misbehave, that nearly does.
func (a *adversary) report() string {
	var o *value.Object
	for try := 0; o == nil || len(a.contract.Validate(o)) > 0; try++ {
		if try == 12 {
			a.strayed = a.level != all
			break
		}
		o = value.NewObject(len(fieldNames))
		for _, name := range fieldNames {
			if options := a.fitting[name]; len(options) > 0 && !a.oneIn(8) {
				o.Set(name, a.some(options))
			}
		}
		if a.oneIn(4) {
			o.Set("extra", a.some(a.anything))
		}
	}
	if a.misbehaves(8) {
		o.Set(a.pick(fieldNames...), a.some(a.anything))
	}
	if a.misbehaves(20) {
		return value.JSON(a.some(a.anything))
	}
	return a.pick("", "", " ", "\n") + value.JSON(o)
}

func (a *adversary) Open(context.Context, providers.Config) error { return nil }

func (a *adversary) SelectAgent(_ context.Context, s providers.Selection) (string, error) {
	return s.Name, nil
}

func (a *adversary) SelectSession(_ context.Context, s providers.Selection) (providers.Session, error) {
	return providers.Session{Name: s.Name}, nil
}

func (a *adversary) Prompt(_ context.Context, prompt providers.Prompt) (providers.Reply, error) {
	if a.misbehaves(16) {
		return providers.Reply{Text: a.pick("", a.text())}, errors.New(a.text())
	}
	switch {
	case prompt.Agent != "judge":
		return providers.Reply{Text: a.text()}, nil
	case a.level != valid && a.oneIn(7):
		return providers.Reply{Text: a.pick("", "No.\n\n", "Not "+a.report()+" but\n\n") + "```json\n" + a.report() + "\n```"}, nil
	case a.misbehaves(16):
		return providers.Reply{Text: a.pick(a.text(), "\ufeff"+a.report(), a.report()+"\u00a0")}, nil
	}
	return providers.Reply{Text: a.report()}, nil
}

func (a *adversary) Ask(_ context.Context, question providers.Question) (providers.Answer, error) {
	switch {
	case a.misbehaves(10):
		return providers.Answer{}, providers.Suspend("the question has no answer")
	case len(question.Offered) == 0:
		return providers.Answer{JSON: a.report()}, nil
	case a.misbehaves(6):
		return providers.Answer{JSON: a.pick(a.text(), `{"decision":"revise"}`, `{"decision":"retry"}`, `{"decision":"approve","extra":1}`)}, nil
	}
	return providers.Answer{JSON: value.JSON(value.ObjectOf("decision", question.Offered[a.IntN(len(question.Offered))].Name))}, nil
}

func (a *adversary) Run(ctx context.Context, command providers.Command) (providers.Result, error) {
	if a.oneIn(3) {
		_ = a.Write(ctx, providers.File{Path: a.pick("notes.txt", "more.txt")}, a.text()) // in memory, where it cannot fail
	}
	result := providers.Result{ExitCode: []int{0, 0, 0, 1, 2, 255}[a.IntN(6)], Stdout: a.text(), Stderr: a.pick("", a.text())}
	switch {
	case command.Timeout > 0 && a.misbehaves(8):
		return result, providers.ErrTimedOut
	case a.misbehaves(8):
		return result, errors.New(a.text())
	}
	return result, nil
}

func (a *adversary) Start(context.Context, providers.Command) (func() error, error) {
	return func() error { return nil }, nil
}

func (a *adversary) Stopped(context.Context, providers.Progress) (bool, error) { return false, nil }
