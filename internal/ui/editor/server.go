// Package editor serves the page on which a person authors, checks and runs one
// step graph.
//
// The page holds the graph as plain data and sends it whole. Every problem,
// sentence, picture and route comes from the server, which keeps nothing that a
// restart would lose: unsaved edits and runs are under the state root.
package editor

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/rehearse/rehearse/internal/lang/flow"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/ui/web"
)

//go:embed page
var page embed.FS

// Config says what a server edits.
type Config struct {
	// Root is the project's absolute root, and Document the graph's name in it.
	// The file need not exist.
	Root, Document string
	// WorkDir is where checks run.
	WorkDir string
	Store   *live.Store
}

// A Server is one launch of the editor.
type Server struct {
	config   Config
	token    string
	listener net.Listener
	budget   explore.Budget

	writing   sync.Mutex // held to write the graph or its draft
	executors executors
	settled   settledRuns
}

// New returns a server, or says why the file cannot be edited.
func New(config Config) (*Server, error) {
	s := &Server{config: config, token: rand.Text(), budget: explore.Budget{Transitions: searchTransitions, Time: searchTime}}
	s.executors = executors{store: config.Store, latest: map[string]*execution{}}
	_, err := s.open(nil, none{})
	return s, err
}

// Listen takes a loopback port, or any free one for 0, and returns the page's address.
func (s *Server) Listen(ctx context.Context, port uint16) (address string, err error) {
	s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok {
			err = op.Err
		}
		return "", fmt.Errorf("cannot listen on port %d: %w", port, err)
	}
	return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token), nil
}

// Serve answers requests until ctx ends, and then closes the server.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Close gives up the port, suspends the runs that are executing, and lets a save finish.
func (s *Server) Close() {
	_ = s.listener.Close() // Serve may have done so
	s.executors.close()
	s.writing.Lock()
	defer s.writing.Unlock()
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/index.html") })
	mux.HandleFunc("GET /{file}", servePage)
	mux.Handle("GET /api/catalog", endpoint(func(*http.Request, none) (flow.Catalog, error) { return flow.NewCatalog(), nil }))
	mux.Handle("GET /api/file", endpoint(s.open))
	mux.Handle("PUT /api/file", endpoint(s.save))
	mux.Handle("POST /api/copy", endpoint(s.saveCopy))
	mux.Handle("PUT /api/draft", endpoint(s.keepDraft))
	mux.Handle("POST /api/check", endpoint(s.check))
	mux.Handle("POST /api/rename", endpoint(rename))
	mux.Handle("POST /api/search", endpoint(s.search))
	mux.Handle("GET /api/runs", endpoint(s.listRuns))
	mux.Handle("POST /api/runs", endpoint(s.startRun))
	mux.Handle("GET /api/runs/{id}", endpoint(s.showRun))
	mux.Handle("POST /api/runs/{id}/resume", endpoint(s.resumeRun))
	mux.Handle("POST /api/runs/{id}/interrupt", endpoint(s.interruptRun))
	mux.Handle("POST /api/runs/{id}/automation", endpoint(s.setAutomation))
	mux.Handle("POST /api/runs/{id}/scenario", endpoint(s.saveScenario))
	return mux
}

// servePage names the type itself, since Windows may take a script for plain text.
func servePage(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	switch path.Ext(name) {
	case ".js":
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	case ".css":
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
	}
	if name == "shared.css" {
		_, _ = io.WriteString(w, web.Stylesheet()) // the browser has gone
		return
	}
	http.ServeFileFS(w, r, page, "page/"+name)
}
