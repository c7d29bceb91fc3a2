//go:build unix

package harness_test

import (
	"testing"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func TestAProgramsBoundedInvariantPasses(t *testing.T) {
	harness.Run(t, testkit.WriteTree(t, map[string]string{
		"ship.program.yaml":         "version: 1\ncommand: [sh, -c, 'check && ship']\ncommands: [check, ship]\n",
		"testdata/scripts/ok.txtar": "result -times 2\nrun ship.program.yaml\nexpect 'commands.length === 2'\n",
		"rehearse.yaml": `version: 1
claims:
  - id: gate
    says: Only what passes the check is shipped.
    invariants: [{name: checked, doc: ship.program.yaml, holds: "command?.name !== 'ship' || commands[0].exitCode === 0"}]
`,
	}))
}
