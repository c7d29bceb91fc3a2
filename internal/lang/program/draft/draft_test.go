package draft

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang/program"
	"github.com/rehearse/rehearse/internal/lang/program/modelapi"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// start drafts a command in the folder app of some files. It need not be installed.
func start(t *testing.T, files map[string]string, command ...string) *Draft {
	t.Helper()
	root := testkit.WriteTree(t, files)
	if command[0] != "go" {
		bin := testkit.WriteTree(t, nil)
		for _, name := range []string{"node", "python"} {
			testkit.Check(t, os.WriteFile(filepath.Join(bin, name), nil, 0o755))
		}
		t.Setenv("PATH", bin)
	}
	d, err := New(t.Context(), program.New(), workflow.Invocation{Dir: filepath.Join(root, "app"), Command: command})
	testkit.Check(t, err)
	return d
}

func TestAFileListsWhatTheProgramNames(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs go, and commands with no ending")
	}
	for name, test := range map[string]struct {
		command, want string
		files         map[string]string
	}{
		"modules, prompts and packages above": {
			"node app.mjs in.txt", "command: [node, app.mjs, in.txt]\nsources: [app.mjs, package.json, queue.cjs, lib, prompts, in.txt]\nlinks: [../node_modules]",
			map[string]string{
				"app/app.mjs":      "import './lib'; import x from '@scope/sdk/sub'\n// see unused.md\nread(`prompts/${n}.md`); writeFileSync('report.md'); load('.env', 'key.txt')",
				"app/lib/index.js": "require('../queue'); require('../secrets.js')", "app/queue.cjs": "", "app/secrets.js": "", "app/package.json": "{}",
				"app/prompts/a.md": "", "app/in.txt": "", "app/report.md": "", "app/unused.md": "", "app/.env": "",
				"app/key.txt": "-----BEGIN RSA PRIVATE KEY-----", "node_modules/@scope/sdk/index.js": "",
			},
		},
		"packages above that it does not use": {
			"node app.mjs", "command: [node, app.mjs]\nsources: [app.mjs]",
			map[string]string{"app/app.mjs": "import 'node:fs'", "node_modules/sdk/index.js": "", "package.json": "{}"},
		},
		"a Python module with its environment": {
			"python -m bot", "command: [./.venv/bin/python, -m, bot]\nsources: [src/bot, src/bot/conversation.py]\nlinks: [.venv]\nenv:\n  PYTHONPATH: src",
			map[string]string{"app/src/bot/__main__.py": "", "app/src/bot/conversation.py": "", "app/src/bot/credentials.py": "", "app/.venv/pyvenv.cfg": "", "app/.venv/bin/python": ""},
		},
		"a Python script": {
			"python tools/run.py", "command: [python, tools/run.py]\nsources: [tools/run.py, tools/llm.py, prompts]",
			map[string]string{"app/tools/run.py": "import os, llm as m", "app/tools/llm.py": `P = Path(__file__).parent.parent / "prompts"`, "app/tools/other.py": "", "app/prompts/a.txt": ""},
		},
		"secrets and what looks like YAML or a prop": {
			"A=no GH_TOKEN=t OPENAI_API_KEY=k node --env-file=.env app.mjs --api-key k 7 a:b,#c {props.x}",
			`command: [node, app.mjs, --api-key, made-up-secret, '7', 'a:b,#c', '\{props.x}']` + "\nsources: [app.mjs]\nenv:\n  A: 'no'\n  GH_TOKEN: made-up-secret",
			map[string]string{"app/app.mjs": "", "app/.env": ""},
		},
		"go run": {
			"go run -tags x ./cmd/bot -v", "build: [go, build, -trimpath, -buildvcs=false, -tags, x, -o, bot.exe, ./cmd/bot]\ncommand: [./bot.exe, -v]\nsources: [go.mod, llm/llm.go, llm/system.txt, cmd/bot/main.go]",
			map[string]string{
				"app/go.mod": "module m\ngo 1.22", "app/cmd/bot/main.go": "package main\nimport _ \"m/llm\"\nfunc main() {}", "app/other/other.go": "package other",
				"app/llm/llm.go": "package llm\nimport _ \"embed\"\n//go:embed system.txt\nvar S string", "app/llm/system.txt": "", "app/llm/llm_test.go": "package llm",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := start(t, test.files, strings.Fields(test.command)...).Text()
			if diff := cmp.Diff("version: 1\n"+test.want+"\n", text); diff != "" {
				t.Error(diff)
			}
			testkit.Check(t, program.Parse(&source.File{Name: "a.program.yaml", Text: text}).Err())
		})
	}
}

func TestAFileThatARunMissesIsAddedUnlessItIsPrivate(t *testing.T) {
	d := start(t, map[string]string{"app/app.mjs": "", "app/step1.md": "", "app/id_rsa": ""}, "sh", "-c", "true")
	for file, want := range map[string]bool{"step1.md": true, "id_rsa": false, "absent.md": false} {
		if got := d.supply("ENOENT: no such file or directory, open '" + workflow.WorkDir + "/" + file + "'"); got != want || strings.Contains(d.Text(), file) != want {
			t.Errorf("%s: added is %v:\n%s", file, got, d.Text())
		}
	}
}

func textOf(code string, language language) *text {
	t := new(text)
	t.add("code", code, language)
	return t
}

func TestAgentsAreToldApart(t *testing.T) {
	code := textOf(`"You are a helpful assistant." "You are a release manager. Today is ${d}" "Plan this: ${x}" "Review this: ${x}" ["Refund please", "Site is down"] "Sit on the panel. Your focus is ${area}." ["security", "style", "Monday"]`, javaScript)
	ask := func(system, prompt string, tools ...string) *modelapi.Request {
		return &modelapi.Request{
			System: system, Messages: []modelapi.Message{{Role: modelapi.User, Text: prompt}},
			Tools: lists.Map(tools, func(name string) modelapi.Tool { return modelapi.Tool{Name: name} }),
		}
	}
	shaped := func(name string) *modelapi.Request { return &modelapi.Request{Schema: &modelapi.Schema{Name: name}} }
	const helpful = "You are a helpful assistant."
	for want, requests := range map[string][]*modelapi.Request{
		"release-manager: system: You are a release manager": {
			ask("You are a release manager. Today is Monday", "Refund please"), ask("You are a release manager. Today is Friday", "Site is down"),
		},
		"planner: prompt: 'Plan this:'; reviewer: prompt: 'Review this:'":              {ask(helpful, "Plan this: a"), ask(helpful, "Review this: b"), ask(helpful, "Plan this: c")},
		"reviewer: prompt: 'Review this:'; assistant: system: " + helpful[:27]:         {ask(helpful, "Site is down"), ask(helpful, "Review this: b")},
		"security: system: Your focus is security; style: system: Your focus is style": {ask("Sit on the panel. Your focus is security.", "x"), ask("Sit on the panel. Your focus is style.", "x")},
		"verdict: schema: verdict; title: schema: Title":                               {shaped("verdict"), shaped("Title")},
		"look-up-2: tool: refund; look-up: tool: look_up":                              {ask("", "x", "look_up"), ask("", "x", "look_up", "refund")},
		"claude: cli: claude; codex: cli: codex":                                       {{API: modelapi.Claude}, {API: modelapi.Codex}},
		"router: system: Route each request to a team; assistant: model: small-model":  {ask("Route each request to a team\nat 10:42", "x"), {Model: "small-model"}},
	} {
		all := agents{text: code}
		names := lists.Map(requests, func(r *modelapi.Request) string { return all.of(r).name })
		entries := all.entries()
		if got := strings.Join(lists.Map(entries, func(a program.Agent) string { return a.Name + ": " + strings.Join(keysOf(a), ", ") }), "; "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		for i, r := range requests {
			if at := program.AgentIndex(entries, r); at < 0 || entries[at].Name != names[i] {
				t.Errorf("%s: request %d is %s's, and the file gives it to entry %d", want, i, names[i], at)
			}
		}
	}
}

func TestAQuestionsPatternLeavesOutWhatVaries(t *testing.T) {
	for want, printed := range map[string][]string{
		`\[y/N\]: $`:        {"Delete a.txt [y/N]: ", ""},
		`\(yes/no\)$`:       {"a reply with no line end", "Go on? (yes/no)\n"},
		`\? $`:              {"Delete branch-17? ", "warning: old\n"},
		`name: \x{1b}\[0m$`: {"\x1b[1mYour name: \x1b[0m", ""},
		`continue\.\.\.$`:   {"Press enter to continue...", ""},
	} {
		q := questions{text: textOf("Your name: \x1b[0m, Press enter to continue...", shell)}
		if q.add(printed); q.pattern() != want {
			t.Errorf("%q: got %s, want %s", printed, q.pattern(), want)
		}
	}
}

func TestCommandsAreFoundInCodeAndInComplaints(t *testing.T) {
	c := commands{real: []string{"node"}}
	c.read(textOf("log() { echo; }\nif [ -n \"$(jq . x)\" ]; then log; cd x && exec gh pr; claude -p x | env; node x; fi", shell))
	c.read(textOf(`execFileSync("notify", []); subprocess.run(["git", "log"]); /x/.exec("text"); run("tracker", id)`, javaScript))
	if got, want := c.listed(), []string{"gh", "git", "jq", "notify"}; !slices.Equal(got, want) || !slices.Contains(c.possible(), "tracker") {
		t.Errorf("listed %q, want %q; possible %q", got, want, c.possible())
	}
	got := notFound("sh: 1: a: not found\nError: spawnSync b ENOENT\nexec: \"c\": executable file not found in $PATH\nin _execute_child\nNo such file or directory: 'd'\nNo such file or directory: 'e.txt'")
	if want := []string{"a", "b", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func prompted(text string) *trace.Trace {
	return &trace.Trace{Entries: []trace.Entry{{Kind: trace.Turn, Request: text}}}
}

func TestTodayIsMaskedOnAnyDay(t *testing.T) {
	today, later := time.Date(2031, 3, 9, 14, 5, 6, 0, time.UTC), time.Date(2032, 11, 23, 9, 59, 0, 0, time.UTC)
	const constant = "Use gpt-2031-01-20 on order 1234567890, due 1999-12-31. "
	for _, layout := range []string{
		time.DateOnly, time.RFC3339, time.UnixDate, time.RFC1123, time.Kitchen, "1/2/2006", "02.01.2006", "Monday, January 2, 2006", "2 January 2006", "20060102-150405", "2006",
	} {
		m := masks{text: textOf(constant, shell)}
		say := func(now time.Time) string { return constant + "Today is " + now.Format(layout) + "." }
		m.recognise(prompted(say(today)), today)
		if got := m.apply(say(today)); got != m.apply(say(later)) || !strings.HasPrefix(got, constant) {
			t.Errorf("%s: %q and %q, by %q", layout, got, m.apply(say(later)), m.patterns)
		}
	}
}

func TestWhatDiffersBetweenRunsIsMaskedUnlessItIsTheAuthors(t *testing.T) {
	for _, runs := range [][3]string{
		{"job k3j2h4kq9x done", "job kz81mmq0a1b done", "job 9a8s7d6fg done"},
		{"got 0.25 of 3", "got 0.2 of 3", "got 17 of 3"},
		{"a1b2c3 is ready", "ffe012 is ready", "123456 is ready"},
	} {
		m := masks{text: new(text)}
		if !m.compare(prompted(runs[0]), prompted(runs[1]), true) || m.apply(runs[2]) != m.apply(runs[0]) || !regexp.MustCompile(`done|of 3|ready`).MatchString(m.apply(runs[0])) {
			t.Errorf("%q gave %q", runs, m.patterns)
		}
	}
	m := masks{text: textOf(`pick("approve", "reject")`, python)}
	if m.compare(prompted("I approve"), prompted("I reject"), true) {
		t.Errorf("a choice of the program's own is hidden by %q", m.patterns)
	}
	a, b := prompted("x"), prompted("x")
	a.Entries[0].Response, a.Outcome.Output, b.Outcome.Output = "other", "said k3j2h4", "said z81mmq"
	if m.compare(a, b, true) {
		t.Errorf("what follows from another reply is hidden by %q", m.patterns)
	}
}
