package program

import (
	"regexp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
)

// slot finds {props.name}. A backslash before it keeps it as text, as in a step graph.
var slot = regexp.MustCompile(`\\?\{\s*props\.([^{}]*?)\s*\}`)

// props requires each prop that has no default.
func (p *parser) props(n *yamltree.Node) {
	properties := value.NewObject(0)
	var required []string
	for _, f := range p.in.Fields(n) {
		p.propNames = append(p.propNames, f.Key.Text)
		sub := f.Value.Value()
		if f.Value.Kind != yamltree.Map {
			p.in.Errorf(f.Value, "expected a JSON Schema such as {type: string}, found %s", f.Value.Kind)
			continue
		}
		compiled, err := schema.Compile(sub)
		switch fallback := f.Value.Get("default"); {
		case err != nil:
			p.in.Errorf(f.Value, "%v", err)
			continue
		case fallback == nil:
			required = append(required, f.Key.Text)
		case !compiled.Accepts(sub, fallback.Value()):
			p.in.Errorf(fallback, "the default %s does not meet the prop's own schema; change one of them", value.JSON(fallback.Value()))
		}
		properties.Set(f.Key.Text, sub)
	}
	var err error
	if p.Props, err = schema.Compile(schema.Concise(properties, required)); err != nil {
		p.in.Errorf(n, "%v", err)
	}
}

func (p *parser) checkSlots(n *yamltree.Node, props []string) {
	for _, match := range slot.FindAllStringSubmatch(n.Text, -1) {
		if name := match[1]; match[0][0] != '\\' && !slices.Contains(props, name) {
			p.in.Errorf(n, "there is no prop %q here; %s", name, source.Suggest("%q", name, props, "props are declared under props, for command and env"))
		}
	}
}

// fill puts the props in a text. What is not text goes in as JSON.
func fill(text string, props value.Value) string {
	return slot.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '\\' {
			return match[1:]
		}
		v := value.At(props, slot.FindStringSubmatch(match)[1])
		if text, ok := v.(string); ok {
			return text
		}
		return value.JSON(v)
	})
}
