package soundness

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// How much is tried on each workflow.
const (
	runsEach, mutantsEach              = 12, 1
	certainEach, likelyEach, falseEach = 1, 4, 3
	mostTransitions                    = 400
)

// A trial is one generated workflow, with its claims.
type trial struct {
	*draft
	seed     uint64
	dice     dice
	level    level
	language workflow.Language
	workflow workflow.Workflow
	arsenal  *arsenal
	claims   []*claim
	tamper   func(*sym.Op) *sym.Op
	runs     int
}

type origin int

const (
	certain origin = iota
	likely
	// A contrived claim denies what one run did at one moment.
	contrived
)

type claim struct {
	*check.Check
	origin   origin
	status   explore.Status
	reason   string
	proved   bool
	brokenBy *run
	threw    bool // on that run, and no other made it false
}

func newTrial(seed uint64) *trial {
	tr := &trial{seed: seed, dice: newDice(seed, 1<<32), language: lang.New()}
	tr.level = level(tr.dice.pick(string(all), string(all), string(repair), string(valid)))
	for attempt := uint64(0); tr.workflow == nil; attempt++ {
		if w := newWriter(seed, attempt); seed%4 == 0 {
			tr.draft = w.graph()
		} else {
			tr.draft = w.markdown()
		}
		// A rule of a graph may not suit the type that its field was given.
		if loaded, err := tr.language.Load(sourcesOf(tr.files), tr.root); err == nil {
			tr.workflow = loaded
		} else if attempt == 50 {
			panic(err)
		}
	}
	tr.arsenal = newArsenal(tr.draft, tr.dice)
	for _, text := range sampled(tr.dice, tr.certain, certainEach) {
		tr.add(text, certain)
	}
	for _, text := range sampled(tr.dice, tr.likely, likelyEach) {
		tr.add(text, likely)
	}
	return tr
}

func sampled[T any](d dice, items []T, n int) []T {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}

// add leaves out a claim that is refused as a mistake.
func (tr *trial) add(text string, from origin) {
	if c, err := check.Invariant(text, source.Pos{File: "invariant"}); err == nil {
		tr.claims = append(tr.claims, &claim{Check: c, origin: from})
	}
}

func sourcesOf(files map[string]string) workflow.Sources {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return workflow.Sources{FS: tree, Search: []string{"."}}
}

func workspace(ctx context.Context, name, text string) *providers.MemoryFiles {
	files := providers.NewMemoryFiles("/somewhere/work", nil)
	_ = files.Write(ctx, providers.File{Path: name}, text) // in memory, where it cannot fail
	return files
}

func (tr *trial) subject(ctx context.Context) explore.Subject {
	return explore.Subject{Workflow: tr.workflow, Files: workspace(ctx, "notes.txt", "low")}
}

func (tr *trial) options() explore.Options {
	options := explore.Options{Budget: explore.Budget{Transitions: mostTransitions}, Tamper: tr.tamper, ProofOnly: true}
	convert(&options.Classes, tr.level)
	return options
}

func convert[To, From ~string](to *To, from From) { *to = To(from) }

// A run is an ordinary one.
type run struct {
	check.State
	props   *value.Object
	trace   trace.Trace
	printed bool
	reached []*workflow.Point
}

func (r *run) Reach(point *workflow.Point) { r.reached = append(r.reached, point) }

func (r *run) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "props %s\n", value.JSON(r.props))
	for _, e := range r.trace.Entries {
		fmt.Fprintf(&b, "%s %s%s %.80q -> %q %s\n", e.Kind, e.Agent, e.Subject, e.Request, e.Response, e.Failure)
	}
	return fmt.Sprintf("%s%#v\n", &b, r.trace.Outcome)
}

// play makes the n'th run of a workflow, and calls look at each moment. Its files are
// those that the search starts from, unless anyFiles is set. It returns nil for a run
// that is outside what the search assumes.
func (tr *trial) play(ctx context.Context, w workflow.Workflow, n int, anyFiles bool, look func(*check.Moment)) *run {
	tr.runs++
	a := &adversary{arsenal: tr.arsenal, dice: newDice(tr.seed, 1<<33+uint64(n)), level: tr.level}
	if a.Files = tr.subject(ctx).Files; anyFiles {
		a.Files = workspace(ctx, a.pick("notes.txt", "notes.txt", "other.txt"), a.text())
	}
	r := &run{props: a.props()}
	moment := &check.Moment{State: &r.State}
	seam := &providers.Recorder{Host: providers.Host{Agents: a, Person: a, Shell: a, Files: a, Brake: a}, After: r.Record}
	seam.Before = func(e *trace.Entry) error {
		if moment.Next = e; !a.strayed {
			look(moment)
		}
		return nil
	}
	outcome := w.Run(ctx, workflow.Input{Seam: seam, Props: r.props, Observer: r, FollowSources: true})
	if a.strayed || outcome.Failure != nil && outcome.Failure.Cause == workflow.OverBudget {
		return nil
	}
	moment.Next, moment.End = nil, &outcome
	look(moment)
	r.trace, r.printed = trace.Trace{Entries: seam.Entries, Outcome: outcome.Trace()}, len(outcome.Printed) > 0
	return r
}

// contrive adds claims that some run is sure to break. Each says that no moment is like
// one of that run, so a search that misses the run, or gets a value wrong, proves it.
func (tr *trial) contrive(ctx context.Context) {
	var atoms []*check.Check
	for _, text := range sampled(tr.dice, tr.atoms, 8) {
		if c, err := check.Invariant(text, source.Pos{File: "atom"}); err == nil {
			atoms = append(atoms, c)
		}
	}
	for n := range falseEach {
		var facts []string
		tr.play(ctx, tr.workflow, n, false, func(m *check.Moment) {
			if facts == nil || tr.dice.oneIn(2) {
				facts = tr.describe(ctx, m, sampled(tr.dice, atoms, 3))
			}
		})
		if facts != nil {
			tr.add("!("+strings.Join(facts, " && ")+")", contrived)
		}
	}
}

// describe returns conditions that are true at a moment.
func (tr *trial) describe(ctx context.Context, m *check.Moment, atoms []*check.Check) (facts []string) {
	is := func(expression string, v sym.Value) {
		if known, _ := v.Known(); !tr.dice.oneIn(3) {
			facts = append(facts, expression+" === "+value.JSON(known))
		}
	}
	if facts = []string{"!done"}; m.End != nil {
		facts = []string{"done"}
		is("output", sym.Of(m.End.Output))
		if m.End.Status == trace.Failed {
			is("error", m.End.Ending().Error)
		}
	} else if m.Next.Kind == trace.Turn {
		facts = append(facts, "turn?.agent === '"+m.Next.Agent+"'")
		is("turn.prompt", sym.Of(m.Next.Request))
	}
	for _, agent := range []string{"author", "judge"} {
		is("count('"+agent+"')", m.State.Fact(check.Query{Function: "count", A: agent}).Value)
		if tr.dice.oneIn(2) {
			is("reply('"+agent+"')", m.State.Fact(check.Query{Function: "reply", A: agent}).Value)
		}
	}
	for _, atom := range atoms {
		if holds, err := atom.Holds(ctx, m); err == nil {
			facts = append(facts, map[bool]string{true: "(", false: "!("}[holds]+atom.String()+")")
		}
	}
	for _, text := range sampled(tr.dice, tr.values, 2) {
		var realm expr.Realm
		if v, err := realm.Eval(ctx, must(expr.Compile(text)), m, source.Pos{}); err == nil {
			facts = append(facts, pinned(text, v))
		}
	}
	return facts
}

// pinned returns a condition that an expression has a value.
func pinned(expression string, v sym.Value) string {
	switch known, _ := v.Known(); known := known.(type) {
	case float64:
		if math.IsNaN(known) {
			return "Number.isNaN(" + expression + ")"
		}
		return expression + " === " + value.String(known)
	case value.Undefined:
		return expression + " === undefined"
	case string, bool, nil:
		return expression + " === " + value.JSON(known)
	}
	return "typeof " + expression + " === 'object'"
}

// search gives each of some claims its verdict.
func (tr *trial) search(ctx context.Context, options explore.Options, claims []*claim) *explore.Result {
	for _, c := range claims {
		options.Invariants = append(options.Invariants, explore.Invariant{Name: c.String(), Check: c.Check})
	}
	result := must(explore.Search(ctx, tr.subject(ctx), options))
	for i, v := range result.Verdicts {
		// A rule is called vacuous, or a mistake, only if no path breaks it.
		claims[i].status, claims[i].reason, claims[i].proved = v.Status, v.Reason, v.Status != explore.Unknown && v.Counterexample == nil
	}
	return result
}

// attack notes the claims that ordinary runs break, and returns the runs.
func (tr *trial) attack(ctx context.Context, claims []*claim) (runs []*run) {
	for n := range runsEach {
		threw := map[*claim]bool{}
		r := tr.play(ctx, tr.workflow, n, false, func(m *check.Moment) {
			for _, c := range claims {
				if _, broken := threw[c]; !broken && (c.brokenBy == nil || c.threw) {
					if holds, err := c.Holds(ctx, m); !holds {
						threw[c] = err != nil
					}
				}
			}
		})
		if r == nil {
			continue
		}
		for c := range threw {
			c.brokenBy, c.threw = r, threw[c]
		}
		runs = append(runs, r)
	}
	return runs
}

// falseProofs returns each way in which a run contradicts the search.
func (tr *trial) falseProofs(ctx context.Context) (faults []string) {
	tr.contrive(ctx)
	result := tr.search(ctx, tr.options(), tr.claims)
	if !result.Complete() {
		return nil
	}
	proved := slices.DeleteFunc(slices.Clone(tr.claims), func(c *claim) bool { return !c.proved })
	for _, r := range tr.attack(ctx, proved) {
		if i := slices.IndexFunc(r.reached, func(p *workflow.Point) bool { return !slices.Contains(result.Reached, *p) }); i >= 0 {
			return []string{fmt.Sprintf("the search never gets to %v, but this run does:\n%v", *r.reached[i], r)}
		}
	}
	for _, c := range proved {
		if c.brokenBy != nil {
			faults = append(faults, fmt.Sprintf("%s: %s\nbut this run breaks it:\n%v", c.status, c, c.brokenBy))
		}
	}
	return faults
}

// falseEquivalents compares some mutants, and runs those that are found equivalent.
func (tr *trial) falseEquivalents(ctx context.Context) (compared, equivalent int, faults []string) {
	name := tr.dice.pick(tr.root, tr.dice.pick(slices.Sorted(maps.Keys(tr.files))...))
	for _, m := range sampled(tr.dice, must(tr.language.Mutations(sourcesOf(tr.files), name)), mutantsEach) {
		files := maps.Clone(tr.files)
		files[name], _ = workflow.Apply(files[name], m.Edits)
		sources := sourcesOf(files)
		sources.Loosened = m.Loosened
		mutant, err := tr.language.Load(sources, tr.root)
		if err != nil {
			continue
		}
		compared++
		if c := must(explore.Compare(ctx, tr.subject(ctx), mutant, tr.options(), false)); c.Differs || len(c.Gaps) > 0 {
			continue
		}
		equivalent++
		for n := range runsEach {
			ours, theirs := tr.play(ctx, tr.workflow, n, true, func(*check.Moment) {}), tr.play(ctx, mutant, n, true, func(*check.Moment) {})
			if ours != nil && theirs != nil && (!trace.Equal(&ours.trace, &theirs.trace) || ours.printed != theirs.printed) {
				faults = append(faults, fmt.Sprintf("equivalent: %v %s, %q to %q\nbut these runs differ:\n%v%v", m.Pos, m.Operator, m.Original, m.Replacement, ours, theirs))
				break
			}
		}
	}
	return compared, equivalent, faults
}

func (tr *trial) String() string {
	text := fmt.Sprintf("seed %d, --classes %s\n", tr.seed, tr.level)
	for _, name := range slices.Sorted(maps.Keys(tr.files)) {
		text += "-- " + name + " --\n" + tr.files[name]
	}
	return text
}
