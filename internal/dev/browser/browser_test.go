package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOnlyThisMachineIsLocal(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.1:80/a": true, "http://[::1]/": true, "http://localhost/": true, "file:///a": true, "data:,100%": true,
		"https://cdn.example/a.js": false, "http://localhost.example/": false, "http://192.0.2.1/": false,
	} {
		if local(address) != want {
			t.Errorf("local(%q) = %t", address, !want)
		}
	}
}

func TestErrorsAndDialogsAreFaults(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a page.html")
	if err := os.WriteFile(file, []byte(`<script>console.log("fine"); alert("planted 1"); console.error("planted 2"); throw Error("planted 3")</script>`), 0o600); err != nil {
		t.Fatal(err)
	}
	p := Start(t)
	p.Tolerate("planted")
	p.OpenFile(file)
	var faults string
	for deadline := time.Now().Add(patience); strings.Count(faults, "planted") < 3; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("want three faults, got:\n%s", faults)
		}
		p.mu.Lock()
		faults = strings.Join(p.faults, "\n")
		p.mu.Unlock()
	}
}
