package repair_test

import (
	"os/exec"
	"runtime"
	"testing"
)

const triage = `version: 1
command:
  - sh
  - -c
  - |
    ask() { curl -s "$OPENAI_BASE_URL/chat/completions" -d "{\"model\":\"m\",\"messages\":[{\"role\":\"user\",\"content\":\"$1\"}]$2}" >/dev/null; }
    ask 'Help the customer' ',"tools":[{"type":"function","function":{"name":"close","parameters":{"type":"object","required":["id"],"properties":{"why":{"const":"done"}}}}}]'
    : more
agents:
  judge: {cli: claude}
  help: {}
allow: [curl]
asks: '\(y/n\) $'
`

func TestAProgramsRepliesFollowIt(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the program needs sh and curl")
	}
	const (
		calls = "reply -call close help '{\"id\":1}'\n# And the other.\nreply -also -call close help '{\"id\":2}'\n"
		run   = "run W\ngolden\n"
	)
	checkAll(t, []example{
		{
			name: "a new turn with a schema, and a question", workflow: triage, script: calls + run,
			edit: []string{": more", `claude -p Judge --json-schema '{"$schema":"https://json-schema.org/draft/2020-12/schema","x-order":1,"type":"object","required":["ok"],"properties":{"ok":{"const":true}}}' </dev/null; printf 'Sure? (y/n) '; read line`},
			want: calls + "reply judge '{\"ok\":true}'\nanswer 'y'\n" + run,
		},
		{
			name: "a renamed agent, whose tool needs more", workflow: triage, script: calls + run,
			edit: []string{"help: {}", "desk: {}", `["id"]`, `["id","why"]`},
			want: "reply -call close desk '{\"id\":1,\"why\":\"done\"}'\n# And the other.\nreply -also -call close desk '{\"id\":2,\"why\":\"done\"}'\n" + run,
		},
		{name: "a dropped turn", workflow: triage, script: calls + run, edit: []string{"ask 'Help", ": 'Help"}, want: run},
		{name: "a tool that is gone", workflow: triage, script: calls + run, edit: []string{`"close"`, `"shut"`}, reason: "no longer on offer"},
	})
}
