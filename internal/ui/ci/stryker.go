package ci

import (
	"encoding/json"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/version"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

type strykerFile struct {
	Language string          `json:"language"`
	Source   string          `json:"source"`
	Mutants  []strykerMutant `json:"mutants"`
}

type strykerMutant struct {
	ID          string `json:"id"`
	MutatorName string `json:"mutatorName"`
	Description string `json:"description"`
	Replacement string `json:"replacement"`
	Location    struct {
		Start strykerPosition `json:"start"`
		End   strykerPosition `json:"end"`
	} `json:"location"`
	Status       string   `json:"status"`
	StatusReason string   `json:"statusReason,omitempty"`
	KilledBy     []string `json:"killedBy,omitempty"`
}

type strykerPosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

type strykerTest struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Stryker returns mutants in Stryker's mutation-testing-report-schema.
func Stryker(documents fs.FS, mutants []*mutants.Mutant) ([]byte, error) {
	files, tests, named := map[string]*strykerFile{}, []strykerTest{}, map[string]bool{}
	for _, m := range mutants {
		text, err := source.Read(documents, m.File)
		if err != nil {
			return nil, err
		}
		if files[m.File] == nil {
			files[m.File] = &strykerFile{Language: "yaml", Source: text.Text}
			if strings.EqualFold(path.Ext(m.File), ".md") {
				files[m.File].Language = "markdown"
			}
		}
		mutant := newStrykerMutant(text, m)
		files[m.File].Mutants = append(files[m.File].Mutants, mutant)
		for _, name := range mutant.KilledBy {
			if !named[name] {
				named[name], tests = true, append(tests, strykerTest{name, name})
			}
		}
	}
	data, err := json.Marshal(map[string]any{
		"schemaVersion": "2",
		"thresholds":    map[string]int{"high": 100, "low": 90},
		"framework":     map[string]string{"name": "rehearse", "version": version.String()},
		"files":         files,
		"testFiles":     map[string]any{"": map[string]any{"tests": tests}},
	})
	return append(data, '\n'), err
}

func newStrykerMutant(text *source.File, m *mutants.Mutant) strykerMutant {
	s := strykerMutant{ID: strconv.Itoa(m.Index), MutatorName: m.Operator, Description: m.Change(), Replacement: m.Replacement, StatusReason: m.Note}
	s.Location.Start, s.Location.End = position(text, m.Line, m.Column), position(text, m.EndLine, m.EndColumn)
	switch m.Outcome {
	case mutants.Caught:
		s.Status = "Killed"
	case mutants.Unviable:
		s.Status = "CompileError"
	case mutants.Timeout:
		s.Status = "Timeout"
	case mutants.Equivalent, mutants.Ignored:
		s.Status, s.StatusReason = "Ignored", string(m.Outcome)+": "+m.Note
	default:
		if s.Status = "Survived"; !m.Reached {
			s.Status = "NoCoverage"
		}
	}
	s.KilledBy = lists.Unique(lists.Map(m.CaughtBy, func(c mutants.Catch) string { return c.Test }))
	return s
}

// position counts a column as JavaScript does.
func position(text *source.File, line, column int) strykerPosition {
	before := []rune(text.Line(line))
	return strykerPosition{max(line, 1), value.Length(string(before[:max(0, min(column-1, len(before)))])) + 1}
}
