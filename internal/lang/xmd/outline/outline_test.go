package outline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rehearse/rehearse/internal/lang/xmd"
	"github.com/rehearse/rehearse/internal/ui/explain"
	"github.com/rehearse/rehearse/internal/workflow"
)

func outlineOf(fsys fstest.MapFS) (workflow.Outline, error) {
	w, err := xmd.New().Load(workflow.Sources{FS: fsys}, "main.md")
	if err != nil {
		return workflow.Outline{}, err
	}
	return w.(workflow.Outlined).Outline(), nil
}

func document(text string) fstest.MapFS { return fstest.MapFS{"main.md": {Data: []byte(text)}} }

func TestEveryKindOfStep(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/steps.txtar")
	if err != nil {
		t.Fatal(err)
	}
	fsys := fstest.MapFS{}
	for _, f := range archive.Files {
		fsys[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	o, err := outlineOf(fsys)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(fsys["want.txt"].Data), explain.Text(o)); diff != "" {
		t.Error(diff)
	}
}

func TestConditionsInWords(t *testing.T) {
	for condition, want := range map[string]string{
		`!(a && b)`:               "a is false or b is false, go to step 2.",
		`a || b && !c`:            "a is true or (b is true and c is false), go to step 2.",
		`a && !(b && c)`:          "a is true and (b is false or c is false), go to step 2.",
		`a && !(b || c)`:          "a is true and b is false and c is false, go to step 2.",
		`text`:                    "text is not empty, go to step 2.",
		`!list.length`:            "list is empty, go to step 2.",
		`list.length > 2`:         "the length of list is more than 2, go to step 2.",
		`!text.startsWith("no")`:  `text does not start with "no", go to step 2.`,
		`list.some(x => x)`:       "`list.some(x => x)` is true, go to step 2.",
		`v.risk !== "low"`:        `v.risk is not "low", go to step 2. If v.risk is absent, the condition holds.`,
		`v.n >= 3 && props.force`: "v.n is at least 3 and the prop force is true, go to step 2. If v.n or props.force is absent, the condition does not hold.",
	} {
		o, err := outlineOf(document(`<If condition={` + condition + `}><Prompt as="text">x</Prompt></If>`))
		if err != nil {
			t.Fatal(err)
		}
		if got := o.Nodes[0].Says[0]; got != "Reads as: If "+want {
			t.Errorf("%s: %s", condition, got)
		}
	}
}

func FuzzOutline(f *testing.F) {
	paths, _ := filepath.Glob("../../../../workflows/*/*.md")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add("<Break /><Loop></Loop><If /><Each><Content /></Each><File /><Prompt text /><Parse /><Glob /><Let />")
	f.Fuzz(func(t *testing.T, text string) {
		o, err := outlineOf(document(text))
		if err != nil {
			return
		}
		leaves := map[string]bool{}
		for _, edge := range o.Edges {
			leaves[edge.From] = true
		}
		for _, node := range o.Nodes {
			if leaves[node.ID] == (node.Kind == workflow.EndNode) || strings.Contains(strings.Join(node.Says, ""), "to step 0") && !strings.Contains(text, "step 0") {
				t.Errorf("%+v is wrongly connected", node)
			}
		}
	})
}
