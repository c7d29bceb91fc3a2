package rerun

import (
	"strings"
	"testing"
)

func TestLinesForAQuestion(t *testing.T) {
	for question, want := range map[string]string{
		"Delete it? (yes/no) ": "yes no",
		"Proceed? [y/N] ":      "y n",
		"Proceed? [N/y]: ":     "y n",
		"Proceed (Y/N)? ":      "Y N",
		"Delete (old/stale) files? (no, yes, always) ":  "yes no always",
		"Run rm(a, b)? [reject|approve|edit] ":          "approve reject edit",
		"[r]eject, [a]pprove or [s]kip? ":               "a r s",
		"Ship it? yes/no: ":                             "yes no",
		"Do you approve or reject? ":                    "approve reject",
		"Type 'ship' to confirm: ":                      "ship no",
		"Type DELETE to go on: ":                        "DELETE no",
		"Enter 'no' to stop, or \"yes\" to go on> ":     "yes no",
		"What now?\n  1) Retry\n  2) Give up\nChoice: ": "1 2",
		"1) approve 2) edit 3) reject\nChoice: ":        "1 2 3",
		"[1] Keep  [2] Drop\n> ":                        "1 2",
		"It has 2. Or 3. Go on? ":                       "yes no",
		"Which one (keep or drop)? ":                    "keep drop",
		"Remove src/main? ":                             "yes no",
		"Continuer ? (oui/non) ":                        "oui non",
		"Earlier (a/b) was asked.\nContinue? ":          "yes no",
	} {
		if got := strings.Join(linesFor(question, nil), " "); got != want {
			t.Errorf("%q: got %s, want %s", question, got, want)
		}
	}
	for _, c := range [][3]string{{"Name: ", "Ada", "Ada yes no"}, {"Go? ", "nope ok", "yes nope ok no"}, {"Go? (y/n) ", "yes", "y n yes"}} {
		if got := strings.Join(linesFor(c[0], strings.Fields(c[1])), " "); got != c[2] {
			t.Errorf("%q with %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWordsThatAPromptAsksFor(t *testing.T) {
	for prompt, want := range map[string]string{
		"You sort tickets. Say urgent or routine.":                               "urgent|routine",
		"Answer ONLY with APPROVED or CHANGES NEEDED.":                           "APPROVED|CHANGES NEEDED",
		"When all is done, reply with <promise>COMPLETE</promise>.":              "<promise>COMPLETE</promise>",
		"End your review with the line VERDICT: PASS or VERDICT: FAIL.":          "VERDICT: PASS|VERDICT: FAIL",
		`If it's fine, respond "looks good". Otherwise say what's amiss`:         "looks good",
		"Classify it. Reply with one word: bug, feature, or question":            "bug|feature|question",
		"Pick the target: staging or production":                                 "staging|production",
		"Classify the HTTP error as one of: client, server, network.":            "client|server|network",
		"Is this mail spam or ham?":                                              "spam|ham",
		"Rate the essay from 1 to 10.":                                           "1|10",
		"Give it a score (0-100).":                                               "0|100",
		"If all pass, reply with:\n<promise>COMPLETE</promise>\n\nKeep CI green": "<promise>COMPLETE</promise>",
		"When done, **output:**\n\n```text\nALL_DONE\n```":                       "ALL_DONE",
		"Answer with one of:\n- SHIP, if it works.\n- REVISE\nThe CI is red.":    "SHIP|REVISE",
		"Say urgent or routine:\nThe site is down":                               "urgent|routine",
		"Write AA, BB, CC, DD, EE, FF. Then say <done>YES</done>.":               "<done>YES</done>|AA|BB|CC|DD|EE",
		`If so, only include the exact phrase "ALL_DONE" in your response.`:      "ALL_DONE",
		"Mind the CI. Your final message must contain LGTM.":                     "LGTM",
		"Emit TASK_DONE when the tests pass.":                                    "TASK_DONE",
		"The CI for the SDK is red. Summarise why.":                              "",
	} {
		if got := strings.Join(speltIn([]string{prompt}), "|"); got != want {
			t.Errorf("%q: got %s, want %s", prompt, got, want)
		}
	}
}

func TestObjectsThatAPromptSketches(t *testing.T) {
	for prompt, want := range map[string]string{
		`Reply with JSON: {"ok": true|false, "why": "one, short line"}`: `{"ok":{"type":"boolean"},"why":{"type":"string"}}`,
		`Return {"score": <1-10>, "issues": ["..."]}`:                   `{"score":{"type":"integer","minimum":1,"maximum":10},"issues":{"type":"array","items":{"type":"string"}}}`,
		`Answer as {verdict: "go|stop"}`:                                `{"verdict":{"enum":["go","stop"]}}`,
		`Here is the config: {"debug": true}`:                           "",
	} {
		if got := sketchedIn([]string{prompt}); got != want {
			t.Errorf("%q: got %s, want %s", prompt, got, want)
		}
	}
}
