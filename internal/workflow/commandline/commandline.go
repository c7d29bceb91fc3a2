// Package commandline keeps outside text from being run as code.
//
// The shell's parser never sees that text. Each piece of it is replaced by a
// token, so what is parsed is the author's own script, and the place of each token
// there says which texts may stand in it. No reply can then gain from a difference
// between this parser and a real shell.
package commandline

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/sym"
)

// A Line is a command whose texts know where their pieces came from.
type Line struct {
	Args  []sym.Value
	Stdin sym.Value // null if there is none
	// Block says that the last argument is code, whatever the program is.
	Block bool
}

// AnyText stands for a text that is not known yet. It is refused wherever some
// text would be.
const AnyText = "any\x00text"

// An Error says where outside text would be read as code.
type Error struct {
	Text   string
	Source sym.Source
	Where  string // such as "between double quotes in a shell script"
}

func (e *Error) Error() string {
	from, cure := "a command's output", "Pass it in a file, or in a graph as an argument of its own or as the check's stdin."
	switch {
	case e.Source&sym.File != 0:
		from = "a file that a command or an agent may have written"
		cure = "Let the command open the file itself. If the file is the project's own, read it before the first command or edit."
	case e.Source&sym.Reply != 0:
		from = "a reply"
	case e.Source&sym.Answer != 0:
		from = "an answer"
	}
	return fmt.Sprintf("text from %s would be read as code %s: %q\n%s", from, e.Where, words.Excerpt(e.Text, 80), cure)
}

// Check returns an error unless each part of a reply, an answer or a command's
// output reaches the program as the text that it is.
func (l Line) Check() *Error {
	outside, all := l.Stdin.Source(), []string{}
	for _, arg := range l.Args {
		outside |= arg.Source()
	}
	if outside&sym.Response == 0 {
		return nil
	}
	for _, text := range append([]sym.Value{l.Stdin}, l.Args...) {
		all = append(all, sym.Sketch(text))
	}
	c := newChecker(strings.Join(all, ""))
	args := make([]word, len(l.Args))
	for i, arg := range l.Args {
		args[i] = c.hide(arg)
	}
	stdin := c.hide(l.Stdin)
	// A variable may be read above the line that sets it, as in a loop or a function.
	for c.learnt = true; c.learnt && c.err == nil; {
		c.learnt = false
		if c.command(args, stdin); l.Block && !isShell(args[0].program()) {
			c.foreignCode(args[0].program(), args[len(args)-1])
		}
	}
	return c.err
}

// A piece is a stretch of outside text.
type piece struct {
	text   string
	source sym.Source
	risk   risk
}

// A risk ranks texts by the places in which they are harmless.
type risk int

const (
	wholeNumber risk = iota + 1
	plainWord
	freeText
)

var (
	wholeNumberPattern = regexp.MustCompile(`^-?\d+$`)
	plainWordPattern   = regexp.MustCompile(`^[\pL\pN_./-]+$`)
)

// IsPlainWord reports whether a text holds nothing that any language reads as syntax.
func IsPlainWord(text string) bool { return riskOf(text) <= plainWord }

func riskOf(text string) risk {
	switch {
	case wholeNumberPattern.MatchString(text):
		return wholeNumber
	case plainWordPattern.MatchString(text):
		return plainWord
	}
	return freeText
}

// riskier returns the piece to go by where either may turn up. Both may be nil.
func riskier(a, b *piece) *piece {
	if a == nil || b != nil && b.risk > a.risk {
		return b
	}
	return a
}

// A word is an argument or an input, as the program gets it.
type word struct {
	text     string // with a token for each piece
	expanded *piece // the riskiest that a variable or a substitution may add
}

// A checker follows the outside text of one command line.
type checker struct {
	mark   string // begins each token, and is in none of the texts
	token  *regexp.Regexp
	pieces []*piece
	// variables holds the riskiest piece that each may hold, anywhere in any script.
	variables map[string]*piece
	functions map[string]bool
	learnt    bool // one of those two has grown
	depth     int  // of scripts inside one another
	err       *Error
}

func newChecker(texts string) *checker {
	mark := "outside"
	for n := 0; strings.Contains(texts, mark); n++ {
		mark = "outside" + strconv.Itoa(len(texts)<<n) + "x"
	}
	return &checker{mark: mark, token: regexp.MustCompile(mark + `(\d+)_`), variables: map[string]*piece{}, functions: map[string]bool{}}
}

// hide puts a token in place of each stretch of outside text.
func (c *checker) hide(text sym.Value) word {
	var b strings.Builder
	for rest := sym.Pieces(text); len(rest) > 0; {
		n := 0
		for n < len(rest) && rest[n].Source()&sym.Response != 0 {
			n++
		}
		if n == 0 {
			b.WriteString(sym.Sketch(rest[0]))
		} else if outside := sym.Concat(rest[:n]...); sym.Sketch(outside) != "" {
			fmt.Fprintf(&b, "%s%d_", c.mark, len(c.pieces))
			c.pieces = append(c.pieces, &piece{sym.Sketch(outside), outside.Source(), riskOf(sym.Sketch(outside))})
		}
		rest = rest[max(n, 1):]
	}
	return word{text: b.String()}
}

// each visits the pieces of a text, with what stands before and after each.
func (c *checker) each(text string, visit func(p *piece, before, after string)) {
	for _, at := range c.token.FindAllStringSubmatchIndex(text, -1) {
		if i, err := strconv.Atoi(text[at[2]:at[3]]); err == nil && i < len(c.pieces) {
			visit(c.pieces[i], text[:at[0]], text[at[1]:])
		}
	}
}

// reveal returns a text with its pieces back in place.
func (c *checker) reveal(text string) string {
	return c.token.ReplaceAllStringFunc(text, func(token string) string {
		c.each(token, func(p *piece, _, _ string) { token = p.text })
		return token
	})
}

// riskiest returns the riskiest piece in some words, or nil.
func (c *checker) riskiest(in ...word) (worst *piece) {
	for _, w := range in {
		worst = riskier(worst, w.expanded)
		c.each(w.text, func(p *piece, _, _ string) { worst = riskier(worst, p) })
	}
	return worst
}

// refuse notes the first piece that is out of place. p may be nil.
func (c *checker) refuse(p *piece, where string) {
	if p != nil && c.err == nil {
		c.err = &Error{Text: p.text, Source: p.source, Where: where}
	}
}

// limit refuses a piece that is riskier than its place allows.
func (c *checker) limit(p *piece, most risk, where string) {
	if p != nil && p.risk > most {
		c.refuse(p, where)
	}
}
