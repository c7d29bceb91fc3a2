//go:build linux

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// usualRounds is the bound on the loop of Planning.md. A round has four turns.
const usualRounds = 5

type files map[string]string

// project writes a project into a new folder.
func (b *bench) project(content files) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "project-")
	if err != nil {
		return "", err
	}
	content["rehearse.yaml"] = "version: 1\nworkflows: [workflows]\n"
	for name, text := range content {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// planningProject writes a project that holds the real Planning.md, with another
// bound on its loop, and some scenarios.
func (b *bench) planningProject(rounds int, scenarios files) (string, error) {
	content := files{}
	for to, from := range (files{
		"workflows/Planning.md":       "workflows/adversarial-planning/Planning.md",
		"workflows/UserCheckpoint.md": "workflows/adversarial-planning/UserCheckpoint.md",
		"testdata/shared/props.json":  "testdata/shared/planning-props.json",
	}) {
		text, err := os.ReadFile(filepath.Join(b.root, from))
		if err != nil {
			return "", err
		}
		content[to] = strings.Replace(string(text), fmt.Sprintf("max={%d}", usualRounds), fmt.Sprintf("max={%d}", rounds), 1)
	}
	maps.Copy(content, scenarios)
	return b.project(content)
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

func (b *bench) longRun(turns int) (string, int, error) {
	dir, err := b.planningProject(turns/4, files{"testdata/scripts/long.txtar": exhaustion(0, turns/4)})
	return dir, 1, err
}

func (b *bench) longReplies(kilobytes int) (string, int, error) {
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
	dir, err := b.planningProject(usualRounds, content)
	return dir, 1, err
}

func (b *bench) manyScenarios(count int) (string, int, error) {
	scenarios := files{}
	for i := range count {
		scenarios[fmt.Sprintf("testdata/scripts/exhaustion-%d.txtar", i)] = exhaustion(i, usualRounds)
	}
	dir, err := b.planningProject(usualRounds, scenarios)
	return dir, count, err
}

// longDocument gives each section prose, a binding of its own and a branch.
func (b *bench) longDocument(sections int) (string, int, error) {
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
	dir, err := b.project(files{
		"workflows/long.md":           document.String(),
		"testdata/scripts/long.txtar": fmt.Sprintf("reply -when '%d sections' reader Done.\nrun long.md\nturns reader\ngolden\n", sections),
	})
	return dir, 1, err
}
