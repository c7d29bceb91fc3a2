package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live"
	"github.com/rehearse/rehearse/providers"
)

// A terminal puts a run's questions to the person at it.
type terminal struct {
	in  *bufio.Scanner
	out io.Writer
	// reading gets the line that is being read; it is nil between reads.
	reading chan string
	// passed is set once the person has seen a question and left it unanswered.
	passed bool
}

func newTerminal(in io.Reader, out io.Writer) *terminal {
	return &terminal{in: bufio.NewScanner(in), out: out}
}

// typedAheadTime is ample for reading a line that is already there.
const typedAheadTime = 50 * time.Millisecond

var errNoAnswer = errors.New("no answer was given")

// Ask asks until the answer is valid. An empty line or the end of input suspends the run.
func (t *terminal) Ask(ctx context.Context, q providers.Question) (providers.Answer, error) {
	t.skipTypedAhead(ctx)
	printQuestion(t.out, live.QuestionOf(q))
	request := "Answer in JSON"
	if len(q.Offered) > 0 {
		request = "Name a decision"
	}
	for {
		fmt.Fprintf(t.out, "%s, or press Enter to suspend: ", request)
		text, _ := t.readLine(ctx)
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

// skipTypedAhead drops the lines that wait in the terminal. Whoever typed them
// had not seen this question, so they neither answer it nor suspend the run.
func (t *terminal) skipTypedAhead(ctx context.Context) {
	for {
		soon, cancel := context.WithTimeout(ctx, typedAheadTime)
		text, ok := t.readLine(soon)
		cancel()
		if !ok {
			return
		}
		if text != "" {
			fmt.Fprintf(t.out, "ignored, since it was typed before the question: %.80s\n", text)
		}
	}
}

// readLine returns false when the input or ctx ends. A read from a terminal
// cannot be cancelled, so one that was given up serves the next call.
func (t *terminal) readLine(ctx context.Context) (text string, ok bool) {
	if t.reading == nil {
		t.reading = make(chan string, 1)
		go func(reading chan<- string) {
			if t.in.Scan() {
				reading <- t.in.Text()
			}
			close(reading)
		}(t.reading)
	}
	select {
	case text, ok = <-t.reading:
		t.reading = nil
	case <-ctx.Done():
	}
	return value.TrimSpace(text), ok
}
