// Package report shows a proof as one HTML page that needs no network, and reads without its script.
package report

import (
	"crypto/sha256"
	_ "embed" // for the page, its styles and its script
	"encoding/base64"
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/web"
)

//go:embed report.html
var layout string

//go:embed report.css
var stylesheet string

//go:embed report.js
var script string

// Write puts the report in the proof's folder.
func Write(p *proof.Proof) error {
	view := newPage(p)
	t, err := template.New("").Funcs(template.FuncMap{
		"count": words.Count, "excerpt": words.Excerpt, "base": path.Base, "join": strings.Join,
		"tone": tone, "lines": colourLines, "anchor": view.anchor, "href": href, "catcher": catcher, "firstLine": firstLine,
		"signed": signed, "script": func() template.JS { return template.JS(script) }, "scriptHash": scriptHash,
	}).Parse(layout)
	if err != nil {
		return err
	}
	var out strings.Builder
	if err := t.Execute(&out, view); err != nil {
		return err
	}
	// A control character could reorder the text around it, or hide in it.
	return atomicfile.Write(p.Path(proof.ReportFile), []byte(source.Printable(out.String())), 0o666)
}

// tone returns the stylesheet's class for a state or a status.
func tone(status any) string {
	switch status {
	case verdict.Passed, matrix.Proven, receipt.Passed:
		return "good"
	case verdict.Failed, matrix.Failed, receipt.Failed:
		return "bad"
	case matrix.Bounded:
		return "info"
	case verdict.Unscored:
		return "plain"
	}
	return "warn"
}

func styles() template.CSS { return template.CSS(web.Stylesheet() + stylesheet) }

// scriptHash lets the page's policy allow its own script, and no other.
func scriptHash() string {
	sum := sha256.Sum256([]byte(script))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// signed puts a diff's sign before each line of a text.
func signed(sign, text string) string {
	return sign + " " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign+" ")
}

// href returns the address of one of the folder's files.
func href(name string) string { return (&url.URL{Path: "./" + name}).EscapedPath() }

func firstLine(text string) string { return words.Excerpt(words.FirstLine(text), 200) }

// A line is one line of a message, with the class that colours it.
type line struct{ Class, Text string }

// colourLines marks the lines that a diff in a message removes and adds.
func colourLines(text string) (lines []line) {
	margin, inDiff := "", false
	for l := range strings.Lines(clip(text)) {
		if indent, ok := strings.CutSuffix(l, "--- expected\n"); ok {
			margin, inDiff = indent, true
		}
		class := ""
		switch rest, _ := strings.CutPrefix(l, margin); {
		case inDiff && strings.HasPrefix(rest, "-"):
			class = "removed"
		case inDiff && strings.HasPrefix(rest, "+"):
			class = "added"
		}
		lines = append(lines, line{class, l})
	}
	return lines
}

// maxText bounds any one text on the page. The folder has it whole.
const maxText = 20_000

const cutShort = "\n... (cut short; the proof's folder has the rest)"

func clip(text string) string { return words.Clip(text, maxText, cutShort) }
