package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

const metaID = "http://json-schema.org/draft-07/schema"

// metaText says what draft-07 allows as a schema. Its order decides the order
// of complaints, and the names of its definitions show in their paths.
const metaText = `{
	"definitions": {
		"schemaArray": {"type": "array", "minItems": 1, "items": {"$ref": "#"}},
		"nonNegativeInteger": {"type": "integer", "minimum": 0},
		"simpleTypes": {"enum": ["array", "boolean", "integer", "null", "number", "object", "string"]},
		"stringArray": {"type": "array", "items": {"type": "string"}, "uniqueItems": true}
	},
	"type": ["object", "boolean"],
	"properties": {
		"$id": {"type": "string"}, "$schema": {"type": "string"}, "$ref": {"type": "string"},
		"$comment": {"type": "string"}, "title": {"type": "string"}, "description": {"type": "string"},
		"readOnly": {"type": "boolean"}, "examples": {"type": "array"},
		"multipleOf": {"type": "number", "exclusiveMinimum": 0},
		"maximum": {"type": "number"}, "exclusiveMaximum": {"type": "number"},
		"minimum": {"type": "number"}, "exclusiveMinimum": {"type": "number"},
		"maxLength": {"$ref": "#/definitions/nonNegativeInteger"},
		"minLength": {"$ref": "#/definitions/nonNegativeInteger"},
		"pattern": {"type": "string"},
		"additionalItems": {"$ref": "#"},
		"items": {"anyOf": [{"$ref": "#"}, {"$ref": "#/definitions/schemaArray"}]},
		"maxItems": {"$ref": "#/definitions/nonNegativeInteger"},
		"minItems": {"$ref": "#/definitions/nonNegativeInteger"},
		"uniqueItems": {"type": "boolean"},
		"contains": {"$ref": "#"},
		"maxProperties": {"$ref": "#/definitions/nonNegativeInteger"},
		"minProperties": {"$ref": "#/definitions/nonNegativeInteger"},
		"required": {"$ref": "#/definitions/stringArray"},
		"additionalProperties": {"$ref": "#"},
		"definitions": {"type": "object", "additionalProperties": {"$ref": "#"}},
		"properties": {"type": "object", "additionalProperties": {"$ref": "#"}},
		"patternProperties": {"type": "object", "additionalProperties": {"$ref": "#"}},
		"dependencies": {
			"type": "object",
			"additionalProperties": {"anyOf": [{"$ref": "#"}, {"$ref": "#/definitions/stringArray"}]}
		},
		"propertyNames": {"$ref": "#"},
		"enum": {"type": "array", "minItems": 1, "uniqueItems": true},
		"type": {"anyOf": [
			{"$ref": "#/definitions/simpleTypes"},
			{"type": "array", "items": {"$ref": "#/definitions/simpleTypes"}, "minItems": 1, "uniqueItems": true}
		]},
		"format": {"type": "string"},
		"contentMediaType": {"type": "string"}, "contentEncoding": {"type": "string"},
		"if": {"$ref": "#"}, "then": {"$ref": "#"}, "else": {"$ref": "#"},
		"allOf": {"$ref": "#/definitions/schemaArray"},
		"anyOf": {"$ref": "#/definitions/schemaArray"},
		"oneOf": {"$ref": "#/definitions/schemaArray"},
		"not": {"$ref": "#"}
	}
}`

var meta = sync.OnceValues(func() (*Schema, error) {
	v, err := value.Parse(metaText)
	if err != nil {
		return nil, err
	}
	return build(v, lenient)
})

func checkAgainstMeta(v value.Value) error {
	if dialect, given := value.ObjectAt(v).Get("$schema"); given {
		name, ok := dialect.(string)
		if !ok {
			return errors.New("$schema must be a string")
		}
		if id := normalizeID(name); name != "" && id != metaID && id != "http://json-schema.org/schema" {
			return fmt.Errorf(`no schema with key or ref "%s"`, name)
		}
	}
	s, err := meta()
	if err != nil {
		return err
	}
	complaints := lists.Map(s.Validate(v), func(issue Issue) string { return "data" + issue.InstancePath + " " + issue.Message })
	if len(complaints) > 0 {
		return errors.New("schema is invalid: " + strings.Join(complaints, ", "))
	}
	return nil
}
