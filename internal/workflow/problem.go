package workflow

import (
	"errors"
	"slices"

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

// SortProblems puts problems in order of position.
func SortProblems(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int { return a.Pos.Compare(b.Pos) })
}

// JoinErrors joins the problems that are errors, as [*source.Error] values, or returns nil.
func JoinErrors(problems []Problem) error {
	var errs []error
	for _, p := range problems {
		if p.Severity != SeverityError {
			continue
		}
		if p.Path != "" {
			p.Message = source.Printable(p.Path) + ": " + p.Message
		}
		errs = append(errs, &source.Error{Pos: p.Pos, Msg: p.Message})
	}
	return errors.Join(errs...)
}
