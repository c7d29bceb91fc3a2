package editor

import (
	"regexp"
	"strings"

	"github.com/rehearse/rehearse/internal/scenario"
)

// flagAdvice matches the clauses that tell a person what to add to a command line.
var flagAdvice = regexp.MustCompile(`(?m)(; give it as .+=VALUE|, or pass --agent) .*$`)

// forPage words a message for somebody who has no command line, and who has never
// seen the working directory that scenarios and searches make up.
func (s *Server) forPage(message string) string {
	return strings.ReplaceAll(flagAdvice.ReplaceAllString(message, ""), scenario.WorkDir, s.config.WorkDir)
}
