package trace

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// The names of the options that make up a [Setup].
const (
	ModelOption   = "model"
	SystemOption  = "system"
	SchemaOption  = "schema" // followed by ":" and its name, if it has one
	ToolPrefix    = "tool:"  // the value is the description, and then the schema
	SettingPrefix = "set:"
	// droppedOption names a part of the setup that is no longer in force.
	droppedOption = "dropped"
)

// A Setup is what a program sends with every turn of a conversation: the model,
// settings, system text, tools and reply schema. A turn's entry holds only the
// parts that are new or have changed, and names those that were dropped.
type Setup []Option

// InSetup reports whether an option of a turn tells of its [Setup].
func (o Option) InSetup() bool {
	kind, _, _ := strings.Cut(o.Name, ":")
	return o.Name == ModelOption || o.Name == SystemOption || o.Name == droppedOption ||
		kind == SchemaOption || strings.HasPrefix(o.Name, ToolPrefix) || strings.HasPrefix(o.Name, SettingPrefix)
}

// SetupPart names a part of a setup in words, given its option's name.
func SetupPart(name string) string {
	kind, own, _ := strings.Cut(name, ":")
	switch {
	case name == SystemOption:
		return "system text"
	case kind == SchemaOption:
		return strings.TrimSpace("reply schema " + own)
	case strings.HasPrefix(name, ToolPrefix):
		return "tool " + own
	case strings.HasPrefix(name, SettingPrefix):
		return "setting " + own
	}
	return name
}

// Values returns the values under a name. A setting may have several.
func (s Setup) Values(name string) (values []string) {
	for _, o := range s {
		if o.Name == name {
			values = append(values, o.Value)
		}
	}
	return values
}

// Names returns the name of each part, once.
func (s Setup) Names() []string {
	return lists.Unique(lists.Map(s, func(o Option) string { return o.Name }))
}

// Setups follows the setup of each conversation through a run. The zero value is the start.
type Setups struct{ now map[[2]string]Setup }

func (s *Setups) of(turn *Entry) Setup { return s.now[[2]string{turn.Agent, turn.Session}] }

func (s *Setups) set(turn *Entry, setup Setup) {
	if s.now == nil {
		s.now = map[[2]string]Setup{}
	}
	s.now[[2]string{turn.Agent, turn.Session}] = setup
}

// Change puts a setup in force at a turn, and returns the options that say so.
func (s *Setups) Change(turn *Entry, setup Setup) (options []Option) {
	before := s.of(turn)
	if slices.Equal(before, setup) {
		return nil
	}
	s.set(turn, setup)
	for _, name := range before.Names() {
		if setup.Values(name) == nil {
			options = append(options, Option{droppedOption, name})
		}
	}
	for _, o := range setup {
		if !slices.Equal(before.Values(o.Name), setup.Values(o.Name)) {
			options = append(options, o)
		}
	}
	return options
}

// Follow reads the next turn of a trace, and returns the setup in force at it.
func (s *Setups) Follow(turn *Entry) Setup {
	news := Setup(lists.Filter(turn.Options, Option.InSetup))
	if len(news) == 0 {
		return s.of(turn)
	}
	replaced := append(news.Names(), news.Values(droppedOption)...)
	setup := slices.Concat(
		lists.Filter(s.of(turn), func(o Option) bool { return !slices.Contains(replaced, o.Name) }),
		lists.Filter(news, func(o Option) bool { return o.Name != droppedOption }))
	s.set(turn, setup)
	return setup
}
