// Package browser drives a real Chromium from a test. The test fails if a page
// logs an error, opens a dialog or asks for anything beyond this machine.
package browser

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// patience is long because it only matters to a test that is about to fail.
const patience = 40 * time.Second

// A Page is one tab. Its methods end the test on any error.
type Page struct {
	t   testing.TB
	ctx context.Context

	mu        sync.Mutex
	faults    []string
	tolerated []string
}

// Start opens a laptop-sized tab in a browser that ends with the test.
func Start(t testing.TB) *Page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.NeedProgram(t, "chromium")), chromedp.DisableGPU, chromedp.StartTimeout(2*patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	p := &Page{t: t, ctx: ctx}
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watchers.Wait()
		for _, fault := range p.faults {
			if !slices.ContainsFunc(p.tolerated, func(part string) bool { return strings.Contains(fault, part) }) {
				t.Error("the page " + fault)
			}
		}
	})
	testkit.Check(p.t, chromedp.Do(ctx))
	p.watch(&watchers)
	p.Resize(1366, 860)
	return p
}

func (p *Page) watch(watchers *sync.WaitGroup) {
	messages := chromedp.Console(p.ctx)
	requests := chromedp.Events(p.ctx, network.RequestWillBeSent)
	dialogs := chromedp.Events(p.ctx, page.JavascriptDialogOpening)
	watchers.Go(func() {
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) {
				p.fault("logged an error: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	})
	watchers.Go(func() {
		for r, err := range requests {
			if err == nil && !local(r.Request.URL) {
				p.fault("asked for %s", r.Request.URL)
			}
		}
	})
	watchers.Go(func() {
		for d, err := range dialogs {
			if err != nil {
				return
			}
			if d.Type != page.DialogTypeBeforeunload {
				p.fault("opened a dialog: %s", d.Message)
			}
			// If this fails, the tab is closing.
			_, _ = chromedp.Call(p.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	})
}

func local(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	if slices.Contains([]string{"file", "data", "blob", "about"}, scheme) {
		return true
	}
	u, err := url.Parse(address)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

func (p *Page) fault(format string, args ...any) {
	fault := fmt.Sprintf(format, args...)
	// When the test has ended, its servers stop before the page does.
	if p.t.Context().Err() != nil && strings.Contains(fault, "net::ERR_") {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, fault)
}

// Tolerate accepts logged errors that contain the text, for a test that causes them.
func (p *Page) Tolerate(text string) { p.tolerated = append(p.tolerated, text) }

// Do runs any of chromedp's actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	testkit.Check(p.t, chromedp.Do(ctx, actions...))
}

// Open loads an address, and waits for its load event.
func (p *Page) Open(address string) {
	p.t.Helper()
	p.Do(chromedp.Navigate(address))
}

// OpenFile loads a file, given its absolute path.
func (p *Page) OpenFile(path string) {
	p.t.Helper()
	p.Open((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Scheme makes the reader prefer "light" or "dark".
func (p *Page) Scheme(name string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	testkit.Check(p.t, err)
}

// Press sends keys to whatever has the focus: text, or the names in chromedp's package kb.
func (p *Page) Press(keys string, held ...chromedp.Modifier) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
}

// Eval returns the value of a JavaScript expression, once it has one.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	v, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return v
}

// Wait returns once a JavaScript expression is truthy.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](p, "Boolean("+expression+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\nThe page reads:\n%s", expression, p.Text("body"))
		}
	}
}

// Text returns what a reader sees in the elements that match a CSS selector, one after another.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, textOf(selector))
}

// WaitText returns once the elements that match a CSS selector show the text.
func (p *Page) WaitText(selector, text string) {
	p.t.Helper()
	p.Wait(fmt.Sprintf("%s.includes(%q)", textOf(selector), text))
}

func textOf(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText ?? e.textContent).join("\n")`, selector)
}

// Screenshot writes the whole page to NAME.png in the folder that
// REHEARSE_SCREENSHOTS names. Without that variable it does nothing.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("REHEARSE_SCREENSHOTS")
	if folder == "" {
		return
	}
	png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
	testkit.Check(p.t, err)
	testkit.Check(p.t, os.MkdirAll(folder, 0o755))
	testkit.Check(p.t, os.WriteFile(filepath.Join(folder, name+".png"), png, 0o644))
}
