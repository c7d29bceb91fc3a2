package lang

import (
	"maps"

	"github.com/rehearse/rehearse/internal/lang/xmd/lint"
)

// Rules says what each rule of lint finds, in any of the formats.
func Rules() map[string]string {
	rules := maps.Clone(yamlRules)
	rules["load"] = "a Markdown file or front matter that cannot be read"
	for _, a := range lint.Analyzers() {
		if inGraphs, shared := rules[a.Name]; shared {
			a.Doc += "; in a step graph, " + inGraphs
		}
		rules[a.Name] = a.Doc
	}
	return rules
}

// yamlRules are those of step graphs and program files, whose parsers apply them.
var yamlRules = map[string]string{
	"file-name":              "a YAML file not named *.flow.yaml or *.program.yaml",
	"syntax":                 "a file that is not valid YAML",
	"version":                "a version other than 1",
	"unknown-key":            "a key that rehearse does not have",
	"unsupported-option":     "an option of other tools that rehearse does not have",
	"missing-key":            "a required key that is missing or empty",
	"missing-otherwise":      "a decision with no route for when no rule matches",
	"missing-at-limit":       "a repeat with no route for when its limit is reached",
	"bad-value":              "a value that its key does not allow",
	"bad-schema":             "an invalid JSON Schema",
	"too-large":              "a graph beyond the limits",
	"dangling-target":        "a route to a step that does not exist",
	"unbounded-cycle":        "a cycle that nothing bounds",
	"duplicate-repeat":       "two repeats with the same returnTo",
	"unknown-field":          "a field that is not declared",
	"field-not-upstream":     "a field whose step cannot run earlier",
	"prompt-file":            "a promptFile that is missing, empty or outside the project",
	"wrong-type":             "an operator or value that does not suit the field",
	"no-report":              "extract or corrections on a step with no report",
	"session-taken":          "a session name that clashes with the numbering of freshSession",
	"field-in-session":       "a session name that contains a field",
	"text-as-code":           "a field that a check could run as code",
	"field-may-not-have-run": "a field that is absent on some path",
	"shadowed-rule":          "a rule that an earlier one always beats",
	"impossible-rule":        "a rule that can never match",
	"unreachable-step":       "a step that no route reaches",
	"not-a-repeat":           "a returnTo that never leads back",
	"limit-ends-well":        "an atLimit that leads straight to an end that exits 0",
	"never-restarted":        "a per that shares no loop with its repeat",
	"not-interpolated":       "{name} where a field was probably meant",
	"no-shell":               "a command that contains its arguments",
	"program-sources":        "a file that a program needs and that is missing or is not copied",
	"unreachable-agent":      "an agent of a program that an earlier one always hides",
}
