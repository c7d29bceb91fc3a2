package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/authority"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// A Workflow is a loaded document. Any number of runs may share it.
type Workflow struct{ loaded workflow.Workflow }

// Load reads a document of the project that holds dir. As in a scenario, it is
// named from the project's root or from one of its workflows folders.
func Load(dir, document string) (*Workflow, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p, name, err := project.Finder{Dir: dir}.Named(document)
	if err != nil {
		return nil, err
	}
	loaded, err := lang.New().Load(p.SourcesOf(name), name)
	if err != nil {
		return nil, err
	}
	return &Workflow{loaded}, nil
}

// Run runs the workflow against a host. props is nil, or anything that
// encoding/json writes as an object.
//
// The trace is never nil, and holds what happened even if there is an error. The
// error says why the run failed or is suspended, or which errors it printed.
// Where the host stopped the run, it wraps the host's [*providers.Halt].
func (w *Workflow) Run(ctx context.Context, host providers.Host, props any) (*trace.Trace, error) {
	seam := &providers.Recorder{Host: host}
	outcome := w.run(ctx, seam, props)
	t := &trace.Trace{Entries: seam.Entries, Outcome: outcome.Trace()}
	errs := lists.Map(outcome.Failures(), func(f *workflow.Failure) error { return f })
	return t, errors.Join(errs...)
}

func (w *Workflow) run(ctx context.Context, seam *providers.Recorder, props any) workflow.Outcome {
	v, err := value.FromGo(props)
	if err != nil {
		return workflow.Unloaded(fmt.Errorf("props: %w", err))
	}
	object, ok := v.(*value.Object)
	if !ok && v != nil {
		return workflow.Unloaded(fmt.Errorf("props must be an object, not %s", value.JSON(v)))
	}
	return w.loaded.Run(ctx, workflow.Input{Seam: seam, Props: object, FollowSources: seam.Host.Shell != nil})
}

// CheckAuthority is the authority check of scenarios. It returns an error that
// names the channel if a trace shows an agent one of the absolute directories,
// or grants it any.
func CheckAuthority(t *trace.Trace, dirs ...string) error {
	guard := authority.New(dirs...)
	for i := range t.Entries {
		if err := guard.Check(&t.Entries[i]); err != nil {
			return err
		}
	}
	return nil
}
