//go:build install

package install

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
)

const workflow = `<Prompt agent="reviewer" as="reply" throwOnError>Review the change.</Prompt>
<Parse schema={{type: "object", properties: {ok: {type: "boolean"}}, required: ["ok"]}} as="verdict">{reply}</Parse>
<If condition={verdict.ok}>
  <Prompt agent="shipper" throwOnError>Ship it.</Prompt>
</If>
`

func broken() string { return strings.Replace(workflow, "{verdict.ok}", "{true}", 1) }

func TestInstall(t *testing.T) {
	w := newWorld(t)
	t.Run("archive", w.testArchive)
	t.Run("changed checkout", w.testChangedCheckout)
	t.Run("go install", w.testGoInstall)
	t.Run("harness", w.testHarness)
}

func (w *world) testArchive(t *testing.T) {
	checksums, unpacked := w.release(t, w.repo, tag)
	for _, name := range []string{"LICENSE", "README.md"} {
		if got, want := testkit.Must(os.ReadFile(filepath.Join(unpacked, name)))(t), testkit.Must(os.ReadFile(filepath.Join(w.repo, name)))(t); !slices.Equal(got, want) {
			t.Errorf("the archive's %s is not the repository's", name)
		}
	}
	program := filepath.Join(unpacked, "rehearse")
	if runtime.GOOS == "linux" {
		binary := testkit.Must(elf.Open(program))(t)
		defer func() { _ = binary.Close() }()
		if libraries := testkit.Must(binary.ImportedLibraries())(t); len(libraries) > 0 {
			t.Errorf("the binary is not static: it needs %q", libraries)
		}
	}
	w.proveNewWorkflow(t, program)

	other := w.with("TZ=Asia/Tokyo", "CGO_ENABLED=1", "GOFLAGS=-buildvcs=false")
	if again, _ := other.release(t, w.clone(t), tag); again != checksums {
		t.Errorf("another clone of the commit gives other bytes:\n%s%s", checksums, again)
	}
}

func (w *world) testChangedCheckout(t *testing.T) {
	dir := w.clone(t)
	write(t, filepath.Join(dir, "README.md"), "Changed.\n")
	w.release(t, dir, tag+"+dirty")
}

func (w *world) clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	w.run(t, dir, "git", "clone", "--quiet", w.repo, ".")
	return dir
}

// release runs "make dist" for this machine, checks the archive's checksum and
// version, and returns the file of checksums and the unpacked folder.
func (w *world) release(t *testing.T, checkout, version string) (checksums, unpacked string) {
	t.Helper()
	w.run(t, checkout, "make", "dist", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := strings.Join([]string{"rehearse", version, runtime.GOOS, runtime.GOARCH}, "_")
	archive := filepath.Join(checkout, "dist", name+".tar.gz")
	checksums = string(testkit.Must(os.ReadFile(filepath.Join(checkout, "dist", "SHA256SUMS")))(t))
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(testkit.Must(os.ReadFile(archive))(t)), name); checksums != want {
		t.Errorf("SHA256SUMS holds %q, want %q", checksums, want)
	}
	dir := t.TempDir()
	w.run(t, dir, "tar", "-xzf", archive)
	w.demandVersion(t, filepath.Join(dir, name, "rehearse"), version)
	return checksums, filepath.Join(dir, name)
}

func (w *world) demandVersion(t *testing.T, program, version string) {
	t.Helper()
	if got := w.run(t, t.TempDir(), program, "version"); got != "rehearse "+version {
		t.Errorf("it says that it is %q, want %s", got, version)
	}
}

func (w *world) testGoInstall(t *testing.T) {
	bin := t.TempDir()
	w.with("GOBIN="+bin).run(t, t.TempDir(), "go", "install", module+"/cmd/rehearse@latest")
	w.demandVersion(t, filepath.Join(bin, "rehearse"), tag)
	w.proveNewWorkflow(t, filepath.Join(bin, "rehearse"))
}

// proveNewWorkflow does what a new user does, with neither Go nor Git at hand.
func (w *world) proveNewWorkflow(t *testing.T, program string) {
	t.Helper()
	user, dir := &world{environ: []string{"HOME=" + t.TempDir(), "PATH="}}, filepath.Join(t.TempDir(), "my workflow")
	write(t, filepath.Join(dir, "review.md"), workflow)
	user.run(t, dir, program, "init", "review.md")
	var proof struct {
		Status, Receipt, Report string
		ToolVersion             string `json:"tool_version"`
		Mutation                struct{ Caught int }
	}
	out := user.run(t, dir, program, "prove", "--json")
	if err := json.Unmarshal([]byte(out), &proof); err != nil || proof.Status != "passed" || proof.ToolVersion != tag || proof.Mutation.Caught == 0 {
		t.Fatalf("want a proof by %s that passes and catches mutants; got %+v, %v", tag, proof, err)
	}
	user.run(t, dir, program, "verify", proof.Receipt)
	if page := testkit.Must(os.ReadFile(proof.Report))(t); !strings.Contains(string(page), "review.md") {
		t.Errorf("the report does not name the workflow")
	}

	write(t, filepath.Join(dir, "review.md"), broken())
	if out, status := user.try(t, dir, program, "prove"); status != 1 {
		t.Errorf("with the gate broken, prove exits %d, want 1:\n%s", status, out)
	}
}

func (w *world) testHarness(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/user")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "review.md"), workflow)
	w.run(t, dir, "go", "mod", "init", "example.com/user")
	w.run(t, dir, "go", "get", module+"/harness@"+tag, module+"/mutations@"+tag)
	test := []string{"go", "test", "-v", "-vet=off", ".", "-update"}
	if out := w.run(t, dir, test...); !strings.Contains(out, "--- PASS: TestWorkflows/rejected") || !strings.Contains(out, "--- PASS: TestFlags") {
		t.Errorf("the tests did not run:\n%s", out)
	}

	write(t, filepath.Join(dir, "review.md"), broken())
	if out, status := w.try(t, dir, test...); status != 1 || !strings.Contains(out, "--- FAIL: TestWorkflows/rejected") || !strings.Contains(out, "not-shipped") {
		t.Errorf("with the gate broken, go test exits %d:\n%s", status, out)
	}
}
