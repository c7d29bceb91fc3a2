package draft

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rehearse/rehearse/internal/base/lazy"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/lang/program"
)

// commands finds those that a program starts.
//
// One that is installed shows itself when it is refused. One that is not would only
// be missing, which a program may pass over; so trials stand in for every word that
// could be one.
type commands struct {
	// real are not stood in for.
	real []string
	// started are those that a run has started, or the sources plainly do.
	started, suspected []string
}

// ordinaryTools only read, work on text and scratch files, or run more of the program. What a rule is likely
// to be about, such as rm, git or curl, is not among them, and nor is sleep, which
// is quicker stood in for.
var ordinaryTools = strings.Fields(`awk base64 basename bc cat cmp column comm cut date diff dirname echo egrep expr fgrep find fmt fold grep
	head jq ls mkdir mktemp nl paste printf pwd readlink realpath rev rg sed seq sha256sum sort stat tac tail tee test timeout touch tr uniq wc which xargs yq
	bash node python python3`)

func ordinaryAmong(names []string) []string {
	return lists.Filter(names, func(name string) bool { return slices.Contains(ordinaryTools, name) })
}

func (c *commands) canStandIn(name string) bool {
	return program.IsCommandName(name) && !program.NeedsNoEntry(name) && !slices.Contains(c.real, name)
}

// add notes a command, and reports whether trials have not stood in for it so far.
func (c *commands) add(name string) bool {
	if !c.canStandIn(name) || slices.Contains(c.started, name) {
		return false
	}
	c.started = append(c.started, name)
	return !slices.Contains(c.suspected, name)
}

func (c *commands) listed() []string { return slices.Sorted(slices.Values(c.started)) }

func (c *commands) possible() []string { return lists.Unique(slices.Concat(c.started, c.suspected)) }

var (
	// startsCommand matches the usual ways in which JavaScript, Python and Go start a command by name.
	startsCommand = lazy.Regexp(`\b(?:execSync|execFile(?:Sync)?|spawn(?:Sync)?|execa(?:Sync)?|subprocess\.(?:run|call|check_call|check_output|Popen)|os\.system|exec\.Command(?:Context)?)` +
		`\(\s*(?:ctx,\s*)?\[?\s*f?["'` + "`" + `]([\w.+-]+)["'` + "` ]")
	firstWord = lazy.Regexp("(?:[(\\[,=:]\\s*f?|\\$)[\"'`]([a-z][\\w.+-]{1,30})[\"'` ]")
	// missing matches what shells, Node, Python and Go say of a command that is not there.
	missing = lazy.Regexp(`([\w.+-]+): (?:command )?not found|spawn(?:Sync)? ([\w.+-]+) ENOENT|exec: "([\w.+-]+)": executable file not found|` +
		`(?s:_execute_child.*?)No such file or directory: '([\w.+-]+)'`)
)

// read looks for commands in a program's code.
func (c *commands) read(t *text) {
	const mostSuspected = 300 // each costs every trial a file
	var named, functions, suspected []string
	for _, s := range t.code() {
		if s.language == shell {
			called, declared := shellCalls(s.content)
			named, functions = append(named, called...), append(functions, declared...)
		} else {
			named = append(named, submatches(startsCommand(), s.content)...)
		}
		suspected = append(suspected, submatches(firstWord(), s.content)...)
	}
	for _, name := range named {
		if !slices.Contains(functions, name) {
			c.add(name)
		}
	}
	suspected = lists.Filter(lists.Unique(suspected), c.canStandIn)
	c.suspected = suspected[:min(len(suspected), mostSuspected)]
}

// notFound lists the commands that some output says are not there.
func notFound(output string) []string { return submatches(missing(), output) }

// submatches returns, for each match, what its one group that took part has matched.
func submatches(pattern *regexp.Regexp, text string) []string {
	return lists.Map(pattern.FindAllStringSubmatch(text, -1), func(match []string) string { return strings.Join(match[1:], "") })
}

var shellBuiltins = strings.Fields(`[ alias bg break builtin caller cd command continue declare dirs disown echo eval exec exit export false fg getopts hash
	jobs kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test times trap true type typeset ulimit umask unalias unset wait`)

// shellCalls lists what a script calls that is not built in, and the functions that it declares.
func shellCalls(script string) (names, functions []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, nil // runs show the rest
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			functions = append(functions, node.Name.Value)
		case *syntax.CallExpr:
			args := lists.Map(node.Args, (*syntax.Word).Lit)
			if len(args) > 1 && args[0] == "exec" {
				args = args[1:]
			}
			names = append(names, args[:min(len(args), 1)]...)
		}
		return true
	})
	return lists.Filter(names, func(name string) bool { return !slices.Contains(shellBuiltins, name) }), functions
}
