package scenario

import (
	"context"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/providers"
)

// The notes that may follow a file's name in its marker, as in
// "-- plan.txt (no final newline) --". Plain txtar cannot hold every text.
const (
	noteNoFinalNewline = "no final newline"
	noteQuoted         = "quoted"      // the lines are Go strings, which join
	noteScriptOnly     = "script only" // the file is not in the working directory
)

// A section is one file of an archive.
type section struct {
	pos        source.Pos
	name, text string
	notes      map[string]bool
}

// markerName returns the name on a line such as "-- name --".
func markerName(line string) (string, bool) {
	line = strings.TrimRight(line, " \t\n")
	if !strings.HasPrefix(line, "-- ") || !strings.HasSuffix(line, " --") {
		return "", false
	}
	return strings.TrimSpace(strings.TrimSuffix(line[2:], "--")), true
}

// splitArchive splits a txtar file. The txtar package gives no line numbers, and
// panics on a marker with no name.
func splitArchive(file *source.File) (script string, sections []section) {
	text := &script
	start, offset := 0, 0
	for line := range strings.Lines(file.Text) {
		if name, ok := markerName(line); ok {
			*text = file.Text[start:offset]
			sections = append(sections, newSection(file.Pos(offset), name))
			text, start = &sections[len(sections)-1].text, offset+len(line)
		}
		offset += len(line)
	}
	if *text = file.Text[start:]; *text != "" && !strings.HasSuffix(*text, "\n") {
		*text += "\n"
	}
	return script, sections
}

func newSection(pos source.Pos, name string) section {
	open := strings.LastIndex(name, " (")
	if open < 0 || !strings.HasSuffix(name, ")") {
		return section{pos: pos, name: name}
	}
	notes := map[string]bool{}
	for note := range strings.SplitSeq(name[open+2:len(name)-1], ", ") {
		if note != noteNoFinalNewline && note != noteQuoted && note != noteScriptOnly {
			return section{pos: pos, name: name} // the brackets are part of the name
		}
		notes[note] = true
	}
	return section{pos: pos, name: name[:open], notes: notes}
}

// content returns the text that a section stands for.
func (s *section) content() (string, error) {
	if s.notes[noteNoFinalNewline] {
		return strings.TrimSuffix(s.text, "\n"), nil
	}
	if !s.notes[noteQuoted] {
		return s.text, nil
	}
	var text strings.Builder
	pos := s.pos
	for line := range strings.Lines(s.text) {
		pos.Line++
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		piece, err := strconv.Unquote(line)
		if err != nil {
			return "", source.Errorf(pos, `each line of a quoted file is one string in double quotes, such as "text\r\n"`)
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}

// safeName reports whether a name stays inside its directory on every system.
func safeName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, "\\\x00") &&
		(len(name) < 2 || name[1] != ':')
}

// variableInName finds those that testscript sets. Any other dollar sign is a part
// of the name, as in routes/$id.tsx.
var variableInName = regexp.MustCompile(`\$(WORK|HOME|TMPDIR|exe)\b|\$\{(WORK|HOME|TMPDIR|exe|/)\}`)

// addFile adds a section to the scenario's files.
func (s *Scenario) addFile(section *section) error {
	name := strings.TrimPrefix(section.name, "./")
	if !safeName(name) {
		return source.Errorf(section.pos, "the file name %q does not lie inside the working directory; use a relative path with slashes and no \"..\"", section.name)
	}
	if variable := variableInName.FindString(name); variable != "" {
		return source.Errorf(section.pos, "testscript would fill in %s here, but a scenario's file names are plain text; name the file from the working directory", variable)
	}
	if _, taken := s.archive[name]; taken {
		return source.Errorf(section.pos, "the archive already has a file %q; remove one of the two", name)
	}
	text, err := section.content()
	if err != nil {
		return err
	}
	s.archive[name], s.markers[name] = text, section.pos.Line
	if section.notes[noteScriptOnly] {
		return nil
	}
	s.Files[name] = text
	if s.fixture.Write(context.Background(), providers.File{Path: name}, text) != nil {
		return source.Errorf(section.pos, "%q clashes with an earlier file: one name cannot be both a file and a folder", name)
	}
	return nil
}
