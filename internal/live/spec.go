package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/internal/live/journal"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A Spec is what a run is started with. The journal keeps it.
type Spec struct {
	// ID names the run; one is made up if it is empty.
	ID string `json:"-"`
	// Project is the project's absolute root, and Document a name in its tree.
	Project  string `json:"project"`
	Document string `json:"document"`
	// Text, if set, is the document, whatever its file holds and if it has none.
	Text string `json:"text,omitempty"`
	// Prompts, which [Store.Draft] fills in if Text is set, holds its prompt files likewise.
	Prompts map[string]string `json:"prompts,omitempty"`
	// Original, which [Store.Draft] fills in if Text is not set, is a step graph's file as it
	// was then. It only serves to describe the run, which follows later edits.
	Original string `json:"original,omitempty"`
	// Search, if set, holds the folders in which components resolved at the start,
	// so that a run resumed from elsewhere finds the same ones.
	Search []string `json:"search,omitempty"`
	// WorkDir is the absolute working directory.
	WorkDir string `json:"workDir"`
	// Props is a JSON object, or empty.
	Props json.RawMessage `json:"props,omitempty"`

	DefaultAgent   string        `json:"defaultAgent,omitempty"`
	PermissionMode string        `json:"permissionMode,omitempty"`
	PromptTimeout  time.Duration `json:"promptTimeout,omitempty"`
	ExecTimeout    time.Duration `json:"execTimeout,omitempty"`
	// QuietTime, if set, is how long to listen for late text after each turn.
	QuietTime time.Duration `json:"quietTime,omitempty"`

	// Commands adds agents to the project's, or replaces their commands.
	Commands map[string][]string `json:"commands,omitempty"`
	// ByHand starts no agent: the run suspends at each turn until a person types the reply.
	ByHand    bool `json:"byHand,omitempty"`
	NoIsolate bool `json:"noIsolate,omitempty"`
	// Secrets names the declared secrets that had a value, in a journal whose
	// records do not say which they hold.
	Secrets []string `json:"secrets,omitempty"`

	stored bool // it was read from a journal
}

func (s *Spec) file() string {
	file, _, _ := strings.Cut(s.Document, "#")
	return file
}

// DenyAll is the permission mode in which no agent may edit.
const DenyAll = "deny-all"

// allowed returns what the run leaves of a grant.
func (s *Spec) allowed(grant providers.Access) providers.Access {
	if s.PermissionMode == DenyAll && grant == providers.EditAccess {
		return providers.ReadAccess
	}
	return grant
}

func (s *Spec) isGraph() bool { return workflow.FormatOf(s.Document) == workflow.StepGraph }

// TestRoot returns the root of the project that gets the run's scenario. With no project
// file, a graph's own folder is its project, but tests are run where the person stood.
func (s *Spec) TestRoot() string {
	own, err := project.Open(s.Project)
	if err != nil || own.Configured || !s.isGraph() {
		return s.Project
	}
	if below, err := filepath.Rel(s.WorkDir, s.Project); err != nil || !filepath.IsLocal(below) {
		return s.Project
	}
	return s.WorkDir
}

// moveTo names the spec's files from another root.
func (s *Spec) moveTo(root string) {
	if root == s.Project {
		return
	}
	from, to := source.NewTree(s.Project), source.NewTree(root)
	prompts := map[string]string{}
	for name, text := range s.Prompts {
		prompts[to.Name(from.Path(name))] = text
	}
	s.Project, s.Document, s.Prompts, s.Search = root, to.Name(from.Path(s.Document)), prompts, nil
}

// loaded is a spec with its files read.
type loaded struct {
	*Spec
	project  *project.Project
	workflow workflow.Forkable
	props    *value.Object
}

// Load reads the workflow that a spec names.
func (s *Store) Load(spec Spec) (workflow.Workflow, error) {
	l, err := s.load(&spec)
	if err != nil {
		return nil, err
	}
	return l.workflow, nil
}

func (s *Store) load(spec *Spec) (*loaded, error) {
	p, err := project.Open(spec.Project)
	if err != nil {
		return nil, &acp.SetupError{Err: err}
	}
	sources := p.Sources()
	if spec.Search != nil {
		sources.Search = spec.Search
	}
	if spec.Text != "" {
		tree := p.Tree.With(spec.file(), spec.Text)
		for name, text := range spec.Prompts {
			tree = tree.With(name, text)
		}
		sources.FS = tree
	}
	if spec.stored { // a journal of version 1 may name Markdown with any ending
		sources.DefaultFormat = workflow.Markdown
	}
	if workflow.FormatOf(spec.Document) == workflow.Program {
		return nil, fmt.Errorf("%s only tells rehearse how to test a program; to use real models, run the program itself", spec.Document)
	}
	w, err := s.Language.Load(sources, spec.Document)
	if err != nil {
		return nil, err
	}
	forkable, ok := w.(workflow.Forkable)
	if !ok {
		return nil, fmt.Errorf("%s cannot be suspended and resumed, so it cannot be run live", spec.Document)
	}
	l := &loaded{Spec: spec, project: p, workflow: forkable}
	props, err := value.Parse(cmp.Or(string(spec.Props), "{}"))
	if l.props, _ = props.(*value.Object); err != nil || l.props == nil {
		return nil, fmt.Errorf("the props must be a JSON object, not %.100s", spec.Props)
	}
	return l, nil
}

// promptFiles returns the prompt files of a run that keeps its own copy of its document.
func (l *loaded) promptFiles(language workflow.Inspector) map[string]string {
	if l.Text == "" {
		return nil
	}
	prompts := map[string]string{}
	contents, _ := language.Inspect(l.project.Tree.With(l.file(), l.Text), l.file()) // it has loaded
	for _, named := range contents.PromptFiles {
		if file, err := source.Read(l.project.Tree, named.Name); err == nil {
			prompts[named.Name] = file.Text
		}
	}
	return prompts
}

// input is what the workflow starts from.
func (l *loaded) input(seam *providers.Recorder) workflow.Input {
	return workflow.Input{
		Seam: seam, Props: l.props,
		Config:        providers.Config{DefaultAgent: l.DefaultAgent, PermissionMode: l.PermissionMode},
		PromptTimeout: l.PromptTimeout, ExecTimeout: l.ExecTimeout,
	}
}

// inputFor is what a pass over the run's journal starts from.
func (l *loaded) inputFor(x *journal.Execution) workflow.Input {
	input := l.input(x.Seam)
	input.Now, input.Random = x.Now, x.Random
	return input
}

// agents returns the project's agents and the spec's, with absolute paths.
func (l *loaded) agents() map[string]acp.Agent {
	agents := map[string]acp.Agent{}
	for name, a := range l.project.Agents {
		agent := acp.Agent{Command: acp.Anchor(a.Command, l.project.Root), Provider: cmp.Or(a.Provider, name), Mode: a.Mode, Env: a.Env}
		if a.Instructions != "" {
			agent.Instructions = l.project.Tree.Path(a.Instructions)
		}
		agent.Skills = lists.Map(a.Skills, l.project.Tree.Path)
		agents[name] = agent
	}
	for name, command := range l.Commands {
		agent := agents[name]
		agent.Command, agent.Provider = command, cmp.Or(agent.Provider, name)
		agents[name] = agent
	}
	return agents
}

func (s *Store) provider(l *loaded) *acp.Provider {
	path := l.project.Tree.Path(l.file())
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return &acp.Provider{
		Agents: l.agents(), Root: s.Root, NoIsolate: l.NoIsolate,
		Owner:     acp.Identity{User: userID(), Workflow: path, Run: l.ID},
		Environ:   append(slices.Clone(s.Environ), RootVariable+"="+string(s.Root)),
		Secrets:   l.project.Secrets,
		Workspace: []string{l.WorkDir, l.Project, filepath.Dir(path)},
		WorkDir:   l.WorkDir,
		Patience:  acp.Patience{Quiet: l.QuietTime},
	}
}

// userID is the user's number, or on Windows, which has none, their security identifier.
func userID() string {
	if os.Getuid() < 0 {
		if u, err := user.Current(); err == nil {
			return u.Uid
		}
	}
	return strconv.Itoa(os.Getuid())
}
