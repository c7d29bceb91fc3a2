package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/internal/value"
	"github.com/rehearse/rehearse/providers"
)

// A terminal puts a run's questions to the person at it.
type terminal struct {
	in  *bufio.Reader
	out io.Writer
	// passed is set once the person has seen a question and left it unanswered.
	passed bool
}

func newTerminal(in io.Reader, out io.Writer) *terminal {
	return &terminal{in: bufio.NewReader(in), out: out}
}

var errNoAnswer = errors.New("no answer was given")

// Ask asks until the answer is valid. An empty line or the end of input suspends the run.
func (t *terminal) Ask(ctx context.Context, q providers.Question) (providers.Answer, error) {
	printQuestion(t.out, live.QuestionOf(q))
	for {
		fmt.Fprint(t.out, "Answer, or press Enter to suspend: ")
		text := t.readLine(ctx)
		if t.passed = text == ""; t.passed {
			fmt.Fprintln(t.out)
			return providers.Answer{}, errNoAnswer
		}
		if slices.ContainsFunc(slices.Concat(q.Offered, q.Withheld), func(d providers.Decision) bool { return d.Name == text }) {
			text = live.DecisionAnswer(text)
		}
		answer, err := live.CheckAnswer(q, text)
		if err == nil {
			return providers.Answer{JSON: answer}, nil
		}
		fmt.Fprintln(t.out, err)
	}
}

// readLine gives up when ctx ends, which a read from a terminal cannot be made to.
func (t *terminal) readLine(ctx context.Context) string {
	read := make(chan string, 1)
	go func() {
		line, _ := t.in.ReadString('\n') // at the end of input, what came is the line
		read <- value.TrimSpace(line)
	}()
	select {
	case line := <-read:
		return line
	case <-ctx.Done():
		return ""
	}
}
