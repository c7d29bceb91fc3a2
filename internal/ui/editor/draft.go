package editor

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
)

const (
	draftsFolder = "drafts"
	draftVersion = 2
)

// A draft is unsaved work, stored. It outlives both the page and the server.
// It never changes: a tab stores another and drops its last, so no tab
// overwrites what a second one stored.
type draft struct {
	Version int       `json:"version"`
	ID      string    `json:"id"` // its file's name
	Stored  time.Time `json:"stored,omitzero"`
	Work    *work     `json:"work"`
	// Continues names the drafts whose edits this one holds too.
	Continues []string `json:"continues,omitempty"`
	// Aside marks one that was left for another version, and comes back only on request.
	Aside bool `json:"aside,omitempty"`
}

// draftPrefix begins the id of each draft of this graph.
func (s *Server) draftPrefix() string {
	return hash(filepath.Join(s.config.Root, s.config.Document))
}

func (s *Server) draftIDs(folder string) (ids []string) {
	files, _ := os.ReadDir(folder) // there is none before the first draft
	for _, file := range files {
		if name := file.Name(); strings.HasPrefix(name, s.draftPrefix()) && filepath.Ext(name) == ".json" {
			ids = append(ids, name)
		}
	}
	return ids
}

// drafts returns those that this version can read, the newest first.
func (s *Server) drafts() []draft {
	s.writing.Lock()
	defer s.writing.Unlock()
	all := []draft{}
	folder, err := s.config.Store.Root.Path(draftsFolder)
	if err != nil {
		return all
	}
	for _, id := range s.draftIDs(folder) {
		d := draft{ID: id}
		data, err := os.ReadFile(filepath.Join(folder, id))
		if err != nil || json.Unmarshal(data, &d) != nil || d.Version < 1 || d.Version > draftVersion || d.Work == nil {
			continue
		}
		if d.Version == 1 {
			d.Work.respell()
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b draft) int { return b.Stored.Compare(a.Stored) })
	return all
}

type draftRequest struct {
	Keep *draft   `json:"keep"`
	Drop []string `json:"drop"`
}

// keepDraft stores a draft, if one is given, and returns its id. Only then does it drop others.
func (s *Server) keepDraft(_ *http.Request, in draftRequest) (id string, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	folder, err := s.config.Store.Root.Make(draftsFolder)
	if err != nil {
		return "", err
	}
	if d := in.Keep; d != nil {
		if d.Work == nil || d.Work.Graph.Object == nil {
			return "", errNoGraph
		}
		id = s.draftPrefix() + "-" + rand.Text() + ".json"
		d.Version, d.ID, d.Stored = draftVersion, id, time.Now()
		data, err := json.Marshal(d)
		if err != nil {
			return "", err
		}
		if err := atomicfile.Write(filepath.Join(folder, id), data, 0o600); err != nil {
			return "", err
		}
	}
	for _, old := range s.draftIDs(folder) {
		if slices.Contains(in.Drop, old) {
			if err := os.RemoveAll(filepath.Join(folder, old)); err != nil {
				return "", err
			}
		}
	}
	return id, nil
}
