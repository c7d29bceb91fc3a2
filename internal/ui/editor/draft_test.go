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

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/dev/browser"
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

func TestUnsavedEditsStayWithinReach(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{graphName: commentedGraph})
	u := typist{browser.Start(t), t}
	prompt := at("steps.code.prompt")

	t.Log("a second tab's undo and save leave the first tab's draft")
	f.storeDraft("Ship?", "First tab?")
	u.visit(f)
	u.WaitText("#banners", "unsaved edits from last time")
	u.undo()
	u.wantText("#banners .note", "\n\n")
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

	t.Log("a reload brings back the tab's own edits, or none, though another tab's are newer")
	other := f.storeDraft("Ship?", "Other tab?")
	u.visit(f)
	u.wantText("#status", "Saved")
	u.fill(prompt, "Mine.")
	u.waitKept()
	newer := f.storeDraft("Ship?", "Newer tab?")
	for range 2 {
		u.visit(f)
		u.wantValue(prompt, "Mine.")
	}
	call[string](f, "PUT", "draft", draftRequest{Drop: []string{other, newer}})

	t.Log("a draft comes back beside invalid YAML, and after the file on disk was loaded")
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

// These share a browser, which costs more to start than they do to run.
func TestWorkOutlivesItsServer(t *testing.T) {
	t.Parallel()
	u := typist{browser.Start(t), t}
	u.Tolerate("net::ERR_")
	theDraftOfAnEarlierReleaseIsSavedAsItWasSpelled(u)
	namesTypedWithNoServerTakeEffectAtTheNext(u)
	aTypedReplyGoesToTheNextServer(u)
}

func theDraftOfAnEarlierReleaseIsSavedAsItWasSpelled(u typist) {
	f := newFixture(u.t, map[string]string{graphName: graphWithNumbers})
	edited := strings.NewReplacer("test", "build", "0755, True", "True").Replace(graphWithNumbers)
	graph := testkit.Must(yamltree.Parse(&source.File{Text: edited}))(u.t).Value()
	stored := value.ObjectOf("version", 1.0, "work", value.ObjectOf("base", graphWithNumbers, "revision", hash(graphWithNumbers), "graph", graph))
	folder := testkit.Must(f.config.Store.Root.Make(draftsFolder))(u.t)
	f.must(os.WriteFile(filepath.Join(folder, hash(filepath.Join(f.config.Root, graphName))+".json"), []byte(value.JSON(stored)), 0o600))
	u.visit(f)
	u.wantText("#banners .bad", "")
	u.save()
	for _, want := range []string{"default: 1.10}", "default: 0755}", "value: 0.50}, to: build", `args: ["1.1", "1.10", "True"]`, "otherwise: 1.5"} {
		if !strings.Contains(f.read(graphName), want) {
			u.t.Errorf("no %q in\n%s", want, f.read(graphName))
		}
	}
}

// followEdits starts a new server, and opens in this tab what the notice would open in another.
func (u typist) followEdits(f *fixture) {
	u.t.Helper()
	u.WaitText("#banners", "only in this tab")
	f.launch()
	u.Wait(`(window.open = (url) => (window.opened = String(url))) && !document.getElementById("new-address").focus()`)
	u.enter(f.address + "\n")
	address := browser.Eval[string](u.Page, "opened")
	u.Open("about:blank")
	u.Open(address)
	u.waitIdle()
}

func namesTypedWithNoServerTakeEffectAtTheNext(u typist) {
	f := newFixture(u.t, map[string]string{graphName: commentedGraph})
	u.visit(f)
	f.stop()
	for _, name := range [][2]string{{"steps.code:name", "write"}, {"steps.code.report.risk:name", "danger"}, {"steps.code.report.risk.enum.1", "grave"}} {
		u.fill(at(name[0]), name[1]+"\n")
		u.WaitText("#banners", "server has stopped")
	}
	u.openStep("route")
	u.wantText(".term code", `high`+"\n"+`["approve"]`)
	u.openStep("code")
	u.wantValue(at("steps.code:name"), "write")
	u.fill(at("steps.code.prompt"), "Make a {props.size} change!")
	u.wantText("#search .heading .badge", "not searched")
	u.followEdits(f)
	u.wantSaved(f, "High risk", "High risk", "high", "grave", "risk", "danger", "coder", "coder", "code", "write", "change.", "change!")
}

func aTypedReplyGoesToTheNextServer(u typist) {
	f := newFixture(u.t, map[string]string{graphName: twoGates})
	f.decide(f.start(true, "release=v1").ID, "rework")
	u.visitRuns(f)
	u.fill("#reply", "Half a thou")
	f.start(true, "release=v2")
	f.stop()
	u.followEdits(f)
	u.WaitText("#now", "release=v1")
	u.wantValue("#reply", "Half a thou")
}
