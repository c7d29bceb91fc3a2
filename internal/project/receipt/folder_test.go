package receipt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachRunHasAFolderOfItsOwn(t *testing.T) {
	root := t.TempDir()
	first, err1 := NewFolder(root)
	second, err2 := NewFolder(root)
	if err1 != nil || err2 != nil || first == second || filepath.Dir(first) != filepath.Join(root, ".local", "workflow-tests") {
		t.Fatalf("got %s (%v) and %s (%v)", first, err1, second, err2)
	}
	path, err := Write(first, New(t.Context(), "probe", root))
	if data, _ := os.ReadFile(path); err != nil || !strings.Contains(string(data), `"status": "interrupted"`) {
		t.Errorf("a receipt that nobody finished reads %s, %v", data, err)
	}
	if _, err := NewFolder(path); err == nil {
		t.Error("a folder was made under a file")
	}
}
