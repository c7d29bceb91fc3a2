package workflow

import (
	"errors"

	"github.com/rehearse/rehearse/internal/base/source"
)

// A Problem is a finding of lint.
type Problem struct {
	Pos      source.Pos
	Path     string // such as steps.route.rules.1.when; empty where the language has none
	Rule     string
	Severity Severity
	Message  string
}

// Unreadable returns the one problem of a document that cannot be read or parsed.
func Unreadable(name, rule string, err error) Problem {
	problem := Problem{Pos: source.Pos{File: name}, Rule: rule, Severity: SeverityError, Message: err.Error()}
	if located, ok := errors.AsType[*source.Error](err); ok {
		problem.Pos, problem.Message = located.Pos, located.Msg
	}
	return problem
}

// A Severity says whether a problem blocks a run.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)
