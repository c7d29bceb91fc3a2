package editor

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/dev/testkit"
)

func (f *fixture) storeDraft(old, replacement string) (id string) {
	f.t.Helper()
	w := f.edited(old, replacement)
	return call[string](f, "PUT", "draft", draftRequest{Keep: &draft{Work: &w}})
}

func (f *fixture) hasDraft(text string) bool {
	f.t.Helper()
	return slices.ContainsFunc(call[opened](f, "GET", "file", nil).Drafts, func(d draft) bool {
		return strings.Contains(value.JSON(d.Work.Graph.Object), text)
	})
}

// waitKept waits until the page could be closed without a warning.
func (u typist) waitKept() {
	u.t.Helper()
	u.Wait(`dispatchEvent(new Event("beforeunload", {cancelable: true}))`)
}

func TestADraftOutlivesTheServerUntilItIsDropped(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: shipChange(t)})
	first := f.storeDraft(`"5m"`, `"8m"`)
	f.storeDraft(`"5m"`, `"9m"`)
	f.write(graphName, "steps: [")
	f.launch()
	if o := call[opened](f, "GET", "file", nil); len(o.Drafts) != 2 || !strings.Contains(o.Unreadable, "invalid YAML") {
		t.Fatalf("got %+v", o)
	}
	if call[string](f, "PUT", "draft", draftRequest{Drop: []string{first, "", "."}}); f.hasDraft("8m") || !f.hasDraft("9m") {
		t.Error("the wrong draft was dropped")
	}
}

func TestTheDraftOfAnEarlierReleaseOpens(t *testing.T) {
	f := newFixture(t, nil)
	folder := testkit.Must(f.config.Store.Root.Make(draftsFolder))(t)
	name := hash(filepath.Join(f.config.Root, graphName)) + ".json"
	f.must(os.WriteFile(filepath.Join(folder, name), []byte(`{"version":1,"work":{"base":"","revision":"","graph":{"title":"Old"}}}`), 0o600))
	if !f.hasDraft("Old") {
		t.Error("it is not offered")
	}
}

func TestUnsavedEditsStayWithinReach(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{graphName: commentedGraph})
	u := newTypist(t, f)
	prompt := at("steps.code.prompt")

	t.Log("a second tab's undo and save leave the first tab's draft")
	f.storeDraft("Ship?", "First tab?")
	u.visit(f)
	u.WaitText("#banners", "unsaved edits from last time")
	u.undo()
	u.fill(prompt, "Second tab.")
	u.save()
	u.waitKept()
	if !f.hasDraft("First tab?") || f.hasDraft("Second tab.") {
		t.Error("the wrong draft was dropped")
	}
	u.readSaved("other-draft")
	u.activate(".draft button:last-child")
	u.Wait(`!document.querySelector(".draft")`)
	u.waitKept()
	if f.hasDraft("First tab?") {
		t.Error("a discarded draft is still there")
	}

	t.Log("a draft comes back beside invalid YAML, and after the file on disk was loaded")
	u.fill(prompt, "Mine.")
	u.waitKept()
	f.write(graphName, "steps: [")
	u.visit(f)
	u.WaitText("#banners", "invalid YAML")
	u.wantValue(prompt, "Mine.")
	f.write(graphName, commentedGraph+"# theirs\n")
	u.visit(f)
	u.activate("#load-disk")
	u.WaitText(".draft", "You set edits aside")
	u.waitKept()
	u.visit(f)
	u.wantText("#status", "Saved")
	u.activate(".draft button")
	u.WaitText("#banners", "has changed on disk")
	u.wantValue(prompt, "Mine.")
	u.waitKept()

	t.Log("what is typed after a restart on the same port goes to the new server")
	u.Tolerate("403")
	u.Tolerate("net::ERR_")
	f.port = uint16(testkit.Must(strconv.Atoi(testkit.Must(url.Parse(f.address))(t).Port()))(t))
	f.launch()
	u.tabTo(prompt)
	u.Press("!")
	u.WaitText("#banners", "your last edits are only in this tab")
	if text := u.Text("#banners"); strings.Contains(text, "on disk") || strings.Contains(text, "are kept") {
		t.Errorf("the page says: %s", text)
	}
	u.readSaved("stopped")
	u.Wait(`!document.getElementById("new-address").focus()`)
	u.enter(f.address + "\n")
	for deadline := time.Now().Add(time.Minute); !f.hasDraft("!"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the edits never arrived")
		}
	}
}
