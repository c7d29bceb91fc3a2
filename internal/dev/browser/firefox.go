package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

// Firefox picks a free port and writes it into the profile, and looks up no host.
const firefoxSettings = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// A Firefox is one tab, for the few things that Firefox does otherwise than Chromium.
// It speaks Marionette, which Firefox has built in: JSON, each after its length and a colon.
type Firefox struct {
	t    testing.TB
	conn net.Conn
	in   *bufio.Reader
	sent int
}

// StartFirefox opens a tab in a browser that ends with the test.
func StartFirefox(t testing.TB) *Firefox {
	t.Helper()
	program, profile := testkit.NeedProgram(t, "firefox-esr"), t.TempDir()
	testkit.Check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + profile}
	// Its child processes share this pipe, so Wait also waits until they have left the profile.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), patience
	testkit.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it

	var port []byte
	for deadline := time.Now().Add(4 * patience); len(port) == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("Firefox did not start")
		}
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	}
	conn := testkit.Must(new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+strings.TrimSpace(string(port))))(t)
	t.Cleanup(func() { _ = conn.Close() })
	f := &Firefox{t: t, conn: conn, in: bufio.NewReader(conn)}
	f.read() // its greeting
	f.call("WebDriver:NewSession", map[string]any{})
	return f
}

func (f *Firefox) read() []byte {
	f.t.Helper()
	testkit.Check(f.t, f.conn.SetDeadline(time.Now().Add(4*patience)))
	var size int
	testkit.Must(fmt.Fscanf(f.in, "%d:", &size))(f.t)
	message := make([]byte, size)
	testkit.Must(io.ReadFull(f.in, message))(f.t)
	return message
}

func (f *Firefox) call(command string, parameters map[string]any) json.RawMessage {
	f.t.Helper()
	f.sent++
	request := testkit.Must(json.Marshal([]any{0, f.sent, command, parameters}))(f.t)
	testkit.Must(fmt.Fprintf(f.conn, "%d:%s", len(request), request))(f.t)
	var response [4]json.RawMessage // its type, its number, an error and a result
	testkit.Check(f.t, json.Unmarshal(f.read(), &response))
	if string(response[2]) != "null" {
		f.t.Fatalf("%s: %s", command, response[2])
	}
	return response[3]
}

// Open loads an address, and waits for its load event.
func (f *Firefox) Open(address string) {
	f.t.Helper()
	f.call("WebDriver:Navigate", map[string]any{"url": address})
}

// Reload loads the page again, and waits for its load event.
func (f *Firefox) Reload() {
	f.t.Helper()
	f.call("WebDriver:Refresh", map[string]any{})
}

// Wait returns once a JavaScript expression is truthy.
func (f *Firefox) Wait(expression string) {
	f.t.Helper()
	script := map[string]any{"script": "return Boolean(" + expression + ")", "args": []any{}}
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		var result struct{ Value bool }
		if testkit.Check(f.t, json.Unmarshal(f.call("WebDriver:ExecuteScript", script), &result)); result.Value {
			return
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("never true in Firefox: %s", expression)
		}
	}
}
