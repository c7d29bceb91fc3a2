package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
	"time"
)

// The install check unpacks and runs a tar archive. Nothing else opens a zip.
func TestZipHoldsItsEntries(t *testing.T) {
	modified := time.Date(2026, time.March, 4, 5, 6, 8, 0, time.UTC)
	entries := []entry{{"r/rehearse.exe", 0o755, []byte("MZ")}, {"r/LICENSE", 0o644, []byte("terms")}}
	packed, err := packZip(entries, modified)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil || len(archive.File) != len(entries) {
		t.Fatalf("got %v, %v; want %d files", archive, err, len(entries))
	}
	for i, e := range entries {
		data, err := fs.ReadFile(archive, e.name)
		if file := archive.File[i]; err != nil || !bytes.Equal(data, e.data) || file.Mode() != e.mode || !file.Modified.Equal(modified) {
			t.Errorf("%s: got %q, %v, mode %v, time %v", e.name, data, err, file.Mode(), file.Modified)
		}
	}
}
