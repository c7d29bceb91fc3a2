package ci

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/base/version"
	"github.com/rehearse/rehearse/internal/project/lint"
)

type object = map[string]any

// A Scan is what lint found, with all else that code scanning wants to know.
type Scan struct {
	Problems []lint.Problem
	// Rules says what each rule finds.
	Rules map[string]string
	// Open returns a file's name from the repository's root, and its bytes if it can be read.
	Open func(file string) (name, text string)
}

// SARIF returns a SARIF 2.1.0 log with each field that GitHub requires, ready to be marshalled.
func (s Scan) SARIF() any {
	var ids []string
	rules, results, files := []object{}, []object{}, map[string]*scannedFile{}
	for _, p := range s.Problems {
		if !slices.Contains(ids, p.Rule) {
			ids, rules = append(ids, p.Rule), append(rules, s.rule(p.Rule))
		}
		if files[p.File] == nil {
			files[p.File] = newScannedFile(s.Open(p.File))
		}
		file := files[p.File]
		results = append(results, object{
			"ruleId":              p.Rule,
			"ruleIndex":           slices.Index(ids, p.Rule),
			"level":               p.Severity,
			"message":             message(p.Message),
			"locations":           []object{file.location(p)},
			"partialFingerprints": object{"primaryLocationLineHash": file.hashes[min(p.Line, len(file.hashes))-1]},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": object{"name": "rehearse", "version": version.String(), "rules": rules}},
			"originalUriBaseIds": object{sourceRoot: object{"description": message("The root of the repository.")}},
			"columnKind":         "unicodeCodePoints",
			"results":            results,
		}},
	}
}

const sourceRoot = "%SRCROOT%"

func (s Scan) rule(id string) object {
	title := strings.ToUpper(id[:1]) + strings.ReplaceAll(id[1:], "-", " ")
	finds := "Finds " + cmp.Or(s.Rules[id], "the problem that its message describes") + "."
	return object{
		"id":               id,
		"shortDescription": message(title),
		"fullDescription":  message(finds),
		"help":             message(finds + " Run \"rehearse lint\" to see whether an edit mends it. Every rule is listed in rehearse's docs/lint.md."),
	}
}

// message doubles braces, since single ones mark SARIF's own placeholders.
func message(text string) object {
	return object{"text": strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")}
}

type scannedFile struct {
	artifact      object
	lines, hashes []string
}

func newScannedFile(name, text string) *scannedFile {
	address, artifact := url.URL{Path: name}, object{}
	if filepath.IsAbs(filepath.FromSlash(name)) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(name, "/")
	} else {
		artifact["uriBaseId"] = sourceRoot
	}
	artifact["uri"] = address.String()
	return &scannedFile{artifact, strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), lineHashes(text)}
}

// location runs to the end of the line, since a problem has only a start.
func (f *scannedFile) location(p lint.Problem) object {
	end := p.Column
	if p.Line <= len(f.lines) {
		end = max(end, utf8.RuneCountInString(strings.TrimRight(f.lines[p.Line-1], " \t\r"))+1)
	}
	location := object{"physicalLocation": object{
		"artifactLocation": f.artifact,
		"region":           object{"startLine": p.Line, "startColumn": p.Column, "endLine": p.Line, "endColumn": end},
	}}
	if p.Path != "" {
		location["logicalLocations"] = []object{{"fullyQualifiedName": p.Path}}
	}
	return location
}
