// Command dist builds the release archives and their checksums. Run it by
// "make dist", or from the root of the repository:
//
//	go run ./internal/dev/cmd/dist FOLDER OS/ARCH...
//
// The same commit and Go release give the same bytes, on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: dist FOLDER OS/ARCH...")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(dir string, targets []string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var checksums []byte // as sha256sum writes them
	for _, target := range targets {
		name, archive, err := release(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o666); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), checksums, 0o666)
}

// release returns the archive for a target, and its file's name.
func release(target string) (name string, archive []byte, err error) {
	goos, goarch, ok := strings.Cut(target, "/")
	if !ok {
		return "", nil, errors.New("write a target as OS/ARCH, such as linux/amd64")
	}
	binary, err := build(goos, goarch)
	if err != nil {
		return "", nil, err
	}
	version, committed, err := stamp(binary)
	if err != nil {
		return "", nil, err
	}
	program, extension, pack := "rehearse", ".tar.gz", packTar
	if goos == "windows" {
		program, extension, pack = "rehearse.exe", ".zip", packZip
	}
	folder := strings.Join([]string{"rehearse", version, goos, goarch}, "_")
	entries := []entry{{folder + "/" + program, 0o755, binary}}
	for _, file := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(file)
		if err != nil {
			return "", nil, err
		}
		entries = append(entries, entry{folder + "/" + file, 0o644, data})
	}
	archive, err = pack(entries, committed)
	return folder + extension, archive, err
}

// build returns a static binary. Every setting that changes its bytes is given
// here, so that none comes from the user's environment.
func build(goos, goarch string) (binary []byte, err error) {
	dir, err := os.MkdirTemp("", "rehearse-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := filepath.Join(dir, "rehearse")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", file, "./cmd/rehearse")
	cmd.Env = append(os.Environ(),
		"GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(file)
}

// stamp returns what the toolchain recorded in a binary: the version that it
// will print, and the time of its commit. An archive is named from these, so
// the two cannot disagree.
func stamp(binary []byte) (version string, committed time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", committed, err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, setting.Value)
			return strings.Trim(info.Main.Version, "()"), committed, err
		}
	}
	// Outside a Git checkout there is no commit. A zip file knows no earlier time than this.
	return "devel", time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC), nil
}
