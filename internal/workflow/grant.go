package workflow

import (
	"maps"
	"slices"

	"github.com/rehearse/rehearse/providers"
)

// Grants holds the access to the workspace of each agent or conversation that has any.
type Grants map[string]providers.Access

// A Granting workflow can tell who may get the workspace in its runs.
type Granting interface {
	Grants() Grants
}

// Says returns a sentence for each grant.
func (g Grants) Says() (sentences []string) {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		sentences = append(sentences, "The agent "+name+" "+MayDo(g[name])+".")
	}
	return sentences
}

// MayDo puts a grant in words, to follow an agent's name.
func MayDo(access providers.Access) string {
	if access == providers.EditAccess {
		return "may read and edit the working directory"
	}
	return "may read the working directory, but not edit it"
}
