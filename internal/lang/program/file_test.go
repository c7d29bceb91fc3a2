package program

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
)

const start = "version: 1\ncommand: [sh, a.sh]\nsources: [a.sh]\n"

var faultyFiles = map[string]string{
	"":                                               "the file is empty",
	"version: 2\ncommand: [a]":                       "1:10: version: this rehearse reads version 1, not 2",
	"version: '1'\ncommand: [a]":                     "write version: 1, with no quotes",
	"version: 1":                                     `the key "command" is missing`,
	"version: 1\ncommand: node a.js":                 "write [node, a.js]",
	"version: 1\ncommand: []":                        "name a program",
	"version: 1\ncommand: [/opt/claude]":             "the real claude is never started",
	"version: 1\ncommand: [sh, a.sh]":                "2:15: a.sh is not copied for a run",
	"version: 1\ncommand: [a, '{props.x}']":          `there is no prop "x"`,
	start + "agent: {}":                              `did you mean "agents"`,
	start + "agents: {a/b: {}}":                      "cannot be named",
	start + "agents: {a: {cli: gemini}}":             "unknown value",
	start + "allow: [codex]":                         "always stood in for",
	start + "allow: [a]\ncommands: [a]":              "either stood in for or real",
	start + "commands: [../a]":                       "not the name of a command",
	start + "env: {OPENAI_BASE_URL: x}":              "rehearse sets OPENAI_BASE_URL",
	start + "asks: '('":                              "missing closing )",
	start + "mask: ['a*']":                           "no text at all",
	start + "timeout: 30":                            "positive duration",
	start + "bound: {turns: 0}":                      "at least 1",
	start + "links: [../x]":                          "leads outside the project",
	start + "links: [.]":                             "the program's own folder",
	"version: 1\ncommand: [a]\nsources: [/etc]":      "leads outside the project",
	"version: 1\ncommand: [a]\nsources: [b]":         "there is no b",
	start + "props: {n: {type: number, default: x}}": "does not meet",
}

func sourcesWith(text string) workflow.Sources {
	return workflow.Sources{FS: fstest.MapFS{"a.program.yaml": {Data: []byte(text)}, "a.sh": {}}}
}

func loadText(text string) (workflow.Workflow, error) {
	return New().Load(sourcesWith(text), "a.program.yaml")
}

func TestAFaultyFileSaysWhatIsWrong(t *testing.T) {
	for text, want := range faultyFiles {
		if _, err := loadText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	for text := range faultyFiles {
		f.Add(text)
	}
	f.Add(`version: 1
command: [sh, a.sh, '--n={props.n}', 5]
build: [make]
sources: [a.sh, '*.sh']
links: []
props: {n: {type: number, default: 1}}
env: {A: '{props.n}', B: true}
timeout: 1m
agents:
  a: &a {system: S, prompt: P, model: m, schema: s, tool: t, cli: claude}
  b: *a
commands: [git]
allow: [/bin/cat]
asks: '\? $'
answers: [y, 1]
mask: ['\d+']
bound: {changes: 0, turns: 3}
`)
	f.Fuzz(func(t *testing.T, text string) {
		w, err := loadText(text)
		if err != nil && !strings.HasPrefix(err.Error(), "a.program.yaml") {
			t.Errorf("the error has no place: %v", err)
		}
		problems := New().Lint(sourcesWith(text), "a.program.yaml")
		if fails := slices.ContainsFunc(problems, func(p workflow.Problem) bool { return p.Severity == workflow.SeverityError }); fails != (err != nil) {
			t.Errorf("lint finds %v, and loading %v", problems, err)
		}
		p, ok := w.(*Program)
		if ok && (len(p.Command) == 0 || p.Props() == nil || p.Timeout <= 0 || p.Bound.Turns < 1 || slices.Contains(p.Mask, nil)) {
			t.Error("it loaded, and cannot be run")
		}
	})
}

func TestTheManualsFilesParse(t *testing.T) {
	manual := string(testkit.Must(os.ReadFile("../../../docs/programs.md"))(t))
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Fatal("the manual shows no program file")
	}
	for _, block := range blocks {
		if problems := Parse(&source.File{Name: "manual", Text: block[1]}).Problems; len(problems) > 0 {
			t.Error(problems)
		}
	}
}

func TestNoSymbolicLinkLeadsOut(t *testing.T) {
	for key, name := range map[string]string{"sources: [src]": "src/out", "sources: [src/out/x]": "src/out/x", "links: [src/out]": "src/out"} {
		dir := testkit.WriteTree(t, map[string]string{"p/a.program.yaml": "version: 1\ncommand: [a]\n" + key, "p/src/a": "", "outside/x": ""})
		if err := os.Symlink(filepath.Join(dir, "outside"), filepath.Join(dir, "p/src/out")); err != nil {
			t.Skip(err)
		}
		_, err := New().Load(workflow.Sources{FS: source.NewTree(filepath.Join(dir, "p"))}, "a.program.yaml")
		if err == nil || !strings.Contains(err.Error(), name+" is a symbolic link that leads outside") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

// history spells messages by letters: small ones are the user's, and capitals the assistant's.
func history(letters string) (messages []modelapi.Message) {
	for _, letter := range letters {
		role := modelapi.User
		if letter < 'a' {
			role = modelapi.Assistant
		}
		messages = append(messages, modelapi.Message{Role: role, Text: string(letter)})
	}
	return messages
}

func TestATurnHoldsWhatIsNew(t *testing.T) {
	for _, test := range []struct{ before, request, fresh, history string }{
		{"aA", "aAb", "b", ""},
		{"aA aAb", "aAb", "b", ""}, // a retry
		{"a", "a", "a", ""},
		{"aA", "a", "a", "dropped 2 messages"},
		{"aA aAbB", "bBc", "c", "dropped messages 1 to 2 of 4"},
		{"aA aAbB", "aAc", "c", "dropped messages 3 to 4 of 4"},
		{"aA", "aXb", "aXb", "rewrote messages 1 to 2 of 2"},
		{"aA bB", "aAc", "c", "goes on from this agent's turn 1"},
	} {
		var c conversation
		for turn := range strings.FieldsSeq(test.before) {
			c.next(history(strings.TrimRight(turn, "AB")))
			c.add(history(turn))
		}
		if fresh, note := c.next(history(test.request)); !cmp.Equal(fresh, history(test.fresh)) || note != test.history {
			t.Errorf("%s, then %s: got %v and %q", test.before, test.request, fresh, note)
		}
	}
}

func TestTheLatestKnownPromptChoosesTheAgent(t *testing.T) {
	f := &File{Agents: []Agent{{Prompt: "w"}, {Prompt: "c"}, {}}}
	for letters, want := range map[string]int{"w": 0, "wAc": 1, "wAx": 0, "wAcBx": 1, "x": 2} {
		if got := AgentIndex(f.Agents, &modelapi.Request{Messages: history(letters)}); got != want {
			t.Errorf("%s goes to agent %d, want %d", letters, got, want)
		}
	}
}

func TestAnAgentThatMissesByABlankIsNamed(t *testing.T) {
	request := &modelapi.Request{System: "You plan.", Messages: []modelapi.Message{{Role: modelapi.User, Text: "Plan\nit."}}}
	for agents, want := range map[string]string{
		"{a: {system: You\u00a0plan}}":            `a would match but for the spaces or line ends in "You\u00a0plan".`,
		"\n  b:\n    prompt: |\n      Plan it.\n": `b would match but for the spaces or line ends in "Plan it.\n".`,
		"{c: {system: You code}}":                 `NAME: {system: "You plan."}`,
	} {
		file := Parse(&source.File{Name: "f", Text: start + "agents: " + agents})
		if got := (unmatchedError{file, request}).Error(); !strings.HasSuffix(got, want) {
			t.Errorf("%q: got %s", agents, got)
		}
	}
}
