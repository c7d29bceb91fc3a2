package modelapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A grammar says how many words follow each of a command's flags. It is our own
// because pflag has no flag that takes a run of words, or may take the next one.
type grammar struct {
	aliases                   map[string]string // to the long name
	none, one, optional, many []string
}

// arguments are a parsed command line.
type arguments struct {
	flags map[string][]string // by long name; a flag without a value has an empty list
	words []string
}

// parse reads args. A flag that is newer than the grammar takes no value, unless
// that would leave more words than room allows.
func (g grammar) parse(args []string, room func(words []string) int) (arguments, error) {
	parsed, err := g.read(args, false)
	if err == nil && len(parsed.words) > room(parsed.words) {
		parsed, err = g.read(args, true)
	}
	if err == nil && len(parsed.words) > room(parsed.words) {
		err = fmt.Errorf("unexpected argument %q; a prompt must be one argument", parsed.words[room(parsed.words)])
	}
	return parsed, err
}

func (g grammar) read(args []string, unknownTakesOne bool) (arguments, error) {
	parsed := arguments{flags: map[string][]string{}}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			parsed.words = append(parsed.words, args...)
			break
		}
		if !isFlag(arg) {
			parsed.words = append(parsed.words, arg)
			continue
		}
		name, attached, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		if arg[1] != '-' {
			name, attached, hasValue = arg[1:2], strings.TrimPrefix(arg[2:], "="), len(arg) > 2
		}
		if long, ok := g.aliases[name]; ok {
			name = long
		}
		if hasValue && arg[1] != '-' && slices.Contains(g.none, name) { // as in -pc
			args, hasValue = append([]string{"-" + attached}, args...), false
		}
		if hasValue {
			parsed.flags[name] = append(parsed.flags[name], attached)
			continue
		}
		free := slices.IndexFunc(args, isFlag)
		if free < 0 {
			free = len(args)
		}
		count := 0
		switch {
		case slices.Contains(g.none, name):
		case slices.Contains(g.one, name):
			count = 1
		case slices.Contains(g.many, name):
			count = max(free, 1)
		case slices.Contains(g.optional, name), unknownTakesOne:
			count = min(free, 1)
		}
		if count > len(args) {
			return parsed, fmt.Errorf("%s needs a value", arg)
		}
		parsed.flags[name], args = append(parsed.flags[name], args[:count]...), args[count:]
	}
	return parsed, nil
}

// isFlag takes a prompt that starts with a dash, as a list or front matter does, for a word.
func isFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return len(arg) > 1 && arg[0] == '-' && !strings.ContainsAny(name, " \n")
}

func (a arguments) has(name string) bool {
	_, ok := a.flags[name]
	return ok
}

// last returns the value that a flag was last given.
func (a arguments) last(name string) string {
	if values := a.flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// object returns the flags, with true for those that have no value.
func (a arguments) object() *value.Object {
	flags := value.NewObject(len(a.flags))
	for name, values := range a.flags {
		if len(values) == 0 {
			flags.Set(name, true)
		} else {
			flags.Set(name, strings.Join(values, " "))
		}
	}
	return flags
}

// file returns the text of the file that a flag names, if it was given.
func (a arguments) file(command Command, name string) (string, error) {
	if !a.has(name) {
		return "", nil
	}
	data, err := command.ReadFile(a.last(name))
	if err != nil {
		return "", fmt.Errorf("--%s: %w", name, err)
	}
	return string(data), nil
}

func parseSchema(flag, source string) (*Schema, error) {
	schema, err := value.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("--%s is not JSON: %w", flag, err)
	}
	return namedSchema("", schema), nil
}
