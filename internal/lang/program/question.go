package program

import (
	"context"
	"strings"

	"github.com/rehearse/rehearse/internal/lang/program/confine"
	"github.com/rehearse/rehearse/providers"
)

// promptWindow is how many bytes at the end of a stream are looked at for a question.
const promptWindow = 4 << 10

// A stream is one on which a program may ask, and how much of it is old news.
type stream struct {
	*confine.Output
	seen int
}

// prompt returns the lines with which a stream ends in a question, or "".
func (r *run) prompt(s *stream) string {
	if r.Asks == nil {
		return ""
	}
	length, _ := s.Len()
	end := s.From(max(s.seen, length-promptWindow))
	match := r.Asks.FindStringIndex(end)
	if match == nil {
		return ""
	}
	return end[strings.LastIndexByte(end[:match[0]], '\n')+1:]
}

// question returns what the program asks, or "" if its output does not end in a
// question. That is all its standard output since the last response, which says
// what the question is about. Of the other streams, which also carry warnings
// with times and process ids, it has only the prompt.
func (r *run) question() string {
	stdout := r.streams[0]
	if r.prompt(stdout) != "" {
		return stdout.From(stdout.seen)
	}
	for _, s := range r.streams[1:] {
		if prompt := r.prompt(s); prompt != "" {
			return stdout.From(stdout.seen) + prompt
		}
	}
	return ""
}

// catchUp makes the output so far old news.
func (r *run) catchUp() {
	for _, s := range r.streams {
		s.seen, _ = s.Len()
	}
}

// ask gets the answer to a question. If that fails, the program's input ends.
func (r *run) ask(ctx context.Context, question string) error {
	r.tellWaits()
	r.catchUp()
	answer, err := r.input.Seam.Ask(ctx, providers.Question{Message: r.portable(question), Line: true})
	switch {
	case isHalt(err):
		return err
	case err != nil:
		r.inputEnded = true
		return r.box.EndInput()
	}
	return r.box.Type(answer.Line)
}
