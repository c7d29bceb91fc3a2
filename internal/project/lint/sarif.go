package lint

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/version"
)

type object = map[string]any

// SARIF returns the report as a SARIF 2.1.0 log, ready to be marshalled.
func (r *Report) SARIF() any {
	braces := strings.NewReplacer("{", "{{", "}", "}}") // single ones mark SARIF's own placeholders
	var ids []string
	rules, results := []object{}, []object{}
	for _, p := range r.Problems {
		if !slices.Contains(ids, p.Rule) {
			ids, rules = append(ids, p.Rule), append(rules, object{"id": p.Rule})
		}
		location := object{"physicalLocation": object{
			"artifactLocation": object{"uri": uri(p.File)},
			"region":           object{"startLine": p.Line, "startColumn": p.Column},
		}}
		if p.Path != "" {
			location["logicalLocations"] = []object{{"fullyQualifiedName": p.Path}}
		}
		results = append(results, object{
			"ruleId":    p.Rule,
			"ruleIndex": slices.Index(ids, p.Rule),
			"level":     p.Severity,
			"message":   object{"text": braces.Replace(p.Message)},
			"locations": []object{location},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "rehearse", "version": version.String(), "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
		}},
	}
}

// uri returns a relative reference for a relative path, else a file URL.
func uri(path string) string {
	u := url.URL{Path: path}
	if filepath.IsAbs(filepath.FromSlash(path)) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(path, "/")
	}
	return u.String()
}
