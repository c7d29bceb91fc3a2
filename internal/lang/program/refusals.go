package program

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// refusals is the folder that refuses each command of a PATH.
type refusals struct {
	dir  string
	path []string // the real paths of that PATH's folders, and of the usual ones
}

var knownRefusals struct {
	sync.Mutex
	byPath map[string]refusals
}

// refusalsFor keeps that folder in the user's cache, since it holds a thousand
// names and depends on nothing else. With no cache it is made in fallback.
func refusalsFor(searchPath, fallback string) (refusals, error) {
	knownRefusals.Lock()
	defer knownRefusals.Unlock()
	if r, ok := knownRefusals.byPath[searchPath]; ok && exists(r.dir) {
		return r, nil
	}
	r, found := refusals{path: []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin"}}, map[string]bool{}
	dirs := lists.Map(lists.Filter(filepath.SplitList(searchPath), filepath.IsAbs), realPath)
	for _, dir := range lists.Unique(dirs) { // /bin is usually /usr/bin
		r.path = append(r.path, dir)
		entries, _ := os.ReadDir(dir) // PATH often names folders that are not there
		for _, e := range entries {
			if name := commandName(e.Name()); !found[name] && name != refusal {
				if info, err := os.Stat(filepath.Join(dir, e.Name())); err == nil && isRunnable(info) {
					found[name] = true
				}
			}
		}
	}
	names := slices.Sorted(maps.Keys(found))
	name := fmt.Sprintf("refused-%.12x", sha256.Sum256([]byte(refusalScript+strings.Join(names, "/"))))
	if cache, err := os.UserCacheDir(); err == nil {
		if r.dir = filepath.Join(cache, "rehearse", name); exists(r.dir) || makeRefusals(r.dir, names) == nil {
			r.dir = realPath(r.dir)
			knownRefusals.byPath = map[string]refusals{searchPath: r}
			return r, nil
		}
	}
	r.dir = filepath.Join(fallback, name)
	return r, makeRefusals(r.dir, names)
}

// makeRefusals makes the folder appear whole, since other processes may be using it.
func makeRefusals(dir string, names []string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for _, name := range names {
		if os.Link(filepath.Join(draft, names[0]+scriptEnding), filepath.Join(draft, name+scriptEnding)) != nil {
			if err := writeScript(draft, name, refusalScript); err != nil {
				return err
			}
		}
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}
