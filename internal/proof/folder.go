package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof/isolate"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

// The files of a proof's folder, beside the receipt.
const (
	ReportFile = "report.html"
	matrixFile = "evidence-matrix.md"
	logFile    = "proof.log"
	inputsDir  = "inputs"
)

// A Proof is a receipt and the folder that holds its evidence.
type Proof struct {
	*Receipt
	Folder string
	// Copy is the project as it was proved. It is nil if it could not be copied.
	Copy     *project.Project
	Language workflow.Language

	began time.Time
	log   *os.File
}

// begin makes a proof's folder. Its receipt says "interrupted" until [Proof.end].
func begin(ctx context.Context, p *project.Project, language workflow.Language) (*Proof, error) {
	folder, err := receipt.NewFolder(p.Root)
	if err != nil {
		return nil, err
	}
	r := &Receipt{Common: receipt.New(ctx, Kind, p.Root), Project: filepath.Base(p.Root), SkippedInputs: []isolate.Skip{}, Results: verdict.NewResults()}
	proof := &Proof{Receipt: r, Folder: folder, Language: language, began: time.Now()}
	_, err = receipt.Write(folder, r)
	if err = errors.Join(err, proof.write(".gitignore", []byte("*\n"))); err != nil {
		_ = os.RemoveAll(folder) // it is new, and holds no evidence yet
		return nil, err
	}
	proof.log, err = os.Create(proof.Path(logFile))
	return proof, err
}

// isolate copies a project's inputs into the folder, and records their hashes.
func (p *Proof) isolate(ctx context.Context, original *project.Project) (*isolate.Inputs, error) {
	inputs, err := isolate.Survey(original, p.Language)
	if err != nil {
		return nil, err
	}
	copied, hashes, err := inputs.Copy(ctx, p.Path(inputsDir))
	if err != nil {
		return nil, err
	}
	p.Copy, p.SourceHashes, p.SkippedInputs = copied, hashes, inputs.Skipped
	p.logf("copied %d inputs", len(hashes))
	for _, skip := range inputs.Skipped {
		p.logf("skipped %s: %s", skip.Path, skip.Reason)
	}
	return inputs, nil
}

// end writes the matrix and the log, and then the receipt.
func (p *Proof) end() error {
	var err error
	if p.Matrix != nil && p.Copy != nil {
		err = p.write(matrixFile, []byte(p.Matrix.Markdown(p.Link)))
	}
	var results strings.Builder
	for _, item := range p.Items() {
		fmt.Fprintf(&results, "%-6s %s %s: %s\n", item.State, item.Group, item.Name, item.Result)
		if more := strings.Trim(item.Detail+"\n"+item.Next, "\n"); more != "" {
			fmt.Fprintln(&results, "       "+strings.ReplaceAll(more, "\n", "\n       "))
		}
	}
	p.logf("%s", p.Status)
	_, logErr := p.log.WriteString("\n" + source.Printable(results.String()))
	if err = errors.Join(err, logErr, p.log.Close()); err != nil {
		return err
	}
	_, err = receipt.Write(p.Folder, p.Receipt)
	return err
}

func (p *Proof) logf(format string, args ...any) {
	fmt.Fprintf(p.log, "%7.3fs %s\n", time.Since(p.began).Seconds(), source.Printable(fmt.Sprintf(format, args...)))
}

// Path returns the path of one of the folder's files.
func (p *Proof) Path(name string) string { return filepath.Join(p.Folder, filepath.FromSlash(name)) }

// A Located is a receipt with the paths of its files, as "prove --json" prints it.
type Located struct {
	*Receipt
	Path   string `json:"receipt"`
	Report string `json:"report"`

	Proof *Proof `json:"-"`
}

// Locate returns the receipt with the paths of its files.
func (p *Proof) Locate() *Located {
	return &Located{p.Receipt, p.Path(receipt.FileName), p.Path(ReportFile), p}
}

// Link returns the slash path from the folder to its copy of an input.
func (p *Proof) Link(input string) string {
	return source.NewTree(p.Folder).Name(p.Copy.Tree.Path(input))
}

func (p *Proof) write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(p.Path(name), data, 0o666)
}

// Read returns one of the files that the receipt names. A receipt may come from
// anywhere, so the name cannot lead out of its folder.
func (p *Proof) Read(name string) ([]byte, error) {
	root, err := os.OpenRoot(p.Folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.ReadFile(filepath.FromSlash(name))
}

// Trace returns one of the traces that the receipt names.
func (p *Proof) Trace(name string) (*trace.Trace, error) {
	text, err := p.Read(name)
	if err != nil {
		return nil, err
	}
	return trace.Parse(string(text))
}

// Golden returns one of the copy's goldens.
func (p *Proof) Golden(name string) (*trace.Trace, error) {
	file, err := source.Read(p.Copy.Tree, name)
	if err != nil {
		return nil, err
	}
	return trace.Parse(file.Text)
}
