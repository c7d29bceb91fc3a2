package editor

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestOnlyThePageOfThisLaunchIsAnswered(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: shipChange(t)})
	earlier, err := url.Parse(f.address)
	f.must(err)
	f.launch()
	if !strings.HasPrefix(f.address, "http://127.0.0.1:") {
		t.Errorf("the address is %s", f.address)
	}
	oversized := func(r *http.Request) {
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(strings.Repeat(" ", maxRequest+1))), -1
	}
	w := f.edited(`"5m"`, `"6m"`)
	for name, c := range map[string]struct {
		alter  func(*http.Request)
		status int
	}{
		"no token":       {func(r *http.Request) { r.URL.Path = "/api/file" }, 403},
		"an old token":   {func(r *http.Request) { r.URL.Path = earlier.Path + "api/file" }, 403},
		"another host":   {func(r *http.Request) { r.Host = "other.example:" + r.URL.Port(); r.Header.Del("Origin") }, 403},
		"another origin": {func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }, 403},
		"no origin":      {func(r *http.Request) { r.Header.Set("Origin", "null") }, 403},
		"a form":         {func(r *http.Request) { r.Header.Set("Content-Type", "text/plain") }, 415},
		"too large":      {oversized, 413},
	} {
		if status, text := f.send("PUT", "api/file", w, c.alter); status != c.status {
			t.Errorf("%s: got %d %s, want %d", name, status, text, c.status)
		}
	}
	for _, path := range []string{graphName, "..%2fserver.go", "api/runs/..%2f..%2fresults"} {
		if status, _ := f.send("GET", path, nil); status != 404 && status != 400 {
			t.Errorf("%s: got %d", path, status)
		}
	}
	f.refuses("PUT", "file", []int{1}, 400, "not what the page sends")
	f.refuses("PUT", "file", none{}, 400, "no graph")
	if f.read(graphName) != shipChange(t) {
		t.Error("a refused request changed the file")
	}
	if call[work](f, "PUT", "file", w); f.read(graphName) == shipChange(t) {
		t.Error("the page's own request changed nothing")
	}
}

func TestAnOccupiedPortIsRefused(t *testing.T) {
	f := newFixture(t, nil)
	address, err := url.Parse(f.address)
	f.must(err)
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	f.must(err)
	second, err := New(f.config)
	f.must(err)
	if _, err := second.Listen(t.Context(), uint16(port)); err == nil || !strings.Contains(err.Error(), "port "+address.Port()) {
		t.Errorf("got %v", err)
	}
}

func TestNoFileOutsideTheProjectIsTouched(t *testing.T) {
	f := newFixture(t, map[string]string{graphName: "version: 1\nstart: a\nsteps: {a: {kind: end}}\n"})
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(f.config.Root, "testdata")); err != nil {
		t.Skip(err)
	}
	run := f.start(true)
	f.refuses("POST", "runs/"+run.ID+"/scenario", scenarioRequest{"a"}, 403, "outside the project")
	f.must(os.Remove(filepath.Join(f.config.Root, "testdata")))
	f.refuses("POST", "runs/"+run.ID+"/scenario", scenarioRequest{"../../../a"}, 422, "cannot name a scenario")

	w, moved := f.edited(`"end"`, `"gate"`), filepath.Join(outside, graphName)
	f.must(os.Rename(filepath.Join(f.config.Root, graphName), moved))
	f.must(os.Symlink(moved, filepath.Join(f.config.Root, graphName)))
	f.refuses("GET", "file", nil, 403, "outside the project")
	f.refuses("PUT", "file", w, 403, "outside the project")
	for _, f.config.Document = range []string{graphName, "../" + graphName} {
		if _, err := New(f.config); err == nil {
			t.Errorf("%s can be edited", f.config.Document)
		}
	}
}
