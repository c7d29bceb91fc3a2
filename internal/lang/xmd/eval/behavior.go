package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/template"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// A Behavior is one conversation with a scripted agent: a run of a document that
// halts at each <WhenPrompt>. It serves one turn at a time.
type Behavior struct {
	run     *machine
	started bool
	sent    sym.Offset // how much of the output has been given out
	broken  error      // why it can answer no more
}

// A stage is what a behaviour document's run knows of the conversation.
type stage struct {
	prompt  string
	offered bool
	refusal error           // why the prompt that was offered did not match
	wait    *providers.Halt // the halt with which the run waits for a prompt
}

// Behavior starts a conversation that follows the document of that name.
func (l *Library) Behavior(fsys fs.FS, name string) (*Behavior, error) {
	document, err := l.loadBehavior(fsys, name)
	if err != nil {
		return nil, err
	}
	return document.behavior(0), nil
}

func (l *Library) loadBehavior(fsys fs.FS, name string) (*Workflow, error) {
	dir := path.Dir(name)
	return l.Load(workflow.Sources{FS: fsys, Search: []string{path.Join(dir, "components"), dir}}, name)
}

func (w *Workflow) behavior(maxSteps int) *Behavior {
	files := folder{w.sources.FS, path.Dir(w.names[0])}
	run := w.start(workflow.Input{MaxSteps: maxSteps, Seam: &providers.Recorder{Host: providers.Host{Files: files}}})
	run.stage = &stage{wait: &providers.Halt{Err: errors.New("waiting for a prompt")}}
	return &Behavior{run: run}
}

// Reply answers one prompt. One that does not match is an error, and leaves the
// conversation where it was.
func (b *Behavior) Reply(ctx context.Context, prompt string) (string, error) {
	if !b.started {
		b.started = true
		if early, err := b.proceed(ctx); err == nil && value.TrimSpace(early) != "" {
			b.broken = b.run.workflow.root.self.misuse("behavior documents must not render non-whitespace output before the first <WhenPrompt>").public()
		}
	}
	if b.broken != nil {
		return "", b.broken
	}
	if len(b.run.frames) == 0 {
		return "", fmt.Errorf("scenario exhausted: no stage remains for prompt: %s", prompt)
	}
	s := b.run.stage
	s.prompt, s.offered, s.refusal = prompt, true, nil
	reply, err := b.proceed(ctx)
	if s.refusal != nil {
		return "", s.refusal
	}
	return reply, err
}

// proceed runs up to the next stage, and returns the text of the top-level
// nodes that have ended on the way.
func (b *Behavior) proceed(ctx context.Context) (string, error) {
	m := b.run
	e := m.proceed(ctx)
	end := m.out.End()
	switch {
	case e == nil:
	case e.Halt != m.stage.wait:
		b.broken = e.public()
		return "", b.broken
	case m.workflow.root.selective:
		end = b.sent
	default:
		end = m.frames[1].mark.text
	}
	text := sym.Sketch(m.out.Slice(b.sent, end))
	b.sent = end
	return text, nil
}

func stepWhenPrompt(m *machine, f *frame) *failure {
	n := f.node
	switch f.phase {
	case starting:
		if fault := whenPromptFault(m, f); fault != "" {
			return m.rejectOwn(n.misuse("<WhenPrompt> %s", fault))
		}
		return f.expandContent()
	case expanded:
		source, given := m.setting(f, "template")
		if !given {
			source = value.TrimSpace(sym.Sketch(m.take(f)))
		}
		var err error
		if f.template, err = template.Parse(source); err != nil {
			return m.rejectOwn(n.misuse("<WhenPrompt> %s", err))
		}
		f.phase = ready
	}
	s := m.stage
	if s.offered {
		var captures *value.Object
		s.offered = false
		names, values := m.gather(f.place.scope, templateNames(f.template))
		known := lists.Map(values, func(v sym.Value) value.Value { return m.require(n, &v, "template") })
		if captures, s.refusal = matchTemplate(f.template, s.prompt, names, known); s.refusal == nil {
			return m.yield(sym.Of(captures))
		}
	}
	return halted(n, s.wait)
}

func whenPromptFault(m *machine, f *frame) string {
	switch n, given := f.node, m.arg(f, "template") != nil; {
	case m.stage == nil:
		return "is valid only in a behavior document; name this file in <TestAgent.Scenario>, or after a scenario's word `agent`."
	case given && !n.selfClosing:
		return "accepts either a template prop or children, not both."
	case !given && n.selfClosing:
		return "requires a template prop or template children."
	}
	return ""
}

// A folder lets a behaviour document read the files beside it, and nothing else.
type folder struct {
	fsys fs.FS
	dir  string
}

var errDenied = errors.New("that is denied in behavior documents")

func (folder) Root() string                                           { return "/" }
func (folder) Write(context.Context, providers.File, string) error    { return errDenied }
func (folder) Glob(context.Context, providers.Glob) ([]string, error) { return nil, errDenied }
func (folder) MakeTemp(context.Context) (string, error)               { return "", errDenied }
func (folder) RemoveTemp(context.Context, string) error               { return errDenied }

func (f folder) Read(_ context.Context, file providers.File) (string, error) {
	data, err := fs.ReadFile(f.fsys, path.Join(f.dir, file.Path))
	return string(data), err
}
