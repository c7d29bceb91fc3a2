// Package schema validates values against JSON Schema draft-07 as Ajv 8 does in
// strict mode with all errors reported and formats ignored.
//
// Ajv's wording and order of issues reach repair prompts, so they are part of
// what a workflow does. The jsonschema library for Go has another order and
// other words, and spends 10 ms on its meta-schemas whenever a process starts;
// hence a validator of our own. A $ref never leaves the schema that holds it.
package schema

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	document *document
	json     string
	root     *node
	nodes    map[*value.Object]*node // every sub-schema that root reaches
	size     int                     // how many nodes there are
	defaults bool                    // whether any of them fills a default
}

// maxSize bounds the values in a schema, and the nodes that it compiles to.
const maxSize = 200_000

var errTooLarge = fmt.Errorf("the schema has more than %d parts, which is the limit", maxSize)

// Compile checks a schema and prepares it for use. An error has Ajv's words.
func Compile(v value.Value) (*Schema, error) { return compileChecked(v, strict) }

// CompileWithDefaults is [Compile] for a schema whose defaults will be filled.
// Like Ajv with useDefaults, it also refuses a default that could never apply.
func CompileWithDefaults(v value.Value) (*Schema, error) { return compileChecked(v, strictDefaults) }

// CompileForeign is [Compile] for a schema that a program sends to a model. That
// was not written for Ajv's strict mode, and may name any draft.
func CompileForeign(v value.Value) (*Schema, error) {
	if declared := value.ObjectAt(v); declared != nil {
		v = declared.Without("$schema")
	}
	return compileChecked(v, lenient)
}

func compileChecked(v value.Value, level strictness) (*Schema, error) {
	if !isSchema(v) {
		return nil, errNotSchema
	}
	if countValues(v, maxSize) > maxSize {
		return nil, errTooLarge
	}
	if err := checkAgainstMeta(v); err != nil {
		return nil, err
	}
	if value.Truthy(value.At(v, "$async")) {
		return nil, errors.New("asynchronous schemas ($async: true) are not supported")
	}
	return build(v, level)
}

func build(v value.Value, level strictness) (*Schema, error) {
	doc, err := newDocument(v)
	if err != nil {
		return nil, err
	}
	c := newCompiler(doc, level)
	root, err := c.compile(v)
	if err != nil {
		return nil, err
	}
	return &Schema{doc, value.JSON(v), root, c.nodes, c.size, c.defaults}, nil
}

// Concise returns the schema that the concise form of front matter stands for:
// an object with these properties and no others. A nil required is left out.
func Concise(props *value.Object, required []string) *value.Object {
	closed := value.ObjectOf("type", "object", "properties", cmp.Or(props, value.NewObject(0)))
	if required != nil {
		closed.Set("required", value.TextArray(required))
	}
	closed.Set("additionalProperties", false)
	return closed
}

// Value returns the schema as it was written.
func (s *Schema) Value() value.Value { return s.document.root }

// JSON returns the schema as compact JSON.
func (s *Schema) JSON() string { return s.json }

// Validate returns every issue that v has, in Ajv's order; nil if it is valid.
// A value that is too costly to check has the one issue [KeywordLimit].
func (s *Schema) Validate(v value.Value) []Issue {
	quick := newRun(v, s.size)
	if quick.accepts(s.root) || quick.halted != "" {
		return quick.result()
	}
	full := newRun(v, s.size)
	full.thorough, full.reporting = true, true
	full.accepts(s.root)
	return full.result()
}

// Complete fills defaults and validates in one pass, as Ajv does with
// useDefaults. It works on a copy, and returns v itself if no default applied.
func (s *Schema) Complete(v value.Value) (value.Value, []Issue) {
	if !s.defaults {
		return v, s.Validate(v)
	}
	quick := newRun(v, s.size)
	quick.thorough = true // even a branch of anyOf that fails may fill a default
	if quick.accepts(s.root) && !quick.defaulted {
		return v, nil
	}
	filled := value.Clone(v)
	full := newRun(filled, s.size)
	full.thorough, full.reporting, full.filling = true, true, true
	if full.accepts(s.root); !full.defaulted || full.halted != "" {
		filled = v
	}
	return filled, full.result()
}

// HasDefaults reports whether [Schema.Complete] can change a value.
func (s *Schema) HasDefaults() bool { return s.defaults }

// FillDefaults returns the value that [Schema.Complete] does.
func (s *Schema) FillDefaults(v value.Value) value.Value {
	if s.defaults {
		v, _ = s.Complete(v)
	}
	return v
}

// Accepts reports whether v is valid for sub, which is a part of this schema or
// any other schema whose references lead into it. A malformed sub accepts nothing.
func (s *Schema) Accepts(sub, v value.Value) bool { return s.part(sub).accepts(v) }

// A part is a sub-schema that is ready to be applied.
type part struct {
	node *node
	size int
}

func (s *Schema) part(sub value.Value) part {
	if n := s.nodes[value.ObjectAt(sub)]; n != nil {
		return part{n, s.size}
	}
	c := newCompiler(s.document, lenient)
	c.known = s.nodes
	n, err := c.compile(sub)
	if err != nil {
		n = &node{never: true}
	}
	return part{n, s.size + c.size}
}

func (p part) accepts(v value.Value) bool {
	r := newRun(v, p.size)
	return r.accepts(p.node)
}
