//go:build linux

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// usualRounds is the bound on the loop of Planning.md. A round has four turns.
const usualRounds = 5

type files map[string]string

// A project is a generated input, with what a command must find in it.
type project struct {
	dir       string
	scenarios int
	document  string // for the commands that take one
	mostTurns int    // on any of its paths
}

// writeProject writes files into a new folder.
func (b *bench) writeProject(content files) (p project, err error) {
	if p.dir, err = os.MkdirTemp(b.scratch, "project-"); err != nil {
		return p, err
	}
	content["rehearse.yaml"] = "version: 1\nworkflows: [workflows]\n"
	for name, text := range content {
		file := filepath.Join(p.dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return p, err
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return p, err
		}
		if filepath.Ext(name) == ".txtar" {
			p.scenarios++
		}
	}
	return p, nil
}

// planningProject writes a project that holds the real Planning.md, with another
// bound on its loop, and some scenarios.
func (b *bench) planningProject(rounds int, scenarios files) (project, error) {
	content := files{}
	for to, from := range (files{
		"workflows/Planning.md":       "workflows/adversarial-planning/Planning.md",
		"workflows/UserCheckpoint.md": "workflows/adversarial-planning/UserCheckpoint.md",
		"testdata/shared/props.json":  "testdata/shared/planning-props.json",
	}) {
		text, err := os.ReadFile(filepath.Join(b.root, from))
		if err != nil {
			return project{}, err
		}
		content[to] = strings.Replace(string(text), fmt.Sprintf("max={%d}", usualRounds), fmt.Sprintf("max={%d}", rounds), 1)
	}
	maps.Copy(content, scenarios)
	return b.writeProject(content)
}

// exhaustion returns a scenario of Planning.md in which every verdict fails. No
// two replies are the same.
func exhaustion(id, rounds int) string {
	var out strings.Builder
	for round := range rounds {
		fmt.Fprintf(&out, `reply claude 'Plan %[1]s'
reply codex/planner '{"passed":false,"review":"Review %[1]s","revisionPrompt":"Fix it."}'
reply codex/user-checkpoint '{"requiresUser":false,"assessment":"Assessment %[1]s","question":"","options":[],"recommendation":"Go on."}'
reply claude 'Noted %[1]s'
`, fmt.Sprintf("%d.%d.", id, round))
	}
	fmt.Fprintf(&out, `run -props props.json Planning.md
turns -times %d claude/implementor codex/planner codex/user-checkpoint claude/implementor
expect 'result.decision.proceed && !result.verdictPassed'
golden
`, rounds)
	return out.String()
}

func (b *bench) longRun(turns int) (project, error) {
	return b.planningProject(turns/4, files{"testdata/scripts/long.txtar": exhaustion(0, turns/4)})
}

func (b *bench) longReplies(kilobytes int) (project, error) {
	const sentence = " Make one small change, and see it work."
	filler := strings.Repeat(sentence, kilobytes*kilobyte/len(sentence))
	content := files{
		"testdata/shared/text":       filler,
		"testdata/shared/verdict":    `{"passed":false,"review":"` + filler + `","revisionPrompt":"Fix it."}`,
		"testdata/shared/assessment": `{"requiresUser":false,"assessment":"` + filler + `","question":"","options":[],"recommendation":"Go on."}`,
		"testdata/scripts/long.txtar": `reply -times 10 -f text claude
reply -times 5 -f verdict codex/planner
reply -times 5 -f assessment codex/user-checkpoint
run -props props.json Planning.md
expect 'turns.length === 20 && !result.verdictPassed'
golden
`}
	return b.planningProject(usualRounds, content)
}

func (b *bench) manyScenarios(count int) (project, error) {
	scenarios := files{}
	for i := range count {
		scenarios[fmt.Sprintf("testdata/scripts/exhaustion-%d.txtar", i)] = exhaustion(i, usualRounds)
	}
	return b.planningProject(usualRounds, scenarios)
}

// longDocument gives each section prose, a binding of its own and a branch.
func (b *bench) longDocument(sections int) (project, error) {
	var document strings.Builder
	document.WriteString("<Let as=\"count0\" value={0} />\n")
	for i := 1; i <= sections; i++ {
		fmt.Fprintf(&document, `
## Section %[1]d

Some *prose*, which says what this section of the workflow is for.

<Let as="count%[1]d" value={count%[2]d + 1} />
<If condition={count%[1]d > 0}>So far there are {count%[1]d} sections.</If>
`, i, i-1)
	}
	fmt.Fprintf(&document, "\n<Prompt agent=\"reader\">{count%d} sections</Prompt>\n", sections)
	return b.writeProject(files{
		"workflows/long.md":           document.String(),
		"testdata/scripts/long.txtar": fmt.Sprintf("reply -when '%d sections' reader Done.\nrun long.md\nturns reader\ngolden\n", sections),
	})
}

// longGraph is a row of agent steps, each with a decision that goes on or stops.
func (b *bench) longGraph(steps int) (project, error) {
	var graph strings.Builder
	graph.WriteString("version: 1\nstart: s0\nmaxVisits: 100000\nsteps:\n")
	turns := steps / 2
	for i := range turns {
		fmt.Fprintf(&graph, `  s%[1]d: {kind: agent, agent: a, prompt: p%[1]d, report: {ok: {type: boolean}}, required: [ok], next: d%[1]d}
  d%[1]d: {kind: decision, rules: [{when: {field: s%[1]d.ok, op: eq, value: true}, to: s%[2]d}], otherwise: stop}
`, i, i+1)
	}
	fmt.Fprintf(&graph, "  s%d: {kind: end}\n  stop: {kind: end, outcome: stopped}\n", turns)
	const document = "workflows/long.flow.yaml"
	p, err := b.writeProject(files{
		document:                      graph.String(),
		"testdata/scripts/long.txtar": "reply -always a '{\"ok\":true}'\nrun long.flow.yaml\ngolden\n",
	})
	p.document, p.mostTurns = document, turns
	return p, err
}

// promptChain is a document in which each prompt quotes the reply to the one before.
func (b *bench) promptChain(prompts int) (project, error) {
	var text strings.Builder
	before := ""
	for i := range prompts {
		fmt.Fprintf(&text, `## Part %[1]d

Some prose about part %[1]d of the job.

<Prompt agent="a" as="r%[1]d" throwOnError>Do part %[1]d. %[2]s</Prompt>

`, i, before)
		before = fmt.Sprintf("Before: {r%d}", i)
	}
	fmt.Fprintf(&text, "<Output>{r%d}</Output>\n", prompts-1)
	const document = "workflows/chain.md"
	p, err := b.writeProject(files{document: text.String()})
	p.document, p.mostTurns = document, prompts
	return p, err
}

// wideReply asks for a reply of many fields, and reads only the first.
func (b *bench) wideReply(fields int) (project, error) {
	names, types, values := []string{`"f0"`}, []string{`"f0": {"type": "boolean"}`}, []string{`"f0": true`}
	for i := 1; i < fields; i++ {
		name := strconv.Quote(fmt.Sprint("f", i))
		names, types, values = append(names, name), append(types, name+`: {"type": "string"}`), append(values, name+`: "x"`)
	}
	return b.writeProject(files{
		"workflows/wide.md": fmt.Sprintf(`<Parse schema={{"type": "object", "required": [%s], "properties": {%s}}} as="v"><Prompt agent="r" throwOnError>Review.</Prompt></Parse>
<If condition={v.f0}><Prompt agent="p" throwOnError>Publish.</Prompt></If>
<Output>done</Output>
`, strings.Join(names, ", "), strings.Join(types, ", ")),
		"testdata/scripts/wide.txtar": fmt.Sprintf("reply r '{%s}'\nreply p ok\nrun wide.md\ngolden\n", strings.Join(values, ", ")),
	})
}
