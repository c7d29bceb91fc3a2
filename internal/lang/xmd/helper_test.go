package xmd_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// sources reads a root, main.md, followed by other files in txtar form. No file
// keeps its last newline, and ´ stands for a backtick.
func sources(archive string) workflow.Sources {
	files := fstest.MapFS{}
	for file := range strings.SplitSeq("main.md --\n"+strings.ReplaceAll(archive, "´", "`"), "\n-- ") {
		name, text, _ := strings.Cut(file, " --\n")
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return workflow.Sources{FS: files, Search: []string{"."}}
}

func load(t testing.TB, archive string) workflow.Forkable {
	t.Helper()
	w, err := xmd.New().Load(sources(archive), "main.md")
	if err != nil {
		t.Fatal(err)
	}
	return w.(workflow.Forkable)
}

// A world answers every effect from the request alone. An agent repeats what
// follows "say ", fails on "fail", and otherwise says who was asked what. The
// person answers with the question, and a command prints its source.
type world struct{ log *[]string }

func (world) Open(context.Context, providers.Config) error { return nil }

func (world) SelectAgent(_ context.Context, s providers.Selection) (string, error) {
	if s.Name == "absent" {
		return "", errors.New("no such agent")
	}
	if s.Name == "" {
		return "default", nil
	}
	return s.Name, nil
}

func (world) SelectSession(_ context.Context, s providers.Selection) (providers.Session, error) {
	return providers.Session{Name: s.Name}, nil
}

func (world) Prompt(_ context.Context, p providers.Prompt) (providers.Reply, error) {
	if text, ok := strings.CutPrefix(p.Text, "say "); ok {
		return providers.Reply{Text: text}, nil
	}
	if p.Text == "fail" {
		return providers.Reply{Text: "partial"}, errors.New("the turn broke")
	}
	return providers.Reply{Text: fmt.Sprintf("(%s/%s %s)", p.Agent, p.Session.Name, p.Text)}, nil
}

func (world) Ask(_ context.Context, q providers.Question) (providers.Answer, error) {
	if q.Message == "silence" {
		return providers.Answer{}, providers.Suspend("nobody answers")
	}
	return providers.Answer{JSON: q.Message}, nil
}

func (world) Run(ctx context.Context, c providers.Command) (providers.Result, error) {
	switch c.Args[2] {
	case "false\n":
		return providers.Result{ExitCode: 3, Stdout: "out", Stderr: "err"}, nil
	case "slow\n":
		return providers.Result{}, providers.ErrTimedOut
	case "hang\n":
		<-ctx.Done()
		return providers.Result{}, &providers.Halt{Err: ctx.Err()}
	}
	return providers.Result{Stdout: strings.Join(c.Args, " ")}, nil
}

func (w world) Start(_ context.Context, c providers.Command) (func() error, error) {
	return func() error {
		if w.log != nil {
			*w.log = append(*w.log, "stop "+strings.TrimSpace(c.Args[2]))
		}
		if c.Args[2] == "crash\n" {
			return errors.New("exit status 1")
		}
		return nil
	}, nil
}

func (w world) seam() *providers.Recorder {
	return &providers.Recorder{Host: providers.Host{Agents: w, Person: w, Shell: w, Files: providers.NewMemoryFiles("/project", nil)}}
}

// describe puts an outcome in one string: the output, then anything else.
func describe(o workflow.Outcome) string {
	text := o.Output
	if o.HasResult {
		text += "=> " + value.JSON(o.Result)
	}
	if f := o.Failure; f != nil {
		text += " !" + [...]string{"raised", "broken", "unbound", "over budget", "halted"}[f.Cause] + " " + f.Error()
	}
	return text
}

// An example is a document and how its run ends. In want, … matches any text.
type example struct{ name, archive, want string }

func check(t *testing.T, input workflow.Input, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			input.Seam = world{}.seam()
			got := describe(load(t, e.archive).Start(input).Run(t.Context()))
			if want := strings.ReplaceAll(e.want, "´", "`"); !like(got, want) {
				t.Errorf("got  %.2000q\nwant %q", got, want)
			}
		})
	}
}

func like(text, pattern string) bool {
	parts := strings.Split(pattern, "…")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, text, found = strings.Cut(text, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
