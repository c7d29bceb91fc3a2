package acp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/providers"
)

func warningsOf(p *Provider) *strings.Builder {
	var all strings.Builder
	p.Warn = func(err error) { all.WriteString(err.Error() + "\n") }
	return &all
}

func TestMessagesAreJoinedUnlessTheLastIsAskedFor(t *testing.T) {
	for _, prompt := range []string{"named messages", "unnamed messages"} {
		for last, want := range map[bool]string{false: "I will look.{}", true: "{}"} {
			reply, err := fake(t, "plain").Prompt(t.Context(), Turn{Agent: "a", Request: Request{Text: prompt}, LastMessage: last})
			if err != nil || reply.Text != want || reply.Messages != 2 {
				t.Errorf("%s, last %t: got %+v, %v", prompt, last, reply, err)
			}
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ mode, prompt, want string }{
		{"modes", "hello", ""},
		{"modes", "named messages", "agent a: it notes: Unknown model\n"},
		{"modes", "nothing", "agent a: its turn ended with no text\n"},
		{"modes", "edit", "agent a: it was refused \"Edit\", since it is not granted the workspace\n"},
		{"plain", "hello", "agent a: it offers no mode in which it is known to ask first, so it may change files without permission\n"},
	} {
		p := fake(t, c.mode)
		p.Patience.Silence = time.Hour
		warnings := warningsOf(p)
		if _, err := ask(t, p, c.prompt); err != nil || warnings.String() != c.want {
			t.Errorf("%+v: got %q, %v", c, warnings, err)
		}
		if strings.Contains(wireOf(p), `"modeId":"default"`) != (c.mode == "modes") || !strings.Contains(wireOf(p), `"notices":{}`) {
			t.Errorf("%+v:\n%s", c, wireOf(p))
		}
	}
}

func TestSilenceIsShown(t *testing.T) {
	p := fake(t, "modes")
	if _, err := ask(t, p, "hello"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, said := p.conversations[[2]string{"a"}], ""
	c.patience.Silence, c.warn = time.Millisecond, func(err error) {
		if _, hanging := os.Stat(filepath.Join(folderOf(p), "hanging")); hanging == nil {
			said = err.Error()
			cancel()
		}
	}
	if _, _ = p.Prompt(ctx, Turn{Agent: "a", Request: Request{Text: "hang"}}); !strings.HasPrefix(said, "agent a: it has been silent for ") {
		t.Errorf("the warning is %q", said)
	}
}

func TestLateTextJoinsItsOwnTurnAndCostsTheProcess(t *testing.T) {
	for prompt, want := range map[string]string{"late": "partLATE", "later": "LATE"} {
		p := fake(t, "plain")
		if reply, err := ask(t, p, prompt); err != nil || reply.Text != want {
			t.Errorf("%s: got %q, %v", prompt, reply.Text, err)
		}
		for range 2 {
			if reply, err := ask(t, p, "next"); err != nil || reply.Text != "re next" {
				t.Errorf("%s: the next turn gave %q, %v", prompt, reply.Text, err)
			}
		}
		if started := strings.Count(wireOf(p), `"initialize"`); started != 3 {
			t.Errorf("%s: %d processes took three turns", prompt, started)
		}
	}
}

func TestTextPastTheQuietTimeJoinsNoOtherTurn(t *testing.T) {
	p := fake(t, "aloof")
	warnings := warningsOf(p)
	first, err := ask(t, p, "later")
	if err != nil {
		t.Fatal(err)
	}
	for c := p.conversations[[2]string{"a"}]; c != nil && !c.wire.wasLate(); {
		time.Sleep(time.Millisecond)
	}
	if reply, err := ask(t, p, "next"); err != nil || reply.Text != "re next" || strings.Contains(warnings.String(), `"LATE" too late`) == (first.Text == "LATE") {
		t.Errorf("got %q, then %q, %v, with the warnings %s", first.Text, reply.Text, err, warnings)
	}

	p = fake(t, "plain")
	for _, want := range []string{"text", ""} {
		if reply, err := ask(t, p, "numbered"); err != nil || reply.Text != want {
			t.Errorf("got %q, %v, want %q", reply.Text, err, want)
		}
	}
}

func TestAGrantLastsOneTurn(t *testing.T) {
	p := fake(t, "modes")
	p.WorkDir = t.TempDir()
	work, private := filepath.Base(p.WorkDir), filepath.Base(folderOf(p))
	for _, c := range []struct {
		access providers.Access
		want   string
	}{{providers.EditAccess, work + " true"}, {providers.ReadAccess, work + " false"}, {providers.NoAccess, private + " false"}} {
		if reply, err := p.Prompt(t.Context(), Turn{Agent: "a", Request: Request{Text: "edit"}, Workspace: c.access}); err != nil || reply.Text != c.want {
			t.Errorf("%q: got %q, %v, want %q", c.access, reply.Text, err, c.want)
		}
	}
}

func TestWhatAGrantAllows(t *testing.T) {
	work, folder, outside := t.TempDir(), t.TempDir(), t.TempDir()
	for link, target := range map[string]string{"out": outside, "dangling": filepath.Join(outside, "new")} {
		if err := os.Symlink(target, filepath.Join(work, link)); err != nil {
			t.Skip(err)
		}
	}
	for _, c := range []struct {
		kind       sdk.ToolKind
		path       string
		read, edit bool
	}{
		{"read", "a.txt", true, true},
		{"search", work, true, true},
		{"read", filepath.Join(folder, "skill"), true, true},
		{"read", outside, false, false},
		{"edit", filepath.Join(work, "new", "a.txt"), false, true},
		{"delete", "a.txt", false, true},
		{"edit", "../a.txt", false, false},
		{"edit", "out/a.txt", false, false},
		{"edit", "out/../a.txt", false, false},
		{"edit", "dangling", false, false},
		{"edit", "~/a.txt", false, false},
		{"read", "~root/a.txt", false, false},
		{"read", "file://" + outside, false, false},
		{"edit", "~$draft.docx", false, true},
		{"edit", filepath.Join(folder, "AGENTS.md"), false, false},
		{"execute", "a.txt", false, false},
		{"", "a.txt", false, false},
	} {
		call := toolCall{Kind: c.kind, Locations: []struct{ Path string }{{c.path}}}
		for access, want := range map[providers.Access]bool{providers.NoAccess: false, providers.ReadAccess: c.read, providers.EditAccess: c.edit} {
			if objection := (grant{access, work, folder}).objection(call); (objection == "") != want {
				t.Errorf("%s of %s with %q: the objection is %q", c.kind, c.path, access, objection)
			}
		}
	}
}

func TestAPathInAToolsInputCountsLikeALocation(t *testing.T) {
	work := t.TempDir()
	for input, allowed := range map[string]bool{
		`{"file_path": "../a.txt"}`: false, `{"path": "..", "limit": 3}`: false, `{"notebook_path": 1, "filePath": "../a"}`: false,
		`{"file_path": "a.txt", "content": "../b"}`: true, `"../a"`: true, `null`: true,
	} {
		var asked toolCall
		if err := json.Unmarshal([]byte(`{"kind": "edit", "rawInput": `+input+`}`), &asked); err != nil {
			t.Fatal(err)
		}
		if objection := (grant{providers.EditAccess, work, work}).objection(toolCall{}.with(asked)); (objection == "") != allowed {
			t.Errorf("%s: the objection is %q", input, objection)
		}
	}
}
