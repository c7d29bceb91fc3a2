package explore

import (
	"fmt"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
)

// A reliance notes what some path has taken for granted.
type reliance struct {
	onDaemons    bool
	onQuestions  bool // only a script or a Go host can make one fail, never a live run
	onPlainFiles bool // a file that a command may have touched is text, or is missing
}

// assumptions says in words what the search has held fixed.
func (s *search) assumptions() []string {
	all := map[sample.Level][]string{
		sample.Valid:  {"no turn or command crashes, and each response fits the first schema that parses it (--classes valid)"},
		sample.Repair: {"no turn or command crashes, each answer fits its schema, and each reply fits the first that parses it or is not JSON (--classes repair)"},
	}[s.options.Classes]
	add := func(applies bool, assumption string) {
		if applies {
			all = append(all, assumption)
		}
	}
	for name, v := range s.props.given().All() {
		all = append(all, fmt.Sprintf("the prop %s is %s", name, words.Excerpt(value.JSON(v), 60)))
	}
	h := s.runners[0].host
	add(h.defaulted, "the default agent is "+h.defaultAgent)
	add(h.braked && h.stopAfter == nil, "nobody stops automation")
	add(s.relies.onQuestions, "no question fails: each gets some answer, or waits")
	add(s.relies.onDaemons, "a daemon that has started neither fails nor goes on changing files")
	add(s.relies.onPlainFiles, "no command or agent leaves a path unreadable or unwritable, as by making a folder there")
	// Only a graph has a brake, and it rewrites that path wherever a prompt quotes it.
	add(s.options.Authority != nil || h.braked, "no agent, person or prop names the working directory")
	return append(all, "no response makes the run pass a limit on size, depth, time or the character U+E000")
}
