// Package props builds a root document's props from what a user types.
//
// In rising precedence the sources are the schema's defaults, XMD_PROPS,
// XMD_PROPS_MY_NAME, --props, and then the words after the document: name=value
// and --props-my-name VALUE. Text stays a string where the schema accepts that,
// and is otherwise read as JSON.
package props

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

const (
	flagPrefix  = "--props-"
	envVariable = "XMD_PROPS"
)

// Given is everything that a user has said about the props.
type Given struct {
	Env    []string      // as from os.Environ
	Object *value.Object // from --props; see [Read] and [Parse]
	// Words are name=value words and --props-my-name flags with their values.
	Words []string
}

// Build returns the props with defaults filled in, or says what is wrong.
func Build(contract *schema.Schema, given Given) (*value.Object, error) {
	merged, err := Merge(contract, given)
	if err != nil {
		return nil, err
	}
	filled, issues := contract.Complete(merged)
	if len(issues) == 0 {
		props, _ := filled.(*value.Object)
		return props, nil
	}
	return nil, errors.New(strings.Join(lists.Map(issues, declare(contract).explain), "\n"))
}

// Merge is Build without defaults or validation, for a caller that leaves both
// to the run.
func Merge(contract *schema.Schema, given Given) (*value.Object, error) {
	d, props := declare(contract), value.NewObject(0)
	if err := d.readEnv(props, given.Env); err != nil {
		return nil, err
	}
	overlay(props, given.Object)
	if err := d.readWords(props, given.Words); err != nil {
		return nil, err
	}
	return props, nil
}

func overlay(props, more *value.Object) {
	for name, v := range more.All() {
		props.Set(name, v)
	}
}

// Read returns the object that the argument of --props stands for: inline JSON,
// or else the path of a file, from dir. An empty argument gives nil.
func Read(dir, arg string) (*value.Object, error) {
	if arg == "" {
		return nil, nil
	}
	if strings.HasPrefix(value.TrimStart(arg), "{") {
		return Parse(&source.File{Name: "--props", Text: arg})
	}
	tree := source.NewTree(dir)
	if filepath.IsAbs(arg) {
		arg = tree.Name(arg)
	}
	file, err := source.Read(tree, path.Clean(filepath.ToSlash(arg)))
	if err != nil {
		return nil, err
	}
	return Parse(file)
}

// Parse reads a file that holds props as a JSON object.
func Parse(file *source.File) (*value.Object, error) {
	v, err := value.Parse(file.Text)
	if err != nil {
		offset := 0
		if syntax, ok := errors.AsType[*value.SyntaxError](err); ok {
			offset = syntax.Offset
		}
		return nil, source.Errorf(file.Pos(offset), "the props are not valid JSON: %s", err)
	}
	props, ok := v.(*value.Object)
	if !ok {
		return nil, source.Errorf(file.Pos(0), `the props must be a JSON object, such as {"name": "value"}`)
	}
	return props, nil
}

// Separate takes the --props-my-name flags out of a command line, since no flag
// parser can know them before the document is read. Each takes the next word
// along, unless that is a long flag; [Given.Words] sorts out whether it is its
// value.
func Separate(args []string) (rest, flags []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(rest, args[i:]...), flags
		case !strings.HasPrefix(arg, flagPrefix):
			rest = append(rest, arg)
		case !strings.Contains(arg, "=") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			flags = append(flags, arg, args[i+1])
			i++
		default:
			flags = append(flags, arg)
		}
	}
	return rest, flags
}

func (d declared) readEnv(props *value.Object, env []string) error {
	variables := map[string]string{}
	for _, entry := range env {
		if name, text, _ := strings.Cut(entry, "="); strings.HasPrefix(name, envVariable) {
			variables[name] = text
		}
	}
	if text, set := variables[envVariable]; set {
		all, err := Parse(&source.File{Name: envVariable, Text: text})
		if err != nil {
			return err
		}
		overlay(props, all)
	}
	for _, name := range d.names {
		if text, set := variables[envName(name)]; set {
			props.Set(name, d.decode(name, []string{text}))
		}
	}
	return nil
}

func (d declared) readWords(props *value.Object, words []string) error {
	texts := map[string][]string{}
	for len(words) > 0 {
		name, text, used, err := d.next(words)
		if err != nil {
			return err
		}
		texts[name], words = append(texts[name], text), words[used:]
		props.Set(name, d.decode(name, texts[name]))
	}
	return nil
}

// next reads one prop from the start of words, and says how many it took.
func (d declared) next(words []string) (name, text string, used int, err error) {
	key, text, hasValue := strings.Cut(words[0], "=")
	if !strings.HasPrefix(key, flagPrefix) {
		if !hasValue || key == "" {
			return "", "", 0, fmt.Errorf("%q is not a prop; write name=value", words[0])
		}
		return key, text, 1, d.checkName(key)
	}
	if name, err = d.byFlag(key); err != nil || hasValue {
		return name, text, 1, err
	}
	switch more := len(words) > 1; {
	case d.is(name, "boolean") && (!more || words[1] != "true" && words[1] != "false"):
		return name, "true", 1, nil
	case !more || strings.HasPrefix(words[1], flagPrefix):
		return "", "", 0, fmt.Errorf("%s requires a value", key)
	}
	return name, words[1], 2, nil
}
