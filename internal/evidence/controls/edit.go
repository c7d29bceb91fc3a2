package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// applyEdits returns the project's tree with a control's edits laid over it.
// Each is found in the untouched file, so their order does not matter.
func (r *Runner) applyEdits(edits []project.Edit) (*source.Tree, *source.Error) {
	tree := r.suite.Project.Tree
	byFile := map[string][]project.Edit{}
	var firsts []project.Edit
	for _, e := range edits {
		if byFile[e.File] = append(byFile[e.File], e); len(byFile[e.File]) == 1 {
			firsts = append(firsts, e)
		}
	}
	for _, first := range firsts {
		file, err := source.Read(r.suite.Project.Tree, first.File)
		if err != nil {
			return nil, source.Errorf(first.Pos, "%v", err)
		}
		text, fault := r.editFile(file, byFile[first.File])
		if fault != nil {
			return nil, fault
		}
		tree = tree.With(first.File, text)
	}
	for _, first := range firsts {
		if r.isSource(first.File) && workflow.FormatOf(first.File) == workflow.Markdown {
			continue // to a program it is only text
		}
		if err := r.suite.Language.CheckEdit(r.suite.Project.Tree, r.sources(tree), first.File); err != nil {
			return nil, source.Errorf(first.Pos, "%s", onlyBreaks(err))
		}
	}
	return tree, nil
}

func (r *Runner) editFile(file *source.File, edits []project.Edit) (string, *source.Error) {
	var spans []workflow.Edit
	isCode := r.isSource(file.Name) || workflow.FormatOf(file.Name) == workflow.Program
	for _, e := range edits {
		span, err := locate(file, e)
		if err != nil {
			return "", source.Errorf(e.Pos, "%v", err)
		}
		if i := slices.IndexFunc(spans, func(s workflow.Edit) bool { return s.Start < span.End && span.Start < s.End }); i >= 0 {
			return "", source.Errorf(e.Pos, "this edit overlaps the one on line %d; join the two", edits[i].Pos.Line)
		}
		if !isCode { // there it would be a variable of the shell
			span.With = strings.ReplaceAll(span.With, workflow.WorkDir, scenario.WorkDir)
		}
		spans = append(spans, span)
	}
	slices.SortFunc(spans, func(a, b workflow.Edit) int { return cmp.Compare(a.Start, b.Start) })
	text, _ := workflow.Apply(file.Text, spans) // none overlap
	if text == file.Text {
		return "", source.Errorf(edits[0].Pos, "together, the edits change nothing in %s", file.Name)
	}
	if saved, err := r.suite.Project.Tree.ReadFile(file.Name); err == nil && isCode {
		text = asSaved(string(saved), spans)
	}
	return text, nil
}

// asSaved edits a file's bytes, and keeps its encoding and each of its line ends. A
// program sees those, and a check that failed for their sake would not show the fault.
func asSaved(saved string, spans []workflow.Edit) string {
	text := source.Text(saved)
	offset := func(decoded int) (at int) {
		for range decoded {
			if strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
			at++
		}
		return at
	}
	mostlyCRLF := source.MostlyCRLF(text)
	text, _ = workflow.Apply(text, lists.Map(spans, func(s workflow.Edit) workflow.Edit {
		if mostlyCRLF {
			s.With = strings.ReplaceAll(s.With, "\n", "\r\n")
		}
		return workflow.Edit{Start: offset(s.Start), End: offset(s.End), With: s.With}
	}))
	return source.EncodeLike(saved, text)
}

// locate finds the one place that an edit means.
func locate(file *source.File, e project.Edit) (workflow.Edit, error) {
	// Documents are read with "\n" for "\r\n", however they were saved.
	replace, with := strings.ReplaceAll(e.Replace, "\r\n", "\n"), strings.ReplaceAll(e.With, "\r\n", "\n")
	starts := slices.Collect(words.Occurrences(file.Text, replace))
	switch {
	case len(starts) == 0:
		return workflow.Edit{}, fmt.Errorf("%q matches nowhere in %s; %s", replace, file.Name, nearMiss(file, replace))
	case len(starts) > 1 && e.Occurrence == 0:
		return workflow.Edit{}, fmt.Errorf("%q is ambiguous: it matches %s; choose one with occurrence, or give more text", replace, places(file, starts))
	case len(starts) < e.Occurrence:
		return workflow.Edit{}, fmt.Errorf("there is no occurrence %d of %q: it matches %s", e.Occurrence, replace, places(file, starts))
	case replace == with:
		return workflow.Edit{}, fmt.Errorf("the edit changes nothing: replace and with are both %q", replace)
	}
	start := starts[max(e.Occurrence, 1)-1]
	return workflow.Edit{Start: start, End: start + len(replace), With: with}, nil
}

func places(file *source.File, starts []int) string {
	const most = 8
	if len(starts) == 1 {
		return fmt.Sprintf("once in %s, on line %d", file.Name, file.Pos(starts[0]).Line)
	}
	lines := lists.Map(starts[:min(most, len(starts))], func(start int) string { return strconv.Itoa(file.Pos(start).Line) })
	if len(starts) > most {
		lines = append(lines, "...")
	}
	return fmt.Sprintf("%d times in %s, on lines %s", len(starts), file.Name, strings.Join(lines, ", "))
}

// nearMiss advises on text that was not found. YAML makes it easy to gain a
// newline or to lose indentation.
func nearMiss(file *source.File, replace string) string {
	if words.OneLine(replace) != "" && strings.Contains(words.OneLine(file.Text), words.OneLine(replace)) {
		return "it differs only in white space, which must be the same too"
	}
	return "copy the text exactly as it stands there"
}
