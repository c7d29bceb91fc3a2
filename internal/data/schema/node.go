package schema

import "github.com/rehearse/rehearse/internal/data/value"

// A node is one compiled schema. A nil *node accepts everything.
type node struct {
	source  *value.Object // nil for a boolean schema
	path    string        // what its issues' schemaPath begins with
	pointer string        // where it stands in the document
	unit    bool          // Ajv makes a function of it
	never   bool          // the schema false

	kinds    kind        // 0 for any
	typeName value.Value // the type as issues name it
	// Ajv reports a wrong type first, unless the one type allowed has keywords
	// here: then it does so in their turn.
	typeGroup kind
	groups    kind // the kinds that have keywords here
	typeOnly  bool // it has no keyword but the type, like most leaves

	ref                 *node
	constant            value.Value
	hasConst            bool
	enum                *value.Array
	hasNot              bool
	not                 *node
	anyOf, oneOf, allOf []*node
	when, then, orElse  *node

	bounds     []bound // of every kind, in Ajv's order
	multipleOf *float64
	pattern    *pattern

	tuple       []property // by position
	items       *node      // every item after the tuple's
	hasContains bool
	contains    *node
	unique      bool
	uniqueAmong kind // the scalar types to which Ajv confines that check, or 0
	required    []string
	// requiresDeclared is set if each required name is among properties.
	requiresDeclared bool
	propertyNames    *node
	additional       *node
	dependencies     []dependency
	properties       []property
	declared         *value.Object
	patternedFields  []patterned
}

// A bound limits a number, or the size of a string, an array or an object.
type bound struct {
	*boundRule
	limit float64
}

type boundRule struct {
	keyword    string
	applies    kind
	comparison string
	unit       string // what is counted; empty for a number
}

var boundRules = [...]boundRule{
	{"maximum", kindNumber, "<=", ""},
	{"minimum", kindNumber, ">=", ""},
	{"exclusiveMaximum", kindNumber, "<", ""},
	{"exclusiveMinimum", kindNumber, ">", ""},
	{"maxLength", kindString, "<=", "characters"},
	{"minLength", kindString, ">=", "characters"},
	{"maxItems", kindArray, "<=", "items"},
	{"minItems", kindArray, ">=", "items"},
	{"maxProperties", kindObject, "<=", "properties"},
	{"minProperties", kindObject, ">=", "properties"},
}

func (r *boundRule) upper() bool { return r.comparison[0] == '<' }

func (b bound) holds(x float64) bool {
	switch b.comparison {
	case "<=":
		return x <= b.limit
	case ">=":
		return x >= b.limit
	case "<":
		return x < b.limit
	}
	return x > b.limit
}

func (b bound) message() string {
	switch limit := value.Number(b.limit); {
	case b.unit == "":
		return "must be " + b.comparison + " " + limit
	case b.upper():
		return "must NOT have more than " + limit + " " + b.unit
	default:
		return "must NOT have fewer than " + limit + " " + b.unit
	}
}

// A property is a named member of an object, or a position in a tuple.
type property struct {
	name       string
	schema     *node
	fallback   value.Value
	hasDefault bool
}

// A dependency demands other properties, or a schema, where name is present.
type dependency struct {
	name   string
	needs  []string
	schema *node
}

type patterned struct {
	pattern *pattern
	schema  *node
}

// inPlace lists the nodes that n applies to the very value that it is given.
func (n *node) inPlace() []*node {
	subs := []*node{n.ref, n.not, n.when, n.then, n.orElse}
	subs = append(append(append(subs, n.anyOf...), n.oneOf...), n.allOf...)
	for _, d := range n.dependencies {
		subs = append(subs, d.schema)
	}
	return subs
}
