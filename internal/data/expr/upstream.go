package expr

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// Upstream runs JavaScript by splicing text: an expression goes between "return (" and ")",
// and a block gets "const {a, b} = env;" before it and " env.c = c;" after each declaration.
// That breaks some code which is valid as it stands, and which runs here.

// A Pitfall is a place at which upstream does not do what the code says.
type Pitfall struct {
	Kind   PitfallKind
	Name   string // that it is about, if any
	Offset int
}

// A PitfallKind says what goes wrong.
type PitfallKind uint8

// The kinds of pitfall.
const (
	EndsInComment  PitfallKind = iota // of an expression, which swallows the ")"
	NoSemicolon                       // after a declaration
	DeclaresEnv                       // the name by which the bindings are passed
	ClashesIfBound                    // a name that is then declared twice
	OnlyInPattern                     // a name that is not passed, since upstream does not look there
	AssignsBinding                    // which is a constant
	AssignsExport                     // after its value has been taken
)

// Invalid returns the error that only compiling the program finds, or nil. A run
// compiles few programs, so it may not notice.
func (p *Program) Invalid() error {
	_, err := p.compiled()
	return err
}

// Pitfalls lists those of the program.
func (p *Program) Pitfalls() []Pitfall {
	if !p.block {
		if _, _, err := parse(expressionStart, p.Source, ")}})"); err != nil {
			return []Pitfall{{Kind: EndsInComment, Offset: strings.LastIndex(p.Source, "//")}}
		}
		return nil
	}
	_, body, _ := parse(blockStart, p.Source, blockEnd)
	f := &pitfalls{Program: p, exported: map[string]int{}, declaring: map[ast.Node]bool{}}
	code := blockFunction(body)
	top := code.Body.List[1:]
	for i, statement := range top {
		end := len(p.Source)
		if i+1 < len(top) {
			if end = f.start(top[i+1]); is[*ast.EmptyStatement](top[i+1]) {
				end++ // to goja, a semicolon on the next line is a statement of its own
			}
		}
		f.declaration(statement, end)
	}
	f.visit(reflect.ValueOf(top), false)
	f.imports(new(statements).hoisting(code.DeclarationList).names)
	return f.found
}

type pitfalls struct {
	*Program
	found     []Pitfall
	exported  map[string]int    // the offset at which each name's value is last taken
	declaring map[ast.Node]bool // the names where they are declared
	patterns  []ast.Node        // of variables
}

func (f *pitfalls) start(n ast.Node) int { return int(n.Idx0()) - f.prefix - 1 }

func (f *pitfalls) note(kind PitfallKind, name string, offset int) {
	if !slices.ContainsFunc(f.found, func(p Pitfall) bool { return p.Kind == kind && p.Name == name }) {
		f.found = append(f.found, Pitfall{kind, name, offset})
	}
}

// declaration looks at a top-level statement, which the next follows at end.
func (f *pitfalls) declaration(statement ast.Statement, end int) {
	names, start := declarations(statement), f.start(statement)
	for _, name := range names {
		if f.exported[name] = end; name == "env" {
			f.note(DeclaresEnv, name, start)
		}
	}
	ofVariables := is[*ast.LexicalDeclaration](statement) || is[*ast.VariableStatement](statement)
	if ofVariables && len(names) > 0 && start < end && !endsInSemicolon(f.Source[start:end]) {
		f.note(NoSemicolon, names[len(names)-1], start)
	}
}

// betweenStatements matches what may lie between one statement and where goja says that the next starts.
var betweenStatements = regexp.MustCompile(`^(?:[\s\p{Zs}(]|//.*|/\*(?s:.*?)\*/)*$`)

// endsInSemicolon reports whether a statement has one of its own, and not only in a comment.
func endsInSemicolon(text string) bool {
	for at := strings.LastIndexByte(text, ';'); at >= 0; at = strings.LastIndexByte(text[:at], ';') {
		if betweenStatements.MatchString(text[at+1:]) {
			if _, body, err := parse(blockStart, text[:at+1]+" 0", blockEnd); err == nil && len(blockFunction(body).Body.List) > 2 { // the directive, the statement and the 0
				return true
			}
		}
	}
	return false
}

func (f *pitfalls) visit(v reflect.Value, inFunction bool) {
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		switch n := v.Interface().(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			inFunction = true
		case *ast.ParameterList: // upstream does look into these
			for _, parameter := range n.List {
				f.declaring[parameter] = true
			}
		case *ast.Binding:
			f.declare(n.Target, !f.declaring[n])
		case *ast.ForDeclaration:
			f.declare(n.Target, true)
		case *ast.AssignExpression:
			f.assign(n.Left, inFunction)
		case *ast.ForIntoExpression:
			f.assign(n.Expression, inFunction)
		case *ast.UnaryExpression:
			if n.Operator == token.INCREMENT || n.Operator == token.DECREMENT {
				f.assign(n.Operand, inFunction)
			}
		}
	}
	for part := range parts(v) {
		f.visit(part, inFunction)
	}
}

func (f *pitfalls) declare(target ast.Node, variable bool) {
	eachTarget(target, func(name *ast.Identifier) { f.declaring[name] = true })
	if variable && !is[*ast.Identifier](target) {
		f.patterns = append(f.patterns, target)
	}
}

func (f *pitfalls) assign(target ast.Node, inFunction bool) {
	eachTarget(target, func(id *ast.Identifier) {
		name, at := id.Name.String(), f.start(id)
		end, exported := f.exported[name]
		switch v := f.survey().uses[at].variable; {
		case f.declaring[id]:
		case v == nil:
			f.note(AssignsBinding, name, at)
		case exported && v == f.survey().top[name] && (inFunction || at >= end):
			f.note(AssignsExport, name, at)
		}
	})
}

// imports looks at the names that upstream would take from the bindings, given the block's vars.
func (f *pitfalls) imports(vars []string) {
	seen := map[string]int{}
	var unseen []*Node
	for _, n := range f.names {
		inPattern := slices.ContainsFunc(f.patterns, func(pattern ast.Node) bool {
			return f.start(pattern) <= n.Start && n.Start < int(pattern.Idx1())-f.prefix-1
		})
		if _, exported := f.exported[n.Op]; exported {
			continue
		}
		if inPattern {
			unseen = append(unseen, n)
		} else if seen[n.Op]++; n.Op == "env" || seen[n.Op] > 1 && slices.Contains(vars, n.Op) {
			f.note(ClashesIfBound, n.Op, n.Start)
		}
	}
	for _, n := range unseen {
		if seen[n.Op] == 0 && f.survey().uses[n.Start].variable == nil && !f.declared[n.Op] {
			f.note(OnlyInPattern, n.Op, n.Start)
		}
	}
}
