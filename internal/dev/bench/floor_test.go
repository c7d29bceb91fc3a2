package bench

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

const verdictSchema = `{
  "type": "object",
  "properties": {
    "passed": { "type": "boolean" },
    "review": { "type": "string" },
    "revisionPrompt": { "type": "string" }
  },
  "required": ["passed", "review", "revisionPrompt"],
  "additionalProperties": false
}`

const assessmentSchema = `{
  "type": "object",
  "properties": {
    "requiresUser": { "type": "boolean" },
    "assessment": { "type": "string" },
    "question": { "type": "string" },
    "options": { "type": "array", "items": { "type": "string" } },
    "recommendation": { "type": "string" }
  },
  "required": ["requiresUser", "assessment", "question", "options", "recommendation"],
  "additionalProperties": false
}`

// A floor does what Planning.md does when every verdict fails, with no
// interpreter: it builds the twenty prompts, parses and validates the ten JSON
// replies, and writes all of it down.
type floor struct {
	verdict, assessment *jsonschema.Schema
}

type turn struct{ conversation, prompt, reply string }

func newFloor(tb testing.TB) *floor {
	tb.Helper()
	compile := func(text string) *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		compiler.DefaultDraft(jsonschema.Draft7)
		var schema any
		testkit.Check(tb, json.Unmarshal([]byte(text), &schema))
		testkit.Check(tb, compiler.AddResource("mem:///schema", schema))
		compiled, err := compiler.Compile("mem:///schema")
		testkit.Check(tb, err)
		return compiled
	}
	return &floor{compile(verdictSchema), compile(assessmentSchema)}
}

func parse(schema *jsonschema.Schema, reply string) (map[string]any, error) {
	var fields map[string]any
	if err := json.Unmarshal([]byte(reply), &fields); err != nil {
		return nil, err
	}
	return fields, schema.Validate(fields)
}

func (f *floor) run(p *planningProps, rounds []round) ([]turn, error) {
	const contract = "\n\nReply with nothing but JSON that fits this schema:\n\n"
	turns := make([]turn, 0, 4*len(rounds))
	for _, r := range rounds {
		brief := "\n## Project rules\n" + p.Instructions + "\n## Handoff\n\n" + p.Handoff +
			"\n\nCheckpoint: " + p.Checkpoint.Assessment + "\nDecision: " + p.Checkpoint.Response + "\nReason: " + p.Checkpoint.Rationale
		turns = append(turns, turn{"claude/implementor", brief + `

## Your task

Test the handoff's theory against the text above, which is all that you have.
Then write the whole plan: the steps, how each is checked, and what you could
not find out.
`, r.plan}, turn{"codex/planner", brief + "\n\n## Plan\n\n" + r.plan + `

## Your task

Look for the ways in which this plan fails the handoff or breaks the rules. If
it does not pass, say in the revision prompt what its author must change.` + contract + verdictSchema + "\n", r.verdict})

		verdict, err := parse(f.verdict, r.verdict)
		if err != nil {
			return nil, err
		}
		passed, review, changes := verdict["passed"].(bool), verdict["review"].(string), verdict["revisionPrompt"].(string)
		turns = append(turns, turn{"codex/user-checkpoint", "\nThe next step is to act on this review of the plan.\n\n## Plan\n\n" + r.plan +
			"\n\n## Review\n\nPassed: " + strconv.FormatBool(passed) + "\nFindings: " + review + "\nChanges asked for: " + changes + `

## Your task

Does this step hold a choice that a person should make? Scope, behaviour, risk
and anything hard to undo are theirs to decide. When in doubt, ask them. Offer
options and a recommendation, and leave the deciding to them.` + contract + assessmentSchema + "\n", r.assessment})

		assessment, err := parse(f.assessment, r.assessment)
		if err != nil {
			return nil, err
		}
		if passed || assessment["requiresUser"].(bool) {
			break
		}
		turns = append(turns, turn{"claude/implementor", "\nYour plan did not pass its review.\n\n" + review + "\n\n## What to change\n\n" + changes +
			"\n\nCheckpoint: " + assessment["assessment"].(string) +
			"\nDecision: continue\nReason: The assessment found nothing for a person to decide.\n", r.revision})
	}
	return turns, nil
}

// render appends the turns, with their text behind a margin.
func render(out []byte, turns []turn) []byte {
	section := func(label, text string) {
		out = append(out, label...)
		for line := range strings.SplitSeq(text, "\n") {
			out = append(append(append(out, "  | "...), line...), '\n')
		}
	}
	for i, t := range turns {
		out = strconv.AppendInt(append(out, "turn "...), int64(i+1), 10)
		out = append(append(out, ' '), t.conversation...)
		section("\n  prompt\n", t.prompt)
		section("  reply\n", t.reply)
	}
	return out
}
