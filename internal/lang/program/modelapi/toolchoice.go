package modelapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// ToolChoice says how a request restricts the model's calls.
type ToolChoice struct{ Required, Forbidden, OneAtATime bool }

// ToolChoice reads the restrictions from the settings. A call that only carries a
// structured reply counts as that reply, so it leaves room for no other.
func (r Request) ToolChoice() ToolChoice {
	parsed, _ := value.Parse(string(r.Settings)) // there may be none
	settings := value.ObjectAt(parsed)
	mode := strings.ToLower(cmp.Or(text(settings, "tool_choice"), text(settings, "tool_choice", "type"), text(settings, "function_call"),
		text(camel(camel(settings, "toolConfig"), "functionCallingConfig"), "mode")))
	forced := r.Schema != nil && r.Schema.Tool
	return ToolChoice{
		Required:   !forced && slices.Contains([]string{"required", "any"}, mode),
		Forbidden:  forced || mode == "none",
		OneAtATime: value.At(settings, "parallel_tool_calls") == false || value.At(settings, "tool_choice", "disable_parallel_tool_use") == true,
	}
}
