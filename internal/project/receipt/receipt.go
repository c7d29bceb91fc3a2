// Package receipt holds what every receipt says: what was shown, of which
// sources, and what was left untested. A receipt is a record, not a signature.
package receipt

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/base/version"
)

// Version is the version of the format.
const Version = 1

// FileName is a receipt's name in its run's folder.
const FileName = "receipt.json"

// runsFolder holds the folder of each run, under a project's root.
const runsFolder = ".local/workflow-tests"

// A Status says how a run ended.
type Status string

// The statuses.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
	// Incomplete means that nothing failed, but some of the work showed nothing.
	Incomplete Status = "incomplete"
)

// Common is the part that all kinds of receipt share. Each kind embeds it.
type Common struct {
	Version     int       `json:"version"`
	Kind        string    `json:"kind"` // the command that wrote it
	ToolVersion string    `json:"tool_version"`
	Commit      string    `json:"commit"` // empty outside a Git repository
	Time        time.Time `json:"time"`
	Status      Status    `json:"status"`
	// Scope says what was examined, and Expectation what a pass means.
	Scope       string `json:"scope"`
	Expectation string `json:"expectation"`
	// SourceHashes maps each input's slash path to its [Hash].
	SourceHashes          map[string]string `json:"source_hashes"`
	SourceInputsUnchanged bool              `json:"source_inputs_unchanged"`
	ModelCalls            int               `json:"model_calls"`
	UntestedBoundaries    []string          `json:"untested_boundaries"`
}

// New begins a receipt for the project in root. It says that the run was
// interrupted until the run says otherwise.
func New(ctx context.Context, kind, root string) Common {
	commit, _ := git.Repository{Dir: root}.Commit(ctx, "HEAD") // there may be no repository
	return Common{
		Version: Version, Kind: kind, ToolVersion: version.String(), Commit: commit,
		Time: time.Now().UTC().Truncate(time.Second), Status: Interrupted,
		SourceHashes: map[string]string{}, UntestedBoundaries: []string{},
	}
}

// NewID returns a name that no other run has, and that sorts by time.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// NewFolder creates a fresh .local/workflow-tests/<id> under root, and returns its path.
func NewFolder(root string) (string, error) {
	dir := filepath.Join(root, runsFolder, NewID())
	err := os.MkdirAll(filepath.Dir(dir), 0o777)
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot create a folder for the receipt: %w", err)
	}
	return dir, nil
}

// Hash returns the SHA-256 of a file, in hexadecimal.
func Hash(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Write puts a receipt in its run's folder, atomically, and returns its path.
func Write(dir string, receipt any) (string, error) {
	data, err := json.MarshalIndent(receipt, "", "  ")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, FileName)
	return path, atomicfile.Write(path, append(data, '\n'), 0o666)
}
