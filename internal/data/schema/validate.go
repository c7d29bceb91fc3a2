package schema

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

func (r *run) check(n *node, v value.Value) bool {
	if n == nil {
		return true
	}
	if !r.spend() {
		return false
	}
	if n.never {
		r.report(n, "false schema", "boolean schema is false")
		return false
	}
	k := kindOf(v)
	valid := n.kinds == 0 || n.kinds&k != 0
	if valid && n.typeOnly || !valid && !r.thorough {
		return valid
	}
	if !valid && n.typeGroup == 0 {
		r.reportType(n)
	}
	mistypedLate := !valid && n.typeGroup != 0
	r.depth++
	valid = r.checkGeneral(n, v) && valid
	early := groupRank(n.typeGroup) < groupRank(k)
	if mistypedLate && early {
		r.reportType(n)
	}
	if n.groups&k != 0 && r.goesOn(valid) {
		valid = r.checkGroup(n, v) && valid
	}
	if mistypedLate && !early {
		r.reportType(n)
	}
	r.depth--
	return valid
}

// groupRank orders kinds as Ajv orders their keywords: numbers, strings, arrays, objects.
func groupRank(k kind) kind { return max(k, kindNumber) }

func (r *run) reportType(n *node) {
	if r.wantsIssue() {
		r.report(n, "type", "must be "+value.String(n.typeName), "type", n.typeName)
	}
}

// checkGeneral applies the keywords that hold for any type.
func (r *run) checkGeneral(n *node, v value.Value) bool {
	valid := n.ref == nil || r.follow(n.ref, v)
	if n.hasConst && !value.Equal(v, n.constant) {
		r.report(n, "const", "must be equal to constant", "allowedValue", n.constant)
		valid = false
	}
	if n.enum != nil && !value.Contains(n.enum.Items, v) {
		r.report(n, "enum", "must be equal to one of the allowed values", "allowedValues", n.enum)
		valid = false
	}
	if n.hasNot && r.goesOn(valid) && r.test(n.not, v) {
		r.report(n, "not", "must NOT be valid")
		valid = false
	}
	if n.anyOf != nil && r.goesOn(valid) {
		valid = r.checkAnyOf(n, v) && valid
	}
	if n.oneOf != nil && r.goesOn(valid) {
		valid = r.checkOneOf(n, v) && valid
	}
	for _, part := range n.allOf {
		valid = r.goesOn(valid) && r.check(part, v) && valid
	}
	if (n.then != nil || n.orElse != nil) && r.goesOn(valid) {
		valid = r.checkConditional(n, v) && valid
	}
	return valid
}

func (r *run) checkAnyOf(n *node, v value.Value) bool {
	before := len(r.issues)
	for _, branch := range n.anyOf {
		if r.check(branch, v) {
			r.issues = r.issues[:before]
			return true
		}
	}
	r.report(n, "anyOf", "must match a schema in anyOf")
	return false
}

func (r *run) checkOneOf(n *node, v value.Value) bool {
	const message = "must match exactly one schema in oneOf"
	before, first := len(r.issues), -1
	for i, branch := range n.oneOf {
		if !r.check(branch, v) {
			continue
		}
		if first >= 0 {
			if r.wantsIssue() {
				r.report(n, "oneOf", message, "passingSchemas", value.NewArray(float64(first), float64(i)))
			}
			return false
		}
		first = i
	}
	if first < 0 {
		r.report(n, "oneOf", message, "passingSchemas", nil)
		return false
	}
	r.issues = r.issues[:before]
	return true
}

func (r *run) checkConditional(n *node, v value.Value) bool {
	clause, name := n.orElse, "else"
	if r.test(n.when, v) {
		clause, name = n.then, "then"
	}
	valid := r.check(clause, v)
	if !valid && r.wantsIssue() {
		r.report(n, "if", `must match "`+name+`" schema`, "failingKeyword", name)
	}
	return valid
}

// checkGroup applies the keywords for the type that v has.
func (r *run) checkGroup(n *node, v value.Value) bool {
	switch v := v.(type) {
	case float64:
		return r.checkNumber(n, v)
	case string:
		return r.checkString(n, v)
	case *value.Array:
		return r.checkArray(n, v)
	}
	return r.checkObject(n, value.ObjectAt(v))
}

func (r *run) checkBounds(n *node, k kind, x float64) bool {
	valid := true
	for _, b := range n.bounds {
		if b.applies != k || b.holds(x) {
			continue
		}
		valid = false
		switch {
		case !r.wantsIssue():
		case k == kindNumber:
			r.report(n, b.keyword, b.message(), "comparison", b.comparison, "limit", b.limit)
		default:
			r.report(n, b.keyword, b.message(), "limit", b.limit)
		}
	}
	return valid
}

func (r *run) checkNumber(n *node, x float64) bool {
	valid := r.checkBounds(n, kindNumber, x)
	if n.multipleOf == nil {
		return valid
	}
	// Ajv compares the quotient with its parseInt, which misreads 1e21 and above.
	if q := x / *n.multipleOf; q == math.Trunc(q) && math.Abs(q) < 1e21 {
		return valid
	}
	if r.wantsIssue() {
		r.report(n, "multipleOf", "must be multiple of "+value.Number(*n.multipleOf), "multipleOf", *n.multipleOf)
	}
	return false
}

func (r *run) checkString(n *node, s string) bool {
	valid := n.bounds == nil || r.checkBounds(n, kindString, float64(countCharacters(s)))
	if n.pattern == nil || r.matches(n.pattern, s) {
		return valid
	}
	if r.wantsIssue() {
		r.report(n, "pattern", `must match pattern "`+n.pattern.source+`"`, "pattern", n.pattern.source)
	}
	return false
}

// countCharacters counts code points, a lone surrogate as one.
func countCharacters(s string) int {
	n := 0
	for i := range len(s) {
		if s[i]&0xC0 != 0x80 {
			n++
		}
	}
	return n
}
