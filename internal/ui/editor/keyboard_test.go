package editor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/dev/browser"
)

// A typist uses the page with keys alone. Scripts only look at it.
type typist struct {
	*browser.Page
	t *testing.T
}

func newTypist(t *testing.T, f *fixture) typist {
	t.Helper()
	u := typist{browser.Start(t), t}
	u.visit(f)
	return u
}

func (u typist) visit(f *fixture) {
	u.t.Helper()
	u.Open(f.address)
	u.waitIdle()
}

// restart leaves the page, and opens that of a new server.
func (u typist) restart(f *fixture) {
	u.t.Helper()
	u.Open("about:blank")
	f.launch()
	u.visit(f)
}

// waitIdle waits until the server has answered all that the page asked.
func (u typist) waitIdle() {
	u.t.Helper()
	u.Wait(`document.querySelector('main[aria-busy="false"]')`)
}

// at selects the control for a path in the graph.
func at(path string) string { return fmt.Sprintf(`[id="at:%s"]`, path) }

// travel presses the forward key, or the back key, until a script says that the
// distance left is 0. Each is one event, since events are what these tests cost.
func (u typist) travel(distance string, forward, back input.DispatchKeyEventParams) {
	u.t.Helper()
	for range 5 {
		n, key := browser.Eval[int](u.Page, distance), forward
		if n == 0 {
			return
		} else if n < 0 {
			n, key = -n, back
		}
		u.Do(send(input.DispatchKeyEvent, key, n))
	}
	u.t.Fatalf("the %s key never gets there: %s", forward.Key, distance)
}

func keyDown(key string, held chromedp.Modifier) input.DispatchKeyEventParams {
	event := *kb.Encode([]rune(key)[0])[0]
	event.Modifiers = int64(held)
	return event
}

// send repeats a command without waiting in between, so that the browser draws once.
func send[Params any](command cdp.Command[Params, cdp.Empty], params Params, times int) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		var calls errgroup.Group
		for range times {
			calls.Go(func() error {
				_, err := cdp.Call(ctx, t, command, params)
				return err
			})
		}
		return calls.Wait()
	})
}

// tabTo presses Tab, or Shift+Tab, until an element has the focus. A group of radio
// buttons is one stop. One press too many could leave the page, and the way back is unsure.
func (u typist) tabTo(selector string) {
	u.t.Helper()
	u.Wait(fmt.Sprintf(`document.querySelector('main[aria-busy="false"]') && document.querySelector(%q)`, selector))
	u.travel(fmt.Sprintf(`((here, there) => {
		const stops = [...document.querySelectorAll("body, body *")]
			.filter((e) => e === here || e === there || e.tabIndex >= 0 && !e.matches(":disabled, [type=radio]:not(:checked)") && e.checkVisibility());
		return stops.indexOf(there) - stops.indexOf(here);
	})(document.activeElement, document.querySelector(%q))`, selector), keyDown(kb.Tab, 0), keyDown(kb.Tab, kb.ModifierShift))
}

// enter puts text in as an input method does, all at once but for its last
// character. A final newline is the Enter key.
func (u typist) enter(text string) {
	u.t.Helper()
	last := len(strings.TrimSuffix(text, "\n")) - 1
	if last > 0 {
		u.Do(send(input.InsertText, input.InsertTextParams{Text: text[:last]}, 1))
	}
	u.Press(text[last:])
}

func (u typist) activate(selector string) {
	u.t.Helper()
	u.tabTo(selector)
	u.Press(" ")
}

func (u typist) fill(selector, text string) {
	u.t.Helper()
	u.tabTo(selector)
	u.Press("a", kb.ModifierCtrl)
	u.enter(text)
}

// choose moves to an option of a list with the arrow keys.
func (u typist) choose(selector, label string) {
	u.t.Helper()
	u.tabTo(selector)
	u.travel(fmt.Sprintf(`((list) => {
		const i = [...list.options].findIndex((o) => o.text === %q);
		if (i < 0) throw Error("no such option in: " + list.innerText);
		return i - list.selectedIndex;
	})(document.activeElement)`, label), keyDown(kb.ArrowDown, 0), keyDown(kb.ArrowUp, 0))
}

func (u typist) addStep(kind, name string) {
	u.t.Helper()
	u.Press("n", kb.ModifierAlt)
	u.choose("#new-kind", kind)
	u.fill("#new-name", name+"\n")
}

func (u typist) openStep(name string) {
	u.t.Helper()
	u.Press("l", kb.ModifierAlt)
	u.travel(fmt.Sprintf(`((tabs) => tabs.findIndex((tab) => tab.firstChild.textContent === %q) - tabs.indexOf(document.activeElement))(
		[...document.querySelectorAll("[role=tab]")])`, name), keyDown(kb.ArrowDown, 0), keyDown(kb.ArrowUp, 0))
}

// addKey adds an entry to a map, whose name is then selected, and types over that.
func (u typist) addKey(path, name string) {
	u.t.Helper()
	u.activate(at(path + ":add"))
	u.enter(name + "\n")
	u.Wait(fmt.Sprintf(`document.querySelector(%q)`, at(path+"."+name+":name")))
}

func (u typist) term(path, field, op string) {
	u.t.Helper()
	u.choose(at(path+".field"), field)
	u.choose(at(path+".op"), op)
}

func (u typist) rework(path, returnTo, repeats, atLimit string) {
	u.t.Helper()
	u.activate(at(path + ":rework"))
	u.choose(at(path+".returnTo"), returnTo)
	u.fill(at(path+".max"), repeats)
	u.choose(at(path+".atLimit"), atLimit)
}

func (u typist) save() {
	u.t.Helper()
	u.Press("s", kb.ModifierCtrl)
	u.WaitText("#status", "Saved")
}

func (u typist) undo(held ...chromedp.Modifier) {
	u.t.Helper()
	u.Press("z", append(held, kb.ModifierCtrl)...)
}

func (u typist) reply(conversation, text string) {
	u.t.Helper()
	u.WaitText("#now", "The prompt to "+conversation)
	u.fill("#reply", text)
	u.activate("#send-reply")
	u.waitIdle()
}

func (u typist) wantText(selector, want string) {
	u.t.Helper()
	u.waitIdle()
	if got := u.Text(selector); got != want {
		u.t.Errorf("%s reads\n%s\nwant\n%s", selector, got, want)
	}
}

// marked returns the ids of the diagram's edges that have a class.
func (u typist) marked(class string) string {
	u.t.Helper()
	return browser.Eval[string](u.Page, fmt.Sprintf(`[...document.querySelectorAll(".edge.%s")].map((e) => e.dataset.edge).join(" ")`, class))
}

// readSaved checks that the page fits a phone and that every control has a name, and takes screenshots.
func (u typist) readSaved(name string) {
	u.t.Helper()
	if nameless := browser.Eval[string](u.Page, `[...document.querySelectorAll("input, select, textarea")]
		.filter((e) => !e.labels.length && !e.ariaLabel).map((e) => e.outerHTML).join()`); nameless != "" {
		u.t.Errorf("%s: no label for %s", name, nameless)
	}
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"phone", 375, 740}, {"laptop", 1366, 860}} {
		u.Resize(screen.width, screen.height)
		if !browser.Eval[bool](u.Page, "document.documentElement.scrollWidth <= innerWidth") {
			u.t.Errorf("%s scrolls sideways on a %s", name, screen.name)
		}
		if os.Getenv("REHEARSE_SCREENSHOTS") == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			u.Scheme(scheme)
			u.Screenshot(name + "-" + screen.name + "-" + scheme)
		}
	}
}
