package editor

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

const (
	maxFile = 1 << 20
	// maxRequest leaves room for the largest file as text and as data.
	maxRequest = 4 * maxFile

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// guard lets through only the page that this launch served. The token is the
// first part of every path, so the page's relative addresses carry it, and no
// cookie shows it to other ports.
func (s *Server) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	suffix := strings.TrimSuffix(":"+port, ":80")
	next = http.MaxBytesHandler(http.StripPrefix("/"+s.token, next), maxRequest)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		token, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case r.Host != "127.0.0.1"+suffix && r.Host != "localhost"+suffix:
			http.Error(w, "The editor answers only at the address that rehearse edit printed.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The editor answers only its own page.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			header.Set("Rehearse-Other-Launch", "1") // tells the page of an earlier launch that its server has gone
			http.Error(w, "This is not the editor's address, which is new at each launch. Open the one that rehearse edit printed.", http.StatusForbidden)
		case r.ContentLength > maxRequest:
			fail(w, &http.MaxBytesError{})
		case !inside:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// pathOf returns the path of a name in the project, unless it, or a link on the way, leads out.
func (s *Server) pathOf(name string) (string, error) { return pathIn(s.config.Root, name) }

func pathIn(root, name string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	existing := path
	for {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) || existing == filepath.Dir(existing) {
			break
		}
		existing = filepath.Dir(existing)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("cannot tell where %s leads: %w", name, err)
	}
	if rel, err := filepath.Rel(root, resolved); err != nil || !filepath.IsLocal(rel) || filepath.IsAbs(name) {
		return "", refuse(http.StatusForbidden, "%s leads outside the project, and the editor touches no file there", name)
	}
	return path, nil
}

// A refusal is an error with its own HTTP status.
type refusal struct {
	error
	status int
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the request is larger than the limit of %d MiB", maxRequest>>20)
	} else if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	}
	http.Error(w, err.Error(), status)
}

// none is the request or the response that holds nothing.
type none struct{}

// endpoint serves a function from JSON to JSON. An error goes out as plain text.
func endpoint[In, Out any](serve func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := decode(r, &in); err != nil {
			fail(w, err)
			return
		}
		out, err := serve(r, in)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // the browser has gone
	}
}

func decode(r *http.Request, in any) error {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	// Another site's form cannot send this type.
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return refuse(http.StatusUnsupportedMediaType, "send application/json")
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, in); err != nil {
		return refuse(http.StatusBadRequest, "the request is not what the page sends: %w", err)
	}
	return nil
}
