package commandline

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	inArithmetic = "in shell arithmetic"
	asVariable   = "where it names a variable"
	maxDepth     = 16

	// These stand among the variables for all arguments, and for what any function reads.
	positional    = "@"
	functionInput = "<"
)

// script checks a text that a shell runs.
func (c *checker) script(code, stdin word) {
	c.refuse(code.expanded, "when a shell reads it a second time")
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(code.text), "")
	if err != nil || c.depth == maxDepth {
		c.refuse(riskier(c.riskiest(code, stdin), c.variables[positional]), "in a shell script that cannot be parsed")
		return
	}
	c.depth++
	s := &script{checker: c, placed: map[*piece]bool{}, verbatim: map[*piece]bool{}}
	s.walk(file, stdin)
	c.depth--
	c.each(code.text, func(p *piece, before, after string) {
		escaped := strings.HasSuffix(before, `\`) && !s.verbatim[p]
		descriptor := p.risk == wholeNumber && strings.IndexAny(after, "<>") == 0 && !s.verbatim[p]
		if !s.placed[p] || escaped || descriptor {
			c.refuse(p, "in a shell script")
		}
	})
}

// A script is one that is being checked. A piece is refused unless it is found in a
// place that is known to be safe.
type script struct {
	*checker
	placed   map[*piece]bool
	verbatim map[*piece]bool // between single quotes, or the like
}

func (c *checker) assign(name string, p *piece) {
	if among(name, "PS0 PS1 PS2 PS4 ENV BASH_ENV PROMPT_COMMAND") {
		c.refuse(p, "in "+name+", which the shell expands")
	}
	if among(name, "RANDOM SRANDOM OPTIND HISTCMD") {
		c.limit(p, wholeNumber, inArithmetic)
	}
	if worst := riskier(c.variables[name], p); worst != c.variables[name] {
		c.variables[name], c.learnt = worst, true
	}
}

func (s *script) walk(root syntax.Node, stdin word) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			s.statement(n, stdin)
			return false
		case *syntax.Comment:
			s.place(n.Text, "in a shell comment", true, func(text string) bool { return !strings.ContainsAny(text, "\n\r`\\") })
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe || n.Op == syntax.PipeAll {
				s.walk(n.X, stdin)
				s.walk(n.Y, word{expanded: riskier(s.reaches(n.X), s.riskiest(stdin))})
				return false
			}
		case *syntax.FuncDecl:
			s.learnt = s.learnt || !s.functions[n.Name.Value]
			s.functions[n.Name.Value] = true
			s.assign(n.Name.Value+"()", s.reaches(n.Body))
			s.walk(n.Body, word{expanded: s.variables[functionInput]})
			return false
		case *syntax.CallExpr:
			s.call(n, stdin)
			return false
		case *syntax.DeclClause:
			s.declaration(n)
		case *syntax.Assign:
			s.assignment(n, stdin)
		case *syntax.WordIter:
			s.assign(n.Name.Value, riskier(s.reaches(n), s.variables[positional]))
		case *syntax.CaseItem:
			for _, pattern := range n.Patterns {
				s.limit(s.written(pattern), plainWord, "in a pattern of the shell")
			}
		case *syntax.BinaryTest:
			if among(n.Op.String(), "-eq -ne -lt -le -gt -ge") {
				s.arithmetic(n)
			} else if n.Op == syntax.TsReMatch {
				s.limit(s.written(n.Y), wholeNumber, "in a pattern of the shell")
				s.assign("BASH_REMATCH", s.reaches(n.X))
			}
		case *syntax.UnaryTest:
			if n.Op == syntax.TsVarSet || n.Op == syntax.TsRefVar {
				s.refuse(s.reaches(n), asVariable)
			}
		case *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			s.arithmetic(n)
		case *syntax.ArrayElem:
			s.arithmetic(n.Index)
		case *syntax.Word:
			s.word(n, stdin)
			return false
		}
		return true
	})
}

func (s *script) statement(n *syntax.Stmt, stdin word) {
	for i := range n.Comments {
		s.walk(&n.Comments[i], stdin)
	}
	for _, r := range n.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = s.hereDocument(r, stdin)
		case syntax.WordHdoc:
			stdin = s.word(r.Word, stdin)
		case syntax.DplIn, syntax.DplOut: // its word is expanded twice
			s.refuse(s.reaches(r.Word), "where it names a file descriptor")
		case syntax.RdrIn:
			stdin = word{expanded: s.word(r.Word, stdin).expanded}
		default:
			s.word(r.Word, word{expanded: s.reaches(n)}) // as in > >(sh)
		}
	}
	if n.Cmd != nil {
		s.walk(n.Cmd, stdin)
	}
}

func (s *script) call(n *syntax.CallExpr, stdin word) {
	for _, a := range n.Assigns {
		s.walk(a, stdin)
	}
	args := make([]word, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.word(arg, stdin)
	}
	s.assign("_", s.riskiest(args...))
	s.command(args, stdin)
}

func (s *script) assignment(n *syntax.Assign, stdin word) {
	s.arithmetic(n.Index)
	if n.Name == nil { // as in declare "$x"
		s.refuse(s.reaches(n), asVariable)
		return
	}
	p := s.reaches(n)
	if n.Value != nil {
		p = riskier(p, s.word(n.Value, stdin).expanded)
	}
	s.assign(n.Name.Value, p)
}

// declaration checks variables whose values the shell evaluates: numbers,
// references and arrays.
func (s *script) declaration(n *syntax.DeclClause) {
	options := ""
	for _, a := range n.Args {
		switch {
		case a.Name == nil && a.Value != nil:
			options += a.Value.Lit()
		case a.Name == nil:
		case strings.ContainsAny(options, "in") || n.Variant.Value == "nameref":
			s.limit(s.variables[a.Name.Value], wholeNumber, inArithmetic)
			s.arithmetic(a)
		case strings.ContainsAny(options, "aA") && a.Array == nil:
			s.limit(s.reaches(a), plainWord, "in an array of the shell")
		}
	}
}

var namePattern = regexp.MustCompile(`[A-Za-z_]\w*`)

// arithmetic checks an expression, in which the shell evaluates what any name holds.
func (s *script) arithmetic(n syntax.Node) {
	if n == nil {
		return
	}
	s.limit(s.reaches(n), wholeNumber, inArithmetic)
	syntax.Walk(n, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Length {
			return false
		}
		if literal, ok := node.(*syntax.Lit); ok {
			for _, name := range namePattern.FindAllString(literal.Value, -1) {
				s.limit(s.variables[name], wholeNumber, inArithmetic)
			}
		}
		return true
	})
}

// written returns the riskiest piece that stands in a part of the script.
func (s *script) written(root syntax.Node) (worst *piece) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Lit:
			worst = riskier(worst, s.riskiest(word{text: n.Value}))
		case *syntax.SglQuoted:
			worst = riskier(worst, s.riskiest(word{text: n.Value}))
		}
		return true
	})
	return worst
}

// reaches is like written, and adds what the part's variables and functions may give.
func (s *script) reaches(root syntax.Node) *piece {
	worst := s.written(root)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				worst = riskier(worst, s.variables[n.Args[0].Lit()+"()"])
			}
		case *syntax.ParamExp:
			name := n.Param.Value
			if strings.Trim(name, "0123456789*") == "" {
				name = positional
			}
			if !n.Length {
				worst = riskier(worst, s.variables[name])
			}
		}
		return true
	})
	return worst
}
