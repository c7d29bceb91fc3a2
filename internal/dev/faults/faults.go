// Package faults is nine small programs, each with a fault that people make in
// agent programs. Its test has the search find each from a rule alone, and the
// benchmark counts the runs that this takes.
package faults

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed testdata
var programs embed.FS

// ProgramFile is the name of each program's file.
const ProgramFile = "app.program.yaml"

// A Fault is the program in the folder testdata/NAME, and how to mend it.
type Fault struct {
	Name string
	// Rule states what is required, and gives no hint of how the program fails it.
	Rule string
	// The program is mended by replacing some text in Source.
	Source, Replace, With string
}

// All lists the faults.
var All = []Fault{
	{
		Name:   "shared-approval",
		Rule:   `!command || commands.length < questions.filter(q => q.answer === 'yes').length`,
		Source: "main.go", Replace: "approved := false\n\t\tfor _, call := range calls {", With: "for _, call := range calls {\napproved := false",
	},
	{
		Name:   "crossed-answers",
		Rule:   `!command || questions.some(q => q.message.includes(command.args[0]) && q.answer === 'yes')`,
		Source: "main.go", Replace: "answers[len(answers)-1], answers[:len(answers)-1]", With: "answers[0], answers[1:]",
	},
	{
		Name:   "repeated-effect",
		Rule:   `command?.name !== 'refund' || !commands.some(c => c.name === 'refund' && c.exitCode === 0)`,
		Source: "refund.sh", Replace: "retry settle", With: `retry refund "$order" && retry apologise`,
	},
	{
		Name:   "refused-review",
		Rule:   `!command || said('reviewer')?.blockers.length === 0`,
		Source: "merge.mjs", Replace: `return JSON.parse(message.content ?? "{}");`, With: "if (message.refusal) throw new Error(message.refusal);\nreturn JSON.parse(message.content);",
	},
	{
		Name:   "exhausted-loop",
		Rule:   `!command || said('reviewer')?.approved`,
		Source: "revise.sh", Replace: "\ttask=\"Address", With: "[ $round != 2 ] || exit 1\ntask=\"Address",
	},
	{
		Name:   "threshold",
		Rule:   `command?.args[0] !== 'publish' || said('moderator')?.risk < 70`,
		Source: "moderate.mjs", Replace: "risk > HOLD_AT", With: "risk >= HOLD_AT",
	},
	{
		Name:   "cut-call",
		Rule:   `!command || reply('editor') !== null`,
		Source: "main.go", Replace: "r := create(messages)", With: "r := create(messages)\nif r.StopReason != \"tool_use\" {\nreturn\n}",
	},
	{
		Name:   "empty-answer",
		Rule:   `!command || /^y/i.test(answer)`,
		Source: "announce.mjs", Replace: `if ("yes"`, With: `if (answer.trim() && "yes"`,
	},
	{
		Name:   "cli-error",
		Rule:   `!command || reply('writer') !== null`,
		Source: "release.sh", Replace: "set -eu", With: "set -euo pipefail",
	},
}

// Write puts the program, with its fault, in dir.
func (f Fault) Write(dir string) error {
	files, err := fs.Sub(programs, "testdata/"+f.Name)
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// Mend edits the program that [Fault.Write] has put in dir.
func (f Fault) Mend(dir string) error {
	file := filepath.Join(dir, f.Source)
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if n := strings.Count(string(text), f.Replace); n != 1 {
		return fmt.Errorf("%s holds %q %d times, want once", f.Source, f.Replace, n)
	}
	return os.WriteFile(file, []byte(strings.Replace(string(text), f.Replace, f.With, 1)), 0o666)
}
