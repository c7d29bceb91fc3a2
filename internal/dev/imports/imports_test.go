package imports

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/rehearse/rehearse/"

const (
	ground   = "base data trace providers "
	belowUI  = ground + "workflow project search scenario live evidence "
	anything = belowUI + "proof lang ui "
)

// mayImport lists, for each wing and public package, the others that it may import.
var mayImport = map[string]string{
	"base":      "",
	"trace":     "base",
	"providers": "base trace",
	"data":      "base",
	"workflow":  ground,
	"lang":      ground + "workflow",
	"project":   ground + "workflow",
	"search":    ground + "workflow",
	"scenario":  ground + "workflow project",
	"live":      ground + "workflow project search scenario",
	"evidence":  ground + "workflow project search scenario",
	"proof":     belowUI,
	"ui":        anything,
	"harness":   belowUI + "lang",
	"mutations": belowUI + "lang",
	"cmd":       "ui",
	"dev":       anything + "harness mutations",
}

func wing(pkg string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(pkg, "internal/"), "/")
	return name
}

// fault says why one package may not import another, or returns "".
func fault(from, to string) string {
	allowed, known := mayImport[wing(from)]
	switch {
	case !known:
		return "it is in no wing"
	case wing(from) == wing(to):
		return ""
	case !slices.Contains(strings.Fields(allowed), wing(to)):
		return wing(from) + " may not import " + wing(to)
	case strings.HasPrefix(to, "internal/lang/") && from != "internal/ui/editor" && wing(from) != "dev":
		return "only the editor and dev may name a front end"
	}
	return ""
}

func TestWingsImportOnlyWhatTheyMay(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{.Dir}}{{range .Imports}}{{"\t"}}{{.}}{{end}}{{end}}`, module+"...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		from, dir, _ := strings.Cut(strings.TrimPrefix(fields[0], module), " ")
		_, _ = os.ReadDir(dir) // tells go test that an edit there outdates a cached result
		for _, imported := range fields[1:] {
			if to, ours := strings.CutPrefix(imported, module); ours {
				checked++
				if why := fault(from, to); why != "" {
					t.Errorf("%s imports %s, but %s", from, to, why)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("go list showed no import to check")
	}
}
