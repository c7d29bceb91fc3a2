package editor

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamledit"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/lang/flow"
)

// savedFile is the graph's file at one moment.
type savedFile struct {
	path     string
	bytes    string
	revision string // empty if there is no file
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func tooLarge(name string) error {
	return refuse(http.StatusRequestEntityTooLarge, "%s is past the editor's limit of %d MiB; use a text editor", name, maxFile>>20)
}

func (s *Server) readSaved() (savedFile, error) {
	path, err := s.pathOf(s.config.Document)
	if err != nil {
		return savedFile{}, err
	}
	data, err := source.NewTree(s.config.Root).ReadFile(s.config.Document)
	if errors.Is(err, fs.ErrNotExist) {
		return savedFile{path: path}, nil
	}
	return savedFile{path, string(data), hash(string(data))}, err
}

// read returns the file as the page edits it. One that is missing or empty is a graph with no steps.
func (s *Server) read() (work, error) {
	disk, err := s.readSaved()
	if err != nil {
		return work{}, err
	}
	if len(disk.bytes) > maxFile {
		return work{}, tooLarge(s.config.Document)
	}
	file, err := source.Decode(s.config.Document, disk.bytes)
	if err != nil {
		return work{}, err
	}
	root, err := parseAsSpelled(file)
	if err != nil {
		return work{}, err
	}
	graph, isMap := yamledit.DataOf(root).(*value.Object)
	if root.Kind == yamltree.Null {
		graph = value.ObjectOf("version", float64(flow.Version))
	} else if !isMap {
		return work{}, source.Errorf(root.Pos, "a step graph is a map with version, start and steps, and this is %s", root.Kind)
	}
	return work{Base: file.Text, Revision: disk.revision, Graph: object{graph}}, nil
}

type opened struct {
	Name  string `json:"name"`
	Saved work   `json:"saved,omitzero"`
	// Unreadable says why nothing is Saved, when there are drafts to show instead.
	Unreadable string  `json:"unreadable,omitempty"`
	Drafts     []draft `json:"drafts"`
}

func (s *Server) open(*http.Request, none) (opened, error) {
	saved, err := s.read()
	o := opened{Name: s.config.Document, Saved: saved, Drafts: s.drafts()}
	if err != nil && len(o.Drafts) > 0 {
		o.Unreadable, err = err.Error(), nil
	}
	return o, err
}

// save writes the graph, unless the file is no longer the one that it was made from.
func (s *Server) save(_ *http.Request, w work) (work, error) {
	file, err := w.file(s.config.Document)
	if err != nil {
		return w, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	disk, err := s.readSaved()
	if err != nil {
		return w, err
	}
	changed := refuse(http.StatusConflict, "%s has changed on disk since it was opened, so it was not overwritten", s.config.Document)
	if disk.revision != w.Revision && disk.revision != "" {
		return w, changed
	}
	data := encodeLike(disk.bytes, file.Text)
	if disk.revision == "" {
		err = atomicfile.Create(disk.path, []byte(data), 0o666)
	} else if data != disk.bytes {
		err = atomicfile.Write(disk.path, []byte(data), 0o666)
	}
	if errors.Is(err, fs.ErrExist) {
		return w, changed
	}
	return work{Base: file.Text, Revision: hash(data), Graph: w.Graph}, err
}

// encodeLike gives text the encoding and the line endings of the bytes that it replaces.
func encodeLike(saved, text string) string {
	var b strings.Builder
	old := source.Text(saved)
	spelled := map[string][]string{}
	for line := range strings.Lines(old) {
		decoded := strings.Replace(line, "\r\n", "\n", 1)
		spelled[decoded] = append(spelled[decoded], line)
	}
	mostlyCRLF := source.MostlyCRLF(old)
	for line := range strings.Lines(text) {
		if before := spelled[line]; len(before) > 0 {
			spelled[line], line = before[1:], before[0]
		} else if mostlyCRLF {
			line = strings.Replace(line, "\n", "\r\n", 1)
		}
		b.WriteString(line)
	}
	return source.EncodeLike(saved, b.String())
}

// saveCopy writes the graph beside its file under a new name, which it returns.
// Asked again, it names the copy that it has made.
func (s *Server) saveCopy(_ *http.Request, w work) (string, error) {
	file, err := w.file(s.config.Document)
	if err != nil {
		return "", err
	}
	withoutYAML := strings.TrimSuffix(file.Name, path.Ext(file.Name))
	stem := strings.TrimSuffix(withoutYAML, path.Ext(withoutYAML))
	folder, err := s.pathOf(path.Dir(file.Name))
	if err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s-copy-%d%s", stem, n, file.Name[len(stem):])
		if err := atomicfile.Create(filepath.Join(folder, path.Base(name)), []byte(file.Text), 0o666); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		if earlier, err := source.NewTree(s.config.Root).ReadFile(name); err == nil && string(earlier) == file.Text {
			return name, nil
		}
	}
}
