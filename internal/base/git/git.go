// Package git reads the history of the repository that a project lies in.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// A Repository is git as seen from one folder, from which all names start.
type Repository struct {
	Dir     string
	Environ []string
}

func (r Repository) run(ctx context.Context, input string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.Dir, r.Environ, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if message := strings.TrimSpace(stderr.String()); err != nil && message != "" {
		err = fmt.Errorf("git: %s", message)
	}
	return out, err
}

// line returns the one line that a command prints.
func (r Repository) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, "", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Commit returns the hash of the commit that a revision names.
func (r Repository) Commit(ctx context.Context, revision string) (string, error) {
	commit, err := r.line(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("cannot find the revision %q: %w", revision, err)
	}
	return commit, nil
}

// files returns the files at or under a path of a commit that match, by name.
func (r Repository) files(ctx context.Context, commit, path string, match func(name string) bool) (map[string][]byte, error) {
	listing, err := r.run(ctx, "", "ls-tree", "-r", "-z", commit, "--", path)
	if err != nil {
		return nil, err
	}
	var names []string
	var objects strings.Builder
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if _, object, isFile := strings.Cut(about, " blob "); isFile && match(name) {
			names = append(names, name)
			objects.WriteString(object + "\n")
		}
	}
	rest, err := r.run(ctx, objects.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		header, body, _ := bytes.Cut(rest, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("git cannot read %s at %s: %s", name, commit, header)
		}
		files[name], rest = body[:size], body[size+1:]
	}
	return files, nil
}
