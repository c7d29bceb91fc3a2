package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const tempPrefix, tempSuffix = ".rehearse-", ".tmp"

// StaleAfter is the age at which a temporary file is no longer one that another
// process is about to rename.
const StaleAfter = time.Minute

// ClearStale removes from a folder the temporary files that killed writers left
// there at least so long ago. One that cannot be removed is only litter.
func ClearStale(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), tempPrefix) || !strings.HasSuffix(entry.Name(), tempSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && max(0, time.Since(info.ModTime())) >= age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// cleared holds the folders that this process has written to. Listing one for
// each of its files would cost the square of their number.
var cleared sync.Map

func clearOnce(dir string) {
	if _, done := cleared.LoadOrStore(dir, true); !done {
		ClearStale(dir, StaleAfter)
	}
}
