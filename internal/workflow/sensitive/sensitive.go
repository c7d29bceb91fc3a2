// Package sensitive knows, by name and by content, the files that are never copied
// out of a project: into a proof, a scenario, a search or a program's run. It knows
// secret variables too.
package sensitive

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/workflow"
)

// What such a file or folder is taken for.
const (
	environmentFile = "an environment file"
	secret          = "a secret"
	database        = "a database"
	BrowserProfile  = "a browser profile"
	conversation    = "a conversation"
	queue           = "a queue"
	backup          = "a backup"
)

const headSize = 512

// IsProofText reports whether a file is a document, a test or a golden. Those
// may be about secrets or queues, and be named so, without holding any.
func IsProofText(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".txtar", ".golden":
		return true
	}
	return workflow.FormatOfFile(name) != workflow.NoWorkflow
}

// ByPath is like [ByName] for a file's whole path, with or without its folders.
func ByPath(name string, folders bool) string {
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if reason := ByName(part, true); folders && reason != "" {
			return reason
		}
	}
	return ByName(path.Base(name), false)
}

// ByName says what the name of a file or folder suggests that it is, if that
// must not be copied.
func ByName(base string, folder bool) string {
	base = strings.ToLower(base)
	ending := path.Ext(base)
	switch {
	case base == ".envrc" || ending == ".env" || strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env-"):
		return environmentFile
	case !folder && IsProofText(base):
		return ""
	case strings.HasSuffix(base, "~"):
		return backup
	}
	if reason := byEnding(ending); reason != "" {
		return reason
	}
	stem, _, _ := strings.Cut(strings.TrimPrefix(base, "."), ".")
	// A folder of workflows may well be about these; a tool's own folder is hidden.
	if folder && slices.Contains([]string{"auth", "token", "tokens", "ssh", "aws", "azure", "kube", "sessions"}, base) {
		return ""
	}
	return byStem(strings.ReplaceAll(stem, "_", "-"))
}

func byEnding(ending string) string {
	switch ending {
	case ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".kdbx", ".ppk", ".gpg", ".secret", ".token", ".tfstate", ".tfvars":
		return secret
	case ".db", ".db3", ".db-wal", ".db-shm", ".db-journal", ".sqlite", ".sqlite3", ".sqlite-wal", ".sqlite-shm", ".duckdb", ".mdb", ".ldb", ".rdb":
		return database
	case ".bak", ".backup", ".old", ".orig", ".swp", ".dump":
		return backup
	case ".queue":
		return queue
	}
	return ""
}

func byStem(stem string) string {
	switch stem {
	case "secret", "secrets", "credential", "credentials", "token", "tokens", "auth", "passwords", "service-account", "client-secret",
		"id-rsa", "id-dsa", "id-ecdsa", "id-ed25519", "netrc", "npmrc", "pypirc", "pgpass", "htpasswd", "git-credentials",
		"ssh", "aws", "azure", "gnupg", "kube", "kubeconfig":
		return secret
	case "databases", "pgdata":
		return database
	case "cookies", "login data", "user data", "user-data", "user-data-dir", "mozilla", "google-chrome",
		"browser-profile", "browser-profiles", "browser-data", "chrome-profile", "chromium-profile", "firefox-profile":
		return BrowserProfile
	case "conversation", "conversations", "transcripts", "chats", "chat-history", "sessions":
		return conversation
	case "queue", "queues", "spool":
		return queue
	case "backup", "backups":
		return backup
	}
	return ""
}

// HoldsKeys reports whether what a file is taken for is dangerous even in source
// code, where a module may well be named after a queue or a conversation.
func HoldsKeys(reason string) bool { return reason == secret || reason == environmentFile }

// IsBrowserProfile knows a profile of any name by the files that Chromium and Firefox keep in it.
func IsBrowserProfile(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return slices.Contains([]string{"Local State", "Login Data", "Cookies", "cookies.sqlite", "key4.db"}, e.Name())
	})
}

// ByContent knows a database or a private key of any name by its first bytes.
func ByContent(file string) string { return ByStart(Head(file)) }

// ByStart is [ByContent] for a file that has been read.
func ByStart(start []byte) string {
	switch start = start[:min(len(start), headSize)]; {
	case bytes.HasPrefix(start, []byte("SQLite format 3\x00")):
		return database
	case bytes.Contains(start, []byte("-----BEGIN")) && bytes.Contains(start, []byte("PRIVATE KEY")):
		return secret
	}
	return ""
}

// Head returns the start of a regular file's text. Opening a pipe could block.
func Head(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil // copying it will say why
	}
	defer func() { _ = f.Close() }()
	start, _ := io.ReadAll(io.LimitReader(f, headSize))
	return []byte(source.Text(string(start)))
}
