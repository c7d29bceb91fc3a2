package editor

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
)

const (
	draftsFolder = "drafts"
	draftVersion = 1
)

// A draft is unsaved work, stored. It outlives both the page and the server.
type draft struct {
	Version int   `json:"version"`
	Work    *work `json:"work"`
}

func (s *Server) draftName() string {
	return hash(filepath.Join(s.config.Root, s.config.Document)) + ".json"
}

// draft returns the unsaved work, or nil if there is none that this version can read.
func (s *Server) draft() *work {
	folder, err := s.config.Store.Root.Path(draftsFolder)
	if err != nil {
		return nil
	}
	var d draft
	if data, err := os.ReadFile(filepath.Join(folder, s.draftName())); err != nil || json.Unmarshal(data, &d) != nil || d.Version != draftVersion {
		return nil
	}
	return d.Work
}

// keepDraft stores unsaved work. Nil says that there is none any more.
func (s *Server) keepDraft(_ *http.Request, w *work) (none, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	folder, err := s.config.Store.Root.Make(draftsFolder)
	if err != nil {
		return none{}, err
	}
	path := filepath.Join(folder, s.draftName())
	if w == nil {
		return none{}, os.RemoveAll(path)
	}
	data, err := json.Marshal(draft{draftVersion, w})
	if err != nil {
		return none{}, err
	}
	return none{}, atomicfile.Write(path, data, 0o600)
}
