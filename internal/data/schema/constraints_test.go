package schema

import (
	"slices"
	"testing"

	"github.com/rehearse/rehearse/internal/data/value"
)

func TestEachConstraintAloneRefusesSomething(t *testing.T) {
	s := mustCompile(t, verdictSchema)
	const least = `{"passed":true,"review":"r",`
	tests := []struct{ pointer, description, admitted string }{
		{"/required/0", "passed must be present", `{"review":"r"}`},
		{"/required/1", "review must be present", `{"passed":true}`},
		{"/additionalProperties", "the value must have no other properties", least + `"x":1}`},
		{"/properties/passed/type", "passed must be boolean", `{"passed":1,"review":"r"}`},
		{"/definitions/text/type", "review must be string", `{"passed":true,"review":1}`},
		{"/definitions/text/minLength", "review must not have fewer than 1 characters", `{"passed":true,"review":""}`},
		{"/properties/risk/type", "risk must be string", ""},
		{"/properties/risk/enum", `risk must be one of ["low","high"]`, least + `"risk":"x"}`},
		{"/properties/notes/type", "notes must be array", least + `"notes":1}`},
		{"/properties/notes/uniqueItems", "notes must have no duplicate items", least + `"notes":["a","a"]}`},
		{"/properties/notes/items/anyOf/0/type", "notes[] must be integer", least + `"notes":[null]}`},
		{"/properties/notes/items/anyOf/0/minimum", "notes[] must be >= 500", least + `"notes":[1]}`},
		{"/properties/scores/type", "scores must be object", least + `"scores":1}`},
		{"/properties/scores/additionalProperties/oneOf/0/type", "scores.* must be null", least + `"scores":{"a":""}}`},
		{"/properties/scores/additionalProperties/oneOf/1/type", "scores.* must be number", least + `"scores":{"a":""}}`},
		{"/properties/scores/additionalProperties/oneOf/1/multipleOf", "scores.* must be a multiple of 2", least + `"scores":{"a":1}}`},
	}
	constraints, before := s.Constraints(), s.JSON()
	if len(constraints) != len(tests) {
		t.Fatalf("got %d constraints, want %d: %v", len(constraints), len(tests), constraints)
	}
	for i, test := range tests {
		c := constraints[i]
		if c.Pointer != test.pointer || c.Description != test.description || c.Implied != (test.admitted == "") {
			t.Errorf("got %+v, want %+v", c, test)
		}
		loose, err := s.Without(c.Pointer)
		if err != nil {
			t.Fatalf("without %s: %v", c.Pointer, err)
		}
		for j, other := range tests {
			if other.admitted == "" {
				continue
			}
			v := parse(t, other.admitted)
			if s.Validate(v) == nil || i == j && loose.Validate(v) != nil || i < 4 && i != j && loose.Validate(v) == nil {
				t.Errorf("without %s, %s has %v, and with it %v", c.Pointer, other.admitted, loose.Validate(v), s.Validate(v))
			}
		}
	}
	if value.JSON(s.Value()) != before {
		t.Error("Without changed the schema")
	}
}

func TestConstraintsLeaveOutWhatWouldNotLoosen(t *testing.T) {
	s := mustCompile(t, `{"type":"string","minLength":0,"not":{"const":"a"},"if":{"pattern":"^b"},"then":{"maxLength":3}}`)
	if got, want := s.Constraints(), []Constraint{{"/then/maxLength", "the value must not have more than 3 characters", false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWithoutNeedsSomethingToRemove(t *testing.T) {
	s := mustCompile(t, verdictSchema)
	for _, pointer := range []string{"", "/absent", "/required/2", "/type/0"} {
		if _, err := s.Without(pointer); err == nil {
			t.Errorf("%q was removed", pointer)
		}
	}
}
