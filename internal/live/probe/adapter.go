package probe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/internal/live/acp"
	"github.com/rehearse/rehearse/providers"
)

// A session is what an adapter is told of one of the two sessions of a case.
type session struct {
	name, provider      string
	isolate             bool
	cleanUp             string
	stateRoot, workflow string
	instructions, skill string
	folder              string // once the adapter has chosen it
}

// An adapter is the code under examination.
type adapter interface {
	folder(ctx context.Context, s *session) (string, error)
	project(ctx context.Context, s *session) error
	cleanUp(ctx context.Context, s *session) error
}

// builtIn chooses folders and projects with the code of live runs. It adds the
// two ways of cleaning up that those never use, to show that they do not help.
type builtIn struct {
	backups map[*session]map[string][]byte
}

func (*builtIn) folder(_ context.Context, s *session) (string, error) {
	p := acp.Provider{
		Agents:    map[string]acp.Agent{s.provider: {Provider: s.provider, Mode: "run"}},
		Root:      acp.StateRoot(s.stateRoot),
		Owner:     acp.Identity{User: "probe", Workflow: s.workflow, Run: "probe"},
		NoIsolate: !s.isolate,
	}
	return p.Root.MakeFolder(p.Identity(s.provider, s.name))
}

func (b *builtIn) project(_ context.Context, s *session) error {
	backup := map[string][]byte{}
	for _, a := range artifacts(s.provider) {
		data, err := os.ReadFile(filepath.Join(s.folder, a.path))
		if err == nil {
			backup[a.path] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	b.backups[s] = backup
	projection, err := acp.Agent{Provider: s.provider, Instructions: s.instructions, Skills: []string{s.skill}}.Projection()
	if err != nil {
		return err
	}
	return projection.Into(s.folder)
}

func (b *builtIn) cleanUp(_ context.Context, s *session) error {
	if s.cleanUp == byBlock {
		return acp.Withdraw(s.provider, s.folder)
	}
	for _, a := range artifacts(s.provider) {
		path := filepath.Join(s.folder, a.path)
		err := os.RemoveAll(path)
		if data, existed := b.backups[s][a.path]; err == nil && existed && s.cleanUp == byRestoring {
			err = writeFile(path, string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// external is a user's own adapter: a command that gets the action as its last
// argument, and the session in its environment.
type external struct {
	command, environ []string
	dir              string
}

const adapterTimeout = 30 * time.Second

func (e external) call(ctx context.Context, action string, s *session) (string, error) {
	shell := providers.LocalShell{Dir: e.dir, Env: slices.Concat(e.environ, []string{
		"PROBE_SESSION=" + s.name,
		"PROBE_PROVIDER=" + s.provider,
		"PROBE_ISOLATE=" + strconv.FormatBool(s.isolate),
		"PROBE_CLEANUP=" + s.cleanUp,
		"PROBE_STATE_ROOT=" + s.stateRoot,
		"PROBE_WORKFLOW=" + s.workflow,
		"PROBE_INSTRUCTIONS=" + s.instructions,
		"PROBE_SKILL=" + s.skill,
		"PROBE_FOLDER=" + s.folder,
	})}
	result, err := shell.Run(ctx, providers.Command{Args: append(slices.Clone(e.command), action), Timeout: adapterTimeout})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("exit status %d: %.500s", result.ExitCode, strings.TrimSpace(result.Stderr))
	}
	if err != nil {
		return "", fmt.Errorf("the adapter failed at %q: %w", action, err)
	}
	return strings.TrimRight(result.Stdout, "\r\n"), nil
}

func (e external) folder(ctx context.Context, s *session) (string, error) {
	return e.call(ctx, "folder", s)
}

func (e external) project(ctx context.Context, s *session) error {
	_, err := e.call(ctx, "project", s)
	return err
}

func (e external) cleanUp(ctx context.Context, s *session) error {
	_, err := e.call(ctx, "cleanup", s)
	return err
}
