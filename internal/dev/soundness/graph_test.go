package soundness

import (
	"fmt"
	"strings"
)

// graph writes a chain of steps, with routes that skip ahead and repeats that go back.
func (w *writer) graph() *draft {
	properties, required := w.properties(true)
	w.contract = fmt.Sprintf(`{"type": "object", "properties": %s, "required": %s, "additionalProperties": false}`, properties, required)
	middle := []string{"review"}
	for _, step := range []string{"test", "route", "approve", "again"} {
		if step == "route" || w.oneIn(2) {
			middle = append(middle, step)
		}
	}
	g := &graphWriter{writer: w, steps: append(append([]string{"write"}, middle...), "ship", "done", "stopped"), visits: 1}
	var b strings.Builder
	for i, name := range g.steps {
		g.at = i
		fmt.Fprintf(&b, "  %s: {%s}\n", name, g.step(name, properties, required))
		w.watch(fmt.Sprintf("entered('%s')", name))
	}
	w.root = "main.flow.yaml"
	w.files[w.root] = fmt.Sprintf("version: 1\nstart: write\nmaxVisits: %s\n%ssteps:\n%s", w.pick("4", "7", "12", "12"), propSchemas, &b)
	w.turns["author"], w.turns["judge"], w.turns["ship"] = g.visits, 2*g.visits*g.visits, 1 // a correction doubles the turns, and per nests the loops
	w.certain = append(w.certain, "turn?.agent !== 'ship' || after('judge', 'author')", "!entered('ship') || entered('route')")
	w.claim("result?.outcome !== 'done' || count('ship') === 1", "turn?.agent !== 'ship' || («test»)", "turn?.agent !== 'ship' || $V.ok", "count('ship') === 0")
	w.watch("result?.end === 'done'", "returned('review')?.ok", "returned('review')?.score «order» «n»", "returned('write')?.text === $T")
	return w.finish("author", "judge", "ship")
}

type graphWriter struct {
	*writer
	steps  []string
	at     int
	visits int // the most that one step can have
	tested bool
	target map[string]bool
}

func (g *graphWriter) step(name, properties, required string) string {
	next := g.steps[min(g.at+1, len(g.steps)-1)]
	switch name {
	case "write":
		return fmt.Sprintf("kind: agent, agent: author, prompt: %q, next: %s", g.pick("Write about {props.topic}.", "Write. Fix {review.note?} at {review.level?}."), next)
	case "review":
		return fmt.Sprintf("kind: agent, agent: judge, prompt: %q, report: %s, required: %s, next: %s%s",
			g.write("%s", g.pick("Judge {write.text}", "Say «word».")), properties, required, next, g.setbacks())
	case "test":
		g.tested = true
		g.claim("turn?.agent !== 'ship' || returned('test')?.passed")
		g.watch("returned('test')?.passed", "returned('test')?.output.includes('«word»')")
		return fmt.Sprintf("kind: check, command: make, args: [%q], next: %s%s", g.pick("test", "{review.level}", "{props.mode}"), next, g.pick("", ", timeout: 1m", ", unresolved: stopped", ", unresolved: route"))
	case "route", "again":
		var rules []string
		for range 1 + g.IntN(3) {
			rules = append(rules, fmt.Sprintf("{when: %s, to: %s}", g.when(1), g.route()))
		}
		return fmt.Sprintf("kind: decision, rules: [%s], otherwise: %s", strings.Join(rules, ", "), next)
	case "approve":
		g.claim("turn?.agent !== 'ship' || answer?.decision === 'approve'")
		g.watch("answer?.decision === 'approve'", "returned('approve')?.decision === 'revise'")
		return fmt.Sprintf("kind: gate, question: %q, decisions: {approve: %s, reject: stopped, revise: %s}", g.pick("Ship?", "Ship at {review.score}?"), next, g.route())
	case "ship":
		return fmt.Sprintf("kind: agent, agent: ship, prompt: %q, next: done", g.pick("Ship {write.text}", "Ship {review.items} {review.meta}", "{review.level}{review.ok}"))
	case "stopped":
		return "kind: end, outcome: stopped" + g.pick("", ", fails: true")
	}
	return "kind: end"
}

func (g *graphWriter) setbacks() string {
	return g.pick("", "", ", extract: true", ", extract: true, corrections: 1, freshSession: true", ", corrections: 1, onFailure: stopped", ", extract: true, onFailure: stopped")
}

func (g *graphWriter) route() string {
	ahead, back := g.pick(g.steps[g.at+1:]...), g.pick("write", "review")
	if g.target[back] || g.oneIn(2) {
		return ahead
	}
	if g.target == nil {
		g.target = map[string]bool{}
	}
	repeats := 1 + g.IntN(2)
	g.target[back], g.visits = true, g.visits+repeats
	return fmt.Sprintf("{returnTo: %s, max: %d, atLimit: %s%s}", back, repeats, ahead, map[string]string{"review": ", per: write"}[back])
}

// terms pairs a rule's field, operator and value with the same test in an invariant.
var terms = forms(`review.ok eq true → $V.ok ¦ review.ok ne true → $V.ok === false ¦ review.ok eq false → !$V.ok ¦ review.score ge # → $V.score >= #
	¦ review.score lt # → $V.score < # ¦ review.score gt # → $V.score > # ¦ review.score le # → $V.score <= # ¦ review.score ne # → $V.score !== #
	¦ review.score in [1,#] → [1, #].includes($V.score) ¦ review.level eq low → $V.level === 'low' ¦ review.level ne high → $V.level !== 'high'
	¦ review.level in [low,high] → !!$V.level ¦ review.note contains "@" → $V.note?.includes('@') ¦ review.note eq "" → $V.note === ''
	¦ review.note absent → !$V.note ¦ review.level present → 'level' in $V ¦ review.items contains "@" → $V.items?.includes('@') ¦ review.meta.owner present → $V.meta?.owner
	¦ write.text contains "@" → $T.includes('@') ¦ write.text eq "@" → $T === '@' ¦ write.text in ["@","low"] → $T.length < 5
	¦ props.limit gt # → $V.ok ¦ props.mode eq high → $V.ok ¦ props.strict eq true → $V.ok ¦ props.topic contains "@" → $V.ok
	¦ test.passed eq false → !returned('test')?.passed ¦ test.exitCode gt 1 → returned('test')?.exitCode > 1 ¦ test.output contains "@" → returned('test')?.output.includes('@')`)

func (g *graphWriter) when(depth int) string {
	if depth > 0 && g.oneIn(3) {
		return fmt.Sprintf("{%s: [%s, %s]}", g.pick("all", "any"), g.when(depth-1), g.when(depth-1))
	}
	term := g.pick(terms...)
	if strings.HasPrefix(term, "test.") && !g.tested {
		return g.when(depth)
	}
	rule, test, _ := strings.Cut(strings.NewReplacer("#", g.pick(g.numbers...), "@", g.pick(g.words...)).Replace(term), " → ")
	g.claim("turn?.agent !== 'ship' || "+g.pick("", "!")+"("+g.pick(test, g.slip(test))+")", "result?.end !== 'stopped' || ("+test+")")
	g.watch(test)
	parts := strings.SplitN(rule, " ", 3)
	if len(parts) == 2 {
		return fmt.Sprintf("{field: %s, op: %s}", parts[0], parts[1])
	}
	return fmt.Sprintf("{field: %s, op: %s, value: %s}", parts[0], parts[1], parts[2])
}
