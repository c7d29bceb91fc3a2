// Package schema validates values against JSON Schema draft-07, with Ajv's
// strictness, wording and order of issues, because those reach repair prompts.
package schema

import "github.com/rehearse/rehearse/internal/value"

// A Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	value value.Value
	json  string
}

// Value returns the schema as it was written.
func (s *Schema) Value() value.Value { return s.value }

// JSON returns the schema as compact JSON.
func (s *Schema) JSON() string { return s.json }
