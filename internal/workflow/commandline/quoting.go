package commandline

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	barePattern       = regexp.MustCompile(`^[\pL\pN_./:,@%+=-]+$`)
	bareEscape        = regexp.MustCompile(`(?s)\\(.)`)
	doubleQuoteEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
	hereEscape        = regexp.MustCompile("\\\\([$`\\\\])")
	// expansion matches what the shell reads in a here-document or between double quotes.
	expansion = regexp.MustCompile("[$`]|\\\\([\\\\\r\n]|$)")
)

// ownExpansion stands in a word for what a variable or a substitution gives.
const ownExpansion = "expansion"

// place accepts each piece of a literal for which safe is true.
func (s *script) place(literal, where string, verbatim bool, safe func(text string) bool) {
	s.each(literal, func(p *piece, before, _ string) {
		s.placed[p], s.verbatim[p] = true, verbatim
		afterDollar := !verbatim && strings.HasSuffix(before, "$") && !strings.HasSuffix(before, `\$`)
		if !safe(p.text) || afterDollar || strings.Contains(p.text, "\x00") {
			s.refuse(p, where)
		}
	})
}

// word checks the quoting of a word, and returns what the shell makes of it.
func (s *script) word(n *syntax.Word, stdin word) (w word) {
	var text strings.Builder
	for _, part := range n.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			braces, tilde := strings.Contains(text.String()+part.Value, "{"), strings.HasPrefix(part.Value, "~") && !strings.HasPrefix(part.Value, "~/")
			s.place(part.Value, "outside quotes in a shell script", false, func(text string) bool {
				return barePattern.MatchString(text) && !tilde && (!braces || !strings.ContainsAny(text, ",."))
			})
			text.WriteString(bareEscape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			s.place(part.Value, "between single quotes in a shell script", !part.Dollar, func(text string) bool {
				return !strings.Contains(text, "'") && (!part.Dollar || !strings.Contains(text, `\`))
			})
			if part.Dollar && strings.Contains(part.Value, `\`) { // its escapes may spell quotes
				w.expanded = riskier(w.expanded, s.written(n))
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner := s.quoted(part.Parts, "between double quotes in a shell script", `"`, doubleQuoteEscape, stdin)
			w.expanded = riskier(w.expanded, inner.expanded)
			text.WriteString(inner.text)
		default:
			w.expanded = riskier(w.expanded, s.expansion(part, stdin))
			text.WriteString(ownExpansion)
		}
	}
	w.text = text.String()
	return w
}

// quoted checks text in which only expansions, escapes and the closers are syntax.
func (s *script) quoted(parts []syntax.WordPart, where, closers string, escape *regexp.Regexp, stdin word) (w word) {
	var text strings.Builder
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			s.place(literal.Value, where, false, func(text string) bool { return !expansion.MatchString(text) && !strings.ContainsAny(text, closers) })
			text.WriteString(escape.ReplaceAllString(literal.Value, "$1"))
		} else {
			w.expanded = riskier(w.expanded, s.expansion(part, stdin))
			text.WriteString(ownExpansion)
		}
	}
	w.text = text.String()
	return w
}

// expansion checks a part that the shell replaces, and returns what may come of it.
func (s *script) expansion(part syntax.WordPart, stdin word) *piece {
	switch n := part.(type) {
	case *syntax.CmdSubst:
		if n.Backquotes { // they are found before any quotes inside them are
			s.limit(s.written(n), plainWord, "between backticks in a shell script")
		}
		s.walk(n, stdin)
		return riskier(s.reaches(n), s.riskiest(stdin))
	case *syntax.ProcSubst:
		s.walk(n, stdin)
	case *syntax.ArithmExp:
		s.arithmetic(n)
		s.walk(n, stdin)
	case *syntax.ParamExp:
		s.parameter(n, stdin)
	}
	return s.reaches(part)
}

func (s *script) parameter(n *syntax.ParamExp, stdin word) {
	s.limit(s.written(n), plainWord, "inside ${…} in a shell script")
	s.arithmetic(n.Index)
	if n.Slice != nil {
		for _, bound := range []syntax.Node{n.Slice.Offset, n.Slice.Length} {
			if s.arithmetic(bound); bound != nil {
				s.walk(bound, stdin) // syntax.Walk leaves these out
			}
		}
	}
	if n.Excl && n.Index == nil || n.Exp != nil && n.Exp.Op == syntax.OtherParamOps && n.Exp.Word.Lit() == "P" {
		s.refuse(s.reaches(n), asVariable)
	}
	if n.Exp != nil && (n.Exp.Op == syntax.AssignUnset || n.Exp.Op == syntax.AssignUnsetOrNull) {
		s.assign(n.Param.Value, s.reaches(n))
	}
	s.walk(n, stdin)
}

// hereDocument checks one, and returns its text.
func (s *script) hereDocument(r *syntax.Redirect, stdin word) (body word) {
	const where = "in a here-document"
	s.refuse(s.written(r.Word), "where it ends a here-document")
	if r.Hdoc == nil {
		return body
	}
	end := s.word(r.Word, stdin).text
	if end == r.Word.Lit() {
		body = s.quoted(r.Hdoc.Parts, where, "", hereEscape, stdin)
	} else {
		body.text = r.Hdoc.Lit()
		s.place(body.text, where, true, func(string) bool { return true })
	}
	for line := range strings.Lines(body.text) {
		p := s.riskiest(word{text: line})
		if p == nil {
			continue
		}
		if r.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		for filled := range strings.Lines(s.reveal(line)) {
			// Inside $(…), bash also ends one at a line that begins with its word and has a ")".
			rest, begins := strings.CutPrefix(strings.TrimRight(filled, "\r\n"), end)
			if begins && (rest == "" || strings.Contains(rest, ")")) || r.Op == syntax.DashHdoc && strings.HasPrefix(filled, "\t") {
				s.refuse(p, where)
			}
		}
	}
	return body
}
