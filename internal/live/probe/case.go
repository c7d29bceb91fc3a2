package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/providers"
)

// The ways of cleaning up.
const (
	byRemoving  = "remove"
	byRestoring = "restore"
	byBlock     = "block"
)

// A Case is one fixed interleaving of the sessions a and b: the first projects,
// the second projects, the first cleans up while the second is active, and the
// second cleans up.
type Case struct {
	Provider string `json:"provider"`
	Private  bool   `json:"private"`
	First    string `json:"first"`
	CleanUp  string `json:"cleanup"`
	// Folders maps each session to the folder that was chosen for it.
	Folders map[string]string `json:"folders"`
	// Damage lists what one session did to the other's files.
	Damage []Damage `json:"damage"`
	// Faults lists what else went wrong.
	Faults               []string `json:"faults"`
	WorkflowDataReadable bool     `json:"workflow_data_readable"`
}

// Damage is a file that did not hold its session's marker, and that alone.
type Damage struct {
	Stage    string `json:"stage"` // overlap or cleanup
	Session  string `json:"session"`
	Artifact string `json:"artifact"` // prompt, skill or reference
	Found    string `json:"found"`    // replaced, mixed or missing
}

// Name tells the case from the others.
func (c *Case) Name() string {
	folders := "shared"
	if c.Private {
		folders = "private"
	}
	return fmt.Sprintf("%s-%s-%s-first-%s", c.Provider, folders, c.First, c.CleanUp)
}

// Held reports whether both sessions came through unharmed.
func (c *Case) Held() bool { return len(c.Damage)+len(c.Faults) == 0 && c.WorkflowDataReadable }

// collided reports whether the sessions met in one folder and came to harm there.
func (c *Case) collided() bool {
	a, errA := os.Stat(c.Folders["a"])
	b, errB := os.Stat(c.Folders["b"])
	return len(c.Damage) > 0 && (c.Folders["a"] == c.Folders["b"] || errA == nil && errB == nil && os.SameFile(a, b))
}

// An artifact is a file that an agent reads.
type artifact struct{ name, path string }

const (
	skillName     = "probe"
	referenceFile = "references/guide.md"
	dataFile      = "data.txt"
	dataText      = "Both sessions may read this.\n"
	usersNote     = "The user wrote this line before any session began.\n"
)

func artifacts(provider string) []artifact {
	layout := acp.LayoutOf(provider)
	return []artifact{
		{"prompt", layout.Instructions},
		{"skill", path.Join(layout.Skills, skillName, acp.SkillFile)},
		{"reference", path.Join(layout.Skills, skillName, referenceFile)},
	}
}

func other(session string) string {
	if session == "a" {
		return "b"
	}
	return "a"
}

// A trial is a case while it runs.
type trial struct {
	*Case
	*probe
	dir string
}

func (t trial) run(ctx context.Context) error {
	first, second, err := t.setUp(ctx)
	if err != nil {
		return err
	}
	for _, s := range []*session{first, second} {
		if err := t.adapter.project(ctx, s); err != nil {
			return err
		}
		// An adapter that projects nothing would otherwise pass for a collision.
		for _, a := range artifacts(t.Provider) {
			if found := t.markerSeen(s, a); s == first && found != intact {
				return fmt.Errorf("with one session alone, its marker in %s is already %s; the adapter must project there", filepath.Join(s.folder, a.path), found)
			}
		}
	}
	t.inspect(ctx, "overlap", first, second)
	if err := t.adapter.cleanUp(ctx, first); err != nil {
		return err
	}
	t.inspect(ctx, "cleanup", second)
	if err := t.adapter.cleanUp(ctx, second); err != nil {
		return err
	}
	t.inspectRemains(ctx, first, second)
	return nil
}

func (t trial) setUp(ctx context.Context) (first, second *session, err error) {
	workflow := filepath.Join(t.dir, "workflow", "workflow.md")
	stateRoot := filepath.Join(t.dir, "state")
	err = errors.Join(writeFile(workflow, "# Probe\n"), writeFile(filepath.Join(filepath.Dir(workflow), dataFile), dataText), os.Mkdir(stateRoot, 0o700))
	if err != nil {
		return nil, nil, err
	}
	var sessions []*session
	for _, name := range []string{t.First, other(t.First)} {
		s := &session{
			name: name, provider: t.Provider, isolate: t.Private && !t.NoIsolate, cleanUp: t.CleanUp,
			stateRoot: stateRoot, workflow: workflow, instructions: t.source(name, "prompt"), skill: filepath.Dir(t.source(name, "skill")),
		}
		if s.folder, err = t.adapter.folder(ctx, s); err != nil {
			return nil, nil, err
		}
		if rel, err := filepath.Rel(t.dir, s.folder); err != nil || !filepath.IsLocal(rel) {
			return nil, nil, fmt.Errorf("the adapter chose the folder %q; it must print an absolute path under $PROBE_STATE_ROOT, or the workflow's own folder", s.folder)
		}
		if err := writeFile(filepath.Join(s.folder, acp.LayoutOf(t.Provider).Instructions), usersNote); err != nil {
			return nil, nil, err
		}
		t.Folders[name], sessions = s.folder, append(sessions, s)
	}
	return sessions[0], sessions[1], nil
}

const (
	intact  = "intact"
	missing = "missing"
)

// markerSeen says whose marker a session's agent would read in a file.
func (t trial) markerSeen(s *session, a artifact) string {
	holds := func(folder, session string) bool {
		data, _ := os.ReadFile(filepath.Join(folder, a.path)) // what cannot be read is missing
		return strings.Contains(string(data), t.marker(session, a.name))
	}
	own, foreign := holds(s.folder, s.name), false
	// Agents read instructions from every folder above their own.
	for folder := filepath.Clean(s.folder); len(folder) >= len(t.dir); folder = filepath.Dir(folder) {
		foreign = foreign || holds(folder, other(s.name))
	}
	switch {
	case own && foreign:
		return "mixed"
	case own:
		return intact
	case foreign:
		return "replaced"
	}
	return missing
}

func (t trial) inspect(ctx context.Context, stage string, active ...*session) {
	for _, s := range active {
		for _, a := range artifacts(t.Provider) {
			if found := t.markerSeen(s, a); found != intact {
				t.Damage = append(t.Damage, Damage{Stage: stage, Session: s.name, Artifact: a.name, Found: found})
			}
		}
	}
	files := providers.DiskFiles{Dir: filepath.Join(t.dir, "workflow")}
	if text, err := files.Read(ctx, providers.File{Path: dataFile}); err != nil || text != dataText {
		t.WorkflowDataReadable = false
	}
}

// inspectRemains looks at the folders once both sessions have cleaned up.
func (t trial) inspectRemains(ctx context.Context, sessions ...*session) {
	t.inspect(ctx, "end")
	for _, s := range sessions {
		for _, a := range artifacts(t.Provider) {
			if t.markerSeen(s, a) != missing {
				t.fault("a " + a.name + " was left behind")
			}
		}
		note, _ := os.ReadFile(filepath.Join(s.folder, acp.LayoutOf(t.Provider).Instructions))
		if t.CleanUp != byRemoving && !strings.Contains(string(note), usersNote) {
			t.fault("the user's own instructions were lost")
		}
	}
}

func (t trial) fault(what string) {
	if !slices.Contains(t.Faults, what) {
		t.Faults = append(t.Faults, what)
	}
}

func writeFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o600)
}
