package commandline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
)

// program returns the name of what a word would run, with no folder or version.
func (w word) program() string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(w.text, `\`, "/")))
	if short := strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789."); short != "" {
		return short
	}
	return name
}

func (w word) isOption() bool { return len(w.text) > 1 && w.text[0] == '-' }

func among(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

func isShell(program string) bool { return among(program, "sh bash rbash dash ash ksh mksh zsh") }

// interpreters matches, for each that is no POSIX shell, the options that take code.
var interpreters = func() map[string]*regexp.Regexp {
	all := map[string]*regexp.Regexp{}
	for names, options := range map[string]string{
		"python pypy py":                   `-[A-Za-z]*c`,
		"node nodejs bun deno tsx ts-node": `-e|-p|-pe|--eval|--print|eval`,
		"perl ruby":                        `-\w*[eE]`,
		"php":                              `-[rBRE]`,
		"lua r rscript osascript julia elixir groovy": `-e`,
		"fish csh tcsh nu expect":                     `-[a-z]*c|--command`,
		"awk gawk mawk sed gsed":                      `-[A-Za-z]*e|--source|--expression`,
		"pwsh powershell cmd":                         `(?i)[-/](c|k|command)`,
	} {
		pattern := regexp.MustCompile(`^(?:` + options + `)$`)
		for name := range strings.FieldsSeq(names) {
			all[name] = pattern
		}
	}
	return all
}()

// wrappers run the command that follows their options. Each lists those that take a value.
var wrappers = map[string]string{
	"env": "-u -C --unset --chdir", "sudo": "-u -g -C -D -h -p --user --group", "doas": "-u", "exec": "-a",
	"timeout": "-s -k --signal --kill-after", "xargs": "-n -P -L -d -a -E -s", "stdbuf": "-i -o -e", "time": "-f -o",
	"nice": "", "ionice": "", "nohup": "", "setsid": "", "command": "", "builtin": "", "busybox": "",
}

const asProgram = "where it names the program to run"

// command checks one program's arguments and input.
func (c *checker) command(args []word, stdin word) {
	if len(args) == 0 {
		return
	}
	if located, ok := c.locatedProgram(args[0]); ok {
		args = append([]word{located}, args[1:]...)
	}
	c.refuse(c.riskiest(args[0]), asProgram)
	name, rest := args[0].program(), args[1:]
	_, wraps := wrappers[name]
	switch {
	case isShell(name):
		c.shell(name, rest, stdin)
	case interpreters[name] != nil:
		c.interpreter(name, rest, stdin)
	case wraps:
		c.wrapper(name, rest, stdin)
	case among(name, "eval trap"):
		c.script(joined(rest), stdin)
	case among(name, "ssh watch parallel"): // each joins its arguments for a shell
		c.limit(c.riskiest(rest...), plainWord, "in the command that "+name+" gives to a shell")
		if name == "ssh" {
			c.remoteInput(rest, stdin)
		}
		c.launched(name, rest, stdin)
	case among(name, "sqlite duckdb psql mysql mariadb"): // each takes statements, and commands for a shell, from either
		c.foreignCode(name, joined(append(slices.Clip(rest), stdin)))
	case among(name, "make gmake"): // it expands an argument such as NAME=$(shell …)
		if c.foreignCode(name, joined(rest)); slices.ContainsFunc(rest, func(w word) bool { return makefileOnStdin.MatchString(w.text) }) {
			c.foreignCode(name, stdin)
		}
	case among(name, "su runuser flock script npx"):
		if at := slices.IndexFunc(rest, func(w word) bool { return among(w.text, "-c -lc -qc --command") }); at >= 0 && at+1 < len(rest) {
			c.script(rest[at+1], stdin)
		}
		c.launched(name, rest, stdin)
	default:
		c.builtin(args[0].text, rest, stdin)
		c.launched(name, rest, stdin)
	}
}

// locatedProgram accepts as a program's name an absolute path that a command has
// printed, as "command -v" does. It is then checked as if the author had written it.
func (c *checker) locatedProgram(w word) (word, bool) {
	path, printed := c.reveal(w.text), w.expanded == nil
	c.each(w.text, func(p *piece, _, _ string) { printed = printed && p.source&sym.Response == sym.Output })
	return word{text: path}, printed && strings.HasPrefix(path, "/") && riskOf(path) == plainWord
}

func joined(args []word) (all word) {
	all.text = strings.Join(lists.Map(args, func(w word) string { return w.text }), " ")
	for _, w := range args {
		all.expanded = riskier(all.expanded, w.expanded)
	}
	return all
}

// launched finds an interpreter among the arguments of any other program, as in
// docker run IMAGE sh -c CODE. With no option after it, its name may be a mere
// word, as in grep python, so then it counts only for a program known to start others.
func (c *checker) launched(program string, args []word, stdin word) {
	launches := among(program, "docker podman kubectl chroot unshare nsenter su runuser flock uv poetry pipenv npx bundle")
	for i, w := range args {
		name, last := w.program(), i == len(args)-1
		if (isShell(name) || interpreters[name] != nil) && (last && launches || !last && args[i+1].isOption()) {
			c.command(args[i:], stdin)
			return
		}
	}
}

var (
	makefileOnStdin    = regexp.MustCompile(`^(-\w*f|--\w*file=)?(-|/dev/stdin|/dev/fd/0)$`)
	sshOptionWithValue = regexp.MustCompile(`^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$`)
)

// remoteInput follows the input of ssh to the command after the host, or to a
// shell if there is none.
func (c *checker) remoteInput(args []word, stdin word) {
	var operands []word
	for ; len(args) > 0 && len(operands) < 2; args = args[1:] {
		if !args[0].isOption() {
			operands = append(operands, args[0])
		} else if len(args) > 1 && sshOptionWithValue.MatchString(args[0].text) {
			args = args[1:]
		}
	}
	if len(operands) < 2 {
		c.script(stdin, word{})
	} else if c.riskiest(stdin) != nil {
		c.script(joined(append(operands[1:], args...)), stdin)
	}
}

var settingPattern = regexp.MustCompile(`^(\w+)=|^[\d.]+[smhd]?$`)

// replaceOption matches those by which xargs is told what to replace with its input.
var replaceOption = regexp.MustCompile(`^(?:-[0oprtx]*(?:([IJ])|i)|--replace=?)(.*)$`)

func (c *checker) wrapper(name string, args []word, stdin word) {
	placeholder := ""
	for ; len(args) > 0; args = args[1:] {
		w := args[0]
		setting := settingPattern.FindStringSubmatch(w.text)
		switch replace := replaceOption.FindStringSubmatch(w.text); {
		case name == "xargs" && replace != nil:
			if placeholder = cmp.Or(replace[2], "{}"); replace[1] != "" && replace[2] == "" && len(args) > 1 {
				args = args[1:]
				placeholder = args[0].text
			}
			c.refuse(c.riskiest(w, args[0]), "in an option of xargs")
		case name == "env" && (strings.HasPrefix(w.text, "-S") || strings.HasPrefix(w.text, "--split-string")):
			c.refuse(c.riskiest(args...), "in the command that env splits")
		case among(w.text, wrappers[name]) && len(args) > 1:
			args = args[1:]
		case w.isOption():
			c.limit(c.riskiest(w), plainWord, "in an option of "+name)
		case setting != nil:
			c.assign(setting[1], c.riskiest(w))
		case name == "timeout" && c.riskiest(w) != nil && c.riskiest(w).risk == wholeNumber:
		case name == "xargs": // its input ends up after the arguments, or in place of the placeholder
			args = append(slices.Clone(args), word{})
			for i := range args {
				if placeholder != "" && strings.Contains(args[i].text, placeholder) || i == len(args)-1 {
					args[i].expanded = riskier(args[i].expanded, c.riskiest(stdin))
				}
			}
			c.command(args, word{})
			return
		default:
			c.command(args, stdin)
			return
		}
	}
}

func isStdin(w word) bool { return among(w.text, "- /dev/stdin /dev/fd/0") }

func (c *checker) shell(name string, args []word, stdin word) {
	inline, fromStdin := false, false
	for ; len(args) > 0 && (args[0].isOption() || strings.HasPrefix(args[0].text, "+")); args = args[1:] {
		option := args[0].text
		c.refuse(c.riskiest(args[0]), "in an option of "+name)
		if option == "--" {
			args = args[1:]
			break
		}
		short := !strings.HasPrefix(option, "--")
		inline, fromStdin = inline || short && strings.Contains(option, "c"), fromStdin || short && strings.Contains(option, "s")
		if len(args) > 1 && (short && strings.ContainsAny(option, "oO") || among(option, "--rcfile --init-file")) {
			args = args[1:]
			c.refuse(c.riskiest(args[0]), "in an option of "+name)
		}
	}
	c.assign(positional, c.riskiest(args[min(1, len(args)):]...))
	code := stdin
	switch {
	case inline && len(args) > 0:
		code = args[0]
	case fromStdin || len(args) == 0 || isStdin(args[0]):
		c.assign(positional, c.riskiest(args...))
		stdin = word{}
	default:
		c.refuse(c.riskiest(args[0]), asProgram)
		return
	}
	if name == "zsh" { // it has more syntax than the parser knows
		c.foreignCode(name, code)
	}
	c.script(code, stdin)
}

func (c *checker) interpreter(name string, args []word, stdin word) {
	takesCode, hasProgram := interpreters[name], false
	if among(name, "pwsh powershell cmd") && slices.ContainsFunc(args, func(w word) bool { return takesCode.MatchString(w.text) }) {
		c.foreignCode(name, joined(args)) // all that follows the option is code
		return
	}
	for i := 0; i < len(args); i++ {
		w, last := args[i], i == len(args)-1
		switch {
		case w.text == "--" && hasProgram:
			return
		case w.text == "-v" && strings.HasSuffix(name, "awk"):
			i++
		case takesCode.MatchString(w.text) && !last:
			i, hasProgram = i+1, true
			if c.foreignCode(name, args[i]); strings.HasPrefix(name, "py") {
				return // the others go on reading options
			}
		case isStdin(w) && !hasProgram:
			c.foreignCode(name, stdin)
			return
		case w.isOption():
			c.foreignCode(name, w)
		case strings.HasPrefix(c.reveal(w.text), "-"):
			c.refuse(c.riskiest(w), "as an option of "+name+", unless -- comes before it")
		case !hasProgram:
			c.foreignCode(name, w)
			if hasProgram = true; !among(name, "sed gsed") && (i == 0 || !args[i-1].isOption() || args[i-1].text == "-m") {
				return // the rest is the script's own
			}
		}
	}
	if !hasProgram {
		c.foreignCode(name, stdin)
	}
}

// foreignCode checks code in a language that cannot be parsed here.
func (c *checker) foreignCode(name string, code word) {
	where := "by " + name + ", where only a plain word is safe"
	c.limit(c.riskiest(code), plainWord, where)
	c.each(code.text, func(p *piece, before, _ string) {
		if strings.HasSuffix(before, `\`) || strings.HasSuffix(name, "sed") && strings.Contains(p.text, "/") {
			c.refuse(p, where)
		}
	})
}

// builtin follows text through the shell's own commands and functions.
func (c *checker) builtin(name string, args []word, stdin word) {
	switch {
	case name == "set" || c.functions[name]:
		c.assign(positional, c.riskiest(args...))
		c.assign(functionInput, c.riskiest(stdin))
	case among(name, ". source") && len(args) > 0:
		if c.refuse(c.riskiest(args[0]), asProgram); isStdin(args[0]) {
			c.script(stdin, word{})
		}
	case among(name, "alias compgen complete bind enable hash declare typeset local export readonly"):
		c.refuse(c.riskiest(args...), "by "+name)
	case among(name, "let unset wait"):
		c.limit(c.riskiest(args...), wholeNumber, inArithmetic)
	case among(name, "read mapfile readarray getopts"):
		c.limit(c.riskiest(args...), wholeNumber, asVariable)
		for _, w := range append([]word{{text: "REPLY"}, {text: "MAPFILE"}, {text: "OPTARG"}}, args...) {
			c.assign(w.text, riskier(c.riskiest(stdin), c.variables[positional]))
		}
	case name == "printf" && len(args) > 0:
		if args[0].text == "-v" && len(args) > 2 {
			c.refuse(c.riskiest(args[1]), asVariable)
			c.assign(args[1].text, c.riskiest(args[2:]...))
			args = args[2:]
		}
		c.each(args[0].text, func(p *piece, before, _ string) {
			if strings.ContainsAny(p.text, "%\\\x00") || before == "" && p.text[0] == '-' {
				c.refuse(p, "in the format of printf")
			}
		})
	case among(name, "test ["):
		for i := 1; i < len(args); i++ {
			if c.reveal(args[i-1].text) == "-v" {
				c.refuse(c.riskiest(args[i]), asVariable)
			}
		}
	}
}
