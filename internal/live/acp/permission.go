package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/rehearse/rehearse/providers"
)

// A grant is what one conversation may do.
type grant struct {
	access providers.Access
	// dir is where it works: the workspace if it has access, and otherwise its folder.
	dir, folder string
}

// A toolCall is as much of one as a permission depends on. A request may give only
// its id, and leave the rest to the updates before it.
type toolCall struct {
	ToolCallID string
	Title      string
	Kind       sdk.ToolKind
	Locations  []struct{ Path string }
	Content    []struct{ Path string } // of a diff
	RawInput   any
}

// paths returns those that the call names. An agent need not repeat its tool's
// arguments as locations, so those that are called a path count too.
func (t toolCall) paths() []struct{ Path string } {
	places := slices.Concat(t.Locations, t.Content)
	arguments, _ := t.RawInput.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if path, ok := arguments[name].(string); ok && strings.HasSuffix(strings.ToLower(name), "path") {
			places = append(places, struct{ Path string }{path})
		}
	}
	return places
}

// with returns the call as an update leaves it. No path is ever forgotten.
func (t toolCall) with(update toolCall) toolCall {
	t.Title, t.Kind = cmp.Or(update.Title, t.Title), cmp.Or(update.Kind, t.Kind)
	for _, place := range update.paths() {
		if place.Path != "" && !slices.Contains(t.Locations, place) {
			t.Locations = append(slices.Clip(t.Locations), place)
		}
	}
	return t
}

// objection says why a call is not allowed, or returns "".
func (g grant) objection(call toolCall) string {
	roots := []string{g.dir}
	switch edits := call.Kind == sdk.ToolKindEdit || call.Kind == sdk.ToolKindDelete || call.Kind == sdk.ToolKindMove; {
	case g.access == providers.NoAccess:
		return "it is not granted the workspace"
	case call.Kind == sdk.ToolKindRead || call.Kind == sdk.ToolKindSearch:
		roots = append(roots, g.folder) // which holds its skills
	case !edits:
		return "a grant covers only reading and editing files"
	case g.access != providers.EditAccess:
		return "it may only read the workspace"
	}
	for _, place := range call.Locations {
		if !slices.ContainsFunc(roots, func(root string) bool { return g.leadsInto(root, place.Path) }) {
			return place.Path + " is outside the workspace"
		}
	}
	return ""
}

// shorthand matches a home folder or a URL, which looks like a relative path but which an agent may expand.
var shorthand = regexp.MustCompile(`^(~[\w.-]*([/\\]|$)|\w+://)`)

// leadsInto reports whether a path is sure to name something under root.
func (g grant) leadsInto(root, path string) bool {
	if shorthand.MatchString(path) {
		return false
	}
	if !filepath.IsAbs(path) {
		path = g.dir + string(filepath.Separator) + path
	}
	// After a symlink, ".." leads to one place for the system and to another for a program that tidies the path.
	if resolved, err := filepath.EvalSymlinks(parentOf(path)); err == nil && filepath.Clean(path) != filepath.Clean(root) && !within(root, filepath.Join(resolved, filepath.Base(path))) {
		return false
	}
	for step := filepath.Clean(path); step != filepath.Dir(step); step = filepath.Dir(step) {
		if _, err := os.Lstat(step); err == nil {
			_, err := os.Stat(step) // a dangling symlink may lead anywhere
			return err == nil && within(root, step)
		}
	}
	return false
}

// parentOf is [filepath.Dir] without the tidying.
func parentOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir
}

// answer responds to all that an agent can ask of us. It never picks an option that
// lasts, which an agent may store in the user's settings.
func (c *conversation) answer(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request struct {
		ToolCall toolCall
		Options  []sdk.PermissionOption
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	pick := func(kind sdk.PermissionOptionKind) int {
		return slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind })
	}
	call, during := c.wire.toolCall(request.ToolCall)
	objection, choice := c.grant.objection(call), pick(sdk.PermissionOptionKindAllowOnce)
	switch {
	case !during:
		objection = "its turn has ended"
	case objection == "" && choice < 0:
		objection = "it offered no way to allow that just once"
	}
	if objection != "" {
		c.wire.deny(fmt.Sprintf("it was refused %.200q, since %s", cmp.Or(call.Title, string(call.Kind), "a tool"), objection))
		choice = pick(sdk.PermissionOptionKindRejectOnce)
	}
	if choice < 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[choice].OptionId)}, nil
}
