// Package prooftest gives tests a small project whose proof passes.
package prooftest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// The project's files that tests most often edit.
const (
	Document = "flows/review.md"
	Approved = "testdata/scripts/approved.txtar"
	Rejected = "testdata/scripts/rejected.txtar"
)

const projectFile = `version: 1
workflows: [flows]
claims:
  - id: reviewed
    says: Nothing ships without a review.
    scenarios: [approved, rejected]
    forbid: [Agent.AddDir]
    invariants:
      - name: ships-if-ok
        doc: review.md
        holds: "turn?.session !== 'ship' || said('codex/review').ok"
    controls:
      - name: always-ship
        file: review.md
        replace: "{verdict.ok}"
        with: "{true}"
        fails: {scenario: rejected, check: turns}
      - name: hide-the-draft
        file: review.md
        replace: "{draft}"
        with: ""
        fails: {scenario: approved, check: sees-draft}
`

const document = `<Prompt agent="claude" session="author" as="draft" throwOnError>Write it.</Prompt>
<Prompt agent="codex" session="review" as="reply" throwOnError>Review: {draft}</Prompt>
<Parse schema={{type: "object", properties: {ok: {enum: [true, false]}}}} as="verdict">{reply}</Parse>
<If condition={verdict.ok}>
<Prompt agent="claude" session="ship" throwOnError>Ship it.</Prompt>
</If>
<Output>Done.</Output>
`

const approved = `# An approved draft ships.
reply claude/author 'The draft.'
reply codex/review '{"ok":true}'
reply claude/ship 'Shipped.'
run review.md
expect -as sees-draft 'turns[1].prompt.includes("The draft.")'
golden
`

const rejected = `# A rejected draft stays.
reply claude/author 'Another draft.'
reply codex/review '{"ok":false}'
run review.md
turns claude/author codex/review
golden
`

const outages = `# Any failed turn ends the run.
reply -fail claude/author 'Down.'
! run review.md
expect 'error === "the turn failed"'
reply claude/author 'A draft.'
reply -fail codex/review 'Down.'
! run review.md
expect 'error === "the turn failed"'
reply claude/author 'A draft.'
reply codex/review '{"ok":true}'
reply -fail claude/ship 'Down.'
! run review.md
expect 'error === "the turn failed" && output === ""'
`

func refusal(reply string) string {
	return "reply claude/author 'A draft.'\nreply codex/review '" + reply + "'\nreply -spare claude/ship 'Shipped.'\n! run review.md\n"
}

// A Project is a folder that holds the project.
type Project struct {
	Root string
	t    testing.TB
}

// New writes the project and its goldens.
func New(t testing.TB) *Project {
	t.Helper()
	p := &Project{t: t, Root: testkit.WriteTree(t, map[string]string{
		project.FileName: projectFile, Document: document, Approved: approved, Rejected: rejected,
		"testdata/scripts/outages.txtar":    outages,
		"testdata/scripts/no-object.txtar":  refusal("7"),
		"testdata/scripts/no-boolean.txtar": refusal(`{"ok":"yes"}`),
	})}
	p.Update()
	return p
}

// Path returns the path of a file.
func (p *Project) Path(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Write writes a file.
func (p *Project) Write(name, text string) {
	p.t.Helper()
	testkit.Check(p.t, errors.Join(os.MkdirAll(filepath.Dir(p.Path(name)), 0o777), os.WriteFile(p.Path(name), []byte(text), 0o666)))
}

// Read returns a file's text.
func (p *Project) Read(name string) string {
	p.t.Helper()
	return string(testkit.Must(os.ReadFile(p.Path(name)))(p.t))
}

// Remove removes a file or a folder.
func (p *Project) Remove(name string) { testkit.Check(p.t, os.RemoveAll(p.Path(name))) }

// Replace edits a file, which must hold the old text.
func (p *Project) Replace(name, old, with string) {
	p.t.Helper()
	text := p.Read(name)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s does not hold %q", name, old)
	}
	p.Write(name, strings.Replace(text, old, with, 1))
}

// Configure adds lines to the project file.
func (p *Project) Configure(lines string) { p.Replace(project.FileName, "claims:", lines+"\nclaims:") }

// Open opens the project afresh.
func (p *Project) Open() *project.Project {
	p.t.Helper()
	return testkit.Must(project.Open(p.Root))(p.t)
}

// Update writes the goldens.
func (p *Project) Update() {
	p.t.Helper()
	s := testkit.Must(suite.Load(p.Open(), lang.New()))(p.t)
	testkit.Must(s.Run(p.t.Context(), suite.Options{Update: true}))(p.t)
}

// Commit puts everything in a new git repository.
func (p *Project) Commit() {
	p.t.Helper()
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm base"} {
		cmd := exec.CommandContext(p.t.Context(), testkit.NeedProgram(p.t, "git"), strings.Fields(args)...)
		cmd.Dir = p.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			p.t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}

// Prove proves the project. Each tweak may change the default options.
func (p *Project) Prove(ctx context.Context, tweaks ...func(*proof.Options)) *proof.Proof {
	p.t.Helper()
	options := proof.Options{Language: lang.New(), MinScore: 100, Environ: os.Environ()}
	for _, tweak := range tweaks {
		tweak(&options)
	}
	return testkit.Must(proof.Prove(ctx, p.Open(), options))(p.t)
}

// Search lists the files under a folder that hold some text.
func Search(t testing.TB, dir, text string) (found []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(string(data), text) {
			found = append(found, path)
		}
		return err
	})
	testkit.Check(t, err)
	return found
}
