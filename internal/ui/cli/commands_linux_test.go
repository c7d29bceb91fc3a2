package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// A use is a command line for [awkwardProject], and what it does there.
type use struct {
	line   string
	status int
	// saves says where it must write a file to do its work, if anywhere.
	saves storage
	// needsNoRoom is set if that file is empty, or is only removed.
	needsNoRoom bool
	// quotes is set if it prints a reply, or other text that holds the escapes.
	quotes bool
}

// serves reports whether the command goes on until it is stopped.
func (u use) serves() bool { return u.line == "edit new.flow.yaml" }

type storage int

const (
	inProject storage = iota + 1
	inStateRoot
)

// The values of --agent. arguments keeps the words of each together.
const (
	scripted = "reviewer=rehearse+agent+testdata/scripts/review.txtar"
	failing  = "reviewer=rehearse+agent+failing.txtar"
	dying    = "reviewer=sh+die.sh"
)

// uses is what the tests of lost output, of storage and of escapes go through.
// Each line must print something. They run in this order, in one project.
var uses = []use{
	{line: "--help"},
	{line: "--version"},
	{line: "help test"},
	{line: "version"},
	{line: "completion bash"},
	{line: "completion fish"},
	{line: "completion powershell"},
	{line: "completion zsh"},
	{line: "verify receipt.json", status: exitFailed},
	{line: "verify receipt.json --json", status: exitFailed},
	{line: "verify receipt.json --junit old.txt", status: exitFailed, saves: inProject},
	{line: "verify receipt.json --rerun", status: exitFailed, saves: inProject},
	{line: "init new.md", saves: inProject},
	{line: "prove", status: exitFailed, saves: inProject, quotes: true},
	{line: "test -v testdata/scripts/review.txtar", quotes: true},
	{line: "test wrong.txtar", status: exitFailed, quotes: true},
	{line: "test wrong.txtar --json --annotations", status: exitFailed, quotes: true},
	{line: "test inner --update", saves: inProject},
	{line: "test testdata/scripts/review.txtar --junit old.txt", saves: inProject},
	{line: "test testdata/scripts/review.txtar --json --summary old.txt", saves: inProject},
	{line: "diff", quotes: true},
	{line: "diff --json", quotes: true},
	{line: "mutate review.md -v", status: exitFailed, quotes: true},
	{line: "mutate review.md --list", quotes: true},
	{line: "mutate review.md --suggest suggested", status: exitFailed, saves: inProject},
	{line: "mutate --controls --matrix old.txt", status: exitFailed, saves: inProject},
	{line: "mutate review.md --stryker old.txt", status: exitFailed, saves: inProject},
	{line: "explore new.md"},
	{line: "explore review.md --invariant !output.includes('\\u001b]0;title') --out found", status: exitFailed, saves: inProject, quotes: true},
	{line: "lint", status: exitFailed, quotes: true},
	{line: "lint --json", status: exitFailed, quotes: true},
	{line: "explain review.md", quotes: true},
	{line: "edit new.flow.yaml"},
	{line: "run -e text"},
	{line: "run review.md --raw --agent " + scripted, saves: inStateRoot, quotes: true},
	{line: "run review.md --json --agent " + failing, status: exitFailed, saves: inStateRoot, quotes: true},
	{line: "run review.md --json --agent " + dying, status: exitFailed, saves: inStateRoot, quotes: true},
	{line: "resume done", quotes: true},
	{line: "resume waiting --json", status: exitUnfinished, quotes: true},
	{line: `resume answerable --answer {"decision":"approve"}`, saves: inStateRoot},
	{line: "runs"},
	{line: "runs list --json", quotes: true},
	{line: "runs show waiting", quotes: true},
	{line: "runs stop waiting", saves: inStateRoot, needsNoRoom: true},
	{line: "runs start stopped", saves: inStateRoot, needsNoRoom: true},
	{line: "runs export done --name kept --force", saves: inProject},
	{line: "agent testdata/scripts/review.txtar", quotes: true},
	{line: "probe", saves: inProject},
	{line: "probe --adapter sh+die.sh", status: exitFailed, saves: inProject, quotes: true},
}

func TestEveryCommandHasAUse(t *testing.T) {
	root := (&app{}).rootCommand()
	used := map[*cobra.Command]bool{}
	for _, u := range uses {
		cmd, _, err := root.Find(arguments(u.line))
		testkit.Check(t, err)
		used[cmd] = true
	}
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		// By itself, completion only asks for a shell.
		if !used[cmd] && cmd.Name() != "completion" {
			t.Errorf("add %q to uses, so that it meets a full disk, a closed pipe and escapes", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(root)
}
