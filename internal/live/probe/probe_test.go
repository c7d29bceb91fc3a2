package probe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/project/receipt"
)

// run probes, and returns the receipt as it was stored.
func run(t *testing.T, options Options) *Receipt {
	t.Helper()
	options.Root = t.TempDir()
	r, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(r.Path)
	stored := new(Receipt)
	if err != nil || json.Unmarshal(data, stored) != nil {
		t.Fatalf("the receipt is %q, %v", data, err)
	}
	return stored
}

func TestTheCollisionIsReproducedInFull(t *testing.T) {
	t.Parallel()
	r := run(t, Options{Expect: Collision})
	if r.Status != receipt.Passed || r.Verdict != "reproduced" || len(r.Cases) != 24 || !r.SourceInputsUnchanged || len(r.SourceHashes) != 6 {
		t.Fatalf("got %+v", r)
	}
	for _, c := range r.Cases {
		var want []Damage
		for _, d := range []Damage{{"overlap", c.First, "", "replaced"}, {"cleanup", other(c.First), "", "missing"}} {
			for _, d.Artifact = range []string{"prompt", "skill", "reference"} {
				want = append(want, d)
			}
		}
		if c.Private {
			want = nil
		}
		if !slices.Equal(c.Damage, want) || (c.Folders["a"] != c.Folders["b"]) != c.Private || !c.WorkflowDataReadable {
			t.Errorf("%s: %+v", c.Name(), c)
		}
	}
}

func TestNothingPassesWithoutIsolation(t *testing.T) {
	t.Parallel()
	for _, expect := range []string{Collision, Isolated} {
		if r := run(t, Options{Expect: expect, NoIsolate: true}); r.Status != receipt.Failed || !strings.HasPrefix(r.Verdict, "not isolated: 12 of the 12") {
			t.Errorf("%s: %s, %s", expect, r.Status, r.Verdict)
		}
	}
}

func TestTheControlFailsAlsoIfAnAdapterIgnoresIt(t *testing.T) {
	t.Parallel()
	adapter := []string{testkit.NeedProgram(t, "sh"), "-c", "PROBE_ISOLATE=true\n" + documentedAdapter(t), "adapter"}
	r := run(t, Options{Expect: Isolated, NoIsolate: true, Adapter: adapter, Environ: os.Environ()})
	if r.Status != receipt.Failed || !strings.Contains(r.Verdict, "PROBE_ISOLATE") {
		t.Errorf("%s: %s", r.Status, r.Verdict)
	}
}

// documentedAdapter returns the example in the manual.
func documentedAdapter(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/probe.md")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(page), "```sh\n#!/bin/sh\n")
	script, _, _ = strings.Cut(script, "```")
	return script
}

func TestAdapters(t *testing.T) {
	sh := testkit.NeedProgram(t, "sh")
	for name, c := range map[string]struct{ expect, first, want string }{
		"documented":       {Collision, "", "reproduced"},
		"always private":   {Collision, "PROBE_ISOLATE=true", "no collision: 12 of the 12"},
		"private in name":  {Isolated, `[ "$1" != folder ] || PROBE_SESSION=both`, "not isolated: 12 of the 12"},
		"one inside other": {Isolated, `[ "$1$PROBE_SESSION" != folderb ] || PROBE_SESSION=a/b`, "not isolated: 12 of the 12"},
		"fakes the damage": {Collision, `[ "$PROBE_ISOLATE$1" != falsecleanup ] || rm -rf "$PROBE_STATE_ROOT"/*/.[a-z]*; PROBE_ISOLATE=true`, "no collision: 12 of the 12"},
		"projects nothing": {Collision, `[ "$1" = folder ] || exit 0`, "is already missing"},
		"eats the data":    {Isolated, `[ "$1" != cleanup ] || rm -f "${PROBE_WORKFLOW%/*}/data.txt"`, "not isolated"},
		"never cleans up":  {Isolated, `[ "$1" != cleanup ] || exit 0`, "not isolated"},
		"strays":           {Isolated, "echo relative; exit", "it must print an absolute path under"},
		"crashes":          {Isolated, "echo broken >&2; exit 4", `the adapter failed at "folder": exit status 4: broken`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := filepath.Join(t.TempDir(), "adapter.sh")
			if err := writeFile(script, c.first+"\n"+documentedAdapter(t)); err != nil {
				t.Fatal(err)
			}
			r := run(t, Options{Expect: c.expect, Adapter: []string{sh, script}, Environ: os.Environ()})
			if !strings.Contains(r.Verdict, c.want) || (r.Status == receipt.Passed) != (name == "documented") {
				t.Errorf("%s: %s", r.Status, r.Verdict)
			}
		})
	}
}
