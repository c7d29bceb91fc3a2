package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A world lists the effects that reach it.
type world struct {
	providers.Script
	providers.DiskFiles
	done    []string
	stopped bool
	prompt  func() error
}

func (w *world) host() providers.Host {
	return providers.Host{Agents: w, Person: w, Shell: w, Files: w, Brake: w}
}

func (w *world) Prompt(_ context.Context, p providers.Prompt) (providers.Reply, error) {
	if w.prompt != nil {
		if err := w.prompt(); err != nil {
			return providers.Reply{}, err
		}
	}
	w.done = append(w.done, "turn "+p.Text)
	return providers.Reply{Text: "re \xff<" + p.Text}, nil
}

func (w *world) Ask(context.Context, providers.Question) (providers.Answer, error) {
	return providers.Answer{JSON: "true"}, nil
}

func (w *world) Run(_ context.Context, c providers.Command) (providers.Result, error) {
	w.done = append(w.done, c.String())
	return providers.Result{ExitCode: 3, Stdout: "out\r\n", Stderr: "err"}, nil
}

func (w *world) Start(context.Context, providers.Command) (func() error, error) {
	w.done = append(w.done, "start")
	return func() error { w.done = append(w.done, "stop"); return nil }, nil
}

func (w *world) Stopped(context.Context, providers.Progress) (bool, error) { return w.stopped, nil }

func create(t testing.TB) (*Journal, string) {
	t.Helper()
	dir := t.TempDir()
	j, err := New([]byte(`{}`), func() (string, error) { return dir, nil }, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	return j, dir
}

func reopen(t *testing.T, j *Journal, dir string) *Journal {
	t.Helper()
	_ = j.Close()
	j, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func say(x *Execution, text string) error {
	_, err := x.Seam.Prompt(context.Background(), providers.Prompt{Agent: "a", Text: text})
	return err
}

func suspended(err error) bool {
	halt, ok := errors.AsType[*providers.Halt](err)
	return ok && halt.Suspended
}

// everything has one effect of each kind, and returns all that it observed.
func everything(x *Execution) (seen []string, err error) {
	ctx := context.Background()
	note := func(v any, e error) {
		if _, halted := errors.AsType[*providers.Halt](e); halted {
			err = e
		}
		seen = append(seen, fmt.Sprintf("%q %v %v", fmt.Sprint(v), e, errors.Is(e, fs.ErrNotExist)))
	}
	for _, step := range []func(){
		func() { note(x.Seam.Prompt(ctx, providers.Prompt{Agent: "a", Text: "one"})) },
		func() { note(x.Seam.Read(ctx, providers.File{Path: "absent"})) },
		func() { note(nil, x.Seam.Write(ctx, providers.File{Path: "f"}, "text")) },
		func() { note(x.Seam.Glob(ctx, providers.Glob{Match: func(string) bool { return true }})) },
		func() { note(x.Seam.Run(ctx, providers.Command{Args: []string{"make"}})) },
		func() { note(x.Seam.Host.Brake.Stopped(ctx, providers.Progress{})) },
		func() { note(nil, x.Seam.Route(providers.Transition{Route: "start", To: "b"})) },
		func() { note(x.Seam.Ask(ctx, providers.Question{Message: "Go?"})) },
		func() { note(x.Seam.Prompt(ctx, providers.Prompt{Agent: "a", Text: "two"})) },
	} {
		if step(); err != nil {
			break
		}
	}
	return seen, err
}

func TestReplayRepeatsNothingAndSeesTheSame(t *testing.T) {
	j, dir := create(t)
	x := j.Execute(t.Context(), (&world{DiskFiles: providers.DiskFiles{Dir: t.TempDir()}}).host())
	first, err := everything(x)
	if err != nil {
		t.Fatal(err)
	}
	later := &world{DiskFiles: providers.DiskFiles{Dir: t.TempDir()}, stopped: true}
	j = reopen(t, j, dir)
	y := j.Execute(t.Context(), later.host())
	second, err := everything(y)
	if diff := cmp.Diff(first, second); diff != "" || err != nil || y.Finish() != nil || len(later.done) > 0 {
		t.Errorf("error %v, repeated %q, difference:\n%s", err, later.done, diff)
	}
	if x.Now() != y.Now() || x.Random() != y.Random() {
		t.Error("the clock or the random numbers differ between passes")
	}
	effects := slices.DeleteFunc(slices.Clone(j.Effects), func(e Effect) bool { return e.Kind == Brake })
	for i, want := range x.Seam.Entries {
		if diff := cmp.Diff(want, effects[i].Entry()); diff != "" {
			t.Errorf("entry %d differs from the recorder's:\n%s", i, diff)
		}
	}
}

// A crash can leave any prefix of the file.
func TestEveryPrefixResumes(t *testing.T) {
	j, dir := create(t)
	want, _ := everything(j.Execute(t.Context(), (&world{DiskFiles: providers.DiskFiles{Dir: t.TempDir()}}).host()))
	whole, err := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil {
		t.Fatal(err)
	}
	var cuts []int
	for i, b := range whole {
		if b == '\n' {
			cuts = append(cuts, i-20, i, i+1)
		}
	}
	for _, cut := range cuts[2:] {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, FileName), whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		j := reopen(t, new(Journal), dir)
		w := &world{DiskFiles: providers.DiskFiles{Dir: t.TempDir()}}
		if len(j.Effects) > 2 && j.Effects[2].Result != nil {
			_ = w.Write(t.Context(), providers.File{Path: "f"}, "text")
		}
		var unfinished []string
		for i, name := range map[int]string{0: "turn one", 4: "make", 8: "turn two"} {
			if i >= len(j.Effects) || j.Effects[i].Result == nil {
				unfinished = append(unfinished, name)
			}
		}
		unresolved := j.Pending() != nil && j.Pending().Unresolved()
		got, err := everything(j.Execute(t.Context(), w.host()))
		if unresolved {
			if !suspended(err) || len(w.done) > 0 {
				t.Fatalf("cut at %d: an unresolved effect gave %v after %q", cut, err, w.done)
			}
			x := j.Execute(t.Context(), w.host())
			x.Retry = true
			got, err = everything(x)
		}
		slices.Sort(unfinished)
		slices.Sort(w.done)
		if err != nil || !slices.Equal(got, want) || !slices.Equal(w.done, unfinished) {
			t.Fatalf("cut at %d: error %v, did %q, want %q\n%s", cut, err, w.done, unfinished, cmp.Diff(want, got))
		}
		if h, err := Read(dir); err != nil || len(h.Effects) != 9 {
			t.Fatalf("cut at %d: the continued journal reads as %v", cut, err)
		}
	}
}

func TestOneRetryIsOneAttempt(t *testing.T) {
	j, dir := create(t)
	for _, retry := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		x := j.Execute(ctx, (&world{prompt: func() error { cancel(); return ctx.Err() }}).host())
		x.Retry = retry
		if _, err := x.Seam.Prompt(ctx, providers.Prompt{Agent: "a", Text: "p"}); !suspended(err) || ctx.Err() == nil {
			t.Fatalf("an interrupted turn gave %v", err)
		}
		j = reopen(t, j, dir)
	}
	w := new(world)
	if err := say(j.Execute(t.Context(), w.host()), "p"); !suspended(err) || len(w.done) > 0 {
		t.Errorf("an earlier retry was used again: %v, %q", err, w.done)
	}
}

func TestAnEffectThatTheHostHeldNeedsNoRetry(t *testing.T) {
	j, dir := create(t)
	if err := say(j.Execute(t.Context(), (&world{prompt: func() error { return providers.Suspend("later") }}).host()), "p"); !suspended(err) {
		t.Fatal(err)
	}
	if err := say(reopen(t, j, dir).Execute(t.Context(), new(world).host()), "p"); err != nil {
		t.Error(err)
	}
}

func TestDivergence(t *testing.T) {
	j, dir := create(t)
	x := j.Execute(t.Context(), new(world).host())
	if err := errors.Join(say(x, "one"), say(x, "same\nold words\nsame")); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(filepath.Join(dir, FileName))
	for want, second := range map[string]func(*Execution) error{
		"the text of the turn of a differs on line 2\n  journal:   \"old words\\n\"\n  documents: \"new words\\n\"": func(x *Execution) error { return say(x, "same\nnew words\nsame") },
		"the workflow now stops before the turn of a":                                                               (*Execution).Finish,
		"another effect takes its place\n  journal:   the turn of a\n  documents: the write of f": func(x *Execution) error {
			return x.Seam.Write(t.Context(), providers.File{Path: "f"}, "")
		},
		"the options of the turn of a differ\n  journal:   \"\"\n  documents: \"timeout: 1ns\\n\"": func(x *Execution) error {
			_, err := x.Seam.Prompt(t.Context(), providers.Prompt{Agent: "a", Text: "same\nold words\nsame", Timeout: 1})
			return err
		},
	} {
		x := j.Execute(t.Context(), new(world).host())
		err := errors.Join(say(x, "one"), second(x))
		if _, ok := errors.AsType[*Divergence](err); !ok || !strings.Contains(err.Error(), "at effect 2: "+want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
	if after, _ := os.ReadFile(filepath.Join(dir, FileName)); !bytes.Equal(before, after) {
		t.Error("a refused execution changed the journal")
	}
}

func TestOneExecutor(t *testing.T) {
	j, dir := create(t)
	if err := j.Keep(); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); !errors.Is(err, ErrLocked) || !Locked(dir) {
		t.Errorf("a second executor got %v", err)
	}
	if _ = j.Close(); Locked(dir) {
		t.Error("the lock outlived its executor")
	}
}

func TestReadingAloneLeavesNothing(t *testing.T) {
	j, dir := create(t)
	x := j.Execute(t.Context(), (&world{DiskFiles: providers.DiskFiles{Dir: t.TempDir()}}).host())
	_, _ = x.Seam.Read(t.Context(), providers.File{Path: "f"})
	if entries, _ := os.ReadDir(dir); j.Kept() || len(entries) > 0 {
		t.Fatal("a read put the journal on disk")
	}
	if err := say(x, "p"); err != nil || len(reopen(t, j, dir).Effects) != 2 {
		t.Errorf("the read before the first turn was lost: %v", err)
	}
}

func TestNoEffectWithoutItsIntent(t *testing.T) {
	j, _ := create(t)
	if err := errors.Join(j.Keep(), j.file.Close()); err != nil {
		t.Fatal(err)
	}
	w := new(world)
	halt, _ := errors.AsType[*providers.Halt](say(j.Execute(t.Context(), w.host()), "p"))
	if halt == nil || halt.Suspended || !strings.Contains(halt.Error(), "cannot write the journal") || len(w.done) > 0 {
		t.Errorf("with an unwritable journal: %v after %q", halt, w.done)
	}
}

func TestOnlyDaemonsStillInUseAreRevived(t *testing.T) {
	j, dir := create(t)
	pass := func(prompt string) []string {
		w := new(world)
		x := j.Execute(t.Context(), w.host())
		over, _ := x.Seam.Start(t.Context(), providers.Command{Args: []string{"over"}})
		_ = over()
		inUse, _ := x.Seam.Start(t.Context(), providers.Command{Args: []string{"in-use"}})
		if prompt != "" {
			_ = say(x, prompt)
		}
		_ = inUse()
		j = reopen(t, j, dir)
		return w.done
	}
	pass("")
	if got, want := pass("p"), []string{"start", "turn p", "stop"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageIsRefusedWithItsLine(t *testing.T) {
	const (
		start  = `{"type":"start","version":1,"start":{"seed":"1","spec":{}}}` + "\n"
		intent = `{"type":"intent","seq":1,"intent":{"kind":"turn"}}` + "\n"
		result = `{"type":"result","seq":1,"result":{}}` + "\n"
	)
	for text, want := range map[string]string{
		strings.Replace(start, ":1,", ":2,", 1): "j:1: this journal has version 2",
		intent:                                  "j:1: the journal is damaged: the first record",
		start + "junk\n" + intent:               "j:2: the journal is damaged: invalid character",
		start + result:                          `j:2: the journal is damaged: a record of type "result"`,
		start + intent + result + result:        "j:4: the journal is damaged",
		start + intent + result + intent:        "j:4: the journal is damaged: effect 1 has finished",
		start + intent + strings.Replace(intent, "1", "2", 1): "j:3: the journal is damaged: effect 2 is out of order",
		start[:20]: ErrEmpty.Error(),
	} {
		if _, _, err := parse("j", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\ngot  %v\nwant %s", text, err, want)
		}
	}
	saved := "\ufeff" + strings.ReplaceAll(start+intent+result, "\n", "\r\n")
	if h, _, err := parse("j", []byte(saved)); err != nil || h.Effects[0].Kind != trace.Turn {
		t.Errorf("with a BOM and CRLF: %v", err)
	}
}

func TestAJournalSavedAsUTF16TakesFurtherRecords(t *testing.T) {
	j, dir := create(t)
	if err := j.Keep(); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(dir, FileName)
	text, _ := os.ReadFile(name)
	if err := os.WriteFile(name, []byte(source.EncodeLike("\xFF\xFE", string(text))), 0o600); err != nil {
		t.Fatal(err)
	}
	j = reopen(t, j, dir)
	if err := j.Stopped(Stop{Status: trace.Done, Final: true}); err != nil {
		t.Fatal(err)
	}
	if j = reopen(t, j, dir); j.Stop == nil || !j.Stop.Final {
		t.Errorf("the last record is lost: %+v", j.Stop)
	}
}

func FuzzParse(f *testing.F) {
	j, dir := create(f)
	_, _ = everything(j.Execute(f.Context(), (&world{DiskFiles: providers.DiskFiles{Dir: f.TempDir()}}).host()))
	_ = j.Stopped(Stop{Status: trace.Done, Final: true})
	whole, _ := os.ReadFile(filepath.Join(dir, FileName))
	f.Add(whole)
	f.Fuzz(func(t *testing.T, data []byte) {
		h, lines, err := parse("j", data)
		if err != nil {
			return
		}
		for i, e := range h.Effects {
			if e.Seq != i+1 || e.Result == nil && i < len(h.Effects)-1 {
				t.Fatalf("effect %d is %+v", i+1, e)
			}
		}
		if torn, _, err := parse("j", append(slices.Clip(lines), `{"type":"res`...)); err != nil || len(torn.Effects) != len(h.Effects) {
			t.Fatalf("a torn line changed the history: %v", err)
		}
		x := h.Replay(new(world).host())
		x.Reconsider(true)
		_, _ = everything(x)
	})
}
