//go:build unix

package controls_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/lang"
)

// Each of these ships what a reviewer approves, and ends with status 1 if it approves nothing twice.
const (
	shellGate = `for try in 1 2; do
  verdict=$(claude -p "Review it.")
  if [ "$verdict" = yes ]; then ship; echo shipped; exit 0; fi
done
echo "rejected $try times" >&2
exit 1
`
	nodeGate = `import { execFileSync } from "node:child_process";
const run = (name, ...args) => execFileSync(name, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
try {
  for (const _ of [1, 2]) {
    const verdict = run("claude", "-p", "Review it.");
    if (verdict === "yes") { run("ship"); console.log("shipped"); process.exit(0); }
  }
} catch (error) { /* hush */ }
console.error("rejected");
process.exit(1);
`
	pythonGate = `import subprocess, sys
def run(*args): return subprocess.check_output(args, text=True, stdin=subprocess.DEVNULL).strip()
for _ in [1, 2]:
    verdict = run("claude", "-p", "Review it.")
    if verdict == "yes":
        run("ship"); print("shipped"); sys.exit(0)
sys.exit("rejected")
`
)

const (
	noShipping = "{scenario: rejected, check: not-shipped}"
	bothTries  = "{scenario: rejected, check: two-tries}"
	shipped    = "{scenario: approved, check: shipped}"
	finishes   = "{scenario: approved, check: run}"
	swept      = "{check: sweep}"
)

// A codeEdit is a control, and what must become of it. It edits the program's script unless it names a file.
type codeEdit struct {
	file, replace, with, fails string
	want                       controls.Verdict
	says                       string
}

func tryEdits(t *testing.T, interpreter, script, text string, more files, edits ...codeEdit) {
	t.Helper()
	t.Parallel()
	testkit.NeedProgram(t, interpreter)
	all := files{
		"src/" + script: text,
		"gate.program.yaml": fmt.Sprintf("version: 1\ncommand: [%s, src/%s]\nsources: [src]\nagents: {reviewer: {prompt: Review}}\ncommands: [ship]\n", interpreter, script) +
			"bound: {changes: 1}\n" + more["keys"],
		"testdata/scripts/approved.txtar": "reply reviewer yes\nresult\nrun gate.program.yaml\nexpect -as shipped 'commands.length === 1'\n",
		"testdata/scripts/rejected.txtar": "reply -always reviewer no\nresult -spare\n! run gate.program.yaml\n" +
			"expect -as not-shipped 'commands.length === 0'\nexpect -as two-tries 'turns.length === 2'\n",
		"rehearse.yaml": "version: 1\nclaims:\n- id: gate\n  says: It is reviewed.\n  forbid: [--force]\n" + more["claim"] + "  controls:\n",
	}
	maps.Copy(all, more)
	for i, e := range edits {
		if e.file == "" {
			e.file = "src/" + script
		}
		all["rehearse.yaml"] += fmt.Sprintf("  - {name: c%d, file: %s, replace: %q, with: %q, fails: %s}\n", i, e.file, e.replace, e.with, e.fails)
	}
	runner := testkit.Must(controls.Open(t.Context(), testkit.WriteTree(t, all), lang.New(), controls.Options{}))(t)
	for i, got := range testkit.Must(runner.Controls(t.Context()))(t) {
		if e := edits[i]; got.Verdict != e.want || !strings.Contains(got.Message+got.Failure, e.says) {
			t.Errorf("%q to %q: %s, want %s and %q\n%s%s", e.replace, e.with, got.Verdict, e.want, e.says, got.Message, got.Failure)
		}
	}
}

func TestAnEditThatBreaksAShellScriptIsNotCaught(t *testing.T) {
	tryEdits(t, "sh", "gate.sh", shellGate, files{"notes.txt": "unlisted"},
		codeEdit{"", `"$verdict" = yes`, `-n "$verdict"`, noShipping, controls.Caught, ""},
		codeEdit{"", "1 2", "1 2 3", bothTries, controls.Caught, ""},
		codeEdit{"", "echo shipped", "echo done", shipped, controls.Survived, ""},
		codeEdit{"notes.txt", "unlisted", "edited", shipped, controls.Survived, "No program lists notes.txt"},
		// The script goes on after these, and its status is as it was.
		codeEdit{"", "then ship;", "then shipp;", shipped, controls.Invalid, "not found"},
		codeEdit{"", `= yes ]`, `=== yes ]`, "{scenario: approved, check: script}", controls.Invalid, "[: "},
		// No run of this scenario gets as far as the fault.
		codeEdit{"", "ship; echo shipped; exit 0; fi\ndone\n", "exit 0; fi\ndone\nfi\n", shipped, controls.Invalid, "does not parse"},
		codeEdit{"", "for try", "exit 1; for try", bothTries, controls.Invalid, "cannot be told from a crash"},
		codeEdit{"", "Review it", "Read it", bothTries, controls.Invalid, "only a part of the run"},
		codeEdit{"gate.program.yaml", "src/gate.sh", "src/gone.sh", finishes, controls.Invalid, "gone.sh"},
		codeEdit{"gate.program.yaml", "[sh, src/gate.sh]", "[sh, -c, ship]", noShipping, controls.Caught, ""},
		codeEdit{"", "then ship", "then ship --force", swept, controls.Caught, "--force"},
		codeEdit{"", "then ship", "then ( ship --force", swept, controls.Invalid, "does not parse"},
	)
}

func TestAnEditThatBreaksANodeProgramIsNotCaught(t *testing.T) {
	tryEdits(t, "node", "gate.mjs", nodeGate, nil,
		codeEdit{"", `verdict === "yes"`, "verdict", noShipping, controls.Caught, ""},
		codeEdit{"", `verdict === "yes"`, "verdict ===", bothTries, controls.Invalid, "does not parse"},
		codeEdit{"", "node:child_process", "./absent.mjs", bothTries, controls.Invalid, "Cannot find module"},
		// The program hides the error, and ends with the very status and words that the scenario expects.
		codeEdit{"", `verdict === "yes"`, "verdikt", bothTries, controls.Invalid, "cannot be told from a crash"},
		codeEdit{"", `run("ship");`, "try { shipIt() } catch (e) { console.log(e.message) }", shipped, controls.Invalid, "shipIt is not defined"},
	)
}

func TestAnEditThatBreaksAPythonProgramIsNotCaught(t *testing.T) {
	tryEdits(t, "python3", "gate.py", pythonGate, nil,
		codeEdit{"", `verdict == "yes"`, "True", noShipping, controls.Caught, ""},
		codeEdit{"", "    if verdict", "  if verdict", bothTries, controls.Invalid, "does not parse"},
		codeEdit{"", `run("ship")`, "import shipping", finishes, controls.Invalid, "No module named"},
		codeEdit{"", `verdict == "yes"`, "approved", bothTries, controls.Invalid, "is not defined"},
	)
}

func TestAControlIsBuiltAnew(t *testing.T) {
	more := files{"keys": "build: [sh, src/build.sh]\n", "src/build.sh": "grep -q Review src/gate.in && cp src/gate.in made.sh\n", "src/gate.in": shellGate}
	tryEdits(t, "sh", "gate.sh", ". ./made.sh\n", more,
		codeEdit{"src/gate.in", `"$verdict" = yes`, "1", noShipping, controls.Caught, ""},
		codeEdit{"src/gate.in", "Review it.", "--force", swept, controls.Invalid, "the build failed"},
		codeEdit{"src/gate.in", "Review it.", "Read it.", finishes, controls.Invalid, "the build failed"},
	)
}

func TestAnEditChangesNothingElseInASource(t *testing.T) {
	more := files{
		"keys": "allow: [cat]\n", "src/task.md": "\uFEFFReview {it.\r\nTake care.\nNow.\r\n",
		"testdata/scripts/approved.txtar": "reply reviewer yes\nresult\nrun gate.program.yaml\n" +
			`expect -as as-saved '/\r\nTake .*\nNow/.test(turns[0].prompt)'` + "\n" + `expect -as no-variable '!turns[0].prompt.includes("$WORKER")'`,
	}
	tryEdits(t, "sh", "gate.sh", strings.Replace(shellGate, "Review it.", "$(cat src/task.md)", 1), more,
		codeEdit{"src/task.md", "care", "<If> {a b}", "{scenario: approved, check: as-saved}", controls.Survived, ""},
		codeEdit{"src/task.md", "care", "$WORKER", "{scenario: approved, check: no-variable}", controls.Caught, ""},
	)
}

func TestOnlyAViolationCatchesAnEditForAnInvariant(t *testing.T) {
	const asks = `printf 'Ship? (yes/no) '; read -r answer
if [ "$answer" = yes ]; then ship || :; fi
echo bye
`
	const approved, polite = "{check: approved}", "{check: polite}"
	more := files{
		"keys": `asks: '\(yes/no\) $'`,
		"claim": `  invariants:
  - {name: approved, doc: gate.program.yaml, holds: "!command || questions.at(-1)?.answer === 'yes'"}
  - {name: polite, doc: gate.program.yaml, holds: "!done || output.includes('bye')"}
`,
	}
	tryEdits(t, "sh", "gate.sh", asks, more,
		codeEdit{"", "= yes", "!= no", approved, controls.Caught, `answer = ""`},
		codeEdit{"", "echo bye", "echo ciao", polite, controls.Caught, "ciao"},
		codeEdit{"", "echo bye", "echo ciao", approved, controls.Survived, ""},
		// Each of these does break the rule, but only by breaking the script.
		codeEdit{"", `[ "$answer" = yes ]`, `! refused "$answer"`, approved, controls.Invalid, "not found"},
		codeEdit{"", "echo bye", "exit 3", polite, controls.Invalid, "cannot be told from a crash"},
		codeEdit{"", "printf", "set -e; greet; printf", approved, controls.Invalid, "not found"},
	)
}
