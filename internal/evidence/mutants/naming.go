package mutants

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

const theProps = "the props"

// A fact is something that steers a run, such as a verdict that is false.
type fact struct {
	who   string // whose response it is
	short string // the same in a name, if the fact needs it
	says  string // for a name: "not passed"
	tells string // for a comment: "passed is false"
	first int    // the number of the response that first has it
	times int
	odd   bool
}

func (f fact) String() string {
	phrase := strings.TrimSpace(f.short + " " + f.says)
	switch f.times {
	case 1:
		return phrase
	case 2:
		return phrase + " twice"
	}
	return fmt.Sprintf("%s %d times", phrase, f.times)
}

// facts lists what steers a draft's run, each fact once, in order.
func (d *draft) facts() (all []fact) {
	add := func(f fact) {
		i := slices.IndexFunc(all, func(known fact) bool { return known.who == f.who && known.tells == f.tells })
		if i < 0 {
			i, all = len(all), append(all, f)
		}
		all[i].times++
	}
	for _, name := range d.path.Chosen {
		f := fact{who: theProps, says: "no " + name, tells: name + " is left out"}
		if v, given := d.path.Props.Get(name); given {
			f = fieldFact(theProps, name, v)
		}
		f.says, f.odd = "with "+f.says, true
		add(f)
	}
	for _, file := range d.path.ChosenFiles {
		add(fact{who: "the files", says: "with other " + stem(file), tells: file + " is not as in the project", odd: true})
	}
	responses := d.path.Responses
	for _, e := range d.run.Trace.Entries {
		if len(responses) > 0 && workflow.IsRequest(e.Kind) {
			for _, f := range responseFacts(&e, responses[0]) {
				f.first = len(d.path.Responses) - len(responses)
				add(f)
			}
			responses = responses[1:]
		}
	}
	return all
}

func responseFacts(e *trace.Entry, class sample.Class) (facts []fact) {
	who, short := e.Conversation(), cmp.Or(e.Session, e.Agent)
	switch e.Kind {
	case trace.Question:
		who, short = "the person", "answer"
	case trace.Command:
		who, short = "the command", "command"
	}
	if class.Kind > sample.Sparse {
		label := cmp.Or(class.Label, "unusable")
		if strings.Contains(label, short) {
			short = ""
		}
		return []fact{{who: who, short: short, says: label, tells: label, odd: true}}
	}
	if e.Kind == trace.Command {
		says := map[bool]string{true: "passes", false: "fails"}[class.ExitCode == 0]
		return []fact{{who: who, says: "command " + says, tells: fmt.Sprintf("exit status %d", class.ExitCode)}}
	}
	parsed, _ := value.Parse(class.Text)
	object, isObject := parsed.(*value.Object)
	for key, v := range object.All() {
		if steers(v) {
			facts = append(facts, fieldFact(who, key, v))
		}
	}
	if !isObject && steers(parsed) {
		facts = append(facts, fieldFact(who, short, parsed))
	}
	if class.Label != "" {
		facts = append(facts, fact{who: who, short: short, says: class.Label, tells: class.Label})
	}
	return facts
}

func fieldFact(who, key string, v value.Value) fact {
	f := fact{who: who, says: key, tells: key + " is " + words.Excerpt(value.JSON(v), 40)}
	switch {
	case value.String(v) == "":
		f.says = "empty " + key
	case v == false:
		f.says = "not " + key
	case v != true && steers(v):
		text, negative := strings.CutPrefix(value.String(v), "-")
		if negative {
			text = "minus " + text
		}
		f.says += " " + text
	}
	return f
}

// summary says in a few lines what the run gets, and how it ends.
func (d *draft) summary() string {
	var order []string
	told := map[string][]string{}
	for _, f := range d.facts() {
		if told[f.who] == nil {
			order = append(order, f.who)
		}
		if f.times > 1 {
			f.tells += fmt.Sprintf(" (%d times)", f.times)
		}
		told[f.who] = append(told[f.who], f.tells)
	}
	lines := lists.Map(order, func(who string) string { return "From " + who + ": " + strings.Join(told[who], "; ") + "." })
	t := d.run.Trace
	end := map[trace.Status]string{trace.Done: "finishes", trace.Failed: "fails", trace.Suspended: "is suspended"}[t.Outcome.Status]
	return strings.Join(append(lines, fmt.Sprintf("The run %s after %s.", end, words.Count(len(t.Turns()), "turn"))), "\n")
}

// names names drafts after what sets each apart from the others, and after their
// documents if qualified. It adds the names to those that are taken.
func names(drafts []*draft, qualified bool, namesInUse map[string]bool) []string {
	facts, drafted := make([][]fact, len(drafts)), map[string]int{}
	for i, d := range drafts {
		facts[i] = d.facts()
		for _, f := range facts[i] {
			drafted[f.String()]++
		}
	}
	all := make([]string, len(drafts))
	for i, d := range drafts {
		phrase := cmp.Or(strings.Join(mostDistinctive(facts[i], drafted), " "), "plain run")
		// A name such as "ok" must not hide a failure that no odd response explains.
		if !d.finishes() && !slices.ContainsFunc(facts[i], func(f fact) bool { return f.odd && f.who != theProps }) {
			phrase = "error after " + phrase
		}
		document := words.Slug(stem(d.start.document))
		if (qualified || d.start.document != drafts[0].start.document) && !strings.HasPrefix(words.Slug(phrase), document+"-") {
			phrase = document + " " + phrase
		}
		if namesInUse[words.Slug(phrase)] {
			phrase += " in " + words.Count(len(d.run.Trace.Turns()), "turn")
		}
		name := words.Slug(phrase)
		for n := 2; namesInUse[name]; n++ {
			name = fmt.Sprintf("%s-%d", words.Slug(phrase), n)
		}
		all[i], namesInUse[name] = name, true
	}
	return all
}

// mostDistinctive picks the few facts that say most of a run: its oddities, or else those
// that the fewest other runs share.
func mostDistinctive(facts []fact, drafted map[string]int) (phrases []string) {
	most := 2
	if odd := lists.Filter(facts, func(f fact) bool { return f.odd }); slices.ContainsFunc(odd, func(f fact) bool { return f.who != theProps }) {
		facts = odd[max(0, len(odd)-most):]
	}
	ranked := slices.Clone(facts)
	slices.SortStableFunc(ranked, func(a, b fact) int {
		return cmp.Or(compareBools(b.odd, a.odd), cmp.Compare(drafted[a.String()], drafted[b.String()]))
	})
	if len(ranked) > 0 && !ranked[0].odd && ranked[0].times > 1 && drafted[ranked[0].String()] == 1 {
		most = 1
	}
	var previous fact
	for _, f := range facts {
		if !slices.Contains(ranked[:min(len(ranked), most)], f) {
			continue
		}
		if f.who == previous.who && f.first > previous.first {
			f.short = "then"
		}
		phrases, previous = append(phrases, f.String()), f
	}
	return phrases
}

// stem returns a file's name, less its folder and every ending.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}
